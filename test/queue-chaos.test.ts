import { expect, test, vi } from 'vitest';
import { DEADLINE_MS, eventually, startCommand, startRedis, startWorker } from './support/queue.js';
import { bash, startScriptedModel, submit } from './support/scripted-model.js';
import { eventsOf, flagIn, readFlagAt, rowOfDesks } from './support/three-desks.js';

vi.setConfig({ testTimeout: DEADLINE_MS });

const RUNS = 7;

test('every run has exactly one result, though a worker, Redis and the coordinator are killed', async () => {
  // Each run is held in its second turn until the test lets it go, so every fault falls in the middle of a run.
  const held = [];
  let isHolding = true;
  await using server = await startScriptedModel(async ({ results, apiKey }) => {
    if (results.length === 0) return bash(readFlagAt(1));
    if (isHolding) await new Promise((release) => held.push({ apiKey, release }));
    return submit(flagIn(results[0].output));
  });
  const heldOn = (apiKey) => eventually(() => expect(held.map((one) => one.apiKey)).toContain(apiKey));
  const releaseAll = () => {
    for (const { release } of held.splice(0)) release();
  };

  const { workspace } = await rowOfDesks([{}]);
  await using redis = await startRedis();
  const workerWith = (key) =>
    startWorker(['--queue', redis.url, '-j', '1', '--lease', '8', '--allow-url', `OPENAI_API_KEY=${server.baseUrl}`], {
      OPENAI_API_KEY: key,
    });
  await using doomed = await workerWith('key-of-the-doomed');
  await using survivor = await workerWith('key-of-the-survivor');
  const args = ['eval', '--agent', 'react', '--model', 'openai/scripted', '--base-url', server.baseUrl, '--json'];
  const coordinate = () => startCommand(workspace.folder, [...args, '--rollouts', `${RUNS}`, '--queue', redis.url]);
  const committed = (count) => eventually(() => expect(workspace.runs.ids().length).toBeGreaterThanOrEqual(count));
  const lastStartedBy = ({ output }) => [...output.stderr.matchAll(/(run-\w+): started/g)].at(-1)[1];
  await using first = coordinate();

  await heldOn('key-of-the-doomed');
  await heldOn('key-of-the-survivor');
  releaseAll();
  await committed(2);

  await heldOn('key-of-the-doomed');
  const orphan = lastStartedBy(doomed);
  await doomed.kill();
  // Redis stays up until BullMQ has noticed the loss. The run then goes to the head of the queue.
  await eventually(async () => {
    const [events] = await redis.ask('KEYS', '*:events');
    expect(String(await redis.ask('XRANGE', events, '-', '+'))).toContain(`stalled,jobId,${orphan}`);
  });
  await heldOn('key-of-the-survivor');
  releaseAll();
  await committed(3);

  for (const forgetting of [false, true]) {
    await heldOn('key-of-the-survivor');
    const underWay = lastStartedBy(survivor);
    await redis.kill();
    // The first run ends while Redis is gone. The second is still under way when Redis comes back empty.
    if (!forgetting) releaseAll();
    await first.says(/is gone/);
    await redis.start({ forgetting });
    if (forgetting) releaseAll();
    await eventually(() => expect(workspace.runs.has(underWay)).toBe(true));
  }

  await heldOn('key-of-the-survivor');
  const uncollected = lastStartedBy(survivor);
  // A worker that had not yet seen a reply taken has put it back after a restart.
  await eventually(async () => expect(await redis.ask('KEYS', '*:replies:*')).toEqual([]));
  await first.kill();
  const stored = [...workspace.runs.all()];
  isHolding = false;
  releaseAll();
  await survivor.says(new RegExp(`${uncollected}: done`));
  expect(workspace.runs.has(uncollected)).toBe(false);

  await using second = coordinate();
  const { status, stdout, stderr } = await second.ended;
  expect(status, stderr).toBe(0);
  const ids = JSON.parse(stdout).runs.map(({ id }) => id);
  expect(ids).toHaveLength(RUNS);
  expect(workspace.runs.ids()).toEqual(ids.sort());
  expect(stored.map(({ id }) => workspace.runs.get(id))).toEqual(stored);
  for (const run of workspace.runs.all()) {
    expect(run).toMatchObject({ outcome: 'success', attempt: 1 });
    expect(workspace.trajectories.attempts(run.id)).toEqual([1]);
    expect((await eventsOf({ workspace }, run)).at(-1)).toMatchObject({ type: 'end', outcome: 'success' });
  }
  // Only the killed worker's run was paid for twice.
  expect(server.requests.filter(({ results }) => results.length === 0)).toHaveLength(RUNS + 1);
  expect(await redis.ask('KEYS', '*:replies:*')).toEqual([]);
  expect(await redis.ask('KEYS', '*:jobs-*:run-*')).toEqual([]);
});
