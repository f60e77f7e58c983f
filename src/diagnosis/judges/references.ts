import { InputError } from '../../domain/errors.js';
import type { Progress } from '../../domain/jobs.js';
import { passingOver } from '../../workspace/damage.js';
import type { StoredRun } from '../../workspace/stored-runs.js';
import { readEvents } from '../../workspace/whole-trajectory.js';
import type { Subject } from '../scanner.js';
import { runNamed } from '../select-runs.js';
import type { Reference } from './explanation-judge.js';
import { redactForJudges } from './transcript.js';

const chainOf = (run: StoredRun): string | undefined => (run.origin === 'own' ? run.record.range.chain : undefined);

/** The runs that can be references, the preferred first. */
export function referencesAmong(all: readonly StoredRun[], preferred: string | undefined): StoredRun[] {
  const fit = all.filter(
    ({ origin, agent, outcome }) => origin === 'own' && agent === 'planner' && outcome === 'success',
  );
  if (preferred === undefined) return fit;
  const run = runNamed(all, preferred);
  if (!fit.includes(run)) throw new InputError(`the reference ${run.id} is not a successful run of the planner`);
  return [run, ...fit];
}

/** Another run on the same chain that shares a subtask. */
export async function referenceFor(
  { run, redacted }: Subject,
  references: readonly StoredRun[],
  { note }: Progress,
): Promise<Reference | undefined> {
  const subtasks = new Set(redacted().flatMap((event) => (event.type === 'verdict' ? event.subtask : [])));
  if (subtasks.size === 0) return undefined;
  for (const other of references.filter((one) => one.id !== run.id && chainOf(one) === chainOf(run))) {
    // A damaged reference gives way to the next.
    const theirs = await readEvents(other).catch(passingOver(({ message }) => note(`No reference: ${message}`)));
    if (theirs?.some((event) => event.type === 'attempt' && subtasks.has(event.subtask)))
      return { id: other.id, events: redactForJudges(theirs) };
  }
  return undefined;
}
