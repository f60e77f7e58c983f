import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type RunSketch, runRecord, runsOnChains } from '../../../test/support/run-records.js';
import { logOf, said } from '../../../test/support/trajectories.js';
import { writtenFolder } from '../../../test/support/written-folder.js';
import { EventTally } from '../../run/event-tally.js';
import { WORTH_CACHING } from '../../workspace/index/earlier-credits.js';
import { Workspace } from '../../workspace/workspace.js';
import { buildReport } from '../build-report.js';
import { REPORT_FORMATS, renderReport } from '../render-report.js';
import { workspaceReport } from '../workspace-report.js';
import { AXES, curveOn } from './curve.js';
import { curveNotes } from './curve-notes.js';
import { MOST_STEPS } from './score-curves.js';

/** A run of two objectives, each turn of which takes 100 tokens, a cent and a second. */
const climbing = (turns: number, creditedAt: number[], more: RunSketch = {}): RunSketch => ({
  depths: [1, 2],
  credited: creditedAt.length,
  credits: creditedAt.map((turn) => ({ turn, tokens: 100 * turn, knownCostUsd: turn / 100, activeMs: 1000 * turn })),
  ...{ turns, activeMs: 1000 * turns },
  usage: { inputTokens: 90 * turns, cachedInputTokens: 0, outputTokens: 10 * turns, costUsd: turns / 100 },
  ...more,
});
const reportOf = (...sketches: RunSketch[]) => buildReport(runsOnChains(sketches.length, (i) => sketches[i]));
const groupOf = (...sketches: RunSketch[]) => reportOf(...sketches).groups[0];
const pairs = ({ tokenCurve }) => tokenCurve.map(({ tokens, progress }) => [tokens, progress]);

test('a curve steps up at each credit, and keeps what runs that have ended had reached', () => {
  const group = groupOf(climbing(3, [1, 3]), climbing(8, [6]));
  expect(pairs(group)).toEqual([
    [0, 0],
    [100, 0.25],
    [200, 0.25],
    [300, 0.5],
    [400, 0.5],
    [600, 0.75],
    [800, 0.75],
  ]);
  expect(group.turnCurve.map(({ turns }) => turns)).toEqual([0, 1, 2, 3, 4, 6, 8]);
  expect(group.timeCurve.at(-2)).toMatchObject({ activeMs: 6000, progress: 0.75 });
  expect(group.costCurve.at(-2)).toMatchObject({ costUsd: 0.06, progress: 0.75 });
});

test('many runs give few points, each exact and inside its interval, that end at the score', () => {
  const creditsOf = (i: number) => [1 + (i % 97), 100 + (i % 89), 200 + i].slice(0, i % 4);
  const runs = runsOnChains(500, (i) => climbing(200 + i, creditsOf(i), { depths: [1, 2, 3] }));
  const [group] = buildReport(runs).groups;
  for (const steps of AXES.map((axis) => curveOn(group, axis))) {
    expect(steps.length).toBeLessThanOrEqual(MOST_STEPS + 4);
    expect(steps.at(-1).progress).toBe(group.chainProgress);
    expect(steps.slice(1).filter(({ low, progress, high }) => !(low < progress && progress < high))).toEqual([]);
  }
  for (const { turns, progress } of group.turnCurve) {
    const credited = runs.flatMap(({ credits }) => credits).filter(({ turn }) => turn <= turns);
    expect(progress).toBeCloseTo(credited.length / 1500, 12);
  }
  expect(group.tokenCurve.at(-1).tokens).toBe(69_900);
});

test('a group that spends no tokens has one point, and one with an unpriced run has no cost curve', () => {
  const usage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };
  const witness = groupOf(climbing(2, [1, 2], { usage, settings: { agent: 'witness' } }));
  expect([pairs(witness), witness.costCurve]).toEqual([[[0, 1]], []]);
});

test("a credit counts at the run's end, with a note, where usage was stated only then", () => {
  const report = reportOf(climbing(4, [1], { credits: [{ turn: 1, tokens: 0, knownCostUsd: 0, activeMs: 5 }] }));
  expect(pairs(report.groups[0])).toEqual([
    [0, 0],
    [100, 0],
    [200, 0],
    [400, 0.5],
  ]);
  expect(report.groups[0].turnCurve[1]).toMatchObject({ turns: 1, progress: 0.5 });
  expect(renderReport(report, 'markdown')).toContain('In 1 run of react model-a at L2, what had been spent');
});

describe('at the budget', () => {
  const stopped = climbing(10, [2], { outcome: 'budget' });

  test.each([
    ['still rising', climbing(9, [1, 9]), { amount: 10, gain: 0.25, rising: true }],
    ['flat', climbing(5, [1, 5]), { amount: 10, gain: 0, rising: false }],
  ])('a curve is %s', (verdict, other, turns) => {
    const report = reportOf(stopped, other);
    expect(report.groups[0].curves).toMatchObject({ stoppedRuns: 1, atBudget: { turns } });
    expect(renderReport(report, 'terminal')).toMatch(new RegExp(`turns +${verdict} +1/2 +10 `));
    expect(renderReport(report, 'csv')).toContain('atBudget,turns');
  });

  test('nothing is said to rise where no budget stopped a run', () => {
    const report = reportOf(climbing(10, [10]));
    expect(report.groups[0].curves.atBudget.turns).toBeNull();
    expect(renderReport(report, 'terminal')).toContain('No run was stopped by a budget');
  });
});

