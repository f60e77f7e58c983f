import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test, vi } from 'vitest';
import { starvedMs } from '../src/input/stalls.js';
import { ModelAccessError } from '../src/model/model.js';
import { buildReport } from '../src/report/build-report.js';
import { DEADLINE_MS, eventually, startCommand, startRedis, startWorker } from './support/queue.js';
import { bash, startScriptedModel } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { eventsOf, rowOfDesks, runExperiment } from './support/three-desks.js';

vi.mock('../src/input/stalls.js', async (original) => {
  const stalls = await original();
  return { ...stalls, starvedMs: vi.fn(stalls.starvedMs) };
});
vi.setConfig({ testTimeout: DEADLINE_MS });

let parts;
beforeAll(async () => {
  parts = await rowOfDesks([{}]);
});

const DOWN = { status: 503, body: {}, headers: { 'retry-after': '0.05' } };
const modelAt = ({ baseUrl }, name, more = {}) => ({ model: `openai-compatible/${name}`, baseUrl, ...more });
const runsOf = (name) => [...parts.workspace.runs.all()].filter(({ settings }) => settings.experiment === name);
const evalArgs = ({ baseUrl }, name, ...more) => [
  ...['eval', '--agent', 'react', '--model', 'openai-compatible/m', '--base-url', baseUrl],
  ...['--experiment', name, ...more],
];

function countingDeployments() {
  const deploy = vi.fn((...args) => parts.sandbox.deploy(...args));
  return { deploy, on: { ...parts, sandbox: Object.create(parts.sandbox, { deploy: { value: deploy } }) } };
}

test("a run waits out an outage in its range, while its model's other runs wait undeployed and another's go on", async () => {
  const { deploy, on } = countingDeployments();
  const billed = [];
  let [failures, deployedInOutage] = [0, undefined];
  await using server = await startScriptedModel(({ body: { model }, results }) => {
    if (model === 'a' && results.length === 1 && deployedInOutage === undefined) {
      if (++failures < 6 || runsOf('outage').length < 2) return DOWN;
      deployedInOutage = deploy.mock.calls.length;
    }
    billed.push(`${model} ${results.length}`);
    return [bash('echo kept >/tmp/note'), bash('cat /tmp/note')][results.length] ?? done;
  });
  const models = [modelAt(server, 'a', { maxAttempts: 2 }), modelAt(server, 'b')];
  const runs = await runExperiment(on, { name: 'outage', agents: ['react'], models, rollouts: 2 }, { concurrency: 1 });

  expect([deployedInOutage, deploy.mock.calls.length]).toEqual([3, 4]);
  expect(billed.sort()).toEqual(['a', 'b'].flatMap((name) => [0, 0, 1, 1, 2, 2].map((turn) => `${name} ${turn}`)));
  expect(runs.map(({ attempt, turns }) => [attempt, turns])).toEqual(Array(4).fill([1, 3]));
  const events = await eventsOf(parts, runs[0]);
  expect(events.filter(({ type }) => type === 'tool')[1].output).toBe('kept\n');
  expect(runs[0].wallMs - runs[0].activeMs).toBeGreaterThanOrEqual(50 * failures);
});

test('past outageSeconds the runs of a model stay pending, and none is deployed again', async () => {
  const { deploy, on } = countingDeployments();
  await using server = await startScriptedModel(() => DOWN);
  const models = [modelAt(server, 'a', { maxAttempts: 2, outageSeconds: 0.2 })];
  const settings = { name: 'lasting', agents: ['react'], models, rollouts: 3 };
  await expect(runExperiment(on, settings, { concurrency: 1 })).rejects.toThrow(ModelAccessError);
  expect([deploy.mock.calls.length, runsOf('lasting')]).toEqual([1, []]);
});

test('a request that always gets 400 costs one deployment, one attempt and one bill', async () => {
  const { deploy, on } = countingDeployments();
  await using server = await startScriptedModel(({ results }) =>
    results.length === 0
      ? { ...bash('true'), usage: { input: 1_000_000, output: 0 } }
      : { status: 400, body: { error: { message: 'No good.' } } },
  );
  const models = [modelAt(server, 'a', { price: { input: 2, output: 2 } })];
  const [run] = await runExperiment(on, { agents: ['react'], models });
  expect(run).toMatchObject({ outcome: 'infrastructure', attempt: 1, usage: { costUsd: 2 } });
  expect([deploy.mock.calls.length, server.requests.length]).toEqual([1, 2]);
});

