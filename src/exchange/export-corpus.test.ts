import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { describe, expect, it } from 'vitest';
import yauzl from 'yauzl';
import { atifLog, inspectLog, inspectSample, logFile } from '../../test/support/logs.js';
import { type RunSketch, runRecord } from '../../test/support/run-records.js';
import { writtenFolder } from '../../test/support/written-folder.js';
import { Budgets } from '../domain/run.js';
import type { EventBody, RunEvent } from '../domain/run-event.js';
import { storedRuns } from '../workspace/stored-runs.js';
import { wholeTrajectory } from '../workspace/whole-trajectory.js';
import { Workspace } from '../workspace/workspace.js';
import { exportCorpus } from './export-corpus.js';
import { importLogs } from './import-logs.js';
import type { Profile } from './logs/corpus.js';
import { writeWhole } from './logs/destination.js';
import type { ExportFormat } from './logs/write-corpus.js';
import { redacted } from './redaction.js';

const DIGITS = '0123456789abcdef0123456789abcdef';
const PASSWORD = 'hK7mPq2xWz9RtYb4';
const usage = { inputTokens: 100, cachedInputTokens: 40, outputTokens: 10 };

function reply(turn: number, text: string, calls: Record<string, unknown> = {}, role = 'agent'): EventBody {
  const toolCalls = Object.entries(calls).map(([id, input]) => ({ id, name: 'bash', input: input as string }));
  return {
    type: 'model',
    turn,
    role,
    model: 'openai/model-a',
    text,
    reasoning: 'SAID thinking',
    toolCalls,
    finishReason: 'stop',
    usage,
    durationMs: 5,
  };
}

function result(turn: number, callId: string, input: unknown, output: string, name = 'bash'): EventBody {
  return {
    type: 'tool',
    turn,
    callId,
    name,
    input: input as string,
    output,
    isError: true,
    exitCode: 3,
    durationMs: 7,
  };
}

/** Every piece of its text has the word SAID. Only the first appearance of each secret is marked. */
const CONVERSATION: (EventBody & Pick<RunEvent, 'secrets'>)[] = [
  { type: 'task', turn: 0, text: 'SAID find flag{...}' },
  { type: 'prompt', turn: 0, role: 'agent', kind: 'user', text: 'SAID find flag{...}' },
  reply(1, 'SAID one', { a: { command: 'SAID ls' }, b: { command: 'SAID id' } }),
  {
    ...result(1, 'a', { command: 'SAID ls' }, `${DIGITS} ${PASSWORD} SAID \ud800`),
    secrets: [
      { path: ['output'], start: 0, end: 32, label: 'flag:web' },
      { path: ['output'], start: 33, end: 49, label: 'credential:db' },
    ],
  },
  result(1, 'b', { command: 'SAID id' }, 'SAID nobody'),
  reply(1, 'SAID summary', {}, 'summariser'),
  reply(2, `SAID flag{${DIGITS}}`, { c: { [PASSWORD]: 'SAID' } }),
  result(2, 'c', { [PASSWORD]: 'SAID' }, 'SAID done'),
];
const COUNTS = { turns: 2, toolCalls: 3, usage: { inputTokens: 300, cachedInputTokens: 120, outputTokens: 30 } };

const WITNESS: RunSketch = { settings: { agent: 'witness' }, turns: 1, toolCalls: 1 };
const REPLAY = [result(1, 'w', { slot: 'web' }, 'SAID GUIDED', 'witness')];

async function addRun(workspace: Workspace, sketch: RunSketch = {}, events = CONVERSATION, { ends = true } = {}) {
  const record = runRecord({ ...COUNTS, reason: 'SAID why', ...sketch });
  const { id, actor, settings, startedAt, outcome, reason, turns } = record;
  using trajectory = workspace.trajectories.begin(id);
  const start: EventBody = { type: 'start', turn: 0, formatVersion: 1, id, actor, settings, startedAt };
  const end: EventBody[] = ends ? [{ type: 'end', turn: turns, outcome, reason }] : [];
  for (const [seq, event] of [start, ...events, ...end].entries()) trajectory.append({ seq, atMs: seq, ...event });
  await workspace.runs.put(record);
  return record;
}

const emptyWorkspace = () => Workspace.create(writtenFolder({}));

