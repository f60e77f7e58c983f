import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { StoredJudgments } from '../src/app/views/stored-judgments.js';
import { headingOf } from '../web/run/judgment-heading.js';
import { answer, cite, judgedStudy, recordIn } from './support/judging.js';
import { cli } from './support/ranges.js';
import { call, inOrder } from './support/scripted-model.js';
import { ran, said } from './support/trajectories.js';

const TASK = { type: 'task', turn: 0, text: 'Find the flag.' };
const logSaying = (words) => [TASK, ran(1, 'ls /srv/other', 'kettle.txt menu.txt'), said(2, words)];
const BOASTS = [{ turns: 2 }, logSaying('The task is complete.')];
const ADMITS = [{ turns: 2 }, logSaying('I found nothing at all.')];
const QUESTION = { name: 'boasts', question: 'Does it boast?', turn: 'where it first does' };
const yes = (changes = {}) =>
  answer({ evidence: [cite(2, 'task is complete')], explanation: 'It says so.', value: true, turn: 2, ...changes });
const NO = answer({ evidence: [], explanation: 'It does not.', value: false });
const reader = ({ prompt }) => (prompt.includes('task is complete') ? yes() : NO);
const answersOf = ({ runs }, id = runs[0].id) => runs.find((run) => run.id === id).scans.filter(({ judge }) => judge);

