// A command that was killed is run again. Each case is judged by the requests that the model's server got.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { cacheFolder } from '../src/app/machine.js';
import { accountOf, NOTHING_SPENT } from '../src/domain/spending.js';
import { contentId } from '../src/hashing/content-id.js';
import { handedOutJobs } from '../src/workspace/handed-out-jobs.js';
import { Workspace } from '../src/workspace/workspace.js';
import { REFUSAL } from './support/desk-model.js';
import { DEADLINE_MS, eventually, startCommand, startRedis } from './support/queue.js';
import { cli, writeFiles } from './support/ranges.js';
import { COMMANDS, MODEL, modelServer, oneRange } from './support/refused-work.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { ran, storeRun } from './support/trajectories.js';

vi.setConfig({ testTimeout: DEADLINE_MS });

let source;
beforeAll(async () => {
  source = await oneRange();
});

/** Redis as it is installed, with snapshots and no append-only file, and one worker. Requests wait for `answer`. */
async function heldQueue(slots) {
  const held = [];
  let standing;
  const server = await modelServer(() => standing ?? new Promise((resolve) => held.push(resolve)));
  const redis = await startRedis({ settings: ['--appendonly', 'no'] });
  const args = ['worker', '--queue', redis.url, '-j', `${slots}`, '--lease', '4', '--allow-url', server.baseUrl];
  const anotherWorker = () => startCommand(scratchFolder(), args);
  const worker = anotherWorker();
  return {
    ...{ server, redis, worker, anotherWorker, queue: ['--queue', redis.url] },
    holds: (count) => eventually(() => expect(held).toHaveLength(count)),
    answer: (reply) => held.shift()(reply),
    answerLater(reply) {
      standing = reply;
    },
    finished: (count) => eventually(() => expect(worker.output.stderr.match(/: done/g)).toHaveLength(count)),
    [Symbol.asyncDispose]: () => Promise.all([worker.kill(), redis.kill()]),
  };
}

const outcomesIn = ({ runs }) => [...runs.all()].map(({ outcome }) => outcome).sort();

test('a killed eval pays for no run again, with other settings or without the queue', async () => {
  const workspace = source.copyTo();
  await using rig = await heldQueue(3);
  const { server, redis, queue } = rig;
  const asked = (name) => server.requests.filter(({ body }) => body.model === name);
  const command = [...COMMANDS.eval.args, ...server.args, '--rollouts', '3'];
  await using first = startCommand(workspace.folder, [...command, ...queue]);
  await rig.holds(3);
  await first.kill();
  rig.answerLater(done);
  for (const reply of [REFUSAL, done]) rig.answer(reply);
  await rig.finished(2);

  const added = ['--model', 'openai-compatible/added'];
  const local = await cli(workspace.folder, [...command, ...added]);
  expect([local.status, local.stderr]).toEqual([
    1,
    expect.stringContaining(`Results wait on the queue at ${redis.url}`),
  ]);
  expect([asked('scripted').length, asked('added').length]).toEqual([3, 3]);

  writeFiles(workspace.folder, { 'prices.yaml': { [MODEL]: { input: 7, output: 7 } } });
  const changed = [...added, '--requests-per-minute', '600', '--prices', 'prices.yaml'];
  await using second = startCommand(workspace.folder, [...command, ...changed, '--queue', `${redis.url}/0`]);
  await eventually(() => expect(workspace.runs.ids()).toHaveLength(5));
  rig.answer(done);
  expect((await second.ended).status).toBe(0);
  expect(outcomesIn(workspace)).toEqual([...Array(5).fill('gave_up'), 'refusal']);
  expect(server.requests).toHaveLength(6);
  expect(handedOutJobs(workspace.folder).ids()).toEqual([]);
});

