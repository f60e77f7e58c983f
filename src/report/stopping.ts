// Where a stopping rule stands. It is always worked out from the runs, so `eval` and every report agree on it.
import type { ExperimentPlan } from '../domain/experiment-plan.js';
import { isCounted, type ReportedRun } from '../domain/run-group.js';
import { confidenceSequence } from '../stats/confidence-sequence.js';
import { mean, sum } from '../stats/descriptive.js';
import { namedElsewhere } from '../workspace/damage.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Stop } from './report.js';

/** A run that was begun. Both fields are absent until it has an outcome that counts. */
export interface Play {
  group?: string | undefined;
  completed?: boolean;
}

export interface Sequence {
  /** Absent until some run counts. */
  scored?: { group: string; stop: Stop };
  spared: string[];
}

export const isComplete = ({ objectives }: Pick<ReportedRun, 'objectives'>): boolean =>
  objectives.every(({ credited, granted }) => credited || granted);

export const playOf = (run: ReportedRun, group: string | undefined): Play =>
  isCounted(run) ? { group, completed: isComplete(run) } : {};

/**
 * A run may have been a success or a failure if it has no outcome, is set aside, or is not of the first run's group, as
 * after a change of protocol. No chain up to the last that was begun is spared, so slow runs are not left out.
 */
export function sequenceOf(
  chains: readonly (readonly string[])[],
  within: number,
  plays: ReadonlyMap<string, Play>,
): Sequence {
  const begun = chains.slice(0, chains.findLastIndex((ids) => ids.some((id) => plays.has(id))) + 1);
  const group = begun.flat().reduce<string | undefined>((first, id) => first ?? plays.get(id)?.group, undefined);
  if (group === undefined) return { spared: [] };
  const tallies = begun.map((ids) => {
    const known = ids.map((id) => plays.get(id)).filter((play) => play?.group === group);
    return { runs: ids.length, known: known.length, completed: known.filter((play) => play?.completed).length };
  });
  const { interval, isMet, used } = confidenceSequence(
    tallies.map(({ runs, known, completed }) => ({ low: completed / runs, high: (completed + runs - known) / runs })),
    within,
  );
  const rates = tallies.slice(0, used).flatMap(({ known, completed }) => (known > 0 ? completed / known : []));
  const spared = isMet ? chains.slice(begun.length).flat() : [];
  const runs = sum(tallies.map(({ known }) => known));
  const counts = { chains: rates.length, runs, plannedChains: chains.length, sparedRuns: spared.length };
  return { scored: { group, stop: { within, isMet, interval, endToEnd: mean(rates), ...counts } }, spared };
}

/** By the id of each of an experiment's stored runs. */
export function storedPlays(workspace: Workspace, experiment: string): Map<string, Play> {
  const index = runIndexOf(workspace);
  return new Map([
    ...index.reported({ experiment }, namedElsewhere).map((run) => [run.id, playOf(run, run.group)] as const),
    ...index.setAside({ experiment }).map(({ id }) => [id, {}] as const),
  ]);
}

/** Plans that share a group have the same sequence for it. */
export function storedSequences(workspace: Workspace, plans: Iterable<ExperimentPlan>): Sequence[] {
  return [...plans].flatMap(({ experiment, stopping }) => {
    if (!stopping) return [];
    const plays = storedPlays(workspace, experiment);
    return stopping.sequences.map((chains) => sequenceOf(chains, stopping.within, plays));
  });
}

/** By the id of each group that runs under a stopping rule. */
export function storedStops(workspace: Workspace): Map<string, Stop> {
  const sequences = storedSequences(workspace, workspace.plans.all(namedElsewhere));
  return new Map(sequences.flatMap(({ scored }) => (scored ? [[scored.group, scored.stop]] : [])));
}
