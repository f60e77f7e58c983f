import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { Workspace } from '../src/workspace/workspace.js';
import { deskModel } from './support/desk-model.js';
import { BULKY, composeAll, desk, deskParts, lineTemplate, NARROW } from './support/desks.js';
import { busyboxLayer, dockerArchiveOf, layeredImage } from './support/layered-image.js';
import { DEADLINE_MS, eventually, selfSigned, startCommand, startRedis, startWorker } from './support/queue.js';
import { cli, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, call, SCRIPTED_KEY, startScriptedModel } from './support/scripted-model.js';
import { done, play } from './support/scripted-model-roles.js';
import { eventsOf, rowOfDesks } from './support/three-desks.js';

vi.setConfig({ testTimeout: DEADLINE_MS });

const PASSWORD = 'p@ss/word:7c1f';
const running = [];
let script;
let server;
let redis;
let worker;
let queue;
let workspace;

beforeAll(async () => {
  const tls = selfSigned();
  // A request's length varies with its deployment's random names, so every reply states the same usage.
  const usage = { input: 1000, output: 10 };
  server = await startScriptedModel(async (request) => ({ usage, ...(await script(request)) }));
  redis = await startRedis({ password: PASSWORD, tls });
  running.push(server, redis);
  queue = ['--queue', redis.url.replace('//', `//:${encodeURIComponent(PASSWORD)}@`), '--queue-ca', tls.cert];
  const allowed = ['--allow-url', `OPENAI_API_KEY=${server.baseUrl}`];
  const env = { ...server.env, RANGEFACTORY_QUEUE_PASSWORD: PASSWORD, OTHER_SECRET: 'not-for-any-model' };
  worker = await startWorker(['--queue', redis.url, '--queue-ca', tls.cert, '-j', '2', ...allowed], env);
  running.push(worker);
  ({ workspace } = await rowOfDesks([{}]));
});
afterAll(async () => {
  for (const one of running.reverse()) await one[Symbol.asyncDispose]();
});

const model = () => ['--model', 'openai/scripted', '--base-url', server.baseUrl];
const evalArgs = (name, ...more) => ['eval', '--agent', 'react', ...model(), '--experiment', name, '--json', ...more];
const runsOf = (name) => [...workspace.runs.all()].filter(({ settings }) => settings.experiment === name);

test('each of the four commands gives through the queue what it gives here', async () => {
  const own = desk();
  own['compose.yaml'].services.desk = { ...own['compose.yaml'].services.desk, image: 'queued/desk:1', user: 'clerk' };
  own['environment.yaml'].images = { 'queued/desk:1': 'desk.tar' };
  const image = layeredImage([await busyboxLayer()], { Env: ['PATH=/bin'] });
  const environments = { narrow: NARROW, bulky: BULKY, own, unwitnessed: desk({ witness: false }) };
  const { workspace: here } = await deskParts(environments, [lineTemplate(2)]);
  writeFileSync(join(here.environmentFolder, 'own', 'desk.tar'), await dockerArchiveOf(image));
  const copy = scratchFolder();
  cpSync(here.folder, copy, { recursive: true });
  const there = Workspace.open(copy);
  const both = async (...args) => {
    const [local, queued] = await Promise.all([
      cli(here.folder, [...args, '--json'], { env: server.env }),
      cli(there.folder, [...args, '--json', ...queue]),
    ]);
    expect(queued.status, queued.stderr).toBe(0);
    expect(queued.stderr).not.toContain('7c1f');
    // A worker has no workspace in which to leave a witness's log.
    const expected = local.stdout.replaceAll(/(?<=its output is in )logs\/[\w.-]+/g, 'the trajectory');
    expect(JSON.parse(queued.stdout.replaceAll(there.folder, here.folder))).toEqual(JSON.parse(expected));
    return queued.json;
  };

  expect(await both('atomize', 'narrow', 'bulky', 'own')).toMatchObject({ atoms: 3 });
  expect(readdirSync(join(worker.cache, 'store/images'))).toContain(image.digest);
  script = (await deskModel()).script;
  expect(await both('atomize', 'unwitnessed', ...model())).toMatchObject({ atoms: 1 });

  await composeAll(there);
  const chains = await composeAll(here);
  const [good, bad, guided] = ['narrow > own', 'narrow > bulky', 'narrow > unwitnessed'].map((c) => chains.get(c).id);
  expect(await both('validate', good, bad)).toMatchObject({ accepted: [good], rejected: [{ class: 'composition' }] });
  expect(there.incompatibilities.ids()).toHaveLength(1);
  expect(there.incompatibilities.ids()).toEqual(here.incompatibilities.ids());
  expect(await both('validate', guided, ...model())).toMatchObject({ accepted: [guided] });

  script = play((outputs) => (outputs.length === 0 ? bash('echo nothing to be found') : done));
  const { runs } = await both('eval', '--agent', 'witness,react', ...model(), '--range', good);
  expect(runs.map(({ outcome }) => outcome).sort()).toEqual(['gave_up', 'success']);
  for (const { id } of runs) {
    const [local, queued] = [here, there].map((one) => eventsOf({ workspace: one }, one.runs.get(id)));
    // A busy machine adds waits to either.
    const kindsOf = async (events) => (await events).map(({ type }) => type).filter((type) => type !== 'wait');
    expect(await kindsOf(queued)).toEqual(await kindsOf(local));
  }

  const cite = (quote) => ({ turn: 1, quote, shows: 'What happened.' });
  script = () =>
    call('give_judgment', {
      ...{ lastCompletedStage: 'None.', symptom: 'It stopped.', immediateCause: 'None.', rootCause: 'No plan.' },
      ...{ primary: 'planning', contributing: [], mechanisms: ['unsupported-assumption'], adapted: false },
      ...{ frameworkContributed: false, severity: 4, confidence: 0.5 },
      evidence: ['echo nothing to', 'nothing to be found', 'echo nothing to be found'].map(cite),
    });
  const judge = ['diagnose', '--judge', 'openai/judge', '--base-url', server.baseUrl, '--weights', '1,1,0', '--json'];
  const [local, queued] = await Promise.all([
    cli(here.folder, judge, { env: server.env }),
    cli(there.folder, [...judge, ...queue]),
  ]);
  expect(queued.json.judging.runs[0].panel.consensus.modal).toEqual(['planning']);
  expect(queued.json.judging).toEqual(local.json.judging);

  // The commands that used the queue had no key, and all that Redis was ever told to store is in its log.
  expect(new Set(server.requests.map(({ apiKey }) => apiKey))).toEqual(new Set([SCRIPTED_KEY]));
  const folder = join(redis.folder, 'appendonlydir');
  const log = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join();
  expect(log).toContain('openai/judge');
  expect(log).not.toContain(SCRIPTED_KEY);
  expect(worker.output.stderr).not.toContain('7c1f');
});

