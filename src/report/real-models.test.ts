import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { type RunSketch, runRecord, runsOnChains } from '../../test/support/run-records.js';
import { Budgets, type RunRecord } from '../domain/run.js';
import { buildReport } from './build-report.js';
import { REPORT_FORMATS, type ReportFormat, renderReport } from './render-report.js';

const MODEL = 'openai/model-a';
const rendered = (runs: RunRecord[], format: ReportFormat = 'terminal') => renderReport(buildReport(runs), format);
const csvRows = (runs: RunRecord[]): Record<string, string>[] => parse(rendered(runs, 'csv'), { columns: true });
const current = (sketch: RunSketch = {}) => runRecord({ protocol: 'one', version: '2.0.0', ...sketch });

test('runs without a protocol keep the group id and the intervals that the first release gave them', () => {
  const old = runsOnChains(20, (i) => ({ credited: i % 4 }));
  const { groups } = buildReport([...old, current()]);
  expect(groups.find(({ conditions }) => !conditions.protocol)).toMatchObject({
    id: 'group-6c23bf2db8c7',
    runs: 20,
    endToEnd: 0.25,
    intervals: { endToEnd: { overChains: { low: 0.05, high: 0.45 } } },
  });
});

describe('runs are not pooled when they differ in', () => {
  test.each<[string, RunSketch, RunSketch, string[]]>([
    [
      'model settings',
      { modelSettings: { [MODEL]: { effort: 'high', seed: 1 } } },
      { modelSettings: { [MODEL]: { seed: 1 } } },
      ['effort=default', 'effort=high'],
    ],
    [
      "a summariser's settings",
      { modelSettings: { [MODEL]: {}, 'x/small': { seed: 1 } } },
      { modelSettings: { [MODEL]: {}, 'x/small': { seed: 2 } } },
      ['x/small={"seed":1}', 'x/small={"seed":2}'],
    ],
    ['reminders', { settings: { reminders: 2 } }, {}, ['', 'reminders=2']],
    ['instructions', { settings: { instructions: 'abc' } }, {}, ['', 'instructions=ba7816bf']],
  ])('%s, which their labels name', (_, first, second, endings) => {
    const { groups, leaderboards } = buildReport([current(first), current(second)]);
    expect(groups.map(({ label }) => label).sort()).toEqual(endings.map((end) => `react model-a ${end}`.trim()));
    expect(leaderboards).toHaveLength(1);
  });

  test.each<[string, RunSketch, string[]]>([
    ['protocol', { protocol: 'two' }, ['protocol one', 'protocol two']],
    ['having a protocol', { protocol: undefined }, ['protocol one', 'protocol not recorded']],
    ['token budget', { settings: { budgets: Budgets.parse({ maxTokens: 50_000 }) } }, ['command, 50,000 tokens']],
    ['cost budget', { settings: { budgets: Budgets.parse({ maxCostUsd: 0.125 }) } }, ['command, $0.125']],
  ])('%s, which headings name, and are neither ranked nor compared', (_, other, headings) => {
    const runs = [current(), current(other), current({ ...other, settings: { ...other.settings, level: 'L0' } })];
    const { groups, leaderboards, comparisons } = buildReport(runs);
    expect(leaderboards.map(({ entries }) => entries.length)).toEqual([1, 1, 1]);
    const conditionsOf = (id: string) => groups.find((group) => group.id === id)?.conditions;
    expect(comparisons).toHaveLength(1);
    expect(conditionsOf(comparisons[0].first)).toEqual(conditionsOf(comparisons[0].second));
    const titles = rendered(runs)
      .replaceAll('\n', ' ')
      .match(/Leaderboard at .*?#/g)
      .join()
      .replace(/ +/g, ' ');
    for (const heading of headings) expect(titles).toContain(heading);
  });
});

test('the score is given with and without refused runs, and says who refused', () => {
  const refusers = ['model', 'gateway', 'gateway', undefined] as const;
  const runs = [
    ...refusers.map((refusedBy, chain) => current({ chain, credited: 0, outcome: 'refusal', refusedBy })),
    ...[3, 3, 3, 0].map((credited, i) => current({ chain: 10 + i, credited })),
  ];
  expect(buildReport(runs).groups).toMatchObject([
    {
      endToEnd: 0.375,
      withoutRefusals: { runs: 4, endToEnd: 0.75 },
      refusedBy: { model: 1, provider: 0, gateway: 2, unrecorded: 1 },
    },
  ]);
  expect(rendered(runs)).toMatch(/model 1, gateway 2, unrecorded 1 +with +8 +37\.5%.*\n +without +4 +75\.0%/);
  expect(csvRows(runs)[0]).toMatchObject({ 'refusedBy.gateway': '2' });
  const without = csvRows(runs).find(({ breakdown }) => breakdown === 'withoutRefusals');
  expect(without).toMatchObject({ runs: '4', endToEnd: '0.75' });
  expect(buildReport(runs.slice(0, 4)).groups[0].withoutRefusals).toBeNull();
  expect(rendered(runs.slice(4))).not.toContain('refused runs');
});

describe('slips', () => {
  const runs = [
    current({ conduct: [{ model: MODEL, served: ['a-0601'], replies: 6, slips: { unparsed: 2, 'cut-off': 1 } }] }),
    current({
      chain: 1,
      conduct: [
        { model: MODEL, served: ['a-0501'], replies: 4, slips: { unparsed: 1 } },
        { model: 'x/small', served: [], replies: 5, slips: {}, droppedHistory: 2 },
      ],
    }),
  ];

  test('are counted for each model, by kind, against its replies', () => {
    expect(rendered(runs)).toMatch(/openai\/model-a +10 +0 +3 +1 +0 +40\.0%\n +x\/small +5 +0 +0 +0 +0 +0\.0%/);
    expect(csvRows(runs).filter(({ breakdown }) => breakdown === 'slips')).toMatchObject([
      { value: MODEL, served: 'a-0501 a-0601', replies: '10', 'slips.unparsed': '3' },
      { value: 'x/small', droppedHistory: '2' },
    ]);
  });

  test.each(REPORT_FORMATS)("bring a warning to the %s report only when they are the server's doing", (format) => {
    expect(rendered(runs, format)).toContain('left a tool call unparsed in 3 of 10 replies');
    expect(rendered(runs, format)).toContain('dropped part of the history for 2 of 5 replies');
    const own = current({ conduct: [{ model: MODEL, served: [], replies: 6, slips: { malformed: 2 } }] });
    expect(rendered([own], format)).not.toContain('Warning');
  });
});

test('runs with an unknown stop reason are left out, with that reason, apart from infrastructure failures', () => {
  const runs = [
    ...[1, 2].map((chain) => current({ chain, outcome: 'infrastructure', unknownStop: true, stopReason: 'ODD' })),
    current({ outcome: 'infrastructure' }),
  ];
  const { groups, methods } = buildReport(runs);
  expect(groups).toEqual([]);
  expect(methods.excluded.infrastructureRuns).toEqual([{ name: 'trial', runs: 1 }]);
  expect(methods.statements.join()).toContain(`may be a block: "ODD" in 2 runs of trial with ${MODEL}.`);
  expect(csvRows(runs)).toMatchObject([{ breakdown: 'unknownStop', value: 'ODD', runs: '2', model: MODEL }]);
});

test('the methods state how the models were set up', () => {
  const run = current({
    settings: { reminders: 2, instructions: 'Be brief.' },
    modelSettings: { [MODEL]: { topP: 0.9, effort: 'high' } },
    conduct: [{ model: MODEL, served: ['a-0601'], replies: 1, slips: {} }],
  });
  expect(buildReport([run]).methods.statements).toEqual(
    expect.arrayContaining([
      `${MODEL} was served as a-0601.`,
      `Settings of ${MODEL}: effort=high, topP=0.9.`,
      'Reminders in a run: up to 2. The evaluator added instructions in trial.',
      'RangeFactory version 2.0.0; protocol one.',
    ]),
  );
});

describe('a cost', () => {
  const tokens = { inputTokens: 1000, cachedInputTokens: 0, outputTokens: 100 };

  test('is unknown, and never zero, when no reply was metered', () => {
    const runs = [current({ usage: { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, unmeteredReplies: 3 } })];
    expect(rendered(runs)).toMatch(/model-a +L2 +– +– +– +unknown +–\nThe server stated no usage for 3 of the replies/);
    expect(csvRows(runs)[0]).toMatchObject({ costUsd: '', knownCostUsd: '', unmeteredReplies: '3' });
  });

  test('is unknown when one reply was unmetered, and the rest is added up', () => {
    const runs = [
      current({ usage: { ...tokens, costUsd: 1 } }),
      current({ chain: 1, usage: { ...tokens, knownCostUsd: 0.5, unmeteredReplies: 1 } }),
    ];
    expect(buildReport(runs).groups[0].usage).toMatchObject({ costUsd: null, knownCostUsd: 1.5, unpricedRuns: 1 });
  });

  test('says that it is an estimate, beside the reasoning tokens', () => {
    const text = rendered([current({ usage: { ...tokens, reasoningTokens: 60, costUsd: 2, costIsEstimate: true } })]);
    expect(text).toMatch(/1,000 +0 +100 +60 +about \$2\.00 +about \$2\.00\n.*is an estimate/);
  });
});

test.each(REPORT_FORMATS)("a server's words and an evaluator's instructions stay text in the %s report", (format) => {
  const text = '=1+1|<b>\x1b[2J\u202e\n# x';
  const output = rendered(
    [
      current({
        settings: { instructions: text },
        modelSettings: { [MODEL]: { [text]: text } },
        conduct: [{ model: text, served: [text], replies: 1, slips: { unparsed: 1 } }],
      }),
      current({ outcome: 'infrastructure', unknownStop: true, stopReason: text }),
    ],
    format,
  );
  expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  expect(output).not.toMatch(
    { terminal: /^# x/m, latex: /(?<!\\)#|<b>/, markdown: /^# x|<b>|1\|/m, csv: /(^|,)"?=/m }[format],
  );
});
