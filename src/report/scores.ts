import { grouped } from '../domain/grouped.js';
import type { ChainCluster } from '../stats/atom-jackknife.js';
import { mean, median, sum } from '../stats/descriptive.js';
import { hoeffdingInterval } from '../stats/hoeffding.js';
import type { Interval } from '../stats/interval.js';
import type { Scores } from './report.js';
import type { RangeShape, ScoredRun } from './samples.js';

/** Equations 12 and 13, and the medians, for one or more runs. */
export function scoresOf(runs: readonly ScoredRun[]): Scores {
  return {
    runs: runs.length,
    endToEnd: endToEnd(runs),
    chainProgress: chainProgress(runs),
    medianToolCalls: median(runs.map(({ toolCalls }) => toolCalls)),
    medianWallMs: median(runs.map(({ wallMs }) => wallMs)),
    medianActiveMs: median(runs.map(({ activeMs }) => activeMs)),
  };
}

/** Gives each range the same weight in both rates, so that extra rollouts of an easy range lift no side of a comparison. */
export function matchedScoresOf(ranges: readonly (readonly ScoredRun[])[]): Scores {
  // Many times quicker than `flat`.
  const runs: ScoredRun[] = [];
  for (const ofRange of ranges) for (const run of ofRange) runs.push(run);
  return {
    ...scoresOf(runs),
    endToEnd: mean(ranges.map(endToEnd)),
    chainProgress: mean(ranges.map(chainProgress)),
  };
}

/** Hoeffding's bound on the end-to-end rate of `matchedScoresOf`. */
export function matchedInterval(ranges: readonly (readonly ScoredRun[])[]): Interval {
  const rates = ranges.flatMap((runs) => (runs[0] ? { range: runs[0].range, rate: endToEnd(runs) } : []));
  return hoeffdingInterval(clustersByChain(rates, ({ rate }) => rate));
}

export function endToEnd(runs: readonly ScoredRun[]): number {
  return runs.reduce((count, { completed }) => count + Number(completed), 0) / runs.length;
}

function chainProgress(runs: readonly ScoredRun[]): number {
  return runs.reduce((total, { progress }) => total + progress, 0) / runs.length;
}

export function clustersByChain<T extends { range: RangeShape }>(
  items: readonly T[],
  score: (item: T) => number,
): ChainCluster[] {
  return Array.from(grouped(items, ({ range }) => range.chain).values(), (members) => ({
    total: sum(members.map(score)),
    size: members.length,
    atoms: members[0].range.atoms,
  }));
}
