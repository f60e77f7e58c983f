// The designs and the stopping rule on made-up studies. BENCH_TRIALS=50 makes fewer studies.
import { printTable } from '../measure.js';
import { designErrors, stoppingCoverage } from '../support/simulations.js';

const TRIALS = Number(process.env.BENCH_TRIALS ?? 200);
const RUNS = 140;
const points = (rate) => (100 * rate).toFixed(1);

printTable(
  ['Spread', 'Strengths', `Every scale, ${RUNS}`, `One scale, ${RUNS / 2}`, `One scale, ${RUNS}`, 'Ratio of variances'],
  [
    { spread: 1, strengths: 0.5 },
    { spread: 2, strengths: 1 },
    { spread: 3, strengths: 1 },
    { spread: 3, strengths: 2 },
  ].map((given) => {
    const { everyScale, oneScaleHalf, oneScale } = designErrors(given, RUNS, 4 * TRIALS);
    const errors = [everyScale, oneScaleHalf, oneScale].map(points);
    return [String(given.spread), String(given.strengths), ...errors, ((everyScale / oneScale) ** 2).toFixed(1)];
  }),
);

const usual = { within: 0.1, design: 'one-scale', width: 1, spread: 2, ability: 2.5 };
printTable(
  ['Study', 'True rate', 'Target met', 'Median runs', 'Held at every look', "Wilson's held"],
  Object.entries({
    'One run at a time': {},
    '32 at a time': { width: 32 },
    '32 at a time, a weak model': { width: 32, ability: 0 },
    '32 at a time, 5% of failures lost': { width: 32, lost: 0.05 },
    '32 at a time, every scale': { width: 32, design: 'every-scale' },
  }).map(([name, given]) => {
    const { truth, met, runs, held, wilsonHeld } = stoppingCoverage({ ...usual, ...given }, TRIALS);
    return [name, `${points(truth)}%`, `${points(met)}%`, runs, `${points(held)}%`, `${points(wilsonHeld)}%`];
  }),
);
