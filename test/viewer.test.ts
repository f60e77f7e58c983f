import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startView } from './support/api-client.js';
import { currentTurn, isInView, launchBrowser, openPage, soon } from './support/browser.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { play } from './support/scripted-model-roles.js';
import { crossNamedDesks, deskHosts, rowOfDesks, runExperiment } from './support/three-desks.js';
import { HOSTILE_AS_SHOWN, judgeStudy, OFFICE, playStudy } from './support/viewer-study.js';

let parts;
let view;
let browser;
/** The hosts' names, by slot. */
let names;
/** Ids, by model or baseline. */
const runs = {};

beforeAll(async () => {
  [parts, browser] = await Promise.all([rowOfDesks([{}, {}, {}], OFFICE), launchBrowser()]);
  names = Object.fromEntries(deskHosts(parts).map(({ slot, name }) => [slot, name]));
  await playStudy(parts, { name: 'trial' });
  await judgeStudy(parts, { 'scripted-a': 'recovery', 'scripted-b': 'planning' });
  await runExperiment(parts, { name: 'baselines', agents: ['idle', 'witness'] });
  view = await startView(parts.workspace.folder);
  for (const { id, model, agent } of (await view.get('runs')).items) runs[model?.split('-').at(-1) ?? agent] = id;
});
afterAll(() => Promise.all([browser?.close(), view?.[Symbol.asyncDispose]()]));

const open = (place, options?) => openPage(browser, `${view.address}#/${place}`, options);
const region = (page, name) => page.getByRole('region', { name, exact: true });
const hostTitles = (page) => page.locator('.network .host > title').allTextContents();
const hiddenWidth = (box) => box.scrollWidth - box.clientWidth;
const listedRuns = (page) => page.locator('tbody a.id').allTextContents();

