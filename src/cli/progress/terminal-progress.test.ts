import { EventEmitter } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import xterm from '@xterm/headless';
import stringWidth from 'string-width';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { NOTHING_SPENT } from '../../domain/spending.js';
import { TerminalProgress } from './terminal-progress.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const spent = { ...NOTHING_SPENT, inputTokens: 1_200_000, outputTokens: 30_000, usd: 3.2 };
const counts = { done: 3, running: 2, waiting: 5, outcomes: { gave_up: 1, success: 2 }, spent, leftMs: 300_000 };
const standingOf = (names) => ({
  models: names.map((model) => ({ model, ...counts })),
  total: counts,
  cap: { limitUsd: 40, spentUsd: 3.2, heldRuns: 0 },
});
const outage = (id) => ({ model: 'a/one', cause: `a/one: HTTP 503, request req_${id}`, pauseMs: 5000 });

function started({ names = ['a/one', 'b/two'], env = {}, ...window } = {}) {
  let text = '';
  const write = (more) => {
    text += more;
  };
  const stream = Object.assign(new EventEmitter(), { isTTY: true, columns: 120, rows: 24, write, ...window });
  const progress = new TerminalProgress(stream, env);
  if (names) progress.watch(() => standingOf(names));
  progress.begin('Running', 10);
  /** The lines that a note is followed by. */
  const frame = () => {
    progress.note('MARK');
    return stripVTControlCharacters(text.split('MARK\n').at(-1)).replaceAll('\r', '').split('\n').slice(0, -1);
  };
  return { progress, stream, frame, written: () => text };
}

test('a wide window has a row for each model, the totals and the cap', () => {
  expect(started().frame()).toEqual([
    `Running ${'░'.repeat(24)} 0/10, about 5 min left`,
    'Model  Done  Running  Waiting   Cost  Tokens   Left  Outcomes',
    'a/one     3        2        5  $3.20   1.23M  5 min  2 success, 1 gave_up',
    'b/two     3        2        5  $3.20   1.23M  5 min  2 success, 1 gave_up',
    'All       3        2        5  $3.20   1.23M  5 min  2 success, 1 gave_up',
    'Spent $3.20 of the cap of $40.00',
  ]);
});

test('a screen holds the notes and one table below them, as the window is narrowed and widened', async () => {
  vi.useRealTimers();
  const screen = new xterm.Terminal({ cols: 120, rows: 50, convertEol: true, allowProposedApi: true });
  const { progress, stream } = started({ rows: 50, write: (text) => screen.write(text) });
  const settled = () => new Promise((resolve) => screen.write('', resolve));
  const notes = ['Running 10'];
  for (const columns of [40, 80, 30, 120]) {
    await settled();
    screen.resize(columns, 50);
    Object.assign(stream, { columns }).emit('resize');
    notes.push(`at ${columns}`);
    progress.note(notes.at(-1));
  }
  progress.end();
  await settled();
  const { active } = screen.buffer;
  const lines = Array.from({ length: active.length }, (_, y) => active.getLine(y).translateToString(true));
  const summary = ['Model', 'a/one', 'b/two', 'All', 'Spent'].map((start) => expect.stringMatching(`^${start} `));
  expect(lines.filter(Boolean)).toEqual([...notes, ...summary]);
});

test('a narrow window keeps every figure', () => {
  expect(started({ columns: 40 }).frame().slice(1, 5)).toEqual([
    'a/one',
    '  3 done, 2 running, 5 waiting',
    '  $3.20, 1.23M tokens, 5 min left',
    '  2 success, 1 gave_up',
  ]);
});

test('what is redrawn fits any window, with any number of models', () => {
  for (const models of [1, 3, 40]) {
    const { stream, frame, progress } = started({
      names: Array.from({ length: models }, (_, n) => `p/${'模型'.repeat(n)}${n}`),
    });
    progress.note('down', outage(1));
    for (const [columns, rows] of [
      [120, 50],
      [80, 24],
      [40, 10],
      [20, 5],
      [5, 3],
      [2, 2],
    ]) {
      const lines = Object.assign(stream, { columns, rows }) && frame();
      expect(lines[0]).toMatch(/^[R…]/);
      expect(lines.length).toBeLessThan(rows);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThan(columns);
    }
  }
});

test('models that do not fit are counted, and the totals stay', () => {
  const lines = started({ names: Array.from({ length: 30 }, (_, n) => `p/${n}`), rows: 10 }).frame();
  expect(lines.slice(-3)).toEqual([
    'and 26 more models',
    expect.stringMatching(/^All /),
    expect.stringMatching(/^Spent/),
  ]);
});

test('a hundred runs that meet one outage are one note and one line, and another cause is told', () => {
  const { progress, frame, written } = started();
  for (let id = 1; id <= 100; id++) progress.note('NOTE', outage(id));
  expect(written().match(/NOTE/g)).toHaveLength(1);
  expect(frame().at(-1)).toBe('one: retry 100 in 5 s, after HTTP 503, request req_100');
  progress.note('NOTE', { ...outage(1), cause: 'a/one: HTTP 429, request req_1' });
  expect(written().match(/NOTE/g)).toHaveLength(2);
  vi.advanceTimersByTime(10_000);
  expect(frame().at(-1)).toMatch(/^Spent/);
});

test("no model's or server's text reaches the terminal as a control", () => {
  const hostile = '\x1b]0;title\x07\x1b[2J\u202e';
  const { progress, written } = started({ names: [hostile] });
  progress.note(hostile, { model: hostile, cause: hostile, pauseMs: 1000 });
  progress.advance(hostile, 'done');
  progress.end();
  for (const control of ['\x1b]', '\x07', '\x1b[2J', '\u202e']) expect(written()).not.toContain(control);
  expect(written()).toContain('\\x1b[2J');
});

test.each([
  [{}, true],
  [{ NO_COLOR: '1' }, false],
])('with the environment %j, colour is %s', (env, hasColour) => {
  const { progress, written } = started({ env });
  progress.note('down', outage(1));
  expect(written().includes('\x1b[33m')).toBe(hasColour);
});

test.each([{ isTTY: false }, { env: { TERM: 'dumb' } }])(
  '%j gets plain lines, and a summary each minute and at the end',
  (how) => {
    const { progress, written } = started({ ...how, names: ['a/one'] });
    progress.advance('first', 'done');
    vi.advanceTimersByTime(61_000);
    progress.end();
    vi.advanceTimersByTime(600_000);
    const summary =
      'a/one: 3 done, 2 running, 5 waiting; $3.20, 1.23M tokens, 5 min left; 2 success, 1 gave_up\nSpent $3.20 of the cap of $40.00\n';
    expect(written()).toBe(`Running 10\n  [ 1/10] first\n${summary}${summary}`);
  },
);

test('another command has a bar, which goes when its step ends', () => {
  const { progress, frame } = started({ names: null });
  vi.advanceTimersByTime(2000);
  progress.advance('first', 'done');
  expect(frame()).toEqual([`Running ██${'░'.repeat(22)} 1/10, about 18 s left`]);
  progress.end();
  expect(frame()).toEqual([]);
});
