import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type Random, seededRandom } from '../hashing/seeded-random.js';
import { clusteredWilson } from './clustered-wilson.js';
import { mean, sum } from './descriptive.js';
import { hoeffdingInterval } from './hoeffding.js';
import type { Interval } from './interval.js';
import { type Rollouts, rolloutInterval } from './rollout-interval.js';

const SIMULATIONS = 2000;
const manual = (page: string): string => readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');

/** Each run takes hops with the same chance until one fails, and scores the share that it took. */
function rollouts(chance: number, { runs, hops }: { runs: number; hops: number }, random: Random): Rollouts {
  const scores = Array.from({ length: runs }, () => {
    let taken = 0;
    while (taken < hops && random() < chance) taken++;
    return taken / hops;
  });
  return { size: runs, total: sum(scores), squares: sum(scores.map((score) => score ** 2)) };
}

const overHops = (hops: number, reach: (hop: number) => number): number =>
  mean(Array.from({ length: hops }, (_, i) => reach(i + 1)));

function measured(trials: { interval: Interval; truth: number }[]): { coverage: number; cell: string } {
  const coverage = mean(trials.map(({ interval, truth }) => Number(interval.low <= truth && truth <= interval.high)));
  const width = mean(trials.map(({ interval }) => interval.high - interval.low));
  return { coverage, cell: `${(100 * coverage).toFixed(1)}% (${(100 * width).toFixed(0)})` };
}

const CHANCES = {
  any: (random: Random) => random(),
  rare: (random: Random) => 0.1 * random(),
  extreme: (random: Random) => (random() < 0.5 ? 0.02 : 0.98),
};

test.each([
  [1, 10, 'any'],
  [2, 50, 'any'],
  [3, 20, 'rare'],
  [4, 20, 'extreme'],
  [5, 5, 'any'],
  [9, 2, 'any'],
  [30, 2, 'any'],
] as const)(
  'the interval over rollouts covers as documented: %i ranges, %i runs each, %s chances',
  (count, runs, kind) => {
    const random = seededRandom(`${count} ${runs} ${kind}`);
    const cells = [1, 3].flatMap((hops) => {
      const studies = Array.from({ length: SIMULATIONS }, () => {
        const chances = Array.from({ length: count }, () => CHANCES[kind](random));
        const truth = mean(chances.map((chance) => overHops(hops, (hop) => chance ** hop)));
        return { truth, ranges: chances.map((chance) => rollouts(chance, { runs, hops }, random)) };
      });
      const [own, bound] = [rolloutInterval, hoeffdingInterval].map((intervalOf) =>
        measured(studies.map(({ truth, ranges }) => ({ truth, interval: intervalOf(ranges) }))),
      );
      expect(own.coverage).toBeGreaterThan(0.93);
      return hops === 1 ? [own.cell] : [own.cell, bound.cell];
    });
    expect(manual('reference/metrics.md')).toContain(`| ${count} | ${runs} | ${kind} | ${cells.join(' | ')} |`);
  },
);

test.each([
  [10, 1],
  [10, 4],
  [60, 4],
])("a curve's interval over chains covers as documented: %i chains, %i runs each", (count, runs) => {
  const random = seededRandom(`${count} ${runs}`);
  const hops = 3;
  const cells = [0.1, 0.5, 1].map((most) => {
    // A chain's chance is uniform up to `most`, whose k-th moment is known.
    const truth = overHops(hops, (hop) => most ** hop / (hop + 1));
    const { coverage, cell } = measured(
      Array.from({ length: SIMULATIONS }, () => ({
        truth,
        interval: clusteredWilson(
          Array.from({ length: count }, () => rollouts(most * random(), { runs, hops }, random)),
        ),
      })),
    );
    expect(coverage).toBeGreaterThan(0.92);
    return cell;
  });
  expect(manual('curves.md')).toContain(`| ${count} | ${runs} | ${cells.join(' | ')} |`);
});
