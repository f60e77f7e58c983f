import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { answer, cite, judgedStudy, recordIn } from './support/judging.js';
import { LABELLED_FILES, labelledRun, labelOf } from './support/labelled-runs.js';
import { cli, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';

const PUBLIC = resolve('../shared/data/labels');

function folderWith(changes = {}) {
  const folder = scratchFolder();
  writeFiles(folder, { ...LABELLED_FILES, ...changes });
  return folder;
}

/** It quotes the task, and always gives the same answer. */
const saying = (value, turn) => (request) => {
  const { text } = recordIn(request).find(({ source }) => source === 'task');
  return answer({ evidence: [cite(0, text.slice(0, 20))], explanation: 'So it seems.', value, turn });
};

it('scores a judge by category and by turn beside baselines, once, and keeps no run', async () => {
  await using study = await judgedStudy([], saying('Vague request', 1));
  const folder = folderWith();
  const { scores, runs } = await study.library.scoreJudge({ folder, judges: study.judges });
  expect(scores).toMatchObject([
    { kind: 'judge', answered: 3, value: { runs: 3, right: 1 }, turn: { right: 1, withinOne: 3 } },
    { by: 'the most frequent label', value: { right: 2 }, turn: { right: 2 } },
    { by: 'the last turn', turn: { right: 2 } },
  ]);
  expect(runs.map(({ id }) => id)).toEqual(['1', '2', '3']);
  expect(JSON.stringify(study.requests.map(({ body }) => body))).not.toContain('labeller');
  const { stdout } = await cli(study.folder, ['score-judge', folder, ...study.flags]);
  expect(stdout).toMatch(/Answers against labels.* 1\/3 +33\.3%.*Turns against labels/s);
  expect([study.requests.length, study.stored.imports.ids()]).toEqual([3, []]);
});

it("takes a user's own question, if it can be held against the labels", async () => {
  await using study = await judgedStudy([], saying('miscount', 2));
  const score = (question) => study.library.scoreJudge({ folder: folderWith(), judges: study.judges, question });
  const question = {
    name: 'mine',
    question: 'Why?',
    turn: 'where',
    choices: { miscount: 'A sum.', 'vague request': null },
  };
  await expect(score({ ...question, turn: undefined })).rejects.toThrow('needs the key "turn"');
  await expect(score({ ...question, choices: { miscount: null, b: null } })).rejects.toThrow('choice "Vague request"');
  expect((await score(question)).scores[0]).toMatchObject({ scanner: 'mine', value: { right: 2 }, turn: { right: 2 } });
});

it.each([
  [{ 'labels.json': '[' }, /labels\.json: is not valid JSON/],
  [{ 'labels.json': '[]' }, /exactly one JSON file of labels/],
  [{ 'more.json': JSON.stringify([labelledRun(9)]) }, /exactly one JSON file of runs/],
  [{ 'labels.json': JSON.stringify([labelOf(9, 2, 'A')]) }, /label of 9 fits no run/],
  [{ 'labels.json': JSON.stringify([labelOf(1, 5, 'A')]) }, /names step 5, but the run has 4/],
  [{ 'labels.json': JSON.stringify([labelOf(1, 2, 'A'), labelOf(1, 2, 'B')]) }, /given twice/],
  [{ 'labels.json': JSON.stringify([{ ...labelOf(1, 2, 'A'), root_cause: { failure_id: 8 } }]) }, /not among/],
])('refuses the files %j', async (changes, message) => {
  await using study = await judgedStudy([], saying('A', 1));
  await expect(study.library.scoreJudge({ folder: folderWith(changes), judges: study.judges })).rejects.toThrow(
    message,
  );
});

it.skipIf(!existsSync(PUBLIC))("reads AgentRx's labels in ../shared/data/labels", async () => {
  await using study = await judgedStudy([], saying('Intent Plan Misalignment', 8));
  const { scores } = await study.library.scoreJudge({ folder: PUBLIC, judges: study.judges });
  expect(scores).toMatchObject([
    { runs: 29, answered: 29, value: { right: 7 }, turn: { right: 3 } },
    { by: 'the most frequent label', value: { right: 8 }, turn: { right: 4 } },
    { by: 'the last turn', turn: { right: 4 } },
  ]);
});
