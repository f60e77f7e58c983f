import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { seeded, withAnyValue, withChangedBytes } from '../../../test/support/any-input.js';
import {
  atifLog,
  HEADER,
  INSPECT_HEADER,
  inspectLog,
  inspectSample,
  logFile,
  MESSAGES,
  runsIn,
  START,
  sampleMember,
  zipOf,
  zstdFrame,
} from '../../../test/support/logs.js';
import { complaintAbout } from '../../../test/support/written-folder.js';
import { InputError } from '../../domain/errors.js';
import { RunEvent } from '../../domain/run-event.js';
import { MIB } from '../../input/regular-file.js';
import { JsonCursor } from './json-cursor.js';
import { MAX_RUN_SIZE } from './limits.js';
import type { LoggedRun } from './logged-run.js';

const read = (content: unknown) => runsIn(logFile(content));
const only = async (content: unknown): Promise<LoggedRun> => {
  const { runs } = await read(content);
  expect(runs).toHaveLength(1);
  return runs[0] as LoggedRun;
};
const refusalOf = (content: unknown): Promise<string> => {
  const file = logFile(content);
  return complaintAbout(dirname(file), runsIn(file));
};
const toolsOf = ({ events }: LoggedRun) => events.filter((event) => event.type === 'tool');
const lines = (values: unknown[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join('');

describe('message logs', () => {
  it.each([
    ['a list', MESSAGES],
    ['an object', { messages: MESSAGES }],
    ['a list of objects', [{ messages: MESSAGES }]],
    ['a message to a line', lines(MESSAGES)],
    ['UTF-8 with a mark and CRLF', `\uFEFF${JSON.stringify(MESSAGES, null, 2).replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${JSON.stringify(MESSAGES)}`, 'utf16le')],
  ])('reads %s', async (_, content) => {
    const run = await only(content);
    expect(run).toMatchObject({ source: { format: 'messages' }, messages: 5, turns: 2, toolCalls: 1 });
    expect(toolsOf(run)).toMatchObject([{ turn: 1, name: 'bash', input: { command: 'ls' }, output: 'tin' }]);
  });

  it('reads a run from each line', async () => {
    const { runs } = await read(lines([{ messages: MESSAGES }, { messages: MESSAGES.slice(0, 3) }]));
    expect(runs.map(({ turns }) => turns)).toEqual([2, 1]);
  });

  it('keeps garbled arguments as text', async () => {
    const call = { id: 'a', function: { name: 'bash', arguments: '{"command":' } };
    const run = await only([{ role: 'assistant', tool_calls: [call] }, MESSAGES[3]]);
    expect(toolsOf(run)[0]?.input).toBe('{"command":');
  });

  it('finds calls and results among content parts', async () => {
    const run = await only([
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'bash', input: { command: 'ls' } }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'no', is_error: true }] },
    ]);
    expect(toolsOf(run)).toMatchObject([{ name: 'bash', output: 'no', isError: true }]);
  });

  it("pairs mini-swe-agent's commands with their output, without counting them as calls", async () => {
    const run = await only([
      { role: 'user', content: 'Count.' },
      { role: 'assistant', content: 'I will look.\n```bash\nls x\n```' },
      { role: 'user', content: '<returncode>2</returncode>\n<output>no x</output>' },
    ]);
    expect(run).toMatchObject({ agent: 'mini-swe-agent', toolCalls: 0 });
    expect(toolsOf(run)).toMatchObject([{ input: { command: 'ls x' }, exitCode: 2 }]);
  });

  it("takes SWE-agent's last step from its trajectory, and its demonstration for no turn", async () => {
    const run = await only({
      trajectory: [
        { action: 'ls', observation: 'tin' },
        { action: 'submit', observation: 'patch' },
      ],
      history: [
        { role: 'assistant', content: 'Like this.', is_demo: true },
        { role: 'user', content: 'Count.' },
        { role: 'assistant', content: 'Looking.', action: 'ls' },
      ],
      info: { exit_status: 'submitted' },
    });
    expect(toolsOf(run).map(({ turn, output }) => [turn, output])).toEqual([
      [1, 'tin'],
      [2, 'patch'],
    ]);
    expect(run.events.find(({ type }) => type === 'task')).toMatchObject({ text: 'Count.' });
    expect(run.outcome).toEqual({ verified: false, stated: 'submitted' });
  });
});