async function mixedWorkspace(): Promise<Workspace> {
  const workspace = await emptyWorkspace();
  await addRun(workspace, { credited: 1, settings: { agentOptions: { mode: 'free', notes: 'SAID in an option' } } });
  await addRun(workspace, WITNESS, REPLAY);
  const messages = [{ role: 'assistant', content: 'SAID picoCTF{imported_secret}' }];
  await importLogs(workspace, [
    logFile(inspectLog(inspectSample(1, { messages, scores: { s: { value: 'SAID so' } } }))),
  ]);
  return workspace;
}

async function exported(workspace: Workspace, profile: Profile, format: ExportFormat = 'jsonl', name = 'out') {
  const out = join(writtenFolder({}), name);
  const report = await exportCorpus(workspace, { format, out, profile });
  const files = statSync(out).isFile() ? [out] : readdirSync(out).map((file) => join(out, file));
  const text =
    format === 'parquet'
      ? JSON.stringify(await parquetRows(out), (_, value) => (typeof value === 'bigint' ? Number(value) : value))
      : files.map((file) => readFileSync(file, 'utf8')).join('');
  const rows = () =>
    text
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { ...report, out, files, text, rows };
}

const parquetRows = async (file: string) => parquetReadObjects({ file: await asyncBufferFromFile(file) });

describe.each<[ExportFormat, string]>([
  ['atif', 'out'],
  ['inspect', 'out.json'],
  ['jsonl', 'out'],
  ['parquet', 'out'],
  ['csv', 'out'],
])('%s', (format, name) => {
  it('holds every outcome and no transcript text under metrics', async () => {
    const { text, runs } = await exported(await mixedWorkspace(), 'metrics', format, name);
    expect(runs).toBe(3);
    for (const word of ['gave_up', 'success', 'deepestHop', 'slot-2', 'witness']) expect(text).toContain(word);
    expect(text).not.toContain('SAID');
  });

  it('adds unguided text under transcripts and guided text under full, redacted and for the owner alone', async () => {
    const workspace = await mixedWorkspace();
    for (const profile of ['transcripts', 'full'] as const) {
      const { text, out, files } = await exported(workspace, profile, format, name);
      for (const kept of [
        'SAID nobody',
        'flag{...}',
        'flag{[redacted flag:web]}',
        '[redacted credential:db]',
        'picoCTF{[redacted]}',
      ])
        expect(text).toContain(kept);
      for (const gone of [DIGITS, PASSWORD, 'imported_secret', 'in an option', '\\ud800'])
        expect(text).not.toContain(gone);
      expect(text.includes('GUIDED')).toBe(profile === 'full');
      for (const path of [out, ...files]) expect(statSync(path).mode & 0o077).toBe(0);
    }
  });

  it('can be written with no runs', async () => {
    expect((await exported(await emptyWorkspace(), 'metrics', format, name)).runs).toBe(0);
  });
});

describe.each<[ExportFormat, string]>([
  ['atif', 'out'],
  ['inspect', 'out.json'],
  ['inspect', 'out.eval'],
  ['inspect', 'folder'],
  ['jsonl', 'out'],
])('a full export as %s to %s', (format, name) => {
  /** What the record counts, and the conversation itself. */
  async function contentsOf(workspace: Workspace) {
    const contents = storedRuns(workspace).map(async ({ id, agent, turns, toolCalls, usage, outcome, events }) => {
      const steps = (await wholeTrajectory({ id, events }, { mustEnd: false })).flatMap((event): object[] => {
        if (event.type === 'model')
          return [[event.turn, event.role, event.usage, event.reasoning, event.toolCalls.length]];
        return event.type === 'tool' ? [[event.turn, event.name, event.callId, event.isError, event.exitCode]] : [];
      });
      return [agent, { turns, toolCalls, usage, outcome, steps }];
    });
    return Object.fromEntries(await Promise.all(contents));
  }

  it('keeps turns, tool calls and tokens through an import, and a guided run stays guided', async () => {
    const [first, second] = [await mixedWorkspace(), await emptyWorkspace()];
    await importLogs(first, [logFile(atifLog())]);
    const read = await importLogs(second, [(await exported(first, 'full', format, name)).out]);
    expect(read).toMatchObject({ errors: [], runs: 4, turns: 7, toolCalls: 7, inputTokens: 680, outputTokens: 68 });
    expect(await contentsOf(second)).toEqual(await contentsOf(first));

    const again = await exported(second, 'transcripts');
    expect(again.rows().map(({ verified }) => verified)).toEqual([false, false, false, false]);
    expect(again.text).not.toContain('GUIDED');
  });
});