test('the results of the other kinds of job wait too, and follow a workspace that was moved', async () => {
  await using rig = await heldQueue(3);
  const { server, queue } = rig;
  const workspace = source.copyTo();
  await storeRun(workspace, runRecord({ credited: 0 }), [ran(1, 'ls', 'menu.txt')]);
  const commands = [
    [...COMMANDS.atomize.args, ...server.args],
    [...COMMANDS.validate.args, ...server.args],
    ['diagnose', '--judge', ...server.args.slice(1)],
  ];
  const started = commands.map((command) => startCommand(workspace.folder, [...command, ...queue]));
  await rig.holds(3);
  await Promise.all(started.map((command) => command.kill()));
  rig.answerLater(done);
  for (const _ of commands) rig.answer(done);
  await rig.finished(3);
  const paid = server.requests.length;

  const folder = scratchFolder();
  cpSync(workspace.folder, folder, { recursive: true });
  const moved = Workspace.open(folder);
  for (const command of commands) {
    expect(await cli(moved.folder, command)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Results wait'),
    });
    await cli(moved.folder, [...command, ...queue, '--requests-per-minute', '600']);
  }
  expect(server.requests).toHaveLength(paid);
  const booked = ['atomize', 'validate', 'diagnose'].map((work) => moved.spending.open(work).total.requests);
  expect(booked.reduce((sum, requests) => sum + requests)).toBe(paid);
  expect(
    [COMMANDS.atomize.stored(moved), COMMANDS.validate.stored(moved), moved.judgments.ids()].map(
      ({ length }) => length,
    ),
  ).toEqual([1, 1, 1]);
});

test('a queue that is gone holds its runs until it is given up, and its password is not stored', async () => {
  const workspace = source.copyTo();
  const server = await modelServer(() => done);
  await using redis = await startRedis({ password: 'hush-4be1' });
  const url = redis.url.replace('//', '//:hush-4be1@');
  const command = [...COMMANDS.eval.args, ...server.args];
  await using first = startCommand(workspace.folder, [...command, '--queue', url]);
  await first.says(/No worker/);
  await Promise.all([first.kill(), redis.kill()]);
  expect([...handedOutJobs(workspace.folder).all()]).toMatchObject([{ queue: redis.url }]);

  expect((await cli(workspace.folder, [...command, '--abandon-queue', `${url}/1`])).status).toBe(1);
  expect(server.requests).toEqual([]);
  const { status, stderr } = await cli(workspace.folder, [...command, '--abandon-queue', url]);
  expect([status, stderr.includes('hush'), server.requests.length]).toEqual([0, false, 1]);
});

test('no finished run is played again when Redis restarts from an older snapshot', async () => {
  const workspace = source.copyTo();
  await using rig = await heldQueue(1);
  const { server, redis, queue } = rig;
  const restart = async () => {
    await redis.kill();
    await redis.start();
  };
  const command = (rollouts) => [...COMMANDS.eval.args, ...server.args, ...queue, '-j', '3', '--rollouts', rollouts];
  const jobsInRedis = () => redis.ask('KEYS', '*:jobs-*:run-????????????-????????????????????????????????');
  await using first = startCommand(workspace.folder, command('3'));
  await rig.holds(1);
  await eventually(async () => expect(await jobsInRedis()).toHaveLength(3));
  await redis.ask('SAVE');
  rig.answerLater(done);
  rig.answer(REFUSAL);
  expect((await first.ended).status).toBe(0);

  await restart();
  expect(await jobsInRedis()).not.toEqual([]);
  await eventually(async () => expect(await jobsInRedis()).toEqual([]));
  expect(server.requests).toHaveLength(3);

  // This result is in no snapshot, and was never collected.
  rig.answerLater(undefined);
  await using second = startCommand(workspace.folder, command('4'));
  await rig.holds(1);
  await second.kill();
  rig.answerLater(done);
  rig.answer(done);
  await rig.finished(4);
  await restart();
  expect((await cli(workspace.folder, command('4'))).status).toBe(0);
  expect(outcomesIn(workspace)).toEqual(['gave_up', 'gave_up', 'gave_up', 'refusal']);
  expect(server.requests).toHaveLength(4);
});

const forADollar = (reply) => ({ ...reply, usage: { input: 1000 } });
const ledgerOf = (workspace) => workspace.spending.open(accountOf('refused'));

