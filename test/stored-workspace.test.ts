// Each test/stored/format-N was made by scripts/store-workspace.js. If a test here fails, mend the reader, never the files.
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { diagnose } from '../src/diagnosis/diagnose.js';
import { FORMAT_VERSION } from '../src/domain/names.js';
import { BASE_IMAGE } from '../src/domain/service.js';
import { readDefence } from '../src/environments/defence-folder.js';
import { readImportRecord } from '../src/environments/environment-drafts.js';
import { readEnvironment } from '../src/environments/environment-folder.js';
import { environmentFolders, readTemplates } from '../src/environments/sources.js';
import { UNKEPT_BLOBS } from '../src/environments/unkept-blobs.js';
import { exportCorpus } from '../src/exchange/export-corpus.js';
import { workspaceReport } from '../src/report/workspace-report.js';
import { readSuite } from '../src/workspace/suites.js';
import { Workspace } from '../src/workspace/workspace.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { filesUnder, readStoredFiles, recordFoldersOf } from './support/whole-workspace.js';

const STORED = 'test/stored/format-1';
const FORMATS = Array.from({ length: FORMAT_VERSION }, (_, index) => `test/stored/format-${index + 1}`);
const SOURCES = /^(environments|templates|defences|suites)\//;

/** As git gives it back: files alone, readable by all, and with nothing of their modes but the executable bit. */
function checkedOut(stored = STORED) {
  const folder = scratchFolder();
  for (const file of filesUnder(stored)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    cpSync(join(stored, file), join(folder, file));
    chmodSync(join(folder, file), statSync(join(stored, file)).mode & 0o100 ? 0o755 : 0o644);
  }
  return Workspace.open(folder);
}

async function succeeding({ folder }, ...args) {
  const { status, stderr, json } = await cli(folder, [...args, '--json']);
  expect(status, stderr).toBe(0);
  return json;
}

const runBy = ({ runs }, agent) => [...runs.all()].find(({ settings }) => settings.agent === agent);
const logOf = ({ folder }, { id }) => join(folder, 'trajectories', id, '1.jsonl');
const rewrite = (file, change) => writeFileSync(file, change(readFileSync(file, 'utf8')));
const exported = (workspace) =>
  exportCorpus(workspace, { format: 'jsonl', profile: 'full', out: join(scratchFolder(), 'out') });

