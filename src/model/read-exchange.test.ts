import { describe, expect, it } from 'vitest';
import { connect } from '../../test/support/connected-model.js';
import { inOrder, SCRIPTED_MODELS, startScriptedModel } from '../../test/support/scripted-model.js';
import { ModelAccessError, RejectedRequestError } from './model.js';

const chat = (message: object, rest: object = {}) => ({ choices: [{ message, finish_reason: 'stop' }], ...rest });

async function replyTo(body: object, spec = {}) {
  await using server = await startScriptedModel(() => ({ status: 200, body }));
  return await connect(server, spec).generate();
}

describe('what a reply says of itself', () => {
  it.each([
    [
      'openai',
      'completed',
      {
        ...{ model: 'v2', status: 'completed', output: [] },
        usage: { input_tokens: 5, output_tokens: 9, output_tokens_details: { reasoning_tokens: 7 } },
      },
    ],
    [
      'anthropic',
      'end_turn',
      {
        ...{ model: 'v2', type: 'message', content: [], stop_reason: 'end_turn' },
        usage: { input_tokens: 5, output_tokens: 9, output_tokens_details: { thinking_tokens: 7 } },
      },
    ],
    [
      'google',
      'STOP',
      {
        ...{ modelVersion: 'v2', candidates: [{ content: {}, finishReason: 'STOP' }] },
        usageMetadata: { promptTokenCount: 5, candidatesTokenCount: 2, thoughtsTokenCount: 7 },
      },
    ],
    [
      'openrouter',
      'stop / end_turn',
      {
        ...{ model: 'v2', choices: [{ message: {}, finish_reason: 'stop', native_finish_reason: 'end_turn' }] },
        usage: { prompt_tokens: 5, completion_tokens: 9, completion_tokens_details: { reasoning_tokens: 7 } },
      },
    ],
  ])('is kept from %s: its stop reason, its version and its reasoning tokens', async (provider, stopReason, body) => {
    expect(await replyTo(body, { model: `${provider}/x` })).toMatchObject({
      ...{ finish: 'stop', stopReason, servedModel: 'v2' },
      usage: { inputTokens: 5, outputTokens: 9, reasoningTokens: 7 },
    });
  });

  it('is a refusal even where the rest of the answer cannot be read', async () => {
    const body = { type: 'message', content: 'none', stop_reason: 'refusal' };
    expect(await replyTo(body, { model: 'anthropic/x' })).toMatchObject({ finish: 'refusal', stopReason: 'refusal' });
  });
});

it.each([
  [{ path: '/srv' }, { path: '/srv' }],
  [null, {}],
  [undefined, {}],
])("takes a call's arguments that come as %j", async (given, input) => {
  const reply = await replyTo(chat({ tool_calls: [{ id: '', function: { name: 'list', arguments: given } }] }));
  expect(reply.toolCalls).toEqual([{ id: expect.stringMatching(/./), name: 'list', input }]);
});