test.each(REPORT_FORMATS)('the %s report has the curves, with intervals', (format) => {
  const expected = {
    terminal: /tokens +800 +25\.0% \(0 to 100\) +50\.0% \(0 to 100\) +75\.0% \(0 to 100\)/,
    markdown: /## Progress against cost.*0\.0600 \| +75\.0% \| 0\.0 to 100\.0/s,
    latex: /Progress against time.*6\.0 & 75\.0\\% & 0\.0 to 100\.0/s,
    csv: /curve,tokens,.*,600,0\.75,0,1,hoeffding/,
  };
  expect(renderReport(reportOf(climbing(3, [1, 3]), climbing(8, [6])), format)).toMatch(expected[format]);
});

test('a few ranges with many rollouts get a narrow interval, which says what it covers', () => {
  const runs = Array.from({ length: 100 }, (_, i) =>
    runRecord({ chain: i % 2, ...climbing(4, i % 5 ? [1, 2] : []), settings: { rollout: i + 1 } }),
  );
  const report = buildReport(runs);
  const { intervals, curves, tokenCurve } = report.groups[0];
  const { low, high } = intervals.endToEnd.overRollouts;
  expect([low.toFixed(2), high.toFixed(2), curves.interval]).toEqual(['0.71', '0.87', 'overRollouts']);
  expect(tokenCurve.at(-1).low).toBeCloseTo(low, 12);
  expect(renderReport(report, 'markdown')).toContain('They say nothing of any other range');
  expect(groupOf(climbing(1, [])).intervals.endToEnd.overRollouts).toBeNull();
});

test("a new run's record holds what had been spent at each credit, without waits", () => {
  const tally = new EventTally();
  const bodies = [
    { type: 'task', turn: 0, text: '' },
    said(1, '', { tokens: 30 }),
    { type: 'wait', turn: 1, reason: '', durationMs: 1500 },
    { type: 'credit', turn: 1, slot: 'a', offPath: false },
    said(2, '', { tokens: 50 }),
  ];
  for (const [i, event] of logOf(bodies).entries()) tally.add({ ...event, atMs: 100 + 1000 * i });
  expect(tally.totals.credits).toEqual([{ turn: 1, tokens: 30, knownCostUsd: 0, activeMs: 1500 }]);
});

describe('runs of the released version', () => {
  const released = (): string => {
    const folder = writtenFolder({});
    cpSync('test/stored/format-1', folder, { recursive: true });
    return folder;
  };
  const react = async (folder: string) =>
    (await workspaceReport(Workspace.open(folder), {})).groups.find(({ agent }) => agent === 'react');

  test('get their curves from their trajectories', async () => {
    const folder = released();
    const { tokenCurve, turnCurve, timeCurve, curves } = await react(folder);
    const step = tokenCurve.find(({ progress }) => progress > 0);
    expect([step.tokens, tokenCurve.at(-1).tokens, curves.unplacedRuns]).toEqual([2770, 3621, 0]);
    expect(turnCurve.find(({ progress }) => progress > 0)).toMatchObject({ turns: 4, progress: 0.5 });
    expect(timeCurve.find(({ progress }) => progress > 0).activeMs).toBe(1725 - 114);
    expect(existsSync(join(folder, '.cache'))).toBe(false);
  });

  test('keep their score when a trajectory is garbled', async () => {
    const folder = released();
    writeFileSync(join(folder, 'trajectories/run-f22c9568438a/1.jsonl'), '{"type":"model"}\nnull\n');
    const { tokenCurve, curves } = await react(folder);
    expect([tokenCurve.at(-2).progress, tokenCurve.at(-1).progress, curves.unplacedRuns]).toEqual([0, 0.5, 1]);
  });

  test('are read once where there are many, and again if the cache is damaged', async () => {
    const { folder, runs } = await Workspace.create(writtenFolder({}));
    const log = logOf([said(1, '', { tokens: 70 }), { type: 'credit', turn: 1, slot: 'slot-0', offPath: false }]);
    mkdirSync(runs.folder, { recursive: true });
    for (const run of runsOnChains(WORTH_CACHING, () => ({ depths: [1] }))) {
      writeFileSync(runs.pathOf(run.id), JSON.stringify(run));
      mkdirSync(join(folder, 'trajectories', run.id), { recursive: true });
      writeFileSync(
        join(folder, 'trajectories', run.id, '1.jsonl'),
        log.map((one) => `${JSON.stringify(one)}\n`).join(''),
      );
    }
    expect(pairs(await react(folder))[1]).toEqual([70, 1]);
    writeFileSync(join(folder, '.cache/credits.json'), '[[');
    expect(pairs(await react(folder))[1]).toEqual([70, 1]);
    rmSync(join(folder, 'trajectories'), { recursive: true });
    expect(pairs(await react(folder))[1]).toEqual([70, 1]);
  });
});

test('the notes warn that a stopping rule is not allowed for', () => {
  const group = groupOf(climbing(3, [1, 3]));
  expect(curveNotes([group]).join()).not.toContain('stopping rule');
  expect(curveNotes([{ ...group, stop: { runs: 1 } }]).join()).toContain('approximate under a stopping rule');
});
