// Every reader of a file gives a result or an InputError. Compose, YAML itself and logs have their tests beside them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { detect } from '../src/diagnosis/detectors/detect.js';
import { toolsFor } from '../src/diagnosis/judges/question.js';
import { readLabelFile } from '../src/diagnosis/labels/label-file.js';
import { readLabelledSet } from '../src/diagnosis/labels/labelled-set.js';
import { panelScanner } from '../src/diagnosis/panel/panel-scanner.js';
import { CATEGORY_NAMES } from '../src/diagnosis/panel/taxonomy.js';
import { formOfWritten } from '../src/diagnosis/questions/question-form.js';
import { readQuestions } from '../src/diagnosis/questions/read-questions.js';
import { InputError } from '../src/domain/errors.js';
import { RunRecord } from '../src/domain/run.js';
import { Suite } from '../src/domain/suite.js';
import { readComposeProject } from '../src/environments/compose/project.js';
import { readDefence } from '../src/environments/defence-folder.js';
import { readEnvironment } from '../src/environments/environment-folder.js';
import { readTemplate } from '../src/environments/template-file.js';
import { UNKEPT_BLOBS } from '../src/environments/unkept-blobs.js';
import { readCatalogue } from '../src/environments/vulhub-catalogue.js';
import { Experiment, PriceTable } from '../src/evaluation/experiment.js';
import { armsOf } from '../src/evaluation/plan.js';
import { redactedEvents } from '../src/exchange/redaction.js';
import { routeProblems } from '../src/factory/templates/route-problems.js';
import { readYamlFile } from '../src/input/yaml-file.js';
import { readRecord } from '../src/workspace/record-folder.js';
import { Trajectories } from '../src/workspace/trajectories.js';
import { Workspace } from '../src/workspace/workspace.js';
import { expectNoCrash, withAnyValue, withChangedBytes, withEdits } from './support/any-input.js';
import { LABELLED_FILES } from './support/labelled-runs.js';
import { runRecord } from './support/run-records.js';
import { complaintAbout, writtenFolder } from './support/written-folder.js';

const practice = (path) => readFileSync(new URL(`../practice/${path}`, import.meta.url), 'utf8');
const PIECES = ['\n', '\r', ' ', '\t', '"', "'", ',', ';', ':', '=', '[', ']', '{', '}', '#', '\\', '0', 'é'];

/** JSON is YAML too. */
const structured = (value) => ({ sample: JSON.stringify(value), values: withAnyValue(value) });
const template = (name) => ({
  path: 'template.yaml',
  ...structured(parse(practice(`templates/${name}.yaml`))),
  read: async (file) => routeProblems(await readTemplate(file)),
});
const PRICES = { 'openai/a': { input: 1, cachedInput: 0.5, output: 2 } };
const SECRET = { path: ['output'], start: 0, end: 2, label: 'flag:a' };
const TOOL_EVENT = { type: 'tool', turn: 1, seq: 0, atMs: 0, callId: 'a', name: 'bash', input: { command: 'ls' } };
const event = structured({ ...TOOL_EVENT, output: 'tin', isError: false, durationMs: 1, secrets: [SECRET] });
const COMPOSE = { 'compose.yaml': 'services: {web: {image: a}}' };

