import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { variedAtoms, variedTemplates } from '../../../test/support/synthetic-library.js';
import { FORMAT_VERSION } from '../../domain/names.js';
import { addTemplate } from '../../environments/sources.js';
import { openWorkspace } from '../../index.js';
import { Workspace } from '../../workspace/workspace.js';
import { attemptsOf } from './attempts.js';
import { corpusOutcomesOf } from './corpus-outcomes.js';
import { differenceOf, rateOf } from './rate.js';
import { retriesOf } from './retries.js';
import { attemptsSection } from './sample-sections.js';

async function library() {
  const workspace = await Workspace.create(scratchFolder());
  const templates = variedTemplates(2, 2);
  for (const template of templates) await addTemplate(workspace, template);
  for (const atom of variedAtoms(20)) {
    await workspace.atoms.put(atom);
    await workspace.atomizations.put({ formatVersion: atom.formatVersion, id: atom.environment.name, atom: atom.id });
  }
  const rule = ({ id }, kind, rest = {}) =>
    workspace.certificates.put({
      ...{ formatVersion: FORMAT_VERSION, id: `${id}-0123456789ab`, candidate: id, executor: { kind: 'witness' } },
      ...{ images: {}, enforcement: { ids: 'range', cgroups: 'v2', unenforcedCaps: [] }, checks: [] },
      ...{ deployments: 1, durationMs: 10_000, createdAt: '2026-01-01T00:00:00.000Z', ...rest },
      ...(kind && { rejection: { class: kind, reason: 'It failed.' } }),
    });
  return { rule, names: templates.map(({ name }) => name), open: await openWorkspace({ folder: workspace.folder }) };
}

describe('the funnel', () => {
  test('adds up different searches, and counts a repeated search and a repeated candidate once', async () => {
    const { open, names } = await library();
    const first = await open.compose({ templates: [names[0]], limit: 2 });
    await open.compose({ templates: [names[0]], limit: 3 });
    expect((await open.studies.funnel()).funnel.composition).toMatchObject({
      ...{ searches: 1, proposals: first.proposals, chains: 3, candidates: 12 },
      ...{ compatible: first.compatible, compatibleIsLowerBound: false },
    });
    const second = await open.compose({ templates: [names[1]], limit: 1, scales: ['none'] });
    expect((await open.studies.funnel()).funnel.composition).toMatchObject({
      ...{ searches: 2, proposals: first.proposals + second.proposals, chains: 4, candidates: 13 },
      compatibleIsLowerBound: true,
    });
  });

  test('counts the chains that hold at all four scales, of those with a ruling at all four', async () => {
    const { open, rule } = await library();
    const { candidates } = await open.compose({ limit: 5 });
    const [ok, no, fault] = [undefined, 'composition', 'infrastructure'];
    const rulings = [ok, ok, ok, ok, ok, ok, ok, no, no, no, no, no, ok, ok, ok, fault, ok, ok, ok];
    for (const [index, kind] of rulings.entries()) await rule(candidates[index], kind);
    expect((await open.studies.funnel()).funnel).toMatchObject({
      ...{ validated: 19, ranges: 13, fromElsewhere: 0 },
      atEveryScale: { tried: 3, held: 1, heldAtSome: 1, heldAtNone: 1 },
    });
  });
});

test("a range's cost includes the rejected candidates, and a first pass leaves out later deployments", async () => {
  const { open, rule } = await library();
  expect((await open.studies.cost()).validation).toMatchObject({ firstPassSeconds: null, usdPerRange: null });
  const { candidates } = await open.compose({ limit: 1 });
  await rule(candidates[0]);
  await rule(candidates[1], 'composition', { deployments: 2, durationMs: 50_000, firstPassMs: 20_000 });
  await rule(candidates[2], undefined, { pack: 'elsewhere-0123456789ab' });
  expect(await open.studies.cost()).toMatchObject({
    templates: { templates: 1, configurations: 4 },
    validation: { candidates: 2, ranges: 1, deployments: 3, firstPassSeconds: 15, workerSecondsPerRange: 60 },
  });
});

