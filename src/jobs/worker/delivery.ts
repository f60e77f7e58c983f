import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Redis } from 'ioredis';
import { InfrastructureError, messageOf } from '../../domain/errors.js';
import { isolationOf } from '../../domain/isolation.js';
import { QueueError } from '../../domain/jobs.js';
import type { RunEvent } from '../../domain/run-event.js';
import type { Spent } from '../../domain/spending.js';
import { storedBytes } from '../../images/stored-bytes.js';
import type { Receive } from '../../images/transfer.js';
import type { Model } from '../../model/model.js';
import type { ModelSpecInput } from '../../model/model-spec.js';
import { charged, SpendingCapError, type Till } from '../../model/spending-cap.js';
import type { JobKinds } from '../../run/job-runner.js';
import type { RangeParts } from '../../run/live-range.js';
import { Trajectories } from '../../workspace/trajectories.js';
import { coordinatorOf, UnansweredError } from '../queue/asks.js';
import { answersOf, heartbeat, lifeIn, until } from '../queue/connection.js';
import {
  type Ending,
  keyOf,
  keysOf,
  Order,
  packReply,
  QUEUE_LIMITS,
  readMessage,
  Terms,
  WAKE_TOPIC,
} from '../queue/protocol.js';
import { DeliveryTill } from './delivery-till.js';
import type { Outbox } from './outbox.js';
import type { RefusalOutbox } from './refusal-outbox.js';

const HEARTBEAT_MS = 250;

export interface WorkerParts extends RangeParts {
  name: string;
  redis: Redis;
  kinds: JobKinds;
  receive: Receive;
  refusals: RefusalOutbox;
  outbox: Outbox;
  scratchFolder: string;
  leaseMs: number;
  connect(spec: ModelSpecInput, command: string): Model;
  note(line: string): void;
}

/** One time that BullMQ gives a job to this worker. A job can be delivered more than once, even at the same time. */
export class Delivery {
  readonly #id = randomUUID();
  readonly #job: string;
  readonly #keys: ReturnType<typeof keysOf>;
  readonly #parts: WorkerParts;
  readonly #folder: string;
  readonly #stop = new AbortController();
  readonly #notes: string[] = [];
  #terms: Terms | undefined;
  #subject: string | undefined;
  #command = '';
  /** The result as it stood when this delivery met a refusal. */
  #refusal: { result: unknown } | undefined;

