import type { Credit } from '../../domain/run.js';
import { tokensOf } from '../../domain/usage.js';
import { ROUNDING } from '../../stats/cluster.js';
import { MIN_CLUSTERS } from '../../stats/cluster-bootstrap.js';
import { clusteredWilson } from '../../stats/clustered-wilson.js';
import { median } from '../../stats/descriptive.js';
import { hoeffdingInterval } from '../../stats/hoeffding.js';
import type { Interval } from '../../stats/interval.js';
import { hasRollouts, type Rollouts, rolloutInterval } from '../../stats/rollout-interval.js';
import type { Sample, ScoredRun } from '../samples.js';
import { type AtBudget, type Axis, amountAt, type CurvePoint, type Curves, MARKS, type Step } from './curve.js';

/** With more credits than this at distinct amounts, the points are at their quantiles. */
export const MOST_STEPS = 20;
/** The least gain for which a curve is called rising. */
const RISING_GAIN = 0.01;

const AMOUNTS: Record<Axis, { ofRun(run: ScoredRun): number; ofCredit(credit: Credit): number }> = {
  tokens: { ofRun: ({ usage }) => tokensOf(usage), ofCredit: ({ tokens }) => tokens },
  costUsd: { ofRun: ({ usage }) => usage.costUsd ?? 0, ofCredit: ({ knownCostUsd }) => knownCostUsd },
  turns: { ofRun: ({ turns }) => turns, ofCredit: ({ turn }) => turn },
  activeMs: { ofRun: ({ activeMs }) => activeMs, ofCredit: ({ activeMs }) => activeMs },
};

type Method = Curves['curves']['interval'];

const INTERVALS: Record<Method, (clusters: readonly Rollouts[]) => Interval> = {
  overChains: clusteredWilson,
  overRollouts: rolloutInterval,
  hoeffding: hoeffdingInterval,
};

/** The chains or ranges over which intervals are taken, and which of them each run is in. */
interface Clustering {
  method: Method;
  sizes: number[];
  ofRun: number[];
}

function clusteringOf({ runs, byRange }: Sample): Clustering {
  const chains = new Set(runs.map(({ range }) => range.chain)).size;
  const repeated = hasRollouts(runs.length, byRange.size);
  const method = chains >= MIN_CLUSTERS ? 'overChains' : repeated ? 'overRollouts' : 'hoeffding';
  const places = new Map<string, number>();
  const sizes: number[] = [];
  const ofRun = runs.map(({ range }) => {
    const key = method === 'overRollouts' ? range.id : range.chain;
    const place = places.get(key) ?? places.size;
    places.set(key, place);
    sizes[place] = (sizes[place] ?? 0) + 1;
    return place;
  });
  return { method, sizes, ofRun };
}

/** An outside agent's harness may state its usage only when the run ends. */
const lacksUsage = ({ credits, usage }: ScoredRun): boolean => credits?.[0]?.tokens === 0 && tokensOf(usage) > 0;

/** The credits of a group's runs on one axis. They are in flat arrays, since each point of a curve reads them all. */
class Climb {
  readonly longest: number;
  readonly #clustering: Clustering;
  readonly #amounts: Float64Array;
  /** For each run that made progress: where its amounts end, its cluster, and what each of its credits is worth. */
  readonly #ends: number[] = [];
  readonly #clusters: number[] = [];
  readonly #worths: number[] = [];

  constructor(runs: readonly ScoredRun[], axis: Axis, clustering: Clustering) {
    const { ofRun, ofCredit } = AMOUNTS[axis];
    const isUsage = axis === 'tokens' || axis === 'costUsd';
    const amounts: number[] = [];
    for (const [i, run] of runs.entries()) {
      if (run.progress === 0) continue;
      const credits = isUsage && lacksUsage(run) ? [] : (run.credits ?? []);
      for (const credit of credits) amounts.push(Math.min(ofCredit(credit), ofRun(run)));
      if (credits.length === 0) amounts.push(ofRun(run));
      this.#ends.push(amounts.length);
      this.#clusters.push(clustering.ofRun[i] ?? 0);
      this.#worths.push(run.progress / Math.max(1, credits.length));
    }
    this.longest = runs.reduce((most, run) => Math.max(most, ofRun(run)), 0);
    this.#clustering = clustering;
    this.#amounts = Float64Array.from(amounts);
  }

