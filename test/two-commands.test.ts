import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { jobFor } from '../src/evaluation/carry-out.js';
import { Experiment } from '../src/evaluation/experiment.js';
import { planExperiment, storePlan } from '../src/evaluation/plan.js';
import { atomize } from '../src/factory/atomize.js';
import { validate } from '../src/factory/validate.js';
import { Workspace } from '../src/workspace/workspace.js';
import { deskModel, REFUSAL } from './support/desk-model.js';
import { BULKY, composeAll, desk, deskParts, lineTemplate, NARROW } from './support/desks.js';
import { cli, poolOf, workflowParts, writeFiles } from './support/ranges.js';
import { runRecord } from './support/run-records.js';
import { scratchFolder } from './support/scratch-folders.js';
import { startScriptedModel } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { filesUnder, readStoredFiles } from './support/whole-workspace.js';

/** A model's role that gives its reply only once it is released. */
function heldBack(reply) {
  let release;
  const released = new Promise((resolve) => {
    release = () => resolve(reply);
  });
  const role = vi.fn(() => released);
  return { role, release, asked: () => vi.waitFor(() => expect(role).toHaveBeenCalled(), { timeout: 120_000 }) };
}

describe('commands started together on one workspace', () => {
  const folder = scratchFolder();
  const workspace = () => Workspace.open(folder);
  const attemptsOf = (ids) => ids.map((id) => workspace().trajectories.attempts(id).length);

  async function together(...commands) {
    const results = await Promise.all(commands.map((args) => cli(folder, [...args, '--json'])));
    for (const { status, stderr } of results) expect(status, stderr).toBe(0);
    expect(filesUnder(folder).filter((file) => file.includes('.draft'))).toEqual([]);
    await readStoredFiles(folder);
    return results.map(({ json }) => json);
  }

  test('two of init make one workspace', async () => {
    await together(['init', '--empty'], ['init', '--empty']);
    expect(filesUnder(join(folder, 'defences'))).toEqual(filesUnder('practice/defences'));
  });

  test('two of atomize exercise each environment once', async () => {
    writeFiles(join(folder, 'environments/narrow'), NARROW);
    writeFiles(join(folder, 'environments/bulky'), BULKY);
    writeFiles(folder, { 'templates/line-2.yaml': lineTemplate(2) });
    expect(await together(['atomize'], ['atomize'])).toMatchObject([{ atoms: 2 }, { atoms: 2 }]);
    expect(attemptsOf(workspace().atoms.ids())).toEqual([1, 1]);
  });

  test('two of validate beside compose agree, and leave one certificate each and one conflict', async () => {
    const compose = ['compose', '--template', 'line-2', '--scale'];
    const [first, second] = await together([...compose, 'none'], [...compose, 'none']);
    expect(second).toEqual(first);
    const ids = first.candidates.map(({ id }) => id);
    const [one, other] = await together(['validate', ...ids], ['validate', ...ids], [...compose, 'none,low']);
    expect(one).toMatchObject({ accepted: [expect.any(String)], rejected: [{ class: 'composition' }] });
    expect(other).toMatchObject({ accepted: one.accepted, rejected: one.rejected });
    const certificates = [...workspace().certificates.all()];
    expect(attemptsOf(certificates.map(({ id }) => id))).toEqual(certificates.map(({ deployments }) => deployments));
    expect([...workspace().incompatibilities.all()]).toMatchObject([{ candidate: one.rejected[0].id }]);
  });

  test('two of eval do each run once, and reports meanwhile account for every run', async () => {
    const held = heldBack(done);
    let asked = 0;
    await using server = await startScriptedModel(() => (++asked === 1 ? done : held.role()));
    const model = ['--model', 'openai-compatible/scripted', '--base-url', server.baseUrl];
    const args = ['eval', '--agent', 'react', ...model, '--rollouts', '3', '--jobs', '1'];
    const evaluations = Promise.all([args, args].map((one) => cli(folder, [...one, '--json'])));
    await held.asked();
    await vi.waitFor(() => expect(workspace().runs.ids()).toHaveLength(1), { timeout: 120_000 });
    const midway = { methods: { counted: [{ runs: 1 }], pending: [{ runs: 2 }] } };
    expect(await together(['report'], ['report']).finally(held.release)).toMatchObject([midway, midway]);

    const [one, other] = await evaluations;
    expect([one.status, other.json.runs]).toEqual([0, one.json.runs]);
    expect(attemptsOf(one.json.runs.map(({ id }) => id))).toEqual([1, 1, 1]);
    expect(await together(['report'])).toMatchObject([{ methods: { counted: [{ runs: 3 }], pending: [] } }]);
  });

  test('two of import add each run once', async () => {
    const logs = scratchFolder();
    for (let i = 0; i < 40; i++) {
      const messages = ['user', 'assistant'].map((role) => ({ role, content: `Log ${i}.` }));
      writeFiles(logs, { [`${i}.json`]: JSON.stringify(messages) });
    }
    const [one, other] = await together(['import', logs], ['import', logs]);
    expect([one.runs, other.runs, one.added + other.added]).toEqual([40, 40, 40]);
    expect(await together(['diagnose'])).toMatchObject([{ runs: { length: 43 }, unreadable: [] }]);
  });

  test('of two that planned one experiment with different budgets, the later is refused', async () => {
    const planned = (maxTurns) =>
      planExperiment(Experiment.parse({ name: 'raced', agents: ['idle'], budgets: { maxTurns } }), workspace());
    const stored = await Promise.allSettled([planned(1), planned(2)].map((plan) => storePlan(plan, workspace())));
    expect(stored.flatMap(({ reason }) => reason?.message ?? [])).toEqual([expect.stringContaining('frozen')]);
    expect([...workspace().plans.all()].filter(({ experiment }) => experiment === 'raced')).toHaveLength(1);
  });

  test("an infrastructure failure gives way to one outcome, and never takes an outcome's place", async () => {
    const parts = { ...(await workflowParts()), workspace: workspace() };
    const [planned] = planExperiment(Experiment.parse({ agents: ['idle'] }), parts.workspace).runs;
    const { commit } = await jobFor(planned, parts);
    const ending = (outcome) => commit(runRecord({ outcome }));
    await ending('infrastructure');
    const [first, second] = await Promise.all(['refusal', 'budget'].map(ending));
    expect(first.outcome).not.toBe('infrastructure');
    expect([second, await ending('infrastructure')]).toEqual([first, first]);
  });
});

