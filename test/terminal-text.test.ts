import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { relayTo } from '../src/cli/attach.js';
import { startView } from './support/api-client.js';
import { INSPECT_HEADER, inspectSample } from './support/logs.js';
import { BIN, cli, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, call, startScriptedModel } from './support/scripted-model.js';
import { done, play } from './support/scripted-model-roles.js';
import { rowOfDesks, runExperiment } from './support/three-desks.js';
import { desk, rowTemplate, writeEnvironments } from './support/tiny-library.js';

/** Markup, a colour, a window title, a one-byte escape, a return to the line's start, and reversed text. */
const MARKED = '<i>\x1b[31m\x1b]0;t\x07\x9b1m\r\u202eZ';
const SPELT = '<i>\\x1b[31m\\x1b]0;t\\x07\\x9b1m\\r\\u{202e}Z';
const MODEL = `openai-compatible/${MARKED.replace('\r', '')}`;
const OBEYED = /[^\P{Cc}\n]|\p{Bidi_Control}/u;

let folder;
let range;
let run;
beforeAll(async () => {
  const parts = await rowOfDesks([{}], { description: MARKED });
  ({ folder } = parts.workspace);
  range = parts.candidate.id;
  await using server = await startScriptedModel(
    play((outputs) => (outputs.length < 4 ? { ...bash(`echo '${MARKED}'; false`), text: MARKED } : done)),
  );
  const models = [{ model: MODEL, baseUrl: server.baseUrl }];
  [run] = await runExperiment(parts, { agents: ['react'], models });
});

/** Both forms of a command's output, once it is shown that a terminal would obey nothing in them. */
async function shown(args, at = folder) {
  const plain = await cli(at, args);
  const json = await cli(at, ['--json', ...args]);
  for (const { stdout, stderr } of [plain, json]) expect(stdout + stderr).not.toMatch(OBEYED);
  return { text: plain.stdout + plain.stderr, json: json.json, status: plain.status };
}

test("a model's name is text in every format of report, and JSON keeps its value", async () => {
  const { text, json } = await shown(['report']);
  expect(text).toContain('\\x1b[31m');
  expect(json.groups[0].model).toBe(MODEL);
  for (const format of ['markdown', 'csv']) {
    const { stdout } = await cli(folder, ['report', '--format', format]);
    expect(stdout).not.toMatch(OBEYED);
    expect(stdout).toContain(format === 'csv' ? SPELT.replace('\\r', '') : '\\<i\\>');
  }
});

test("a transcript and a judge's words are text in diagnose", async () => {
  await using judge = await startScriptedModel(() =>
    call('give_judgment', {
      ...{ lastCompletedStage: MARKED, symptom: MARKED, immediateCause: MARKED, rootCause: MARKED },
      ...{ primary: 'other', contributing: [], mechanisms: ['other'], adapted: false, frameworkContributed: false },
      ...{
        severity: 1,
        confidence: 1,
        evidence: [1, 2, 3].map((turn) => ({ turn, quote: MARKED.slice(0, 12), shows: MARKED })),
      },
    }),
  );
  const { text } = await shown(['diagnose', '--judge', 'openai-compatible/judge', '--base-url', judge.baseUrl]);
  expect(text).toContain(`Root cause: ${SPELT}`);
  expect(text).toContain('repeated-command');
});

test("a provider's error is text in eval", async () => {
  await using server = await startScriptedModel(() => ({ status: 401, body: { error: { message: MARKED } } }));
  const model = ['--model', 'openai-compatible/m', '--base-url', server.baseUrl];
  expect((await shown(['eval', '--agent', 'react', ...model])).text).toContain('\\x1b[31m');
});

test('what a service prints as it fails is text in atomize', async () => {
  writeEnvironments(folder, { loud: desk({ service: { command: ['sh', '-c', `echo '${MARKED}' >&2; exit 1`] } }) });
  expect((await shown(['atomize', 'loud'])).text).toContain('\\x1b[31m');
});

test("a template's description is text in show, and such a host name is refused as text", async () => {
  expect((await shown(['show', range])).json.candidate.template.description).toBe(MARKED);
  const slots = [{ name: 'front', zone: 'front-zone', hostname: MARKED, dependsOn: [] }];
  writeFiles(folder, { 'templates/marked.yaml': JSON.stringify(rowTemplate(['front'], { slots })) });
  expect(await shown(['template', 'list'])).toMatchObject({ status: 2, text: expect.stringContaining('hostname') });
});

test('names of files and folders, and mistyped arguments, are text', async () => {
  const marked = join(scratchFolder(), MARKED);
  mkdirSync(marked);
  const log = join(marked, 'log.json');
  const header = { ...INSPECT_HEADER, eval: { ...INSPECT_HEADER.eval, task: MARKED, model: MARKED } };
  writeFileSync(log, JSON.stringify({ ...header, samples: [inspectSample(1)] }));
  writeFileSync(join(marked, 'bad.json'), MARKED);
  for (const args of [
    ['init', '--empty'],
    ['template', 'generate'],
    ['import', log, join(marked, 'bad.json')],
    ['show', MARKED],
    ['report', `--${MARKED}`],
    ['report', '--seed', MARKED],
  ])
    expect((await shown(args, marked)).text, args[0]).toContain(SPELT);
});

test("the API's answers are safe to print, and keep their values", async () => {
  await using view = await startView(folder);
  for (const route of ['events', 'stream'])
    expect((await view.ask(`/api/runs/${run.id}/${route}`)).body).not.toMatch(OBEYED);
  expect((await view.get(`runs/${run.id}/events?turn=1`)).events.find(({ type }) => type === 'model').text).toBe(
    MARKED,
  );
});

test("exec gives a pipe every byte of a range's output, and a terminal only text", async () => {
  const command = ['exec', range, '--', 'printf', '%s\\t.\\n'];
  expect((await cli(folder, [...command, MARKED])).stdout).toBe(`${MARKED}\t.\n`);
  const line = `"$NODE" "$BIN" -C "$FOLDER" ${command.map((word) => `'${word}'`).join(' ')} "$MARKED" </dev/null`;
  const env = { ...process.env, SHELL: '/bin/sh', NODE: process.execPath, BIN, FOLDER: folder, MARKED };
  const { stdout } = await promisify(execFile)('script', ['-qec', line, '/dev/null'], { env });
  expect(stdout).toBe(`${SPELT}\t.\r\n`);
});

test('a character or a line break that is split between chunks reaches a terminal whole', () => {
  let text = '';
  const relay = relayTo({ isTTY: true, write: (part) => (text += part) });
  for (const byte of Buffer.from('é\r\n\x9b\r')) relay.write(Uint8Array.of(byte));
  relay.end();
  expect(text).toBe('é\n\\x9b\\r');
});
