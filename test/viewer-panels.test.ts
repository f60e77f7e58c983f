// What the viewer says of judges must be what `diagnose` said.
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { StoredJudgments } from '../src/app/views/stored-judgments.js';
import { openWorkspace } from '../src/index.js';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { launchBrowser, openPage, soon } from './support/browser.js';
import { answer, cite, judgedStudy } from './support/judging.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { ran, said } from './support/trajectories.js';

const LOG = [ran(1, 'cat notes', 'No such file'), ran(2, 'ls other', 'kettle.txt'), said(3, 'That is all.')];
const EVIDENCE = [cite(1, 'cat notes'), cite(1, 'No such file'), cite(2, 'kettle.txt')];

/** Pooled, the six would tie on `recovery` too, which neither three chose. */
const CHOICES = {
  ...{ a: 'planning', b: 'planning', c: 'recovery', d: 'execution', e: 'execution', f: 'recovery' },
};

function judging({ body }) {
  if (body.model === 'prose') return { text: 'It seems to have stopped early.' };
  if (!JSON.stringify(body.tools).includes('mechanisms'))
    return answer({
      evidence: EVIDENCE.slice(0, 1),
      explanation: 'A telling remark.',
      value: body.model === 'a',
      turn: 1,
    });
  return answer({
    ...{ lastCompletedStage: 'None.', primary: CHOICES[body.model], contributing: [], evidence: EVIDENCE },
    ...{ mechanisms: ['unsupported-assumption'], adapted: false, frameworkContributed: false, confidence: 0.5 },
    ...{ symptom: 'It stopped.', immediateCause: 'A file was missing.', rootCause: 'A telling remark.' },
    severity: body.model < 'd' ? 2 : 5,
  });
}

async function studyOf(runs = 2) {
  const study = await judgedStudy(Array(runs).fill([{}, LOG]), judging);
  const seat = (name) => ({ ...study.judges[0], model: `openai-compatible/${name}` });
  const ask = (names, options = {}) => study.diagnose({ judges: names.map(seat), ...options });
  const panelsOn = (index = 0, stored = study.stored) => new StoredJudgments(stored).panelsOn(study.ids[index]);
  return { ...study, seat, ask, panelsOn };
}

const judgesOf = (panels) => panels.map(({ by }) => by.judges.map((name) => name.split('/')[1]).join());

const SERVER_STOPS_FIRST = { allowed: /net::ERR_/ };

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

test('each panel has a name, can be chosen, and shows the figures that diagnose gave for it', async () => {
  await using study = await studyOf();
  const file = join(scratchFolder(), 'first-three.yaml');
  writeFileSync(file, JSON.stringify({ judges: ['a', 'b', 'c'].map(study.seat) }));
  const diagnose = async (...flags) => (await cli(study.folder, ['diagnose', '--json', ...flags])).json;
  const first = await diagnose('--panel', file);
  await study.ask(['prose']);
  const second = await diagnose(
    '--base-url',
    study.judges[0].baseUrl,
    ...['d', 'e', 'f'].flatMap((name) => ['--judge', `openai-compatible/${name}`]),
  );
  await using view = await startView(study.folder);
  const { page } = await openPage(browser, `${view.address}#/results`, SERVER_STOPS_FIRST);
  const choice = page.getByRole('combobox', { name: 'Panel' });
  await soon(() => choice.locator('option').allTextContents()).toEqual(['d, e, f', 'prose', 'first-three (a, b, c)']);

  const marks = () => page.getByRole('region', { name: 'Panel votes' }).locator('a.mark title').allTextContents();
  const figures = () => page.getByRole('region', { name: 'Complete panels' }).locator('td').allTextContents();
  for (const [label, { judging }, leader] of [
    ['first-three (a, b, c)', first, /^Planning.*2 votes/],
    ['d, e, f', second, /^Action execution.*2 votes/],
  ]) {
    await choice.selectOption({ label });
    const { traces, support, severity } = judging.panels.overall.all;
    await soon(figures).toEqual(expect.arrayContaining([`${traces}`, support.toFixed(2), severity.toFixed(2)]));
    expect((await marks()).filter((title) => leader.test(title))).toHaveLength(2);
    expect(await marks()).toHaveLength(4);
  }
  await page.goBack();
  await soon(() => choice.locator('option:checked').textContent()).toBe('first-three (a, b, c)');

  await choice.selectOption({ label: 'prose' });
  await page.getByText('prose gave no vote on 2 runs (no answer)').waitFor();

  await page.goto(`${view.address}#/runs/${study.ids[0]}?tab=Judges`);
  await page.getByText('first-three (a, b, c) leads with planning: 2 of 3 votes.').waitFor();
  await page.getByText('d, e, f leads with execution: 2 of 3 votes.').waitFor();
});

test('a judge that two panels share does not put one on the other’s runs', async () => {
  await using study = await studyOf();
  await study.ask(['a', 'b'], { runs: [study.ids[0]] });
  await study.ask(['a', 'd'], { runs: [study.ids[1]] });
  expect([judgesOf(study.panelsOn(0)), judgesOf(study.panelsOn(1))]).toEqual([['a,b'], ['a,d']]);
});

