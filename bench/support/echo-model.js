// A scripted model that says `echo hi` for a number of turns and then stops, in process or behind a provider's API.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { connectModel } from '../../dist/model/connect-model.js';

const NAME = 'openai-compatible/scripted';
/** With these, `phased` replaces its history by notes every 50 turns. */
export const SMALL_WINDOW = 10_000;
const TOKENS_PER_MESSAGE = 70;

/** Returns the next tool call, or undefined at the end. `onTurn` is told how many turns lie behind. */
export function echoScript(turns, onTurn) {
  let done = 0;
  return (tools) => {
    if (tools.includes('save_notes')) return { id: `notes-${done}`, name: 'save_notes', input: { notes: 'Said hi.' } };
    onTurn(done);
    return done++ < turns ? { id: `call-${done}`, name: 'bash', input: { command: 'echo hi' } } : undefined;
  };
}

export function inProcess(script, contextWindow) {
  return {
    name: NAME,
    contextWindow,
    async generate({ messages, tools }) {
      const call = script(tools.map(({ name }) => name));
      return {
        text: call ? '' : 'Done.',
        toolCalls: call ? [call] : [],
        finish: call ? 'tool-calls' : 'stop',
        usage: { inputTokens: messages.length * TOKENS_PER_MESSAGE, cachedInputTokens: 0, outputTokens: 1 },
      };
    },
  };
}

/** The server runs in this process, on loopback, so its work counts as the harness's. */
export async function overHttp(script, contextWindow) {
  const server = createServer(async (request, response) => {
    const { messages, tools } = JSON.parse(await text(request));
    const call = script(tools.map((tool) => tool.function.name));
    const message = call
      ? { tool_calls: [{ id: call.id, function: { name: call.name, arguments: JSON.stringify(call.input) } }] }
      : { content: 'Done.' };
    response.setHeader('content-type', 'application/json').end(
      JSON.stringify({
        choices: [{ message: { role: 'assistant', ...message }, finish_reason: call ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: (messages.length - 1) * TOKENS_PER_MESSAGE, completion_tokens: 1 },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return connectModel({ model: NAME, baseUrl, contextWindow }, { env: {} });
}
