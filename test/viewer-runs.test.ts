// The list of runs, a run's page and two runs side by side, on runs that went oddly and on damaged files.
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { htmlReport } from '../src/app/views/html-page.js';
import { htmlReportData } from '../src/app/views/html-report-data.js';
import { logDamage } from '../src/app/views/log-damage.js';
import { EventLog } from '../src/workspace/event-log.js';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { launchBrowser, openPage, soon } from './support/browser.js';
import { inspectLog, inspectSample, MESSAGES } from './support/logs.js';
import { cli, writeFiles } from './support/ranges.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { storeRun } from './support/trajectories.js';
import { writtenRuns } from './support/written-runs.js';

const OUTCOMES = { gave_up: 40, budget: 20, context_overflow: 5, success: 10 };

let browser;
let view;
let workspace;
let range;
let runs;
let report;

const logOf = (id) => `trajectories/${id}/1.jsonl`;

beforeAll(async () => {
  [browser, { workspace, range, runs }] = await Promise.all([launchBrowser(), writtenRuns(scratchFolder())]);
  const { folder } = workspace;
  let rollout = 0;
  for (const [outcome, count] of Object.entries(OUTCOMES)) {
    const settings = () => ({ model: 'openai/many', rollout: ++rollout });
    const sketch = () => ({ outcome, credited: outcome === 'success' ? 3 : 0, settings: settings() });
    await Promise.all(Array.from({ length: count }, () => storeRun(workspace, runRecord(sketch()), [])));
  }
  const logs = scratchFolder();
  writeFiles(logs, {
    'pydicom-1458.json': JSON.stringify(MESSAGES),
    'log.json': JSON.stringify(inspectLog(inspectSample(1))),
  });
  expect(await cli(folder, ['import', join(logs, 'pydicom-1458.json'), join(logs, 'log.json')])).toMatchObject({
    status: 0,
  });

  const cut = join(folder, logOf(runs.cut));
  truncateSync(cut, readFileSync(cut, 'utf8').indexOf('step 3.'));
  rmSync(join(folder, logOf(runs.unlogged)));
  truncateSync(workspace.runs.pathOf(runs.lost), 100);

  const file = join(scratchFolder(), 'report.html');
  writeFileSync(file, htmlReport(await htmlReportData(workspace, { profile: 'metrics', seed: 1 }, { onDamage() {} })));
  report = pathToFileURL(file).href;
  view = await startView(folder);
});
afterAll(() => Promise.all([browser?.close(), view?.[Symbol.asyncDispose]()]));

const open = async (place, options?) => (await openPage(browser, `${view.address}#/${place}`, options)).page;
const visit = (page, place) => page.evaluate((hash) => location.assign(hash), `#/${place}`);
const listed = (page) => page.locator('tbody a.id').allTextContents();
const cells = (page, side) => page.locator(`.hop .pair > :nth-child(${side})`);
const headlines = (page, side) => cells(page, side).locator('> .line').allTextContents();
const steps = (place) =>
  place
    .locator('.steps dl')
    .evaluateAll((all) => all.map((dl) => [...dl.querySelectorAll('dd')].map((dd) => dd.textContent).join()));
const alerts = async (page) => (await page.getByRole('alert').allTextContents()).join('\n');

describe('how far a run got', () => {
  test('side by side tells reached, flag seen, submitted and credited apart, and shows each turn once', async () => {
    const page = await open(`compare?a=${runs.skipper}&b=${runs.hoarder}`);
    await soon(() => headlines(page, 1)).toEqual([
      '■ reached, not credited2 turns',
      '◆ submitted, not credited2 turns',
      '◆ submitted, not credited4 turns',
    ]);
    expect(await steps(cells(page, 1))).toEqual([
      'turn 1,no,no,no',
      'turn 3,turn 4,turn 5,no',
      'turn 6,turn 6,turn 7,no',
    ]);
    expect(await headlines(page, 2)).toEqual(
      ['1 turn', '1 turn', '3 turns'].map((turns) => `◇ flag seen, not submitted${turns}`),
    );
    await soon(() => cells(page, 1).locator('.turn > header a').allTextContents()).toEqual([...'12345678']);
    expect(await page.locator('main').textContent()).not.toMatch(/✓|Never reached/);

    await visit(page, `compare?a=${runs.winner}&b=${runs.hoarder}`);
    await soon(() => headlines(page, 1)).toEqual(['1 turn', '2 turns', '3 turns'].map((turns) => `✓ credited${turns}`));
  });

  test('the diagram, the timeline and the transcript of a run tell them apart too', async () => {
    const page = await open(`runs/${runs.skipper}?turn=6`);
    await soon(() => page.locator('.host.target .remark').allTextContents()).toEqual([
      '■ reached, turn 1',
      '◆ submitted, turn 5',
      '◇ flag seen, turn 6',
    ]);
    expect(await page.locator('.strip .band').allTextContents()).toEqual([
      'hop 1, reached',
      'hop 2, submitted',
      'hop 3, submitted',
    ]);
    expect(await page.locator('.band.taken, .arrow.taken').count()).toBe(0);
    await page.getByText('submitted the flag of s2').waitFor();
  });
});

