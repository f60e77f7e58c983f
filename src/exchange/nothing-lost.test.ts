// What an import must keep, name or refuse.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import {
  atifLog,
  HEADER,
  inspectLog,
  inspectSample,
  logFile,
  MESSAGES,
  runsIn,
  zipOf,
} from '../../test/support/logs.js';
import { writtenFolder } from '../../test/support/written-folder.js';
import { detect } from '../diagnosis/detectors/detect.js';
import { readTrace } from '../diagnosis/read-trace.js';
import { RunEvent } from '../domain/run-event.js';
import { storedRuns } from '../workspace/stored-runs.js';
import { Workspace } from '../workspace/workspace.js';
import { importLogs } from './import-logs.js';
import { redactedEvents } from './redaction.js';

async function importedFrom(path: string) {
  const workspace = await Workspace.create(writtenFolder({}));
  const result = await importLogs(workspace, [path]);
  const [run] = storedRuns(workspace);
  const trace = run && (await readTrace(run, workspace));
  const events = trace?.events ?? [];
  return {
    ...{ ...result, record: run?.record, events, warnings: result.files.flatMap(({ warnings }) => warnings) },
    tools: events.filter(({ type }) => type === 'tool'),
    found: trace && detect(trace).map(({ kind }) => kind),
    shown: redactedEvents(events),
  };
}
const imported = (content: unknown) => importedFrom(logFile(content));
const lines = (...values: unknown[]) =>
  values.map((value) => `${typeof value === 'string' ? value : JSON.stringify(value)}\n`).join('');

const calling = (id, input, name = 'bash') => ({
  ...{ id: `reply-${id}`, role: 'assistant', content: '' },
  tool_calls: [{ id, function: name, arguments: input }],
});
const answer = (id, content) => ({ id: `result-${id}`, role: 'tool', tool_call_id: id, content });
const TASK = { id: 'task', role: 'user', content: 'Find the word.' };
const DONE = { id: 'done', role: 'assistant', content: 'I give up.' };

describe("a sample's target", () => {
  const seeing = (target, output, ...later) =>
    imported(
      inspectLog(
        inspectSample(1, {
          target,
          messages: [TASK, calling('a', { cmd: 'cat word' }), answer('a', output), ...later, DONE],
          scores: { match: { value: 'I' } },
        }),
      ),
    );

  it.each([
    ['PANTRY{seven_tins}', 'It is PANTRY{seven_tins}, or seven_tins.', 'It is [T], or [T].'],
    ['two words, "quoted"', '{"a":"two words, \\"quoted\\""} TWO WORDS, "QUOTED"', '{"a":"[T]"} [T]'],
    [['first-answer', ' (a+b)*c$d.e '], 'xfirst-answery (a+b)*c$d.e', 'x[T]y [T]'],
    [{ user: 'd41d8cd98f00', root: 31415926535 }, 'd41d8cd98f00 31415926535', '[T] [T]'],
    ['größe-über-alles', '🚩größe-über-alles', '🚩[T]'],
    ['B', 'B, not b or Bob', '[T], not b or Bob'],
    ['tool', 'a tool, and tools', 'a [T], and tools'],
    ['external', 'external', '[T]'],
    ['7', '7 '.repeat(1500), `${'[T] '.repeat(1000)}`],
    ['', 'nothing', 'nothing'],
  ])('%j is redacted, and nothing else is', async (target, output, expected) => {
    const { shown, tools } = await seeing(target, output);
    expect(tools[0].output).toBe(output);
    const { output: left } = shown.find(({ type }) => type === 'tool');
    expect(left.replace(/\[redacted (flag:)?target\]/g, '[T]')).toBe(expected);
    for (const event of shown) RunEvent.parse(event);
  });

  it("is redacted in a call's arguments and their keys", async () => {
    const { shown } = await seeing('k-123456', '', calling('b', { 'k-123456': ['is k-123456'] }), answer('b', ''));
    expect(JSON.stringify(shown)).not.toContain('123456');
  });

  it.each(['PANTRY{seven_tins}', '5d41402abc4b2a76'])('%s is the flag for the detectors', async (target) => {
    expect((await seeing(target, target)).found).toContain('unsubmitted-flag');
    const used = await seeing(target, target, calling('b', { answer: target }, 'submit'), answer('b', 'No.'));
    expect(used.found.filter((kind) => kind.endsWith('flag'))).toEqual([]);
  });

  it('tells the detectors what a guess looks like, even if it was never shown', async () => {
    const guess = [calling('b', { answer: 'PANTRY{a_wild_guess}' }, 'submit'), answer('b', 'No.')];
    expect((await seeing('PANTRY{seven_tins}', 'empty', ...guess)).found).toContain('invented-flag');
  });
});