describe('the bill', () => {
  const price = { input: 2, output: 10 };
  const used = (usage: object) => chat({ content: 'Hi' }, { usage });

  it.each([
    ['openrouter', chat({ content: 'Hi' })],
    ['openrouter', used({ prompt_tokens: 0, completion_tokens: 0 })],
    ['openrouter', used({ prompt_tokens: 50 })],
    ['openrouter', used({ prompt_tokens: '50', completion_tokens: -1 })],
    ['anthropic', { type: 'message', content: [{ type: 'text', text: 'Hi' }], stop_reason: 'end_turn' }],
    ['google', { candidates: [{ content: { parts: [{ text: 'Hi' }] }, finishReason: 'STOP' }] }],
    ['openai', { status: 'completed', output: [], usage: null }],
  ])('is unknown, and the cap is charged a guess, where %s counts nothing: %j', async (provider, body) => {
    await using server = await startScriptedModel(() => ({ status: 200, body }));
    const { generate, charges } = connect(server, { model: `${provider}/x`, price });
    const reply = await generate();
    expect(reply.usage).toEqual({ inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, unmeteredReplies: 1 });
    const usd = reply.guessedUsage?.costUsd;
    expect(usd).toBeGreaterThan(0);
    expect(charges).toMatchObject([{ usd, guessedUsd: usd, inputTokens: 0 }]);
  });

  const cached = { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 500 }, completion_tokens: 0 };
  const long = { prompt_tokens: 300_000, completion_tokens: 1000 };
  const longContext = { above: 272_000, input: 4, output: 15 };
  it.each([
    ['cached input at its price', cached, { ...price, cachedInput: 1 }, 0.0015, undefined],
    ['cached input with no price, as an estimate', cached, price, 0.002, true],
    ['cached input that is free anyway', cached, { input: 0, output: 0 }, 0, undefined],
    ['a long request at its price', long, { ...price, longContext }, 1.215, undefined],
    ['a request just short of long', { ...long, prompt_tokens: 272_000 }, { ...price, longContext }, 0.554, undefined],
    ['a long request with no price, as an estimate', long, price, 0.61, true],
    ["the provider's own cost before any price", { ...cached, cost: 0.5 }, price, 0.5, undefined],
    ["the provider's own cost with no price", { ...cached, cost: 0.5 }, undefined, 0.5, undefined],
    [
      "a router's fee and the cost behind it",
      { ...cached, cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
      price,
      5.25,
      undefined,
    ],
  ])('books %s', async (_what, usage, price, costUsd, costIsEstimate) => {
    const reply = await replyTo(used(usage), { price });
    expect([reply.usage.costUsd, reply.usage.costIsEstimate]).toEqual([costUsd, costIsEstimate]);
  });

  it('includes what a failed reply cost, but not its tokens', async () => {
    const usage = { prompt_tokens: 100_000, completion_tokens: 80_000 };
    const body = { choices: [{ message: {}, finish_reason: 'error', error: { code: 502 } }], usage };
    await using server = await startScriptedModel(
      inOrder({ status: 200, body }, { trouble: 'rate-limit' }, { text: 'Hi', usage: { input: 100_000, output: 0 } }),
    );
    const { generate, charges } = connect(server, { price });
    const reply = await generate();
    expect(reply.usage).toEqual({ inputTokens: 100_000, cachedInputTokens: 0, outputTokens: 0, costUsd: 1.2 });
    expect(charges.map(({ usd }) => usd)).toEqual([1, 0.2]);
  });

  it('is unknown for a call that the server ran the model for and then withheld', async () => {
    const body = { error: { code: 'tool_use_failed', message: 'Failed.' } };
    await using server = await startScriptedModel(() => ({ status: 400, body }));
    expect((await connect(server, { price }).generate()).usage).toMatchObject({ unmeteredReplies: 1 });
  });
});

describe.each(SCRIPTED_MODELS)('%s', (model) => {
  it.each([{ trouble: 'filter' }, { finish: 'refusal' }])('is asked once, when it answers %j', async (answer) => {
    await using server = await startScriptedModel(() => answer);
    expect((await connect(server, { model }).generate()).finish).toBe('refusal');
    expect(server.requests).toHaveLength(1);
  });

  it('is sent nothing after it denies access, not even by those who wait their turn', async () => {
    await using server = await startScriptedModel(() => ({ trouble: 'quota' }));
    const sleep = (_ms, signal) =>
      new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    const { generate } = connect(server, { model, requestsPerMinute: 1 }, { clock: { now: () => 0, sleep } });
    const errors = await Promise.all(
      [generate(), generate(), generate()].map((reply) => reply.catch((error) => error)),
    );
    expect(errors).toEqual(Array(3).fill(expect.any(ModelAccessError)));
    await expect(generate()).rejects.toThrow(ModelAccessError);
    expect(server.requests).toHaveLength(1);
  });
});

it('goes on with other requests after one is turned down for a reason that is not known', async () => {
  await using server = await startScriptedModel(
    inOrder({ status: 400, body: { error: { message: 'Not this one.' } } }, { text: 'Hi' }),
  );
  const { generate } = connect(server);
  await expect(generate()).rejects.toThrow(RejectedRequestError);
  expect((await generate()).text).toBe('Hi');
});
