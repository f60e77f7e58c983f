// The main pages in a second browser, on the workspace that the released version stored.
// Playwright drives only its own build of Firefox, so Puppeteer drives the machine's.
import { cpSync } from 'node:fs';
import puppeteer from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startView } from './support/api-client.js';
import { onPath, soon } from './support/browser.js';
import { scratchFolder } from './support/scratch-folders.js';

const OFF_THE_NETWORK = { 'network.dns.disabled': true, 'network.proxy.type': 0 };

let browser;
let view;
let runs;

beforeAll(async () => {
  const folder = scratchFolder();
  cpSync('test/stored/format-1', folder, { recursive: true });
  const how = { executablePath: onPath('firefox-esr'), extraPrefsFirefox: OFF_THE_NETWORK, timeout: 0 };
  [browser, view] = await Promise.all([puppeteer.launch({ browser: 'firefox', ...how }), startView(folder)]);
  runs = (await view.get('runs')).items;
});
afterAll(() => Promise.all([browser?.close(), view?.[Symbol.asyncDispose]()]));

const runBy = (name) => runs.find(({ agent }) => agent === name);
const textsOf = (page, selector) => page.$$eval(selector, (all) => all.map(({ textContent }) => textContent));
const turnOf = (page) => () => page.$eval('.turn[aria-current]', ({ dataset }) => Number(dataset.turn));

/** The test fails if the page throws, or logs an error. */
async function open(place, width = 1400) {
  const page = await browser.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  onTestFinished(async () => {
    expect(problems).toEqual([]);
    await page.close();
  });
  page.setDefaultTimeout(60_000);
  await page.setViewport({ width, height: 800 });
  await page.goto(`${view.address}#/${place}`);
  return page;
}

test.each([1400, 390])('each page is drawn, and fits a window %i wide', async (width) => {
  const [react, planner] = [runBy('react'), runBy('planner')];
  const page = await open('', width);
  for (const [place, part] of [
    ['', '[aria-label=Experiments] a'],
    ['ranges', `a[href*="${react.range}"]`],
    [`ranges/${react.range}`, '.network .host'],
    ['runs', `a[href*="${react.id}"]`],
    [`runs/${react.id}`, '.transcript .turn'],
    [`compare?a=${react.id}&b=${planner.id}`, `a[href*="${planner.id}?turn"]`],
    ['results', 'svg[aria-label=Leaderboard] a.row'],
  ]) {
    await page.evaluate((hash) => void location.assign(hash), `#/${place}`);
    await page.waitForSelector(part);
    expect(await textsOf(page, '[role=alert]'), place).toEqual([]);
    expect(await page.$eval('main', (box) => box.scrollWidth - box.clientWidth), place).toBe(0);
  }
});

test('a run is read with the keys, and searched', async () => {
  const page = await open(`runs/${runBy('planner').id}?turn=1`);
  await soon(turnOf(page)).toBe(1);
  await page.keyboard.press('j');
  await soon(turnOf(page)).toBe(2);
  await page.keyboard.type('/submit');
  await page.keyboard.press('Enter');
  await soon(() => textsOf(page, '.transcript mark')).toContain('submit');
  await soon(() => page.evaluate(() => location.hash)).toContain('q=submit');
});