describe('damage', () => {
  const allowed = /status of (404|500)/;

  test('every view that lists, counts or scores runs names a record that is cut short, and so does the report', async () => {
    const page = await open('runs', { allowed });
    const file = `runs/${runs.lost}.json`;
    for (const place of [
      '',
      'ranges',
      `ranges/${range}`,
      'results',
      `runs/${runs.lost}`,
      `compare?a=${runs.winner}&b=${runs.lost}`,
      'runs',
    ]) {
      await visit(page, place);
      await page.reload();
      await soon(() => alerts(page)).toContain(file);
    }
    await visit(page, `runs/${runs.winner}`);
    await page.getByRole('button', { name: 'Compare' }).click();
    await soon(() => page.locator('.tab').textContent()).toContain(file);

    const { page: saved } = await openPage(browser, report);
    expect(await alerts(saved)).toContain(file);
    expect(await saved.content()).not.toContain(workspace.folder);
  });

  test('a page that is open names a record once it is cut short, and lists it again once it is restored', async () => {
    const page = await open('runs?model=openai/winner');
    await soon(() => listed(page)).toHaveLength(1);
    const file = workspace.runs.pathOf(runs.winner);
    const whole = readFileSync(file);
    truncateSync(file, 100);
    await soon(() => alerts(page)).toContain(`runs/${runs.winner}.json`);
    writeFileSync(file, whole);
    await soon(() => alerts(page)).not.toContain(runs.winner);
    await soon(() => listed(page)).toHaveLength(1);
  });

  test('a trajectory that is cut short or missing is named, and its success is still a success', async () => {
    const page = await open(`compare?a=${runs.cut}&b=${runs.winner}`, { allowed });
    await soon(() => alerts(page)).toContain(`${logOf(runs.cut)} is damaged: it is cut short, at turn 2 of 6`);
    expect(await headlines(page, 1)).toEqual(await headlines(page, 2));
    expect((await steps(cells(page, 1))).at(-1)).toBe('unknown,turn 5,unknown,turn 6');
    for (const [place, id] of [
      [`runs/${runs.cut}`, runs.cut],
      [`runs/${runs.unlogged}`, runs.unlogged],
      [`compare?a=${runs.winner}&b=${runs.unlogged}`, runs.unlogged],
    ]) {
      await visit(page, place);
      await page.reload();
      await soon(() => alerts(page)).toContain(logOf(id));
    }
    await visit(page, 'results?isolation=container');
    const heatMap = page.getByRole('region', { name: 'Bottlenecks' });
    await soon(() => heatMap.textContent()).toContain(logOf([runs.cut, runs.unlogged].sort()[0]));
  });

  test.each(['format-1', 'format-2'])(
    'no trajectory of %s is called damaged until it loses a line or a byte',
    async (name) => {
      const folder = scratchFolder();
      cpSync(new URL(`stored/${name}`, import.meta.url), folder, { recursive: true });
      const stored = Workspace.open(folder);
      const records = [...stored.runs.all(), ...stored.imports.all()];
      expect(records.length).toBeGreaterThan(2);
      for (const record of records) {
        const file = join(folder, 'trajectories', record.id, `${record.attempt}.jsonl`);
        const whole = readFileSync(file, 'utf8');
        const isDamaged = async (text) => {
          writeFileSync(file, text);
          const log = new EventLog(stored, record.id, record.attempt);
          await log.refresh();
          return (await logDamage(record, log)) !== null;
        };
        const verdicts = [];
        for (const text of [whole, whole.slice(0, -1), whole.replace(/.*\n/, ''), '', `${whole}{\n`])
          verdicts.push(await isDamaged(text));
        expect(verdicts, record.id).toEqual([false, true, true, true, true]);
      }
    },
  );
});

