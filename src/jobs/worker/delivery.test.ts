import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { desk, deskParts } from '../../../test/support/desks.js';
import { sharedRedis } from '../../../test/support/queue.js';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { jobKinds as kinds } from '../../app/job-kinds.js';
import { cacheFolder } from '../../app/machine.js';
import { atomize } from '../../factory/atomize.js';
import { container } from '../../sandbox/container/isolation.js';
import { queueAddress } from '../queue/address.js';
import { coordinatorOf } from '../queue/asks.js';
import { connect, lifeIn } from '../queue/connection.js';
import { keyOf, keysOf, QUEUE_LIMITS, unpackReply } from '../queue/protocol.js';
import { queueRunner } from '../queue/queue-runner.js';
import { Delivery } from './delivery.js';
import { Outbox } from './outbox.js';
import { runWorker } from './run-worker.js';

const { server, redis } = await sharedRedis();

const life = lifeIn(await redis.info('server'));

let serial = 0;
async function wantedJob(client = redis, isolation = 'container') {
  const order = { kind: 'unheard-of', id: `job-${serial++}`, workspace: 'w', isolation, command: 'c', input: {} };
  const keys = keysOf(keyOf(order));
  await redis.set(keys.terms, JSON.stringify({ state: 'wanted', life }));
  const notes = [];
  const parts = {
    name: 'w',
    kinds,
    sandbox: { enforcement: {} },
    redis: client,
    outbox: new Outbox(client),
    scratchFolder: scratchFolder(),
    leaseMs: 60_000,
    note: (line) => notes.push(line),
  };
  return { order, keys, notes, deliver: (data = order) => new Delivery(keyOf(order), parts).carryOut(data) };
}

test('a worker with containers never starts a job that asks for a VM', async () => {
  const { notes, deliver } = await wantedJob(redis, 'vm');
  await expect(deliver()).rejects.toThrow('asks for the isolation "vm"');
  expect(notes).toEqual([]);
});

test('a job is started once, however often it is delivered', async () => {
  const { keys, notes, deliver } = await wantedJob();
  await Promise.all([deliver(), deliver()]);
  await deliver();
  expect(notes.filter((line) => line.endsWith('started'))).toHaveLength(1);
  const replies = await Promise.all((await redis.hvalsBuffer(keys.replies)).map(unpackReply));
  expect(replies).toMatchObject([{ ending: { type: 'failed', message: 'there is no kind of job "unheard-of"' } }]);
});

test('a job that was changed on the way, or that nobody wants, is not started', async () => {
  const { order, keys, notes, deliver } = await wantedJob();
  await expect(deliver({ ...order, id: 'another' })).rejects.toThrow('does not match its hash');
  await redis.del(keys.terms);
  await deliver();
  expect(notes).toEqual([]);
});

test('a job is not started again when its result is committed just as it is delivered', async () => {
  const client = await connect(queueAddress(server));
  onTestFinished(() => client.disconnect());
  const { keys, notes, deliver } = await wantedJob(client);
  await redis.hset(keys.replies, '1', 'a refusal');
  vi.spyOn(client, 'exists').mockImplementation(async (key) => {
    await redis.set(keys.terms, JSON.stringify({ state: 'committed', life }));
    await redis.del(keys.replies);
    return redis.exists(key);
  });
  await deliver();
  expect(client.exists).toHaveBeenCalled();
  expect(notes).toEqual([]);
});

test('a reply is sent again when the connection breaks in the middle of it', async () => {
  let isCut = false;
  const relay = createServer((near) => {
    const far = createConnection(server.port, '127.0.0.1').on('error', () => {});
    far.pipe(near);
    near.on('error', () => {}).on('close', () => far.destroy());
    near.on('data', (sent) => {
      const cutAt = isCut ? -1 : sent.indexOf('hset');
      // Redis answers the MULTI, and never sees the rest.
      if (cutAt >= 0) far.end(sent.subarray(0, cutAt));
      else far.write(sent);
      isCut ||= cutAt >= 0;
    });
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const client = await connect(queueAddress({ url: `redis://127.0.0.1:${relay.address().port}` }));
  onTestFinished(() => {
    client.disconnect();
    relay.close();
  });
  const { keys, deliver } = await wantedJob(client);
  await deliver();
  expect([isCut, await redis.hlen(keys.replies)]).toEqual([true, 1]);
});

test('a worker gives up on a coordinator that does not answer', async () => {
  const asked = coordinatorOf(redis, 'job', new AbortController().signal)({ for: 'blob', digest: '0'.repeat(64) });
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 31_000);
  onTestFinished(() => clock.mockRestore());
  await expect(asked).rejects.toThrow('does not answer');
});

test('trajectories past the limit stop the command, and are not held against the environment', async () => {
  const parts = await deskParts({ one: desk() });
  const { replyBytes } = QUEUE_LIMITS;
  QUEUE_LIMITS.replyBytes = 10;
  const stop = new AbortController();
  const { signal } = stop;
  const worker = runWorker(server, {
    kinds,
    isolation: container,
    cacheFolder: cacheFolder(),
    concurrency: 1,
    env: {},
    signal,
    note() {},
  });
  onTestFinished(() => {
    QUEUE_LIMITS.replyBytes = replyBytes;
    stop.abort();
    return worker;
  });
  await using jobs = await queueRunner(server, { ...parts, kinds, signal });
  await expect(atomize([], { ...parts, jobs })).rejects.toThrow('Run it without --queue');
  expect(parts.workspace.atomizations.ids()).toEqual([]);
});