  /** Where the curve steps up, or a sample of those places. */
  steps(): number[] {
    const sorted = this.#amounts.toSorted();
    const distinct = sorted.filter((amount, i) => amount !== sorted[i - 1]);
    if (distinct.length <= MOST_STEPS) return [...distinct];
    const last = sorted.length - 1;
    return Array.from({ length: MOST_STEPS }, (_, i) => sorted[Math.round((i * last) / (MOST_STEPS - 1))] ?? 0);
  }

  /** The mean progress that was credited after one amount, and up to another. */
  between(after: number, upTo: number): Interval & { progress: number } {
    const { method, sizes, ofRun } = this.#clustering;
    const [amounts, ends] = [this.#amounts, this.#ends];
    const [totals, squares] = [new Float64Array(sizes.length), new Float64Array(sizes.length)];
    let all = 0;
    for (let run = 0, at = 0; run < ends.length; run++) {
      let count = 0;
      for (const end = ends[run] as number; at < end; at++) {
        const amount = amounts[at] as number;
        if (amount > after && amount <= upTo) count++;
      }
      const gain = count * (this.#worths[run] as number);
      const cluster = this.#clusters[run] as number;
      totals[cluster] = (totals[cluster] as number) + gain;
      squares[cluster] = (squares[cluster] as number) + gain * gain;
      all += gain;
    }
    const clusters = sizes.map((size, i) => ({ size, total: totals[i] as number, squares: squares[i] as number }));
    return { progress: all / ofRun.length, ...INTERVALS[method](clusters) };
  }
}

function stepsOf(climb: Climb, axis: Axis, chainProgress: number): Step[] {
  const marks = MARKS.map((share) => amountAt(share, climb.longest, axis));
  return [...new Set([0, ...marks, ...climb.steps()])]
    .sort((a, b) => a - b)
    .map((amount) => {
      const { progress, low, high } = climb.between(Number.NEGATIVE_INFINITY, amount);
      // Nothing is earned for nothing, so the start is certain.
      if (amount === 0 && progress === 0 && climb.longest > 0) return { amount, progress, low: 0, high: 0 };
      // Summed in another order, the same credits would differ from the group's score by rounding.
      const exact = progress > chainProgress - ROUNDING ? chainProgress : progress;
      return { amount, progress: exact, low: Math.min(low, exact), high: Math.max(high, exact) };
    });
}

function atBudgetOf(climb: Climb, axis: Axis, stopped: readonly ScoredRun[]): AtBudget | null {
  const amount = median(stopped.map(AMOUNTS[axis].ofRun));
  if (!(amount > 0)) return null;
  const { progress: gain, ...interval } = climb.between(amount / 2, Number.POSITIVE_INFINITY);
  return { amount, gain, ...interval, rising: gain > RISING_GAIN - ROUNDING };
}

export function scoreCurves(sample: Sample, chainProgress: number): Curves {
  const { runs } = sample;
  const clustering = clusteringOf(sample);
  const stopped = runs.filter(({ outcome, completed }) => outcome === 'budget' && !completed);
  const atBudget: Curves['curves']['atBudget'] = { tokens: null, costUsd: null, turns: null, activeMs: null };
  const curve = <On extends Axis>(axis: On): CurvePoint<On>[] => {
    const climb = new Climb(runs, axis, clustering);
    atBudget[axis] = atBudgetOf(climb, axis, stopped);
    return stepsOf(climb, axis, chainProgress).map(
      ({ amount, ...point }) => ({ [axis]: amount, ...point }) as CurvePoint<On>,
    );
  };
  const unplaced = runs.filter((run) => run.progress > 0 && (!run.credits?.length || lacksUsage(run)));
  return {
    tokenCurve: curve('tokens'),
    costCurve: runs.every(({ usage }) => usage.costUsd !== undefined) ? curve('costUsd') : [],
    turnCurve: curve('turns'),
    timeCurve: curve('activeMs'),
    curves: { interval: clustering.method, stoppedRuns: stopped.length, atBudget, unplacedRuns: unplaced.length },
  };
}