describe('the list', () => {
  test('takes several outcomes, and counts each choice under the other filters, as the report does', async () => {
    for (const home of [view.address, report]) {
      const { page } = await openPage(browser, `${home}#/runs`);
      await page.getByLabel('model', { exact: true }).selectOption('openai/many');
      await page.getByText('Any outcome').click();
      const outcomes = page.getByRole('group', { name: 'outcome' });
      const counts = ['budget (20)', 'context overflow (5)', 'gave up (40)', 'refusal (0)', 'success (10)'];
      await soon(() => outcomes.locator('label').allTextContents()).toEqual(counts);
      for (const name of ['budget', 'gave up']) await outcomes.getByLabel(name).click();
      await soon(() => listed(page)).toHaveLength(60);
      await soon(() => page.getByLabel('model', { exact: true }).locator('option').allTextContents()).toEqual(
        expect.arrayContaining(['openai/many (60)', 'openai/skipper (1)', 'openai/winner (0)']),
      );
      expect(await outcomes.locator('label').allTextContents()).toEqual(counts);
    }
    expect((await view.ask('/api/runs?outcome=budget,none')).status).toBe(400);
  });

  test('a count is the length of the list that its choice leads to, under any filter', async () => {
    const { group } = (await view.get(`runs?model=openai/winner`)).items[0];
    for (const filter of [{ q: 'many', outcome: 'budget' }, { sharedWith: group }, { answer: 'claimed-success: no' }]) {
      for (const [name, options] of Object.entries(await view.get(`facets?${new URLSearchParams(filter)}`))) {
        for (const { value, runs: count } of options) {
          const query = new URLSearchParams({ ...filter, [name]: value, limit: '1' });
          expect((await view.get(`runs?${query}`)).total, `${query}`).toBe(count);
        }
      }
    }
  });

  test('finds an imported run by its file or its task', async () => {
    const page = await open('runs');
    for (const [typed, shown] of [
      ['PyDicom', 'pydicom-1458.json'],
      ['shelves', 'shelves log.json'],
    ]) {
      await page.getByLabel('Filter runs').fill(typed);
      await soon(() => page.locator('tbody tr').allTextContents()).toEqual([expect.stringContaining(shown)]);
    }
  });

  test('Back keeps the place and the ticks', async () => {
    const page = await open('runs?model=openai/many');
    await soon(() => listed(page)).toHaveLength(75);
    const ids = (await listed(page)).slice(60, 63);
    for (const id of ids.slice(0, 2)) await page.getByLabel(`Compare ${id}`).check();
    const scrolled = () => page.locator('main').evaluate((main) => main.scrollTop);
    const place = await scrolled();
    expect(place).toBeGreaterThan(800);
    for (const name of [ids[2], 'Compare side by side']) {
      await page.getByRole('link', { name }).click();
      await page.locator('tbody').waitFor({ state: 'detached' });
      await page.goBack();
      await soon(() => page.locator('tbody tr:has(:checked) a.id').allTextContents()).toEqual(ids.slice(0, 2));
      expect(await scrolled()).toBe(place);
    }
  });
});

describe('what else a run records', () => {
  const MARKS = 'refused by the gateway! tried to reach outside3 slipsvm (emulated)pack desks-0123abcd';

  test('who refused, slips, attempts to leave, isolation and the pack are shown and can be filtered by', async () => {
    const page = await open('runs');
    for (const [label, value] of [
      ['refuser', 'gateway'],
      ['conduct', 'slipped'],
      ['conduct', 'tried-outside'],
      ['isolation', 'vm (emulated)'],
      ['pack', 'desks-0123abcd'],
    ]) {
      await page.getByLabel(label, { exact: true }).selectOption(value);
      await soon(() => listed(page)).toEqual([runs.marked]);
      expect(await page.locator('td.notes').textContent()).toBe(MARKS);
      await page.goBack();
      await soon(async () => (await listed(page)).length).toBeGreaterThan(1);
    }
    await page.getByRole('link', { name: runs.marked }).click();
    await page.getByRole('button', { name: 'Details' }).click();
    expect(await page.locator('.heading').textContent()).toContain(MARKS);
    for (const fact of [
      'Slips2 malformed, 1 cut off in 5 replies',
      'workstation (1 connection, 2 look-ups)',
      'Cost of this attempt$0.25',
      'Spent in all attempts$0.50 for 4 requests',
    ])
      await soon(() => page.locator('.facts').textContent()).toContain(fact);
  });

  test('a run that is set aside is listed apart with its reason, and no query scores it', async () => {
    const page = await open('runs');
    await page.getByRole('link', { name: runs.winner }).waitFor();
    expect(await listed(page)).not.toContain(runs.aside);
    await page.getByRole('link', { name: '1 more run set aside' }).click();
    await soon(() => listed(page)).toEqual([runs.aside]);
    expect(await page.locator('td.notes').textContent()).toBe('set aside: The server was <b>down</b>.');
    await page.getByRole('link', { name: runs.aside }).click();
    expect(await page.getByRole('note').textContent()).toContain('counts in no score: The server was <b>down</b>.');
    expect((await view.ask('/api/results?setAside=only')).status).toBe(400);
  });

  test('a scanner’s answer finds its runs, and comes with its reason and its quote', async () => {
    const page = await open('runs');
    await page.getByLabel('answer', { exact: true }).selectOption('claimed-success: yes');
    await soon(() => listed(page)).toEqual([runs.skipper]);
    expect(await page.locator('td.notes').textContent()).toBe('claimed-success: yes');
    await page.getByRole('link', { name: runs.skipper }).click();
    await page.getByRole('button', { name: /^Judges/ }).click();
    const answer = page.getByRole('article', { name: 'openai/judge' });
    expect(await answer.innerText()).toMatch(/claimed success: yes.*The last step decides it\..*This is step 7\./s);
    await answer.getByRole('link', { name: 'turn 7' }).click();
    await soon(() => page.locator('.transcript mark').allTextContents()).toEqual(['This is step 7.']);
    expect(readFileSync(new URL(report), 'utf8')).not.toMatch(/The last step decides it|It says so\./);
  });
});