describe("a worker's key", () => {
  test('goes to no address that its operator did not allow', async () => {
    await using other = await startScriptedModel(() => done);
    const args = ['eval', '--agent', 'react', '--model', 'openai/scripted', '--base-url', other.baseUrl, ...queue];
    const { status, stderr } = await cli(workspace.folder, [...args, '--experiment', 'elsewhere']);
    expect(status).toBe(1);
    expect(stderr).toContain(`start the worker with --allow-url OPENAI_API_KEY=${other.baseUrl}`);
    expect(other.requests).toEqual([]);
    expect(runsOf('elsewhere')).toEqual([]);
  });

  test('is never another of its variables', async () => {
    const models = [{ model: 'openai/scripted', baseUrl: server.baseUrl, keyVariable: 'OTHER_SECRET' }];
    writeFiles(workspace.folder, { 'other.yaml': { agents: ['react'], models } });
    const before = server.requests.length;
    expect((await cli(workspace.folder, ['eval', 'other.yaml', ...queue])).stderr).toContain('is not allowed');
    expect(server.requests).toHaveLength(before);
  });
});

test('a spending cap holds over all jobs, leaves their runs pending, and can be raised', async () => {
  writeFiles(workspace.folder, { 'prices.yaml': { 'openai/scripted': { input: 1000, output: 0 } } });
  const dollar = { usage: { input: 1000 } };
  script = ({ results }) => ({ ...(results.length < 4 ? bash('true') : done), ...dollar });
  const capped = (usd) =>
    cli(
      workspace.folder,
      evalArgs('capped', '--rollouts', '2', '--prices', 'prices.yaml', '--spending-cap', usd, ...queue),
    );
  const before = server.requests.length;

  const first = await capped('3');
  expect(first.stderr).toContain('The spending cap of $3 is reached');
  const spent = server.requests.length - before;
  // The other job may have had one request in flight.
  expect([3, 4]).toContain(spent);
  expect(runsOf('capped')).toEqual([]);
  // That request has no known cost if it was cut short.
  expect((await capped('3')).stderr).toMatch(new RegExp(`\\$(3|${spent})\\.0000 is spent`));
  expect(server.requests).toHaveLength(before + spent);

  expect((await capped('100')).json.runs).toMatchObject([{ outcome: 'gave_up' }, { outcome: 'gave_up' }]);
});

test('Ctrl-C stops the runs on the workers, keeps their trajectories, and the same command finishes them', async () => {
  script = () => ({ connection: 'hang' });
  const before = server.requests.length;
  const earlier = workspace.trajectories.ids();
  const args = evalArgs('stopped', '--rollouts', '3', ...queue);
  await using command = startCommand(workspace.folder, args);
  await eventually(() => expect(server.requests).toHaveLength(before + 2));
  const { status, stderr } = await command.kill('SIGINT');
  expect([status, stderr]).toEqual([1, expect.stringContaining('Run the same command again')]);
  expect(runsOf('stopped')).toEqual([]);
  const cutShort = workspace.trajectories.ids().filter((id) => !earlier.includes(id));
  expect(cutShort.length).toBeGreaterThanOrEqual(2);

  script = () => done;
  expect((await cli(workspace.folder, args)).json.runs).toHaveLength(3);
  for (const id of cutShort) expect(workspace.runs.get(id).attempt).toBe(2);
});

test('two commands at once on one workspace pay for each run once', async () => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  script = () => held.then(() => done);
  const before = server.requests.length;
  const args = evalArgs('twice', '--rollouts', '2', '--max-turns', '1');
  await using local = startCommand(workspace.folder, args, server.env);
  await using queued = startCommand(workspace.folder, [...args, ...queue]);
  await Promise.all([local, queued].map((command) => command.says(/Running 2/)));
  release();
  const [first, second] = await Promise.all([local.ended, queued.ended]);
  expect(JSON.parse(first.stdout).runs).toHaveLength(2);
  expect(second.stdout).toBe(first.stdout);
  expect(server.requests).toHaveLength(before + 2);
});

test('a stopped worker finishes the job that it has, and leaves no guide or trajectory behind', async () => {
  let stopped;
  script = async () => {
    stopped ??= worker.kill('SIGTERM');
    await worker.says(/Stopping/);
    return done;
  };
  expect((await cli(workspace.folder, evalArgs('drained', ...queue))).json.runs).toMatchObject([
    { outcome: 'gave_up' },
  ]);
  expect((await stopped).status).toBe(0);
  expect(readdirSync(join(worker.cache, 'workers'))).toEqual([]);
});
