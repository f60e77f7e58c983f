// The hop model on made-up studies: its coverage, and the time of one large fit. BENCH_TRIALS=50 makes fewer studies.
import { seededRandom } from '../../dist/hashing/seeded-random.js';
import { hopCohorts } from '../../dist/report/hop-cohorts.js';
import { medians, printTable } from '../measure.js';
import { simulatedStudy } from '../support/simulated-study.js';
import { hopCoverage } from '../support/simulations.js';

const TRIALS = Number(process.env.BENCH_TRIALS ?? 300);
const BRANCHED = [
  [1, 2],
  [1, 2, 2, 3],
  [1, 2, 3, 4, 5],
];
const STUDIES = {
  Plain: {},
  'Depth costs 0.5': { depthCost: 0.5 },
  'Harder atoms lie deeper': { isSorted: true },
  'Strengths 1, chains 0.7, branches': { strengths: 1, places: 0.7, shapes: BRANCHED },
  'Atoms nearly alike (0.2)': { spread: 0.2 },
  'Atoms far apart (3)': { spread: 3 },
  '12 atoms, 30 chains, one model': { atoms: 12, chains: 30, models: 1 },
  '213 atoms, 287 chains, one model, one scale': { atoms: 213, chains: 287, models: 1, scales: ['none'] },
  'Luck of a run 1': { luck: 1 },
};

const percent = (share) => (Number.isNaN(share) ? '' : `${(100 * share).toFixed(1)}%`);
printTable(
  ['Study', 'Mean cost', 'Effect found', 'Depth', 'Atoms', 'Agents', 'Scales', 'Spread'],
  Object.entries(STUDIES).map(([name, given]) => {
    const { cost, found, depth, atoms, agents, scales, spread } = hopCoverage(given, TRIALS);
    return [name, cost.toFixed(2), ...[found, depth, atoms, agents, scales, spread].map(percent)];
  }),
);

const large = { atoms: 239, chains: 1050, models: 12, strengths: 1, places: 0.5, shapes: BRANCHED, depthCost: 0.3 };
const runs = simulatedStudy(large, seededRandom('large')).runs();
function fit() {
  const start = performance.now();
  if (!hopCohorts(runs)[0].fit) throw new Error('There was no fit');
  return { seconds: (performance.now() - start) / 1000 };
}
printTable(['Runs', 'Models', 'Seconds'], [[runs.length, large.models, (await medians({ fit })).fit.seconds]]);