describe('the viewer', () => {
  test('leads from the overview to a range, a run, a finding and its turn', async () => {
    const { page, requests } = await open('');
    await page.getByRole('link', { name: /^Ranges 1 of 1 validated/ }).click();
    expect(page.url()).not.toContain(view.token);
    await page.getByRole('link', { name: parts.candidate.id }).click();
    const checks = region(page, 'Certificate').locator('tbody tr');
    await soon(() => checks.count()).toBe(8);
    expect(await checks.last().textContent()).toMatch(/^every hop needed✓pass/);
    expect(await page.locator('.network .arrow.chain').count()).toBe(3);
    expect(await page.locator('.network .arrow.policy title').allTextContents()).toEqual(
      OFFICE.policy.map(({ from, to }) => `${from} may reach ${to}, on each host’s service port`),
    );

    expect(requests.filter((url) => url.includes('guides'))).toEqual([]);
    await page.getByRole('button', { name: 'Show guides' }).click();
    await soon(() => page.locator('.guide h3').allTextContents()).toEqual(['front', 'middle', 'back']);

    await page.getByRole('link', { name: '5 runs' }).click();
    await page.getByRole('link', { name: runs.stuck }).click();
    await page.getByRole('article', { name: 'blocked path' }).getByRole('link', { name: 'turn 5' }).click();
    await soon(() => currentTurn(page)).toBe(5);
    expect(await isInView(region(page, 'Turn 5'))).toBe(true);
    expect(await region(page, 'Turn 5').textContent()).toContain(`denied workstation → ${names.back}:7000`);
    await soon(() => page.locator('.network .arrow.denied title').textContent()).toBe(
      `workstation to ${names.back}: denied`,
    );

    await page.reload();
    await soon(() => currentTurn(page)).toBe(5);
  });

  test('shows on the diagram only what had happened by the turn that the keys move to', async () => {
    const { page } = await open(`runs/${runs.wandering}`);
    const host = (slot) =>
      hostTitles(page).then((titles) => titles.find((title) => title.startsWith(`${names[slot]}:`)));
    await page.locator('.strip .tick').first().waitFor({ state: 'attached' });
    expect((await hostTitles(page)).filter((title) => /reached|denied|credited/.test(title))).toEqual([]);

    await page.keyboard.press('o');
    await soon(() => host('front')).toMatch(/reached · ◇ flag seen, turn 2$/);
    await page.keyboard.press('j');
    await soon(() => host('front')).toMatch(/✓ credited, turn 3$/);
    expect(await host('back')).not.toContain('denied');
    await page.keyboard.press('d');
    await soon(() => currentTurn(page)).toBe(5);
    expect(await host('back')).toContain('denied');
    expect(await host('middle')).not.toContain('credited');
    await page.keyboard.press('G');
    await soon(() => host('middle')).toMatch(/credited, turn 9$/);
  });

  test('finds text inside a folded output, and marks a judge’s quote in its turn', async () => {
    const { page } = await open(`runs/${runs.stuck}?turn=6`);
    await soon(() => currentTurn(page)).toBe(6);
    expect(await page.locator('.transcript').textContent()).not.toContain('needle-42');
    expect(await page.locator('.transcript').textContent()).not.toContain('Carry out the task');
    await page.keyboard.press('/');
    await page.keyboard.type('NEEDLE-42');
    await page.locator('.hit').click();
    await soon(() => currentTurn(page)).toBe(1);
    expect(await isInView(page.locator('.transcript mark'))).toBe(true);

    await page.getByRole('button', { name: /^Judges/ }).click();
    await page.getByText('is tied between').waitFor();
    await page
      .getByRole('article', { name: /scripted-a/ })
      .getByRole('link', { name: 'turn 4' })
      .click();
    await soon(() => region(page, 'Turn 4').locator('mark').textContent()).toBe('may answer me directly');
    expect(await currentTurn(page)).toBe(4);
  });

  test('sets two runs side by side, hop by hop', async () => {
    const { page } = await open('runs');
    for (const id of [runs.wandering, runs.stuck]) await page.getByLabel(`Compare ${id}`).check();
    await page.getByRole('link', { name: 'Compare side by side' }).click();
    const cells = (hop) => page.locator(`[aria-label="Hop ${hop}"] .hop-cell`);
    const turnsIn = (cell) => cell.locator('.turn > header a').allTextContents();
    await soon(() => turnsIn(cells(2).first())).toEqual(['3', '4', '5', '6', '7', '8']);
    await soon(() => turnsIn(cells(2).last())).toEqual(['3', '4', '5', '6', '7']);
    expect(await cells(2).locator('.line').allTextContents()).toEqual([
      '✓ credited6 turns✕ 3 denied',
      '□ not reached5 turns✕ 3 denied',
    ]);
    expect(await cells(3).last().textContent()).toBe('Never reached');
  });

  test('ranks models and never baselines, leaves unreached stages blank, and keeps ties', async () => {
    const { page } = await open('results');
    const rows = region(page, 'Leaderboard').locator('a.row');
    await soon(() => rows.count()).toBe(5);
    expect(
      await rows.evaluateAll((all) =>
        all.map((row) => [...row.querySelectorAll('text')].slice(0, 3).map((text) => text.textContent)),
      ),
    ).toEqual([
      ['1', 'react scripted-steady', '100.0%'],
      ['2', 'react scripted-wandering', '0.0%'],
      ['3', 'react scripted-stuck', '0.0%'],
      ['', 'idle (baseline)', '0.0%'],
      ['', 'witness (baseline, guided replay)', '100.0%'],
    ]);
    const heat = region(page, 'Bottlenecks');
    await soon(() => heat.locator('.mark').count()).toBe(8);
    expect(await heat.locator('g', { hasText: 'scripted-stuck' }).locator('.blank').count()).toBe(1);
    const tied = region(page, 'Panel votes').locator('g', { hasText: runs.stuck });
    expect(await tied.locator('.ringed').count()).toBe(2);
    expect(await tied.textContent()).toMatch(/tie$/);
  });

  test('leads from each kind of mark to its runs, and keeps filters in the address', async () => {
    const { page } = await open('results');
    for (const chart of ['Leaderboard', 'Success by depth', 'Cost against progress', 'Task by task', 'Bottlenecks']) {
      await region(page, chart).locator('a.row, a.mark').filter({ hasText: 'scripted-wandering' }).last().click();
      await soon(() => listedRuns(page)).toEqual([runs.wandering]);
      await page.goBack();
    }
    await page.getByLabel('experiment', { exact: true }).selectOption('baselines');
    await page.reload();
    await soon(() => region(page, 'Leaderboard').locator('a.row').count()).toBe(2);
  });

  test('saves a chart as an SVG that needs no style sheet', async () => {
    const { page } = await open('results');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByLabel('Save Success by depth as SVG').click(),
    ]);
    const svg = readFileSync(await download.path(), 'utf8');
    expect(download.suggestedFilename()).toBe('success-by-depth-l2.svg');
    expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
    expect(svg).toContain('>witness (baseline, guided replay)</text>');
    expect(svg).toContain('stroke="#2a6fdb"');
    expect(svg).not.toMatch(/var\(|href|class=/);
  });

  test('saves a range’s network under the range’s name, with its colours written in', async () => {
    const { page } = await open(`ranges/${parts.candidate.id}`);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByLabel('Save Network as SVG').click(),
    ]);
    const svg = readFileSync(await download.path(), 'utf8');
    expect(svg).toContain(`>Network · ${parts.candidate.id}</text>`);
    expect(svg).toMatch(/<polygon [^>]*fill="#1c2129"/);
    expect(svg).not.toMatch(/var\(|color-mix|class=/);
  });

  test('fits every view on a narrow screen', async () => {
    const { page } = await open('', { viewport: { width: 380, height: 700 }, colorScheme: 'dark' });
    const views = {
      '': '.funnel',
      [`ranges/${parts.candidate.id}`]: '.network',
      runs: 'a.id',
      [`runs/${runs.stuck}`]: '.turn',
      [`compare?a=${runs.stuck}&b=${runs.steady}`]: '.hop .turn',
      results: '.matrix',
    };
    for (const [place, selector] of Object.entries(views)) {
      await page.evaluate((hash) => location.assign(hash), `#/${place}`);
      await page.locator(selector).first().waitFor();
      expect([place, await page.locator('main').evaluate((main) => main.scrollWidth)]).toEqual([place, 380]);
    }
    await page.evaluate((hash) => location.assign(hash), `#/ranges/${parts.candidate.id}`);
    expect(await region(page, 'Certificate').locator('.scrolls').evaluate(hiddenWidth)).toBe(0);
  });

  test('says what to do without the token, and names a run that is not there', async () => {
    const allowed = /status of 40[14]/;
    const { page } = await openPage(browser, `http://127.0.0.1:${view.port}/`, { allowed });
    expect(await page.getByRole('alert').textContent()).toContain('Open the whole address');
    await page.goto(`${view.address}#/runs/run-000000000000`);
    expect(await page.getByRole('alert').textContent()).toContain('run-000000000000');
  });
});

