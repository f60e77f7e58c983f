// Choosing runs, naming groups, and what exports hold of findings and judgments.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { htmlReportData } from '../src/app/views/html-report-data.js';
import { InputError, openWorkspace } from '../src/index.js';
import { Workspace } from '../src/workspace/workspace.js';
import { cli } from './support/ranges.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { ran, said, storeRun } from './support/trajectories.js';

const SECRET = 'hK7mPq2xWz9RtYb4';
let stored;
let workspace;
let judged;

beforeAll(async () => {
  stored = await Workspace.create(scratchFolder());
  const sketches = [
    { settings: { model: 'x/a', level: 'L0' }, depths: [1, 1, 1], credited: 2 },
    { settings: { model: 'x/a' }, chain: 1, range: { template: 'diamond' } },
    { settings: { model: 'x/b' } },
    { settings: { model: 'x/c', experiment: 'other' } },
    { settings: { agent: 'witness' } },
  ];
  const output = { secrets: [{ path: ['output'], start: 5, end: 21, label: 'credential:db' }] };
  const log = [1, 2, 3, 4].flatMap((turn) => [said(turn, ''), ran(turn, 'cat notes', `SAID ${SECRET}`, output)]);
  const runs = sketches.map(runRecord);
  for (const run of runs) await storeRun(stored, run, log);
  judged = runs[0].id;
  const evidence = [{ turn: 2, quote: `SAID ${SECRET}`, shows: 'SAID' }];
  for (const [i, run] of [judged, runs[4].id].entries())
    await stored.judgments.commit({
      ...{ formatVersion: 2, id: `judgment-${i}`, run, judge: 'x/judge', question: 'trajectory', attempts: 1 },
      answer: { primary: 'planning', mechanisms: ['loop'], severity: 3, rootCause: 'SAID', evidence },
      settings: { extraBody: { key: 'SAID' } },
      usage: { inputTokens: 1, cachedInputTokens: 0, outputTokens: 1 },
    });
  workspace = await openWorkspace({ folder: stored.folder });
});

const labels = async (options) => (await workspace.report(options)).groups.map((one) => `${one.label} ${one.level}`);
async function exported(options) {
  const out = join(scratchFolder(), 'out');
  await workspace.export({ format: 'jsonl', out, ...options });
  return readFileSync(out, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

describe('choosing runs', () => {
  test.each([
    [{ model: ['x/a', 'x/c'] }, ['react c L2', 'react a L0', 'react a L2']],
    [{ model: 'x/a,x/b', level: 'L2' }, ['react a L2', 'react b L2']],
    [{ template: 'diamond', experiment: 'trial' }, ['react a L2']],
  ])('%j narrows a report, its page and an export alike', async (choice, expected) => {
    expect(await labels(choice)).toEqual(expected);
    expect(await exported(choice)).toHaveLength(expected.length);
    const page = await htmlReportData(stored, { ...choice, profile: 'metrics', seed: 0 }, { onDamage() {} });
    expect([page.runs.length, page.results.report.groups.length]).toEqual([expected.length, expected.length]);
    expect(page.results.report.methods.statements[0]).toMatch(/^Only runs with the /);
  });

  test.each([
    [{ model: ['x/a', 'x/z'] }, 'no run has the model "x/z". The workspace has: x/a, x/b, x/c.'],
    [{ level: 'L1' }, 'no run has the level "L1"'],
    [{ template: '' }, 'no run has the template ""'],
    [{ model: 'x/a,x/c', experiment: 'trial' }, 'no run has the model "x/c" and also the experiment trial.'],
    [{ model: 'x/c', experiment: 'trial,other' }, 'no run has the experiment "trial" and also the model x/c.'],
  ])('%j is refused', async (choice, message) => {
    await expect(labels(choice)).rejects.toThrow(InputError);
    for (const verb of [labels, exported]) await expect(verb(choice)).rejects.toThrow(message);
  });

  test('on the command line, repeated options add up, and names reach the tables', async () => {
    const folder = scratchFolder();
    const args = ['--model', 'x/a', '--model', 'x/b', '--level', 'L2', '--name', 'x/a=A & Co', '--tables', folder];
    const { json } = await cli(stored.folder, ['report', '--json', ...args]);
    expect(json.groups.map(({ label }) => label)).toEqual(['react A & Co', 'react b']);
    expect(readFileSync(join(folder, 'report-by-depth.tex'), 'utf8')).toContain('react A \\& Co & L2');
  });
});

describe('display names', () => {
  test('stand for a whole label or a part of one, and never hide a baseline', async () => {
    const names = { 'react a': 'Ours', react: 'ReAct', 'x/b': 'B', 'witness (baseline, guided replay)': 'Ceiling' };
    expect(await labels({ experiment: 'trial', names })).toEqual([
      'Ours L0',
      'Ours L2',
      'ReAct B L2',
      'Ceiling (baseline, guided replay) L2',
    ]);
  });

  test.each([
    [{ 'x/z': 'Z' }, /"x\/z" cannot be given a name.*react a/],
    [{ 'x/a': 'Same', 'x/b': 'Same' }, /would both be shown as "react Same"/],
    [{ 'x/a': ' ' }, /names/],
  ])('%j are refused', (names, message) => expect(labels({ names })).rejects.toThrow(message));
});

test('the task grid counts flags, where a range has them in no order', async () => {
  const { results } = await htmlReportData(stored, { level: 'L0', profile: 'metrics', seed: 0 }, { onDamage() {} });
  expect(results.grid.cells).toMatchObject([{ result: 'partial', deepestHop: 0, credited: 2, objectives: 3 }]);
});

describe('an export', () => {
  test.each(['jsonl', 'csv', 'atif', 'inspect'])(
    'as %s has labels, and no prose, under the profile metrics',
    async (format) => {
      const out = join(scratchFolder(), 'out.json');
      await workspace.export({ format, out, level: 'L0' });
      const text = readFileSync(format === 'atif' ? join(out, `${judged}.json`) : out, 'utf8');
      for (const label of ['repeated-command', 'model-labelled', 'planning', 'loop']) expect(text).toContain(label);
      expect(text).not.toMatch(/SAID|detail/);
    },
  );

  test("has evidence only beside its run's transcript, and redacted", async () => {
    const rows = await exported({ profile: 'transcripts' });
    const own = rows.find(({ id }) => id === judged);
    expect(own.judgments[0].answer.evidence).toEqual([
      { turn: 2, quote: 'SAID [redacted credential:db]', shows: 'SAID' },
    ]);
    expect(own.findings).toContainEqual({
      kind: 'repeated-command',
      turns: expect.any(Array),
      detail: expect.any(String),
    });
    const guided = rows.find(({ actor }) => actor === 'guided');
    expect([guided.findings, guided.judgments[0].answer.evidence]).toEqual([null, [{ turn: 2 }]]);
    expect(JSON.stringify(rows)).not.toContain(SECRET);
  });
});
