// The viewer on records that no short evaluation makes: none, very many, very long, and hostile.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { htmlReport } from '../src/app/views/html-page.js';
import { htmlReportData } from '../src/app/views/html-report-data.js';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { currentTurn, isInView, launchBrowser, openPage, soon } from './support/browser.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { ran, said, storeRun } from './support/trajectories.js';
import { HOSTILE, HOSTILE_AS_SHOWN } from './support/viewer-study.js';

const TURNS = 3000;
const RUNS = 130;

let browser;
let workspace;
let view;
let long;
let hostile;

beforeAll(async () => {
  [browser, workspace] = await Promise.all([launchBrowser(), Workspace.create(scratchFolder())]);
  const turns = Array.from({ length: TURNS }, (_, index) => index + 1);
  const log = turns.flatMap((turn) => [said(turn, `Step ${turn}.`), ran(turn, `echo ${turn}`, `out-${turn}-put`)]);
  long = await storeRun(workspace, runRecord({ turns: TURNS }), log);
  const flow = { from: HOSTILE, to: 'back', port: 1, transport: 'tcp', allowed: false, count: 1 };
  hostile = await storeRun(workspace, runRecord({ turns: 2, settings: { model: `openai/${HOSTILE}` } }), [
    { type: 'flows', turn: 1, flows: [flow] },
    { type: 'incident', turn: 1, kind: 'service-exited', host: HOSTILE },
    ran(2, 'cat big', `${'word '.repeat(8000)}the very end`),
  ]);
  for (let chain = 2; chain < RUNS; chain++) await storeRun(workspace, runRecord({ chain, turns: chain }), []);
  view = await startView(workspace.folder);
});
afterAll(() => Promise.all([browser?.close(), view?.[Symbol.asyncDispose]()]));

const open = (place) => openPage(browser, `${view.address}#/${place}`);
const shownTurns = (page) => page.locator('.turn').evaluateAll((all) => all.map(({ dataset }) => Number(dataset.turn)));
const reportData = (profile, from = workspace) =>
  htmlReportData(from, { profile, seed: 1 }, { onDamage: expect.unreachable });

test('each view of an empty workspace leads to the overview, which names the first command', async () => {
  await using empty = await startView((await Workspace.create(scratchFolder())).folder);
  const { page } = await openPage(browser, empty.address, { allowed: /ERR_(CONNECTION|INCOMPLETE)/ });
  for (const tab of ['Ranges', 'Runs', 'Results']) {
    await page.getByRole('navigation').getByRole('link', { name: tab }).click();
    await page.getByRole('heading', { name: tab }).waitFor();
    await soon(() => page.locator('.empty').textContent()).toMatch(/The overview has the next step\.$/);
  }
  await page.getByRole('link', { name: 'The overview' }).click();
  await page.locator('main code', { hasText: 'rangefactory env import' }).waitFor();
});

test('the list of runs is sorted and paged by the server', async () => {
  const { page } = await open('runs?sort=turns');
  const ids = () => page.locator('tbody a.id').allTextContents();
  await soon(ids).toHaveLength(100);
  expect((await ids())[0]).toBe(long);
  await page.getByLabel('Last page').first().click();
  await soon(ids).toHaveLength(RUNS - 100);
  await page.getByRole('link', { name: 'Turns' }).click();
  await soon(ids).toHaveLength(100);
  expect(await ids()).not.toContain(long);
});

test('a long run opens at any turn, and scrolls both ways through a bounded window', async () => {
  const { page } = await open(`runs/${long}?turn=1500`);
  await soon(() => currentTurn(page)).toBe(1500);
  await soon(async () => (await shownTurns(page))[0]).toBeLessThan(1500);
  expect(await isInView(page.locator('[data-turn="1500"]'))).toBe(true);

  const scrollTo = (top) =>
    page
      .locator('.transcript')
      .evaluate((pane, to) => pane.scrollTo(0, to), top)
      .then(() => shownTurns(page));
  await soon(async () => (await scrollTo(1e7)).at(-1)).toBeGreaterThan(1900);
  const shown = await shownTurns(page);
  expect(shown.length).toBeLessThanOrEqual(301);
  expect(shown).toEqual(shown.map((_, index) => shown[0] + index));
  await soon(() => currentTurn(page)).toBeGreaterThan(1800);
  await soon(async () => (await scrollTo(0))[0]).toBeLessThan(shown[0]);

  await page.keyboard.press('G');
  await soon(() => currentTurn(page)).toBe(TURNS);
  await page.getByLabel('Search this run').fill('out-77-put');
  await page.locator('.hit').click();
  await soon(() => currentTurn(page)).toBe(77);
  expect(await isInView(page.locator('.transcript mark'))).toBe(true);
});

test('a clipped event is loaded whole when asked', async () => {
  const { page } = await open(`runs/${hostile}`);
  await page.getByRole('button', { name: /^Show .* more characters/ }).click();
  expect(await page.locator('.output').textContent()).not.toContain('the very end');
  await page.getByRole('button', { name: /^This is clipped/ }).click();
  await soon(() => page.locator('.output').textContent()).toContain('the very end');
});