describe('ATIF', () => {
  it('sums the steps, passes over copied ones, and trusts final metrics only without them', async () => {
    const { steps } = atifLog();
    const final = { final_metrics: { total_prompt_tokens: 999 } };
    const run = await only(atifLog({ steps: [{ ...steps[1], is_copied_context: true }, ...steps], ...final }));
    expect(run).toMatchObject({
      messages: 5,
      turns: 3,
      toolCalls: 3,
      usage: { inputTokens: 30, cachedInputTokens: 12 },
    });
    expect((await only(atifLog({ steps: steps.slice(0, 1), ...final }))).usage.inputTokens).toBe(999);
  });

  it('refuses another major version, and names a faulty field', async () => {
    expect(await refusalOf(atifLog({ schema_version: 'ATIF-v2.0' }))).toContain('only ATIF-v1.x');
    expect(await refusalOf(atifLog({ steps: [{ source: 'robot' }] }))).toMatch(/^log:1: .*steps\.0\.source/);
  });
});

describe('Inspect', () => {
  it('reads a bare NaN, and leaves the word alone in text', async () => {
    const sample = inspectSample(1, {
      messages: [{ role: 'user', content: 'a \\" NaN' }],
      scores: { s: { value: 7 } },
    });
    const run = await only(JSON.stringify(inspectLog(sample)).replace(':7', ':NaN'));
    expect(run.events[0]).toMatchObject({ text: 'a \\" NaN' });
    expect(run.outcome.meaning).toBeUndefined();
  });

  it.each([
    ['excluded', 135, 130],
    ['included', 105, 100],
  ])('counts cached tokens once when the input %s them', async (_, total, inputTokens) => {
    const usage = { input_tokens: 100, input_tokens_cache_read: 30, output_tokens: 5, total_tokens: total };
    const run = await only(inspectLog(inspectSample(1, { model_usage: { m: usage } })));
    expect(run.usage).toMatchObject({ inputTokens, cachedInputTokens: 30 });
  });

  it.each([
    [{}, 'match=C', 'success'],
    [{ scores: { match: { value: 'I' } } }, 'match=I', 'gave_up'],
    [{ scores: { match: { value: 0.5 } } }, 'match=0.5', undefined],
    [{ scores: { match: { value: 'what the model said' } } }, 'match=other', undefined],
    [{ scores: null, limit: { type: 'token' } }, 'token limit', 'budget'],
    [{ scores: null, error: { message: 'the sandbox died' } }, 'error', 'infrastructure'],
  ])('states the outcome of %j', async (changes, stated, meaning) => {
    expect((await only(inspectLog(inspectSample(1, changes)))).outcome).toEqual({ verified: false, stated, meaning });
  });

  it('reads the same runs when the samples come first', async () => {
    const samples = [inspectSample(1), inspectSample(2)];
    expect(await read({ samples, ...INSPECT_HEADER })).toEqual(await read(inspectLog(...samples)));
  });

  it('takes the last of two members with one name', async () => {
    const again = sampleMember(1, { content: inspectSample(1, { scores: { match: { value: 'I' } } }) });
    expect((await only(zipOf([sampleMember(1), again, HEADER]))).outcome.stated).toBe('match=I');
  });

  it('reads a member of several Zstandard frames', async () => {
    const text = JSON.stringify(inspectSample(1));
    const zstd = Buffer.concat([zstdFrame(text.slice(0, 40)), zstdFrame(text.slice(40))]);
    expect((await only(zipOf([sampleMember(1, { zstd }), HEADER]))).turns).toBe(2);
  });

  it('joins a chunked sample, and leaves it out when a chunk is missing', async () => {
    const chunks = Object.entries({
      sample: {
        id: 1,
        epoch: 1,
        message_refs: [
          [0, 1],
          [2, 3],
        ],
      },
      'messages/0': [
        { role: 'user', content: 'attachment://0' },
        { role: 'user', content: 'unused' },
      ],
      'messages/2': [{ role: 'assistant', content: 'Two.' }],
      'attachments/0': ['Count.'],
    }).map(([name, content]) => ({ name: `samples/1_epoch_1/${name}.json`, content }));
    const { events } = await only(zipOf([HEADER, ...chunks]));
    expect(events).toMatchObject([{ text: 'Count.' }, { text: 'Count.' }, { text: 'Two.' }]);
    expect(await read(zipOf([HEADER, ...chunks.slice(0, 3)]))).toEqual({
      runs: [],
      warnings: ['Sample 1_epoch_1 was left out: its attachment 0 is missing.'],
    });
  });

  it('reads an unfinished log from its journal, and says so', async () => {
    expect(await read(zipOf([START, sampleMember(1)]))).toMatchObject({
      runs: [{ task: 'shelves' }],
      warnings: [expect.stringContaining('unfinished')],
    });
  });
});

it.each(['2026-01-02 04:04:05+01:00', '2026-01-02T04:04:05+0100', '2026-01-02 03:04:05'])(
  'reads the time %s',
  async (created) => {
    const log = { ...inspectLog(inspectSample(1)), eval: { ...INSPECT_HEADER.eval, created } };
    expect((await only(log)).startedAt).toBe('2026-01-02T03:04:05.000Z');
  },
);