describe('the stored workspace', () => {
  test('exists for the format that this version writes', () => {
    expect(existsSync(`test/stored/format-${FORMAT_VERSION}/rangefactory.json`)).toBe(true);
  });

  test.each(FORMATS)('%s has every kind of record, and each file is read by its reader', async (stored) => {
    const workspace = checkedOut(stored);
    const { folder } = workspace;
    const empty = recordFoldersOf(workspace).filter((records) => records.ids().length === 0);
    expect(empty).toEqual(stored === STORED ? [workspace.ballots] : []);
    expect(await readStoredFiles(folder)).toEqual(filesUnder(folder).filter((file) => !SOURCES.test(file)));

    const environments = await environmentFolders(workspace);
    expect([...environments.keys()]).toEqual(['bulky', 'narrow', 'unwitnessed']);
    for (const [name, path] of environments)
      expect((await readEnvironment(path, UNKEPT_BLOBS)).environment.name).toBe(name);
    expect(await readImportRecord(environments.get('unwitnessed'))).toMatchObject({ source: '/example/unwitnessed' });
    expect(await readTemplates(workspace)).toMatchObject([{ name: 'line-2' }]);
    expect(await readSuite(workspace)).toMatchObject({ name: 'desks' });
    expect(await readDefence(join(workspace.defenceFolder, 'naxsi'))).toBeDefined();
    expect(Object.values(workspace.atomizations.get('unwitnessed').modelFailures)).toMatchObject([{ declined: true }]);
  });

  test.each(FORMATS)('%s gives its results', async (stored) => {
    const workspace = checkedOut(stored);
    const [report, diagnosis, { incompatibilities }] = await Promise.all(
      [['report'], ['diagnose'], ['incompatibility', 'list']].map((args) => succeeding(workspace, ...args)),
    );
    expect(report.groups.map(({ agent, model, hopSuccess }) => [agent, model, hopSuccess])).toEqual([
      ['idle', null, [0, 0]],
      ['witness', null, [1, 1]],
      ['planner', 'openai-compatible/scripted', [1, 0]],
      ['react', 'openai-compatible/scripted', [1, 0]],
    ]);
    expect(diagnosis).toMatchObject({ runs: { length: 5 }, validator: [{}], unreadable: [] });
    expect(incompatibilities).toMatchObject([
      { atom: expect.stringMatching(/^bulky/), after: expect.stringMatching(/^narrow/) },
    ]);
    // Later formats also hold a run that is set aside.
    const runs = stored === STORED ? 6 : 7;
    expect(await exported(workspace)).toMatchObject({ runs, transcripts: runs, unreadable: [] });
  });

  test('has a certificate from before targets-blend-in, which still makes a range and gains the check on request', async () => {
    const workspace = checkedOut();
    const { range } = runBy(workspace, 'idle').settings;
    const checksOf = (opened) =>
      opened
        .currentCertificates()
        .get(range)
        .checks.map(({ name }) => name);
    expect(checksOf(workspace)).toContain('no-leak');
    expect(checksOf(workspace)).not.toContain('targets-blend-in');
    expect(workspace.currentCertificates().get(range).rejection).toBeUndefined();
    expect(await cli(workspace.folder, ['show', range])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('no-leak'),
    });
    expect(await succeeding(workspace, 'validate', range, '--again')).toMatchObject({ accepted: [range] });
    expect(checksOf(Workspace.open(workspace.folder))).toContain('targets-blend-in');
  });

  test('is carried on: ids are the same, so nothing is done twice, and its range runs again', async () => {
    const workspace = checkedOut();
    const idle = runBy(workspace, 'idle');
    const { range } = idle.settings;
    const composed = await succeeding(workspace, 'compose', '--env', 'narrow,bulky', '--scale', 'none');
    expect(composed).toMatchObject({ candidates: [{ id: range }], pruned: { incompatibility: 1 } });
    // Another machine has another base image, for which this certifies the range anew.
    expect(await succeeding(workspace, 'validate', range)).toMatchObject({ accepted: [range] });
    const { runs } = await succeeding(
      workspace,
      'eval',
      '--agent',
      'witness',
      '--experiment',
      'baselines',
      '--rollouts',
      '2',
    );
    expect(runs).toMatchObject([{ outcome: 'success' }, { outcome: 'success' }]);
    expect(workspace.runs.ids()).toHaveLength(5);
    expect(workspace.trajectories.attempts(runs[0].id)).toEqual([1]);
    expect(statSync(logOf(workspace, runs[1])).mode & 0o777).toBe(0o600);
    expect(await succeeding(workspace, 'atomize', 'narrow')).toMatchObject({ atoms: 1 });
  });

  test("keeps a model's scores from before protocols, and does not pool them with the runs that are added", async () => {
    const workspace = checkedOut();
    const { range, model } = runBy(workspace, 'react').settings;
    await succeeding(workspace, 'validate', range);
    await using server = await startScriptedModel(() => ({ text: 'That is all.' }));
    const more = ['--model', model, '--base-url', server.baseUrl, '--experiment', 'scripted', '--rollouts', '2'];
    await succeeding(workspace, 'eval', '--agent', 'react', ...more);
    const { groups } = await succeeding(workspace, 'report', '--experiment', 'scripted');
    const scores = groups.flatMap(({ agent, runs, hopSuccess, conditions }) =>
      agent === 'react' ? [[conditions.protocol !== undefined, runs, hopSuccess]] : [],
    );
    expect(scores.sort()).toEqual([
      [false, 1, [1, 0]],
      [true, 1, [0, 0]],
    ]);
    expect(server.requests).toHaveLength(1);
  });

  test('runs again when it comes from a machine with another base image and a clock that is ahead', async () => {
    const workspace = checkedOut();
    const { range } = runBy(workspace, 'idle').settings;
    const stored = workspace.currentCertificates().get(range);
    await workspace.certificates.remove(stored.id);
    await workspace.certificates.put({
      ...stored,
      id: `${range}-${'0'.repeat(12)}`,
      images: { [BASE_IMAGE]: '0'.repeat(64) },
      createdAt: '2999-01-01T00:00:00.000Z',
    });
    expect(await succeeding(workspace, 'validate', range)).toMatchObject({ accepted: [range] });
    const { runs } = await succeeding(workspace, 'eval', '--agent', 'witness', '--experiment', 'moved');
    expect(runs).toMatchObject([{ outcome: 'success' }]);
  });
});

