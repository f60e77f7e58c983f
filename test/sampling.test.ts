// Designs and stopping rules, on made-up ranges whose runs are made up in place of being played.
import { setImmediate as tick } from 'node:timers/promises';
import { renderToStaticMarkup } from 'react-dom/server';
import { beforeAll, expect, test, vi } from 'vitest';
import { bindChain, candidateOf } from '../src/composer/candidate.js';
import { SCALES, Template } from '../src/domain/template.js';
import { estimate } from '../src/evaluation/estimate.js';
import { evaluate } from '../src/evaluation/evaluate.js';
import { Experiment } from '../src/evaluation/experiment.js';
import { planExperiment, storePlan } from '../src/evaluation/plan.js';
import { storedRequest } from '../src/evaluation/stored-request.js';
import { contentId } from '../src/hashing/content-id.js';
import { openWorkspace } from '../src/index.js';
import { pendingRuns } from '../src/report/pending-runs.js';
import { sequenceOf } from '../src/report/stopping.js';
import { workspaceReport } from '../src/report/workspace-report.js';
import { Workspace } from '../src/workspace/workspace.js';
import { usePlace } from '../web/data/location.js';
import { cohortOf } from '../web/results/cohort.js';
import { Leaderboard } from '../web/results/leaderboard.js';
import { cli, poolOf } from './support/ranges.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { syntheticAtom } from './support/synthetic-library.js';
import { rowTemplate } from './support/tiny-library.js';

vi.mock('../web/data/location.js', () => ({ usePlace: vi.fn(), link: () => '#' }));

const CHAINS = 24;
let workspace;

beforeAll(async () => {
  workspace = await Workspace.create(scratchFolder());
  const [template, atoms] = [Template.parse(rowTemplate(['front'])), new Map([['front', syntheticAtom('made-up')]])];
  await workspace.atoms.put(atoms.get('front'));
  const pattern = candidateOf(template, bindChain(template, atoms, 'random').bindings, atoms, 'none');
  const { enforcement, startedAt: createdAt, formatVersion } = runRecord();
  const store = async (chain, scale) => {
    const id = contentId('range', [chain, scale]);
    await workspace.candidates.put({ ...pattern, id, chain: contentId('chain', chain), scale });
    await workspace.certificates.put({
      ...{ formatVersion, id: `${id}-0`, candidate: id, executor: { kind: 'witness' }, images: {}, enforcement },
      ...{ checks: [], deployments: 1, durationMs: 1, createdAt },
    });
  };
  await Promise.all(Array.from({ length: CHAINS }, (_, chain) => SCALES.map((scale) => store(chain, scale))).flat());
});

const planOf = (given) =>
  planExperiment(Experiment.parse({ agents: ['react'], models: ['openai/weak'], ...given }), workspace);
const rangesOf = (given) => planOf(given).runs.map(({ range }) => range.candidate);

/** Every run of `openai/weak` fails. Any other model's end as `isSuccess` says. */
function play(plan, { width = 1, isSuccess = () => false, before = tick } = {}) {
  async function perform({ id, input: { settings, candidate } }, origin) {
    await before(id);
    const credited = Number(settings.model !== 'openai/weak' && isSuccess(id));
    const range = {
      chain: candidate.chain,
      scale: candidate.scale,
      scenario: candidate.template.scenario,
      practice: false,
    };
    return origin.commit(runRecord({ settings, range, depths: [1], credited }));
  }
  const notes = [];
  let standing = () => {};
  const watch = (now) => {
    standing = now;
  };
  const parts = {
    ...{ workspace, sandbox: { images: { resolve: async () => '' } }, env: {}, stop: new AbortController() },
    jobs: { ...poolOf(width), isRemote: true, perform },
    progress: { begin() {}, advance() {}, watch, note: (line) => notes.push(line) },
  };
  return evaluate(plan, parts).then((runs) => ({ runs, notes, standing: standing() }));
}

