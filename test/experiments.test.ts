import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { accountOf } from '../src/domain/spending.js';
import { openWorkspace, StoppedError } from '../src/index.js';
import { Workspace } from '../src/workspace/workspace.js';
import { REFUSAL } from './support/desk-model.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { rowOfDesks } from './support/three-desks.js';
import { filesUnder } from './support/whole-workspace.js';

let seed;
beforeAll(async () => {
  seed = (await rowOfDesks([{}])).workspace.folder;
});

/** A workspace with one range, and a model that gives these replies and then gives up. */
async function study(...replies) {
  const folder = scratchFolder();
  cpSync(seed, folder, { recursive: true });
  const server = await startScriptedModel(() => replies.shift() ?? done);
  onTestFinished(() => server.close());
  const library = await openWorkspace({ folder });
  const model = { model: 'openai-compatible/scripted', baseUrl: server.baseUrl, price: { input: 1, output: 1 } };
  const evaluate = (options = {}) =>
    library.evaluate({ experiment: 'night', agents: ['react'], models: [model], jobs: 1, ...options });
  const asked = (count) => vi.waitFor(() => expect(server.requests).toHaveLength(count), { timeout: 60_000 });
  return { folder, server, library, model, evaluate, asked, ...library.experiments, stored: Workspace.open(folder) };
}
const night = { experiment: 'night' };
const UNKNOWN_STOP = { text: 'Well', finish: 'held_for_review' };
const REJECTION = { status: 400, body: { error: { message: 'Something is off.' } } };

test('a pause from another process lets the run under way finish, and resume plays the rest', async () => {
  let release;
  const { folder, server, evaluate, asked, list, remove, merge } = await study(
    new Promise((resolve) => (release = resolve)),
  );
  const notes = [];
  const watched = await openWorkspace({ folder, onProgress: (line) => notes.push(line) });
  const model = { model: 'openai-compatible/scripted', baseUrl: server.baseUrl };
  const ended = watched
    .evaluate({ ...night, agents: ['react'], models: [model], rollouts: 2, jobs: 1 })
    .catch((error) => error);
  await asked(1);
  expect(await list()).toMatchObject([{ name: 'night', state: 'running', pending: 2 }]);
  await expect(remove(night)).rejects.toThrow('is running');
  await expect((await study()).merge({ from: folder })).rejects.toThrow('is running');
  await expect(merge({ from: folder })).rejects.toThrow('is this workspace');

  expect((await cli(folder, ['experiment', 'pause', 'night'])).stdout).toContain('experiment resume "night"');
  await vi.waitFor(() => expect(notes.join()).toContain('Pausing'), { timeout: 60_000 });
  expect(await list()).toMatchObject([{ state: 'pausing' }]);
  release(done);
  expect(await ended).toBeInstanceOf(StoppedError);
  expect(await list()).toMatchObject([{ state: 'paused', runs: 1, pending: 1 }]);
  expect(server.requests).toHaveLength(1);

  expect(await cli(folder, ['experiment', 'resume', 'night', '--json'])).toMatchObject({
    status: 0,
    json: { runs: [{ outcome: 'gave_up' }], left: 0 },
  });
  await evaluate({ rollouts: 2 });
  expect(server.requests).toHaveLength(2);
  expect(await list()).toMatchObject([{ state: 'done', runs: 2, outcomes: { gave_up: 2 } }]);
});

test('a cancellation stops the run under way, and its runs are expected again only when they are asked for', async () => {
  const { library, evaluate, asked, cancel, list, resume } = await study({ connection: 'hang' });
  const ended = evaluate({ rollouts: 3 }).catch((error) => error);
  await asked(1);
  expect(await cancel(night)).toEqual({ ...night, cancelled: 3, isRunning: false });
  expect((await ended).message).toContain('was cancelled');
  expect(await list()).toMatchObject([{ state: 'cancelled', runs: 0, pending: 0, cancelled: 3 }]);
  expect((await library.report()).statements.join(' ')).toMatch(/Pending: 0 runs\. Cancelled .*: 3 runs of night/);
  expect((await resume(night)).runs).toEqual([]);

  await evaluate({ rollouts: 1 });
  const [{ costUsd, ...summary }] = await list();
  expect(summary).toMatchObject({ runs: 1, pending: 0, cancelled: 2 });
  expect(costUsd).toBeGreaterThan(0);
});

/** An experiment that two commands planned and left, the later with the model `later`. */
async function twoPlans(replies, ...options) {
  const one = await study(...replies);
  for (const [at, name] of ['earlier', 'later'].entries()) {
    const models = [{ ...one.model, model: `openai-compatible/${name}` }];
    await expect(one.evaluate({ models, drain: AbortSignal.abort(), ...options[at] })).rejects.toThrow();
  }
  return { ...one, models: () => one.server.requests.map(({ body }) => body.model) };
}

