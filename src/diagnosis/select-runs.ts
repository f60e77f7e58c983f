import { InputError } from '../domain/errors.js';
import type { OnDamage } from '../workspace/damage.js';
import { type StoredRun, storedRuns } from '../workspace/stored-runs.js';
import type { Workspace } from '../workspace/workspace.js';

export interface RunSelection {
  /** Ids, or starts of ids. With none, every run is taken that is not set aside. */
  runs?: readonly string[];
  experiment?: string | undefined;
}

export const isNamed = (id: string, text: string): boolean =>
  text !== '' && (id.startsWith(text) || id.startsWith(text, id.indexOf('-') + 1));

/** By id, or by any start of an id, with or without its prefix, that only one run has. */
export function runNamed(runs: readonly StoredRun[], text: string): StoredRun {
  const [run, ...others] = runs.filter(({ id }) => isNamed(id, text));
  if (!run) throw new InputError(`there is no run "${text}"`);
  if (others.length > 0) throw new InputError(`"${text}" is the start of ${others.length + 1} runs' ids`);
  return run;
}

/** A guided replay and a broken deployment say nothing about an agent. */
export function isAgentsOwnWork({ actor, outcome }: StoredRun): boolean {
  return actor !== 'guided' && outcome !== 'infrastructure';
}

/** Passes over damaged records. `onDamage` is told of those that might have been selected. */
export function selectRuns(
  workspace: Workspace,
  { runs = [], experiment }: RunSelection,
  onDamage: OnDamage = () => {},
): StoredRun[] {
  const damaged: string[] = [];
  const all = storedRuns(workspace, (error, id) => {
    damaged.push(id);
    if (runs.length === 0 || runs.some((text) => isNamed(id, text))) onDamage(error, id);
  }).filter(
    (run) => experiment === undefined || (run.origin === 'own' && run.record.settings.experiment === experiment),
  );
  if (experiment !== undefined && all.length === 0) throw new InputError(`the experiment "${experiment}" has no runs`);
  const sound = runs.filter((text) => !damaged.some((id) => isNamed(id, text)));
  if (runs.length > 0) return [...new Set(sound.map((text) => runNamed(all, text)))];
  return all.filter((run) => run.origin === 'imported' || !workspace.setAside.has(run.record));
}
