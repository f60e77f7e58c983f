import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { runRecord, runsOnChains } from '../../../test/support/run-records.js';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { LEVELS } from '../../domain/run.js';
import { SCALES } from '../../domain/template.js';
import { importLogs } from '../../exchange/import-logs.js';
import { openWorkspace } from '../../index.js';
import { buildReport } from '../../report/build-report.js';
import { Workspace } from '../workspace.js';
import { WORTH_COMPILING } from './bulk-schema.js';
import { RunIndex } from './run-index.js';
import { MAX_PAGE } from './run-query.js';

const variedRuns = (count) =>
  runsOnChains(count, (i) => ({
    chain: i % 23,
    scale: SCALES[i % 4],
    depths: (i % 23) % 2 ? [1, 2, 2, 3] : [1, 2],
    atoms: [0, 1, 2, 3].map((slot) => `atom-${((i % 23) + 2 * slot) % 9}`),
    credited: i % 5,
    settings: {
      experiment: `trial-${i % 3 ? 'a' : 'b'}`,
      agent: i % 7 ? 'react' : 'idle',
      agentOptions: i % 11 ? {} : { nested: { list: [1, null, 'x'] } },
      level: LEVELS[(i >> 1) % 3],
      fromHop: i % 13 ? 1 : 3,
      rollout: i + 1,
    },
    ...(i % 17 === 0 && { outcome: 'infrastructure' }),
    ...(i % 6 && {
      activity: {
        deniedFlows: i,
        decoyTouches: 2,
        decoysTouched: 1,
        decoys: 3,
        outside: [{ host: 'one', connections: i, lookups: 2 }],
      },
    }),
    incidents: i % 9 ? [] : [{ kind: 'memory-cap', host: 'one' }],
    turns: (i * 7) % 10,
    usage: { inputTokens: i, cachedInputTokens: 1, outputTokens: 3 * (i % 8), ...(i % 4 && { costUsd: i / 7 }) },
    ...(i % 2 && {
      version: '2.0.0',
      protocol: 'one',
      modelSettings: { 'openai/model-a': { reasoning: { effort: i % 3 ? 'low' : 'high' } } },
      conduct: [{ model: 'openai/model-a', served: [`a-${i % 3}`], replies: i, slips: { unparsed: 1 } }],
      stopReason: 'ODD',
      ...(i % 17 === 0 && { unknownStop: true }),
    }),
    ...(i % 10 === 5 && {
      outcome: 'refusal',
      refusedBy: 'gateway',
      usage: { inputTokens: i, cachedInputTokens: 0, outputTokens: 9, reasoningTokens: 4, unmeteredReplies: 1 },
    }),
    wallMs: 1000 / (i + 3),
    startedAt: new Date(Date.UTC(2026, 0, 1 + ((i * 5) % 28))).toISOString(),
  }));

/** The index trusts no file that changed within the present tick of the clock. */
const settle = () => sleep(50);

async function workspaceOf(records, folder = scratchFolder()) {
  const workspace = await Workspace.create(folder);
  mkdirSync(workspace.runs.folder);
  for (const record of records) writeFileSync(workspace.runs.pathOf(record.id), JSON.stringify(record));
  await settle();
  return workspace;
}

const idsOf = (records) => records.map(({ id }) => id).sort();

/** What a new command would answer. */
const freshReport = (workspace) => buildReport(new RunIndex(workspace).reported());

afterEach(() => vi.useRealTimers());