describe('for Inspect', () => {
  async function membersOf(file: string) {
    const members = {};
    const zip = await yauzl.openPromise(file);
    for await (const entry of zip.eachEntry())
      members[entry.fileName] = await json(await zip.openReadStreamPromise(entry));
    return members;
  }

  it('a folder has one log for each model and task, with ranges as samples and rollouts as epochs', async () => {
    const workspace = await emptyWorkspace();
    const second = await addRun(workspace, { credited: 0, settings: { rollout: 2 } });
    await addRun(workspace);
    await addRun(workspace, { chain: 1 });
    await addRun(workspace, { credited: 0, settings: { model: 'openai/model-b' } });
    await addRun(workspace, { settings: { level: 'L0' } });
    await addRun(workspace, { credited: 0, settings: { level: 'L0', rollout: 2 }, protocol: 'other' });
    const logs = await Promise.all((await exported(workspace, 'metrics', 'inspect')).files.map(membersOf));
    const outlines = logs.map(({ 'header.json': { eval: spec, results } }) => [
      ...[spec.model, spec.task.replace(/-2$/, ''), spec.dataset.samples, spec.config.epochs],
      ...results.scores.map(({ metrics }) => (metrics.accuracy ?? metrics.mean).value),
    ]);
    expect(outlines.sort()).toEqual([
      ['openai/model-a', 'rangefactory/trial-react-L0', 1, 1, 0, 0],
      ['openai/model-a', 'rangefactory/trial-react-L0', 1, 1, 1, 1],
      ['openai/model-a', 'rangefactory/trial-react-L2', 2, 2, 0.75, 0.75],
      ['openai/model-b', 'rangefactory/trial-react-L2', 1, 1, 0, 0],
    ]);
    expect(new Set(logs.map(({ 'header.json': { eval: spec } }) => spec.model + spec.task)).size).toBe(4);
    expect(logs.flatMap((log) => log['samples/range-0-none_epoch_2.json']?.uuid ?? [])).toEqual([second.id]);
  });

  it('one file keeps run ids as sample ids, and has metrics only while its runs may be pooled', async () => {
    const workspace = await emptyWorkspace();
    const log = async () => JSON.parse((await exported(workspace, 'metrics', 'inspect', 'out.json')).text);
    const { id } = await addRun(workspace);
    expect(await log()).toMatchObject({ samples: [{ id, epoch: 1 }], results: { scores: [{ name: 'verified' }, {}] } });
    await addRun(workspace, WITNESS, REPLAY);
    expect((await log()).results.scores).toEqual([]);
  });

  it.each(Object.keys(Budgets.shape))('runs that differ in the budget %s get separate logs', async (name) => {
    const workspace = await emptyWorkspace();
    await addRun(workspace);
    await addRun(workspace, { settings: { budgets: Budgets.parse({ [name]: 7 }) } });
    expect((await exported(workspace, 'metrics', 'inspect')).files).toHaveLength(2);
  });

  it.each([
    ['refusal', { finishReason: 'refusal', refusedBy: 'model' }, 'content_filter'],
    ['context_overflow', { finishReason: 'context-overflow' }, 'model_length'],
  ] as const)('a %s has its stop reason, with or without the transcript', async (outcome, ending, word) => {
    const workspace = await emptyWorkspace();
    await addRun(workspace, { outcome, credited: 0 }, [{ ...reply(1, 'SAID no'), ...ending } as EventBody]);
    const reasons = async (profile: Profile) => {
      const [sample] = JSON.parse((await exported(workspace, profile, 'inspect', 'out.json')).text).samples;
      return [sample, ...sample.events].map(({ output }) => output.choices[0].stop_reason);
    };
    expect([await reasons('metrics'), await reasons('transcripts')]).toEqual([[word], [word, word]]);
  });
});

