// How close the default pool comes to the time that one run waits for a slow model.
import { printTable } from '../measure.js';
import { slowEval } from '../support/slow-eval.js';

const [runs, turns, replyMs] = [100, 20, 3000];
const { seconds, cpuSeconds, gigabytes, mostHeld } = await slowEval({ runs, turns, replyMs });
printTable(
  [
    'Runs',
    'Most requests at once',
    'CPU seconds',
    'Seconds',
    "Times one run's model time",
    'Target',
    'GB in all',
    'Target',
  ],
  [[runs, mostHeld, cpuSeconds, seconds, seconds / ((turns * replyMs) / 1000), 'at most 1.75', gigabytes, 'under 3']],
);
