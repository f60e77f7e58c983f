// The coordinator against a real Redis, with the test in the place of a worker that misbehaves.
import { Worker } from 'bullmq';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { sharedRedis, startRedis } from '../../../test/support/queue.js';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { eventually } from '../../../test/support/test-sandbox.js';
import { QueueError } from '../../domain/jobs.js';
import { Workspace } from '../../workspace/workspace.js';
import { coordinatorOf } from './asks.js';
import { thisBuild } from './build.js';
import { keysOf, PREFIX, packReply, QUEUE_LIMITS, queueName } from './protocol.js';
import { queueRunner } from './queue-runner.js';

const { server, redis } = await sharedRedis();
const QUEUE = queueName(thisBuild());

async function coordinator({
  url = server.url,
  waitSeconds = 120,
  note = (_line) => {},
  kind = { result: z.number() },
  drain = undefined,
} = {}) {
  const workspace = await Workspace.create(scratchFolder());
  const signal = new AbortController().signal;
  const runner = await queueRunner(
    { url },
    { kinds: async () => kind, workspace, progress: { note }, signal, drain, waitSeconds },
  );
  onTestFinished(() => runner[Symbol.asyncDispose]());
  const commits = [];
  const perform = (input = {}, overrides = {}) =>
    runner.perform(
      { kind: 'count', id: 'job-1', input },
      {
        folder: workspace.folder,
        site: { ranges: workspace, signal },
        committed() {},
        commit: async (result) => commits.push(result),
        ...overrides,
      },
    );
  return { workspace, perform, commits };
}

function actAsWorker(work, options = {}) {
  const worker = new Worker(QUEUE, ({ id }) => work(id), {
    connection: redis,
    prefix: PREFIX,
    // No worker looks for stalled jobs until the last one's interval has passed.
    stalledInterval: 50,
    ...options,
  });
  worker.on('error', () => {});
  onTestFinished(() => worker.close(true));
}

const packed = (ending) => packReply({ worker: 'w', ending, notes: [], trajectories: [] });
const doneWith = (result) => packed({ type: 'done', result });

test('of two results for one job, only the earlier is committed', async () => {
  const { perform, commits } = await coordinator();
  actAsWorker(async (job) => redis.hset(keysOf(job).replies, { 2: await doneWith(22), 1: await doneWith(11) }));
  await perform();
  expect(commits).toEqual([11]);
});

test('a stored reply that its worker puts back is deleted again, and a later one is left', async () => {
  const { perform } = await coordinator();
  const reply = await doneWith(11);
  let replies;
  actAsWorker((job) => {
    ({ replies } = keysOf(job));
    return redis.hset(replies, { stored: reply });
  });
  await perform();
  await redis.hset(replies, { stored: reply, later: reply });
  await eventually(async () => expect(await redis.hkeys(replies)).toEqual(['later']));
});

test.each([
  ['worker', { isolation: 'vm' }, {}],
  ['record', {}, { isolationOf: () => 'vm' }],
])('a result whose %s has another isolation than was asked for is not stored', async (_, reply, kind) => {
  const { perform, commits } = await coordinator({ kind: { result: z.number(), ...kind } });
  const sent = { worker: 'w', ending: { type: 'done', result: 1 }, notes: [], trajectories: [], ...reply };
  actAsWorker(async (job) => redis.hset(keysOf(job).replies, { 1: await packReply(sent) }));
  await expect(perform()).rejects.toThrow('under the isolation "vm", not "container"');
  expect(commits).toEqual([]);
});

test('a drain withdraws a job that no worker has begun', async () => {
  const drain = new AbortController();
  const { perform } = await coordinator({ drain: drain.signal });
  const waiting = () => redis.llen(`${PREFIX}:${QUEUE}:wait`);
  const performed = perform();
  await eventually(async () => expect(await waiting()).toBe(1));
  drain.abort(new Error('paused'));
  await expect(performed).rejects.toThrow('paused');
  expect(await waiting()).toBe(0);
});

test('a drain leaves a job with the worker that has begun it, and commits its result', async () => {
  const drain = new AbortController();
  const { perform, commits } = await coordinator({ drain: drain.signal });
  let state;
  actAsWorker(async (job) => {
    const { working, terms, replies } = keysOf(job);
    await redis.set(working, 'w');
    drain.abort(new Error('paused'));
    // The coordinator states its terms anew at each look.
    for (const _ of [1, 2]) {
      await redis.del(terms);
      await eventually(async () => expect(await redis.exists(terms)).toBe(1));
    }
    ({ state } = JSON.parse(await redis.get(terms)));
    await redis.hset(replies, '1', await doneWith(7));
  });
  await perform();
  expect([state, commits]).toEqual(['wanted', [7]]);
});

