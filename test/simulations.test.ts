// Small seeded versions of the benchmarks `hops` and `sampling`.
import { expect, test } from 'vitest';
import { designErrors, hopCoverage, stoppingCoverage } from '../bench/support/simulations.js';

const SMALL = { atoms: 20, chains: 60, models: 2, scales: ['none', 'low'] };

test('the hop model covers what was planted, and finds no cost of depth where harder atoms merely lie deeper', () => {
  const { found, cost, depth, atoms, agents, scales } = hopCoverage({ ...SMALL, isSorted: true }, 60);
  expect(found).toBeLessThanOrEqual(0.1);
  expect(Math.abs(cost)).toBeLessThan(0.1);
  for (const coverage of [depth, atoms, agents, scales]) expect(coverage).toBeGreaterThanOrEqual(0.9);
});

test('the hop model finds a cost of depth that was planted', () => {
  const { found, cost } = hopCoverage({ ...SMALL, depthCost: 1 }, 10);
  expect(found).toBe(1);
  expect(Math.abs(cost - 1)).toBeLessThan(0.2);
});

test('where atoms differ widely, one scale for each chain is as precise with half the runs', () => {
  const { everyScale, oneScaleHalf } = designErrors({ spread: 3, strengths: 2, atoms: 60, chains: 120 }, 48, 300);
  expect(oneScaleHalf).toBeLessThan(everyScale);
});

test('the stopping rule holds at every look while quick successes end first, which misleads a fixed interval', () => {
  const given = { within: 0.15, design: 'one-scale', width: 32, spread: 2, ability: 2.5 };
  const { held, met, runs, wilsonHeld } = stoppingCoverage(given, 60);
  expect(held).toBeGreaterThanOrEqual(0.95);
  expect([met, runs < 150]).toEqual([1, true]);
  expect(wilsonHeld).toBeLessThan(0.5);
});