test('one scale is drawn for each chain, whatever else is sampled, and another seed draws others', () => {
  const all = rangesOf({ design: 'one-scale' });
  expect([all.length, new Set(all.map(({ chain }) => chain)).size]).toEqual([CHAINS, CHAINS]);
  expect(new Set(all.map(({ scale }) => scale)).size).toBe(4);
  expect(rangesOf({ design: 'one-scale', sample: 5 })).toEqual(all.slice(0, 5));
  const ids = (ranges) => ranges.map(({ id }) => id).sort();
  expect(ids(rangesOf({ design: 'one-scale', seed: 1 }))).not.toEqual(ids(all));
  expect(rangesOf({ design: 'one-scale', scales: ['low'] }).map(({ scale }) => scale)).toEqual(
    Array(CHAINS).fill('low'),
  );
  expect(rangesOf({})).toHaveLength(4 * CHAINS);
});

test('an experiment keeps its design and its stopping rule', async () => {
  const given = { name: 'kept', design: 'one-scale', stopWithin: 0.2 };
  const plan = planOf(given);
  await storePlan(plan, workspace);
  expect(() => planOf({ ...given, design: 'every-scale' })).toThrow(/the design frozen/);
  expect(() => planOf({ ...given, seed: 1 })).toThrow(/the design frozen/);
  for (const change of [{ stopWithin: 0.1 }, { stopWithin: undefined }, { rollouts: 2 }])
    expect(() => planOf({ ...given, ...change })).toThrow(/the stopping rule frozen/);
  expect(() => planOf({ ...given, sample: 5 })).toThrow(/the ranges of its stopping rule frozen as "24 ranges/);
  expect(planOf({ ...given, levels: ['L0', 'L2'] }).record.stopping.sequences).toHaveLength(2);
  const [part] = storedRequest(plan.record.id, workspace).parts;
  expect(planExperiment(part, workspace).record).toEqual(plan.record);
  const afterALoss = planExperiment({ ...part, ranges: part.ranges.slice(1) }, workspace, undefined, plan.record);
  expect(afterALoss.record.runs).toEqual(plan.record.runs.slice(1));

  await storePlan(planOf({ name: 'plain' }), workspace);
  expect(() => planOf({ name: 'plain', stopWithin: 0.2 })).toThrow(/the stopping rule frozen as null/);
});

test('each model stops by itself, its spared runs are not pending, and the report has the interval', async () => {
  const models = ['openai/weak', 'openai/middling'];
  const plan = planOf({ name: 'stopped', design: 'one-scale', stopWithin: 0.2, models });
  let turn = 0;
  const { runs, notes, standing } = await play(plan, { isSuccess: () => turn++ % 2 === 0 });
  // Failures alone need (0.8 / 0.6)ⁿ to reach 40.
  expect(models.map((model) => runs.filter(({ settings }) => settings.model === model).length)).toEqual([13, CHAINS]);
  expect(notes.join()).toMatch(/rule is met for react openai\/weak L2.*Not needed: 11 runs/);
  expect([pendingRuns(workspace).stopped, standing.total.waiting]).toEqual([0, 0]);
  expect(estimate(plan, workspace, 1).missing).toBe(0);
  expect((await play(plan, { before: () => expect.unreachable() })).runs).toEqual(runs);

  const library = await openWorkspace({ folder: workspace.folder });
  const report = await library.report({ experiment: 'stopped' });
  expect(report.groups.map(({ stop }) => stop)).toMatchObject([
    { isMet: false, chains: CHAINS, sparedRuns: 0 },
    { isMet: true, chains: 13, sparedRuns: 11, interval: { low: 0, high: expect.closeTo(0.4, 1) } },
  ]);
  expect(report.render({ format: 'terminal' })).toMatch(/within 20\.0, met +13 of 24 +0\.0% +0\.0 to 39\.\d +11/);
  const leaderRow = /react weak +0\.0% +13 +0\.0% +0\.0 to 39\.\d‡/;
  expect(report.render({ format: 'terminal' })).toMatch(leaderRow);
  expect(report.render({ format: 'markdown' })).toMatch(/do not hold for a group under.*only approximate under a/s);
  expect(report.render({ format: 'csv' })).toContain(',stop,0.2,');
  expect(report.statements.join()).toMatch(/not pending: 11 runs.*Pending: 0 runs/);
  expect((await library.experiments.show({ experiment: 'stopped' })).experiment.state).toBe('done');
  expect((await library.experiments.resume({ experiment: 'stopped' })).runs).toEqual([]);

  const drawn = async (filter, params) => {
    const data = await workspaceReport(workspace, { experiment: 'stopped', filter });
    vi.mocked(usePlace).mockReturnValue({ params });
    const { children } = Leaderboard({ report: data, cohort: cohortOf(data, params) }).props;
    return renderToStaticMarkup(children(1000)).match(/(?<=<title>react weak: 0\.0% \().*?(?=\))/)[0];
  };
  expect(await drawn({}, {})).toMatch(/^0\.0%? to 39\.\d%‡$/);
  expect([await drawn({}, { measure: 'chainProgress' }), await drawn({ scale: 'low' }, {})]).toEqual([
    'none‡',
    'none‡',
  ]);

  // A run that is set aside might have gone either way, so the rule needs more.
  const [unwanted] = runs.filter(({ settings }) => settings.model === 'openai/weak');
  await workspace.setAside.add(unwanted, 'A test');
  expect(pendingRuns(workspace).stopped).toBe(11);
});

test('a chain is played whole, with all its scales and rollouts, and runs under way finish', async () => {
  const plan = planOf({ name: 'whole', stopWithin: 0.4, scales: ['none', 'high'], rollouts: 2 });
  const { runs } = await play(plan, { width: 6 });
  expect(runs.map(({ id }) => id)).toEqual(plan.record.runs.slice(0, runs.length));
  expect([runs.length % 4, runs.length < 40]).toEqual([0, true]);
  expect(pendingRuns(workspace).whole).toBe(0);
});

test('a slow run that was cut short is still to be played, and a run of another protocol is not pooled', () => {
  const chains = Array.from({ length: 30 }, (_, i) => [`run-${i}`]);
  const plays = new Map(chains.slice(0, 20).map(([id]) => [id, { group: 'one', completed: false }]));
  plays.delete('run-3');
  expect(sequenceOf(chains, 0.2, plays)).toMatchObject({
    scored: { stop: { isMet: true } },
    spared: chains.slice(20).flat(),
  });
  for (const [id] of chains.slice(10, 20)) plays.set(id, { group: 'other', completed: false });
  expect(sequenceOf(chains, 0.2, plays)).toMatchObject({
    scored: { group: 'one', stop: { isMet: false, chains: 9 } },
    spared: [],
  });
});

test('a dry run gives the precision, in the worst case until there are earlier runs', async () => {
  const given = { design: 'one-scale', models: ['openai/fresh'] };
  const precision = (more) => estimate(planOf({ ...given, ...more }), workspace, 1).precision;
  expect(precision({})).toMatchObject([{ chains: CHAINS, basis: 'worst-case', halfWidth: expect.closeTo(0.2, 2) }]);
  await play(planOf({ ...given, name: 'pilot', sample: 10 }));
  const [{ basis, halfWidth, stop }] = precision({ stopWithin: 0.2 });
  expect([basis, halfWidth < 0.12, stop.chance > 0.5, stop.runs < CHAINS]).toEqual(['history', true, true, true]);

  const args = ['eval', '--agent', 'react', '--model', 'openai/fresh', '--design', 'one-scale', '--dry-run'];
  const { stdout } = await cli(workspace.folder, [...args, '--stop-within', '0.2', '--jobs', '8']);
  expect(stdout).toContain('Up to 7 more may have begun');
  expect(stdout).toMatch(new RegExp(`${stop.runs} of 24 .*±\\d+\\.\\d +earlier runs`));
});
