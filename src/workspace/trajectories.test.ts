import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/scratch-folders.js';
import type { RunEvent } from '../domain/run-event.js';
import { Trajectories } from './trajectories.js';

const task = (text: string, seq = 0): RunEvent => ({ seq, atMs: 0, turn: 0, type: 'task', text });

function logOf(...events: RunEvent[]) {
  const folder = scratchFolder();
  const trajectories = new Trajectories(folder);
  using log = trajectories.begin('run');
  for (const event of events) log.append(event);
  return { trajectories, file: join(folder, 'run', '1.jsonl') };
}

async function eventsOf(trajectories: Trajectories, attempt = 1): Promise<RunEvent[]> {
  const events = [];
  for await (const event of trajectories.read('run', attempt)) events.push(event);
  return events;
}

test('events come back as written, with line breaks and with characters that straddle a read', async () => {
  const events = [task('one\ntwo\u2028three'), task('€🚩'.repeat(50_000), 1)];
  expect(await eventsOf(logOf(...events).trajectories)).toEqual(events);
});

test('an event can be read while its log is still open', async () => {
  const trajectories = new Trajectories(scratchFolder());
  using log = trajectories.begin('run');
  log.append(task('early'));
  expect(await eventsOf(trajectories)).toEqual([task('early')]);
});

test('each attempt gets the next number, and leaves the earlier ones whole', async () => {
  const { trajectories } = logOf(task('first'));
  for (let attempt = 2; attempt <= 11; attempt++) {
    using log = trajectories.begin('run');
    expect(log.attempt).toBe(attempt);
  }
  expect(trajectories.attempts('run')).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect(await eventsOf(trajectories)).toEqual([task('first')]);
});

test('a last line that a kill cut short is left out', async () => {
  const { trajectories, file } = logOf(task('whole'));
  appendFileSync(file, '{"seq":1,"atMs');
  expect(await eventsOf(trajectories)).toEqual([task('whole')]);
});

test.each([
  ['{"seq":1,"atMs', 'this stored record is damaged'],
  ['{"type":"start","formatVersion":99}', 'this has format version 99'],
])('the line %s is refused by file and line', async (line, cause) => {
  const { trajectories, file } = logOf(task('whole'));
  appendFileSync(file, `${line}\n`);
  await expect(eventsOf(trajectories)).rejects.toThrow(`${file}:2: ${cause}`);
});

test('a log and its folder are for their owner alone', () => {
  const { file } = logOf();
  expect([file, join(file, '..')].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('an id cannot lead out of the folder', () => {
  expect(() => new Trajectories(scratchFolder()).begin('../run')).toThrow('must be an id');
});
