import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { htmlReportData } from '../src/app/views/html-report-data.js';
import { overviews } from '../src/app/views/overview.js';
import { RangeCatalogue } from '../src/app/views/range-catalogue.js';
import { createWorkspace, openWorkspace } from '../src/index.js';
import { storedSuiteScores } from '../src/report/suite/stored-scores.js';
import { handedOutJobs } from '../src/workspace/handed-out-jobs.js';
import { RecordFolder } from '../src/workspace/record-folder.js';
import { Workspace } from '../src/workspace/workspace.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { filesUnder, readStoredFiles } from './support/whole-workspace.js';

async function copyOf(format = 2) {
  const [folder, notes] = [scratchFolder(), []];
  if (format) cpSync(`test/stored/format-${format}`, folder, { recursive: true });
  else await createWorkspace({ folder, empty: true });
  const suite = join(folder, 'suites/desks.yaml');
  if (format) writeFileSync(suite, readFileSync(suite, 'utf8').replace('maxTurns: 10', 'maxTurns: 300'));
  const library = await openWorkspace({ folder, onProgress: (line) => notes.push(line) });
  // Both formats then hold the same experiments.
  if (format === 2) await library.experiments.remove({ experiment: 'managed' });
  const stored = Workspace.open(folder);
  const runBy = (agent) => [...stored.runs.all()].find(({ settings }) => settings.agent === agent);
  return { folder, notes, library, stored, runBy, ...library.experiments };
}
/** A ledger's file is named for the command that wrote it. */
const contentsOf = (folder) =>
  filesUnder(folder)
    .map((file) => [file.replace(/rangefactory-[\d-]+/, ''), readFileSync(join(folder, file), 'utf8')])
    .sort();
const agentsIn = ({ groups }) => groups.map(({ agent }) => agent).sort();
const scripted = { experiment: 'scripted' };

