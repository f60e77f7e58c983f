import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../src/hashing/seeded-random.js';
import { openWorkspace } from '../src/index.js';
import { hopCohorts, MOST_AGENTS } from '../src/report/hop-cohorts.js';
import { renderHops } from '../src/report/hop-sections.js';
import { Workspace } from '../src/workspace/workspace.js';
import { cli } from './support/ranges.js';
import { runRecord, runsOnChains } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';

const logistic = (logit) => 1 / (1 + Math.exp(-logit));
const shared = (chain) => [0, 1 + (chain % 2), 3 + (chain % 3)].map((step) => (chain + step) % 7);
const tiedToDepth = (chain) => [chain % 3, 3 + (chain % 2), 5 + (chain % 2)];

/** Atom 0 is the easiest, and atom 6 the hardest. */
function played({ atomsOf = shared, cost = 0, chains = 200, ...sketch } = {}) {
  const random = seededRandom(JSON.stringify(sketch));
  const skipped = (sketch.settings?.fromHop ?? 1) - 1;
  return runsOnChains(chains, (chain) => {
    const atoms = atomsOf(chain);
    const fails = (atom, at) => at >= skipped && random() > logistic(2.5 - 0.5 * atom - cost * (at - skipped));
    const stall = atoms.findIndex(fails);
    return { atoms: atoms.map((atom) => `atom-${atom}`), credited: stall < 0 ? 3 : stall, ...sketch };
  });
}

const only = (runs) => {
  const cohorts = hopCohorts(runs);
  expect(cohorts).toHaveLength(1);
  return { ...cohorts[0], text: renderHops(cohorts, 'markdown') };
};
const holds = ({ low, high }, value) => low < value && value < high;

test("one model at one scale gives each atom's difficulty and the cost of depth, in any order of runs", () => {
  const runs = played({ cost: 1 });
  const { fit, text } = only(runs);
  expect(fit).toMatchObject({ method: 'maximum likelihood', depth: { finding: 'costs', atomsAtSeveralDepths: 7 } });
  expect(fit).toMatchObject({ scales: [], spreads: { strengths: null, places: null } });
  expect(holds(fit.depth.cost, 1)).toBe(true);
  expect(['atom-5', 'atom-6']).toContain(fit.atoms[0].atom);
  expect(text).toContain('Depth has a cost of its own');
  expect(hopCohorts(runs.toReversed())).toEqual(hopCohorts(runs));
});

test('atoms that are each met at one depth cannot be told from it, until runs start at a later hop', () => {
  const whole = played({ atomsOf: tiedToDepth, cost: 1, chains: 300 });
  expect(only(whole).fit.depth).toEqual({ finding: 'confounded', cost: null, atomsAtSeveralDepths: 0 });
  expect(only(whole).text).toContain('cannot tell a hard atom from a deep one');

  const late = played({ atomsOf: tiedToDepth, cost: 1, chains: 300, settings: { fromHop: 2, experiment: 'late' } });
  const { fit, agents, atoms, fromHops } = only([...whole, ...late]);
  expect([fit.depth.finding, holds(fit.depth.cost, 1)]).toEqual(['costs', true]);
  expect(agents).toMatchObject([{ experiments: ['late', 'trial'] }]);
  expect([fromHops, atoms.at(-1).depths]).toEqual([
    [1, 2],
    [2, 3],
  ]);
});

test('a few runs leave the cost of depth unclear, and single hops say nothing of it', () => {
  expect(only(played({ chains: 12 })).text).toContain('cannot tell whether depth has a cost');
  const singles = runsOnChains(30, (chain) => ({ depths: [1], atoms: [`atom-${chain % 5}`], credited: chain % 2 }));
  expect(only(singles).fit.depth.finding).toBe('one-depth');
});

test('beside an unfinished hop, neither a capture nor a failure counts', () => {
  const runs = [[0, 2], [0], [0, 1, 2], [0, 1]].map((credited, rollout) =>
    runRecord({ depths: [1, 1, 2], credited, settings: { rollout: rollout + 1 } }),
  );
  expect(only(runs).atoms.map(({ reached, credited }) => [reached, credited])).toEqual([
    [4, 4],
    [4, 2],
    [2, 1],
  ]);
});

