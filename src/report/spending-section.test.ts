import { expect, test } from 'vitest';
import { spendingSection } from './spending-section.js';

const unpriced = (tokens: number) =>
  spendingSection([
    {
      ...{ experiment: 'night', work: 'eval', tokens, unpricedRequests: 8 },
      ...{ totalUsd: 0, countedUsd: 0, notCountedUsd: 0, guessedUsd: 0, notCounted: null, cut: null },
    },
  ]);

test('tokens that nobody recorded are unknown, and no missing price is blamed', () => {
  const { table, notes } = unpriced(0);
  expect(table?.rows).toEqual([['night', 'unknown', 'unknown', 'unknown', 'unknown']]);
  expect(notes).toEqual([expect.stringContaining('No tokens were recorded for night')]);
});

test('recorded tokens are shown where only the price is missing', () => {
  const { table, notes } = unpriced(1200);
  expect(table?.rows).toEqual([['night', '1,200', 'unknown', 'unknown', 'unknown']]);
  expect(notes).toEqual(['The cost of night leaves out 8 requests with no price.']);
});