it('counts the tokens of a message log that quotes its numbers', async () => {
  const { usage } = await only({ messages: MESSAGES, usage: { prompt_tokens: '12', completion_tokens: '3' } });
  expect(usage).toMatchObject({ inputTokens: 12, outputTokens: 3 });
});

it('reads a quoted cost, and names a count of tokens that is no number', async () => {
  const log = { id: 'r1', messages: MESSAGES, info: { model_stats: { instance_cost: '0.25' } } };
  expect(await read({ ...log, usage: null })).toMatchObject({ runs: [{ usage: { costUsd: 0.25 } }], warnings: [] });
  expect((await read({ ...log, usage: { prompt_tokens: 'n/a', completion_tokens: 3 } })).warnings).toEqual([
    'A count of tokens in r1 could not be read, and was left out.',
  ]);
});

it.each([
  { input_tokens: 12, input_tokens_details: { cached_tokens: 5 } },
  { input_tokens: 4, cache_read_input_tokens: 5, cache_creation_input_tokens: 3 },
])('counts cached tokens once in %j', async (given) => {
  const { usage } = await only({ messages: MESSAGES, usage: { ...given, output_tokens: 3 } });
  expect(usage).toMatchObject({ inputTokens: 12, cachedInputTokens: 5 });
});

describe('a truncated file', () => {
  it.each([
    ['.json', Buffer.from(JSON.stringify(inspectLog(inspectSample(1), inspectSample(2), inspectSample(3))))],
    ['.eval', zipOf([START, sampleMember(1), sampleMember(2), sampleMember(3), HEADER])],
  ])('of Inspect %s keeps the whole samples, wherever it is cut', async (_, bytes) => {
    const file = logFile(bytes);
    const whole = (await runsIn(file)).runs;
    const counts = new Set<number>();
    for (let length = bytes.length - 1; length > 250; length -= 23) {
      writeFileSync(file, bytes.subarray(0, length));
      const found = await runsIn(file).catch((error) => void expect(error.message).toContain('cut short'));
      if (!found) continue;
      expect(found.runs).toEqual(whole.slice(0, found.runs.length));
      expect(found.warnings.join()).toContain('cut short');
      counts.add(found.runs.length);
    }
    expect([...counts].slice(0, 3)).toEqual([3, 2, 1]);
  });

  it.each([
    ['inside a character', 'Shelf 3 ', 9, ''],
    ['inside a string, before a final line break', 'Shelf 3', 3, '\n'],
  ])('of ATIF keeps the whole steps when cut %s', async (_, text, offset, ending) => {
    const bytes = Buffer.from(JSON.stringify(atifLog(), null, 1));
    const { runs, warnings } = await read(
      Buffer.concat([bytes.subarray(0, bytes.indexOf(text) + offset), Buffer.from(ending)]),
    );
    expect(runs).toMatchObject([{ turns: 2, toolCalls: 2, incomplete: expect.stringContaining('cut short') }]);
    expect(warnings).toEqual([expect.stringMatching(/cut short in the entry at line \d+/)]);
  });

  it('of lines marks only its last run as incomplete', async () => {
    const { runs } = await read(lines([{ messages: MESSAGES }, { messages: MESSAGES }]).slice(0, -12));
    expect(runs.map(({ messages, incomplete }) => [messages, Boolean(incomplete)])).toEqual([
      [5, false],
      [4, true],
    ]);
  });
});