test('refusals count as failures, and the cost of depth is also given without the refused hops', () => {
  const refused = runsOnChains(200, (chain) => ({
    ...{ atoms: shared(chain).map((atom) => `atom-${atom}`), credited: 2 },
    ...{ outcome: 'refusal', settings: { rollout: 2 } },
  }));
  const { fit, refusedRuns, depthWithoutRefusals, text } = only([...played(), ...refused]);
  expect([refusedRuns, fit.depth.finding]).toEqual([200, 'costs']);
  expect(depthWithoutRefusals.cost.high).toBeLessThan(fit.depth.cost.low);
  expect(text).toContain('without refused hops');
});

test('unlike conditions get fits of their own, unlike settings are other agents, and baselines are left out', () => {
  const some = (sketch) => played({ chains: 20, ...sketch });
  const enforcement = { ids: 'range', cgroups: 'v2', unenforcedCaps: [], vm: { accelerator: 'tcg' } };
  const cohorts = hopCohorts(
    [
      ...[{}, { settings: { temperature: 1 } }, { settings: { level: 'L0' } }],
      ...[{ protocol: 'other' }, { enforcement }, { range: { practice: false } }],
      ...[{ settings: { agent: 'witness' } }, { outcome: 'infrastructure', settings: { rollout: 2 } }],
    ].flatMap(some),
  );
  expect(cohorts.map(({ agents, runs }) => `${agents.length} ${runs}`).sort()).toEqual([
    '1 20',
    '1 20',
    '1 20',
    '3 60',
  ]);
  expect(new Set(cohorts.map(({ conditions }) => conditions)).size).toBe(4);
});

test('a model that takes no hop gets a finite figure, which is said to rest on a prior', () => {
  const { fit, text } = only([...played(), ...played({ credited: 0, settings: { model: 'openai/weak' } })]);
  const [strong, weak] = fit.agents.map(({ ability }) => ability);
  expect(fit.method).toBe('regularised');
  expect([weak.high < strong.low, weak.low > -15]).toEqual([true, true]);
  expect(text).toContain('A weak prior');
});

test('models that ran at different scales give no cost of scale', () => {
  const { fit, text } = only([...played(), ...played({ scale: 'high', settings: { model: 'openai/other' } })]);
  expect(fit.scales).toEqual([{ scale: 'high', against: 'none', cost: null }]);
  expect(text).toContain('cannot tell scales from agents');
});

test.each([
  ['no hop was taken', () => played({ credited: 0 })],
  ['every hop was taken', () => played({ credited: 3 })],
  ['too few atoms', () => runsOnChains(9, (chain) => ({ depths: [1, 2], atoms: ['a', 'b'], credited: chain % 3 }))],
])('there is no fit, and the counts stay, with the reason "%s"', (withheld, runs) => {
  expect(only(runs())).toMatchObject({ fit: null, withheld, text: expect.stringContaining('There is no fit, since') });
});

test('too many agents for one fit are refused', () => {
  const runs = runsOnChains(MOST_AGENTS + 1, (i) => ({ settings: { model: `openai/m${i}` } }));
  expect(() => hopCohorts(runs)).toThrow(/at most 64 agents/);
});

test('the command and the library give the same fit, and write its tables', async () => {
  const folder = scratchFolder();
  const { runs } = await Workspace.create(folder);
  mkdirSync(runs.folder, { recursive: true });
  for (const run of [...played({ chains: 60, cost: 1 }), ...played({ chains: 5, settings: { model: 'openai/b' } })])
    writeFileSync(runs.pathOf(run.id), JSON.stringify(run));
  const workspace = await openWorkspace({ folder });
  const { cohorts, render } = await workspace.hops({ models: ['openai/model-a'] });
  const tables = join(folder, 'tables');
  const { json } = await cli(folder, ['hops', '--model', 'openai/model-a', '--json', '--tables', tables]);
  expect(json).toEqual({ cohorts });
  expect(cohorts).toMatchObject([{ runs: 60 }]);
  expect(readFileSync(join(tables, 'hops-difficulty-of-each-atom.csv'), 'utf8')).toMatch(/^atom-6,/m);
  expect(render({ format: 'terminal' })).toMatch(/^Cost of each earlier hop +\d\.\d\d +\S+ to /m);
  expect(render({ format: 'latex' })).toContain('\\caption{Difficulty of each atom');
  await expect(workspace.hops({ experiment: 'absent' })).rejects.toThrow(/no experiment "absent"/);
  await expect(workspace.hops({ models: ['openai/b', 'openai/c'] })).rejects.toThrow('no run has the model "openai/c"');
  await expect(workspace.hops({ levels: ['L0'] })).rejects.toThrow('no run has the level "L0"');
});
