import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { seeded, withAnyValue, withEdits } from '../../test/support/any-input.js';
import { MemoryRange } from '../../test/support/scripted-model-range.js';
import { createAgent } from '../agent/create-agent.js';
import { InfrastructureError } from '../domain/errors.js';
import { connectModel } from './connect-model.js';
import { ModelAccessError } from './model.js';

const input = { command: 'ls' };
const ANSWERS = {
  openai: {
    id: 'r',
    status: 'completed',
    output: [
      { type: 'reasoning', id: 'a', encrypted_content: 'e', summary: [{ type: 'summary_text', text: 'Hm.' }] },
      { type: 'message', role: 'assistant', id: 'b', content: [{ type: 'output_text', text: 'Hi', annotations: [] }] },
      { type: 'function_call', id: 'c', call_id: 'd', name: 'bash', arguments: JSON.stringify(input) },
    ],
    usage: { input_tokens: 9, input_tokens_details: { cached_tokens: 4 }, output_tokens: 2 },
  },
  anthropic: {
    type: 'message',
    content: [
      { type: 'thinking', thinking: 'Hm.', signature: 's' },
      { type: 'text', text: 'Hi' },
      { type: 'tool_use', id: 'a', name: 'bash', input },
    ],
    stop_reason: 'tool_use',
    usage: { input_tokens: 5, cache_read_input_tokens: 4, output_tokens: 2 },
  },
  google: {
    candidates: [
      {
        content: { parts: [{ text: 'Hi' }, { functionCall: { name: 'bash', args: input }, thoughtSignature: 's' }] },
        finishReason: 'STOP',
      },
    ],
    usageMetadata: { promptTokenCount: 9, cachedContentTokenCount: 4, candidatesTokenCount: 2 },
  },
  openrouter: {
    choices: [
      {
        message: {
          content: 'Hi',
          reasoning_details: [{ type: 'reasoning.text', text: 'Hm.' }],
          tool_calls: [{ id: 'a', function: { name: 'bash', arguments: JSON.stringify(input) } }],
        },
        finish_reason: 'tool_calls',
      },
    ],
    usage: { prompt_tokens: 9, completion_tokens: 2, total_tokens: 11 },
  },
};
const ERROR = { error: { code: 429, message: 'Later', details: [{ retryDelay: '2s' }], metadata: { raw: 'a' } } };

it.each(Object.entries(ANSWERS))(
  'any answer from %s ends in an outcome with a valid log, or in a failure of the provider',
  async (provider, sample) => {
    let answer: object;
    const server = createServer((request, response) => {
      request.resume().on('end', () => response.writeHead(answer.status, answer.headers).end(answer.body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const baseUrl = `http://127.0.0.1:${server.address().port}`;
    const replies = fc.oneof(withAnyValue(sample), withAnyValue(sample), withEdits(JSON.stringify(sample), ['"', '}']));
    const answers = fc.oneof(
      { weight: 4, arbitrary: fc.record({ status: fc.constant(200), body: replies }) },
      fc.record({
        status: fc.constantFrom(200, 204, 400, 429, 500, 999),
        body: withAnyValue(ERROR),
        headers: fc.record({ 'retry-after': fc.constantFrom('', '-1', '1.2.3', '1e99', '9'.repeat(400), '99:99:99') }),
      }),
    );
    const ends = new Set();
    const property = fc.asyncProperty(answers, async (drawn) => {
      answer = drawn;
      const range = new MemoryRange({ maxTurns: 2 });
      const { clock } = range;
      const spec = {
        model: `${provider}/a`,
        baseUrl,
        keyVariable: 'KEY',
        price: { input: 1, output: 1 },
        maxAttempts: 2,
        outageSeconds: 0,
      };
      const agent = createAgent({
        name: 'react',
        model: connectModel(spec, { env: { KEY: 'made-up-key' }, clock }),
        clock,
      });
      const end = await agent(range.context).catch((error) => {
        if (error instanceof InfrastructureError || error instanceof ModelAccessError) return { outcome: 'failure' };
        throw error;
      });
      ends.add(end.outcome);
      expect(JSON.stringify(range.events)).not.toMatch(/(?<!\\)\\ud[89a-f]/);
      expect(clock.ms).toBeLessThan(86_400_000);
    });
    await fc.assert(property, seeded(60));
    expect([...ends]).toEqual(expect.arrayContaining(['budget', 'failure']));
  },
);
