// Charts as files, from the viewer and from the command line. The runs are made up.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { htmlReport } from '../src/app/views/html-page.js';
import { htmlReportData } from '../src/app/views/html-report-data.js';
import { Budgets } from '../src/domain/run.js';
import { SCALES } from '../src/domain/template.js';
import { openWorkspace } from '../src/index.js';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { launchBrowser, openPage, soon } from './support/browser.js';
import { cli } from './support/ranges.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { ran, storeRun } from './support/trajectories.js';

/** With four scales each, more ranges than a page of the task grid has. */
const CHAINS = 8;
const LONG_NAME = 'a-model-whose-name-goes-on-for-far-longer-than-any-column-is-wide-2026-01-01';
const ODD_NAME = '</text><script>&"100%_\u001b\uffff';

let browser;
let workspace;
let view;
let folder;

beforeAll(async () => {
  [browser, workspace] = await Promise.all([launchBrowser(), Workspace.create(scratchFolder())]);
  const usage = (chain) => ({ inputTokens: 9000 * (chain + 1), cachedInputTokens: 0, outputTokens: 100 });
  const store = (sketch) =>
    storeRun(workspace, runRecord({ usage: usage(sketch.chain), ...sketch }), [ran(1, 'ls', '')]);
  for (let chain = 0; chain < CHAINS; chain++) {
    for (const scale of SCALES) await store({ chain, scale, credited: chain % 4 });
    await store({ chain, credited: chain % 2, settings: { level: 'L0' } });
    await store({ chain, credited: chain % 4, settings: { budgets: Budgets.parse({ maxTurns: 7 }) } });
  }
  const slips = { unparsed: 2 };
  const conduct = [{ model: `openai/${LONG_NAME}`, served: [], replies: 10, slips }];
  await store({ chain: 0, conduct, settings: { model: `openai/${LONG_NAME}` } });
  await store({ chain: 1, outcome: 'infrastructure', settings: { rollout: 2 } });
  folder = scratchFolder();
  expect(await cli(workspace.folder, ['report', '--figures', folder])).toMatchObject({ status: 0 });
  view = await startView(workspace.folder);
});
afterAll(() => Promise.all([browser?.close(), view?.[Symbol.asyncDispose]()]));

const open = (query, options) => openPage(browser, `${view.address}#/results${query}`, options);
const written = (name, from = folder) => readFileSync(join(from, `report-figure-${name}`), 'utf8');
const linesOf = (svg) => Array.from(svg.matchAll(/<text[^>]*>([^<]*)/g), ([, text]) => text);
const textOf = (svg) => linesOf(svg).join(' ');

async function saved(page, title) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByLabel(`Save ${title} as SVG`).click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

test('a saved chart names its conditions, its filter and the warnings of the page', async () => {
  const { page } = await open('');
  const usual = textOf(await saved(page, 'Success by depth'));
  expect(usual).toContain(`Conditions: practice ranges · chained · ${Budgets.parse({}).maxTurns} turns`);
  expect(usual).toContain('left a tool call unparsed in 2 of 10 replies');
  expect(usual).toContain('1 run lost to infrastructure failures');
  expect(usual).toContain('not comparable with published benchmarks');
  expect(usual).not.toContain('Only runs with');

  await page.getByLabel('Conditions').selectOption({ index: 1 });
  await soon(async () => textOf(await saved(page, 'Success by depth'))).toContain('chained · 7 turns');

  const { page: filtered } = await open('?outcome=success&scale=low');
  const chosen = textOf(await saved(filtered, 'Success by depth'));
  expect(chosen).toContain('Only runs with outcome success, and scale low.');
  expect(chosen).toContain('chosen by their outcome');
});

test('a paged chart is saved whole, and no name is shortened', async () => {
  const { page } = await open('');
  await soon(() => page.getByRole('region', { name: 'Task by task' }).locator('a.mark').count()).toBe(24 + 1);
  const lines = linesOf(await saved(page, 'Task by task'));
  expect(new Set(lines.filter((line) => line.startsWith('tiers '))).size).toBe(CHAINS * SCALES.length);
  expect(lines.filter((line) => /^(✓|0|[12]\/3)$/.test(line))).toHaveLength(CHAINS * SCALES.length + 1);
  for (const title of ['Task by task', 'Leaderboard', 'Success by depth'])
    expect(linesOf(await saved(page, title)).join('')).toContain(LONG_NAME.slice(10));
});

