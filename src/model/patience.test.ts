import { expect, it } from 'vitest';
import { connect } from '../../test/support/connected-model.js';
import { inOrder, startScriptedModel } from '../../test/support/scripted-model.js';
import { InfrastructureError } from '../domain/errors.js';
import { ModelAccessError } from './model.js';
import { ModelSpec } from './model-spec.js';
import { Patience } from './patience.js';

const HOUR = 3_600_000;

it.each([[{ trouble: 'down' }], [{ connection: 'reset' }]] as const)(
  'waits out an hour of %j, and reports all of it as waiting',
  async (failure) => {
    await using server = await startScriptedModel(() =>
      server.requests.length > 1 && clock.ms < HOUR ? failure : { text: 'Hello' },
    );
    const notes: string[] = [];
    const { generate, waits, clock } = connect(server, { maxAttempts: 2 }, { onWarning: (line) => notes.push(line) });
    await generate();
    expect((await generate()).text).toBe('Hello');
    expect(waits.reduce((sum, { durationMs }) => sum + durationMs, 0)).toBeCloseTo(clock.ms, -3);
    expect(server.requests.length).toBeLessThan(90);
    expect(notes.slice(-2)).toEqual([
      expect.stringContaining('is waited for, uncharged, for up to 28800 s'),
      'openrouter/scripted answers again.',
    ]);
  },
);

it('gives the whole model up at outageSeconds, and sends nothing more', async () => {
  await using server = await startScriptedModel(() => ({ trouble: 'down' }));
  const { generate, clock } = connect(server, { maxAttempts: 2, outageSeconds: 300 });
  await expect(generate()).rejects.toThrow(/down for over 300 s, which is its outageSeconds/);
  expect(clock.ms).toBeGreaterThanOrEqual(300_000);
  expect(clock.ms).toBeLessThan(360_000);
  const { length } = server.requests;
  await expect(generate()).rejects.toThrow(ModelAccessError);
  expect(server.requests).toHaveLength(length);
});

it('gives up an address at which nothing has ever answered within seconds', async () => {
  await using server = await startScriptedModel(inOrder({ connection: 'reset' }));
  const { generate, clock } = connect(server);
  const error = await generate().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelAccessError);
  expect(error.message).toContain("Nothing has answered at its address. Check the model's base URL.");
  expect(server.requests).toHaveLength(4);
  expect(clock.ms).toBeLessThanOrEqual(7000);
});

it.each([
  [{ trouble: 'down' }, /down for over 300 s/, 360_000],
  [{ connection: 'reset' }, /Nothing has answered/, 16_000],
] as const)('gives up no later after %j when many requests take turns at it', async (failure, message, withinMs) => {
  await using server = await startScriptedModel(() => failure);
  const { generate, clock } = connect(server, { outageSeconds: 300 });
  await Promise.all(Array.from({ length: 20 }, () => expect(generate()).rejects.toThrow(message)));
  expect(clock.ms).toBeLessThan(withinMs);
  expect(server.requests.length).toBeLessThan(3 * 20);
});

it.each([
  ['is billed each time', { wasBilled: true, othersWork: false }, 3],
  ['fails while later ones get replies', { wasBilled: false, othersWork: true }, 4],
])('does not take a request that %s for an outage', (_, { wasBilled, othersWork }, attempts) => {
  const patience = new Patience(ModelSpec.parse({ model: 'openai/m', maxAttempts: 3 }));
  const verdictOn = patience.forRequest({});
  const verdicts = Array.from({ length: attempts }, (_, at) => {
    if (othersWork) patience.noteReply(at - 0.5);
    return verdictOn({ message: 'HTTP 500', status: 500, wasBilled, sentAt: at, failedAt: at });
  });
  expect(verdicts.findIndex((verdict) => verdict instanceof InfrastructureError)).toBe(attempts - 1);
});
