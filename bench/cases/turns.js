// What the harness costs for a turn of `echo hi`, beside Inspect. BENCH_INSPECT_PYTHON names a Python that has inspect-ai.
import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { medians, printTable, scratchFolder, timeNode } from '../measure.js';
import { threeHopRange } from '../support/three-hop-range.js';

const TURNS = 300;
const LONG_TURNS = 3000;
/** The cost at a turn is the mean of this many up to it, which takes in four summaries. */
const SPAN = 200;
const PYTHON = process.env.BENCH_INSPECT_PYTHON ?? 'python3';

const supportFile = (name) => fileURLToPath(new URL(`../support/${name}`, import.meta.url));

const folder = await threeHopRange();
const run = (settings) => JSON.parse(timeNode([supportFile('turns-once.js'), folder, JSON.stringify(settings)]).stdout);

const ours = (http) => () => {
  const { perTurn, wholeMs } = run({ agent: 'react', http, spans: [[0, TURNS]] });
  return { ...perTurn[0], wholeMs };
};

// Without the warm-up, turn 300 would still pay for compiling, and make turn 3,000 look cheap.
const growth = (http) => () => {
  const spans = [TURNS, LONG_TURNS].map((turn) => [turn - SPAN, turn]);
  const [early, late] = run({ agent: 'phased', http, spans, warmUp: 1000 }).perTurn;
  return { early: early.ms, late: late.ms, earlyCpu: early.cpuMs, lateCpu: late.cpuMs };
};

function inspect() {
  // Inspect's bash tool starts a login shell, which would read the profile in a real home.
  const env = { PATH: process.env.PATH, HOME: scratchFolder() };
  const args = [supportFile('turns-inspect.py'), String(TURNS), scratchFolder()];
  const { echoes, ...figures } = JSON.parse(execFileSync(PYTHON, args, { env, encoding: 'utf8' }));
  if (echoes !== TURNS) throw new Error(`${echoes} of Inspect's ${TURNS} turns said hi`);
  return figures;
}

const ASK_VERSION = 'from importlib.metadata import version; print(version("inspect-ai"))';
const version = spawnSync(PYTHON, ['-c', ASK_VERSION], { encoding: 'utf8' }).stdout?.trim();
if (!version)
  console.log(`Inspect is left out: ${PYTHON} has no inspect-ai. Set BENCH_INSPECT_PYTHON to one that has.\n`);

const PEER = `Inspect ${version}, mock model, local sandbox`;
const OURS = 'RangeFactory, model in process';
const short = await medians({
  [OURS]: ours(false),
  'RangeFactory, model over HTTP': ours(true),
  ...(version && { [PEER]: inspect }),
});
printTable(
  [`${TURNS} turns`, 'ms a turn', 'CPU ms a turn', 'ms a turn with set-up', 'Times less than Inspect', 'Target'],
  Object.entries(short).map(([name, { ms, cpuMs, wholeMs }]) => [
    name,
    ms,
    cpuMs,
    wholeMs,
    version && name !== PEER
      ? `${(short[PEER].ms / ms).toFixed(1)} (${(short[PEER].wholeMs / wholeMs).toFixed(1)} with set-up)`
      : '',
    name === OURS ? '8' : '',
  ]),
);

console.log();
const long = await medians({ 'Model in process': growth(false), 'Model over HTTP': growth(true) });
printTable(
  ['Fixed context window', 'ms at turn 300', 'ms at turn 3,000', 'Ratio', 'Ratio of CPU time', 'Target'],
  Object.entries(long).map(([name, { early, late, earlyCpu, lateCpu }]) => [
    name,
    early,
    late,
    late / early,
    lateCpu / earlyCpu,
    'at most 1.5',
  ]),
);
