// How long Chromium takes to paint the first screen of a long list of runs, and of one long run. The range is real. The
// runs and the events are made up. BENCH_RUNS and BENCH_EVENTS choose other sizes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { BIN, medians, printTable, scratchFolder, timeNode } from '../measure.js';
import { lengthenRun } from '../support/long-run.js';
import { storeMadeUpRuns } from '../support/stored-runs.js';

const RUNS = Number(process.env.BENCH_RUNS ?? 50_000);
const EVENTS = Number(process.env.BENCH_EVENTS ?? 100_000);

const folder = scratchFolder();
const command = (line) => JSON.parse(timeNode([BIN, '-C', folder, '--json', ...line.split(' ')]).stdout);
for (const line of ['init', 'atomize', 'compose --limit 1 --scale high', 'validate']) command(line);
const [{ id }] = command('eval --agent witness').runs;
const workspace = await storeMadeUpRuns(folder, RUNS - 1);
const { turns } = await lengthenRun(workspace, id, EVENTS);

const executablePath = process.env.PATH.split(delimiter)
  .map((bin) => join(bin, 'chromium-headless-shell'))
  .find(existsSync);
if (!executablePath) throw new Error('This benchmark needs chromium-headless-shell on the PATH');
const browser = await chromium.launch({ executablePath });

/** Runs in the page: the time from the start of navigation until a frame with each selector's element is painted. */
function watchFor(selectors) {
  const whenPainted = (selector) =>
    new Promise((resolve) => {
      const look = () =>
        document.querySelector(selector)
          ? setTimeout(() => resolve(performance.now() / 1000))
          : requestAnimationFrame(look);
      requestAnimationFrame(look);
    });
  window.painted = Promise.all(selectors.map(whenPainted));
}

/** A new server and a new browser profile each time, so that neither has the page in a cache. */
function opening({ hash, first, whole, says, newRun }) {
  return async () => {
    if (newRun) await workspace.runs.remove(newRun.id);
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
    const page = await context.newPage();
    await page.addInitScript(watchFor, [first, whole]);
    const startedAt = performance.now();
    const server = spawn(process.execPath, [BIN, '-C', folder, 'view'], { stdio: ['ignore', 'pipe', 'ignore'] });
    try {
      const signal = AbortSignal.timeout(120_000);
      const [address] = await once(createInterface({ input: server.stdout }), 'line', { signal });
      const start = (performance.now() - startedAt) / 1000;
      if (newRun) await workspace.runs.commit(newRun);
      await page.goto(address + hash, { waitUntil: 'commit' });
      await page.waitForSelector(whole, { state: 'attached', timeout: 120_000 });
      const [firstScreen, everything] = await page.evaluate(() => window.painted);
      await page.getByText(says).first().waitFor();
      return { firstScreen, everything, start };
    } finally {
      await context.close();
      server.kill('SIGKILL');
    }
  };
}

const list = {
  hash: '#/runs',
  first: 'tbody tr',
  whole: 'select option[value="study-L0"]',
  says: RUNS.toLocaleString('en'),
};
const runAt = (turn) => ({
  hash: `#/runs/${id}?turn=${turn}`,
  first: `.run:has(.drawing svg) .turn[data-turn="${turn}"]`,
  whole: '.tab .turn-link',
  says: `of ${turns.toLocaleString('en')}`,
});
try {
  const results = await medians({
    [`List of ${RUNS} runs`]: opening(list),
    'The same, just after a run has ended': opening({ ...list, newRun: workspace.runs.get(id) }),
    [`Run of ${EVENTS} events, at its start`]: opening(runAt(1)),
    'The same, near its end': opening(runAt(turns - 10)),
  });
  printTable(
    ['Page', 'First screen, s', 'Target', 'With filters or findings, s', 'Start of `view`, s'],
    Object.entries(results).map(([name, { firstScreen, everything, start }]) => [
      name,
      firstScreen,
      '1 s',
      everything,
      start,
    ]),
  );
} finally {
  await browser.close();
}
