// Open runs over a pair of streams, as one line of JSON for each request and each answer. docs/inspect.md lists them.
import { addAbortSignal, type Readable, type Writable } from 'node:stream';
import { z } from 'zod';
import type { Session } from '../app/session.js';
import { InfrastructureError, InputError, messageOf, OpenRunError, UnsupportedMachineError } from '../domain/errors.js';
import type { IsolationName } from '../domain/isolation.js';
import { jsonIn } from '../input/json-text.js';
import { parseSettings } from '../input/parse-settings.js';
import { StreamedRuns } from './streamed-runs.js';

/** Room for the largest file, in base64. */
export const MAX_LINE_BYTES = 144 << 20;
export const MAX_WAITING_CALLS = 4096;
const PARENT_CHECK_MS = 500;
const NEWLINE = 10;

const Id = z.int().min(0);
const Request = z.strictObject({ id: Id, method: z.string().max(100), params: z.looseObject({}).default({}) });
const Cancel = z.strictObject({ call: Id });

/** Of a line beyond the limit, only the start is kept. A last line with no end was cut short, and is left out. */
async function* linesOf(input: Readable, maxBytes: number): AsyncGenerator<{ text: string; isWhole: boolean }> {
  let pieces: Buffer[] = [];
  let size = 0;
  for await (let chunk of input as AsyncIterable<Buffer>) {
    while (chunk.length > 0) {
      const end = chunk.indexOf(NEWLINE);
      const piece = end < 0 ? chunk : chunk.subarray(0, end);
      size += piece.length;
      pieces.push(piece);
      if (size > maxBytes) pieces = [Buffer.concat(pieces, 64)];
      if (end < 0) break;
      yield { text: Buffer.concat(pieces).toString(), isWhole: size <= maxBytes };
      [pieces, size, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
  }
}

/** Lets a request that cannot be read be answered all the same, if its id comes first. */
function leadingId(text: string): number | null {
  const digits = /^\{\s*"id"\s*:\s*(\d{1,15})\b/.exec(text)?.[1];
  return digits ? Number(digits) : null;
}

function codeOf(error: unknown): string {
  if (error instanceof OpenRunError) return error.code;
  if (error instanceof InputError) return 'input';
  if (error instanceof UnsupportedMachineError) return 'unsupported-machine';
  return error instanceof InfrastructureError ? 'infrastructure' : 'internal';
}

/** Fires once the process that started this one has died, even if another still holds this one's input open. */
export function orphaned(): AbortSignal {
  const [alarm, parent] = [new AbortController(), process.ppid];
  setInterval(() => process.ppid === parent || alarm.abort(), PARENT_CHECK_MS).unref();
  return alarm.signal;
}

interface Streams {
  input: Readable;
  output: Writable;
  signal: AbortSignal;
  maxLineBytes?: number;
  /** Of every run. Without it, each request chooses. */
  isolation?: IsolationName | undefined;
}

/** Serves until the input ends or `signal` fires. It then aborts every open run, and resolves once their ranges are gone. */
export async function serveRuns(
  session: Session,
  { input, output, signal, isolation, maxLineBytes = MAX_LINE_BYTES }: Streams,
): Promise<void> {
  await using runs = new StreamedRuns(session, isolation);
  const waiting = new Map<number, AbortController>();

  async function carryOut({ id, method, params }: z.infer<typeof Request>): Promise<object> {
    if (method === 'cancel') {
      const { call } = parseSettings(Cancel, params, method);
      waiting.get(call)?.abort(new OpenRunError('failed', 'The call was cancelled.'));
      return {};
    }
    if (waiting.has(id)) throw new InputError(`a call with the id ${id} is still under way`);
    if (waiting.size >= MAX_WAITING_CALLS)
      throw new InputError(`${MAX_WAITING_CALLS} calls are under way, which is the limit`);
    const cancel = new AbortController();
    waiting.set(id, cancel);
    return runs.call(method, params, cancel.signal).finally(() => waiting.delete(id));
  }

  async function answer(text: string, isWhole: boolean): Promise<object> {
    let [id, run]: [number | null, unknown] = [leadingId(text), undefined];
    try {
      if (!isWhole) throw new InputError(`the request is longer than the limit of ${maxLineBytes} bytes`);
      const value = jsonIn(text, z.unknown());
      if (value === undefined) throw new InputError('the request is not JSON');
      const request = parseSettings(Request, value, 'the request');
      [id, run] = [request.id, request.params.run];
      return { id, result: await carryOut(request), over: runs.isOver(run) };
    } catch (error) {
      return { id, error: { code: codeOf(error), message: messageOf(error) }, over: runs.isOver(run) };
    }
  }

  try {
    for await (const { text, isWhole } of linesOf(addAbortSignal(signal, input), maxLineBytes))
      void answer(text, isWhole).then((reply) => output.write(`${JSON.stringify(reply)}\n`));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