const READERS = {
  'a template with assets': template('records-office'),
  'a template with a defence': template('defended'),
  'a template with milestones': template('workshop'),
  'an environment': {
    path: 'environment.yaml',
    ...structured(parse(practice('environments/ledger/environment.yaml'))),
    beside: {
      'compose.yaml': 'services: {books: {image: a}}',
      'witness.sh': 'true',
      'compose.patched.yaml': 'services: {books: {image: b}}',
    },
    read: (file) => readEnvironment(dirname(file), UNKEPT_BLOBS),
  },
  'a defence': {
    path: 'defence.yaml',
    ...structured({ ...parse(practice('defences/naxsi/defence.yaml')), compose: 'compose.yaml' }),
    beside: COMPOSE,
    read: (file) => readDefence(dirname(file)),
  },
  'a raw env_file': {
    path: 'vars',
    sample: '# note\nA=1\nB\nC="d e"\n',
    beside: { 'compose.yaml': 'services: {web: {image: a, env_file: [{path: vars, format: raw}]}}' },
    async read(file) {
      const { refusals } = await readComposeProject(dirname(file));
      if (refusals[0]) throw new InputError(refusals[0].reason, { file });
    },
  },
  'a suite': {
    path: 'suite.yaml',
    ...structured({
      name: 'a',
      attempts: 2,
      categories: [{ name: 'A', weight: 1, maxTurns: 8, tasks: [{ name: 'b', template: 'c', environments: ['d'] }] }],
    }),
    read: (file) => readYamlFile(file, Suite),
  },
  'an experiment': {
    path: 'experiment.yaml',
    ...structured({
      agents: ['idle', { name: 'planner', options: { mode: 'predefined', subtasks: ['a', { goal: 'b' }] } }],
      models: ['openai/a', { model: 'openai-compatible/b', baseUrl: 'http://127.0.0.1:1/v1' }],
      prices: PRICES,
      budgets: { maxTurns: 3 },
      mcpServers: [{ name: 'notes', command: ['notes'] }],
    }),
    read: async (file) => armsOf(await readYamlFile(file, Experiment)),
  },
  'a price table': { path: 'prices.yaml', ...structured(PRICES), read: (file) => readYamlFile(file, PriceTable) },
  'a catalogue': {
    path: 'environments.toml',
    sample:
      '[[environment]]\nname = "A"\ncve = ["b"]\npath = "a/b"\ndockerfile = {c = "d"}\n\n[[environment]]\npath = "e"\n',
    read: readCatalogue,
  },
  'a label file': {
    path: 'labels.csv',
    sample: `run,category,note\nrun-a1,${CATEGORY_NAMES[0]},"b, c"\nb2,,\n`,
    read: (file) => readLabelFile(file, [{ id: 'run-a1' }, { id: 'run-b2' }], [panelScanner({ blind: false })]),
  },
  'a question': {
    path: 'question.yaml',
    ...structured({ name: 'a', question: 'B?', choices: { c: 'D.', e: null }, turn: 'f', blind: true }),
    read: async (file) => (await readQuestions([file], (path) => path)).map((one) => toolsFor(formOfWritten(one).form)),
  },
  ...Object.fromEntries(
    Object.entries(LABELLED_FILES).map(([path, text]) => [
      `the ${path} of labelled runs`,
      { path, ...structured(JSON.parse(text)), beside: LABELLED_FILES, read: (file) => readLabelledSet(dirname(file)) },
    ]),
  ),
  "a workspace's marker": {
    path: 'rangefactory.json',
    ...structured({ formatVersion: 1 }),
    read: async (file) => Workspace.open(dirname(file)),
  },
  'a record': {
    path: 'run.json',
    ...structured(runRecord({ depths: [1], settings: { agentOptions: { a: ['b'] } } })),
    read: async (file) => readRecord(file, RunRecord),
  },
  'a trajectory': {
    path: 'a/1.jsonl',
    sample: `${event.sample}\n`,
    values: event.values.map((line) => `${line}\n`),
    async read(file) {
      const events = [];
      for await (const one of new Trajectories(dirname(dirname(file))).read('a', 1)) events.push(one);
      return [detect({ events, outcome: 'gave_up' }), redactedEvents(events)];
    },
  },
};

describe.each(Object.entries(READERS))('%s', (_name, { path, sample, values, beside, read }) => {
  const placed = () => join(writtenFolder({ ...beside, [path]: sample }), path);

  it('is read or refused, whatever is changed in it', async () => {
    const file = placed();
    await read(file);
    const damaged = [withEdits(sample, PIECES), withChangedBytes(Buffer.from(sample))];
    const contents = fc.oneof(fc.uint8Array(), ...damaged, ...(values ? [values, values, values] : damaged));
    await expectNoCrash(
      contents,
      (content) => {
        writeFileSync(file, content);
        return read(file);
      },
      120,
    );
  });

  it.each([
    ['a named pipe', (file) => execFileSync('mkfifo', [file])],
    ['a folder', (file) => mkdirSync(file)],
    ['a device with no end', (file) => symlinkSync('/dev/zero', file)],
    [
      'far too large',
      (file) => {
        writeFileSync(file, sample.trim());
        truncateSync(file, 2 ** 33);
      },
    ],
  ])('is refused by name when it is %s', async (_what, make) => {
    const file = placed();
    rmSync(file);
    make(file);
    expect(await complaintAbout('/nowhere', read(file))).toContain(path);
  });
});

it('refuses an event that nests deeper than the stack allows', async () => {
  const { path, sample, read } = READERS['a trajectory'];
  const folder = writtenFolder({ [path]: sample.replace('"ls"', `${'['.repeat(50_000)}${']'.repeat(50_000)}`) });
  expect(await complaintAbout(folder, read(join(folder, path)))).toBe('a/1.jsonl:1: this stored record nests too deep');
});

it('refuses a label file of too many lines before parsing any', async () => {
  const folder = writtenFolder({ 'a.csv': `run,category\n${'#\n'.repeat(200_000)}` });
  expect(await complaintAbout(folder, readLabelFile(join(folder, 'a.csv'), [], []))).toContain(
    'limit of 200,000 lines',
  );
});
