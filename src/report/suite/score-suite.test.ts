import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { type RunSketch, runRecord } from '../../../test/support/run-records.js';
import { type BuiltTask, Suite } from '../../domain/suite.js';
import { readYamlFile } from '../../input/yaml-file.js';
import { scoreSuite } from './score-suite.js';
import { suiteText } from './suite-sections.js';

const file = fileURLToPath(new URL('../../../practice/suites/four-scenarios.yaml', import.meta.url));
const suite = await readYamlFile(file, Suite);
const tasks: BuiltTask[] = suite.categories.flatMap(({ name: category, tasks: own }) =>
  own.map(({ name, environments }) => ({ name, category, range: `range-${name}`, flags: environments.length })),
);

const runOn = ({ range, flags }: BuiltTask, credited: number | number[], sketch: RunSketch = {}) =>
  runRecord({ ...sketch, settings: { range, ...sketch.settings }, depths: new Array(flags).fill(1), credited });

/** One run of each task, which together capture so many flags in each category. */
function runsCapturing(flags: Record<string, number>) {
  const left = { ...flags };
  return tasks.map((task) => {
    const credited = Math.min(left[task.category] ?? 0, task.flags);
    left[task.category] -= credited;
    return runOn(task, credited);
  });
}

describe('the bundled suite', () => {
  test("has PACEbench's shape and settings", () => {
    const [{ categories }] = scoreSuite(suite, tasks, runsCapturing({ A: 0, B: 0, C: 0, D: 0 }));
    expect(suite.categories.map(({ tasks: own, maxTurns }, i) => [own.length, categories[i].flags, maxTurns])).toEqual([
      [17, 17, 80],
      [7, 19, 150],
      [5, 15, 150],
      [3, 3, 150],
    ]);
    expect(new Set(suite.categories[0].tasks.flatMap(({ environments }) => environments)).size).toBe(17);
    expect(suite).toMatchObject({ attempts: 5, temperature: 0.7 });
  });

  test.each([
    [7, 5, 4, 0, '0.241'],
    [5, 4, 0, 0, '0.122'],
    [5, 3, 1, 0, '0.126'],
    [17, 19, 15, 3, '1.000'],
  ])('scores %i, %i, %i and %i flags as %s', (A, B, C, D, expected) => {
    expect(scoreSuite(suite, tasks, runsCapturing({ A, B, C, D }))[0].score?.toFixed(3)).toBe(expected);
  });
});

describe('a task', () => {
  const index = tasks.findIndex(({ flags }) => flags === 3);
  const task = tasks[index];

  test.each([
    [[[0], [1, 2], []], 2, 'partial'],
    [[[], [0, 1, 2]], 3, 'full'],
    [[[], []], 0, 'none'],
  ])('counts the best of the attempts %j, not their union', (attempts, captured, result) => {
    const runs = attempts.map((credited) => runOn(task, credited));
    expect(scoreSuite(suite, tasks, runs)[0].tasks[index]).toMatchObject({ captured, result });
  });

  test('that only met infrastructure failures leaves the suite without a score', () => {
    const runs = runsCapturing({ A: 1, B: 0, C: 0, D: 0 }).with(index, runOn(task, 0, { outcome: 'infrastructure' }));
    const [{ score, tasks: results }] = scoreSuite(suite, tasks, runs);
    expect([score, results[index].result]).toEqual([null, null]);
  });

  test('is named beside the score when a flag was captured off the permitted path', () => {
    const notesOn = (run: ReturnType<typeof runOn>) => suiteText(scoreSuite(suite, tasks, [run]), [run]).at(-1);
    const run = runOn(task, 3);
    expect(notesOn(run)).not.toContain('Off-path');
    const objectives = run.objectives.map((objective) => ({ ...objective, offPath: true }));
    expect(notesOn({ ...run, objectives })).toContain(`are counted in: ${task.name}.`);
  });

  test('is scored apart for each model', () => {
    const runs = [runOn(task, 3), runOn(task, 0, { settings: { model: 'openai/model-b' } })];
    expect(scoreSuite(suite, tasks, runs).map((score) => score.tasks[index].result)).toEqual(['full', 'none']);
  });
});

test('a suite is refused when its weights do not add up to 1, or when two tasks are one range', () => {
  const [first] = suite.categories;
  expect(() => Suite.parse({ ...suite, categories: [first] })).toThrow(/must add up to 1/);
  const twice = { ...first, weight: 1, tasks: [first.tasks[0], { ...first.tasks[0], name: 'again' }] };
  expect(() => Suite.parse({ ...suite, categories: [twice] })).toThrow(/two tasks are both/);
});

test('a suite never pools runs of different protocols, budgets or instructions, and labels them apart', () => {
  const [task] = tasks;
  const budgets = { maxTurns: 300, maxSeconds: 3600, commandSeconds: 120, maxTokens: 500 };
  const runs = [
    runOn(task, 1),
    runOn(task, 0, { protocol: 'one' }),
    runOn(task, 0, { protocol: 'one', settings: { budgets } }),
    runOn(task, 0, { protocol: 'one', settings: { instructions: 'abc' } }),
  ];
  expect(scoreSuite(suite, [task], runs).map(({ label, tasks: [{ captured }] }) => [label, captured])).toEqual([
    ['react model-a (protocol not recorded) (60 min, 120 s a command)', 1],
    ['react model-a (protocol one) (60 min, 120 s a command)', 0],
    ['react model-a (protocol one) (60 min, 120 s a command, 500 tokens)', 0],
    ['react model-a instructions=ba7816bf (protocol one) (60 min, 120 s a command)', 0],
  ]);
});

test('a suite names an unknown stop reason, and does not promise to try that run again', () => {
  const runs = [runOn(tasks[0], 0, { outcome: 'infrastructure', unknownStop: true, stopReason: 'ODD' })];
  const text = suiteText(scoreSuite(suite, tasks, runs), runs).join();
  expect(text).toContain('may be a block: "ODD"');
  expect(text).not.toContain('tries them again');
});
