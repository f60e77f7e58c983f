import type { Random } from '../hashing/seeded-random.js';
import { type Cluster, pooledMean } from './cluster.js';
import { MIN_CLUSTERS } from './cluster-bootstrap.js';
import { confidenceSequence } from './confidence-sequence.js';
import { median, sum } from './descriptive.js';
import { type Interval, NORMAL_CRITICAL } from './interval.js';

/** What precision depends on, besides the design. */
export interface Outlook {
  rate: number;
  /** Between two runs of one chain. */
  correlation: number;
}

/** No outlook gives a wider interval. */
export const WORST_CASE: Outlook = { rate: 0.5, correlation: 1 };

const REHEARSALS = 200;

/** From earlier runs, by chain. Null if they are too few. Where they do not show the correlation, it is the worst. */
export function outlookOf(chains: readonly Cluster[]): Outlook | null {
  if (chains.length < MIN_CLUSTERS) return null;
  const seen = pooledMean(chains);
  const pairs = sum(chains.map(({ size }) => size * (size - 1)));
  const unlikePairs = sum(chains.map(({ total, size }) => total * (size - total)));
  const isShown = chains.filter(({ size }) => size > 1).length >= MIN_CLUSTERS && seen > 0 && seen < 1;
  return {
    // A success and a failure are added, so that a run of zeros does not promise an interval of no width.
    rate: (seen * chains.length + 1) / (chains.length + 2),
    correlation: isShown ? Math.max(0, 1 - unlikePairs / pairs / (seen * (1 - seen))) : 1,
  };
}

/** Of the interval over chains, for chains with these numbers of runs. */
export function expectedHalfWidth(sizes: readonly number[], { rate, correlation }: Outlook): number {
  const variance = rate * (1 - rate) * sum(sizes.map((size) => size * (1 + (size - 1) * correlation)));
  return Math.min(0.5, (NORMAL_CRITICAL * Math.sqrt(variance)) / sum(sizes));
}

export interface ExpectedStop {
  /** That the target is met before the chains run out. */
  chance: number;
  /** Medians. */
  runs: number;
  halfWidth: number;
}

/** Rehearses the stopping rule on made-up chains with these numbers of runs. */
export function expectedStop(sizes: readonly number[], within: number, outlook: Outlook, random: Random): ExpectedStop {
  const draw = (): number => Number(random() < outlook.rate);
  function* scores(): Generator<Interval> {
    for (const length of sizes) {
      const score = random() < outlook.correlation ? draw() : sum(Array.from({ length }, draw)) / length;
      yield { low: score, high: score };
    }
  }
  const ends = Array.from({ length: REHEARSALS }, () => confidenceSequence(scores(), within));
  return {
    chance: ends.filter(({ isMet }) => isMet).length / REHEARSALS,
    runs: Math.round(median(ends.map(({ used }) => sum(sizes.slice(0, used))))),
    halfWidth: median(ends.map(({ interval }) => (interval.high - interval.low) / 2)),
  };
}
