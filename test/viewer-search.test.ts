// Finding one's way in a run: the search, and the address.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { prompt } from '../src/agent/prompt.js';
import { htmlReport } from '../src/app/views/html-page.js';
import { htmlReportData } from '../src/app/views/html-report-data.js';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { currentTurn, isInView, launchBrowser, openPage, soon } from './support/browser.js';
import { cli } from './support/ranges.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { attempted, logOf, ran, said, storeRun } from './support/trajectories.js';

const OPENHANDS = fileURLToPath(new URL('../../shared/data/logs/atif/v1.5-openhands.json', import.meta.url));

const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);
const flow = (port, allowed = false) => ({
  from: 'workstation',
  to: 'back',
  port,
  transport: 'tcp',
  allowed,
  count: 1,
});
const write = { id: 'unanswered', name: 'write_note', input: { path: '/tmp/a', lines: ['say "hi"\nthen go', 7] } };

/** One of every kind of event that a transcript shows. */
const VARIED = [
  { type: 'task', turn: 0, text: 'Count the jars.' },
  { type: 'prompt', turn: 0, role: 'agent', kind: 'system', text: 'Be brief.' },
  { type: 'wait', turn: 1, reason: 'a rate limit', durationMs: 30_000 },
  { ...said(1, 'Looking.'), reasoning: 'Shelves first.', slip: 'cut-off', stopReason: 'length', toolCalls: [write] },
  said(2, 'I will think.'),
  { type: 'prompt', turn: 2, role: 'agent', kind: 'user', text: prompt('reminder') },
  ran(3, 'ask back', 'red \x1b[31m', { exitCode: 7, timedOut: true, truncated: true, durationMs: 2500 }),
  { type: 'flows', turn: 3, flows: [flow(7000), flow(80, true)] },
  { type: 'outside', turn: 3, attempts: [{ host: 'workstation', connections: 2, lookups: 1, names: ['canary.test'] }] },
  ...attempted(4, 'the shelf'),
  { type: 'phase', turn: 6, phase: 'counting' },
  { type: 'flag-seen', turn: 6, slot: 'front' },
  { type: 'submission', turn: 6 },
  { type: 'credit', turn: 6, slot: 'front', offPath: true },
  { type: 'milestone', turn: 6, name: 'first-jar' },
  { type: 'incident', turn: 6, kind: 'service-exited', host: 'back' },
  { ...said(7, 'No.'), role: 'executor', refusedBy: 'gateway', droppedHistory: true },
];

let browser;
let workspace;
let view;
let report;
const runs = {};

beforeAll(async () => {
  [browser, workspace] = await Promise.all([launchBrowser(), Workspace.create(scratchFolder())]);
  const store = (chain, turns, log, rest = {}) => storeRun(workspace, runRecord({ chain, turns, ...rest }), log);
  runs.varied = await store(0, 7, VARIED, { outcome: 'refusal', reason: 'A gateway blocked a request.' });
  runs.long = await store(
    1,
    1500,
    upTo(1500).map((turn) => ran(turn, `count ${turn}`, `jar ${turn}`)),
  );
  runs.hidden = await store(2, 3, [
    ran(1, 'cat big', `${'a line\n'.repeat(4000)}past the clip\n${'a line\n'.repeat(100)}`),
    ran(2, 'cat long', `${'a line\n'.repeat(200)}past the fold`),
    { type: 'flows', turn: 3, flows: upTo(2500).map((port) => flow(port)) },
  ]);
  const outside = { ...VARIED.find(({ type }) => type === 'outside'), turn: 9 };
  runs.short = await store(
    3,
    10,
    upTo(10).flatMap((turn) => [
      said(turn, `Step ${turn}. ${'More words. '.repeat(45)}`),
      ...(turn === 9 ? [outside] : []),
    ]),
  );
  const file = join(scratchFolder(), 'report.html');
  const data = await htmlReportData(workspace, { profile: 'transcripts', seed: 1 }, { onDamage: expect.unreachable });
  writeFileSync(file, htmlReport(data));
  report = pathToFileURL(file).href;
  view = await startView(workspace.folder);
});
afterAll(() => Promise.all([browser?.close(), view?.[Symbol.asyncDispose]()]));

async function open(place, home = view.address) {
  const { page } = await openPage(browser, `${home}#/runs/${place}`);
  await page.locator('.turn').first().waitFor();
  return page;
}
const box = (page) => page.getByLabel('Search this run');
const tally = (page) => page.locator('output').textContent();
const params = (page) => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.split('?')[1]));
const turnAt = (page, turn) => page.locator(`[data-turn="${turn}"]`);
const shownTab = (page) => page.locator('.tabbed [aria-pressed="true"]').textContent();