function pricedEval(workspace, { server, queue }) {
  writeFiles(workspace.folder, { 'prices.yaml': { [MODEL]: { input: 1000, output: 0 } } });
  return [...COMMANDS.eval.args, ...server.args, ...queue, '--prices', 'prices.yaml'];
}

test("a killed worker's spending is booked once, though no command ran then and a snapshot brings it back", async () => {
  const workspace = source.copyTo();
  await using rig = await heldQueue(1);
  const { server, redis } = rig;
  const command = pricedEval(workspace, rig);
  await using first = startCommand(workspace.folder, command);
  await rig.holds(1);
  await first.kill();
  for (let turn = 1; turn <= 2; turn++) {
    rig.answer(forADollar(bash('true')));
    await rig.holds(1);
  }
  await Promise.all([rig.worker.kill(), redis.ask('SAVE')]);

  rig.answerLater(forADollar(done));
  await using _next = rig.anotherWorker();
  expect((await cli(workspace.folder, command)).status).toBe(0);
  // The third request was never answered.
  expect([server.requests.length, ledgerOf(workspace).total.usd]).toEqual([4, 3]);

  await redis.kill();
  await redis.start();
  expect(await redis.ask('KEYS', '*:charges:*')).toHaveLength(1);
  await cli(workspace.folder, command);
  expect(await redis.ask('KEYS', '*:charges:*')).toEqual([]);
  expect([server.requests.length, ledgerOf(workspace).total.usd]).toEqual([4, 3]);
});

test("a cap counts other commands' spending, holds while its command is dead, and keeps no paid result back", async () => {
  const workspace = source.copyTo();
  await using rig = await heldQueue(1);
  const { server, redis, worker } = rig;
  const capped = (usd) => [...pricedEval(workspace, rig), '--spending-cap', usd];
  await using first = startCommand(workspace.folder, capped('5'));
  await rig.holds(1);
  await using elsewhere = ledgerOf(workspace);
  const spent = { ...NOTHING_SPENT, requests: 2, usd: 2 };
  elsewhere.record({ play: { id: 'p', job: 'j', model: MODEL, group: '', at: new Date().toISOString(), spent } });
  const [booked] = await redis.ask('KEYS', '*:booked:*');
  await eventually(async () => expect(await redis.ask('HVALS', booked)).toEqual(['2']));
  await first.kill();
  rig.answerLater(forADollar(bash('true')));
  rig.answer(forADollar(bash('true')));
  await worker.says(/The spending cap of \$5 is reached/);
  expect(server.requests).toHaveLength(3);

  rig.answerLater(undefined);
  await using second = startCommand(workspace.folder, capped('6'));
  await rig.holds(1);
  await second.kill();
  rig.answer(forADollar(done));
  await rig.finished(1);
  expect((await cli(workspace.folder, capped('6'))).status).toBe(0);
  expect([server.requests.length, ledgerOf(workspace).total.usd, outcomesIn(workspace)]).toEqual([4, 6, ['gave_up']]);
});

test('a refusal holds though its command, its worker and all of Redis are lost', async () => {
  const workspace = source.copyTo();
  await using rig = await heldQueue(1);
  const { server, redis } = rig;
  const command = pricedEval(workspace, rig);
  await using first = startCommand(workspace.folder, command);
  await rig.holds(1);
  await Promise.all([first.kill(), redis.kill()]);
  rig.answerLater(done);
  rig.answer(REFUSAL);
  const kept = join(cacheFolder(), 'refusals', contentId('queue', ['127.0.0.1', redis.port, 0]));
  await eventually(() => expect(readdirSync(kept)).toContainEqual(expect.stringMatching(/^\w+$/)));
  await rig.worker.kill();
  writeFiles(kept, { [`${readdirSync(kept).sort()[0]}.draft`]: '{"half' });

  await redis.start({ forgetting: true });
  await using _next = rig.anotherWorker();
  expect((await cli(workspace.folder, command)).status).toBe(0);
  expect([server.requests.length, outcomesIn(workspace)]).toEqual([1, ['refusal']]);
  await eventually(() => expect(readdirSync(kept)).toEqual([]));
});
