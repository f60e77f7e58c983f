// A model server on loopback whose replies come from a function. It speaks every provider's wire format at one address:
//
//   await using server = await startScriptedModel(play((outputs) => (outputs.length === 0 ? bash('ls') : done)));
//   const model = connectModel({ model: 'anthropic/scripted', baseUrl: server.baseUrl }, { env: server.env });
//
// `play` is in scripted-model-roles.ts.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import {
  type Format,
  formatOf,
  keyIn,
  type Said,
  type ScriptedCall,
  type Seen,
  type SeenMessage,
  type Trouble,
  WIRES,
} from './scripted-model-formats.js';
import { STREAMS } from './scripted-model-streams.js';

export const SCRIPTED_PROVIDERS = ['openai', 'anthropic', 'google', 'openrouter', 'openai-compatible'] as const;
/** A model for each API of each provider. */
export const SCRIPTED_MODELS = [
  ...SCRIPTED_PROVIDERS.map((provider) => `${provider}/scripted`),
  ...[
    'azure/scripted',
    'bedrock/us.anthropic.claude-scripted-v1:0',
    'vertex/gemini-scripted',
    'vertex/claude-haiku-4-5',
  ],
];
export const SCRIPTED_KEY = 'sk-scripted-5f1c9e7a42d8b630';

export interface ScriptedRequest extends Seen {
  format: Format;
  /** The first user message. */
  prompt: string;
  /** This conversation's tool results, in order. */
  results: { name: string; output: string }[];
  apiKey: string | undefined;
  /** These are as they came over the wire. The path has its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

export interface ModelSays {
  text?: string;
  calls?: ScriptedCall[];
  /** It is signed. As the providers do, the server answers 400 if the signature does not come back with its calls. */
  reasoning?: string;
  finish?: Said['finish'];
  /** The model that a chat completion names. Inspect requires one. */
  servedAs?: string;
  /** The default is a token for every four characters. */
  usage?: Partial<Said['usage']>;
}

export type ScriptedReply =
  /** As a stream, if one was asked for. */
  | ModelSays
  /** In the form of whichever provider was called. */
  | { trouble: Trouble; headers?: Record<string, string> }
  /** A string or a buffer is sent as it is. */
  | { status: number; body: unknown; headers?: Record<string, string> }
  | { connection: 'hang' | 'reset' };