describe('the index agrees with the records', () => {
  const records = variedRuns(120);

  test.each([60, WORTH_COMPILING + 20])('in the report of %i runs, each of which it reads once', async (count) => {
    const runs = variedRuns(count);
    const index = new RunIndex(await workspaceOf(runs));
    expect([buildReport(index.reported()), index.revision()]).toEqual([buildReport(runs), count]);
    index.recheck();
    expect([buildReport(index.reported()), index.revision()]).toEqual([buildReport(runs), count]);
  });

  test('under any filter, order and page', async () => {
    const index = new RunIndex(await workspaceOf(records));
    const some = (...values) => fc.oneof(fc.constantFrom(...values), fc.subarray(values));
    const filters = fc.record(
      {
        experiment: some('trial-a', 'trial-b', 'none'),
        model: some('openai/model-a'),
        level: some(...LEVELS),
        scale: some(...SCALES),
        atom: some('atom-0', 'atom-4', 'atom-8'),
        outcome: some('success', 'gave_up', 'infrastructure'),
        deepestHop: some(0, 1, 2, 3),
        counted: fc.boolean(),
        minDepth: fc.integer({ min: 2, max: 3 }),
        minHop: fc.nat(2),
        maxHop: fc.integer({ min: 1, max: 3 }),
        text: fc.constantFrom('IDLE', 'al-b', '-low'),
      },
      { requiredKeys: [] },
    );
    const among = (wanted, ...values) => values.some((value) => [wanted].flat().includes(value));
    const meets = {
      experiment: (run, wanted) => among(wanted, run.settings.experiment),
      model: (run, wanted) => among(wanted, run.settings.model),
      level: (run, wanted) => among(wanted, run.settings.level),
      scale: (run, wanted) => among(wanted, run.range.scale),
      atom: (run, wanted) => among(wanted, ...run.objectives.map(({ atom }) => atom)),
      outcome: (run, wanted) => among(wanted, run.outcome),
      deepestHop: (run, wanted) => among(wanted, run.deepestHop),
      counted: (run, wanted) => wanted === (run.outcome !== 'infrastructure' && !run.objectives.at(-1).granted),
      minDepth: (run, least) => run.objectives.at(-1).depth >= least,
      minHop: (run, least) => run.deepestHop >= least,
      maxHop: (run, most) => run.deepestHop <= most,
      text: ({ settings }, text) =>
        `${settings.range} ${settings.experiment} ${settings.agent}`.includes(text.toLowerCase()),
    };
    const keys = {
      startedAt: (run) => Date.parse(run.startedAt),
      turns: (run) => run.turns,
      scale: (run) => SCALES.indexOf(run.range.scale),
      tokens: ({ usage }) => usage.inputTokens + usage.outputTokens,
      costUsd: ({ usage }) => usage.costUsd,
    };
    const queries = fc.record({
      filter: fc
        .tuple(filters, fc.subarray(Object.keys(meets), { maxLength: 4 }))
        .map(([all, names]) => Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name)))),
      sort: fc.constantFrom(...Object.keys(keys)),
      descending: fc.boolean(),
      offset: fc.nat(10),
      limit: fc.nat(60),
    });
    const agrees = (query) => {
      const { filter, sort, descending, offset, limit } = query;
      const rank = (run) => (keys[sort](run) === undefined ? 1e18 : keys[sort](run) * (descending ? -1 : 1));
      const expected = records
        .filter((run) => Object.entries(filter).every(([name, wanted]) => meets[name](run, wanted)))
        .sort((a, b) => rank(a) - rank(b) || (a.id < b.id ? -1 : 1));
      const { runs, total } = index.list(query);
      expect(runs.map(({ id }) => id)).toEqual(expected.slice(offset, offset + limit).map(({ id }) => id));
      expect(total).toBe(expected.length);
      expect(index.ids(filter)).toEqual(idsOf(expected));
      expect(idsOf([...index.reported(filter)])).toEqual(idsOf(expected));
    };
    fc.assert(fc.property(queries, agrees), { seed: 1, numRuns: 200 });
  });

  test("in each facet's counts, which its own filter does not narrow", async () => {
    const index = new RunIndex(await workspaceOf(records));
    const tally = (values) =>
      [...new Set(values)].sort().map((value) => ({ value, runs: values.filter((one) => one === value).length }));
    const atL0 = records.filter(({ settings }) => settings.level === 'L0');
    expect(index.facets({ level: 'L0' }, ['level', 'atom', 'model', 'deepestHop'])).toEqual({
      level: tally(records.map(({ settings }) => settings.level)),
      atom: tally(atL0.flatMap(({ objectives }) => objectives.map(({ atom }) => atom))),
      model: tally(atL0.flatMap(({ settings }) => settings.model ?? [])),
      deepestHop: tally(atL0.map(({ deepestHop }) => deepestHop)),
    });
    for (const { id, runs } of buildReport(records).groups)
      expect(index.ids({ group: id, counted: true })).toHaveLength(runs);
  });

  test('and lists an imported run, but never reports it', async () => {
    const workspace = await workspaceOf([runRecord()]);
    const log = join(workspace.folder, 'log.json');
    const messages = [
      { role: 'user', content: 'Say hello.' },
      { role: 'assistant', content: 'Hello.' },
    ];
    writeFileSync(log, JSON.stringify(messages));
    await importLogs(workspace, [log]);
    const index = new RunIndex(workspace);
    expect(index.list({ filter: { origin: 'imported' } }).runs).toMatchObject([
      { id: workspace.imports.ids()[0], turns: 1, counted: false, range: null },
    ]);
    expect(idsOf([...index.reported()])).toEqual(workspace.runs.ids());
    for (const bound of [{ minDepth: 0 }, { minHop: 0 }, { maxHop: 9 }])
      expect(index.ids(bound)).toEqual(workspace.runs.ids());
    for (const descending of [false, true])
      expect(index.list({ sort: 'scale', descending }).runs.map(({ origin }) => origin)).toEqual(['own', 'imported']);
  });
});

