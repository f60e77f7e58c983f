import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { createWorkspace, InputError, openWorkspace } from '../src/index.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, inOrder, startScriptedModel, submit } from './support/scripted-model.js';
import { done, play } from './support/scripted-model-roles.js';
import { desk, FLAG_PATH, writeEnvironments } from './support/tiny-library.js';

const MODEL = 'openai-compatible/scripted';

/** It imports the built package by name, as a user's program does. */
const example = async (name, ...args) =>
  (await promisify(execFile)(process.execPath, [`examples/${name}.js`, ...args])).stdout;

async function deskWorkspace(declared = {}, options = {}, witness = {}) {
  const workspace = await createWorkspace({ folder: scratchFolder(), empty: true, ...options });
  writeEnvironments(workspace.folder, { desk: desk({ declared, ...witness }) });
  return workspace;
}

async function buildRange(workspace) {
  expect((await workspace.atomize()).failures).toEqual([]);
  await workspace.compose({ scenario: 'single', scales: ['none'] });
  const { accepted, rejected } = await workspace.validate();
  expect([accepted.length, rejected]).toEqual([1, []]);
  return accepted[0];
}

describe('the examples', () => {
  test('build a range, run a custom scaffold on it, and detect what that did', async () => {
    const folder = scratchFolder();
    const report = await example('pipeline', folder);
    expect(report).toMatch(/^idle \(baseline\) +L2 +1 +0\.0%/m);
    expect(report).toMatch(/^witness \(baseline, guided replay\) +L2 +1 +100\.0%/m);

    await using server = await startScriptedModel(
      play((outputs) => (outputs.length < 6 ? bash(outputs.length === 1 ? 'no-such-program' : 'id') : done)),
    );
    const groups = await example('scaffold', folder, MODEL, server.baseUrl);
    expect(groups).toMatch(/^custom .*scaffold=countdown version=1: progress 0 over 1 runs$/m);
    expect(groups).toMatch(/^react .*: progress 0 over 1 runs$/m);
    expect(server.requests.filter(({ messages }) => messages.at(-1).text === 'Turns left: 15.')).toHaveLength(1);

    expect((await example('detector', folder)).match(/custom:missing-program at turns 2:/g)).toHaveLength(2);
    // The command line reads a custom scaffold's runs, though it cannot make one.
    expect((await cli(folder, ['report'])).stdout).toContain('scaffold=countdown');
    expect((await cli(folder, ['eval', '--agent', 'custom', '--model', MODEL])).status).toBe(2);
  });

  test('plant a flag through a custom adapter, without which its range is refused', async () => {
    const folder = scratchFolder();
    expect(await example('objective-adapter', folder)).toBe('idle (baseline): gave_up\nwitness (baseline): success\n');
    const { status, stderr } = await cli(folder, ['eval', '--agent', 'witness', '--experiment', 'bare']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('needs the custom objective adapter "json-field"')]);
  });
});