test('a stopped command charges its agent nothing, times nothing out, and records the stall', async () => {
  const stallMs = 3000;
  await using server = await startScriptedModel(async ({ results }) => {
    if (results.length > 0) return done;
    void command.kill('SIGSTOP');
    await sleep(stallMs);
    void command.kill('SIGCONT');
    await sleep(200);
    return bash('echo awake');
  });
  const limits = ['--max-seconds', '3', '--model-setting', 'requestSeconds=3'];
  await using command = startCommand(parts.workspace.folder, evalArgs(server, 'stalled', ...limits));
  expect((await command.ended).status).toBe(0);
  const [run] = runsOf('stalled');
  expect([run.outcome, server.requests.length]).toEqual(['gave_up', 2]);
  expect(run.wallMs - run.activeMs).toBeGreaterThan(stallMs - 200);
  expect(await eventsOf(parts, run)).toContainEqual(expect.objectContaining({ reason: 'the machine stalled' }));
});

test("a command's time limit is put off by a stall, and not by what the command burns", async () => {
  await using server = await startScriptedModel(({ results }) => {
    if (results.length === 0)
      void sleep(300).then(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200));
    return [bash('sleep 1.6'), bash('while :; do :; done')][results.length] ?? done;
  });
  const settings = { agents: ['react'], models: [modelAt(server, 'a')], budgets: { commandSeconds: 1 } };
  const [run] = await runExperiment(parts, settings);
  const [slept, burnt] = (await eventsOf(parts, run)).filter(({ type }) => type === 'tool');
  expect([slept.timedOut, burnt.timedOut]).toEqual([false, true]);
  expect(burnt.durationMs).toBeGreaterThan(990);
  expect(run.activeMs).toBeGreaterThan(990);
});

test('a run records that the machine was short of processors, and the report says so if its time ran out', async () => {
  await using server = await startScriptedModel(() => bash('sleep 1'));
  const settings = { agents: ['react'], models: [modelAt(server, 'a')], budgets: { maxSeconds: 2.5 } };
  const told = async (experiment, waitedMs) => {
    starvedMs.mockImplementation(waitedMs);
    const [run] = await runExperiment(parts, { ...settings, name: experiment }).finally(() => starvedMs.mockReset());
    const statement = buildReport([run]).methods.statements.find((text) => text.includes('short of processors'));
    return [run.outcome, run.starvedMs, statement];
  };
  expect(await told('at-ease', () => 0)).toEqual(['budget', undefined, undefined]);
  expect(await told('starved', () => performance.now())).toEqual([
    'budget',
    expect.any(Number),
    expect.stringContaining('1 run of starved'),
  ]);
});

test.each(['here', 'on a worker'])(
  'by default, twelve runs wait for their model at once %s, with no warning',
  async (where) => {
    const waiting = [];
    await using server = await startScriptedModel(async () => {
      await new Promise((answer) => {
        if (waiting.push(answer) === 12) for (const one of waiting) one();
      });
      return done;
    });
    await using redis = where === 'here' ? undefined : await startRedis();
    const queue = redis ? ['--queue', redis.url] : [];
    await using worker = redis && (await startWorker([...queue, '--allow-url', server.baseUrl]));
    await using command = startCommand(
      parts.workspace.folder,
      evalArgs(server, `wide-${queue.length}`, '--rollouts', '12', ...queue),
    );
    const { status, stderr } = await command.ended;
    expect([status, server.requests.length]).toEqual([0, 12]);
    expect(stderr + worker?.output.stderr).not.toContain('Warning');
  },
);

test('two workers with caches of their own keep one rate limit', async () => {
  const times = [];
  await using server = await startScriptedModel(() => times.push(performance.now()) && bash('true'));
  await using redis = await startRedis();
  const args = ['--queue', redis.url, '-j', '1', '--allow-url', server.baseUrl];
  await using one = await startWorker(args);
  await using other = await startWorker(args);
  const limits = ['--rollouts', '2', '--requests-per-minute', '300', '--queue', redis.url];
  await using _command = startCommand(parts.workspace.folder, evalArgs(server, 'paced', ...limits));
  await Promise.all([one, other].map(({ says }) => says(/: started/)));
  await eventually(() => expect(server.requests.filter(({ results }) => results.length === 1)).toHaveLength(2));
  const from = times.length;
  await eventually(() => expect(times.length).toBeGreaterThan(from + 12));
  // Twelve gaps of 200 ms, less two for requests that were slow to arrive.
  expect(times[from + 12] - times[from]).toBeGreaterThan(2000);
});