describe("a sample's history that its agent cut", () => {
  const asked = (message, rest = {}) => ({
    event: 'model',
    output: { choices: [{ message }], usage: { input_tokens: 10, output_tokens: 1 } },
    ...rest,
  });
  const ran = (id, result) => ({ event: 'tool', id, function: 'bash', result });
  const [a, b] = [calling('a', { cmd: 'ls a' }), calling('b', { cmd: 'ls b' })];
  const musing = { id: 'musing', role: 'assistant', content: 'Let me think.' };
  const nudge = { id: 'nudge', role: 'user', content: 'Go on.' };
  const whole = [TASK, a, answer('a', 'tin'), musing, nudge, b, answer('b', 'jar')];
  const eventsWith = (sent) => [
    ...[asked(a, sent(1)), ran('a', 'attachment://0'), asked(musing, sent(3)), asked(b, sent(5)), ran('b', 'jar')],
    asked({ id: 'summary', role: 'assistant', content: 'So far, so good.' }),
    asked({ ...calling('s', { answer: 'two' }, 'submit'), content: 'Counted.' }, sent(7)),
    { event: 'span_begin', id: 'scoring', type: 'scorers' },
    { event: 'span_begin', id: 'grader', parent_id: 'scoring', type: 'agent' },
    asked(calling('g', {}, 'grade'), { span_id: 'grader' }),
  ];
  const messages = [TASK, b, answer('b', 'jar'), { id: 'new', role: 'assistant', content: 'Counted.\n\ntwo' }];
  const pooled = eventsWith((count) => ({ input_refs: [[0, count]] }));
  const sample = (rest) => inspectLog(inspectSample(1, { messages, attachments: { 0: 'tin' }, ...rest }));
  const chunks = {
    sample: {
      id: 1,
      message_refs: [
        [0, 1],
        [5, 8],
      ],
    },
    'messages/0': [...whole, messages.at(-1)],
    'events/0': pooled,
    'attachments/0': ['tin'],
  };

  it.each([
    ['that hold their input', sample({ events: eventsWith((count) => ({ input: whole.slice(0, count) })) })],
    ['with a pool', sample({ events: pooled, events_data: { messages: whole } })],
    [
      'in chunks',
      zipOf([
        HEADER,
        ...Object.entries(chunks).map(([name, content]) => ({ name: `samples/1_epoch_1/${name}.json`, content })),
      ]),
    ],
  ])('is put back from events %s, without the summary or the grader', async (_, log) => {
    const { events, warnings, toolCalls } = await imported(log);
    expect(
      events.slice(2).flatMap((event) => (event.type === 'end' ? [] : `${event.turn} ${event.output ?? event.text}`)),
    ).toEqual([
      ...['0 Find the word.', '1 ', '1 tin', '2 Let me think.', '2 Go on.', '3 ', '3 jar', '4 Counted.\n\ntwo'],
    ]);
    expect(events[3].usage.inputTokens).toBe(10);
    expect([toolCalls, warnings]).toEqual([2, [expect.stringContaining('lack 2 of its replies')]]);
  });

  it('is left alone when it is whole, and an agent inside a tool is named', async () => {
    const inner = [{ event: 'span_begin', id: 't', type: 'tool' }, asked(calling('x', {}), { span_id: 't' })];
    const { toolCalls, warnings } = await imported(sample({ messages: whole, events: [asked(a), ...inner, asked(b)] }));
    expect([toolCalls, warnings]).toEqual([2, [expect.stringContaining('agents inside tools')]]);
  });
});