test('a pause that comes during the last run of one plan holds for the next', async () => {
  let release;
  const { resume, pause, asked, list, models } = await twoPlans([new Promise((resolve) => (release = resolve))]);
  const ended = resume(night).catch((error) => error);
  await asked(1);
  await pause(night);
  release(done);
  expect(await ended).toBeInstanceOf(StoppedError);
  expect([models(), await list()]).toMatchObject([['later'], [{ state: 'paused', runs: 1, pending: 1 }]]);
});

test("resume goes on to another plan's model after a bad key", async () => {
  const { resume, list, models } = await twoPlans([{ trouble: 'bad-key' }]);
  await expect(resume(night)).rejects.toThrow('openai-compatible/later');
  expect([models(), await list()]).toMatchObject([['later', 'earlier'], [{ runs: 1, pending: 1 }]]);
});

test('resume holds every plan to the cap that was last given', async () => {
  const dollar = { ...done, usage: { input: 1_000_000, output: 0 } };
  const { resume, models } = await twoPlans([dollar], { spendingCapUsd: 100 }, { spendingCapUsd: 1 });
  await expect(resume(night)).rejects.toThrow('$1 is reached');
  expect(models()).toEqual(['later']);
});

test('only an infrastructure failure is played again, and a refusal or an unknown stop is not by any route', async () => {
  const { folder, server, evaluate, retry, show, setAside, restore, remove, stored } = await study(
    ...[REFUSAL, UNKNOWN_STOP, done, REJECTION],
  );
  const { runs } = await evaluate({ rollouts: 4 });
  const ids = runs.map(({ id }) => id);
  expect((await show(night)).runs.map(({ outcome }) => outcome)).toEqual([
    'refusal',
    'unknown_stop',
    'gave_up',
    'infrastructure',
  ]);

  await setAside({ ...night, runs: ids, reason: 'The wrong model was served.' });
  expect((await retry(night)).runs).toEqual([]);
  expect((await evaluate({ rollouts: 4 })).runs).toEqual([]);
  expect(server.requests).toHaveLength(4);

  await restore({ ...night, runs: ids });
  expect((await retry(night)).runs).toMatchObject([{ id: ids[3], outcome: 'gave_up' }]);
  expect(server.requests).toHaveLength(5);

  // As in format 1, the records alone tell of the refusals.
  rmSync(join(folder, 'refusals'), { recursive: true });
  const other = await study();
  await other.merge({ from: folder });
  expect(await remove(night)).toEqual({ ...night, runs: 4 });
  expect([stored.runs.ids(), stored.plans.ids(), ids.flatMap((id) => stored.trajectories.attempts(id))]).toEqual([
    [],
    [],
    [],
  ]);
  rmSync(join(other.folder, 'runs'), { recursive: true });
  for (const again of [evaluate, other.evaluate])
    expect((await again({ rollouts: 2 })).runs).toMatchObject([{ outcome: 'refusal' }, { outcome: 'infrastructure' }]);
  expect([server.requests.length, other.server.requests.length]).toEqual([5, 0]);
});

test('a request that may hold a key is not stored, and one from another workspace is not taken', async () => {
  const { folder, model, evaluate, retry } = await study(REJECTION, REJECTION);
  await evaluate({ experiment: 'plain' });
  await evaluate({ models: [{ ...model, headers: { 'x-team': 'hush-hush' } }] });
  await expect(retry(night)).rejects.toThrow('Repeat the command that planned them');
  expect(filesUnder(folder).filter((file) => readFileSync(join(folder, file), 'utf8').includes('hush-hush'))).toEqual(
    [],
  );

  const other = await study();
  await other.merge({ from: folder });
  await expect(other.retry({ experiment: 'plain' })).rejects.toThrow('came from another workspace');
});

test('a merge adds what each side spent on its own play, once, and a removal takes the account away', async () => {
  const [ours, theirs] = [await study(), await study()];
  for (const side of [ours, theirs]) await side.evaluate();
  const bookOf = ({ stored }) => stored.spending.open(accountOf('night'));
  const usd = bookOf(ours).total.usd + bookOf(theirs).total.usd;
  for (const [into, from] of [
    [ours, theirs],
    [theirs, ours],
    [ours, theirs],
  ])
    await into.merge({ from: from.folder });
  for (const side of [ours, theirs]) {
    expect(bookOf(side).total.requests).toBe(ours.server.requests.length + theirs.server.requests.length);
    expect([...bookOf(side).byJob.keys()].sort()).toEqual(side.stored.runs.ids());
    expect(await side.list()).toMatchObject([{ runs: 2, costUsd: expect.closeTo(usd, 8) }]);
  }
  await ours.remove(night);
  expect(bookOf(ours).total.requests).toBe(0);
});
