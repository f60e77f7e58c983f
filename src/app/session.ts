import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { z } from 'zod';
import type { CustomAdapter } from '../domain/extensions.js';
import type { Progress, Retry } from '../domain/jobs.js';
import type { Spent } from '../domain/spending.js';
import { parseSettings } from '../input/parse-settings.js';
import type { DryRun } from '../run/dry-run.js';
import { notingDamage } from '../workspace/damage.js';
import { finishIncoming } from '../workspace/incoming-records.js';
import { Workspace } from '../workspace/workspace.js';

/** What a door brings to every verb. */
export interface Surroundings {
  /** Where API keys, the queue's password and the cache's folder are looked up. */
  env: Readonly<Record<string, string | undefined>>;
  progress: Progress;
  adapters?: readonly CustomAdapter[];
  /** What an error calls a request. The default is the verb, as in `compose()`. */
  subject?: string;
  /** Takes the jobs of a verb that is only to be estimated. */
  dryRun?: DryRun;
  /** Told what a verb's jobs have spent, as it ends. */
  onSpent?(spent: Spent): void;
}

/** A workspace as the verbs see it. It is opened at first use, since a few verbs also work without one. */
export class Session {
  readonly folder: string;
  readonly surroundings: Surroundings;
  #workspace: Workspace | undefined;

  constructor(folder: string, surroundings: Surroundings, workspace?: Workspace) {
    this.folder = folder;
    this.surroundings = surroundings;
    this.#workspace = workspace;
  }

  get workspace(): Workspace {
    if (!this.#workspace) {
      this.#workspace = Workspace.open(this.folder, notingDamage(this.note));
      finishIncoming(this.folder);
    }
    return this.#workspace;
  }

  readonly note = (line: string, retry?: Retry): void => this.surroundings.progress.note(line, retry);

  readonly answered = (model: string): void => this.surroundings.progress.answered?.(model);

  with(changes: Partial<Surroundings>): Session {
    return new Session(this.folder, { ...this.surroundings, ...changes }, this.#workspace);
  }

  /** Throws an `InputError` that names each fault of a request. */
  check<T>(schema: z.ZodType<T>, request: unknown, verb: string): T {
    return parseSettings(schema, request, this.surroundings.subject ?? `${verb}()`);
  }

  /** A file that a user names is looked for in the workspace first. */
  located(path: string): string {
    return existsSync(resolve(this.folder, path)) ? resolve(this.folder, path) : path;
  }
}