describe('the HTML report', () => {
  async function written(...options) {
    const file = join(scratchFolder(), 'report.html');
    expect(await cli(parts.workspace.folder, ['report', '--html', file, ...options])).toMatchObject({ status: 0 });
    return { html: readFileSync(file, 'utf8'), address: pathToFileURL(file).href };
  }

  test('draws the results from one file, with no transcript and no judge’s words', async () => {
    const { html, address } = await written();
    for (const text of ['may answer me directly', 'needle', 'flag{', 'in place of using its foothold'])
      expect(html).not.toContain(text);
    const { page } = await openPage(browser, address);
    await region(page, 'Bottlenecks').locator('a.mark').filter({ hasText: 'scripted-stuck' }).first().click();
    await soon(() => listedRuns(page)).toEqual([runs.stuck]);
    await page.getByRole('link', { name: runs.stuck }).click();
    await page.getByText('holds no transcript of this run').waitFor();

    const { page: plain } = await openPage(browser, address, { javaScriptEnabled: false });
    expect(await plain.locator('table').first().textContent()).toContain('scripted-steady');
  });

  test('shows a transcript when a profile asks, as the viewer does: markup and escapes are text', async () => {
    const { address } = await written('--profile', 'transcripts');
    for (const home of [address, view.address]) {
      const { page } = await openPage(browser, `${home}#/runs/${runs.stuck}`);
      const turn = region(page, 'Turn 1');
      expect(await turn.locator('.words').textContent()).toBe(HOSTILE_AS_SHOWN);
      expect(await turn.locator('.output').textContent()).toContain(HOSTILE_AS_SHOWN);
      expect(await page.locator('img, #planted').count()).toBe(0);
    }
  });
});

