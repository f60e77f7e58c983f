import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { IsolationName } from '../../domain/isolation.js';
import { QueueError } from '../../domain/jobs.js';
import type { QueueAddress } from './address.js';
import { connect, lifeIn, noteOutages, problemWith, until } from './connection.js';
import { announce, type Member } from './presence.js';
import { type Order, PREFIX, QUEUE_LIMITS, queueName, WAKE_TOPIC } from './protocol.js';

const WATCH_MS = 500;
const PRESENT_MS = 5000;
/** How long a stopped command still tries to tell its workers. */
const FAREWELL_MS = 5000;

interface LinkOptions {
  build: string;
  isolation: IsolationName;
  /** How long jobs wait with no Redis, or with no worker. */
  waitSeconds: number;
  signal: AbortSignal;
  note(line: string): void;
}

/** A coordinator's connections, and its watch on whether Redis and any worker are still there. */
export class QueueLink implements AsyncDisposable {
  readonly command = randomUUID();
  readonly options: LinkOptions;
  readonly redis: Redis;
  readonly queue: Queue<Order>;
  /** Those of this build and this isolation. */
  workers: Member[] = [];
  /** When Redis last came back after an outage, by `performance.now`. */
  backAt = Number.NEGATIVE_INFINITY;
  /** See `lifeIn`. It lags a restart by one look. */
  life = '';
  readonly address: QueueAddress;
  readonly #subscriber: Redis;
  readonly #wakers = new Map<string, () => void>();
  readonly #unwanted = new AbortController();
  readonly #lost = new AbortController();
  readonly #watch: NodeJS.Timeout;
  #otherBuilds: Member[] = [];
  #hasOtherIsolation = false;
  /** Both are counted in looks, since time for which this process was itself held up says nothing of others. */
  #silentMs = 0;
  #unservedMs = 0;
  #isAsking = false;
  #lastComplaint = '';

  private constructor(redis: Redis, address: QueueAddress, options: LinkOptions) {
    this.redis = redis;
    this.address = address;
    this.options = options;
    this.#subscriber = redis.duplicate().on('error', () => {});
    this.#subscriber.on('message', (_topic, job) => this.#wakers.get(job)?.());
    this.queue = new Queue<Order>(queueName(options.build, options.isolation), {
      connection: redis,
      prefix: PREFIX,
      streams: { events: { maxLen: 100 } },
      // A workflow decides what is tried again, so BullMQ retries nothing but a lost worker's job.
      defaultJobOptions: { attempts: 1, removeOnComplete: true, removeOnFail: { age: QUEUE_LIMITS.keptSeconds } },
    }).on('error', () => {});
    noteOutages(redis, address, options.note);
    redis.on('ready', () => {
      this.backAt = performance.now();
    });
    setMaxListeners(0, this.#lost.signal);
    this.#watch = setInterval(() => this.#look(), WATCH_MS);
  }

  static async open(address: QueueAddress, options: LinkOptions): Promise<QueueLink> {
    const link = new QueueLink(await connect(address), address, options);
    try {
      await link.send(Promise.all([link.#subscriber.subscribe(WAKE_TOPIC), link.#countWorkers()]));
      return link;
    } catch (error) {
      await link[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** Why jobs are no longer wanted: the command was stopped, or no worker came. */
  get stopped(): AbortSignal | undefined {
    return [this.options.signal, this.#unwanted.signal].find(({ aborted }) => aborted);
  }

  /** Waits for Redis's answer, until Redis is given up. Every failure is a `QueueError` or the stop's reason. */
  send<T>(command: Promise<T>): Promise<T> {
    const explained = command.catch((error: unknown) => Promise.reject(problemWith(this.address, error)));
    return until(this.#lost.signal, explained);
  }

  /** `next` resolves when a worker has news of the job, or else after a while, since news can be missed. */
  follow(job: string): Disposable & { next(): Promise<void> } {
    let hasNews = false;
    let wake = (): void => {};
    this.#wakers.set(job, () => {
      hasNews = true;
      wake();
    });
    return {
      async next() {
        let timer: NodeJS.Timeout | undefined;
        if (!hasNews) {
          await new Promise<void>((resolve) => {
            wake = resolve;
            timer = setTimeout(resolve, WATCH_MS);
          });
        }
        clearTimeout(timer);
        hasNews = false;
      },
      [Symbol.dispose]: () => void this.#wakers.delete(job),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#watch);
    this.#subscriber.disconnect();
    this.redis.disconnect();
    // BullMQ waits for a first connection, which may never come.
    void this.queue.close().catch(() => {});
  }

  async #countWorkers(): Promise<void> {
    const { build, isolation } = this.options;
    const self = { role: 'command', name: `${hostname()}/${process.pid}`, build, slots: 0 };
    this.life = lifeIn(await this.redis.info('server'));
    const workers = (await announce(this.redis, self, PRESENT_MS)).filter(({ role }) => role === 'worker');
    const alike = workers.filter((worker) => worker.build === build);
    this.workers = alike.filter((worker) => (worker.isolation ?? 'container') === isolation);
    this.#hasOtherIsolation = alike.length > this.workers.length;
    this.#otherBuilds = workers.filter((worker) => worker.build !== build);
  }

  #look(): void {
    const { waitSeconds, signal, note } = this.options;
    this.#silentMs = this.#isAsking ? this.#silentMs + WATCH_MS : 0;
    if (!this.#isAsking) {
      this.#isAsking = true;
      void this.#countWorkers()
        .catch((error: unknown) => this.#lost.abort(problemWith(this.address, error)))
        .finally(() => {
          this.#isAsking = false;
        });
    }
    if (signal.aborted && this.#silentMs > FAREWELL_MS) this.#lost.abort(signal.reason);
    if (this.#silentMs > waitSeconds * 1000) {
      const message = `Redis at ${this.address.shown} has not answered for ${waitSeconds} s. Run the same command again once it is back.`;
      this.#lost.abort(new QueueError(message));
    }

    const isUnserved = this.workers.length === 0 && this.#wakers.size > 0 && this.redis.status === 'ready';
    this.#unservedMs = isUnserved ? this.#unservedMs + WATCH_MS : 0;
    if (this.#unservedMs > waitSeconds * 1000)
      this.#unwanted.abort(new QueueError(`${this.#complaint()} Gave up after ${waitSeconds} s.`));
    const complaint = isUnserved || this.#otherBuilds.length > 0 ? this.#complaint() : '';
    if (complaint && complaint !== this.#lastComplaint) note(complaint);
    this.#lastComplaint = complaint;
  }

  #complaint(): string {
    const [other] = this.#otherBuilds;
    const { isolation } = this.options;
    const isNamed = isolation === 'vm' || this.#hasOtherIsolation;
    const [which, flag] = isNamed ? [` with the isolation ${isolation}`, ` --isolation ${isolation}`] : ['', ''];
    return other
      ? `The worker ${other.name} runs RangeFactory ${other.build} and this command runs ${this.options.build}, so it gets no jobs. Install the same build on both.`
      : `No worker${which} is on the queue. Start one with "rangefactory worker --queue ${this.address.shown}${flag}".`;
  }
}
