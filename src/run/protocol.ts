import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { prompt } from '../agent/prompt.js';
import type { RunSettings } from '../domain/run.js';
import { canonicalJson, sha256 } from '../hashing/content-id.js';

/**
 * Stands for what is in code and not in a prompt: the tools' arguments and results, how a reply is read, and the rules
 * of credit. Raise it with any change to them that could move a score.
 */
const REVISION = 1;

const PROMPTS = fileURLToPath(new URL('../../assets/prompts', import.meta.url));
/** No agent under evaluation is shown these, so a change to them must not part its runs from earlier ones. */
const OTHER_ROLES = /^(factory|judges)\/|^tools\/(give-diagnosis|give-judgment|list-capabilities|probe|write-\w+)$/;

const TERMINAL = 'tools/terminal';

let prompts: string[][] | undefined;

/** A digest of all that a run's agent is shown, or is scored by. */
export function protocolOf({ reminders, instructions, agentOptions }: Partial<RunSettings>): string {
  prompts ??= readdirSync(PROMPTS, { recursive: true, encoding: 'utf8' })
    .flatMap((file) => /^(.*)\.md$/.exec(file)?.[1] ?? [])
    .filter((name) => !OTHER_ROLES.test(name) && name !== TERMINAL)
    .sort()
    .map((name) => [name, prompt(name)]);
  const terminal = agentOptions?.terminal ? prompt(TERMINAL, { rows: '', columns: '' }) : undefined;
  return sha256(canonicalJson({ revision: REVISION, prompts, reminders, instructions, terminal })).slice(0, 12);
}