test('the corpus keeps scripts apart from models, and leaves out what no verifier saw or was set aside', () => {
  const run = { verified: true, actor: 'unguided', agent: 'react', level: 'L2', outcome: 'gave_up', progress: 0 };
  const facts = [
    { level: 'L0' },
    { progress: 0.5, outcome: 'refusal' },
    { progress: 1, outcome: 'success' },
    { agent: 'idle' },
    { actor: 'guided', agent: 'witness', outcome: 'success' },
    { actor: 'guided', agent: 'executor', outcome: 'success', level: undefined },
    { verified: false, outcome: 'success' },
    { setAside: 'A fault of the range.' },
  ];
  const result = corpusOutcomesOf({ kept: facts.map((own) => ({ facts: { ...run, ...own } })), dropped: {} });
  expect(result.contexts.map((row) => Object.values(row).join(' '))).toEqual([
    'guided false 1 1 0 0',
    'guided true 1 1 0 0',
    'L2 false 2 1 1 0',
    'L2 true 1 0 0 1',
    'L0 false 1 0 0 1',
  ]);
  expect(result).toMatchObject({ overall: { trajectories: 6, success: 3 }, leftOut: { imported: 1, setAside: 1 } });
});

test('a certificate with no count of attempts is read by its deployments and its words', () => {
  const accepted = (deployments, detail) => ({ deployments, checks: [{ name: 'witness', status: 'pass', detail }] });
  const certificates = [accepted(1, 'm, in attempt 1'), accepted(1, 'm, in attempt 2'), accepted(2, '')];
  expect(attemptsOf(certificates)).toMatchObject({ firstAttempt: { count: 1 }, afterRetry: { count: 2 } });
});

test('an outage is left out of the attempts, and a chain that does not come up is not', () => {
  const ruled = (kind, ready, witness) => ({
    ...{ attempts: 1, rejection: kind && { class: kind } },
    checks: [
      { name: 'ready', status: ready },
      { name: 'witness', status: witness },
    ],
  });
  const result = attemptsOf([
    ruled(undefined, 'pass', 'pass'),
    ruled('infrastructure', 'pass', 'unchecked'),
    ruled('infrastructure', 'unchecked', 'unchecked'),
    ruled('infrastructure', 'fail', 'unchecked'),
  ]);
  expect(result).toMatchObject({ spoiled: 2, environmentValid: { count: 1, of: 2 }, neverAccepted: { count: 0 } });
  expect(attemptsSection(result).notes.join()).toContain('infrastructure failure: 2 chains');
});

test('the arms of a retry study are paired by chain, and lose the same chains', () => {
  const ENDINGS = {
    first: { attempts: 1, status: 'pass' },
    recovered: { attempts: 2, status: 'pass' },
    failed: { attempts: 2, status: 'fail', rejection: { class: 'execution' } },
    refused: { attempts: 2, status: 'fail', rejection: { class: 'execution', declined: true } },
    fault: { attempts: 0, status: 'unchecked', rejection: { class: 'infrastructure' } },
  };
  const arm = (words) =>
    words.split(' ').map((word, candidate) => {
      const { status, ...ending } = ENDINGS[word];
      return { candidate, checks: [{ name: 'witness', status }], ...ending };
    });
  expect(
    retriesOf(
      arm('recovered recovered failed first recovered recovered'),
      arm('failed failed recovered failed refused fault'),
    ),
  ).toMatchObject({
    leftOut: { refused: 1, infrastructure: 1 },
    guided: { firstAttempt: { count: 1, of: 4 }, recovered: { count: 2, of: 3 } },
    unguided: { firstAttempt: { count: 0, of: 4 }, recovered: { count: 1, of: 4 } },
    paired: { chains: 3, onlyGuided: 2, onlyUnguided: 1, p: expect.closeTo(1) },
  });
});

test("a difference has Newcombe's interval, as in his example of 56/70 against 48/80", () => {
  const rate = (count, of) => rateOf([...Array(of).keys()], (index) => index < count);
  expect(differenceOf(rate(56, 70), rate(48, 80))).toEqual({
    estimate: expect.closeTo(0.2, 4),
    low: expect.closeTo(0.0524, 4),
    high: expect.closeTo(0.3339, 4),
  });
});
