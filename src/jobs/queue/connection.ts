import { type ChainableCommander, Redis } from 'ioredis';
import { messageOf } from '../../domain/errors.js';
import { QueueError } from '../../domain/jobs.js';
import type { QueueAddress } from './address.js';

const CONNECT_MS = 10_000;
const RECONNECT_MS = 250;
const KEEP_ALIVE_MS = 10_000;

/** The client's own errors carry their command, password and all, so only these words of them are passed on. */
export function problemWith({ shown, options }: QueueAddress, error: unknown): QueueError {
  const code = (error as NodeJS.ErrnoException).code ?? '';
  const raw = messageOf(error) || code;
  const said = options.password ? raw.replaceAll(options.password, '***') : raw;
  const problem = (text: string): QueueError => new QueueError(`Redis at ${shown} ${text}`);
  if (raw.startsWith('WRONGPASS')) return problem('refused the password.');
  if (raw.startsWith('NOAUTH'))
    return problem('needs a password. Set RANGEFACTORY_QUEUE_PASSWORD, or put it in the URL.');
  if (/\bOOM\b/.test(raw)) return problem('is out of memory. Raise its maxmemory, or lower --jobs.');
  if (/CERT|UNABLE_TO_VERIFY/.test(code))
    return problem(`has a certificate that is not trusted (${said}). Name its authority with --queue-ca.`);
  if ((error as Error).name === 'ReplyError') return problem(`refused a command: ${said}`);
  const other = options.tls ? 'redis:// if it has no TLS' : 'rediss:// if it has TLS';
  return problem(`cannot be reached (${said}). Check that it runs there, and use ${other}.`);
}

/** BullMQ needs every key to stay until it is deleted. */
async function expectNoEviction(redis: Redis, { shown }: QueueAddress): Promise<void> {
  const policy = /^maxmemory_policy:(\S+)/m.exec(await redis.info('memory'))?.[1];
  if (policy && policy !== 'noeviction')
    throw new QueueError(
      `Redis at ${shown} may drop jobs, since its maxmemory-policy is ${policy}. Set it to noeviction.`,
    );
}

/** Fails at once if Redis cannot be used now. From then on it reconnects by itself, and commands wait for that. */
export async function connect(address: QueueAddress): Promise<Redis> {
  const redis = new Redis({
    ...address.options,
    protocol: 2,
    lazyConnect: true,
    keepAlive: KEEP_ALIVE_MS,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
    disconnectTimeout: 0,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${CONNECT_MS / 1000} s`)), CONNECT_MS);
      redis.on('error', reject);
      redis
        .connect()
        .then(() => expectNoEviction(redis, address))
        .then(resolve, reject);
    });
    return redis;
  } catch (error) {
    redis.disconnect();
    throw error instanceof QueueError ? error : problemWith(address, error);
  } finally {
    clearTimeout(timer);
  }
}

/** Tells a user once when the connection breaks, and once when it is back. */
export function noteOutages(redis: Redis, { shown, isExposed }: QueueAddress, note: (line: string) => void): void {
  if (isExposed) note(`Guides, flags and trajectories go to ${shown} unencrypted. Use rediss:// on a shared network.`);
  let isDown = false;
  redis.on('reconnecting', () => {
    if (!isDown) note(`Redis at ${shown} is gone. Waiting for it.`);
    isDown = true;
  });
  redis.on('ready', () => {
    if (isDown) note(`Redis at ${shown} is back.`);
    isDown = false;
  });
}

/**
 * The answers of a transaction, which must be safe to repeat. It throws the first error among them. The client sends a
 * lone command again after it reconnects, but aborts a transaction that was answered in part, so that is done here.
 */
export async function answersOf(transaction: () => ChainableCommander): Promise<unknown[]> {
  for (;;) {
    try {
      return ((await transaction().exec()) ?? []).map(([error, answer]) => {
        if (error) throw error;
        return answer;
      });
    } catch (error) {
      const { name, previousErrors } = error as Error & { previousErrors?: Error[] };
      if (name !== 'AbortError') throw previousErrors?.[0] ?? error;
    }
  }
}

/** From an answer to `INFO server`: a name that Redis draws at each start, and that no snapshot brings back. */
export const lifeIn = (info: unknown): string => /^run_id:(\w+)/m.exec(String(info))?.[1] ?? '';

/** Stops waiting once the signal aborts, since a command waits for as long as Redis is gone. */
export function until<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Repeats `beat`, but never while the last one waits for Redis. `stop` resolves when none is under way. */
export function heartbeat(beat: () => Promise<void>, everyMs: number): { stop(): Promise<void> } {
  let underWay: Promise<void> | undefined;
  const over = (): void => {
    underWay = undefined;
  };
  const timer = setInterval(() => {
    underWay ??= beat().then(over, over);
  }, everyMs);
  return {
    async stop() {
      clearInterval(timer);
      await underWay;
    },
  };
}