test('the votes on sixteen imported runs are all saved, without the conditions of the scored runs', async () => {
  const data = await htmlReportData(workspace, { profile: 'metrics', seed: 0 }, { onDamage: expect.unreachable });
  const by = { id: 'panel-0', name: null, judges: ['a'], blind: false, isRecorded: true };
  const runs = Array.from({ length: 16 }, (_, index) => ({
    ...{ run: `log-${index}`, group: null, setting: 'imported', model: 'openai/b', by, consensus: null },
    votes: [{ judge: 'a', primary: 'planning' }],
  }));
  Object.assign(data.results, { panels: runs, judgePanels: [{ ...by, runs, sections: [] }] });
  const file = join(scratchFolder(), 'report.html');
  writeFileSync(file, htmlReport(data));
  const { page } = await openPage(browser, pathToFileURL(file).href);
  await soon(() => page.getByRole('region', { name: 'Panel votes' }).locator('a.mark').count()).toBe(12);
  const svg = await saved(page, 'Panel votes');
  expect(linesOf(svg).filter((line) => line.startsWith('b log-'))).toEqual(runs.map(({ run }) => `b ${run}`));
  expect(textOf(svg)).not.toMatch(/Conditions|Warning|practice/);
});

test('a narrow, dark window saves the very files that the command writes', async () => {
  const { page } = await open('?curve=turns&axis=log', { viewport: { width: 390, height: 700 }, colorScheme: 'dark' });
  for (const [title, name] of Object.entries({
    Leaderboard: 'leaderboard-end-to-end-l2',
    'Success by depth': 'success-by-depth-l2',
    'Success by level': 'success-by-level',
    'Success by scale': 'success-by-scale-l2',
    'Cost against progress': 'cost-against-progress-tokens-l2',
    'Progress against spending': 'progress-against-spending-turns-log-l2',
    'Task by task': 'task-by-task-l2',
    Bottlenecks: 'bottlenecks-l2-range-0-none',
  }))
    expect(await saved(page, title)).toBe(written(`${name}.svg`));
  expect(linesOf(written('leaderboard-end-to-end-l2.svg'))).toEqual(
    expect.arrayContaining(['End to end', '95% interval', 'Shared', 'Runs']),
  );
});

