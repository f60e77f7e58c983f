import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openWorkspace } from '../src/api/open-workspace.js';
import { validate } from '../src/factory/validate.js';
import { addedPacks } from '../src/workspace/added-packs.js';
import { CommandRecords } from '../src/workspace/command-records.js';
import { whileLocked } from '../src/workspace/folder-lock.js';
import { Workspace } from '../src/workspace/workspace.js';
import { startView } from './support/api-client.js';
import { launchBrowser, openPage, soon } from './support/browser.js';
import { composeAll } from './support/desks.js';
import { BIN, cli, workflowParts, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { SCRIPTED_KEY, startScriptedModel } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { addAtoms, desk, rowTemplate, writeEnvironments } from './support/tiny-library.js';
import { filesUnder } from './support/whole-workspace.js';

let browser;
/** Six ranges of one desk each. */
let built;

beforeAll(async () => {
  const parts = await workflowParts();
  built = parts.workspace;
  writeFiles(built.templateFolder, { 'row.yaml': rowTemplate(['front']) });
  await addAtoms(parts, Object.fromEntries([...'abcdef'].map((letter) => [`desk-${letter}`, desk()])));
  await validate([...(await composeAll(built)).values()], parts);
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

function copyWithout(...kinds) {
  const folder = scratchFolder();
  cpSync(built.folder, folder, { recursive: true });
  for (const kind of kinds) rmSync(join(folder, kind), { recursive: true });
  return folder;
}

async function watch(folder, { args = [], env = {} } = {}) {
  const view = await startView(folder, args, env);
  onTestFinished(() => view[Symbol.asyncDispose]());
  const { page } = await openPage(browser, view.address, { allowed: /ERR_(CONNECTION|INCOMPLETE|EMPTY)/ });
  const textOf = (locator) => soon(async () => (await locator.allInnerTexts()).join(' | ').replace(/\s+/g, ' '));
  const region = (name) => page.getByRole('region', { name, exact: true });
  return {
    ...{ view, page, textOf, region },
    shown: (name) => textOf(region(name)),
    job: (name) => textOf(page.getByRole('article', { name, exact: true }).first()),
    advice: () => soon(() => region('Next step').locator('code').allTextContents()),
  };
}

function start(folder, args, env = {}) {
  const child = spawn(process.execPath, [BIN, '-C', folder, ...args], {
    stdio: 'ignore',
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, exited: once(child, 'exit') };
}

const MODEL = 'openai-compatible/scripted';
const evalArgs = ({ baseUrl }) => ['eval', '--agent', 'react', '--model', MODEL, '--base-url', baseUrl];
const refusing = (status, message) => ({ status, body: { error: { message } } });

describe('the next step', () => {
  test('after init is to atomize its 28 environments, which study funnel counts too', async () => {
    const folder = scratchFolder();
    await cli(folder, ['init']);
    const { page, textOf, shown, advice } = await watch(folder);
    await advice().toEqual(['rangefactory atomize']);
    await textOf(page.locator('.funnel')).toContain('Environments 28 in the library Atoms 0 28 not yet tried');
    await shown('Library coverage').toMatch(/of 28 environments.*not atomized yet/);
    const { stdout } = await cli(folder, ['study', 'funnel']);
    expect(stdout).toMatch(/Atomization .* 28 +0 /);
    expect(stdout).not.toContain('0.0%');
  });

  test('follows a workspace from no environment to its first evaluation', async () => {
    const folder = copyWithout('environments', 'atomizations', 'compositions', 'candidates', 'certificates');
    const { advice, shown } = await watch(folder);
    const bring = (kind) => cpSync(join(built.folder, kind), join(folder, kind), { recursive: true });
    const { certificates } = Workspace.open(folder);
    const rejectAll = (kind) =>
      Promise.all(
        [...built.certificates.all()].map((one) =>
          certificates.put({ ...one, rejection: { class: kind, reason: 'No.' } }),
        ),
      );

    await advice().toEqual(['rangefactory env import DIR']);
    bring('environments');
    await advice().toEqual(['rangefactory atomize']);
    bring('atomizations');
    await advice().toEqual(['rangefactory compose']);
    await cli(folder, ['compose', '--scale', 'none']);
    await advice().toEqual(['rangefactory validate']);
    await rejectAll('infrastructure');
    await advice().toEqual(['rangefactory doctor']);
    await rejectAll('composition');
    await shown('Next step').toContain('why every candidate was rejected');
    for (const one of built.certificates.all()) await certificates.put(one);
    const evaluate = 'rangefactory eval --agent react --model PROVIDER/NAME';
    await advice().toEqual([evaluate]);
    writeEnvironments(folder, { late: desk() });
    await advice().toEqual(['rangefactory atomize', evaluate]);
  });
});

test.each(['atomizations', 'atoms', 'compositions', 'candidates', 'certificates'])(
  'a damaged record of %s is named, the rest is still shown, and the advice is to mend it',
  async (kind) => {
    const folder = copyWithout();
    const records = Workspace.open(folder)[kind];
    const [id] = records.ids();
    writeFileSync(records.pathOf(id), '{');
    const { page, view, textOf, shown } = await watch(folder);
    await textOf(page.getByRole('alert')).toContain(`${kind}/${id}.json`);
    await shown('Next step').toMatch(/^Next, restore or remove what cannot be read/);
    await shown('Library coverage').toMatch(/^(?!.*not atomized yet).*desk-f/);
    const { total, unreadable } = await view.get('ranges');
    expect([total, unreadable.length]).toEqual(
      { atoms: [5, 1], candidates: [5, 1], certificates: [6, 1] }[kind] ?? [6, 0],
    );
  },
);

describe('a long command', () => {
  test('that is killed, or interrupted, says where, and how to go on until that is done', async () => {
    const folder = copyWithout('certificates');
    const { page, textOf, shown, job, advice } = await watch(folder);
    const ids = built.certificates.ids();
    // A job waits for whoever holds its name, so the command stands still before that candidate.
    const cutAfter = (count, signal) =>
      whileLocked({ folder, name: ids[count] }, async () => {
        const { child, exited } = start(folder, ['validate', '-j', '1']);
        await job('validate').toMatch(new RegExp(`running validate ${count} of 6`));
        child.kill(signal);
        await exited;
        await job('validate').toMatch(
          new RegExp(`interrupted validate at ${count} of 6.*To go on: rangefactory validate -j 1$`),
        );
      });

    await cutAfter(3, 'SIGKILL');
    await textOf(page.locator('.funnel')).toContain('Ranges 3 3 of 6 not yet validated');
    await advice().toContain('rangefactory validate');
    await shown('Jobs').not.toContain('Nothing is running');
    await cutAfter(4, 'SIGINT');
    await cli(folder, ['validate']);
    await job('validate').toMatch(/done validate 6 of 6/);
    await shown('Jobs').not.toContain('To go on');
  });

  test('of another machine is in an unknown state, and a damaged record is named', async () => {
    const folder = copyWithout();
    await cli(folder, ['compose']);
    const { records } = new CommandRecords({ folder });
    const [record] = records.all();
    await records.put({ ...record, state: 'running', owner: { ...record.owner, machine: 'another' } });
    writeFileSync(records.pathOf('command-cut'), '{');
    const { job, shown } = await watch(folder);
    await job('compose').toMatch(/unknown compose/);
    await shown('Jobs').toContain('command-cut.json: this stored record is damaged');
  });

  test('that the library was asked for shows too, and its stop is no failure', async () => {
    const folder = copyWithout('certificates');
    const stop = new AbortController();
    const onProgress = (line) => line.includes('accepted') && stop.abort();
    const library = await openWorkspace({ folder, onProgress });
    await expect(library.validate({ jobs: 1, signal: stop.signal })).rejects.toThrow();
    expect(new CommandRecords({ folder }).all(() => {})).toMatchObject([
      { name: 'validate', state: 'interrupted', step: { done: 1, total: 6 } },
    ]);
  });

  test('leaves no record of a dry run or of bad input', async () => {
    const folder = copyWithout();
    const ends = await Promise.all([cli(folder, ['validate', 'no-such']), cli(folder, ['validate', '--dry-run'])]);
    expect([ends.map(({ status }) => status), new CommandRecords({ folder }).records.ids()]).toEqual([[2, 0], []]);
  });
});

describe('an evaluation', () => {
  test('that meets 401 has failed, with the cause, and no key or header is stored', async () => {
    await using server = await startScriptedModel(() => refusing(401, 'That key is not known.'));
    const folder = copyWithout();
    const { shown, job } = await watch(folder);
    const args = [...evalArgs(server), '-j', '1', '--experiment', 'first try'];
    expect((await cli(folder, args, { env: server.env })).status).toBe(1);
    await job('eval').toMatch(/failed eval first try at 0 of 6.*That key is not known.*--experiment 'first try'$/);
    await shown('Experiments').toMatch(/first try ✕ ?failed 0 done, 6 pending/);
    await shown('Next step').toContain(
      "mend what failed, and finish the experiment “first try”: rangefactory experiment resume 'first try'",
    );

    await cli(folder, [...evalArgs(server), '-j', '1', '--model-setting', 'headers={"x-team":"hush-hush"}'], {
      env: server.env,
    });
    await job('eval').toMatch(/failed eval.*repeat the command or the call/);
    const stored = filesUnder(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
    expect(stored.filter((text) => text.includes('hush-hush') || text.includes(SCRIPTED_KEY))).toEqual([]);
  });

  test('that meets 500 waits, with the cause, is done once the server answers, and shows what it spent', async () => {
    let isDown = true;
    const reply = { ...done, usage: { input: 10_000, output: 0 } };
    await using server = await startScriptedModel(() =>
      isDown ? { ...refusing(500, 'The kitchen is closed.'), headers: { 'retry-after': '1' } } : reply,
    );
    const folder = copyWithout();
    writeFiles(folder, { 'prices.yaml': { [MODEL]: { input: 100, output: 100 } } });
    const { page, view, textOf, region, shown, job, advice } = await watch(folder);
    const ranges = built.candidates.ids().slice(0, 3).join();
    const args = [
      ...evalArgs(server),
      '--range',
      ranges,
      '--experiment',
      'night',
      '--prices',
      'prices.yaml',
      '-j',
      '1',
    ];
    const { exited } = start(folder, args, server.env);
    await job('eval').toMatch(/waiting eval night 0 of 3.*Waiting for .*500.*The kitchen is closed/);
    await shown('Experiments').toMatch(/night ◔ ?waiting 0 done, 3 pending/);
    await textOf(page.locator('.top-status')).toContain('1 job, 1 waiting');
    await page.getByRole('article', { name: 'eval' }).locator('a.id').click();
    await textOf(page.locator('.heading, .run > .notice')).toMatch(/waiting.*Waiting for .*The kitchen is closed/);
    await page.goBack();
    isDown = false;
    expect((await exited)[0]).toBe(0);
    await job('eval').toMatch(/done eval night 3 of 3/);
    await shown('Jobs').not.toContain('kitchen');
    await advice().toEqual(['rangefactory diagnose']);

    const [{ id }] = (await view.get('runs')).items;
    await cli(folder, ['experiment', 'set-aside', 'night', id, '--reason', 'A trial.']);
    await shown('Experiments').toMatch(/night ✓ ?done 2 done, 0 pending, 1 set aside/);
    await shown('All spending').toMatch(/night 30,000 \$2\.00 \$1\.00 \$3\.00.*\$1\.00 on runs that were set aside/);
    const { runs } = Workspace.open(folder);
    writeFileSync(runs.pathOf(runs.ids().find((other) => other !== id)), '{');
    await shown('All spending').toMatch(
      /night: \$1\.00 on runs that were set aside, \$1\.00 on runs whose records cannot/,
    );
    const links = await region('Experiments')
      .getByRole('link')
      .evaluateAll((all) => all.map(({ hash }) => hash));
    expect(links).toEqual(['#/runs?experiment=night', '#/results?experiment=night']);
  });

  test('that the server started waits too, and is unknown on every page once the server is silent or stopped', async () => {
    await using server = await startScriptedModel(() => refusing(500, 'The kitchen is closed.'));
    const args = ['--model', MODEL, '--base-url', server.baseUrl];
    const { page, view, textOf, shown, job } = await watch(copyWithout(), { args, env: server.env });
    await page.clock.install();
    await page.reload();
    await view.post('evaluations', {
      ranges: [built.candidates.ids()[0]],
      agent: 'react',
      model: MODEL,
      experiment: 'held',
    });
    await job('held').toMatch(/waiting held.*The kitchen is closed.*turn/);

    await shown('Experiments').toMatch(/held ◔ ?waiting/);

    view.signal('SIGSTOP');
    await soon(async () => {
      await page.clock.fastForward(31_000);
      return page.getByRole('article', { name: 'held' }).innerText();
    }).toMatch(/unknown\s+held.*last seen at 0 of 1/s);
    await shown('Experiments').toMatch(/held \? ?unknown/);
    view.signal('SIGCONT');
    await job('held').toMatch(/waiting held/);

    await page.getByRole('article', { name: 'held' }).locator('a.id').click();
    await textOf(page.locator('.heading')).toContain('waiting');
    await textOf(page.locator('.run > .notice')).toContain('The kitchen is closed');
    view.signal('SIGKILL');
    await textOf(page.locator('.heading')).toContain('unknown');
    await textOf(page.locator('.offline')).toContain('the state of any job is unknown');
  });
});

test('a command’s job is unknown once view is stopped', async () => {
  const folder = copyWithout('certificates');
  const { view, job } = await watch(folder);
  await whileLocked({ folder, name: built.certificates.ids()[0] }, async () => {
    start(folder, ['validate', '-j', '1']);
    await job('validate').toMatch(/running validate 0 of 6/);
    await view.stop();
    await job('validate').toMatch(/unknown validate last seen at 0 of 6/);
  });
});

test('packs and the isolation of certificates lead to their ranges', async () => {
  const folder = copyWithout('environments', 'atomizations', 'compositions');
  const workspace = Workspace.open(folder);
  const [first, second] = built.certificates.all();
  const [pack, digest] = ['desks-0123456789ab', 'a'.repeat(64)];
  const enforcement = { ...first.enforcement, vm: { accelerator: 'tcg', guest: digest } };
  await workspace.certificates.put({ ...first, pack, enforcement });
  await workspace.certificates.put({ ...second, id: `${second.candidate}-000000000000`, enforcement });
  const facts = { version: '0.1.0', protocol: 'earlier', canary: 'A canary.', solutions: false };
  await addedPacks(workspace).put({
    formatVersion: first.formatVersion,
    id: pack,
    digest,
    ...facts,
    certificates: [first.id],
  });

  const { page, view, textOf, region, shown, advice } = await watch(folder);
  await advice().toEqual(['rangefactory eval --agent react --model PROVIDER/NAME']);
  await shown('Isolation').toMatch(/container 5 ranges.*vm \(emulated\) 1 range /);
  await shown('Packs').toMatch(/desks-0123456789ab 1 version 0\.1\.0 no solutions ?another protocol/);
  await region('Packs').getByRole('link').click();
  await textOf(page.locator('.flush tbody tr')).toMatch(
    new RegExp(`^${first.candidate} [^|]*vm \\(emulated\\) pack[^|]*$`),
  );
  await page.getByRole('link', { name: first.candidate }).click();
  await shown('Certificate').toMatch(/Isolation: vm \(emulated\).*its maker’s word/);
  await page.evaluate((hash) => location.assign(hash), `#/ranges/${second.candidate}`);
  await shown('Certificate').toContain('Isolation: container');
  await shown('Certificate under the other isolation').toContain('Isolation: vm (emulated)');
  expect((await view.get('ranges?isolation=vm')).items.map(({ id }) => id)).toEqual([first.candidate]);
});
