import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../hashing/seeded-random.js';
import { confidenceSequence } from './confidence-sequence.js';
import { expectedHalfWidth, expectedStop, outlookOf, WORST_CASE } from './expected-precision.js';

const known = (score) => ({ low: score, high: score });
const times = (length, of) => Array.from({ length }, (_, i) => of(i));

test('failures alone meet a target of 0.1 once (0.9 / 0.8)ⁿ reaches 40', () => {
  const failures = times(100, () => known(0));
  expect(confidenceSequence(failures, 0.1)).toEqual({ interval: { low: 0, high: 0.197 }, isMet: true, used: 32 });
  expect(confidenceSequence(failures.slice(0, 31), 0.1).isMet).toBe(false);
  expect(confidenceSequence([], 0.1)).toEqual({ interval: { low: 0, high: 1 }, isMet: false, used: 0 });
});

test('quick successes prove nothing while the runs between them are still under way', () => {
  const scores = times(400, (i) => (i % 2 ? { low: 0, high: 1 } : known(1)));
  const { interval, isMet } = confidenceSequence(scores, 0.1);
  expect([interval.low < 0.5, interval.high, isMet]).toEqual([true, 1, false]);
});

test('an unknown score never narrows the interval, or meets a target that the whole data would not', () => {
  const entry = fc.tuple(fc.constantFrom(0, 0, 0.25, 1), fc.integer({ min: 0, max: 9 }));
  const property = fc.property(fc.array(entry, { minLength: 20, maxLength: 80 }), (entries) => {
    const hidden = entries.map(([score, lot]) => (lot === 0 ? { low: 0, high: 1 } : known(score)));
    const partial = confidenceSequence(hidden, 0.2);
    const whole = confidenceSequence(
      entries.map(([score]) => known(score)),
      0.2,
    );
    if (whole.isMet) return whole.used <= partial.used;
    return !partial.isMet && partial.interval.low <= whole.interval.low && partial.interval.high >= whole.interval.high;
  });
  fc.assert(property, { seed: 1 });
});

test.each([0.02, 0.2, 0.5, 0.9])('the interval at the stop holds a rate of %d at least 95 times in 100', (rate) => {
  const random = seededRandom(rate);
  const ends = times(400, () =>
    confidenceSequence(
      times(400, () => known(Number(random() < rate))),
      0.1,
    ),
  );
  expect(ends.every(({ isMet }) => isMet)).toBe(true);
  expect(ends.filter(({ interval }) => interval.low <= rate && rate <= interval.high).length).toBeGreaterThanOrEqual(
    380,
  );
});

test('more runs of a chain add precision only so far as they differ', () => {
  const [ones, fours] = [1, 4].map((size) => times(100, () => size));
  expect(expectedHalfWidth(ones, WORST_CASE)).toBeCloseTo(0.098, 3);
  expect(expectedHalfWidth(fours, WORST_CASE)).toBeCloseTo(0.098, 3);
  expect(expectedHalfWidth(fours, { rate: 0.5, correlation: 0 })).toBeCloseTo(0.049, 3);
});

test('an outlook comes from ten chains or more, and never promises certainty', () => {
  const chains = (length, totalOf) => times(length, (i) => ({ total: totalOf(i), size: 4 }));
  expect(outlookOf(chains(9, () => 2))).toBeNull();
  expect(outlookOf(chains(10, () => 2))).toEqual({ rate: 0.5, correlation: 0 });
  expect(outlookOf(chains(10, (i) => (i % 2) * 4))).toEqual({ rate: 0.5, correlation: 1 });
  expect(outlookOf(chains(10, () => 0))).toEqual({ rate: 1 / 12, correlation: 1 });
});

test('a rehearsal says when there are too few chains to meet the target', () => {
  const rehearsed = (length) =>
    expectedStop(
      times(length, () => 1),
      0.1,
      WORST_CASE,
      seededRandom(0),
    );
  expect(rehearsed(40)).toMatchObject({ chance: 0, runs: 40 });
  expect(rehearsed(400)).toMatchObject({ chance: 1, halfWidth: expect.closeTo(0.1, 2) });
  expect(rehearsed(400).runs).toBeLessThan(200);
});