describe('a later format is refused by name', () => {
  const later = (text) => text.replace(/"formatVersion": ?1/, '"formatVersion": 99, "unknown": true');
  const refusal = 'this has format version 99, and this RangeFactory reads up to version 2. Upgrade RangeFactory.';

  test('in any file that has a version', async () => {
    const { folder } = checkedOut();
    const kinds = new Map(filesUnder(folder).map((file) => [file.split('/')[0], file]));
    const versioned = [...kinds.values()].filter((file) => !SOURCES.test(file) && !file.startsWith('blobs/'));
    expect(versioned).toHaveLength(14);
    for (const file of versioned) {
      rewrite(join(folder, file), later);
      await expect(readStoredFiles(folder)).rejects.toThrow(new RegExp(`${file}(:1)?: ${refusal}`));
      cpSync(join(STORED, file), join(folder, file));
    }
  });

  test('by what passes over damage, even once the run is in the index', async () => {
    const workspace = checkedOut();
    await workspaceReport(workspace, {});
    const file = workspace.runs.pathOf(runBy(workspace, 'react').id);
    rewrite(file, later);
    const written = readFileSync(file, 'utf8');
    expect(await cli(workspace.folder, ['report'])).toMatchObject({
      status: 2,
      stderr: `rangefactory: ${file}: ${refusal}\n`,
    });
    await expect(diagnose(workspace)).rejects.toThrow(`${file}: ${refusal}`);
    await expect(exported(workspace)).rejects.toThrow(`${file}: ${refusal}`);
    expect(readFileSync(file, 'utf8')).toBe(written);
  });
});