  constructor(job: string, parts: WorkerParts) {
    this.#job = job;
    this.#keys = keysOf(job);
    this.#parts = parts;
    this.#folder = join(parts.scratchFolder, this.#id);
    setMaxListeners(0, this.#stop.signal);
  }

  /**
   * Does nothing if another worker is at it, if it has a reply or a refusal, or if nobody wants it. The coordinator sees
   * to the rest.
   */
  async carryOut(data: unknown): Promise<void> {
    const { redis, outbox, note } = this.#parts;
    const { working, replies } = this.#keys;
    const order = Order.parse(data);
    if (keyOf(order) !== this.#job) throw new Error('the job does not match its hash');
    if (order.isolation !== isolationOf(this.#parts.sandbox))
      throw new Error(`the job asks for the isolation "${order.isolation}", which this worker does not have`);
    this.#subject = order.subject;
    this.#command = order.command;
    await redis.set(working, this.#id, 'PX', this.#workingMs, 'NX');
    if ((await redis.get(working)) !== this.#id) return;

    const beats = heartbeat(() => this.#beat(), HEARTBEAT_MS);
    try {
      // In this order, since a coordinator first says that a job is committed, and then deletes its replies.
      if (await redis.exists(replies)) return;
      await this.#beat();
      if (this.#terms?.state !== 'wanted' || (await this.#isRefusedElsewhere())) return;
      note(`${order.id}: started`);
      const till = new DeliveryTill(this.#id, order, { redis, outbox, stop: this.#stop, cap: () => this.#terms?.cap });
      const ending = await this.#work(order, till);
      if (this.#refusal) await this.#parts.refusals.send();
      await this.#reply(order.id, ending, till.spent);
      note(`${order.id}: ${ending.type === 'failed' ? ending.message : ending.type}`);
    } finally {
      await beats.stop();
      await rm(this.#folder, { recursive: true, force: true });
      await answersOf(() => redis.multi().del(working).publish(WAKE_TOPIC, this.#job));
    }
  }

  /** It lapses before BullMQ's lock can, so that it never turns away the delivery that follows a lost worker. */
  get #workingMs(): number {
    return Math.ceil(this.#parts.leaseMs / 2);
  }

  async #beat(): Promise<void> {
    const { working, terms } = this.#keys;
    const { redis } = this.#parts;
    const [, text, info] = await answersOf(() =>
      redis.multi().set(working, this.#id, 'PX', this.#workingMs).get(terms).info('server'),
    );
    if (await this.#isRefusedElsewhere()) this.#stop.abort(new Error('Another delivery of the job was refused.'));
    const stated = typeof text === 'string' ? readMessage(text, Terms, "a job's terms") : undefined;
    // Redis has restarted. A coordinator that is still there will state them again.
    if (stated?.life !== lifeIn(info)) return;
    this.#terms = stated;
    // After a refusal nothing more is asked, so the job is left to finish its trajectory.
    if (this.#terms.state !== 'wanted' && !this.#refusal) this.#stop.abort(new Error('The job is no longer wanted.'));
  }

  async #isRefusedElsewhere(): Promise<boolean> {
    return this.#subject !== undefined && (await this.#parts.refusals.isRefused(this.#subject)) && !this.#refusal;
  }

  #keep(result: unknown): void {
    this.#refusal = { result };
    if (this.#subject) this.#parts.refusals.add(this.#subject, result);
  }

  async #work(order: Order, till: Till): Promise<Ending> {
    const { redis, kinds, receive, sandbox, blobs, connect } = this.#parts;
    const { signal } = this.#stop;
    try {
      const trajectories = new Trajectories(this.#folder);
      const work = await (await kinds(order.kind)).prepare(order.input, {
        ranges: { sandbox, blobs, trajectories, note: (line) => void this.#notes.push(line) },
        signal,
        connect: (spec) => charged(connect(spec, this.#command), till),
      });
      // It all comes before the work starts, so that a fault on the way can never become the job's result.
      await until(signal, receive(order.input, coordinatorOf(redis, this.#job, signal)));
      return { type: 'done', result: await work((result) => this.#keep(result)) };
    } catch (error) {
      if (this.#refusal) return { type: 'done', ...this.#refusal };
      if (signal.reason instanceof SpendingCapError || signal.reason instanceof QueueError)
        return this.#failure(signal.reason);
      return signal.aborted || error instanceof UnansweredError ? { type: 'stopped' } : this.#failure(error);
    }
  }

  #failure(error: unknown): Ending {
    const isOfRange = error instanceof InfrastructureError && !(error instanceof QueueError);
    const name = isOfRange ? 'InfrastructureError' : (error as Error).name;
    return { type: 'failed', name, message: messageOf(error), command: this.#command };
  }

  async #reply(id: string, ending: Ending, spent: Spent): Promise<void> {
    if (this.#terms?.state === 'committed') return;
    const { redis, outbox, name: worker } = this.#parts;
    const reply = {
      worker,
      isolation: isolationOf(this.#parts.sandbox),
      ending,
      isFinal: this.#refusal !== undefined,
      spent,
      notes: this.#notes,
      trajectories: [] as RunEvent[][],
    };
    if ((await storedBytes(this.#folder)) > QUEUE_LIMITS.replyBytes) {
      const limit = `${QUEUE_LIMITS.replyBytes / 2 ** 20} MiB`;
      reply.ending = this.#failure(
        new QueueError(`the trajectories of ${id} exceed ${limit}. Run it without --queue.`),
      );
    } else {
      const written = new Trajectories(this.#folder);
      for (const attempt of written.attempts(id)) {
        const events: RunEvent[] = [];
        for await (const event of written.read(id, attempt)) events.push(event);
        reply.trajectories.push(events);
      }
    }
    const { replies } = this.#keys;
    const packed = await packReply(reply);
    // Replies sort by Redis's clock, and the first result is the one that is committed.
    const [seconds, micros] = await redis.time();
    const field = `${seconds}.${String(micros).padStart(6, '0')} ${this.#id}`;
    await outbox.put(replies, field, packed);
  }
}
