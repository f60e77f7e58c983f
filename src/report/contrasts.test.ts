import { expect, test } from 'vitest';
import { type RunSketch, runRecord, runsOnChains } from '../../test/support/run-records.js';
import { Budgets } from '../domain/run.js';
import { buildReport } from './build-report.js';
import { renderReport } from './render-report.js';

function alone(atom: string, credited: number, settings: RunSketch['settings'], humanPassRate?: number) {
  const run = runRecord({
    chain: atom.length,
    depths: [1],
    atoms: [atom],
    credited,
    settings,
    range: { scenario: 'single' },
  });
  return { ...run, objectives: run.objectives.map((objective) => ({ ...objective, humanPassRate })) };
}

test('each single target has the number of models that solved it, easiest for people first', () => {
  const report = buildReport([
    alone('tough', 1, { model: 'x/a' }, 0.2),
    alone('tough', 1, { model: 'x/a', agent: 'phased' }, 0.2),
    alone('tough', 0, { model: 'x/b' }, 0.2),
    alone('tough', 1, { agent: 'witness' }, 0.2),
    alone('easy', 1, { model: 'x/a' }, 0.9),
    alone('easy', 0, { model: 'x/b' }, 0.9),
    alone('easy', 1, { model: 'x/b', rollout: 2 }, 0.9),
    runRecord({ atoms: ['tough', 'b', 'c'], settings: { model: 'x/c' } }),
  ]);
  expect(renderReport(report, 'terminal')).toMatch(/easy +90\.0% +2\/2\ntough +20\.0% +1\/2\n/);
  expect(renderReport(report, 'csv')).toMatch(/solvers,tough,.*,2,1,x\/a/);
});

test('a target is set against itself blended, for the same model, whatever the turns', () => {
  const budgets = Budgets.parse({ maxTurns: 80 });
  const blended = (i: number, model: string) =>
    runRecord({
      ...{ chain: 9, depths: [1, 1], atoms: ['shop', 'other'], credited: i < 3 ? [0] : [1] },
      ...{ range: { scenario: 'blended' }, settings: { rollout: i + 1, model } },
    });
  const tens = Array.from({ length: 10 }, (_, i) => i);
  const report = buildReport([
    ...tens.map((i) => alone('shop', Number(i < 9), { rollout: i + 1, budgets })),
    ...tens.flatMap((i) => [blended(i, 'openai/model-a'), blended(i, 'x/b')]),
  ]);
  expect(report.blending).toHaveLength(1);
  // Newcombe's 1998 paper has 9/10 against 3/10 as an example: 0.1705 to 0.8090.
  expect(renderReport(report, 'markdown')).toMatch(
    /80 vs 300 \| shop +\| +9\/10 \| +3\/10 \| +-60\.0 \| -80\.9 to -17\.1 /,
  );
});

test("a scaffold's overhead is taken on shared, metered ranges with the same model", () => {
  const spending = (inputTokens: number, more = {}) => ({
    inputTokens,
    cachedInputTokens: 0,
    outputTokens: 0,
    ...more,
  });
  const report = buildReport([
    ...runsOnChains(15, (i) => ({ usage: spending(i < 12 ? 1000 : 9e9) })),
    ...runsOnChains(13, (i) => ({
      settings: { agent: 'phased' },
      usage: i < 12 ? spending(i % 2 ? 1180 : 1380) : spending(5, { unmeteredReplies: 1 }),
    })),
    ...runsOnChains(12, () => ({ settings: { model: 'x/b' } })),
  ]);
  const [{ overChains }] = report.tokenOverheads;
  expect(report.tokenOverheads).toMatchObject([{ pairs: 12, overhead: expect.closeTo(0.28) }]);
  expect([overChains.low > 0.2, overChains.low < 0.28, overChains.high > 0.28, overChains.high < 0.36]).not.toContain(
    false,
  );
  expect(renderReport(report, 'terminal')).toMatch(/phased model-a +react model-a +L2 +12 +1,280 +1,000 +\+28\.0%/);
});