test("a failure that an earlier command left is not this command's", async () => {
  const { perform, commits } = await coordinator();
  const replies = [
    packed({ type: 'failed', name: 'SpendingCapError', message: 'old', command: 'earlier' }),
    doneWith(5),
  ];
  actAsWorker(async (job) => redis.hset(keysOf(job).replies, `${replies.length}`, await replies.shift()));
  await perform();
  expect(commits).toEqual([5]);
});

test.each([
  ['a result of the wrong shape', () => doneWith('many')],
  ['a damaged reply', () => Buffer.from('not gzip')],
])('%s is never committed', async (_, reply) => {
  const { perform, commits } = await coordinator();
  actAsWorker(async (job) => redis.hset(keysOf(job).replies, '1', await reply()));
  await expect(perform()).rejects.toThrow('cannot be read');
  expect(commits).toEqual([]);
});

test('a result that names a trajectory is never committed without one', async () => {
  const { perform, commits } = await coordinator({ kind: { result: z.number(), withAttempt: (result) => result } });
  actAsWorker(async (job) => redis.hset(keysOf(job).replies, '1', await doneWith(1)));
  await expect(perform()).rejects.toThrow('cannot be read');
  expect(commits).toEqual([]);
});

test.each([
  ['is kept when it cannot be stored', new Error('the disk is full'), 1],
  ['is dropped when its workflow rejects it', new QueueError('it does not answer its question'), 2],
])('a result %s', async (_, error, expected) => {
  const { perform, commits } = await coordinator();
  let results = 0;
  actAsWorker(async (job) => redis.hset(keysOf(job).replies, '1', await doneWith(++results)));
  await expect(perform({}, { commit: () => Promise.reject(error) })).rejects.toBe(error);
  await perform();
  expect(commits).toEqual([expected]);
});

test('time for which a command was suspended does not count as waiting', async () => {
  const notes = [];
  const { perform, commits } = await coordinator({ note: (line) => notes.push(line) });
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3_600_000);
  onTestFinished(() => clock.mockRestore());
  const performed = perform();
  await eventually(() => expect(notes).toEqual([expect.stringContaining('No worker')]));
  actAsWorker(async (job) => redis.hset(keysOf(job).replies, '1', await doneWith(1)));
  await performed;
  expect(commits).toEqual([1]);
});

test('a worker gets the files that its job names, and no others', async () => {
  const { workspace, perform } = await coordinator();
  const [named, other] = await Promise.all(['named', 'other'].map((text) => workspace.blobs.put(Buffer.from(text))));
  let answers;
  actAsWorker(async (job) => {
    await redis.set(keysOf(job).working, 'w');
    const source = coordinatorOf(redis, job, new AbortController().signal);
    answers = await Promise.all([named, other].map((digest) => source({ for: 'blob', digest }).then(String, String)));
    await redis.hset(keysOf(job).replies, '1', await doneWith(1));
  });
  await perform({ files: [{ blob: named }] });
  expect(answers).toEqual(['named', 'InputError: this job names no such content']);
});

test('a job that keeps losing its worker stops the command', async () => {
  const { perform } = await coordinator();
  const silent = { concurrency: 9, skipLockRenewal: true, lockDuration: 300, maxStalledCount: 2 };
  actAsWorker(() => new Promise(() => {}), silent);
  await expect(perform()).rejects.toThrow('job-1 lost its worker 3 times');
});

test('a job past the size limit is refused', async () => {
  const { perform } = await coordinator();
  await expect(perform({ text: 'x'.repeat(QUEUE_LIMITS.inputBytes) })).rejects.toThrow('larger than the 16 MiB');
});

test('a Redis that fills up, or stays away, is named', async () => {
  await using own = await startRedis();
  const full = await coordinator({ url: own.url });
  await own.ask('CONFIG', 'SET', 'maxmemory', '1');
  await expect(full.perform()).rejects.toThrow('is out of memory');

  await own.ask('CONFIG', 'SET', 'maxmemory', '0');
  const left = await coordinator({ url: own.url, waitSeconds: 1 });
  await own.kill();
  await expect(left.perform()).rejects.toThrow('has not answered for 1 s');
});
