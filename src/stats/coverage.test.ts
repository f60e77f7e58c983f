import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type Random, seededRandom } from '../hashing/seeded-random.js';
import { atomRateInterval, type ChainCluster } from './atom-jackknife.js';
import { clusterBootstrap } from './cluster-bootstrap.js';
import { mean } from './descriptive.js';
import type { Interval } from './interval.js';

interface Design {
  chains: number;
  atoms: number;
  /** `none`: a hop's chance belongs to its chain. `uneven`: it belongs to its atom, and some atoms are used far more. */
  atomEffects: 'none' | 'even' | 'uneven';
}

const SIMULATIONS = 1000;
const HOPS = 3;
const RUNS_PER_CHAIN = 4;
// A hop's chance is the cube root of a uniform draw, whose mean is 3/4, and a chain's hops are distinct atoms.
const TRUE_RATE = 0.75 ** HOPS;

function simulatedBenchmark(design: Design, random: Random): ChainCluster[] {
  const hopChance = (): number => Math.cbrt(random());
  const chances = Array.from({ length: design.atoms }, hopChance);
  return Array.from({ length: design.chains }, () => {
    const atoms = new Set<number>();
    while (atoms.size < HOPS)
      atoms.add(Math.floor(design.atoms * random() ** (design.atomEffects === 'uneven' ? 2 : 1)));
    let chance = 1;
    for (const atom of atoms) chance *= design.atomEffects === 'none' ? hopChance() : (chances[atom] as number);
    const total = Array.from({ length: RUNS_PER_CHAIN }).filter(() => random() < chance).length;
    return { total, size: RUNS_PER_CHAIN, atoms: [...atoms].map(String) };
  });
}

/** A withheld interval counts as a miss. */
function measured(intervals: (Interval | null)[]): { coverage: number; cell: string } {
  const coverage = mean(
    intervals.map((each) => Number(each !== null && each.low <= TRUE_RATE && TRUE_RATE <= each.high)),
  );
  const width = mean(intervals.flatMap((each) => (each === null ? [] : each.high - each.low)));
  return { coverage, cell: `${(100 * coverage).toFixed(1)}% (${(100 * width).toFixed(0)})` };
}

test.each<Design>([
  { chains: 10, atoms: 12, atomEffects: 'none' },
  { chains: 287, atoms: 60, atomEffects: 'none' },
  { chains: 10, atoms: 12, atomEffects: 'even' },
  { chains: 40, atoms: 12, atomEffects: 'even' },
  { chains: 287, atoms: 12, atomEffects: 'even' },
  { chains: 287, atoms: 60, atomEffects: 'even' },
  { chains: 287, atoms: 60, atomEffects: 'uneven' },
])('intervals cover as documented for $chains chains of $atoms atoms with effects $atomEffects', (design) => {
  const random = seededRandom(JSON.stringify(design));
  const benchmarks = Array.from({ length: SIMULATIONS }, () => simulatedBenchmark(design, random));
  const overChains = measured(benchmarks.map((chains) => clusterBootstrap(chains, random)));
  const overAtoms = measured(benchmarks.map(atomRateInterval));

  const row = `| ${design.chains} | ${design.atoms} | ${design.atomEffects} | ${overChains.cell} | ${overAtoms.cell} |`;
  expect(overAtoms.coverage).toBeGreaterThan(0.93);
  if (design.atomEffects === 'none') expect(overChains.coverage).toBeGreaterThan(design.chains > 10 ? 0.93 : 0.88);
  else expect(overChains.coverage).toBeLessThan(0.9);
  expect(readFileSync(new URL('../../docs/reference/metrics.md', import.meta.url), 'utf8')).toContain(row);
});
