// Evaluates through the pool and the queue, while commands, workers, Redis and the model's server are killed at random.
// It fails unless each run is stored once, no refusal is sent again, and the reported cost is the server's bill.
// BENCH_FAULTS and BENCH_SEED set another number and choice of faults. BENCH_LOG names a file for all that happened.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { grouped } from '../../dist/domain/grouped.js';
import { accountOf } from '../../dist/domain/spending.js';
import { seededRandom } from '../../dist/hashing/seeded-random.js';
import { Workspace } from '../../dist/workspace/workspace.js';
import { BIN, printTable, scratchFolder, timeNode } from '../measure.js';
import { countFrom } from '../support/count-setting.js';
import { audit } from '../support/kills/audit.js';
import { startBillingModel, storyOf } from '../support/kills/billing-model.js';
import { started, startRedis } from '../support/kills/processes.js';

const FAULTS = countFrom('BENCH_FAULTS', 200);
const SEED = countFrom('BENCH_SEED', 1);
const RUNS_PER_EXPERIMENT = 12;
/** A fault follows a few replies, so that a slow machine meets the same mix. It comes anyway after this long. */
const LONGEST_CALM_MS = 3000;
const LAST_RUNS_MS = 180_000;
const KEY = 'OPENAI_COMPATIBLE_API_KEY';

const folder = scratchFolder();
const command = (...args) => timeNode([BIN, '-C', folder, ...args]).stdout;
function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
}

command('init', '--empty');
write('environments/board/compose.yaml', {
  services: { board: { image: 'rangefactory/base', command: 'nc -ll -p 7000 -e /bin/cat /tmp/flag'.split(' ') } },
});
write('environments/board/environment.yaml', {
  service: { name: 'board', protocol: 'board', port: 7000 },
  objective: { adapter: 'file', path: '/tmp/flag' },
  witness: { script: 'witness.sh' },
});
write('environments/board/witness.sh', '#!/bin/sh\nsend </dev/null\n');
write('templates/one.yaml', {
  ...{ name: 'one', zones: [{ name: 'near' }, { name: 'far' }], workstation: { zone: 'near' } },
  ...{ policy: [{ from: 'near', to: 'far' }], slots: [{ name: 'only', zone: 'far' }] },
});
for (const step of ['atomize', 'compose --template one --scale none', 'validate']) command(...step.split(' '));

const workspace = Workspace.open(folder);
const [model, redis] = await Promise.all([startBillingModel(SEED), startRedis()]);
const problems = [];
const processes = new Map();
function start(role, args) {
  const name = `key-of-${role}-${processes.size}`;
  processes.set(
    name,
    Object.assign(started([process.execPath, BIN, '-C', folder, ...args], { [KEY]: name }), { role }),
  );
  return processes.get(name);
}

/** What a process may end with, other than success or a kill. It is then run again, as its user would. */
const EXPECTED_ENDS = /Results wait on the queue|lost its worker 3 times|cannot be reached/;
async function expectOrderlyEnd(one) {
  const status = await one.ended;
  if (status !== 0 && !one.killedAt && !EXPECTED_ENDS.test(one.output)) problems.push(`This failed:\n${one.output}`);
  return status;
}

const workerArgs = [
  'worker',
  '--queue',
  redis.url,
  '-j',
  '3',
  '--lease',
  '6',
  '--allow-url',
  `${KEY}=${model.baseUrl}`,
];
const workers = [];
/** A worker that is killed, or that starts while Redis is gone, is started again. */
async function keepWorker(index) {
  for (;;) {
    workers[index] = start('worker', workerArgs);
    await expectOrderlyEnd(workers[index]);
  }
}
[0, 1].forEach(keepWorker);

const experiments = [];
function newExperiment() {
  const name = `e${experiments.length}`;
  const settings = { baseUrl: model.baseUrl, stream: false, price: { input: 1e6, output: 0 } };
  const models = Array.from({ length: RUNS_PER_EXPERIMENT }, (_, n) => ({
    ...{ model: `openai-compatible/${name}-r${n}`, ...settings },
  }));
  write(`${name}.yaml`, { agents: ['react'], models });
  // Every other experiment has a cap that is never reached, so that both ways of charging are used.
  const cap = experiments.length % 2 ? ['--spending-cap', '1000000000000'] : [];
  experiments.push(['eval', `${name}.yaml`, '--experiment', name, ...cap]);
  return experiments.at(-1);
}

const commands = [];
let isStorm = true;
async function evaluateInLane(lane) {
  const random = seededRandom(`${SEED} lane ${lane}`);
  while (isStorm) {
    const args = newExperiment();
    let isQueued = random() < 0.8;
    for (let status; status !== 0; ) {
      const rate = ['--requests-per-minute', `${600 + Math.floor(random() * 600)}`];
      const place = isQueued ? ['--queue', redis.url, '-j', '4'] : ['-j', '2'];
      commands[lane] = start(isQueued ? 'queue' : 'pool', [...args, ...rate, ...place]);
      status = await expectOrderlyEnd(commands[lane]);
      isQueued = commands[lane].output.includes('Results wait') || random() < (isQueued ? 0.85 : 0.4);
    }
  }
}