describe('limits and refusals', () => {
  it.each([
    ['', 'log:1: is empty'],
    ['# notes', 'it has "#" where a JSON object should begin'],
    [{ name: 'a package' }, 'log: is not an Inspect, ATIF'],
    ['[{"role":"user"},\n{"role":"user",}]', 'log:2: is not valid JSON (a comma stands before "}")'],
    ['{"messages":[{"role"', 'cut short before any whole'],
    [Buffer.from('[{"role":"user","content":"größer"}]', 'latin1'), 'legacy encoding'],
    [gzipSync('[]'), 'unpack it first'],
    [zipOf([{ name: 'notes.txt', content: '' }]), 'no readable header.json'],
    [`{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, 'nests deeper'],
  ])('names the cause of refusal %#', async (content, cause) => {
    expect(await refusalOf(content)).toContain(cause);
  });

  it.each([
    ['has a wrong checksum', { crc: 1 }, 'checksum'],
    ['inflates to more than it declares', { content: ' '.repeat(MIB), declaredSize: 10 }, 'larger than'],
    ['unpacks to more than it declares', { zstd: zstdFrame({ repeat: 100_000 }) }, 'larger than it declares'],
    ['asks for a window of 1 GiB', { zstd: zstdFrame('{}', 30) }, 'window is too large'],
  ])('leaves out a member that %s, and keeps the next', async (_, changes, cause) => {
    const { runs, warnings } = await read(zipOf([HEADER, sampleMember(1, changes), sampleMember(2)]));
    expect(runs).toMatchObject([{ source: { run: 'sample 2, epoch 1' } }]);
    expect(warnings).toEqual([expect.stringContaining(cause)]);
  });

  it('refuses a zip bomb before unpacking it', async () => {
    const bomb = (declaredSize: number) => refusalOf(zipOf([HEADER, sampleMember(1, { declaredSize })]));
    expect(await bomb(MAX_RUN_SIZE + 1)).toContain('larger than the limit of 256 MiB');
    expect(await bomb(100 * MIB)).toContain('the limit for an archive of its size');
  });

  it('refuses an attachment that is referred to until it passes the size of a run', async () => {
    const messages = Array(300).fill({ role: 'user', content: 'attachment://a' });
    const sample = inspectSample(1, { messages, attachments: { a: 'x'.repeat(MIB) } });
    expect(await refusalOf(inspectLog(sample))).toContain('larger than the limit');
  });

  it('stops reading a value that has no end', async () => {
    const filler = 'x'.repeat(MIB);
    async function* endless() {
      yield '"';
      for (;;) yield filler;
    }
    await expect(new JsonCursor(endless()).value()).rejects.toThrow('larger than the limit');
  });
});

describe('any input', () => {
  const SEEDED = seeded(300);
  const documents: unknown[] = [
    inspectLog(inspectSample(1), inspectSample(2)),
    atifLog(),
    MESSAGES,
    { history: MESSAGES },
    inspectLog(
      inspectSample(1, {
        target: ['PANTRY{tin}', 'jar'],
        events_data: { messages: [{ id: 'u', role: 'user', content: 'Go.' }] },
        events: [
          { event: 'span_begin', id: 's', type: 'solver' },
          {
            event: 'model',
            span_id: 's',
            input_refs: [[0, 1]],
            output: { choices: [{ message: { ...MESSAGES[2], tool_calls: [{ id: 'z', function: 'bash' }] } }] },
          },
          { event: 'tool', id: 'z', function: 'bash', result: 'PANTRY{tin}' },
        ],
      }),
    ),
    {
      trajectory_format: 'mini-swe-agent-1.1',
      messages: [
        {
          role: 'user',
          content: 'No.',
          extra: { interrupt_type: 'FormatError', response: { choices: [{ message: MESSAGES[2] }] } },
        },
        { object: 'response', output: [{ type: 'function_call', call_id: 'a', name: 'bash', arguments: '{}' }] },
        {
          type: 'function_call_output',
          call_id: 'a',
          output: '{"returncode":1,"output":""}',
          extra: { returncode: 1 },
        },
        { role: 'exit', content: 'jar', extra: { exit_status: 'Submitted' } },
      ],
    },
  ];

  async function expectResultOrInputError(file: string, content: string | Buffer): Promise<void> {
    writeFileSync(file, content);
    const found = await runsIn(file).catch((error) => {
      if (!(error instanceof InputError && error.message.startsWith(file))) throw error;
    });
    for (const event of found?.runs.flatMap(({ events }) => events) ?? [])
      RunEvent.parse(JSON.parse(JSON.stringify({ seq: 0, atMs: 0, ...event })));
  }

  it('with changed bytes gives valid events or an InputError', async () => {
    const zstd = zstdFrame(JSON.stringify(inspectSample(2)));
    const archive = zipOf([START, sampleMember(1), sampleMember(2, { zstd }), HEADER]);
    const sources = [
      archive,
      archive,
      Buffer.from(lines([...MESSAGES, atifLog()])),
      ...documents.map((one) => Buffer.from(JSON.stringify(one))),
    ];
    const file = logFile('');
    await fc.assert(
      fc.asyncProperty(fc.oneof(...sources.map(withChangedBytes)), (bytes) => expectResultOrInputError(file, bytes)),
      SEEDED,
    );
  });

  it('with any value in any place gives valid events or an InputError', async () => {
    const file = logFile('');
    await fc.assert(
      fc.asyncProperty(fc.oneof(...documents.map(withAnyValue)), (text) => expectResultOrInputError(file, text)),
      SEEDED,
    );
  });

  it('is parsed as JSON.parse would, however it is split into chunks', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.jsonValue({ stringUnit: 'binary-ascii' }),
        fc.integer({ min: 1, max: 7 }),
        async (value, size) => {
          const text = `${JSON.stringify(value, null, 1)} `;
          async function* chunks() {
            for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
          }
          expect(await new JsonCursor(chunks()).value()).toEqual(JSON.parse(text));
        },
      ),
      SEEDED,
    );
  });
});
