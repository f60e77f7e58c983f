import { unescape as decoded } from 'node:querystring';
import { messageOf } from '../domain/errors.js';
import { SteadyTimer } from '../input/stalls.js';
import type { Clock } from './clock.js';
import type { Credentials } from './credentials.js';
import type { Post } from './http-poster.js';
import { patched } from './merge-patch.js';
import { baseUrlOf, type ModelSpec } from './model-spec.js';
import type { Api, SdkCall, SdkResult } from './providers/provider.js';
import { streamEvents } from './wire/stream-events.js';
import { isFields, jsonOrText } from './wire/wire-format.js';

export const MAX_ANSWER_MIB = 64;
/** Signs of life could otherwise hold a run for ever. */
export const MAX_ANSWER_HOURS = 6;

/** A request or an answer met one of our own limits. Only one that is `transient` is asked for again. */
export class LimitError extends Error {
  readonly kind: 'transient' | 'rejected';

  constructor(kind: LimitError['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

interface Answer {
  status: number;
  headers: Record<string, string>;
  /** As one piece, even if it came as a stream. Text that is no JSON stays text. */
  body: unknown;
  isWhole: boolean;
  isStream?: true;
  isThinking?: boolean;
}

/** What came of one request. With no whole answer, `error` says why. */
export interface Exchange {
  answer?: Answer;
  /** The SDK's reading of the answer, if it could read it. */
  result?: SdkResult;
  error?: unknown;
}

export interface Route {
  spec: ModelSpec;
  api: Api;
  credentials: Credentials;
  post: Post;
  clock: Clock;
  /** Its server has answered in one piece, and so shows no sign of life while its model thinks. */
  answersInOnePiece?: boolean;
}

type Outgoing = Parameters<Post>[0];

/** Adds to the request that the SDK built all that the SDK would not pass on. */
async function completed({ spec, api, credentials }: Route, address: string, init: RequestInit): Promise<Outgoing> {
  const [url, base] = [new URL(address), new URL(baseUrlOf(spec))];
  const headers = new Headers(init.headers);
  if (base.search) url.search = base.search;
  if (base.username && !headers.has('authorization'))
    headers.set(
      'authorization',
      `Basic ${Buffer.from(decoded(`${base.username}:${base.password}`)).toString('base64')}`,
    );
  for (const [name, value] of credentials.headers) headers.set(name, value);

  const built = JSON.parse(String(init.body));
  const fields = patched(built, api.fieldsFor(spec, built));
  if (spec.stream !== false) api.format.askForStream({ url, body: fields });
  const request = { url, headers, body: JSON.stringify(patched(fields, spec.extraBody)) };
  await credentials.sign?.(request);
  return request;
}

/** A silent server may be down, or its model may be thinking. Where there is reason to think so, it gets no second draw. */
function silence({ spec, answersInOnePiece }: Route, answer: Answer | undefined): LimitError {
  const { requestSeconds, stream } = spec;
  const message = `${answer ? 'the answer fell silent for' : 'no answer within'} ${requestSeconds} s`;
  if (stream !== false && !answersInOnePiece && !answer?.isThinking) return new LimitError('transient', message);
  return new LimitError(
    'rejected',
    `${message}, and the model may still be thinking. Raise the setting requestSeconds.`,
  );
}

async function answerOf(
  { format }: Api,
  head: Omit<Answer, 'body' | 'isWhole'>,
  bytes: Buffer,
  hasEnded: boolean,
): Promise<Answer> {
  const events = await streamEvents(bytes, head.headers['content-type']);
  if (events) return { ...head, ...format.fold(events), isStream: true };
  const body = jsonOrText(new TextDecoder().decode(bytes));
  return { ...head, body, isWhole: hasEnded || isFields(body) };
}

/** Keeps what came before a failure, since it may hold a refusal or a count. */
async function receive(route: Route, request: Outgoing, signal: AbortSignal): Promise<Exchange> {
  const { spec, api, post, clock } = route;
  // `AbortSignal.any` would leave something on the job's signal for every request, on Node 20.
  const connection = new AbortController();
  const abort = (): void => connection.abort();
  const timer = new SteadyTimer(abort, spec.requestSeconds * 1000);
  signal.addEventListener('abort', abort);
  const deadline = clock.now() + MAX_ANSWER_HOURS * 3_600_000;
  const chunks: Uint8Array[] = [];
  let head: Omit<Answer, 'body' | 'isWhole'> | undefined;
  let failure: unknown;
  try {
    signal.throwIfAborted();
    const { body, ...rest } = await post(request, connection.signal);
    head = rest;
    timer.restart();
    let length = 0;
    for await (const chunk of body) {
      timer.restart();
      length += chunk.length;
      if (length > MAX_ANSWER_MIB << 20)
        throw new LimitError('rejected', `the answer is larger than the limit of ${MAX_ANSWER_MIB} MiB`);
      if (clock.now() > deadline) throw new LimitError('rejected', `the answer took over ${MAX_ANSWER_HOURS} hours`);
      chunks.push(chunk);
    }
  } catch (error) {
    failure = error;
  } finally {
    timer.clear();
    signal.removeEventListener('abort', abort);
  }
  const answer = head && (await answerOf(api, head, Buffer.concat(chunks), !failure));
  if (answer?.isWhole) return { answer };
  const error = connection.signal.aborted ? silence(route, answer) : failure;
  return { answer, error: error ?? new Error('the stream ended before the reply did') };
}

/**
 * Sends one request, once. The SDK builds it and reads the reply, and never learns whether that came as a stream. The
 * provider object is called directly, because `generateText` would validate and copy the whole history on every turn.
 */
export async function sendRequest(route: Route, call: SdkCall, signal: AbortSignal): Promise<Exchange> {
  const { spec, api, credentials } = route;
  let exchange: Exchange | undefined;
  const send: typeof fetch = async (address, init = {}) => {
    exchange = await receive(route, await completed(route, String(address), init), signal);
    const { status = 0, body } = exchange.answer ?? {};
    if (status >= 300 || !isFields(body)) throw new Error('the answer holds no reply');
    return Response.json(api.format.mend?.(body) ?? body);
  };
  const { origin, pathname } = new URL(baseUrlOf(spec));
  const model = await api.load({
    baseURL: origin + pathname.replace(/\/+$/, ''),
    apiKey: credentials.apiKey,
    fetch: send,
  });
  try {
    const result = await model.doGenerate(call);
    if (!exchange?.answer?.isWhole) signal.throwIfAborted();
    return { ...exchange, result };
  } catch (error) {
    signal.throwIfAborted();
    // What could not even be built would fail in the same way again.
    return exchange ?? { error: new LimitError('rejected', messageOf(error)) };
  }
}