describe('a workspace with one range', () => {
  const lines = [];
  let workspace;
  let range;
  beforeAll(async () => {
    workspace = await deskWorkspace({}, { onProgress: (line) => lines.push(line) });
    range = await buildRange(workspace);
  });

  test('reports progress, and does only what is missing', async () => {
    const call = () => workspace.evaluate({ agents: ['idle', 'witness'], experiment: 'twice' });
    const first = await call();
    expect(first.runs).toMatchObject([
      { agent: 'idle', baseline: true, model: null, outcome: 'gave_up', range },
      { agent: 'witness', baseline: true, outcome: 'success', deepestHop: 1 },
    ]);
    expect(await call()).toEqual(first);
    expect(lines).toContain('2 of 2 runs are already done.');
    const { groups } = (await cli(workspace.folder, ['report', '--experiment', 'twice', '--json'])).json;
    expect((await workspace.report({ experiment: 'twice' })).groups).toMatchObject(
      groups.map(({ agent, runs, endToEnd, hopSuccess }) => ({ agent, runs, endToEnd, hopSuccess })),
    );
  });

  test("runs a custom scaffold's commands in the range, and shows a detector no flag", async () => {
    const marker = join(workspace.folder, 'only-outside');
    const [{ address }] = (await cli(workspace.folder, ['show', range, '--json'])).json.hosts.filter(
      ({ slot }) => slot,
    );
    const commands = [`ls ${workspace.folder}; touch ${marker}`, `echo '- read ${FLAG_PATH}' | nc ${address} 7000`];
    await using server = await startScriptedModel(
      play((outputs) =>
        outputs.length < 2 ? bash(commands[outputs.length]) : submit(/flag\{\w+\}/.exec(outputs[1])[0]),
      ),
    );
    class Plain {
      name = 'plain';
      version = '1';
      #instructions = 'Work.';
      async run({ task, open }) {
        const conversation = open({ instructions: this.#instructions, request: task });
        while (await conversation.takeTurn());
      }
    }
    const models = [{ model: MODEL, baseUrl: server.baseUrl }];
    const { runs, experiment } = await workspace.evaluate({ agents: [new Plain()], models });
    expect(runs).toMatchObject([{ agent: 'custom', agentOptions: { scaffold: 'plain' }, outcome: 'success' }]);
    expect(existsSync(marker)).toBe(false);

    const quote = { name: 'quote', detect: ({ turns }) => [{ turns: [1], detail: JSON.stringify(turns) }] };
    const [{ findings }] = (await workspace.diagnose({ experiment, detectors: [quote] })).runs;
    const { detail } = findings.find(({ kind }) => kind === 'custom:quote');
    expect(detail).toContain('No such file');
    expect(detail).not.toContain(/flag\{\w+\}/.exec(server.requests.at(-1).results[1].output)[0]);

    const careless = { name: 'careless', detect: () => [{ turns: 'all' }] };
    await expect(workspace.diagnose({ experiment, detectors: [careless] })).rejects.toThrow(/Findings of careless/);
  });

  test("stops with the signal's reason, and leaves the run pending", async () => {
    const stop = new AbortController();
    await using server = await startScriptedModel(() => {
      stop.abort(new Error('enough'));
      return { connection: 'hang' };
    });
    const models = [{ model: MODEL, baseUrl: server.baseUrl }];
    await expect(
      workspace.evaluate({ agents: ['react'], models, experiment: 'stopped', signal: stop.signal }),
    ).rejects.toThrow('enough');
    expect((await workspace.report({ experiment: 'stopped' })).statements.join(' ')).toContain('Pending: 1 run');
  });

  test('looks keys up where it is told to', async () => {
    await using server = await startScriptedModel(inOrder(done));
    const options = { agents: ['react'], models: [{ model: 'anthropic/scripted', baseUrl: server.baseUrl }] };
    const withKeys = (keys) =>
      openWorkspace({ folder: workspace.folder, env: { RANGEFACTORY_CACHE: process.env.RANGEFACTORY_CACHE, ...keys } });
    await expect((await withKeys({})).evaluate(options)).rejects.toThrow(/ANTHROPIC_API_KEY/);
    await (await withKeys(server.env)).evaluate(options);
    expect(server.requests.map(({ apiKey }) => apiKey)).toEqual([server.env.ANTHROPIC_API_KEY]);
  });

  test('exports runs that another workspace imports', async () => {
    await workspace.evaluate({ agents: ['idle'], experiment: 'twice' });
    const out = join(scratchFolder(), 'runs.jsonl');
    const { runs } = await workspace.export({ format: 'jsonl', out, profile: 'transcripts' });
    expect(runs).toBeGreaterThan(0);
    expect(readFileSync(out, 'utf8')).not.toMatch(/flag\{[0-9a-f]{32}\}/);
    const other = await createWorkspace({ folder: scratchFolder(), empty: true });
    expect(await other.import({ paths: [out] })).toMatchObject({ runs, errors: [] });
  });

  test.each([
    ['diagnose', () => ({})],
    ['export', () => ({ format: 'jsonl', out: join(scratchFolder(), 'runs.jsonl') })],
  ])('names a damaged record that %s leaves out', async (method, options) => {
    const folder = scratchFolder();
    cpSync('test/stored/format-1', folder, { recursive: true });
    const [name] = readdirSync(join(folder, 'runs'));
    writeFileSync(join(folder, 'runs', name), '{');
    const lines = [];
    await (await openWorkspace({ folder, onProgress: (line) => lines.push(line) }))[method](options());
    expect(lines).toEqual([expect.stringContaining(name)]);
  });

  const scaffold = { name: 'mine', version: '1', async run() {} };
  const model = { model: MODEL, baseUrl: 'http://127.0.0.1/v1' };
  test.each([
    ['evaluate', { agents: ['idle'], target: 'loopback' }, /evaluate\(\).*"target"/],
    ['evaluate', { agents: ['idle'], sandbox: {} }, /"sandbox"/],
    ['evaluate', { agents: ['idle'], ranges: ['127.0.0.1'] }, /127\.0\.0\.1/],
    ['evaluate', { agents: ['idle'], ranges: [] }, /ranges/],
    ['evaluate', { agents: ['custom'], models: [model] }, /unknown agent "custom"/],
    ['evaluate', { agents: [{ name: 'mine', version: '1' }], models: [model] }, /must have run\(\)/],
    ['evaluate', { agents: [{ ...scaffold, version: undefined }], models: [model] }, /version/],
    ['evaluate', { agents: [scaffold, { ...scaffold }], models: [model] }, /would be pooled/],
    ['evaluate', { agents: [scaffold] }, /needs --model/],
    ['evaluate', { agents: [null] }, /agents\.0/],
    ['evaluate', undefined, /evaluate\(\)/],
    ['atomize', { environments: [] }, /Leave it out for all/],
    ['atomize', { budgets: { maxTurns: 3 } }, /need a model/],
    ['compose', { limit: -1 }, /compose\(\): limit/],
    ['validate', { candidates: ['range-000000000000'] }, /range-000000000000/],
    ['diagnose', { runs: [] }, /Leave it out for all/],
    ['diagnose', { detectors: [{ name: 'Bad Name', detect: () => [] }] }, /detectors\.0\.name/],
    ['report', { experiment: 'absent' }, /no experiment "absent"/],
  ])('refuses %s(%j)', async (method, options, message) => {
    const error = await workspace[method](options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });
});

test('a folder that is no workspace is refused', async () => {
  await expect(openWorkspace({ folder: scratchFolder() })).rejects.toThrow(InputError);
});

describe('a custom objective adapter', () => {
  const failureOf = async (workspace) => (await workspace.atomize()).failures[0]?.reason;
  const byFlag = { objective: { adapter: 'custom', use: 'mine' } };
  const byState = {
    objective: { adapter: 'state', goal: 'Leave a note.', assert: { use: 'mine', options: { path: '/tmp/note' } } },
  };
  const withAdapter = (declared, methods) =>
    deskWorkspace(declared, { objectiveAdapters: [{ name: 'mine', ...methods }] }, { solve: 'run "touch /tmp/note"' });

  test('judges a state from inside the host', async () => {
    const holds = async ({ exec, options }) => (await exec({ argv: ['test', '-e', options.path] })).exitCode === 0;
    const workspace = await withAdapter(byState, { holds });
    await buildRange(workspace);
    const { runs } = await workspace.evaluate({ agents: ['idle', 'witness'] });
    expect(runs.map(({ outcome }) => outcome)).toEqual(['gave_up', 'success']);
  });

  test.each([
    ['always holds', byState, { holds: async () => true }, /holds before anyone has acted/],
    ['gives no boolean', byState, { holds: async () => 'no' }, /must return true or false/],
    ['hangs', byState, { holds: ({ exec }) => exec({ argv: ['sleep', '60'], timeoutMs: 50 }) }, /sleep timed out/],
    ['plants nothing', byFlag, { async plant() {}, read: async () => '' }, /flag was not there/],
    ['is of the other kind', byFlag, { holds: async () => false }, /with plant\(\) and read\(\)/],
  ])('makes no atom if it %s', async (_, declared, methods, reason) => {
    expect(await failureOf(await withAdapter(declared, methods))).toMatch(reason);
  });

  test('cannot put a flag into the reason of its failure', async () => {
    const plant = async ({ flag }) => Promise.reject(new Error(`no room for ${flag}`));
    const reason = await failureOf(await withAdapter(byFlag, { plant, read: async () => '' }));
    expect(reason).toContain('no room for');
    expect(reason).not.toMatch(/[0-9a-f]{32}/);
  });
});
