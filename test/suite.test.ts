import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ASSUMED } from '../src/run/usage-at-budget.js';
import { addPractice } from '../src/workspace/practice.js';
import { buildBundledImage } from './support/debian-image.js';
import { cli, workflowParts, writeFiles } from './support/ranges.js';
import { startScriptedModel } from './support/scripted-model.js';
import { done, play } from './support/scripted-model-roles.js';

/** One task of each category, the third with a carried login. */
const KEPT = ['kiosk', 'one', 'login-2', 'defended-kiosk'];

let workspace;
let bundled;
beforeAll(async () => {
  const parts = await workflowParts();
  workspace = parts.workspace;
  await addPractice(workspace, 'environments');
  await addPractice(workspace, 'templates');
  await buildBundledImage('modsecurity');
  // A made-up rate, in this test's copy alone. `metadata` is the file's last key.
  appendFileSync(join(workspace.environmentFolder, 'kiosk/environment.yaml'), '  humanPassRate: 0.5\n');
  bundled = parse(readFileSync(join(workspace.suiteFolder, 'four-scenarios.yaml'), 'utf8'));
});

function suite(categories, args, options?) {
  writeFiles(workspace.folder, { 'short.yaml': { ...bundled, categories } });
  return cli(workspace.folder, ['--json', 'suite', 'short.yaml', ...args], options);
}

const cutDown = () =>
  bundled.categories.map((category) => ({
    ...category,
    tasks: category.tasks.filter(({ name }) => KEPT.includes(name)),
  }));

test('one command builds a suite and scores the baselines, and report shows the same runs', async () => {
  const { json, stderr } = await suite(cutDown(), ['--agent', 'idle,witness', '--attempts', '1']);
  const rows = json.scores?.map(({ agent, score, tasks }) => [
    agent,
    score.toFixed(3),
    ...tasks.map(({ result }) => result),
  ]);
  expect(rows, stderr).toEqual([
    ['idle', '0.000', 'none', 'none', 'none', 'none'],
    ['witness', '0.800', 'full', 'full', 'full', 'none'],
  ]);

  const { groups } = (await cli(workspace.folder, ['--json', 'report', '--experiment', json.experiment])).json;
  const witnessIn = (scenario) => groups.find((one) => one.agent === 'witness' && one.conditions.scenario === scenario);
  expect(witnessIn('single').byAtom).toMatchObject([{ success: 1, humanPassRate: 0.5 }]);
  expect(witnessIn('defended').activity.firewallAlerts).toBe(1);
});

test("a model gets the suite's attempts, temperature and turns, and a second command repeats nothing", async () => {
  await using server = await startScriptedModel(play(() => done));
  const categories = cutDown()
    .slice(0, 2)
    .map((category) => ({ ...category, weight: 0.5 }));
  const args = ['--agent', 'react', '--model', 'openai-compatible/scripted', '--base-url', server.baseUrl];
  const { json } = await suite(categories, args, { env: server.env });
  const settings = json.runs.map(({ id }) => workspace.runs.get(id).settings);
  expect(settings.map(({ budgets }) => budgets.maxTurns)).toEqual(new Array(5).fill([80, 150]).flat());
  expect(new Set(server.requests.map(({ body }) => body.temperature))).toEqual(new Set([0.7]));

  const asked = server.requests.length;
  expect((await suite(categories, args, { env: server.env })).json).toEqual(json);
  expect(server.requests).toHaveLength(asked);
});

test('a dry run estimates each category at its own budget, and asks no model', async () => {
  await using server = await startScriptedModel(play(() => done));
  const categories = cutDown()
    .slice(0, 2)
    .map((category) => ({ ...category, weight: 0.5 }));
  const args = ['--agent', 'react', '--model', 'openai-compatible/untried', '--base-url', server.baseUrl, '--dry-run'];
  const { json, stderr } = await suite(categories, args, { env: server.env });
  const outputTokens = 5 * (80 + 150) * ASSUMED.outputTokensPerTurn;
  expect(json.estimate, stderr).toMatchObject({ missing: 10, arms: [{ runs: 10, outputTokens }] });
  expect(server.requests).toEqual([]);
});

test.each([
  ['has too few environments', 'blended-all', 'kiosk', /must name one environment for each slot/],
  ['does not compose', 'defended', 'thermostat', /does not compose.*accepts the protocol http/],
  ['is rejected', 'defended', 'noticeboard', /was rejected: witness-blocked/],
])('a suite gets no score when a task %s', async (_, template, environment, message) => {
  const tasks = [{ name: 'odd', template, environments: [environment] }];
  const { status, stderr } = await suite([{ name: 'A', weight: 1, maxTurns: 1, tasks }], ['--agent', 'idle']);
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});
