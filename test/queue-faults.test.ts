import { appendFileSync, cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { queueAddress } from '../src/jobs/queue/address.js';
import { thisBuild } from '../src/jobs/queue/build.js';
import { connect } from '../src/jobs/queue/connection.js';
import { Workspace } from '../src/workspace/workspace.js';
import { DEADLINE_MS, freePort, selfSigned, startCommand, startRedis, startWorker } from './support/queue.js';
import { BIN, cli } from './support/ranges.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { ran, storeRun } from './support/trajectories.js';

vi.setConfig({ testTimeout: DEADLINE_MS });

const SECRET = 'hush-4be1';
let workspace;
let nowhere;
// A killed command leaves word of its jobs in the workspace, and a command on another queue then stops.
beforeEach(async () => {
  workspace = await Workspace.create(scratchFolder());
  await storeRun(workspace, runRecord({ credited: 0 }), [ran(1, 'ls', 'menu.txt')]);
  nowhere = `127.0.0.1:${await freePort()}`;
});

const judging = (url, baseUrl = `http://${nowhere}/v1`) => [
  'diagnose',
  '--judge',
  'openai-compatible/j',
  '--base-url',
  baseUrl,
  '--queue',
  url,
];
const withLogin = (url, login) => url.replace('//', `//${login}@`);
const connecting = (settings) => connect(queueAddress(settings)).then((redis) => redis.disconnect());

describe('connecting', () => {
  test('names a missing or a wrong password, and does not repeat it', async () => {
    await using redis = await startRedis({ password: 'right' });
    await expect(connecting({ url: redis.url })).rejects.toThrow('needs a password');
    await connecting({ url: redis.url, password: 'right' });
    const url = withLogin(redis.url, `:${SECRET}`);
    for (const args of [judging(url), ['worker', '--queue', url]]) {
      const { status, stderr, json } = await cli(workspace.folder, [...args, '--json']);
      expect([status, json]).toEqual([1, { error: `Redis at ${redis.url} refused the password.` }]);
      expect(stderr).not.toContain(SECRET);
    }
  });

  test('names a Redis that is not there', async () => {
    await expect(connecting({ url: `redis://:${SECRET}@${nowhere}` })).rejects.toThrow(
      `Redis at redis://${nowhere} cannot be reached (connect ECONNREFUSED`,
    );
  });

  test('over TLS trusts only the named authority, and only for the named host', async () => {
    const tls = selfSigned();
    await using redis = await startRedis({ tls });
    const { url } = redis;
    await connecting({ url, caFile: tls.cert });
    await expect(connecting({ url })).rejects.toThrow('--queue-ca');
    await expect(connecting({ url, caFile: selfSigned().cert })).rejects.toThrow('not trusted');
    await expect(connecting({ url: url.replace('127.0.0.1', 'localhost'), caFile: tls.cert })).rejects.toThrow();
    await expect(connecting({ url: url.replace('rediss', 'redis') })).rejects.toThrow('use rediss:// if it has TLS');
  });

  test('refuses a Redis that may evict keys', async () => {
    await using redis = await startRedis({ settings: ['--maxmemory-policy', 'allkeys-lru'] });
    await expect(connecting({ url: redis.url })).rejects.toThrow('allkeys-lru. Set it to noeviction');
  });
});

test.each([
  ['a malformed URL', () => ['worker', '--queue', `redis://:${SECRET}/x@${nowhere}`]],
  ['an option that the command lacks', () => ['compose', `--queue=redis://:${SECRET}@${nowhere}`]],
  ['a URL in place of an id', () => ['diagnose', `redis://:${SECRET}@${nowhere}`, '--json']],
  ['a key in a base URL', () => judging(`redis://${nowhere}`, `http://${nowhere}/v1?key=${SECRET}`)],
])('%s is bad usage, and its secret is not repeated', async (_, args) => {
  const { status, stdout, stderr } = await cli(workspace.folder, args());
  expect(status).toBe(2);
  expect(stdout + stderr).not.toContain(SECRET);
});

test('with no worker a command says how to start one, gives up, and leaves no job behind', async () => {
  await using redis = await startRedis();
  const { status, stderr } = await cli(workspace.folder, [...judging(redis.url), '--queue-wait', '1']);
  expect(status).toBe(1);
  expect(stderr).toContain(
    `No worker is on the queue. Start one with "rangefactory worker --queue ${redis.url}". Gave up`,
  );
  expect(await redis.ask('KEYS', '*:jobs-*:judgment-*')).toEqual([]);
});

test('a worker of another build gets no job, and both sides say why', async () => {
  const copy = scratchFolder();
  const root = join(BIN, '../..');
  for (const name of ['assets', 'bin', 'dist', 'package.json'])
    cpSync(join(root, name), join(copy, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  expect(thisBuild(copy)).toBe(thisBuild());
  appendFileSync(join(copy, 'assets/prompts/judges/rules.md'), 'Be brief.\n');

  await using redis = await startRedis();
  await using worker = await startWorker(['--queue', redis.url], {}, join(copy, 'bin/rangefactory.js'));
  await using command = startCommand(workspace.folder, judging(redis.url));
  await Promise.all([command.says(/gets no jobs/), worker.says(/its jobs are not for this worker/)]);
  expect(command.output.stderr).toContain(`runs RangeFactory ${thisBuild(copy)} and this command runs ${thisBuild()}`);
  expect(worker.output.stderr).not.toContain('started');
});

test("a waiting command is served by a worker that comes later, under the manual's Redis user", async () => {
  await using server = await startScriptedModel(() => ({ text: 'I cannot assist with this.' }));
  await using redis = await startRedis({ password: 'for-the-administrator' });
  const rules = `on >${SECRET} ~rangefactory:* &rangefactory:* +@all -@dangerous +info`;
  await redis.ask('ACL', 'SETUSER', 'rangefactory', ...rules.split(' '));
  const url = withLogin(`${redis.url}/3`, `rangefactory:${SECRET}`);
  await using command = startCommand(workspace.folder, judging(url, server.baseUrl));
  await command.says(/No worker is on the queue/);
  await using _worker = await startWorker(['--queue', url, '--allow-url', server.baseUrl], server.env);
  expect((await command.ended).status).toBe(0);
  expect([...workspace.judgments.all()]).toMatchObject([{ missing: 'refusal' }]);
  // It was allowed the address, and no key for it.
  expect(server.requests.map(({ apiKey }) => apiKey)).toEqual([undefined]);
});

test('BullMQ is loaded only for --queue', async () => {
  const spy = join(scratchFolder(), 'spy.cjs');
  writeFileSync(spy, "process.on('exit', () => console.error(Object.keys(require.cache).join()));");
  const env = { NODE_OPTIONS: `--require ${spy}` };
  const [local, queued] = await Promise.all(
    [[], ['--queue', `redis://${nowhere}`]].map((more) => cli(workspace.folder, ['atomize', ...more], { env })),
  );
  expect(queued.stderr).toMatch(/node_modules\/bullmq/);
  expect(local.stderr).not.toMatch(/node_modules\/(bullmq|ioredis)/);
});

test('a worker and a command can be stopped while Redis is gone', async () => {
  await using redis = await startRedis();
  await using worker = await startWorker(['--queue', `${redis.url}/1`]);
  await using command = startCommand(workspace.folder, [...judging(redis.url), '--judge', 'openai-compatible/other']);
  await command.says(/No worker/);
  await redis.kill();
  await Promise.all([worker, command].map((one) => one.says(/is gone/)));
  const [ofWorker, ofCommand] = await Promise.all([worker, command].map((one) => one.kill('SIGINT')));
  expect(ofWorker.status, ofWorker.stderr).toBe(0);
  expect([ofCommand.status, ofCommand.stderr]).toEqual([1, expect.stringContaining('Run the same command again')]);
});
