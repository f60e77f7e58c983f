// What the workflows hand to a pool or a queue.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createProgram } from '../src/cli/program.js';
import { Budgets } from '../src/domain/run.js';
import { estimate } from '../src/evaluation/estimate.js';
import { evaluate } from '../src/evaluation/evaluate.js';
import { Experiment } from '../src/evaluation/experiment.js';
import { planExperiment } from '../src/evaluation/plan.js';
import { atomize } from '../src/factory/atomize.js';
import { validate } from '../src/factory/validate.js';
import { openWorkspace } from '../src/index.js';
import { ModelSpec } from '../src/model/model-spec.js';
import { rowOfDesks } from './support/three-desks.js';

const FREE = { model: 'openai/m', baseUrl: 'http://127.0.0.1:9' };
const PRICED = { ...FREE, price: { input: 1000, output: 5000 } };
/** One turn is assumed to read 1,000 tokens and to write 200, which costs $2 at that price. */
const budgets = Budgets.parse({ maxTurns: 1 });

let parts;
beforeAll(async () => {
  parts = await rowOfDesks([{}]);
});

/** The first job that reaches a queue. This machine has no key. */
function jobOf(start) {
  const perform = (job) => Promise.reject({ job });
  const queued = { ...parts, jobs: { ...parts.jobs, isRemote: true, perform }, env: {}, stop: new AbortController() };
  return start(queued).catch((thrown) => thrown.job ?? Promise.reject(thrown));
}

const planOf = (model, more = {}) =>
  planExperiment(Experiment.parse({ agents: ['react'], models: [model], budgets, ...more }), parts.workspace);
const roleOf = (model) => ({ role: { model: ModelSpec.parse(model), budgets } });

test.each([
  ['atomize', (model) => (queued) => atomize([], queued, roleOf(model))],
  ['validate', (model) => (queued) => validate([parts.candidate], queued, roleOf(model))],
  ['run', (model) => (queued) => evaluate(planOf(model), queued)],
])('a job of the kind %s survives JSON, and has an expected cost where its model has a price', async (kind, by) => {
  const job = await jobOf(by(PRICED));
  expect(job).toMatchObject({ kind, outlay: { assumed: { costUsd: 2 } } });
  expect(JSON.parse(JSON.stringify(job))).toEqual(job);
  expect((await jobOf(by(FREE))).outlay.assumed.costUsd).toBeUndefined();
});

test("a run's job carries its cap, and the cost that a dry run gives", async () => {
  const plan = planOf(PRICED, { spendingCapUsd: 9 });
  expect(await jobOf((queued) => evaluate(plan, queued))).toMatchObject({
    spending: { cap: { usd: 9, fromUsd: 0 } },
    outlay: { assumed: { costUsd: estimate(plan, parts.workspace, 1).costUsd } },
  });
});

test("another run's record, from a later version, does not keep a job from the queue", async () => {
  const file = parts.workspace.runs.pathOf('run-000000000000');
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, '{"formatVersion": 999}');
  onTestFinished(() => rmSync(file));
  expect(await jobOf((queued) => evaluate(planOf(PRICED), queued))).toMatchObject({ kind: 'run' });
});

test('a dry run starts no job, so it leaves Ctrl-C to end the process', async () => {
  const written = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => written.mockRestore());
  const listeners = process.listenerCount('SIGINT');
  const args = ['-C', parts.workspace.folder, 'eval', '--agent', 'idle', '--dry-run', '--rollouts=9', '--jobs=7'];
  await createProgram().parseAsync(args, { from: 'user' });
  expect(written.mock.calls.join()).toContain('7 at a time');
  expect(process.listenerCount('SIGINT')).toBe(listeners);
});

const summarisedBy = (summariser) => ({ agents: [{ name: 'react', options: { compaction: { summariser } } }] });
test.each([
  ['a login in its address', { ...FREE, baseUrl: 'http://a:b@127.0.0.1:9' }, {}, 'No key goes through the queue'],
  ['a query in its summariser', FREE, summarisedBy({ ...FREE, baseUrl: 'http://127.0.0.1:9?k' }), 'No key goes'],
  ['a cap and no price', FREE, { spendingCapUsd: 9 }, 'A spending cap needs a price for openai/m'],
])('a model with %s is not queued', async (_, model, more, message) => {
  await expect(jobOf((queued) => evaluate(planOf(model, more), queued))).rejects.toThrow(message);
});

test("a user's own code is refused for a queue", async () => {
  const queue = 'redis://127.0.0.1:9';
  const objectiveAdapters = [{ name: 'own', holds() {} }];
  const workspace = await openWorkspace({ folder: parts.workspace.folder, objectiveAdapters });
  await expect(workspace.validate({ queue })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining('adapter cannot travel to a worker'),
  });
  const agents = [{ name: 'own', version: '1', run() {} }];
  await expect(workspace.evaluate({ agents, models: [FREE], queue })).rejects.toThrow('scaffold cannot travel');
});