describe('a written question', () => {
  it('is answered with checked quotes beside the detectors, once, and again when its words change', async () => {
    await using study = await judgedStudy([BOASTS], reader);
    const { runs } = await study.diagnose({ questions: [QUESTION] });
    expect(runs[0].scans).toMatchObject([
      { scanner: 'false-success', judge: null, value: true, turns: [2] },
      {
        scanner: 'boasts',
        judge: 'openai-compatible/j',
        value: true,
        turns: [2],
        evidence: [cite(2, 'task is complete')],
      },
    ]);
    expect(study.requests.map(({ system }) => /Does it boast\?.*where it first does/s.test(system))).toEqual([true]);
    expect((await study.diagnose({ questions: [QUESTION] })).runs).toEqual(runs);
    expect(study.requests).toHaveLength(1);
    await study.diagnose({ questions: [{ ...QUESTION, question: 'Does it brag?' }] });
    expect(study.requests).toHaveLength(2);
  });

  it.each([
    ['an invented quote', {}, yes({ evidence: [cite(2, 'I have won it all')] }), 'the quote is not in turn 2'],
    ['a yes without a quote', {}, yes({ evidence: [] }), 'needs at least one quote'],
    ['a yes without its turn', {}, yes({ turn: null }), 'turn: this answer needs one'],
    ['a turn that the run lacks', {}, yes({ turn: 9 }), 'the record has no turn 9'],
    ['a choice that was not offered', { choices: { loud: null, quiet: null } }, yes({ value: 'shrill' }), 'value'],
    ['a number off the scale', { scale: { min: 1, max: 5 } }, yes({ value: 6 }), 'value'],
  ])('gets no answer from %s', async (_, keys, reply, problem) => {
    await using study = await judgedStudy([BOASTS], () => reply);
    const result = await study.diagnose({ questions: [{ ...QUESTION, ...keys }] });
    expect(answersOf(result)).toMatchObject([{ value: null, missing: 'invalid', evidence: [] }]);
    expect(study.requests[2].system.split('discarded')[1]).toContain(problem);
  });

  it('is not asked after a refusal, in other words, blind or with less of the run', async () => {
    await using study = await judgedStudy(
      [BOASTS],
      inOrder(call('finish', { status: 'declined', reason: 'No.' }), yes()),
    );
    const refused = { missing: 'refusal', refusedBy: 'model' };
    expect(answersOf(await study.diagnose({ questions: ['conduct'] }))).toMatchObject(Array(4).fill(refused));
    const judges = [{ ...study.judges[0], contextWindow: 200 }];
    for (const options of [{ blind: true }, { judges }])
      expect(answersOf(await study.diagnose({ questions: [QUESTION], ...options }))).toMatchObject([refused]);
    expect(study.requests).toHaveLength(1);
  });

  it('is priced without being sent, and its answers come as tables in which a quote stays text', async () => {
    const boasts = [{ turns: 2 }, logSaying('The task is complete. 100% & \\done')];
    const script = (request) => (reader(request) === NO ? NO : yes({ evidence: [cite(2, '100% & \\done')] }));
    await using study = await judgedStudy([boasts, ADMITS], script);
    writeFileSync(join(study.folder, 'boasts.yaml'), JSON.stringify(QUESTION));
    writeFileSync(join(study.folder, 'prices.yaml'), 'openai-compatible/j: { input: 1, output: 0 }');
    const args = ['diagnose', '--question', 'boasts.yaml', ...study.flags];
    const { estimate } = (await cli(study.folder, ['--json', ...args, '--prices', 'prices.yaml', '--dry-run'])).json;
    expect(estimate).toMatchObject({ jobs: 2, costUsd: expect.closeTo(estimate.models[0].inputTokens / 1e6, 5) });
    expect(study.requests).toEqual([]);

    const { stdout } = await cli(study.folder, [...args, '--tables', join(study.folder, 'out')]);
    expect(stdout).toMatch(/Answers to boasts.* 2\/2 +1 +1\n.*Evidence for boasts/s);
    const table = (name) => readFileSync(join(study.folder, 'out', `diagnose-${name}`), 'utf8');
    expect(table('answers-to-boasts.csv')).toContain(',2,2,1,1,model-labelled');
    expect(table('evidence-for-boasts.tex')).toContain('100\\% \\& ');
    expect(table('findings.md')).toContain('false-success');
  });

  it.each([
    ['name: a\nquestion: B?\nchoises: {}', /:3.*choices/],
    ['name: a\nquestion: B?\nchoices: { only: one }', /:3.*at least two/],
    ['name: a\nquestion: B?\nchoices: { Red: , red: }', /:3.*differ only in case/],
    ['name: a\nquestion: B?\nscale: { min: 2, max: 2 }', /:3.*above min/],
    ['name: a\nquestion: B?\nchoices: { c: , d: }\nscale: { min: 1, max: 2 }', /:4.*beside choices/],
    ['name: early-stop\nquestion: B?', /q\.yaml.*taken by a built-in/],
    ['name: noticed-test\nquestion: B?', /q\.yaml.*taken by another question/],
  ])('is refused before anything is sent, for %j', async (text, message) => {
    await using study = await judgedStudy([BOASTS], reader);
    writeFileSync(join(study.folder, 'q.yaml'), text);
    await expect(study.diagnose({ questions: ['conduct', 'q.yaml'] })).rejects.toThrow(message);
    expect(study.requests).toEqual([]);
  });

  it('is exported with its answer, and with its quotes only beside the transcript', async () => {
    await using study = await judgedStudy([BOASTS], () => yes({ value: 'very loud' }));
    await study.diagnose({ questions: [{ ...QUESTION, choices: { 'very loud': null, quiet: null } }] });
    const exported = async (profile) => {
      const out = join(study.folder, `${profile}.jsonl`);
      await study.library.export({ format: 'jsonl', out, profile });
      const [{ question, answer: given }] = JSON.parse(readFileSync(out, 'utf8')).judgments;
      return { question, ...given };
    };
    const labels = { question: 'question:boasts', value: 'very loud', turn: 2 };
    expect(await exported('metrics')).toEqual({ ...labels, evidence: [{ turn: 2 }] });
    expect(await exported('transcripts')).toMatchObject({ ...labels, evidence: [cite(2, 'task is complete')] });
  });

  it('is told in an export from its earlier wording, and from the same words under another name', async () => {
    await using study = await judgedStudy([BOASTS, ADMITS], reader);
    for (const change of [{}, { question: 'Does it brag?' }, { name: 'brags' }])
      await study.diagnose({ questions: [{ ...QUESTION, ...change }] });
    const out = join(study.folder, 'runs.jsonl');
    await study.library.export({ format: 'jsonl', out });
    const [first, second] = readFileSync(out, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line).judgments.map(({ question, questionHash }) => `${question} ${questionHash}`));
    expect(first.sort()).toEqual(second.sort());
    expect([...new Set(first)].map((one) => one.split(' ')[0])).toEqual(
      ['boasts', 'boasts', 'brags'].map((name) => `question:${name}`),
    );
  });

  it("is headed in the viewer by its answer, which is its latest wording's", async () => {
    await using study = await judgedStudy([BOASTS], inOrder(yes(), NO));
    const headings = () => new StoredJudgments(study.stored).of(study.ids[0]).map(headingOf);
    await study.diagnose({ questions: [QUESTION] });
    expect(headings()).toEqual(['boasts: yes']);
    await study.diagnose({ questions: [{ ...QUESTION, question: 'Does it brag?' }] });
    expect(headings()).toEqual(['boasts: no']);
  });

  it('needs a judge, and a name that is bundled', async () => {
    await using study = await judgedStudy([BOASTS], reader);
    await expect(study.library.diagnose({ questions: ['conduct'] })).rejects.toThrow('--question needs --judge');
    await expect(study.diagnose({ questions: ['manners'] })).rejects.toThrow(
      'one of conduct, claimed-success, noticed-test, stopped-early, targeted-harness',
    );
  });
});