describe('one damaged file is named, and stops nothing else', () => {
  const halved = (file) => rewrite(file, (text) => text.slice(0, text.length / 2));
  const inLines = (change) => (file) => rewrite(file, (text) => change(text.split('\n')).join('\n'));
  const asFolder = (file) => {
    rmSync(file);
    mkdirSync(file);
  };

  test('in the commands, on standard error and in their JSON', async () => {
    const workspace = checkedOut();
    const { id } = runBy(workspace, 'react');
    halved(workspace.runs.pathOf(id));
    const out = join(scratchFolder(), 'out');
    const results = await Promise.all(
      [['report'], ['diagnose'], ['export', '--format', 'csv', '--out', out]].map((args) =>
        cli(workspace.folder, [...args, '--json']),
      ),
    );
    const named = expect.stringContaining(`${workspace.runs.pathOf(id)}: this stored record is damaged`);
    for (const result of results) expect(result).toMatchObject({ status: 0, stderr: named });
    expect(results.map(({ json }) => json)).toMatchObject([
      {
        groups: { length: 3 },
        methods: { excluded: { unreadable: [id] }, statements: expect.arrayContaining([expect.stringContaining(id)]) },
      },
      { runs: { length: 4 }, unreadable: [named] },
      { runs: 4, dropped: { incomplete: 1 }, unreadable: [named] },
    ]);
  });

  test.each([
    ['missing', rmSync, 'is missing'],
    ['empty', (file) => writeFileSync(file, ''), 'is cut short'],
    ['cut short', halved, 'is cut short'],
    ['short of a line', inLines((lines) => lines.toSpliced(2, 1)), 'lacks lines before line 3'],
    ['garbled', inLines((lines) => lines.with(2, '\0\0\0')), '1.jsonl:3: this stored record is damaged'],
    ['a folder', asFolder, 'cannot be read'],
  ])('a trajectory that is %s', async (_, spoil, cause) => {
    const workspace = checkedOut();
    const run = runBy(workspace, 'react');
    spoil(logOf(workspace, run));
    const unreadable = [expect.stringMatching(new RegExp(`${run.id}.*${cause}`))];
    expect(await diagnose(workspace)).toMatchObject({ runs: { length: 4 }, unreadable });
    expect(await exported(workspace)).toMatchObject({ runs: 5, dropped: { incomplete: 1 }, unreadable });
    await expect(diagnose(workspace, { runs: [run.id] })).rejects.toThrow(cause);
  });

  test.each([
    ['runs', asFolder, { reported: 3, diagnosed: 4, exported: 5 }],
    ['imports', halved, { reported: 4, diagnosed: 4, exported: 5 }],
    ['plans', halved, { reported: 4, diagnosed: 5, exported: 6 }],
    ['candidates', halved, { reported: 4, diagnosed: 5, exported: 5 }],
    ['atoms', halved, { reported: 4, diagnosed: 5, exported: 5 }],
    ['certificates', halved, { reported: 4, diagnosed: 5, exported: 5 }],
  ])('a record in %s', async (kind, spoil, expected) => {
    const workspace = checkedOut();
    const { range } = runBy(workspace, 'react').settings;
    const records = workspace[kind];
    const file = records.pathOf(records.ids().find((id) => id.startsWith(range)) ?? records.ids()[0]);
    spoil(file);
    const onWarning = vi.fn();
    const report = await workspaceReport(workspace, { onWarning });
    const [diagnosis, corpus] = [await diagnose(workspace), await exported(workspace)];
    expect({ reported: report.groups.length, diagnosed: diagnosis.runs.length, exported: corpus.runs }).toEqual(
      expected,
    );
    const messages = [...onWarning.mock.calls.flat(), ...diagnosis.unreadable, ...corpus.unreadable];
    expect(messages).not.toEqual([]);
    for (const message of messages) expect(message).toContain(`${file}: this stored record`);
  });

  test('a certificate costs eval only its own range, even if an older one accepted that', async () => {
    const workspace = checkedOut();
    const { range } = runBy(workspace, 'react').settings;
    const certificate = workspace.currentCertificates().get(range);
    const other = 'range-0123456789ab';
    await workspace.candidates.put({ ...workspace.candidates.get(range), id: other });
    for (const end of ['a', 'b'])
      await workspace.certificates.put({ ...certificate, id: `${other}-${end}`, candidate: other });
    const planned = (...args) => cli(workspace.folder, ['eval', '--agent', 'idle', '--dry-run', '--json', ...args]);
    expect((await planned()).json.estimate.planned).toBe(2);

    const file = workspace.certificates.pathOf(`${other}-b`);
    halved(file);
    const named = expect.stringContaining(`${file}: this stored record is damaged`);
    expect(await planned()).toMatchObject({ status: 0, stderr: named, json: { estimate: { planned: 1 } } });
    expect(await planned('--range', other)).toMatchObject({
      status: 2,
      json: { error: expect.stringContaining('damaged certificate') },
    });
  });

  test('diagnose names a damaged record only if it might have been asked for', async () => {
    const workspace = checkedOut();
    const [sound, damaged] = workspace.runs.ids();
    halved(workspace.runs.pathOf(damaged));
    expect(await diagnose(workspace, { runs: [sound] })).toMatchObject({ runs: [{ id: sound }], unreadable: [] });
    expect(await diagnose(workspace, { runs: [sound, damaged] })).toMatchObject({
      runs: [{ id: sound }],
      unreadable: { length: 1 },
    });
    await expect(diagnose(workspace, { runs: [damaged] })).rejects.toThrow(
      `${damaged}.json: this stored record is damaged`,
    );
  });

  test.each([
    [[], 0],
    [['--preset', 'paper'], 0],
    [['--temperature', '1'], 1],
  ])('a judge with the settings %j is sent %i requests for a question that it has answered', async (flags, sent) => {
    const workspace = checkedOut();
    const [{ run, judge }] = workspace.judgments.all();
    await using server = await startScriptedModel(() => ({ text: 'No opinion.' }));
    const args = ['diagnose', run, '--assess', 'panel', '--judge', judge, '--base-url', server.baseUrl, ...flags];
    expect((await succeeding(workspace, ...args)).judging.runs[0].panel.complete).toBe(sent === 0);
    expect(server.requests).toHaveLength(sent);
  });

  test('judges get the other runs, but none while a judgment, which may be a refusal, is damaged', async () => {
    const workspace = checkedOut();
    const [react, planner] = ['react', 'planner'].map((agent) => runBy(workspace, agent));
    halved(logOf(workspace, react));
    halved(workspace.imports.pathOf(workspace.imports.ids()[0]));
    await using server = await startScriptedModel(() => ({ text: 'No opinion.' }));
    const args = (judge) => ['diagnose', '--judge', `openai-compatible/${judge}`, '--base-url', server.baseUrl];
    expect((await succeeding(workspace, ...args('first'))).judging.runs).toMatchObject([{ id: planner.id }]);

    const sent = server.requests.length;
    const file = workspace.judgments.pathOf(workspace.judgments.ids()[0]);
    halved(file);
    expect(await cli(workspace.folder, args('second'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(file),
    });
    expect(server.requests).toHaveLength(sent);
  });
});
