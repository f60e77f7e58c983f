import { byText, grouped, type NonEmpty } from '../domain/grouped.js';
import { SCALES } from '../domain/template.js';
import { mean, ratio } from '../stats/descriptive.js';
import { hoeffdingInterval } from '../stats/hoeffding.js';
import { passAtK, passHatK } from '../stats/pass-at-k.js';
import type { AtomScore, HopScore, RolloutScore, ScaleScore } from './report.js';
import type { Sample, ScoredRun } from './samples.js';
import { clustersByChain, matchedInterval, matchedScoresOf } from './scores.js';

/** Equations 11 and 14, for each hop that was not granted. */
export function byDepth(runs: readonly ScoredRun[], fromHop: number): HopScore[] {
  const deepest = runs.reduce((depth, { range }) => Math.max(depth, range.depth), 0);
  return Array.from({ length: deepest - fromHop + 1 }, (_, i) => {
    const hop = fromHop + i;
    const deepEnough = runs.filter(({ range }) => range.depth >= hop);
    const reached = deepEnough.map(({ deepestHop }) => deepestHop);
    const completing = (k: number): number => reached.reduce((count, deepest) => count + Number(deepest >= k), 0);
    const given = (earlier: number): number | null =>
      hop === fromHop ? null : ratio(completing(hop), completing(earlier));
    return {
      hop,
      runs: reached.length,
      success: completing(hop) / reached.length,
      interval: hoeffdingInterval(clustersByChain(deepEnough, ({ deepestHop }) => Number(deepestHop >= hop))),
      givenPreviousHop: given(hop - 1),
      givenFirstHop: given(fromHop),
    };
  });
}

/** The runs of each chain that was run at every scale. */
export function chainsAtEveryScale(runs: readonly ScoredRun[]): NonEmpty<ScoredRun>[] {
  return [...grouped(runs, ({ range }) => range.chain).values()].filter((chain) =>
    SCALES.every((scale) => chain.some(({ range }) => range.scale === scale)),
  );
}

export function byScale(runs: readonly ScoredRun[]): ScaleScore[] {
  const chains = chainsAtEveryScale(runs);
  if (chains.length === 0) return [];
  return SCALES.map((scale) => {
    const ranges = chains.map((chain) => chain.filter(({ range }) => range.scale === scale));
    return { scale, chains: chains.length, ...matchedScoresOf(ranges), interval: matchedInterval(ranges) };
  });
}

/** An atom is judged only on runs that got to it, or it would take the blame for the hops before it. */
export function byAtom({ byRange }: Sample): AtomScore[] {
  const atoms = new Map<string, Omit<AtomScore, 'success'>>();
  for (const runs of byRange.values()) {
    for (const { slot, atom, environment, depth, humanPassRate = null } of runs[0].range.objectives) {
      const counts = atoms.get(atom) ?? { atom, environment, humanPassRate, offered: 0, reached: 0, credited: 0 };
      atoms.set(atom, counts);
      counts.offered += runs.length;
      for (const { deepestHop, creditedSlots } of runs) {
        if (deepestHop < depth - 1) continue;
        counts.reached++;
        if (creditedSlots.includes(slot)) counts.credited++;
      }
    }
  }
  const neverReached = 2;
  return Array.from(atoms.values(), (counts) => ({ ...counts, success: ratio(counts.credited, counts.reached) })).sort(
    (a, b) =>
      (a.success ?? neverReached) - (b.success ?? neverReached) || b.reached - a.reached || byText(a.atom, b.atom),
  );
}

export function byRollouts({ byRange }: Sample): RolloutScore[] {
  const ranges = Array.from(byRange.values(), (runs) => ({
    rollouts: runs.length,
    successes: runs.filter(({ completed }) => completed).length,
  }));
  const most = ranges.reduce((count, { rollouts }) => Math.max(count, rollouts), 0);
  if (most < 2) return [];
  return Array.from({ length: most }, (_, i) => {
    const k = i + 1;
    const enough = ranges.filter(({ rollouts }) => rollouts >= k);
    return {
      k,
      ranges: enough.length,
      passAtK: mean(enough.map(({ rollouts, successes }) => passAtK(rollouts, successes, k))),
      passHatK: mean(enough.map(({ rollouts, successes }) => passHatK(rollouts, successes, k))),
    };
  });
}
