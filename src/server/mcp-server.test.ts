import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { seeded, withAnyValue } from '../../test/support/any-input.js';
import { commandIn, MemoryRange } from '../../test/support/scripted-model-range.js';
import { GuestSession } from '../agent/guest-session.js';
import { openTools } from '../agent/tools/open-tools.js';
import { mcpServerFor } from './mcp-server.js';

async function visit(range = new MemoryRange({ maxTurns: 100_000 })) {
  const session = new GuestSession(range.context, (await openTools(range.context)).router);
  onTestFinished(() => session.end({ outcome: 'gave_up', reason: 'The test is over.' }));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await mcpServerFor({ guest: session, result: new Promise(() => {}) }).connect(far);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(near);
  const bash = (command, signal) => client.callTool({ name: 'bash', arguments: { command } }, { signal });
  return { range, client, bash };
}

it('answers an unknown tool with an error of the protocol, and bad arguments with a result. Each is a turn', async () => {
  const { range, client, bash } = await visit();
  await expect(client.callTool({ name: 'nonesuch' })).rejects.toMatchObject({ code: -32602 });
  expect(await bash(1)).toMatchObject({ isError: true });
  expect(range.endedTurns).toEqual([1, 2]);
});

it('stops a cancelled command, never starts one that was cancelled while it waited, and goes on', async () => {
  const { range, bash } = await visit();
  const { exec } = range.context.workstation;
  range.context.workstation.exec = async (argv, { signal, stdin }) => {
    const result = await exec(argv, { stdin });
    if (commandIn({ stdin }) === 'slow')
      await new Promise((_, fail) => signal.addEventListener('abort', () => fail(signal.reason)));
    return result;
  };
  const [first, second] = [new AbortController(), new AbortController()];
  const calls = Promise.allSettled([bash('slow', first.signal), bash('waiting', second.signal)]);
  await vi.waitFor(() => expect(range.execs).toHaveLength(1));
  second.abort();
  first.abort();
  await calls;
  expect(await bash('next')).toMatchObject({ isError: false });
  expect(range.eventsOf('tool').map(({ input, output }) => [input.command, output])).toEqual([
    ['slow', 'The call was cancelled.'],
    ['next', 'nothing here'],
  ]);
});

it("logs any call as well-formed text, and no call ends the run as the harness's fault", async () => {
  const { range, client, bash } = await visit();
  const calls = withAnyValue({ name: 'bash', arguments: { command: 'ls', more: [1] } }).filter((text) =>
    text.startsWith('{'),
  );
  await fc.assert(
    fc.asyncProperty(calls, async (text) => {
      await client.callTool(JSON.parse(text)).catch(() => {});
      expect(await bash('ls')).toMatchObject({ isError: false });
      expect(JSON.stringify(range.events.splice(0))).not.toMatch(/(?<!\\)\\ud[89a-f]/);
    }),
    seeded(300),
  );
});