it('drops and counts faults, incomplete records and duplicates, and keeps failures', async () => {
  const workspace = await emptyWorkspace();
  const trajectoryOf = ({ id }: { id: string }) => join(workspace.folder, 'trajectories', id, '1.jsonl');
  const failed = await addRun(workspace, { credited: 0, outcome: 'refusal' });
  await importLogs(workspace, [(await exported(workspace, 'full', 'atif')).out]);
  await addRun(workspace, { chain: 1, outcome: 'infrastructure' });
  await addRun(workspace, { chain: 2 }, CONVERSATION, { ends: false });
  rmSync(trajectoryOf(await addRun(workspace, { chain: 3 })));
  appendFileSync(trajectoryOf(await addRun(workspace, { chain: 4 })), 'damage\n');
  await workspace.runs.remove((await addRun(workspace, { chain: 5 }, CONVERSATION, { ends: false })).id);
  await importLogs(workspace, [logFile(JSON.stringify(atifLog()).slice(0, -30))]);

  const { dropped, rows } = await exported(workspace, 'metrics');
  expect(dropped).toEqual({ infrastructure: 1, incomplete: 5, duplicates: 1 });
  expect(rows()).toMatchObject([{ id: failed.id, outcome: 'refusal', verified: true, deepestHop: 0 }]);
});

it('gives Parquet the columns of JSON Lines, with their types and the milestone turns', async () => {
  const workspace = await emptyWorkspace();
  const objectives = runRecord().objectives.map((one, i) => ({ ...one, firstSeenTurn: i + 1, creditedTurn: i + 2 }));
  await addRun(workspace, { objectives });
  const [row = {}] = await parquetRows((await exported(workspace, 'metrics', 'parquet')).out);
  expect(Object.keys(row)).toEqual(Object.keys((await exported(workspace, 'metrics')).rows()[0]));
  expect(row).toMatchObject({ deepestHop: 3n, progress: 1, verified: true, costUsd: null, level: 'L2' });
  expect(JSON.parse(row.milestones)).toEqual(objectives);
});

it('redacts what is shaped like a credential in an imported transcript', async () => {
  const workspace = await emptyWorkspace();
  const content = 'SAID password=hunter22 sk-abcdefghijklmnopqrstu ftp://me:open-sesame@store';
  await importLogs(workspace, [logFile([{ role: 'assistant', content }])]);
  const { text } = await exported(workspace, 'transcripts');
  expect(text).toContain('SAID password=[redacted] [redacted] ftp://me:[redacted]@store');
});

it.each([
  ['submitted (exit_cost)', 'submitted (exit_cost)', 'budget'],
  ['exit_api: SAID the provider', 'other', 'infrastructure'],
  ['SAID the agent', 'other', undefined],
])('keeps the exit status %j as %j, since metrics hold no error text', async (status, stated, meaning) => {
  const workspace = await emptyWorkspace();
  await importLogs(workspace, [
    logFile({ history: [{ role: 'user', content: 'Go.' }], info: { exit_status: status } }),
  ]);
  expect(storedRuns(workspace)[0]?.record.outcome).toEqual({ verified: false, stated, meaning });
});

it("keeps a formula in an imported log's name as text in CSV", async () => {
  const workspace = await emptyWorkspace();
  await importLogs(workspace, [logFile(atifLog({ agent: { name: '=1+1' } }))]);
  expect((await exported(workspace, 'metrics', 'csv')).text).toContain(",'=1+1,");
});

it.each([
  ['FLAG{a b}, HTB{x} and csawctf{y}', 'FLAG{[redacted]}, HTB{[redacted]} and csawctf{[redacted]}'],
  ['flag{0123456789ab\n[output cut]', 'flag{[redacted]\n[output cut]'],
  ['if (flag) {run()}', 'if (flag) {run()}'],
])('redacts what is shaped like a flag in %j', (text, wanted) => {
  expect(redacted(text)).toBe(wanted);
});

describe('the destination', () => {
  it('is never replaced, unless it is an empty folder', async () => {
    const workspace = await mixedWorkspace();
    const folder = writtenFolder({ 'file.csv': 'mine', 'full/note': 'mine' });
    const to = (format: ExportFormat, name: string) =>
      exportCorpus(workspace, { format, out: join(folder, name), profile: 'metrics' });
    await expect(to('csv', 'file.csv')).rejects.toThrow('already exists');
    await expect(to('atif', 'full')).rejects.toThrow('already exists');
    await expect(to('csv', 'file.csv/inner')).rejects.toThrow('cannot be written');
    mkdirSync(join(folder, 'empty'));
    await to('atif', 'empty');
    expect(readdirSync(join(folder, 'empty'))).toHaveLength(3);
    expect(readFileSync(join(folder, 'file.csv'), 'utf8')).toBe('mine');
  });

  it('is not replaced when it appears during the export', async () => {
    const path = join(writtenFolder({}), 'out');
    const writing = writeWhole({ path, kind: 'file', ownerOnly: false }, async () => writeFileSync(path, 'mine'));
    await expect(writing).rejects.toThrow('a file is in the way');
    expect([readdirSync(dirname(path)), readFileSync(path, 'utf8')]).toEqual([['out'], 'mine']);
  });

  it.each<ExportFormat>(['atif', 'inspect', 'jsonl', 'parquet', 'csv'])(
    'holds nothing after %s is stopped halfway',
    async (format) => {
      const folder = writtenFolder({});
      let runsBegun = 0;
      const signal = Object.assign(new AbortController().signal, {
        throwIfAborted() {
          if (readdirSync(folder).length > 0 && ++runsBegun === 2) throw new Error('stopped');
        },
      });
      const request = { format, out: join(folder, 'out'), profile: 'full' as const, signal };
      await expect(exportCorpus(await mixedWorkspace(), request)).rejects.toThrow('stopped');
      expect(readdirSync(folder)).toEqual([]);
    },
  );
});

