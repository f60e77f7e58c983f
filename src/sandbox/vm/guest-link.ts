import type { Duplex } from 'node:stream';
import { z } from 'zod';
import { InfrastructureError, messageOf } from '../../domain/errors.js';
import { Name } from '../../domain/names.js';
import { SteadyTimer } from '../../input/stalls.js';
import { errorOf } from '../contract.js';
import { FrameError, frameOf, framesIn } from './frames.js';

/** docs/reference/size-limits.md states them. */
export const GUEST_LIMITS = {
  /** How long a guest may take over any call, beyond the time that the call itself allows. */
  graceMs: 120_000,
  /** For a reply that holds no output and no file. */
  replyBytes: 16 << 20,
};
const ENVELOPE_BYTES = 1 << 16;
const MESSAGE_CHARACTERS = 1 << 14;
const PINGS_IN_GRACE = 10;

/** The guest cannot say that this machine is at fault. */
const GuestFault = z.strictObject({
  kind: z.enum(['input', 'infrastructure', 'not-ready', 'too-large']),
  message: z.string().transform((text) => text.slice(0, MESSAGE_CHARACTERS).toWellFormed()),
  slot: Name.optional(),
});

/** A list in a reply. `z.array` alone would describe each of millions of wrong items, and use up this process's memory. */
export function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  const fits = (list: unknown): boolean => Array.isArray(list) && list.every((one) => item.safeParse(one).success);
  return z.custom<unknown[]>(fits).pipe(z.array(item));
}

/** `on` is the guest itself, its deployment, a host by its place in the layout, or a process by the call that began it. */
export interface Call {
  on: 'guest' | 'deployment' | { host: number } | { process: number };
  method: string;
  args: readonly unknown[];
}

export interface Expectation<Result> {
  reply: z.ZodType<Result>;
  maxBytes?: number;
  /** How long the work itself may take. `Infinity` leaves only the guest's silence to end it. */
  workMs?: number;
  signal?: AbortSignal | undefined;
}

interface Pending {
  maxBytes: number;
  answer(message: unknown): void;
  fail(error: Error): void;
}

/** The machine's end of the stream. It believes nothing: one reply that is too long, malformed or late ends the guest. */
export class GuestLink {
  readonly #stream: Duplex;
  readonly #graceMs: number;
  readonly #onEnd: () => void;
  readonly #pending = new Map<number, Pending>();
  readonly #pings: NodeJS.Timeout;
  #lastId = 0;
  #isPinging = false;
  #failure: Error | undefined;

  /** `whyClosed` adds what is known when the stream ends by itself. */
  constructor(
    stream: Duplex,
    { graceMs = GUEST_LIMITS.graceMs, onEnd = (): void => {}, whyClosed = async (): Promise<string> => '' } = {},
  ) {
    this.#stream = stream.on('error', () => {});
    this.#graceMs = graceMs;
    this.#onEnd = onEnd;
    this.#pings = setInterval(() => this.#ping(), graceMs / PINGS_IN_GRACE).unref();
    void this.#listen()
      .then(
        () => undefined,
        (error) => (error instanceof FrameError ? messageOf(error) : undefined),
      )
      .then(async (breach) => this.#end(breach ?? `has stopped. ${await whyClosed()}`.trim().replace(/\.$/, '')));
  }

  /** The id that the next call gets. */
  get nextId(): number {
    return this.#lastId + 1;
  }

  async call<Result>(call: Call, expected: Expectation<Result>): Promise<Result> {
    const { reply, maxBytes = GUEST_LIMITS.replyBytes, workMs = 0, signal } = expected;
    signal?.throwIfAborted();
    if (this.#failure) throw this.#failure;
    const id = ++this.#lastId;
    const limitMs = workMs + this.#graceMs;
    const late = (): unknown => this.#end(`gave no answer to "${call.method}" within ${Math.ceil(limitMs / 1000)} s`);
    const timer = limitMs < Infinity ? new SteadyTimer(late, limitMs) : undefined;
    // The reply still comes, and is dropped. Nobody waits for a guest that takes no notice.
    const abort = (): void => {
      this.tell({ on: 'guest', method: 'abort', args: [id] });
      this.#pending.get(id)?.fail(signal?.reason);
    };
    signal?.addEventListener('abort', abort);
    try {
      const message = await new Promise((answer, fail) => {
        this.#pending.set(id, { maxBytes: maxBytes + ENVELOPE_BYTES, answer, fail });
        this.#stream.write(frameOf(id, call));
      });
      const parsed = z
        .union([z.strictObject({ fault: GuestFault }), z.strictObject({ result: reply })])
        .safeParse(message);
      if (!parsed.success) throw this.#end(`gave an answer to "${call.method}" that makes no sense`);
      if ('fault' in parsed.data) throw errorOf(parsed.data.fault);
      return parsed.data.result as Result;
    } finally {
      timer?.clear();
      signal?.removeEventListener('abort', abort);
    }
  }

  /** For a call whose outcome changes nothing here. */
  tell(call: Call, workMs = 0): Promise<void> {
    return this.call(call, { reply: z.null(), workMs }).then(
      () => {},
      () => {},
    );
  }

  close(): void {
    this.#end('was torn down');
  }

  #ping(): void {
    if (this.#isPinging || this.#pending.size === 0) return;
    this.#isPinging = true;
    void this.tell({ on: 'guest', method: 'ping', args: [] }).then(() => {
      this.#isPinging = false;
    });
  }

  async #listen(): Promise<void> {
    for await (const { id, message } of framesIn(this.#stream, (id) => this.#pending.get(id)?.maxBytes)) {
      this.#pending.get(id)?.answer(message);
      this.#pending.delete(id);
    }
  }

  #end(what: string): Error {
    if (this.#failure) return this.#failure;
    this.#failure = new InfrastructureError(`The range's VM ${what}.`);
    clearInterval(this.#pings);
    for (const { fail } of this.#pending.values()) fail(this.#failure);
    this.#pending.clear();
    this.#stream.destroy();
    this.#onEnd();
    return this.#failure;
  }
}