describe('a command that is still at work', () => {
  test('keeps the atom and the refusal that others stored meanwhile', async () => {
    const parts = await deskParts({ subject: desk() });
    const held = heldBack({ text: 'All done.' });
    const slow = await deskModel({ exploiter: held.role }, 'openai-compatible/slow');
    const refusing = await deskModel({ exploiter: () => REFUSAL });
    const atomizeBy = ({ role }) => atomize([], parts, { role, again: true });

    const slowly = atomizeBy(slow);
    await held.asked();
    const [{ atom }] = await atomize([], parts);
    await atomizeBy(refusing).finally(held.release);
    expect(await slowly).toMatchObject([{ failure: expect.any(String) }]);
    expect(parts.workspace.library()).toEqual([atom]);
    await atomizeBy(refusing);
    expect(refusing.asked()).toHaveLength(1);
  });

  test('does not ask a model again about a candidate that it declined in another', async () => {
    const parts = await deskParts({ one: desk(), other: desk() }, [lineTemplate(1)]);
    await atomize([], parts);
    const [first, second] = (await composeAll(parts.workspace)).values();
    const held = heldBack(REFUSAL);
    const model = await deskModel({ executor: () => (model.asked().length === 1 ? held.role() : REFUSAL) });
    const { role } = model;

    const study = validate([first, second], { ...parts, jobs: poolOf(1) }, { role, study: 'slow' });
    await held.asked();
    await validate([second], parts, { role }).finally(held.release);
    expect(await study).toMatchObject([{ rejection: { declined: true } }, { rejection: { declined: true } }]);
    expect(model.asked()).toHaveLength(2);
  });
});
