import type { z } from 'zod';
import { InputError, messageOf } from '../../domain/errors.js';
import type { ExperimentPlan } from '../../domain/experiment-plan.js';
import type { ImportedRun } from '../../domain/imported-run.js';
import type { Judgment } from '../../domain/judgment.js';
import { RecordId } from '../../domain/names.js';
import { isFinished, RunRecord } from '../../domain/run.js';
import { RUN_JOB } from '../../evaluation/carry-out.js';
import { isDamage, type OnDamage } from '../../workspace/damage.js';
import type { RecordFolder } from '../../workspace/record-folder.js';
import type { RefusalEntry } from '../../workspace/refusal-ledger.js';
import { parseStored } from '../../workspace/stored-json.js';
import type { Workspace } from '../../workspace/workspace.js';
import { jobKinds } from '../job-kinds.js';

/** The two workspaces of a merge. */
export interface Sides {
  ours: Workspace;
  theirs: Workspace;
  /** Told of each of their files that is passed over. */
  onDamage: OnDamage;
  signal?: AbortSignal | undefined;
}

/** All of the other workspace that may hold a refusal, or lead to one being asked again. */
export interface Source {
  plans: ExperimentPlan[];
  /** Among them those that only a refusal in the ledger tells of. */
  runs: RunRecord[];
  imports: ImportedRun[];
  judgments: Judgment[];
  refusals: RefusalEntry[];
}

const KINDS = ['run', 'atomize', 'validate', 'judge'];

/** A record under another's name is damaged, since it would be stored here by the id inside it. */
export function recordsIn<T extends { id: string }>(folder: RecordFolder<T>, onDamage?: OnDamage): T[] {
  return folder.ids().flatMap((id) => {
    try {
      const record = folder.get(id);
      if (record.id === id) return record;
      throw new InputError(`this stored record has another id, ${record.id}`, { file: folder.pathOf(id) });
    } catch (error) {
      if (!onDamage || !isDamage(error)) throw error;
      onDamage(error, id);
      return [];
    }
  });
}

async function refusalsIn({ refusals }: Workspace): Promise<RefusalEntry[]> {
  const all: RefusalEntry[] = [];
  for (const kind of KINDS) {
    for (const entry of refusals.ofKind(kind)) {
      const file = refusals.pathOf({ ...entry, kind });
      if (entry.kind !== kind) throw new InputError('this refusal is of another kind than its name says', { file });
      const checked = <T>(value: unknown, schema: z.ZodType<T>): T =>
        parseStored(JSON.stringify(value ?? null), schema, { file });
      checked(entry.about, RecordId);
      all.push({ ...entry, result: checked(entry.result, (await jobKinds(kind)).result) });
    }
  }
  return all;
}

/** Throws if any of it is damaged, before anything is written. */
export async function readSource({ theirs, onDamage }: Sides): Promise<Source> {
  try {
    const refusals = await refusalsIn(theirs);
    const runs = new Map(recordsIn(theirs.runs).map((run) => [run.id, run]));
    const plans = recordsIn(theirs.plans);
    const planned = new Set(plans.flatMap((plan) => plan.runs));
    for (const { kind, about, result } of refusals) {
      const stored = runs.get(about);
      if (kind !== RUN_JOB.name || !planned.has(about) || (stored && isFinished(stored))) continue;
      const refused = RunRecord.parse(result);
      if (refused.id === about) runs.set(about, refused);
    }
    for (const { experiment } of plans) theirs.controls.of(experiment);
    const [imports, judgments] = [recordsIn(theirs.imports, onDamage), recordsIn(theirs.judgments)];
    return { plans, runs: [...runs.values()], imports, judgments, refusals };
  } catch (error) {
    if (!isDamage(error)) throw error;
    throw new InputError(`Nothing was merged, since a refusal could be lost with this file. ${messageOf(error)}`);
  }
}