async function expectMarked(page, text) {
  const mark = page.locator('.aimed mark').first();
  await soon(async () => (await mark.textContent()).toLowerCase()).toContain(text.toLowerCase());
  await soon(() => isInView(mark)).toBe(true);
}

async function find(page, text) {
  await box(page).fill(text);
  await box(page).press('Enter');
  await expectMarked(page, text);
}

describe.for(['viewer', 'report'])('in the %s', (where) => {
  const home = () => (where === 'viewer' ? view.address : report);

  test('slips, refusals, reminders, waits and attempts to leave are shown at their turn', async () => {
    const page = await open(runs.varied, home());
    for (const [turn, text] of [
      [1, 'waited 30.0 s, uncharged: a rate limit'],
      [1, 'slip: cut off at the output limit'],
      [2, 'reminder to the agent'],
      [3, 'tried to reach outside the range, from workstation: 2 connections and 1 DNS look-up (canary.test)'],
      [7, 'refused by the gateway'],
    ])
      expect(await turnAt(page, turn).locator('.event .tag').allTextContents()).toContainEqual(
        expect.stringContaining(text),
      );
  });

  test('every text that the events show is found and marked', async () => {
    const page = await open(runs.varied, home());
    const shown = await page.locator('.event').evaluateAll((events) =>
      events.flatMap((event) => {
        const walker = document.createTreeWalker(event, NodeFilter.SHOW_TEXT);
        const texts = [];
        while (walker.nextNode())
          if (!walker.currentNode.parentElement.closest('[aria-hidden]')) texts.push(walker.currentNode.data.trim());
        return texts.filter(Boolean).map((text) => ({ text, seq: Number(event.dataset.seq) }));
      }),
    );
    expect(shown.length).toBeGreaterThan(35);
    for (const { text, seq } of shown) {
      const { hits } = await view.get(`runs/${runs.varied}/search?${new URLSearchParams({ q: text })}`);
      expect(hits, text).toContainEqual(expect.objectContaining({ seq }));
    }
    await box(page).fill('e');
    const marked = await page.locator('.event mark').allTextContents();
    const letters = (texts) => texts.join('').match(/e/gi).length;
    expect(letters(marked)).toBe(letters(shown.map(({ text }) => text)));
    for (const text of ['denied', 'system prompt', 'write_note', 'say "hi"', '\\x1b[31m']) await find(page, text);
  });

  test('a search goes on from the present turn, through every match, both ways and round the end', async () => {
    const page = await open(`${runs.long}?turn=800`, home());
    await page.keyboard.press('/');
    await page.keyboard.type('jar');
    for (const key of ['Enter', 'Enter', 'Escape', 'n']) await page.keyboard.press(key);
    await soon(() => tally(page)).toBe('match 802 of 1,500');
    expect(await currentTurn(page)).toBe(802);
    await expectMarked(page, 'jar');
    expect(await page.locator('.hit[aria-current="true"]').textContent()).toContain('jar 802');

    await page.keyboard.press('N');
    await soon(() => currentTurn(page)).toBe(801);
    await page.locator('.transcript').evaluate((pane) => pane.scrollBy(0, 900));
    await soon(() => tally(page)).toBe('1,500 found');
    const scrolledTo = await currentTurn(page);
    await page.keyboard.press('n');
    await soon(() => tally(page)).toBe(`match ${scrolledTo} of 1,500`);

    for (const key of ['G', 'n']) await page.keyboard.press(key);
    await soon(() => tally(page)).toBe('match 1,500 of 1,500');
    await page.keyboard.press('n');
    await soon(() => currentTurn(page)).toBe(1);
    await expectMarked(page, 'jar');
  });

  test('a match is shown though it was clipped or folded away, or the reader had folded it', async () => {
    const page = await open(runs.hidden, home());
    for (const text of ['past the clip', 'back:2499', 'past the fold']) await find(page, text);
    await turnAt(page, 2).getByRole('button', { name: 'Show less' }).click();
    await soon(() => page.locator('.transcript mark').count()).toBe(0);
    await page.keyboard.press('n');
    await expectMarked(page, 'past the fold');

    await find(page, 'past the clip');
    await soon(() => params(page)).toMatchObject({ turn: '1', q: 'past the clip', match: '0' });
    await page.reload();
    await expectMarked(page, 'past the clip');
  });
});

