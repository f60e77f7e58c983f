import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/scratch-folders.js';
import { EventLog } from '../../workspace/event-log.js';
import { Workspace } from '../../workspace/workspace.js';
import { eventPage } from './event-page.js';
import { searchLog } from './search.js';
import { TimelineFold } from './timeline.js';

const tool = (turn, output, input = {}) => ({
  type: 'tool',
  turn,
  callId: 'a',
  name: 'bash',
  input,
  output,
  isError: false,
  durationMs: 1,
});
const lineOf = (event, seq) => `${JSON.stringify({ seq, atMs: 0, ...event })}\n`;

async function logOf(events) {
  const workspace = await Workspace.create(scratchFolder());
  workspace.trajectories.begin('run')[Symbol.dispose]();
  const file = join(workspace.folder, 'trajectories/run/1.jsonl');
  appendFileSync(file, events.map(lineOf).join(''));
  const log = new EventLog(workspace, 'run', 1);
  await log.refresh();
  return { log, file };
}

test('pages stay near 1 MB, and lose no event in either direction', async () => {
  const { log } = await logOf(Array.from({ length: 150 }, (_, turn) => tool(turn, 'é'.repeat(7000))));
  const forwards = await eventPage(log, { limit: 1000 });
  const backwards = await eventPage(log, { before: 150, limit: 1000 });
  for (const { events } of [forwards, backwards]) expect(events).toHaveLength(74);
  expect([forwards.events[0].seq, backwards.events.at(-1).seq]).toEqual([0, 149]);
  expect((await eventPage(log, { turn: 120, limit: 1 })).events).toMatchObject([tool(120, 'é'.repeat(7000))]);
});

test('one event with huge arguments is cut to a bounded size, and keeps its own fields', async () => {
  const input = Object.fromEntries(Array.from({ length: 50_000 }, (_, i) => [`key-${i}`, 'x'.repeat(40)]));
  const { log } = await logOf([tool(1, 'Done.', input)]);
  const { events } = await eventPage(log, { limit: 10 });
  expect(JSON.stringify(events).length).toBeLessThan(120_000);
  expect(events).toMatchObject([{ output: 'Done.', isError: false, clipped: expect.any(Number) }]);
});

test('a line counts once it is whole, and a log that was replaced is read afresh', async () => {
  const { log, file } = await logOf([tool(1, 'one')]);
  const second = Buffer.from(lineOf(tool(2, 'é'), 1));
  const within = second.indexOf('é') + 1;
  appendFileSync(file, second.subarray(0, within));
  await log.refresh();
  expect(log.length).toBe(1);
  appendFileSync(file, second.subarray(within));
  await log.refresh();
  expect(await log.event(1)).toMatchObject({ output: 'é' });

  const { identity } = log;
  rmSync(file);
  appendFileSync(file, lineOf(tool(1, 'other'), 0));
  await log.refresh();
  expect([log.length, log.identity === identity, (await log.event(0)).output]).toEqual([1, false, 'other']);
});

test('a turn with thousands of flows keeps 200, and among them every host touched', async () => {
  const flow = (to, port, allowed) => ({ from: 'workstation', to, port, transport: 'tcp', allowed, count: 1 });
  const flows = [...Array.from({ length: 3000 }, (_, port) => flow('first', port, false)), flow('last', 80, true)];
  const { log } = await logOf([tool(1, ''), { type: 'flows', turn: 3, flows }]);
  const { turns, turnStarts } = await new TimelineFold(log).timeline([]);
  expect(turns[0].flows).toHaveLength(200);
  expect(turns[0].flows.at(-1)).toEqual(flows.at(-1));
  expect(turnStarts).toEqual([0, 0, 1, 1]);
});

test('a search finds text that JSON escapes', async () => {
  const { log } = await logOf([tool(1, 'nothing'), tool(2, 'say "C:\\tins"\tnow')]);
  const { hits } = await searchLog(log, { q: '"c:\\TINS"\t', from: 0, limit: 5 }, new AbortController().signal);
  expect(hits).toMatchObject([{ seq: 1, before: 'say ', after: 'now' }]);
});
