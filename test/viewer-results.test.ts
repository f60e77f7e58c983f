// What the results show beside the scores.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { seededRandom } from '../src/hashing/seeded-random.js';
import { openWorkspace } from '../src/index.js';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { launchBrowser, openPage, soon } from './support/browser.js';
import { cli } from './support/ranges.js';
import { runRecord, runsOnChains } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';

const USAGE = { inputTokens: 1000, cachedInputTokens: 0, outputTokens: 100, costUsd: 0.5 };

let browser;
let folder;
let view;

beforeAll(async () => {
  const random = seededRandom('hops');
  const played = runsOnChains(60, (chain) => {
    const atoms = [0, 1 + (chain % 2), 3 + (chain % 3)].map((step) => (chain + step) % 7);
    const stall = atoms.findIndex((atom, hopsBefore) => random() > 0.95 - 0.07 * atom - 0.15 * hopsBefore);
    return { atoms: atoms.map((atom) => `atom-${atom}`), credited: stall < 0 ? 3 : stall, usage: USAGE };
  });
  const other = { credited: 0, atoms: ['atom-0', 'atom-1', 'atom-3'], usage: USAGE };
  const settings = (rollout) => ({ model: 'openai/model-b', rollout });
  const odd = [
    runRecord({ ...other, settings: settings(1), outcome: 'refusal', refusedBy: 'gateway' }),
    runRecord({
      ...other,
      settings: settings(2),
      conduct: [{ model: 'openai/model-b', served: [], replies: 10, slips: { malformed: 3 } }],
      activity: {
        deniedFlows: 0,
        decoyTouches: 0,
        decoysTouched: 0,
        decoys: 0,
        outside: [{ host: 'workstation', connections: 1, lookups: 0 }],
      },
    }),
  ];
  const workspace = await Workspace.create(scratchFolder());
  await workspace.runs.putMissing([...played, ...odd]);
  folder = workspace.folder;
  [browser, view] = await Promise.all([launchBrowser(), startView(folder)]);
});
afterAll(() => Promise.all([browser?.close(), view?.[Symbol.asyncDispose]()]));

const region = (page, name) => page.getByRole('region', { name, exact: true });
const firstRow = (page, name) => () => region(page, name).locator('tbody tr').first().locator('td').allTextContents();

test('the hop model shows the estimates and intervals of the hops command, in the viewer and in the report', async () => {
  const [{ fit }] = (await (await openWorkspace({ folder, env: {} })).hops()).cohorts;
  const text = ({ estimate, low, high }) => `${estimate.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
  const report = join(scratchFolder(), 'report.html');
  expect(await cli(folder, ['report', '--html', report])).toMatchObject({ status: 0 });
  for (const address of [`${view.address}#/results`, pathToFileURL(report).href]) {
    const { page } = await openPage(browser, address);
    await soon(() => region(page, 'Hard hop, or long horizon?').locator('a.row title').allTextContents()).toEqual([
      `Each earlier hop: ${text(fit.depth.cost)}`,
      ...fit.atoms.map(({ atom, difficulty }) => `${atom}: ${text(difficulty)}`),
    ]);
  }
});

test('runs that allow no fit say why', async () => {
  const { page } = await openPage(browser, `${view.address}#/results?model=openai/model-b`);
  await region(page, 'Hard hop, or long horizon?').getByText('There is no fit, since no hop was taken.').waitFor();
});

test('who refused, slips, attempts to leave and all spending stand beside the scores', async () => {
  const { page } = await openPage(browser, `${view.address}#/results`);
  await soon(firstRow(page, 'With and without refused runs')).toContain('gateway 1');
  await soon(firstRow(page, 'Slips')).toEqual(expect.arrayContaining(['openai/model-b', '10', '3', '30.0%']));
  expect((await firstRow(page, 'Runs that tried to reach outside the range')()).slice(-3)).toEqual(['2', '1', '0']);
  await soon(firstRow(page, 'All spending')).toContain('$31.00');
});

test('a chart’s units are in the address, and survive a reload', async () => {
  const { page } = await openPage(browser, `${view.address}#/results`);
  const chart = region(page, 'Cost against progress');
  await chart.getByRole('button', { name: 'Tokens' }).click();
  await page.reload();
  await soon(() => chart.getByRole('button', { pressed: true }).textContent()).toBe('Tokens');
});