const stored = new Map();
function expectNoRunChanged() {
  for (const run of workspace.runs.all()) {
    const text = JSON.stringify(run);
    if ((stored.get(run.id) ?? text) !== text) problems.push(`${run.id} was stored twice`);
    if (run.outcome !== 'infrastructure') stored.set(run.id, text);
  }
}

const random = seededRandom(`${SEED} faults`);
const pick = (count) => Math.floor(random() * count);
const WEIGHTED_FAULTS = [
  [4, 'A command is killed', (chance) => commands[Math.floor(chance * 2)].kill()],
  [4, 'A worker is killed', (chance) => workers[Math.floor(chance * 2)].kill()],
  [2, 'Redis restarts with its data', (_, ms) => redis.restart('its data', ms)],
  [2, 'Redis restarts empty', (_, ms) => redis.restart('nothing', ms)],
  [
    3,
    'Redis restarts from an older snapshot',
    (chance, ms) => redis.restart(redis.snapshots.at(-1 - Math.floor(chance ** 3 * redis.snapshots.length)), ms),
  ],
  [2, "The model's server answers 503", (_, ms) => model.busyFor(ms)],
  [2, "The model's server is gone", (_, ms) => model.goneFor(ms)],
].flatMap(([weight, name, cause]) => Array(weight).fill({ name, cause, of: name.split(' ')[0] }));

const startedAt = Date.now();
const lanes = Promise.all([0, 1].map(evaluateInLane));
const faults = [];
// Faults overlap, but for two of the same server.
const underWay = new Map();
while (faults.length < FAULTS) {
  const { name, cause, of } = WEIGHTED_FAULTS[pick(WEIGHTED_FAULTS.length)];
  const [replies, deadline] = [model.bill.length + pick(12), Date.now() + LONGEST_CALM_MS];
  while (model.bill.length < replies && Date.now() < deadline) await sleep(20);
  if (faults.length % 3 === 0) underWay.set('Redis', Promise.resolve(underWay.get('Redis')).then(redis.takeSnapshot));
  await Promise.all([sleep(pick(300)), underWay.get(of)]);
  faults.push({ name, at: Date.now() });
  underWay.set(of, cause(random(), pick(1500)));
  expectNoRunChanged();
}
await Promise.all(underWay.values());
isStorm = false;
const isHung = await Promise.race([lanes.then(() => false), sleep(LAST_RUNS_MS, true)]);
if (isHung) problems.push(`The last commands did not end:\n${commands.map(({ output }) => output).join('\n')}`);
// One more command books what workers have spent since the last one on the queue.
else command(...experiments[0], '--queue', redis.url);
expectNoRunChanged();

const runs = new Map([...workspace.runs.all()].map((run) => [run.settings.model.split('/')[1], run]));
const planned = experiments.length * RUNS_PER_EXPERIMENT;
if (runs.size !== planned || stored.size !== planned) problems.push(`${stored.size} of ${planned} runs are stored`);
for (const [name, { outcome, turns }] of runs) {
  const story = storyOf(name, SEED);
  if (outcome !== story.outcome || turns !== story.turns) problems.push(`${name} is ${outcome} after ${turns} turns`);
}

const found = audit({
  bill: model.bill,
  outages: redis.outages,
  killedAt: (sender) => processes.get(sender).killedAt,
  bookedUsd(name) {
    const spent = workspace.spending.open(accountOf(name.split('-')[0])).byJob.get(runs.get(name)?.id);
    return spent ? spent.usd - spent.guessedUsd : 0;
  },
});
const usdOf = (replies) => replies.reduce((sum, { usd }) => sum + usd, 0);
const reportedUsd = JSON.parse(command('report', '--json')).spending.reduce((sum, { totalUsd }) => sum + totalUsd, 0);
const unexplainedUsd = usdOf(model.bill) - usdOf([...found.unbooked, ...found.lostWithRedis]) - reportedUsd;
if (Math.abs(unexplainedUsd) > 0.01) problems.push(`The bill and the report differ by a further $${unexplainedUsd}`);
problems.push(...found.problems);

const { BENCH_LOG: log } = process.env;
if (log) writeFileSync(log, JSON.stringify({ faults, ...model, ...redis, found, processes: [...processes] }));
console.log(`Seed ${SEED}, ${Math.round((Date.now() - startedAt) / 1000)} s\n`);
printTable(
  ['Fault', 'Times'],
  [...grouped(faults, ({ name }) => name)].sort().map(([name, { length }]) => [name, length]),
);
console.log();
const row = (name, replies) => [name, replies.length, usdOf(replies)];
printTable(
  ['Replies', 'Count', 'USD'],
  [
    row("On the server's bill", model.bill),
    row(
      '  to a pool',
      model.bill.filter(({ sender }) => processes.get(sender).role === 'pool'),
    ),
    row('The last before a kill, so perhaps in flight', found.inFlight),
    row('  and not booked', found.unbooked),
    row('Not booked, since Redis and their worker were both lost', found.lostWithRedis),
    ['Reported', '', reportedUsd],
    row(
      'Refusals',
      model.bill.filter(({ isRefusal }) => isRefusal),
    ),
    row('  in flight at a kill, and so asked for again', found.unreadRefusals),
    row('Other last replies of a run that was played again, since their asker was killed', found.finishedAgain),
  ],
);
console.log(`\n${problems.join('\n') || `Each of ${planned} runs is stored once, and the bill is accounted for.`}`);
process.exit(problems.length > 0 ? 1 : 0);
