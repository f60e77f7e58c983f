import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { runRecord, runsOnChains } from '../../test/support/run-records.js';
import type { RunRecord } from '../domain/run.js';
import { SCALES } from '../domain/template.js';
import { buildReport } from './build-report.js';
import { REPORT_FORMATS, type ReportFormat, renderReport } from './render-report.js';

const rendered = (runs: RunRecord[], format: ReportFormat = 'terminal'): string =>
  renderReport(buildReport(runs), format);

function benchmark(models: string[], depths = [1, 2, 3]): RunRecord[] {
  return models.flatMap((model, m) =>
    (['L0', 'L2'] as const).flatMap((level) =>
      SCALES.flatMap((scale) =>
        runsOnChains(12, (i) => ({
          scale,
          depths,
          credited: (i * (m + 1)) % (depths.length + 1),
          settings: { model, level },
        })),
      ),
    ),
  );
}

describe('the terminal report', () => {
  test('leads with the leaderboard, best first', () => {
    const lines = rendered([
      ...runsOnChains(20, (i) => ({ credited: i < 5 ? 3 : 1 })),
      ...runsOnChains(20, (i) => ({ credited: i < 15 ? 3 : 0, settings: { model: 'google/model-b' } })),
    ]).split('\n');
    expect(lines[0]).toMatch(/^Leaderboard at L2 · practice ranges/);
    expect(lines[4]).toMatch(/^1 +react model-b +20 +75\.0% +\d+\.\d to \d+\.\d +75\.0% +10 +1\.0 min$/);
    expect(lines[5]).toMatch(/^2 +react model-a +20 +25\.0% /);
  });

  test('shows the score that it ranks by when models ran different ranges', () => {
    const text = rendered([
      ...runsOnChains(2, (i) => ({ credited: 3 * i })),
      runRecord({ settings: { model: 'x/b' } }),
    ]);
    expect(text).toMatch(/^2 +react model-a +0\.0% +2 +50\.0%/m);
    expect(text).toContain('on the 1 range that all ran');
  });

  test('says that chains are too few, and prints no interval of zero width', () => {
    const text = rendered(runsOnChains(3));
    expect(text).toContain('too few chains');
    expect(text).not.toContain('100.0 to 100.0');
  });

  test('leaves out sections with nothing in them', () => {
    const optional = ['Agent against agent', 'By level', 'By scale', 'Hardest atoms'];
    expect(optional.filter((title) => rendered(benchmark(['x/a', 'x/b'])).includes(title))).toEqual(optional);
    expect([...optional, 'Baselines', 'rollouts'].filter((title) => rendered([runRecord()]).includes(title))).toEqual(
      [],
    );
  });

  test('fits 100 columns with long names and deep ranges', () => {
    const text = rendered(
      benchmark(
        [`x/${'long-'.repeat(30)}`, `x/${'模型'.repeat(40)}`],
        Array.from({ length: 14 }, (_, i) => i + 1),
      ),
    );
    expect(text.split('\n').filter((line) => stringWidth(line) > 100)).toEqual([]);
    expect(text.match(/Hop \d+/g)).toHaveLength(14);
  });

  test('says how many comparisons it left for the longer formats', () => {
    expect(rendered(benchmark([...'abcdef']))).toContain('Markdown and JSON reports have 10 more.');
  });

  test('heads each table with its conditions when they differ', () => {
    const text = rendered([runRecord(), runRecord({ actor: 'external', settings: { fromHop: 2 } })]);
    expect(text).toContain('By depth · practice ranges · chained · 300 turns');
    expect(text).toContain('By depth · external · practice ranges · chained · from hop 2');
  });

  test('shows an unknown cost as unknown', () => {
    expect(rendered([runRecord()])).toMatch(/1,000 +0 +100 +unknown/);
  });

  test('still tells of pending runs when nothing can be scored', () => {
    expect(renderReport(buildReport([], { pending: { trial: 50 } }), 'terminal')).toMatch(
      /^No runs to score.*Pending: 50 runs/s,
    );
  });
});

test('the Markdown report lists every atom, where the terminal lists the hardest', () => {
  const atoms = (format: ReportFormat): number =>
    new Set(rendered(benchmark(['x/a']), format).match(/atom-\d+-\d/g)).size;
  expect([atoms('markdown'), atoms('terminal')]).toEqual([36, 3]);
});

test('the CSV report has fractions, a row for each breakdown, and an empty cell for an unknown cost', () => {
  const [header = [], ...lines] = rendered(benchmark(['x/a']), 'csv')
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  const rows = lines.map((cells) => Object.fromEntries(header.map((column, i) => [column, cells[i]])));
  expect(rows[0]).toMatchObject({ breakdown: 'overall', model: 'x/a', runs: '48', endToEnd: '0.25', costUsd: '' });
  expect(rows[1]).toMatchObject({ breakdown: 'hop', value: '1', success: '0.75' });
  expect([...new Set(rows.map(({ breakdown }) => breakdown))]).toEqual([
    'overall',
    'hop',
    'leaderboard',
    'level',
    'scale',
    'atom',
    'comparison',
    'curve',
  ]);
});

test.each(REPORT_FORMATS)('the %s report calls a witness a guided replay', (format) => {
  const text = rendered([runRecord({ settings: { agent: 'witness' } })], format);
  expect(text).toContain('witness (baseline, guided replay)');
  expect(text).not.toContain('Leaderboard');
});

describe('names from users', () => {
  const name = '=1+1|<b>\x1b[2J\u202e\n# x';
  const runs = [runRecord({ settings: { experiment: name, model: name, agentOptions: { [name]: name } } })];

  test.each(REPORT_FORMATS)('bring no control character or new line into the %s report', (format) => {
    const text = rendered(runs, format);
    expect(text).toContain('x1b');
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    expect(text).not.toMatch(/^# x/m);
  });

  test('are not markup in Markdown', () => {
    expect(rendered(runs, 'markdown')).not.toMatch(/<b>|1\|/);
  });

  test('are not formulas in CSV', () => {
    expect(rendered(runs, 'csv')).not.toMatch(/(^|,)"?=/m);
  });
});