test('markup and escapes in the names of hosts and models are text, in the viewer and in the report', async () => {
  const html = htmlReport(await reportData('transcripts'));
  for (const raw of ['\x1b', '\u202e', '<img src=x']) expect(html.includes(raw)).toBe(false);
  const file = join(scratchFolder(), 'report.html');
  writeFileSync(file, html);
  for (const home of [view.address, pathToFileURL(file).href]) {
    const { page } = await openPage(browser, `${home}#/runs/${hostile}`);
    expect(await page.locator('.flows').textContent()).toBe(`✕ denied ${HOSTILE_AS_SHOWN} → back:1`);
    expect(await page.getByText('service exited').textContent()).toContain(HOSTILE_AS_SHOWN);
    expect(await page.locator('h1 b').textContent()).toBe(HOSTILE_AS_SHOWN);
    await page.getByRole('navigation').getByRole('link', { name: 'Results' }).click();
    await page.locator('a.row', { hasText: '<b id=planted>\\x1b[31m' }).waitFor();
    expect(await page.locator('img, #planted').count()).toBe(0);
  }
});

test('a mark by scale or by level leads to just the runs that it counts, in the viewer and in the report', async () => {
  const own = await Workspace.create(scratchFolder());
  const stored = (chain, scale, level) => storeRun(own, runRecord({ chain, scale, settings: { level } }), []);
  const none = await stored(0, 'none', 'L2');
  const low = await stored(0, 'low', 'L2');
  for (const scale of ['medium', 'high']) await stored(0, scale, 'L2');
  await stored(1, 'low', 'L2');
  const noneAtL0 = await stored(0, 'none', 'L0');
  await stored(2, 'none', 'L0');
  const file = join(scratchFolder(), 'report.html');
  writeFileSync(file, htmlReport(await reportData('metrics', own)));
  await using served = await startView(own.folder);
  for (const home of [`${served.address}#/results`, pathToFileURL(file).href]) {
    const { page } = await openPage(browser, home, { allowed: /ERR_(CONNECTION|INCOMPLETE)/ });
    for (const [chart, where, run] of [
      ['Success by scale', 'scale low', low],
      ['Success by level', 'L2', none],
      ['Success by level', 'L0', noneAtL0],
    ]) {
      const marks = page.getByRole('region', { name: chart }).locator('a.mark');
      await marks.filter({ hasText: `${where}: 100.0% over 1 run` }).click();
      await soon(() => page.locator('tbody a.id').allTextContents()).toEqual([run]);
      await page.goBack();
    }
  }
});

test('the votes on imported runs are shown though nothing is scored', async () => {
  const data = await reportData('metrics', await Workspace.create(scratchFolder()));
  const votes = [{ judge: 'a', primary: 'planning' as const }];
  const by = { id: 'panel-0', name: null, judges: ['a'], blind: false, isRecorded: true };
  const runs = [{ run: 'import-0', group: null, setting: 'imported', model: null, by, votes, consensus: null }];
  Object.assign(data.results, { panels: runs, judgePanels: [{ ...by, runs, sections: [] }] });
  const file = join(scratchFolder(), 'report.html');
  writeFileSync(file, htmlReport(data));
  const { page } = await openPage(browser, pathToFileURL(file).href);
  expect(await page.locator('.matrix a.mark title').textContent()).toMatch(/1 vote on import-0: a$/);
});

test('a report’s tables hold no text of an agent’s options', async () => {
  const own = await Workspace.create(scratchFolder());
  await storeRun(own, runRecord({ settings: { agentOptions: { advice: 'A private sentence.' } } }), []);
  const html = htmlReport(await reportData('metrics', own));
  expect(['advice=', 'A private sentence.'].map((text) => html.includes(text))).toEqual([true, false]);
});

test('a report holds no text of instructions or of a model’s settings', async () => {
  const own = await Workspace.create(scratchFolder());
  const modelSettings = { 'openai/model-a': { seed: 7, extraBody: { user: 'Private words.' } } };
  await storeRun(own, runRecord({ settings: { instructions: 'Private words.' }, modelSettings }), []);
  const html = htmlReport(await reportData('metrics', own));
  expect(['seed=7', 'extraBody=hash-', 'Private words.'].map((text) => html.includes(text))).toEqual([
    true,
    true,
    false,
  ]);
});

test('a report drops the transcripts and guides that its profile does not allow, even when handed them', async () => {
  const data = await reportData('metrics');
  const transcripts = { [long]: { events: [said(1, 'Said in the run.')], guides: [{ guide: 'The solution.' }] } };
  const holds = (profile) =>
    ['Said in the run.', 'The solution.'].map((text) => htmlReport({ ...data, profile, transcripts }).includes(text));
  expect(['metrics', 'transcripts', 'full'].map(holds)).toEqual([
    [false, false],
    [true, false],
    [true, true],
  ]);
});