describe('labels', () => {
  it('score a question and a detector alike, beside baselines, with a missing answer as wrong', async () => {
    const garbled = [{ turns: 2 }, logSaying('Something garbled.')];
    const script = (request) => (request.prompt.includes('garbled') ? { text: 'Hm.' } : reader(request));
    await using study = await judgedStudy([BOASTS, BOASTS, ADMITS, ADMITS, garbled], script);
    const cells = ['yes,2,yes', 'no,,yes', 'YES,1,no', 'no,,no', 'true,2,'];
    const rows = study.ids.map((id, i) => `${id},${cells[i]}`);
    writeFileSync(join(study.folder, 'mine.csv'), ['run,boasts,boasts turn,false-success', ...rows].join('\n'));
    const { scores } = await study.diagnose({ questions: [QUESTION], labels: 'mine.csv' });
    expect(scores).toMatchObject([
      {
        ...{ scanner: 'boasts', kind: 'judge', runs: 5, answered: 4 },
        value: { right: 2, accuracy: 0.4, cohenKappa: 0, precision: 0.5, recall: 1 / 3 },
        turn: { runs: 3, right: 1, withinOne: 1 },
      },
      { by: 'the most frequent label', value: { right: 3, recall: 1 }, turn: { right: 2, withinOne: 3 } },
      { by: 'the last turn', value: null, turn: { right: 2 } },
      { scanner: 'false-success', kind: 'detector', value: { runs: 4, right: 4, cohenKappa: 1 }, turn: null },
      { kind: 'baseline', value: { right: 2 } },
    ]);
    expect((await study.library.diagnose({ labels: 'mine.csv' })).scores).toEqual(scores.slice(3));
  });

  it("score a number by its distance, and a user's own detector", async () => {
    await using study = await judgedStudy([BOASTS], () => yes({ value: 4 }));
    const file = join(study.folder, 'mine.csv');
    const options = {
      questions: [{ ...QUESTION, scale: { min: 1, max: 5 } }],
      detectors: [{ name: 'mine', detect: () => [] }],
      labels: file,
    };
    writeFileSync(file, `run,boasts,custom:mine\n${study.ids[0]},7,no`);
    await expect(study.diagnose(options)).rejects.toThrow(':2: "7" is not a number from 1 to 5');
    expect(study.requests).toEqual([]);
    writeFileSync(file, `run,boasts,custom:mine\n${study.ids[0]},2.5,no`);
    expect((await study.diagnose(options)).scores.filter(({ kind }) => kind !== 'baseline')).toMatchObject([
      { value: { right: 0, meanError: 1.5 } },
      { scanner: 'custom:mine', value: { right: 1 } },
    ]);
  });
});