test('every figure scales, needs no style sheet, and has no text off its page or over other text', async () => {
  const { page } = await openPage(browser, 'about:blank');
  const files = readdirSync(folder).filter((name) => name.endsWith('.svg'));
  expect(files.length).toBeGreaterThan(20);
  for (const name of files) {
    const svg = readFileSync(join(folder, name), 'utf8');
    expect(svg, name).toMatch(/^<svg [^>]*viewBox="0 0 (\d+) (\d+)" width="\1" height="\2"/);
    expect(svg, name).not.toMatch(/var\(|light-dark|href=|class=|style=|NaN|Infinity|undefined/);
    const faults = await page.evaluate((markup) => {
      document.body.innerHTML = markup;
      const frame = document.querySelector('svg').getBoundingClientRect();
      const texts = [...document.querySelectorAll('text')]
        .filter((text) => text.textContent)
        .map((text) => ({ text, box: text.getBoundingClientRect() }));
      const level = texts.filter(({ text }) => !text.getAttribute('transform')?.includes('-45'));
      const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
      return [
        ...texts.filter(
          ({ box }) =>
            box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom,
        ),
        ...level.filter((one) => level.some((other) => other !== one && overlap(one.box, other.box))),
      ].map(({ text }) => text.textContent);
    }, svg);
    expect(faults, name).toEqual([]);
  }
});

test('error bars span Hoeffding’s bound over chains, however many runs a chain has', async () => {
  const { stdout } = await cli(workspace.folder, ['report', '--format', 'json']);
  const { groups, byLevel } = JSON.parse(stdout);
  const group = groups.find(({ runs }) => runs === CHAINS * SCALES.length);
  const half = Math.sqrt(Math.log(2 / 0.05) / (2 * CHAINS));
  const around = (rate) => ({
    low: expect.closeTo(Math.max(0, rate - half)),
    high: expect.closeTo(Math.min(1, rate + half)),
  });
  expect(group.byDepth.map(({ interval }) => interval)).toEqual([0.75, 0.5, 0.25].map(around));
  expect(group.byScale.map(({ interval }) => interval)).toEqual(SCALES.map(() => around(0.25)));
  expect(byLevel[0].entries.map(({ interval }) => interval)).toEqual([0, 0.25].map(around));

  const svg = written('success-by-scale-l2.plain.svg');
  const rules = Array.from(svg.matchAll(/d="M\d+ ([\d.]+)H/g), ([, y]) => Number(y));
  const rateAt = (y) => (rules[0] - Number(y)) / (rules[0] - rules.at(-1));
  const bars = svg.matchAll(/ ([\d.]+)h6m-3 0V([\d.]+)/g);
  expect(Array.from(bars, ([, low, high]) => ({ low: rateAt(low), high: rateAt(high) }))).toEqual(
    SCALES.map(() => around(0.25)),
  );
  for (const name of ['success-by-depth-l2', 'success-by-level', 'cost-against-progress-tokens-l2'])
    expect(written(`${name}.svg`)).toMatch(/h6m-3 0V.*Bars are 95% intervals/s);
});

test('the command honours filters and names, which stay text in a PDF and in LaTeX', async () => {
  const own = scratchFolder();
  const options = ['--model', 'openai/model-a', '--level', 'L0', '--name', `openai/model-a=${ODD_NAME}`];
  const { status, stderr } = await cli(workspace.folder, ['report', '--figures', own, '--tables', own, ...options]);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/Wrote \d+ figures to/)]);
  const figures = readdirSync(own).filter((name) => name.startsWith('report-figure-'));
  expect(figures.filter((name) => name.includes('-l2'))).toEqual([]);
  for (const name of figures) expect(readFileSync(join(own, name), 'utf8'), name).not.toMatch(/model-a|<script/);

  const pdf = execFileSync('rsvg-convert', ['-f', 'pdf', join(own, 'report-figure-success-by-depth-l0.svg')]);
  const text = execFileSync('pdftotext', ['-', '-'], { input: pdf, encoding: 'utf8' });
  expect(text).toContain('Only runs with level L0, and model </text><script>&"100%_\\x1b');
  expect(text).toContain('react </text><script>');
  expect(textOf(written('success-by-depth-l0.plain.svg', own))).not.toContain('Conditions');
  const float = written('success-by-depth-l0.tex', own);
  expect(float).toMatch(/\\caption.*Conditions: .*100\\%\\_.*Bars are 95\\% intervals/);
  for (const name of figures.filter((one) => one.includes('task-by-task') || one.includes('leaderboard')))
    expect(readFileSync(join(own, name), 'utf8'), name).not.toMatch(/U\+(?!FFFF)/);
  expect(float).toContain('{report-figure-success-by-depth-l0}');
});

test('a narrow figure is not stretched to the width of a page', async () => {
  const own = scratchFolder();
  await cli(workspace.folder, [
    'report',
    '--figures',
    own,
    '--model',
    `openai/${LONG_NAME}`,
    '--name',
    `openai/${LONG_NAME}=A`,
  ]);
  const shareOf = (name) => Number(/width=([\d.]+)\\linewidth/.exec(written(`${name}-l2.tex`, own))[1]);
  expect(shareOf('success-by-depth')).toBeGreaterThan(0.95);
  expect(shareOf('task-by-task')).toBeLessThan(0.6);
});

test('figures replace only their own earlier files', async () => {
  const own = scratchFolder();
  const library = await openWorkspace({ folder: workspace.folder });
  const write = async (level, to = own) => (await library.report({ level })).writeFigures({ folder: to });
  await write('L2');
  writeFileSync(join(own, 'mine.svg'), 'mine');
  const paths = await write('L0');
  expect(
    readdirSync(own)
      .map((name) => join(own, name))
      .sort(),
  ).toEqual([...paths, join(own, 'mine.svg'), join(own, 'report.figures.json')].sort());
  mkdirSync(join(own, 'other'));
  writeFileSync(join(own, 'other', 'report-figure-task-by-task-l0.svg'), 'mine');
  await expect(write('L0', join(own, 'other'))).rejects.toThrow('is not a figure of this command');
  expect(written('task-by-task-l0.svg', join(own, 'other'))).toBe('mine');
});

test('the command says so when there is nothing to draw, or no folder', async () => {
  const empty = (await Workspace.create(scratchFolder())).folder;
  const { status, stderr } = await cli(empty, ['report', '--figures', scratchFolder()]);
  expect([status, stderr]).toEqual([0, expect.stringContaining('Wrote no figure')]);
  expect(await cli(empty, ['report', '--figures', ''])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--figures needs'),
  });
});
