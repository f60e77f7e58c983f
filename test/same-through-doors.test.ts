// What the command line and the library must agree on, shown on a stored workspace, so that nothing is deployed.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InputError, openWorkspace } from '../src/index.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';

function stored() {
  const folder = scratchFolder();
  cpSync('test/stored/format-1', folder, { recursive: true });
  return folder;
}

test.each([
  [[], {}, 1],
  [['--no-memory'], { memory: false }, 2],
])('compose with %j selects the same candidates', async (flags, options, count) => {
  const { json } = await cli(stored(), ['compose', '--env', 'narrow,bulky', '--scale', 'none', ...flags, '--json']);
  const library = await openWorkspace({ folder: stored() });
  const { candidates } = await library.compose({ environments: ['narrow', 'bulky'], scales: ['none'], ...options });
  expect(candidates.map(({ id }) => id)).toEqual(json.candidates.map(({ id }) => id));
  expect(candidates).toHaveLength(count);
});

test('the report has the same suite scores and the same text', async () => {
  const folder = stored();
  // The stored runs count for a suite only if it has their budget.
  const suite = `${folder}/suites/desks.yaml`;
  writeFileSync(suite, readFileSync(suite, 'utf8').replace('maxTurns: 10', 'maxTurns: 300'));
  const report = await (await openWorkspace({ folder })).report();
  const { json } = await cli(folder, ['report', '--json']);
  expect(report.suites).toHaveLength(4);
  expect(json.suites.flatMap(({ scores, ...suite }) => scores.map((one) => ({ ...suite, ...one })))).toMatchObject(
    report.suites,
  );
  const { stdout } = await cli(folder, ['report', '--format', 'markdown']);
  expect(report.render({ format: 'markdown' }).trim()).toBe(stdout.trim());
});

test.each([
  ['atomize absent', 'atomize', { environments: ['absent'] }],
  ['compose --template absent', 'compose', { templates: ['absent'] }],
  ['compose --env absent', 'compose', { environments: ['absent'] }],
  ['validate range-absent', 'validate', { candidates: ['range-absent'] }],
  ['eval --agent react', 'evaluate', { agents: ['react'] }],
  ['eval --agent idle --range range-absent', 'evaluate', { agents: ['idle'], ranges: ['range-absent'] }],
  ['report --experiment absent', 'report', { experiment: 'absent' }],
  ['diagnose run-absent', 'diagnose', { runs: ['run-absent'] }],
  ['diagnose --assess panel', 'diagnose', { assess: ['panel'] }],
  ['export --format csv --out test', 'export', { format: 'csv', out: 'test' }],
])('%s is refused in the same words', async (command, verb, options) => {
  const folder = stored();
  const { status, json } = await cli(folder, [...command.split(' '), '--json']);
  const error = await (await openWorkspace({ folder }))[verb](options).catch((thrown) => thrown);
  expect(status).toBe(2);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toBe(json.error);
});