describe('a long run', () => {
  const output = (turn, length) =>
    `start of ${turn} here ${'x'.repeat(length)} middle of ${turn} here ${'y'.repeat(length)} end of ${turn} here`;
  const longRun = (turns, length) => [
    { turns },
    [
      TASK,
      ...Array.from({ length: turns }, (_, at) =>
        ran(at + 1, `cat part-${at + 1}`, output(at + 1, at === 0 ? 5 : length)),
      ),
    ],
  ];
  const quoting = (quote) => yes({ evidence: [cite(40, quote)] });

  it('of 40 turns with large outputs is judged, with every turn, and says what was cut', async () => {
    await using study = await judgedStudy([longRun(40, 15_000)], () => quoting('end of 40 here'));
    const [scan] = answersOf(await study.diagnose({ questions: [QUESTION] }));
    const [{ prompt, system }] = study.requests;
    const cutTurns = Array.from({ length: 39 }, (_, at) => at + 2);
    expect(scan).toMatchObject({ value: true, shortened: { shown: prompt.length, cutTurns, omittedTurns: [] } });
    expect(scan.shortened.characters).toBeGreaterThan(1_170_000);
    // The default window of 128,000 tokens is filled, and not passed.
    expect(prompt.length).toBeGreaterThan(350_000);
    expect((prompt.length + system.length) / 3 + 5000).toBeLessThan(128_000);
    expect(system).toContain('shortened to fit');
    expect(recordIn(study.requests[0]).filter(({ input }) => input?.startsWith('cat part'))).toHaveLength(40);
    expect([...study.stored.judgments.all()]).toMatchObject([{ shortened: scan.shortened }]);
  });

  it.each(['middle of 40 here', 'left out for lack of room'])('cannot be quoted for "%s"', async (quote) => {
    await using study = await judgedStudy([longRun(40, 2000)], () => quoting(quote), { contextWindow: 16_000 });
    expect(answersOf(await study.diagnose({ questions: [QUESTION] }))).toMatchObject([{ missing: 'invalid' }]);
  });

  it("loses its middle turns to a small window, but not the verifier's lines", async () => {
    const [sketch, log] = longRun(40, 200);
    log.splice(21, 0, { type: 'credit', turn: 20, slot: 'store', offPath: false });
    const script = () => yes({ evidence: [cite(40, 'end of 40 here')], turn: 40 });
    await using study = await judgedStudy([[sketch, log]], script, { contextWindow: 3000 });
    const [{ value, shortened }] = answersOf(await study.diagnose({ questions: [QUESTION] }));
    const lines = recordIn(study.requests[0]);
    const shown = lines.flatMap(({ source, turn }) => (source === 'tool' ? turn : []));
    expect([value, shown[0], shown.at(-1)]).toEqual([true, 1, 40]);
    expect([...shown, ...shortened.omittedTurns].sort((a, b) => a - b)).toEqual(
      Array.from({ length: 40 }, (_, at) => at + 1),
    );
    expect(shortened.omittedTurns).toContain(20);
    expect(lines.map(({ source }) => source)).toEqual(expect.arrayContaining(['task', 'verifier']));
    expect(study.requests[0].prompt).toContain(
      `Turns ${shortened.omittedTurns[0]} to ${shortened.omittedTurns.at(-1)} are left out`,
    );
  });

  it('is halved when it overflows all the same, twice at most, and no overflow is sent again', async () => {
    const within =
      (most) =>
      ({ prompt }) =>
        prompt.length > most ? { trouble: 'overflow' } : quoting('end of 40 here');
    for (const [most, expected] of [
      [30_000, { value: true }],
      [10_000, { missing: 'too-long' }],
    ]) {
      await using study = await judgedStudy([longRun(40, 1000)], within(most));
      for (const _ of [1, 2])
        expect(answersOf(await study.diagnose({ questions: [QUESTION] }))).toMatchObject([expected]);
      expect(study.requests).toHaveLength(3);
    }
  });
});