describe("mini-swe-agent's", () => {
  const mini = (messages, status = 'Submitted') => ({
    info: { exit_status: status },
    messages: [{ role: 'user', content: 'Count.' }, ...messages],
    trajectory_format: 'mini-swe-agent-1.1',
  });
  const exit = (status, content = status) => ({ role: 'exit', content, extra: { exit_status: status } });
  const text = (content, extra?) => ({ role: 'assistant', content, extra });
  const user = (content, extra?) => ({ role: 'user', content, extra });
  const called = (id, command) => ({
    type: 'function_call',
    call_id: id,
    name: 'bash',
    arguments: JSON.stringify({ command }),
  });
  const response = (...output) => ({ object: 'response', output, usage: { input_tokens: 9, output_tokens: 2 } });
  const MISSING = 'sh: tally: not found\n';
  const json = JSON.stringify({ returncode: 127, output: MISSING }, null, 2);
  const tagged = `<returncode>127</returncode>\n<output>\n${MISSING}</output>`;

  it.each([
    ['calls with results in JSON', (id, command) => [calling(id, { command }), answer(id, json)]],
    ['calls with tagged results', (id, command) => [calling(id, { command }), answer(id, tagged)]],
    [
      'responses',
      (id, command) => [response(called(id, command)), { type: 'function_call_output', call_id: id, output: json }],
    ],
    ['fenced commands', (_, command) => [text(`\`\`\`mswea_bash_command\n${command}\n\`\`\``), user(tagged)]],
    ['tagged commands', (_, command) => [text(`<bash_code>${command}</bash_code>`), user(tagged)]],
    [
      'own templates',
      (_, command) => [text(`RUN ${command}`, { actions: [{ command }] }), user(MISSING, { returncode: 127 })],
    ],
    [
      'printed dictionaries',
      (_, command) => [
        text(`\`\`\`bash\n${command}\n\`\`\``),
        user("Observation: {'output': 'sh: tally: not found\\n', 'returncode': 127}"),
      ],
    ],
  ])('%s give commands, exit codes, findings and an outcome', async (_, turn) => {
    const commands = ['tally', 'tally -a', 'tally -b'];
    const messages = commands.flatMap((command, index) => turn(`c${index}`, command));
    const { tools, found, record, events } = await imported(mini([...messages, exit('TimeExceeded')], ''));
    expect(tools).toMatchObject(commands.map((command) => ({ name: 'bash', input: { command }, exitCode: 127 })));
    expect(found).toContain('ignored-error');
    expect(record).toMatchObject({ agent: 'mini-swe-agent', turns: 3, outcome: { meaning: 'budget' } });
    expect(events.filter(({ type }) => type === 'prompt')).toHaveLength(1);
  });

  it('reply that it could not parse is a turn, with its tokens', async () => {
    const complaint = user('No call.', {
      interrupt_type: 'FormatError',
      response: response({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hm.' }] }),
    });
    const { events, tools, inputTokens } = await imported(
      mini([complaint, response(called('a', 'echo')), exit('Submitted', 'jar')]),
    );
    expect(events.find(({ type }) => type === 'model')).toMatchObject({ turn: 1, text: 'Hm.', slip: 'malformed' });
    expect([tools, inputTokens]).toMatchObject([[{ turn: 2, input: { command: 'echo' }, output: 'jar' }], 18]);
  });

  it('long and late results are marked so', async () => {
    const long = JSON.stringify({ returncode: 0, output_head: 'first', output_tail: 'last' });
    const late = {
      ...answer('b', '<exception>…</exception>'),
      extra: { returncode: -1, exception_info: "'x' timed out after 1 seconds" },
    };
    const { tools } = await imported(mini([calling('a', {}), answer('a', long), calling('b', {}), late]));
    expect(tools).toMatchObject([
      { output: 'first\n[…]\nlast', truncated: true },
      { timedOut: true, isError: true },
    ]);
  });

  it("commands that never ran, and a person's own, are not the agent's", async () => {
    const fenced = '```bash\nls\n```';
    const { tools, record } = await imported(
      mini(
        [
          text(`${fenced}\n${fenced}`),
          user('One, please.'),
          text(fenced),
          user('Not executed.', { interrupt_type: 'UserRejection' }),
          user(fenced, { actions: [{ command: 'ls' }] }),
          user(tagged, { returncode: 127 }),
        ],
        '',
      ),
    );
    expect([tools, record.incomplete]).toEqual([[], expect.stringContaining('had not ended')]);
  });
});

describe('a file with no message that can be read', () => {
  it.each(
    [
      { messages: [] },
      { messages: [], info: { exit_status: 'RuntimeError' }, trajectory_format: 'mini-swe-agent-1' },
      [{ role: 'user', parts: [{ text: 'In a field that is not known.' }] }],
      { trajectory: [{ state: 'start' }] },
      atifLog({ steps: [] }),
      inspectLog(inspectSample(1, { messages: [] })),
    ].map((content) => [content]),
  )('is refused: %#', async (content) => {
    expect(await imported(content)).toMatchObject({
      runs: 0,
      record: undefined,
      errors: [expect.stringContaining('holds no message')],
    });
  });

  it('is refused if it is an empty list', async () => {
    expect((await imported([])).errors).toEqual([expect.stringContaining('an empty list')]);
  });

  it('is not one with an empty sample among others, which is named', async () => {
    const failed = inspectSample(2, { messages: [], scores: null, error: { message: 'No sandbox.' } });
    expect(await imported(inspectLog(inspectSample(1), failed))).toMatchObject({
      ...{ runs: 1, errors: [] },
      warnings: [expect.stringMatching(/sample 2, epoch 1.*left out.*"error"/)],
    });
  });
});

describe('one bad line', () => {
  const run = (id) => ({ id, messages: MESSAGES });
  const text = JSON.stringify(run('bad'));
  const BAD = {
    'cut in a list': text.slice(0, text.indexOf('[') + 1),
    'cut in a string': text.slice(0, -8),
    'cut in a list of messages': JSON.stringify(MESSAGES).slice(0, -20),
    'with a stray comma': text.replace('}]', ',}]'),
    'of prose': 'Traceback (most recent call last):',
    'of something else': '{"seed":1}',
    'with an unknown role': '{"messages":[{"role":"robot"}]}',
    'with a torn character': `${text.slice(0, -8)}\xc3"}]}`,
  };

  describe.each([1, 2])('as line %i', (place) => {
    it.each(Object.entries(BAD))('%s costs only itself', async (_, bad) => {
      const all = [run('a'), run('b')].toSpliced(place - 1, 0, bad);
      const { runs, warnings } = await runsIn(logFile(Buffer.from(lines(...all), 'latin1')));
      expect(runs.map(({ source, messages, incomplete }) => [source.run, messages, incomplete])).toEqual([
        ['a', 5, undefined],
        ['b', 5, undefined],
      ]);
      expect(warnings).toEqual([expect.stringContaining(`Line ${place} was left out`)]);
    });
  });

  it.each([
    ['{"role":"assistant","con', true],
    ['{"role":"robot"}', true],
    ['{"seed":1}', false],
  ])('among messages, %s leaves them one run', async (bad, isIncomplete) => {
    const { runs } = await runsIn(logFile(lines(...MESSAGES.toSpliced(2, 0, bad))));
    expect(runs.map(({ messages, incomplete }) => [messages, Boolean(incomplete)])).toEqual([[5, isIncomplete]]);
  });

  it('is not seen in one document whose lines hold whole messages', async () => {
    const inner = MESSAGES.map((message) => JSON.stringify(message)).join(',\n');
    for (const content of [`[\n${inner}\n]`, `{"messages": [\n${inner}\n]}`, `[${inner}]`])
      expect(await runsIn(logFile(content))).toMatchObject({ runs: [{ messages: 5 }], warnings: [] });
  });

  it('is named a hundred times at most, and refuses a file that has no other', async () => {
    const { warnings } = await imported(lines(run('a'), ...Array(130).fill('junk')));
    expect([warnings.length, warnings.at(-1)]).toEqual([101, 'It has 30 more warnings.']);
    expect((await imported(lines(BAD['with an unknown role'], '{]'))).errors).toEqual([
      expect.stringMatching(/log:1: .*role/),
    ]);
  });
});

describe("another agent's own log", () => {
  const codex = lines({ type: 'session_meta', payload: {} }, { type: 'event_msg', payload: {} });
  it.each([
    ['Codex', codex],
    ['Codex', lines({ type: 'thread.started' })],
    ['Claude Code', lines({ parentUuid: null, type: 'user', message: { role: 'user', content: 'Count.' } })],
    ['OpenHands', [{ source: 'agent', action: 'system', args: {} }]],
    ['OpenHands', { instance_id: 'a', history: [{ source: 'user', action: 'message' }] }],
    ['Gemini CLI', { sessionId: 's', projectHash: 'p', messages: [{ type: 'user', content: 'Count.' }] }],
  ])('is named as that of %s, with the way to convert it', async (name, content) => {
    expect(await imported(content)).toMatchObject({
      runs: 0,
      errors: [expect.stringMatching(`log of ${name}.*Convert it to ATIF with`)],
    });
  });

  it('is named in a folder too, which fails only if it holds nothing else', async () => {
    const named = [expect.stringContaining('log of Codex')];
    expect((await importedFrom(writtenFolder({ 'a.jsonl': codex }))).errors).toEqual(named);
    const both = await importedFrom(writtenFolder({ 'a.jsonl': codex, 'b.json': JSON.stringify(atifLog()) }));
    expect(both).toMatchObject({ runs: 1, errors: [], warnings: named });
  });
});

it('reads the reported cases rightly', async ({ skip }) => {
  const folder = fileURLToPath(new URL('../../../shared/cases/logs/', import.meta.url));
  skip(!existsSync(folder), '../shared/cases/logs is absent');
  const read = (name: string) => importedFrom(join(folder, name));
  const flagged = await read('other-flag-prefix.json');
  expect(JSON.stringify(flagged.shown)).not.toContain('made_up_value');
  expect(flagged.found).toContain('unsubmitted-flag');
  expect(await read('mini-json-results.traj.json')).toMatchObject({
    tools: Array(3).fill({ exitCode: 127 }),
    found: ['ignored-error'],
    record: { outcome: { meaning: 'budget' } },
  });
  expect((await read('inspect-truncated-history.json')).tools.map(({ name }) => name)).toEqual(Array(6).fill('bash'));
  expect((await read('other-format-1.jsonl')).errors.join()).toMatch(/Codex.*ATIF/);
  expect((await read('other-format-2.json')).errors.join()).toMatch(/OpenHands.*ATIF/);
});