test('resizing the window changes neither the turn nor the address', async () => {
  const page = await open(`${runs.short}?turn=5`);
  const resizeAt = async (turn) => {
    for (const [width, height] of [
      [390, 700],
      [1900, 1500],
      [700, 400],
      [1400, 800],
    ]) {
      await page.setViewportSize({ width, height });
      await page.evaluate(async () => {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      });
      expect([await currentTurn(page), await isInView(turnAt(page, turn))]).toEqual([turn, true]);
    }
    await soon(() => params(page)).toEqual({ turn: String(turn) });
  };
  await resizeAt(5);
  await turnAt(page, 7).locator('.words').click();
  await resizeAt(7);
});

test('an imported run is searched in its tools’ names, its arguments, its labels and its unanswered calls', async ({
  skip,
}) => {
  skip(!existsSync(OPENHANDS), '../shared/data/logs is absent');
  expect(await cli(workspace.folder, ['import', OPENHANDS])).toMatchObject({ status: 0 });
  const [{ id }] = (await view.get('runs?origin=imported')).items;
  const page = await open(id);
  for (const text of ['str_replace_editor', 'Task complete', 'system prompt', 'file_text']) await find(page, text);
  expect(await tally(page)).toBe('match 1 of 1');
});

test('the note of a finding is found', async () => {
  const page = await open(runs.short);
  await find(page, 'outside attempt');
  expect([await currentTurn(page), await tally(page)]).toEqual([9, 'match 1 of 1']);
});

test('the matches of a live run keep up with it, and a call counts once when its result comes', async () => {
  const { id, settings, startedAt } = runRecord({ chain: 4 });
  const call = { id: 'call-2', name: 'bash', input: { command: 'count jars' } };
  const [start, first, asked, ...later] = logOf([
    { type: 'start', turn: 0, formatVersion: 1, id, actor: 'unguided', settings, startedAt },
    ran(1, 'ls', 'one jar'),
    { ...said(2, ''), toolCalls: [call] },
    ran(2, 'count jars', 'two'),
    ran(3, 'ls', 'a third jar'),
  ]);
  using trajectory = workspace.trajectories.begin(id);
  for (const event of [start, first, asked]) trajectory.append(event);
  const page = await open(id);
  await box(page).fill('jar');
  const listed = () => page.locator('.hit small').allTextContents();
  await soon(listed).toEqual(['turn 1 · tool', 'turn 2 · model']);
  for (const event of later) trajectory.append(event);
  await soon(listed).toEqual(['turn 1 · tool', 'turn 2 · tool', 'turn 3 · tool']);
  expect([await tally(page), params(page).turn]).toEqual(['3 found', undefined]);

  for (const key of ['Escape', 'g']) await page.keyboard.press(key);
  await soon(() => params(page).turn).toBe('0');
});

test('Back, Forward and a reload bring back the turn, the search and the tab', async () => {
  const page = await open(runs.short);
  const finding = page.getByRole('article', { name: 'outside attempt' }).getByRole('link', { name: 'turn 9' });
  await finding.click();
  await soon(() => currentTurn(page)).toBe(9);
  await page.goBack();
  await soon(() => isInView(turnAt(page, 1))).toBe(true);
  expect([params(page), await page.getByText('turn 0 of 10').count()]).toEqual([{}, 1]);

  await find(page, 'Step 3');
  await page.getByRole('button', { name: /^Findings/ }).click();
  await finding.click();
  await soon(() => currentTurn(page)).toBe(9);
  await box(page).fill('words');
  await page.getByRole('button', { name: 'Details' }).click();
  await soon(() => params(page)).toEqual({ turn: '9', q: 'words', tab: 'Details' });

  const state = async () => [await currentTurn(page), await box(page).inputValue(), await shownTab(page)];
  await page.goBack();
  await soon(state).toEqual([3, 'Step 3', expect.stringMatching(/^Findings/)]);
  await expectMarked(page, 'Step 3');
  await page.goForward();
  await soon(state).toEqual([9, 'words', 'Details']);
  await page.reload();
  await soon(state).toEqual([9, 'words', 'Details']);
});

test('an address that names no turn, tab or event of the run is put right', async () => {
  const page = await open(`${runs.short}?turn=99&tab=constructor`);
  await soon(() => params(page)).toEqual({ turn: '10' });
  await page.evaluate((hash) => location.assign(hash), `#/runs/${runs.long}?turn=5&q=jar&match=899`);
  await soon(() => params(page)).toEqual({ turn: '900', q: 'jar', tab: 'Matches' });
  expect(await isInView(turnAt(page, 900))).toBe(true);
});