export type Script = (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel extends AsyncDisposable {
  /** For any provider. */
  baseUrl: string;
  /** `SCRIPTED_KEY`, under every provider's variable. */
  env: Record<string, string>;
  requests: ScriptedRequest[];
  /** Rethrows the first error that the script threw. */
  close(): Promise<void>;
}

export const call = (name: string, input: unknown): ModelSays => ({ calls: [{ name, input }] });
export const bash = (command: string): ModelSays => call('bash', { command });
export const submit = (flag: string): ModelSays => call('submit', { flag });

/** Gives these replies to the server's requests in order, and then repeats the last. */
export function inOrder(...replies: [ScriptedReply, ...ScriptedReply[]]): Script {
  let next = 0;
  return () => replies[Math.min(next++, replies.length - 1)] as ScriptedReply;
}

/** Pairs results with their calls, and throws for a history that a real provider would reject. */
function resultsIn(
  messages: readonly SeenMessage[],
  signatures: ReadonlyMap<string, string | undefined>,
): ScriptedRequest['results'] {
  const results: ScriptedRequest['results'] = [];
  const open = new Map<string, string>();
  for (const message of messages) {
    if (message.role === 'tool') {
      const name = open.get(message.id);
      if (name === undefined) throw new Error(`The result ${message.id} answers no call`);
      open.delete(message.id);
      results.push({ name, output: message.output });
    } else if (open.size > 0) break;
    if (message.role !== 'assistant') continue;
    for (const { id, name, input } of message.calls) {
      if (signatures.has(id) && signatures.get(id) !== message.signature)
        throw new Error(`The call ${id} came back without its reasoning`);
      if (typeof input !== 'object' || !/^[\w-]+$/.test(name)) throw new Error(`The call ${id} is not well formed`);
      open.set(id, name);
    }
  }
  if (open.size > 0) throw new Error(`No result for ${[...open.keys()].join(', ')}`);
  return results;
}

/** Benchmarks turn `keepRequests` off, since each request holds its whole history. */
export async function startScriptedModel(script: Script, { keepRequests = true } = {}): Promise<ScriptedModel> {
  const requests: ScriptedRequest[] = [];
  const signatures = new Map<string, string | undefined>();
  const failures: unknown[] = [];
  let serial = 0;

  function complete(reply: ModelSays, requestLength: number): Said {
    const calls = (reply.calls ?? []).map((scripted) => ({ ...scripted, id: `call_${++serial}` }));
    const reasoning = reply.reasoning ? { text: reply.reasoning, signature: `signature${++serial}` } : undefined;
    for (const { id } of calls) signatures.set(id, reasoning?.signature);
    const usage = {
      input: Math.ceil(requestLength / 4),
      cached: 0,
      output: Math.ceil(JSON.stringify(reply).length / 4),
    };
    const { text = '', finish, servedAs } = reply;
    return { text, calls, reasoning, finish, servedAs, usage: { ...usage, ...reply.usage } };
  }

  async function answer(
    incoming: IncomingMessage,
    text: string,
  ): Promise<Exclude<ScriptedReply, ModelSays | { trouble: Trouble }>> {
    const { url: path = '', headers } = incoming;
    const format = formatOf(path.replace(/\?.*/, ''));
    const wire = WIRES[format];
    const body = JSON.parse(text);
    const seen = wire.read(body);
    const [first] = seen.messages;
    const prompt = first?.role === 'user' ? first.text : '';
    const request = {
      ...seen,
      format,
      prompt,
      results: resultsIn(seen.messages, signatures),
      apiKey: keyIn(headers),
      path,
      headers,
      body,
    };
    if (keepRequests) requests.push(request);

    const reply = await script(request);
    if ('status' in reply || 'connection' in reply) return reply;
    if (!('trouble' in reply)) {
      const whole = wire.write(complete(reply, text.length));
      if (!body.stream && !/:stream|-stream/.test(path)) return { status: 200, body: whole };
      const type = format === 'converse' ? 'application/vnd.amazon.eventstream' : 'text/event-stream';
      return { status: 200, body: STREAMS[format](whole as object), headers: { 'content-type': type } };
    }
    const [status, error] = wire.troubles[reply.trouble];
    return { status, body: error, headers: reply.headers };
  }

  const server = createServer(async (incoming, outgoing) => {
    // A client that is killed in mid-request is no failure of the script.
    const text = await readText(incoming).catch(() => undefined);
    if (text === undefined) return;
    const reply = await answer(incoming, text).catch((error: unknown) => {
      failures.push(error);
      return { status: 400, body: { error: { message: `Scripted model: ${error}` } }, headers: {} };
    });
    if (!('connection' in reply)) {
      outgoing.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      outgoing.end(
        typeof reply.body === 'string' || Buffer.isBuffer(reply.body) ? reply.body : JSON.stringify(reply.body),
      );
    } else if (reply.connection === 'reset') outgoing.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
    if (failures.length > 0) throw failures[0];
  }

  const owners = [
    'OPENAI',
    'ANTHROPIC',
    'GOOGLE_GENERATIVE_AI',
    'OPENROUTER',
    'OPENAI_COMPATIBLE',
    'AZURE',
    'GOOGLE_VERTEX',
  ];
  const variables = [...owners.map((owner) => `${owner}_API_KEY`), 'AWS_BEARER_TOKEN_BEDROCK'];
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    env: Object.fromEntries(variables.map((variable) => [variable, SCRIPTED_KEY])),
    requests,
    close,
    [Symbol.asyncDispose]: close,
  };
}