describe('the index keeps no file', () => {
  const records = variedRuns(40);

  test('so it leaves nothing of any run in the workspace', async () => {
    const workspace = await workspaceOf(records);
    const files = () => readdirSync(workspace.folder, { recursive: true }).sort();
    const before = files();
    expect(new RunIndex(workspace).ids()).toEqual(idsOf(records));
    expect(files()).toEqual(before);
  });

  test("and neither reads nor changes an earlier release's", async () => {
    const workspace = await workspaceOf(records);
    const file = join(workspace.folder, 'index.sqlite');
    const text = `SQLite format 3\0${JSON.stringify(records).replaceAll('gave_up', 'success')}`;
    writeFileSync(file, text);
    expect(freshReport(workspace)).toEqual(buildReport(records));
    expect(readFileSync(file, 'utf8')).toBe(text);
  });
});

describe('a stale index catches up', () => {
  const [added, removed, replaced, ...rest] = variedRuns(30);

  test('with runs that were added, removed and replaced, and reads no other', async () => {
    const workspace = await workspaceOf([removed, replaced, ...rest]);
    const open = new RunIndex(workspace);
    const revision = open.revision();
    expect(open.revision()).toBe(revision);
    const replacement = { ...replaced, outcome: 'refusal' };
    await Promise.all([workspace.runs.put(added), workspace.runs.remove(removed.id), workspace.runs.put(replacement)]);
    await settle();

    const report = buildReport([added, replacement, ...rest]);
    expect(freshReport(workspace)).toEqual(report);
    expect(buildReport(open.reported())).toEqual(report);
    expect(open.revision()).toBe(revision + 4);
  });

  test('with what commands store, in a server that leaves other changes to its next recheck', async () => {
    const failed = { ...replaced, outcome: 'infrastructure' };
    const edited = { ...rest[0], outcome: 'gave_up' };
    const workspace = await workspaceOf([removed, failed, edited]);
    await settle();
    const served = new RunIndex(workspace, { isRecheckedByCaller: true });
    served.recheck();
    for (const run of [added, failed, edited]) await workspace.runs.put({ ...run, outcome: 'refusal' });
    await workspace.runs.remove(removed.id);

    expect(served.ids()).toEqual([added.id, failed.id, edited.id].sort());
    expect(served.ids({ outcome: 'refusal' })).toEqual([added.id, failed.id].sort());
    served.recheck();
    expect(served.ids({ outcome: 'refusal' })).toEqual(served.ids());
  });

  test("with an edit in place that keeps the file's size and date", async () => {
    const run = runRecord({ credited: 0 });
    const workspace = await workspaceOf([run]);
    const file = workspace.runs.pathOf(run.id);
    const open = new RunIndex(workspace);
    open.list();
    const served = new RunIndex(workspace, { isRecheckedByCaller: true });
    await vi.waitFor(() => expect(Date.now() - statSync(file).ctimeMs).toBeGreaterThan(100));
    served.list();
    const { atime, mtime } = statSync(file);
    writeFileSync(file, readFileSync(file, 'utf8').replace('gave_up', 'refusal'));
    utimesSync(file, atime, mtime);

    expect(freshReport(workspace).methods.refusals).toBe(1);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
    expect(open.ids({ outcome: 'refusal' })).toEqual([run.id]);
    expect(served.ids({ outcome: 'refusal' })).toEqual([]);
    served.recheck();
    expect(served.ids({ outcome: 'refusal' })).toEqual([run.id]);
  });

  test("with an edit in place before each of the library's reports", async () => {
    const run = runRecord({ credited: 0 });
    const { folder, runs } = await workspaceOf([run]);
    const library = await openWorkspace({ folder });
    expect((await library.report()).groups).toHaveLength(1);
    writeFileSync(runs.pathOf(run.id), JSON.stringify({ ...run, outcome: 'infrastructure' }));
    expect((await library.report()).groups).toEqual([]);
  });

  test('and shows nothing of a removed run', async () => {
    const secret = runRecord({
      chain: 99,
      settings: { experiment: 'hush-hush' },
      atoms: ['hush-a', 'hush-b', 'hush-c'],
    });
    const workspace = await workspaceOf([secret, ...rest]);
    const index = new RunIndex(workspace);
    const answers = () => JSON.stringify([index.list(), index.facets(), index.reported()]);
    expect(answers()).toContain('hush');
    await workspace.runs.remove(secret.id);
    expect(buildReport(index.reported())).toEqual(buildReport(rest));
    expect(answers()).not.toContain('hush');
  });
});