async function exported({ library }, options = {}) {
  const out = join(scratchFolder(), 'out');
  await library.export({ format: 'jsonl', out, ...options });
  return readFileSync(out, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** As if the workspace had played that run itself, at another time and to another end. */
async function playAgain({ stored, runBy, folder }, agent, changes = {}) {
  const run = { ...runBy(agent), startedAt: '2999-01-01T00:00:00.000Z', ...changes };
  await stored.runs.put(run);
  const log = join(folder, 'trajectories', run.id, '1.jsonl');
  writeFileSync(log, readFileSync(log, 'utf8').replace(/"startedAt":"[^"]*"/, `"startedAt":"${run.startedAt}"`));
  return run;
}

describe('a run that is set aside', () => {
  test('leaves the scores, the diagnosis and the viewer, with its reason in every format, until it is restored', async () => {
    const copy = await copyOf();
    const { library, stored, runBy, setAside, restore, list } = copy;
    const before = await library.report();
    const { id } = runBy('react');
    await setAside({ ...scripted, runs: [id.slice(4, 10)], reason: 'The proxy was flaky' });

    const report = await library.report();
    expect(agentsIn(report)).toEqual(['idle', 'planner', 'witness']);
    for (const format of ['terminal', 'markdown', 'csv'])
      expect(report.render({ format }).replace(/\s+/g, ' '), format).toContain('The proxy was flaky');
    expect(report.statements.join()).toContain('1 run of scripted (gave_up 1)');
    expect([before, report].map(({ suites }) => suites.some(({ label }) => label.includes('react')))).toEqual([
      true,
      false,
    ]);
    const page = await htmlReportData(stored, { profile: 'metrics', seed: 0 }, { onDamage() {} });
    expect(page.runs.map((run) => run.id)).not.toContain(id);
    expect(page.results.report.methods.setAside).toMatchObject([{ reason: 'The proxy was flaky' }]);
    expect((await library.diagnose(scripted)).runs).toHaveLength(1);
    expect((await exported(copy)).filter((row) => row.setAside)).toMatchObject([
      { id, setAside: 'The proxy was flaky' },
    ]);
    expect((await list())[1]).toMatchObject({ runs: 1, setAside: 1, pending: 0 });

    writeFileSync(stored.setAside.marks.pathOf(id), '{');
    expect((await library.report()).statements.join()).toContain('The reason cannot be read');
    await restore({ ...scripted, runs: [id] });
    expect((await library.report()).render({ format: 'csv' })).toBe(before.render({ format: 'csv' }));
  });

  test('needs a reason, and nothing is set aside if one id is wrong', async () => {
    const { runBy, setAside, stored } = await copyOf();
    await expect(setAside({ ...scripted, runs: [runBy('react').id], reason: ' ' })).rejects.toThrow('reason');
    const runs = [runBy('react').id, runBy('idle').id];
    await expect(setAside({ ...scripted, runs, reason: 'Why' })).rejects.toThrow(`has no run "${runs[1]}"`);
    expect(stored.setAside.marks.ids()).toEqual([]);
  });
});

test('a report and an export take several experiments, and a name may hold a comma', async () => {
  const copy = await copyOf();
  const { folder, library, stored, runBy } = copy;
  const idle = runBy('idle');
  await stored.runs.put({ ...idle, settings: { ...idle.settings, experiment: 'a,b' } });
  const { json } = await cli(folder, ['report', '--experiment', 'a,b', '--experiment', 'scripted', '--json']);
  expect(agentsIn(json)).toEqual(['idle', 'planner', 'react']);
  expect(agentsIn(await library.report({ experiment: 'baselines,scripted' }))).toEqual(['planner', 'react', 'witness']);
  await expect(library.report({ experiment: ['scripted', 'absent'] })).rejects.toThrow('no experiment "absent"');
  const experiment = ['a,b', 'baselines'];
  expect((await exported(copy, { experiment })).map(({ agent }) => agent).sort()).toEqual(['idle', 'witness']);
  const page = await htmlReportData(stored, { experiment, profile: 'metrics', seed: 0 }, { onDamage() {} });
  expect([agentsIn(page.results.report), page.runs.length]).toEqual([['idle', 'witness'], 2]);
});

test('remove needs --yes away from a terminal, and takes nothing but what is the experiment’s', async () => {
  const { folder, stored, runBy, list } = await copyOf();
  const [before, own] = [filesUnder(folder), [runBy('react').id, runBy('planner').id]];
  expect(await cli(folder, ['experiment', 'remove', 'scripted'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(filesUnder(folder)).toEqual(before);
  expect(await cli(folder, ['experiment', 'remove', 'scripted', '--yes', '--json'])).toMatchObject({
    json: { runs: 2 },
  });
  const gone = before.filter((file) => !filesUnder(folder).includes(file));
  expect(
    gone.filter(
      (file) => !/^(plans|requests|spending|judgments|ballots)\//.test(file) && !own.some((id) => file.includes(id)),
    ),
  ).toEqual([]);
  expect(new Set(gone.filter((file) => file.startsWith('spending/')).map(dirname)).size).toBe(1);
  expect(await list()).toMatchObject([{ name: 'baselines', runs: 2, state: 'done' }]);
  expect(stored.ballots.ids()).toEqual([]);
  expect([...stored.judgments.all()].filter(({ run, answer }) => own.includes(run) && answer)).toEqual([]);
});

describe('a merge', () => {
  test.each([1, 2])(
    'brings all of format %i, changes nothing there, and adds nothing when repeated',
    async (format) => {
      const [ours, theirs] = [await copyOf(0), await copyOf(format)];
      await theirs.setAside({ ...scripted, runs: [theirs.runBy('react').id], reason: 'Why not' });
      const untouched = contentsOf(theirs.folder);
      expect(await ours.merge({ from: theirs.folder })).toMatchObject({ added: 4, unreadable: [] });
      expect(contentsOf(theirs.folder)).toEqual(untouched);
      // A suite's file is a source, which a merge does not bring.
      cpSync(join(theirs.folder, 'suites'), join(ours.folder, 'suites'), { recursive: true });
      expect((await ours.library.report()).render({ format: 'csv' })).toBe(
        (await theirs.library.report()).render({ format: 'csv' }),
      );
      expect(await exported(ours, { profile: 'full' })).toEqual(await exported(theirs, { profile: 'full' }));
      for (const kind of ['judgments', 'candidates', 'certificates'])
        expect([...ours.stored[kind].all()]).toEqual([...theirs.stored[kind].all()]);
      expect(ours.stored.blobs.digests()).toEqual(theirs.stored.blobs.digests());
      expect(Object.values(ours.stored.atomizations.get('unwitnessed').modelFailures)).toMatchObject([
        { declined: true },
      ]);
      expect(ours.stored.refusals.ofKind('atomize')).toMatchObject(theirs.stored.refusals.ofKind('atomize'));

      const once = contentsOf(ours.folder);
      expect(await ours.merge({ from: theirs.folder })).toMatchObject({ added: 0, alreadyHere: 4 });
      expect(contentsOf(ours.folder)).toEqual(once);
    },
  );

  test('keeps both plays of one id with their own logs and judgments, and doubles none on the way back', async () => {
    const [ours, theirs] = [await copyOf(), await copyOf()];
    const suiteScores = async ({ stored }) =>
      (await storedSuiteScores(stored, {}, () => {})).map(({ scores }) => scores);
    const before = await suiteScores(ours);
    const [judgment] = theirs.stored.judgments.all();
    await theirs.stored.judgments.put({ ...judgment, id: 'judgment-theirs', run: theirs.runBy('planner').id });
    const objectives = theirs.runBy('planner').objectives.map((one) => ({ ...one, credited: true }));
    const play = await playAgain(theirs, 'planner', { outcome: 'success', objectives, deepestHop: 2, progress: 1 });
    expect(await ours.merge({ from: theirs.folder })).toMatchObject({ added: 1, secondPlays: 1, alreadyHere: 3 });
    const second = [...ours.stored.runs.all()].find(({ playedAs }) => playedAs === play.id);
    expect(ours.stored.trajectories.checkedText(second.id, second.attempt)).toContain(play.startedAt);
    const judged = (id) => [...ours.stored.judgments.all()].filter(({ run }) => run === id).length;
    expect([judged(second.id), judged(play.id)]).toEqual([1, 0]);
    expect([await suiteScores(ours), before.length > 0]).toEqual([before, true]);

    expect(await theirs.merge({ from: ours.folder })).toMatchObject({ added: 1, alreadyHere: 4 });
    expect(await ours.merge({ from: theirs.folder })).toMatchObject({ added: 0, alreadyHere: 5 });
    for (const { library } of [ours, theirs])
      expect((await library.report(scripted)).groups[0]).toMatchObject({ agent: 'planner', runs: 2, endToEnd: 0.5 });
  });

  test('lets an outcome take the place of an infrastructure failure, whichever side has it', async () => {
    const [ours, theirs] = [await copyOf(), await copyOf()];
    await playAgain(theirs, 'react', { outcome: 'infrastructure' });
    expect(await ours.merge({ from: theirs.folder })).toMatchObject({ added: 0, superseded: 1 });
    expect(await theirs.merge({ from: ours.folder })).toMatchObject({ added: 1, secondPlays: 0 });
    for (const { list } of [ours, theirs])
      expect((await list())[1]).toMatchObject({ runs: 2, outcomes: { gave_up: 2 } });
  });

  test('keeps apart namesakes with different frozen settings, and their refusal holds under both names', async () => {
    const [ours, theirs] = [await copyOf(), await copyOf()];
    for (const plan of theirs.stored.plans.all())
      if (plan.experiment === 'scripted')
        await theirs.stored.plans.put({ ...plan, frozen: { ...plan.frozen, 'the starting hop': 2 } });
    const refused = await playAgain(theirs, 'react', { outcome: 'refusal' });
    await playAgain(theirs, 'planner');
    for (const added of [2, 0])
      expect(await ours.merge({ from: theirs.folder })).toMatchObject({
        added,
        renamed: [{ from: 'scripted', to: 'scripted.merged-1', setting: 'the starting hop' }],
      });
    expect((await ours.list()).map(({ name, runs, pending }) => [name, runs, pending])).toEqual([
      ['baselines', 2, 0],
      ['scripted', 2, 0],
      ['scripted.merged-1', 2, 0],
    ]);
    const { id } = (await ours.show({ experiment: 'scripted.merged-1' })).runs.find(({ agent }) => agent === 'react');
    expect(
      ours.stored.refusals
        .ofKind('run')
        .map(({ about }) => about)
        .sort(),
    ).toEqual([id, refused.id].sort());
  });

  test('does not let their ruling replace ours', async () => {
    const [ours, theirs] = [await copyOf(), await copyOf()];
    const before = ours.stored.currentCertificates();
    for (const { rejection: _, ...one } of theirs.stored.certificates.all())
      await theirs.stored.certificates.put({
        ...one,
        id: `${one.candidate}-ffff`,
        createdAt: '2999-01-01T00:00:00.000Z',
      });
    for (const id of ours.stored.certificates.ids()) await theirs.stored.certificates.remove(id);
    await ours.merge({ from: theirs.folder });
    expect(ours.stored.currentCertificates()).toEqual(before);
  });

  test('that fails at any write of a run ends, when repeated, as one that never did', async () => {
    const [whole, theirs] = [await copyOf(0), await copyOf()];
    await whole.merge({ from: theirs.folder });
    const ours = await copyOf(0);
    const { put, commit } = RecordFolder.prototype;
    let [writes, failures] = [0, 0];
    // Each try gets two records further, and fails at the third.
    const spies = Object.entries({ put, commit }).map(([name, write]) =>
      vi.spyOn(RecordFolder.prototype, name).mockImplementation(function (record) {
        return ++writes % 3 === 0 ? Promise.reject(new Error('Cut off')) : write.call(this, record);
      }),
    );
    while (!(await ours.merge({ from: theirs.folder }).catch(() => false)) && ++failures < 30);
    for (const spy of spies) spy.mockRestore();
    expect(failures).toBeGreaterThan(4);
    expect(contentsOf(ours.folder)).toEqual(contentsOf(whole.folder));
    await readStoredFiles(ours.folder);
  });

  test.each([
    ['a link', ({ folder }) => symlinkSync(scratchFolder(), join(folder, 'trajectories/run-linked')), 'is a link'],
    [
      'a damaged run',
      ({ stored, runBy }) => writeFileSync(stored.runs.pathOf(runBy('react').id), '{'),
      'Nothing was merged',
    ],
    [
      'a run under another name',
      ({ stored, runBy }) => cpSync(stored.runs.pathOf(runBy('react').id), stored.runs.pathOf('run-x')),
      'another id',
    ],
    [
      'results on a queue',
      ({ folder }) =>
        handedOutJobs(folder).put({
          formatVersion: 2,
          id: 'run-a',
          job: 'run-b',
          queue: 'redis://127.0.0.1',
          key: 'k',
          workspace: 'w',
        }),
      'waiting on a queue',
    ],
    ['no workspace', ({ folder }) => rmSync(join(folder, 'rangefactory.json')), 'is not a workspace'],
  ])('writes nothing if the other has %s', async (_, spoil, problem) => {
    const [ours, theirs] = [await copyOf(0), await copyOf()];
    const before = filesUnder(ours.folder);
    await spoil(theirs);
    await expect(ours.merge({ from: theirs.folder })).rejects.toThrow(problem);
    expect(filesUnder(ours.folder)).toEqual(before);
  });

  test('names a damaged blob or log, and brings the rest', async () => {
    const [ours, theirs] = [await copyOf(0), await copyOf()];
    const files = [`blobs/${theirs.stored.blobs.digests()[0]}`, `trajectories/${theirs.runBy('react').id}/1.jsonl`];
    for (const file of files) writeFileSync(join(theirs.folder, file), 'not this\n');
    const unreadable = files.map((file) => expect.stringContaining(file));
    expect(await ours.merge({ from: theirs.folder })).toMatchObject({ added: 4, unreadable });
    expect(filesUnder(ours.folder).filter((file) => files.includes(file))).toEqual([]);
  });
});

test('a damaged certificate is named once, and stops nothing that is about other ranges', async () => {
  const { folder, library, stored, notes } = await copyOf();
  const [sound, damaged] = [...stored.certificates.all()].sort((a, b) => Number(!!a.rejection) - Number(!!b.rejection));
  const file = stored.certificates.pathOf(damaged.id);
  writeFileSync(file, '{');
  for (const args of [['list'], ['show', sound.candidate]]) {
    const { status, stderr } = await cli(folder, args);
    expect([status, stderr.split(file).length - 1], stderr).toEqual([0, 1]);
  }
  expect(
    (await library.compose({ templates: ['line-2'], environments: ['narrow', 'bulky'], scales: ['none'] })).candidates,
  ).not.toEqual([]);
  expect((await library.report()).groups).toHaveLength(4);
  expect((await overviews(stored)()).funnel).toMatchObject({ validated: 1, ranges: 1 });
  expect(new RangeCatalogue(stored).view(sound.candidate, new Map()).status).toBe('range');
  expect(await library.validate()).toEqual({ accepted: [sound.candidate], rejected: [] });
  expect(notes.filter((line) => line.includes(file))).toHaveLength(1);
  await expect(library.validate({ candidates: [damaged.candidate] })).rejects.toThrow('has a damaged certificate');
  expect(readFileSync(file, 'utf8')).toBe('{');
});
