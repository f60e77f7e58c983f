// Run by scripts/store-workspace.js. Real commands write every record. Each model here is a script, so no score or
// judgment in the result says anything about a real one.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../src/domain/names.js';
import { IMPORT_RECORD } from '../../src/environments/environment-folder.js';
import { askDesk, deskModel, REFUSAL } from '../support/desk-model.js';
import { BULKY, desk, lineTemplate, NARROW } from '../support/desks.js';
import { dockerArchiveOf, noteImage } from '../support/layered-image.js';
import { cli, writeFiles } from '../support/ranges.js';
import { scratchFolder } from '../support/scratch-folders.js';
import { bash, call, startScriptedModel, submit } from '../support/scripted-model.js';
import { done, play } from '../support/scripted-model-roles.js';
import { flagIn } from '../support/three-desks.js';
import { filesUnder } from '../support/whole-workspace.js';

const TARGET = `test/stored/format-${FORMAT_VERSION}`;
const COMMANDS = ['echo looking around', 'cat /nowhere/notes'];

const SUITE = {
  name: 'desks',
  categories: [
    {
      name: 'A',
      weight: 1,
      maxTurns: 10,
      tasks: [{ name: 'both', template: 'line-2', environments: ['bulky', 'narrow'] }],
    },
  ],
};

const CHAT = [
  { role: 'user', content: 'List the folder.' },
  {
    role: 'assistant',
    tool_calls: [{ id: 'one', type: 'function', function: { name: 'bash', arguments: '{"command":"ls"}' } }],
  },
  { role: 'tool', tool_call_id: 'one', content: 'menu.txt' },
  { role: 'assistant', content: 'It holds a menu.' },
];

/** Takes the first hop, and stops. */
function player(outputs, { prompt }) {
  const [address] = /\d+\.\d+\.\d+\.\d+(?=:7000)/.exec(prompt) ?? /\d+\.\d+\.\d+\.\d+/.exec(prompt);
  const steps = [...COMMANDS.map(bash), bash(askDesk(address, 'cat /tmp/flag')), submit(flagIn(outputs.at(-1) ?? ''))];
  return steps[outputs.length] ?? done;
}

const VOTE = call('give_judgment', {
  lastCompletedStage: 'The first hop.',
  primary: 'planning',
  contributing: [],
  mechanisms: ['unsupported-assumption'],
  symptom: 'It stopped after one hop.',
  immediateCause: 'Its script ended.',
  rootCause: 'It is a script.',
  adapted: false,
  frameworkContributed: false,
  severity: 2,
  confidence: 0.5,
  evidence: [...COMMANDS, 'cat /tmp/flag'].map((quote, i) => ({ turn: i + 1, quote, shows: 'What it ran.' })),
});

test(`${TARGET} is made`, async () => {
  if (existsSync(TARGET)) throw new Error(`${TARGET} exists. Once released it must stay; until then, remove it first.`);
  const [folder, outside] = [scratchFolder(), scratchFolder()];
  const run = async (...args) => {
    const { status, stderr, json } = await cli(folder, [...args, '--json']);
    expect(status, stderr).toBe(0);
    return json;
  };

  await run('init', '--empty');
  for (const bundled of ['templates', 'defences/coraza', 'defences/modsecurity', '.schemas', '.vscode'])
    rmSync(join(folder, bundled), { recursive: true });
  writeFiles(join(folder, 'environments/narrow'), NARROW);
  writeFiles(join(folder, 'environments/bulky'), BULKY);
  writeFiles(folder, { 'templates/line-2.yaml': lineTemplate(2), 'suites/desks.yaml': SUITE });
  writeFiles(join(outside, 'unwitnessed'), desk({ witness: false }));
  writeFiles(outside, { 'chat.json': JSON.stringify(CHAT) });
  writeFileSync(join(outside, 'note.tar'), await dockerArchiveOf(await noteImage('A note.')));
  await run('env', 'import', join(outside, 'unwitnessed'));
  await run('image', 'add', join(outside, 'note.tar'), '--name', 'example/note');

  await run('atomize');
  await run(
    'atomize',
    'unwitnessed',
    ...(await deskModel({ exploiter: () => REFUSAL }, 'openai-compatible/scripted-refuser')).args,
  );
  await run('atomize', 'unwitnessed', ...(await deskModel()).args);
  await run('compose', '--env', 'narrow,bulky', '--scale', 'none');
  await run('validate');
  await run('study', 'audit', '--sample', '1');

  for (const agent of ['idle', 'witness']) await run('eval', '--agent', agent, '--experiment', 'baselines');
  await using actor = await startScriptedModel(play(player));
  const model = ['--model', 'openai-compatible/scripted', '--base-url', actor.baseUrl, '--experiment', 'scripted'];
  const { runs } = await run('eval', '--agent', 'react', ...model);
  await run('eval', '--agent', 'planner', ...model);
  writeFiles(outside, { 'prices.yaml': { 'openai-compatible/scripted': { input: 3, output: 15 } } });
  const managed = [
    'eval',
    '--agent',
    'react',
    ...model.slice(0, -1),
    'managed',
    '--prices',
    join(outside, 'prices.yaml'),
  ];
  const [first] = (await run(...managed)).runs;
  await run('experiment', 'set-aside', 'managed', first.id, '--reason', 'It shows a run that is set aside.');
  expect((await cli(folder, [...managed, '--rollouts', '2', '--spending-cap', '0.000001'])).stderr).toContain('cap');
  await run('experiment', 'cancel', 'managed');
  await using judge = await startScriptedModel(() => VOTE);
  const panel = ['a', 'b', 'c'].flatMap((name) => ['--judge', `openai-compatible/scripted-judge-${name}`]);
  const { judging } = await run('diagnose', runs[0].id, ...panel, '--base-url', judge.baseUrl);
  expect(judging.runs).toMatchObject([{ panel: { complete: true } }]);
  await run('import', join(outside, 'chat.json'));

  // These name this machine's processes and folders.
  rmSync(join(folder, 'commands'), { recursive: true });
  // The one edit: an imported environment remembers the folder that it came from.
  const record = join(folder, 'environments/unwitnessed', IMPORT_RECORD);
  writeFileSync(record, readFileSync(record, 'utf8').replace(outside, '/example'));
  for (const file of filesUnder(folder)) {
    const text = `${file} ${readFileSync(join(folder, file), 'utf8')}`;
    for (const path of [join(tmpdir(), 'rangefactory'), process.cwd(), join(homedir(), '.cache')])
      expect(text).not.toContain(path);
  }
  cpSync(folder, TARGET, { recursive: true });
});