describe('text stays text', () => {
  const names = [
    "x' OR '1'='1",
    '"; DROP TABLE runs; --',
    '%',
    '_',
    '\\',
    '["a"]',
    '?',
    '007',
    '7',
    'é😀',
    'a\0b',
    '\ud800',
  ];

  test('in filters, names and the path of the workspace', async () => {
    const records = names.map((experiment) => runRecord({ settings: { experiment } }));
    const workspace = await workspaceOf(records, join(scratchFolder(), `it's 100% "a"?mode=ro#`));
    expect(freshReport(workspace)).toEqual(buildReport(records));
    const index = new RunIndex(workspace);
    for (const { id, settings } of records) {
      expect(index.ids({ experiment: settings.experiment })).toEqual([id]);
      expect(index.ids({ text: settings.experiment })).toContain(id);
      expect(index.ids({ atom: settings.experiment })).toEqual([]);
    }
    for (const wildcard of ['%', '_']) expect(index.ids({ text: wildcard })).toHaveLength(1);
    expect(index.list().runs).toHaveLength(names.length);
    expect(index.facets().experiment).toHaveLength(names.length);
  });

  test.each([
    [{ sort: 'id; DROP TABLE runs' }, 'cannot be sorted by'],
    [{ offset: '0; --' }, 'an offset must be'],
    [{ offset: -1 }, 'an offset must be'],
    [{ limit: MAX_PAGE + 1 }, 'a page holds'],
  ])('and the query %j is refused', async (query, message) => {
    const index = new RunIndex(await workspaceOf([]));
    expect(() => index.list(query)).toThrow(message);
  });
});

describe('a damaged record', () => {
  test.each([20, WORTH_COMPILING + 20])('among %i is named until it is mended', async (count) => {
    const [victim, ...others] = variedRuns(count);
    const workspace = await workspaceOf([{ ...victim, progress: 7 }, ...others]);
    const index = new RunIndex(workspace);
    const message = `${workspace.runs.pathOf(victim.id)}: this stored record is not valid: progress`;
    expect(index.list()).toMatchObject({ total: others.length, unreadable: [expect.stringContaining(message)] });
    expect(() => new RunIndex(workspace).reported()).toThrow(message);
    const onDamage = vi.fn();
    expect(idsOf([...index.reported({}, onDamage)])).toEqual(idsOf(others));
    expect(onDamage).toHaveBeenCalledExactlyOnceWith(expect.any(Error), victim.id);

    writeFileSync(workspace.runs.pathOf(victim.id), JSON.stringify(victim));
    expect(index.list()).toMatchObject({ total: count, unreadable: [] });
  });
});