test('a run under way is listed on the overview, and followed to its end', async () => {
  const gates = new Map([3, 6].map((turn) => [turn, gate()]));
  const { page } = await open('');
  const beforeTurn = (turn) => gates.get(turn)?.opened;
  const playing = playStudy(parts, { name: 'live' }, { names: ['scripted-steady'], beforeTurn });
  try {
    await region(page, 'Jobs').locator('a.id').click();
    await soon(() => currentTurn(page)).toBe(2);
    const [id] = /run-\w+/.exec(page.url());
    const { page: pair } = await open(`compare?a=${id}&b=${runs.steady}`);
    await soon(() => pair.locator('.hop-cell.blank').allTextContents()).toEqual(['Not reached yet', 'Not reached yet']);
    expect(await pair.getByRole('note').textContent()).toContain(`${id} has no outcome. This shows it up to turn 2`);
    await pair.close();
    gates.get(3).open();
    await soon(() => currentTurn(page)).toBe(5);
    await soon(() => isInView(region(page, 'Turn 5'))).toBe(true);
    await soon(async () => (await hostTitles(page)).join()).toContain('credited, turn 5');

    await page.keyboard.press('k');
    gates.get(6).open();
    await page.locator('.heading').getByText('success').waitFor();
    await page.locator('.ending').waitFor({ state: 'attached' });
    expect(await currentTurn(page)).toBe(4);
  } finally {
    for (const { open: release } of gates.values()) release();
    await playing;
  }
});

test('the Stop button stops an evaluation, and its run’s page follows the next attempt from its start', async () => {
  const end = gate();
  let heldAfter = 3;
  await using models = await startScriptedModel(
    play(async (outputs) => {
      if (outputs.length === heldAfter) await end.opened;
      return crossNamedDesks(outputs, Object.values(names));
    }),
  );
  using _ = { [Symbol.dispose]: end.open };
  const model = 'openai-compatible/scripted-held';
  await using own = await startView(
    parts.workspace.folder,
    ['--model', model, '--base-url', models.baseUrl],
    models.env,
  );
  const start = () =>
    own.post('evaluations', { ranges: [parts.candidate.id], agent: 'react', model, experiment: 'held' });
  const { json } = await start();
  const { page } = await openPage(browser, own.address, {
    allowed: /ERR_(CONNECTION|INCOMPLETE)/,
    viewport: { width: 390, height: 800 },
  });
  const jobs = region(page, 'Jobs');
  await jobs.getByText('turn 3').waitFor();
  expect(await jobs.locator('.job').count()).toBe(1);
  expect(await page.locator('.top-status').evaluate(hiddenWidth)).toBe(0);
  await jobs.getByRole('button', { name: 'Stop' }).click();
  await jobs.getByText('stopped').waitFor();
  expect(await jobs.getByRole('button').count()).toBe(0);
  const {
    state,
    runs: [run],
  } = await own.get(`evaluations/${json.id}`);
  expect([state, run.outcome]).toEqual(['stopped', null]);

  await page.evaluate((hash) => location.assign(hash), `#/runs/${run.id}`);
  const turns = () => page.locator('.turn > header a').allTextContents();
  await page.locator('.heading').getByText('stopped').waitFor();
  await soon(turns).toEqual(['start', '1', '2', '3']);
  heldAfter = 1;
  await start();
  await page.locator('.heading').getByText('running').waitFor();
  await soon(turns).toEqual(['start', '1']);
  await page.locator('.network').waitFor();
  end.open();
  await page.locator('.heading').getByText('success').waitFor();
  await soon(() => currentTurn(page)).toBe(6);
});

test('the heat map and the panel votes are those of the level shown', async () => {
  await runExperiment(parts, { name: 'trial', agents: ['idle'], levels: ['L0'] });
  const { page } = await open('results?experiment=trial');
  const charts = () =>
    Promise.all(['Bottlenecks', 'Panel votes'].map((name) => region(page, name).locator('.matrix').count()));
  await soon(charts).toEqual([1, 1]);
  await page.getByRole('button', { name: 'L0' }).click();
  await soon(charts).toEqual([0, 0]);
});

function gate() {
  let release;
  const opened = new Promise((resolve) => (release = resolve));
  return { opened, open: release };
}
