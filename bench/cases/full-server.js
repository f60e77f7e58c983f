// How well the default pool fits a server that takes ten requests at once. Nothing tells it that number.
import { printTable } from '../measure.js';
import { slowEval } from '../support/slow-eval.js';

const [runs, turns, replyMs, room] = [40, 20, 1000, 10];
const { seconds, requests, turnedAway } = await slowEval({ runs, turns, replyMs, room });
const busy = (runs * turns * replyMs) / 1000 / room / seconds;
printTable(
  ['Requests', 'Seconds', '% turned away', 'Target', '% busy', 'Target'],
  [[requests, seconds, (100 * turnedAway) / requests, 'under 5', 100 * busy, 'at least 80']],
);