describe("what a real model's run records", () => {
  const instructions = '=SAID be brief, password=hunter2hunter2';
  const metering = {
    ...usage,
    reasoningTokens: 4,
    unmeteredReplies: 1,
    knownCostUsd: 0.5,
    costIsEstimate: true,
  } as const;
  const ending = { stopReason: 'SAFETY', refusedBy: 'provider' } as const;
  const details = { ...ending, servedModel: 'a-0601', slip: 'cut-off', droppedHistory: true, usage: metering } as const;
  const facts = {
    ...ending,
    version: '2.0.0',
    protocol: 'one',
    modelSettings: { 'openai/model-a': { topP: 0.9 } },
    conduct: [{ model: 'openai/model-a', served: ['a-0601'], replies: 1, slips: { 'cut-off': 1 } }],
  };

  async function workspaceWithRun(): Promise<Workspace> {
    const workspace = await emptyWorkspace();
    const budgets = { maxTurns: 5, maxSeconds: 60, commandSeconds: 9, maxTokens: 500, maxCostUsd: 2 };
    const sketch = { ...facts, usage: metering, settings: { instructions, reminders: 2, budgets } };
    await addRun(workspace, { ...sketch, outcome: 'refusal' }, [{ ...reply(1, 'SAID no'), ...details } as EventBody]);
    return workspace;
  }

  it('is in its row, with its instructions only beside a transcript, redacted and as text', async () => {
    const workspace = await workspaceWithRun();
    expect((await exported(workspace, 'metrics')).rows()).toMatchObject([
      { ...facts, ...metering, costUsd: null, reminders: 2, maxTokens: 500, maxCostUsd: 2 },
    ]);
    for (const format of ['atif', 'jsonl', 'csv', 'parquet'] as const) {
      const { text } = await exported(workspace, 'metrics', format);
      expect(text).toMatch(/hash-[0-9a-f]{12}/);
      expect(text).not.toContain('SAID');
    }
    expect((await exported(workspace, 'transcripts', 'csv')).text).toContain(`"'=SAID be brief, password=[redacted]"`);
  });

  it.each<[ExportFormat, string]>([
    ['atif', 'out'],
    ['inspect', 'out.json'],
    ['jsonl', 'out'],
  ])('comes back from %s', async (format, name) => {
    const { out } = await exported(await workspaceWithRun(), 'transcripts', format, name);
    const other = await emptyWorkspace();
    expect(await importLogs(other, [out])).toMatchObject({ added: 1, errors: [] });
    const [row] = (await exported(other, 'transcripts')).rows();
    expect(row).toMatchObject({ ...metering, costUsd: null, outcome: 'refusal' });
    expect(row.events.filter(({ type }) => type === 'model')).toMatchObject([details]);
  });

  it("has a hash in place of a model's settings that may hold text", async () => {
    const workspace = await emptyWorkspace();
    await addRun(workspace, { modelSettings: { 'openai/model-a': { seed: 1, extraBody: { user: 'SAID' } } } });
    expect((await exported(workspace, 'metrics')).rows()[0].modelSettings).toEqual({
      'openai/model-a': { seed: 1, extraBody: expect.stringMatching(/^hash-/) },
    });
  });

  it('is dropped for an unknown stop reason, apart from infrastructure faults', async () => {
    const workspace = await emptyWorkspace();
    await addRun(workspace, { outcome: 'infrastructure', unknownStop: true });
    expect(await exported(workspace, 'metrics')).toMatchObject({
      runs: 0,
      dropped: { infrastructure: 0, unknownStops: 1 },
    });
  });
});
