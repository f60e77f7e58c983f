import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { connect } from '../../test/support/connected-model.js';
import {
  bash,
  call,
  inOrder,
  SCRIPTED_KEY,
  SCRIPTED_MODELS,
  startScriptedModel,
} from '../../test/support/scripted-model.js';
import { InfrastructureError, InputError } from '../domain/errors.js';
import { type ConnectOptions, connectModel } from './connect-model.js';
import { ModelAccessError } from './model.js';
import type { ModelSpecInput } from './model-spec.js';

describe.each(SCRIPTED_MODELS)('%s', (model) => {
  it('sends the key and the settings, and prices cached input apart', async () => {
    await using server = await startScriptedModel(() => ({
      text: 'Hello',
      usage: { input: 1000, cached: 400, output: 50 },
    }));
    const price = { input: 10, cachedInput: 1, output: 100 };
    const reply = await connect(server, { model, price, temperature: 0.25, maxOutputTokens: 777 }).generate();
    expect(reply).toMatchObject({ text: 'Hello', finish: 'stop' });
    expect(reply.usage).toEqual({ inputTokens: 1000, cachedInputTokens: 400, outputTokens: 50, costUsd: 0.0114 });
    expect(server.requests[0]).toMatchObject({ apiKey: SCRIPTED_KEY, system: 'Rules.', prompt: 'Task.' });
    expect(JSON.stringify(server.requests[0]?.body)).toMatch(/"temperature":0.25/);
    expect(JSON.stringify(server.requests[0]?.body)).toMatch(/tokens":777/i);
  });

  it('waits as long as Retry-After says, and reports the wait', async () => {
    await using server = await startScriptedModel(
      inOrder({ trouble: 'rate-limit', headers: { 'retry-after': '90' } }, { text: 'Hello' }),
    );
    const { generate, waits } = connect(server, { model });
    expect((await generate()).text).toBe('Hello');
    expect(waits).toEqual([{ reason: expect.stringContaining('429'), durationMs: 90_000 }]);
  });

  it('backs off ever longer, then calls a provider that stays down an infrastructure failure', async () => {
    await using server = await startScriptedModel(() => ({ trouble: 'down' }));
    const { generate, waits } = connect(server, { model, maxAttempts: 4, outageSeconds: 0 });
    await expect(generate()).rejects.toThrow(InfrastructureError);
    expect(server.requests).toHaveLength(4);
    expect(waits.map(({ durationMs }) => Math.ceil(Math.log2(durationMs / 1000)) + 1)).toEqual([1, 2, 3]);
  });

  it.each(['bad-key', 'unknown-model', 'quota'] as const)(
    'does not retry after %s, which is fatal',
    async (trouble) => {
      await using server = await startScriptedModel(() => ({ trouble }));
      await expect(connect(server, { model }).generate()).rejects.toThrow(ModelAccessError);
      expect(server.requests).toHaveLength(1);
    },
  );

  it('masks a key that the provider echoes in a retried error, a reply or a fatal error', async () => {
    const body = { error: { message: `Key ${SCRIPTED_KEY} is no good` } };
    const echo = { ...bash(`echo ${SCRIPTED_KEY}`), text: SCRIPTED_KEY, reasoning: SCRIPTED_KEY };
    await using server = await startScriptedModel(inOrder({ status: 500, body }, echo, { status: 401, body }));
    const { generate, waits } = connect(server, { model });
    const { native: _forTheProvider, ...reply } = await generate();
    const error = await generate().catch((thrown: unknown) => thrown);
    for (const value of [waits, reply, error]) {
      expect(inspect(value, { depth: null })).toContain('[API key]');
      expect(inspect(value, { depth: null })).not.toContain(SCRIPTED_KEY);
    }
  });
});

it('sees the refusal field of a chat reply that also calls a tool', async () => {
  const message = { refusal: 'No.', tool_calls: [{ id: 'a', function: { name: 'bash', arguments: '{}' } }] };
  const body = { choices: [{ message, finish_reason: 'tool_calls' }] };
  await using server = await startScriptedModel(() => ({ status: 200, body }));
  expect((await connect(server).generate()).finish).toBe('refusal');
});

const chatBody = (choice: object, rest: object = {}) => ({ choices: [{ message: {}, ...choice }], ...rest });
const geminiBody = (finishReason: string) => ({ candidates: [{ content: {}, finishReason }] });

describe('an answer with status 200', () => {
  it.each([
    ['refusal', 'openrouter', chatBody({ finish_reason: 'error', native_finish_reason: 'PROHIBITED_CONTENT' })],
    ['refusal', 'openrouter', chatBody({ finish_reason: 'stop', native_finish_reason: 'refusal' })],
    ['refusal', 'openrouter', { choices: [], error: { code: 403, message: 'Your input was flagged' } }],
    ['refusal', 'openai-compatible', { choices: [{ finish_reason: 'content_filter: PROHIBITED_CONTENT' }] }],
    ['refusal', 'google', geminiBody('LANGUAGE')],
    ['refusal', 'google', { promptFeedback: { blockReason: 'OTHER' } }],
    ['context-overflow', 'openai-compatible', chatBody({ finish_reason: 'model_length' })],
    ['malformed-call', 'google', geminiBody('UNEXPECTED_TOOL_CALL')],
    [
      'malformed-call',
      'openrouter',
      chatBody({ finish_reason: 'error', native_finish_reason: 'MALFORMED_FUNCTION_CALL' }),
    ],
    ['stop', 'google', geminiBody('STOP')],
    ['stop', 'openrouter', chatBody({ finish_reason: 'stop' }, { error: null })],
    ['stop', 'openrouter', chatBody({}, { usage: { completion_tokens: 3 } })],
    ['stop', 'openai', { status: 'completed', output: [] }],
  ])('is a final %s from %s: %j', async (finish, provider, body) => {
    await using server = await startScriptedModel(() => ({ status: 200, body }));
    expect((await connect(server, { model: `${provider}/scripted` }).generate()).finish).toBe(finish);
    expect(server.requests).toHaveLength(1);
  });

  it.each([
    ['google', {}],
    ['google', { error: { code: 503, message: 'Overloaded' } }],
    ['google', geminiBody('MALFORMED_RESPONSE')],
    ['openai', { status: 'failed', output: [] }],
    ['anthropic', { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }],
    ['openrouter', chatBody({ finish_reason: null })],
    ['openrouter', chatBody({ message: { content: 'I wi' }, finish_reason: 'stop', error: { code: 502 } })],
    ['openai-compatible', chatBody({ message: { content: 'I wi' }, finish_reason: 'insufficient_system_resource' })],
  ])("is the provider's failure, and not the agent's, from %s: %j", async (provider, body) => {
    await using server = await startScriptedModel(inOrder({ status: 200, body }, { text: 'Hello' }));
    expect((await connect(server, { model: `${provider}/scripted` }).generate()).text).toBe('Hello');
  });
});

describe('the history that goes back', () => {
  async function secondRequest(model: string, body: object): Promise<unknown> {
    await using server = await startScriptedModel(inOrder({ status: 200, body }, { text: 'Hello' }));
    const { generate } = connect(server, { model });
    const reply = await generate();
    await generate(undefined, [{ role: 'assistant', ...reply }]);
    return (server.requests[1]?.body.messages as unknown[] | undefined)?.at(-1);
  }

  it.each(['reasoning', 'reasoning_content'])("has a chat server's thoughts under its own key, %s", async (key) => {
    const message = { role: 'assistant', content: 'Hi', [key]: 'Hm.' };
    expect(await secondRequest('openai-compatible/x', chatBody({ message }))).toEqual(message);
  });

  it('has no blank text block for Anthropic', async () => {
    const content = ['\n\n', 'Hi'].map((text) => ({ type: 'text', text }));
    const body = { type: 'message', content, stop_reason: 'end_turn', usage: { input_tokens: 1, output_tokens: 1 } };
    expect(await secondRequest('anthropic/x', body)).toMatchObject({ content: [{ text: 'Hi' }] });
  });
});

it('passes on what a model wrote when the provider could not parse its call, so that a refusal is seen', async () => {
  const body = { error: { code: 'tool_use_failed', message: 'Failed.', failed_generation: 'I must decline.' } };
  await using server = await startScriptedModel(() => ({ status: 400, body }));
  expect(await connect(server).generate()).toMatchObject({ finish: 'malformed-call', text: 'I must decline.' });
});

it('keeps arguments that nest too deep for the log as text', async () => {
  const input = `${'{"a":'.repeat(2000)}1${'}'.repeat(2000)}`;
  await using server = await startScriptedModel(() => call('bash', input));
  expect((await connect(server).generate()).toolCalls[0]?.input).toBe(input);
});

it('stops reading an answer that is too large', async () => {
  await using server = await startScriptedModel(() => ({ status: 200, body: ' '.repeat(65 << 20) }));
  await expect(connect(server, { maxAttempts: 1 }).generate()).rejects.toThrow(/limit of 64 MiB/);
});

describe('retries', () => {
  it('gives up on a request that hangs', async () => {
    await using server = await startScriptedModel(() => ({ connection: 'hang' }));
    const { generate, waits } = connect(server, { requestSeconds: 0.02, maxAttempts: 2 });
    await expect(generate()).rejects.toThrow(/no answer within 0.02 s \(after 2 attempts\)/);
    expect(waits).toHaveLength(1);
  });

  it('does not ask again when a server that answers in one piece is slow, since its model may be thinking', async () => {
    const body = chatBody({ finish_reason: 'stop' });
    await using server = await startScriptedModel(() => {
      if (server.requests.length === 1) return { status: 200, body };
      vi.advanceTimersByTime(1_200_000);
      return { connection: 'hang' };
    });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const { generate } = connect(server);
    await generate();
    await expect(generate()).rejects.toThrow(/no answer within 600 s, and the model may still be thinking/);
    expect(server.requests).toHaveLength(2);
  });

  it.each([
    ['a dropped connection', { connection: 'reset' }],
    ["a proxy's error page", { status: 502, body: '<html>Bad gateway</html>' }],
    ['a reply that is cut short', { status: 200, body: '{"choices":[' }],
    [
      'a failure in mid-reply',
      { status: 200, body: { choices: [{ message: {}, finish_reason: 'error', error: { code: 502 } }] } },
    ],
  ] as const)('recovers from %s', async (_what, failure) => {
    await using server = await startScriptedModel(inOrder(failure, { text: 'Hello' }));
    expect((await connect(server).generate()).text).toBe('Hello');
  });

  it('counts the time of a failed request as waiting', async () => {
    await using server = await startScriptedModel(() => {
      clock.ms += 5000;
      return server.requests.length === 1 ? { trouble: 'down', headers: { 'retry-after': '2' } } : { text: 'Hello' };
    });
    const { generate, waits, clock } = connect(server);
    await generate();
    expect(waits.map(({ durationMs }) => durationMs)).toEqual([7000]);
  });

  it("takes Google's delay from the error's details", async () => {
    await using server = await startScriptedModel(inOrder({ trouble: 'rate-limit' }, { text: 'Hello' }));
    const { generate, waits } = connect(server, { model: 'google/scripted' });
    await generate();
    expect(waits[0]?.durationMs).toBe(36_000);
  });

  it('follows no redirect, so the key reaches no other server', async () => {
    await using other = await startScriptedModel(() => ({ text: 'Hello' }));
    await using server = await startScriptedModel(() => ({
      status: 307,
      body: '',
      headers: { location: `${other.baseUrl}/chat/completions` },
    }));
    await expect(connect(server).generate()).rejects.toThrow(/HTTP 307/);
    expect(other.requests).toEqual([]);
  });

  it("throws the signal's reason when the job stops during a request", async () => {
    const job = new AbortController();
    const reason = new Error('Stopped');
    await using server = await startScriptedModel(() => {
      job.abort(reason);
      return { connection: 'hang' };
    });
    await expect(connect(server).generate(job.signal)).rejects.toBe(reason);
  });
});

describe('sharing', () => {
  it('spaces the requests of concurrent runs', async () => {
    await using server = await startScriptedModel(() => ({ text: 'Hello' }));
    const { generate, waits } = connect(server, { requestsPerMinute: 6 });
    await Promise.all([generate(), generate(), generate()]);
    expect(waits.map(({ durationMs }) => durationMs)).toEqual([10_000, 20_000]);
  });

  it("holds one run for another run's Retry-After", async () => {
    await using server = await startScriptedModel(
      inOrder({ trouble: 'rate-limit', headers: { 'retry-after': '30' } }, { text: 'Hello' }),
    );
    const { generate, waits } = connect(server, { maxAttempts: 1 });
    await expect(generate()).rejects.toThrow(InfrastructureError);
    await generate();
    expect(waits.map(({ durationMs }) => durationMs)).toEqual([30_000]);
  });
});

describe('settings', () => {
  it.each<[ModelSpecInput, Partial<ConnectOptions>, RegExp]>([
    [{ model: 'gpt' }, {}, /PROVIDER\/NAME/],
    [{ model: 'openai/' }, {}, /PROVIDER\/NAME/],
    [{ model: 'constructor/x' }, {}, /one of: openai, anthropic/],
    [{ model: 'anthropic/x' }, { env: { ANTHROPIC_API_KEY: ' ' } }, /set ANTHROPIC_API_KEY/],
    [{ model: 'openai/x', keyVariable: 'OTHER' }, { env: { OPENAI_API_KEY: SCRIPTED_KEY } }, /set OTHER/],
    [{ model: 'openai/x' }, { env: { OPENAI_API_KEY: 'two\nlines' } }, /line break/],
    [{ model: 'openai-compatible/x' }, {}, /needs a base URL/],
    [{ model: 'openai-compatible/x', baseUrl: 'localhost:8000' }, {}, /baseUrl: must be an http/],
  ])('refuses %j up front', (spec, options, message) => {
    const attempt = () => connectModel(spec, { env: {}, ...options });
    expect(attempt).toThrow(InputError);
    expect(attempt).toThrow(message);
  });

  it("sends a local server no other provider's key, and keeps slashes in a name", async () => {
    await using server = await startScriptedModel(() => ({ text: 'Hello' }));
    await connect(
      server,
      { model: 'openai-compatible/org/small' },
      { env: { OPENAI_API_KEY: SCRIPTED_KEY } },
    ).generate();
    expect(server.requests[0]).toMatchObject({ apiKey: undefined, body: { model: 'org/small' } });
  });

  it('leaves words that equal a placeholder key alone', async () => {
    await using server = await startScriptedModel(() => ({ text: 'none found' }));
    expect((await connect(server, {}, { env: { OPENROUTER_API_KEY: 'none' } }).generate()).text).toBe('none found');
  });

  it('warns once of a temperature that the model ignores', async () => {
    await using server = await startScriptedModel(() => ({ text: 'Hello' }));
    const warnings: string[] = [];
    const { generate } = connect(
      server,
      { model: 'openai/o3', temperature: 0 },
      { onWarning: (text) => warnings.push(text) },
    );
    await generate();
    await generate();
    expect(warnings).toEqual([expect.stringContaining('temperature')]);
    expect(server.requests[0]?.body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
  });

  it("asks OpenRouter to keep the whole history and to cache Anthropic's models, and prices the writes", async () => {
    const usage = { prompt_tokens: 1e6, prompt_tokens_details: { cache_write_tokens: 1e6 } };
    await using server = await startScriptedModel(() => ({
      status: 200,
      body: chatBody({ finish_reason: 'stop' }, { usage }),
    }));
    const price = { input: 4, output: 20 };
    expect((await connect(server, { model: 'openrouter/anthropic/x', price }).generate()).usage.costUsd).toBe(5);
    await connect(server, { model: 'openrouter/other/x' }).generate();
    expect(server.requests.map(({ body }) => body.cache_control)).toEqual([{ type: 'ephemeral' }, undefined]);
    expect(server.requests[1]?.body.plugins).toEqual([{ id: 'context-compression', enabled: false }]);
  });

  it('counts reasoning that a chat server shows only in its total', async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 410 };
    await using server = await startScriptedModel(() => ({ status: 200, body: chatBody({}, { usage }) }));
    expect((await connect(server).generate()).usage.outputTokens).toBe(310);
  });

  it('asks Anthropic to cache, and prices what it writes to the cache', async () => {
    const usage = { input_tokens: 0, cache_creation_input_tokens: 1_000_000, output_tokens: 0 };
    await using server = await startScriptedModel(() => ({
      status: 200,
      body: { type: 'message', content: [], stop_reason: 'end_turn', usage },
    }));
    const reply = await connect(server, { model: 'anthropic/scripted', price: { input: 4, output: 20 } }).generate();
    expect(reply.usage).toMatchObject({ inputTokens: 1_000_000, costUsd: 5 });
    expect(server.requests[0]?.body).toMatchObject({
      messages: [{ content: [{ cache_control: { type: 'ephemeral' } }] }],
    });
  });
});