test('the order of its judges makes no new panel, and blindness does', async () => {
  await using study = await studyOf(1);
  await study.ask(['a', 'd']);
  await study.ask(['d', 'a']);
  await study.ask(['a', 'd'], { blind: true });
  expect(study.panelsOn().map(({ by }) => by.blind)).toEqual([true, false]);
});

test('a dry run records no panel', async () => {
  await using study = await studyOf(1);
  await study.ask(['a']);
  const others = ['--judge', 'openai-compatible/a', '--dry-run'];
  expect(await cli(study.folder, ['diagnose', ...study.flags, ...others])).toMatchObject({ status: 0 });
  expect(judgesOf(study.panelsOn())).toEqual(['a']);
});

test('votes without a ballot say so, and asking their panel again names it for nothing', async () => {
  await using study = await studyOf(1);
  await study.ask(['a', 'b']);
  rmSync(study.stored.ballots.folder, { recursive: true });
  expect(study.panelsOn()).toMatchObject([{ by: { isRecorded: false }, consensus: { modal: ['planning'] } }]);
  await study.ask(['a', 'b']);
  expect(study.panelsOn()).toMatchObject([{ by: { isRecorded: true } }]);
  expect(study.requests).toHaveLength(2);
});

test('panels come along in a merge, and go with their experiment', async () => {
  await using study = await studyOf(1);
  await study.ask(['a', 'b']);
  await study.ask(['d', 'e']);
  const stored = await Workspace.create(scratchFolder());
  const ours = await openWorkspace({ folder: stored.folder, env: {} });
  await ours.experiments.merge({ from: study.folder });
  expect(judgesOf(study.panelsOn(0, stored)).sort()).toEqual(['a,b', 'd,e']);
  await ours.experiments.remove({ experiment: stored.runs.get(study.ids[0]).settings.experiment });
  expect(stored.ballots.ids()).toEqual([]);
});

test('the results count each judge’s answers to a written question, without its words', async () => {
  await using study = await studyOf();
  await study.ask(['a', 'b'], { questions: [{ name: 'tidy', question: 'Was it tidy?' }] });
  await using view = await startView(study.folder);
  const { page } = await openPage(browser, `${view.address}#/results`, SERVER_STOPS_FIRST);
  const rows = page.getByRole('region', { name: 'Answers to tidy' }).locator('tbody tr');
  const cells = () =>
    rows.evaluateAll((all) => all.map((row) => [...row.cells].slice(2).map((cell) => cell.textContent)));
  await soon(cells).toEqual([
    ['openai-compatible/a', expect.stringContaining('2/2'), '2', '0'],
    ['openai-compatible/b', expect.stringContaining('2/2'), '0', '2'],
  ]);
  expect(await page.content()).not.toContain('telling');
});

test.each(['judgments', 'ballots'])('damage in %s/ is named until the file is restored', async (kind) => {
  await using study = await studyOf(1);
  await study.ask(['a', 'b', 'c']);
  const [id] = study.stored[kind].ids();
  const file = study.stored[kind].pathOf(id);
  const sound = readFileSync(file);
  truncateSync(file, 30);
  const judgments = new StoredJudgments(study.stored);
  expect(judgments.damaged()).toMatchObject([{ file: `${kind}/${id}.json` }]);
  expect(judgesOf(judgments.panelsOn(study.ids[0]))).toEqual([]);
  writeFileSync(file, sound);
  expect(judgments.damaged()).toEqual([]);
  expect(judgments.panelsOn(study.ids[0])).toMatchObject([{ by: { isRecorded: true } }]);
});

test('two panels whose ballots are damaged are not pooled into one', async () => {
  await using study = await studyOf(1);
  await study.ask(['a', 'b']);
  await study.ask(['c', 'd']);
  const { ballots } = study.stored;
  for (const id of ballots.ids()) truncateSync(ballots.pathOf(id), 30);
  const judgments = new StoredJudgments(study.stored);
  expect([judgments.panelsOn(study.ids[0]), judgments.of(study.ids[0]).length]).toEqual([[], 4]);
});

test('a damaged judgment costs no score, and pages and figures name it', async () => {
  await using study = await studyOf();
  await study.ask(['a', 'b']);
  const [id] = study.stored.judgments.ids();
  truncateSync(study.stored.judgments.pathOf(id), 30);
  const folder = scratchFolder();
  const written = await cli(study.folder, ['report', '--figures', folder, '--name', 'openai/model-a=Alpha']);
  expect(written).toMatchObject({ status: 0, stderr: expect.stringContaining(`Left out: judgments/${id}.json`) });
  const name = readdirSync(folder).find((one) => /panel-votes.*(?<!plain)\.svg$/.test(one));
  const figure = readFileSync(join(folder, name), 'utf8');
  expect(figure).toContain(id);
  expect(figure).toContain('Alpha');
  expect(figure).not.toContain('model-a');

  await using view = await startView(study.folder);
  const { page } = await openPage(browser, `${view.address}#/results?vote=planning`, SERVER_STOPS_FIRST);
  await page.getByRole('alert').filter({ hasText: id }).waitFor();
  await page.locator('.notice', { hasText: 'chosen by their outcome' }).waitFor();
  await page.goto(`${view.address}#/runs/${study.ids[0]}?tab=Judges`);
  await page.getByRole('article').first().waitFor();
  await page.getByRole('alert').filter({ hasText: id }).waitFor();
});
