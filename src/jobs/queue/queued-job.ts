import { setTimeout as sleep } from 'node:timers/promises';
import { InfrastructureError, InputError, present } from '../../domain/errors.js';
import { type Job, QueueError } from '../../domain/jobs.js';
import { FORMAT_VERSION } from '../../domain/names.js';
import { sha256 } from '../../hashing/content-id.js';
import { sourceOf } from '../../images/transfer.js';
import { ModelAccessError } from '../../model/model.js';
import { SpendingCapError } from '../../model/spending-cap.js';
import type { Origin, RegisteredKind } from '../../run/job-runner.js';
import { folderIdentity } from '../../workspace/folder-lock.js';
import { type HandedOutJob, handedOutJobs } from '../../workspace/handed-out-jobs.js';
import type { KeptRefusal } from '../kept-refusal.js';
import type { ClaimedJob } from '../runner.js';
import { answerAsks } from './asks.js';
import type { ChargeCollector } from './charge-collector.js';
import { answersOf } from './connection.js';
import {
  type Ending,
  keyOf,
  keysOf,
  type Order,
  QUEUE_LIMITS,
  readMessage,
  refusalKey,
  type Terms,
  unpackReply,
} from './protocol.js';
import type { QueueLink } from './queue-link.js';
import type { StoredReplies } from './stored-replies.js';

/** After Redis loses a job, its worker gets this long to say that it is still at work, or to repeat what it gave. */
const GRACE_MS = 2000;
const POLL_MS = 250;
/** Long enough for a worker with a second delivery of the job to read that it is over. */
const LAST_TERMS_SECONDS = 600;

/** The error that the job would have thrown here. Any other fault is the worker's own, and is not held against the job. */
function errorOf({ name, message }: Ending & { type: 'failed' }, worker: string): Error {
  if (name === 'InputError') return new InputError(message);
  if (name === 'InfrastructureError') return new InfrastructureError(message);
  if (name === 'SpendingCapError') return new SpendingCapError(message);
  return new (name === 'ModelAccessError' ? ModelAccessError : QueueError)(`on the worker ${worker}: ${message}`);
}

interface Coordinator {
  link: QueueLink;
  charges: ChargeCollector;
  storedReplies: StoredReplies;
  drain: AbortSignal | undefined;
}

/** One job, from handing it out to committing its result. Redis may lose any of it at any time. */
export class QueuedJob<Stored> {
  readonly #job: Job;
  readonly #kind: RegisteredKind;
  readonly #origin: Origin<unknown, Stored>;
  readonly #link: QueueLink;
  readonly #charges: ChargeCollector;
  readonly #storedReplies: StoredReplies;
  readonly #drain: AbortSignal | undefined;
  readonly #refusal: KeptRefusal;
  readonly #order: Order;
  readonly #key: string;
  readonly #keys: ReturnType<typeof keysOf>;
  readonly #name: string;
  /** What an earlier command handed out under that name, and never collected. */
  readonly #left: HandedOutJob | undefined;
  readonly #startedAt = performance.now();
  /** The deliveries whose replies were read, each with its reply's field. */
  readonly #ended = new Map<string, string>();

  constructor(
    { job, name, kind, origin, refusal }: ClaimedJob<Stored>,
    { link, charges, storedReplies, drain }: Coordinator,
  ) {
    const { id, round, input, spending } = job;
    if (Buffer.byteLength(JSON.stringify(input)) > QUEUE_LIMITS.inputBytes)
      throw new QueueError(
        `${id} is larger than the ${QUEUE_LIMITS.inputBytes / 2 ** 20} MiB that a queued job may be`,
      );
    this.#job = job;
    this.#kind = kind;
    this.#origin = origin;
    this.#link = link;
    this.#charges = charges;
    this.#storedReplies = storedReplies;
    this.#drain = drain;
    this.#refusal = refusal;
    this.#name = name;
    this.#left = handedOutJobs(origin.folder).find(name);
    const workspace = this.#left?.workspace ?? folderIdentity(origin.folder);
    const subject = job.subject && sha256(`${workspace} ${name}`);
    const billing = spending && {
      account: spending.account,
      model: job.subject?.model ?? '',
      group: job.outlay?.group ?? '',
    };
    const { isolation } = link.options;
    this.#order = { kind: job.kind, id, round, workspace, isolation, subject, billing, command: link.command, input };
    this.#key = keyOf(this.#order);
    this.#keys = keysOf(this.#key);
  }

  async perform(): Promise<Stored> {
    const { id: job, spending } = this.#job;
    using _charged = this.#charges.follow({
      job,
      capped: spending?.cap && spending.account,
      charge: this.#origin.charge,
    });
    // A worker needs the ledger's total before its first request.
    if (spending?.cap) await this.#charges.collect();
    if (this.#left) await this.#takeOver(this.#left);
    else this.#stopped?.throwIfAborted();
    if (this.#left?.key !== this.#key) await this.#remember();
    const result = await this.#result().catch(async (error: unknown) => {
      await this.#withdraw('stopped').catch(() => {});
      return this.#refusal.recoverFrom(error);
    });
    // The result leaves Redis only once it is on disk. If that is never reached, it expires there.
    const stored = await this.#origin.commit(result).catch(async (error: unknown) => {
      // A result that the workflow rejects would otherwise stop every later command too.
      if (error instanceof QueueError) await this.#link.send(this.#link.redis.del(this.#keys.replies)).catch(() => {});
      await this.#withdraw('stopped').catch(() => {});
      throw error;
    });
    await this.#forget();
    this.#storedReplies.add(this.#keys.replies, this.#ended.values());
    await this.#withdraw('committed').catch(() => {});
    return stored;
  }

  #remember(): Promise<void> {
    const place = {
      job: this.#job.id,
      queue: this.#link.address.shown,
      key: this.#key,
      workspace: this.#order.workspace,
    };
    return handedOutJobs(this.#origin.folder).put({ formatVersion: FORMAT_VERSION, id: this.#name, ...place });
  }

  #forget(): Promise<void> {
    return handedOutJobs(this.#origin.folder).remove(this.#name);
  }

  /**
   * A job that no worker has begun is withdrawn, since this command may have other settings for it. Another job of the
   * same subject is waited for, since it may yet be refused.
   */
  async #takeOver({ key }: HandedOutJob): Promise<void> {
    const link = this.#link;
    await link.send(link.queue.remove(key));
    if (key === this.#key) return;
    const { terms, working } = keysOf(key);
    await link.send(link.redis.del(terms));
    while (!this.#isSettled || (await link.send(link.redis.exists(working)))) {
      this.#stopped?.throwIfAborted();
      await sleep(POLL_MS);
    }
  }

  /** Whether workers have had time to repeat what Redis may have lost, during this command or before it. */
  get #isSettled(): boolean {
    const since = Math.max(this.#link.backAt, this.#left ? this.#startedAt : Number.NEGATIVE_INFINITY);
    return performance.now() >= since + GRACE_MS;
  }

  get #stopped(): AbortSignal | undefined {
    const { signal } = this.#origin.site;
    return this.#link.stopped ?? (signal.aborted ? signal : undefined);
  }

  async #result(): Promise<unknown> {
    const link = this.#link;
    const { redis } = link;
    using news = link.follow(this.#key);
    let handOutAt = 0;
    for (; ; await news.next()) {
      const stopped = this.#stopped;
      const isSettled = this.#isSettled;
      if (stopped || this.#refusal.exists) await this.#state('stopped');
      else if (isSettled) await this.#state('wanted');
      const { working, replies, asks } = this.#keys;
      const status = await link.send(answersOf(() => redis.multi().exists(working).hkeys(replies).hgetall(asks)));
      const [isWorkedOn, deliveries, asked] = status as [number, string[], Record<string, string>];
      await this.#lookForRefusal();
      this.#charges.throwIfBroken();

      for (const delivery of deliveries.sort()) {
        const taken = await this.#take(delivery);
        if (taken) return taken.result;
        handOutAt = 0;
      }
      if (isWorkedOn) {
        const { blobs, sandbox } = this.#origin.site.ranges ?? {};
        await link.send(
          answerAsks(redis, this.#key, asked, sourceOf(this.#job.input, { blobs, images: sandbox?.images })),
        );
      } else if (stopped && isSettled && !this.#refusal.exists) throw stopped.reason;
      else if (this.#drain?.aborted && !this.#refusal.exists) {
        if (await this.#takeBack()) throw this.#drain.reason;
        continue;
      }

      const isRefused = this.#refusal.exists;
      if (isWorkedOn || (!isRefused && (await this.#isQueued()))) handOutAt = performance.now() + GRACE_MS;
      else if (isSettled && this.#isSettled && performance.now() >= handOutAt) {
        if (isRefused) return this.#refusal.recover();
        await link.send(link.queue.add(this.#order.kind, this.#order, { jobId: this.#key }));
        handOutAt = performance.now() + GRACE_MS;
      }
    }
  }

  /** Takes a worker's place for a moment, so that none can begin the job just as it is called off. */
  async #takeBack(): Promise<boolean> {
    const link = this.#link;
    const { redis } = link;
    const { working, replies } = this.#keys;
    if (!this.#isSettled) return false;
    if (!(await link.send(redis.set(working, link.command, 'PX', GRACE_MS, 'NX')))) return false;
    const isUntouched = !(await link.send(redis.exists(replies)));
    if (isUntouched) await this.#state('stopped');
    await link.send(redis.del(working));
    return isUntouched;
  }

  /** A worker tells of a refusal at once, and apart from its reply, which may never arrive. */
  async #lookForRefusal(): Promise<void> {
    const { subject } = this.#order;
    if (!subject || this.#refusal.exists) return;
    const text = await this.#link.send(this.#link.redis.hget(refusalKey(subject), 'result'));
    if (text) this.#refusal.keep(readMessage(text, this.#kind.result, 'a refusal'), { lacksTrajectory: true });
  }

  async #isQueued(): Promise<boolean> {
    const { queue } = this.#link;
    const state = await this.#link.send(queue.getJobState(this.#key));
    if (state !== 'failed') return state !== 'unknown';
    const reason = (await this.#link.send(queue.getJob(this.#key)))?.failedReason ?? '';
    throw new QueueError(
      reason.includes('stalled')
        ? `${this.#job.id} lost its worker ${QUEUE_LIMITS.lostWorkers} times. Check the workers' memory and logs, and run the same command again.`
        : `a worker could not return ${this.#job.id}: ${reason}`,
    );
  }

  /** Stores a delivery's trajectories, and returns its result if it has one. */
  async #take(delivery: string): Promise<{ result: unknown } | undefined> {
    const link = this.#link;
    const [{ id }, kind] = [this.#job, this.#kind];
    const packed = await link.send(link.redis.hgetBuffer(this.#keys.replies, delivery));
    if (!packed) return undefined;
    const play = delivery.slice(delivery.indexOf(' ') + 1);
    this.#ended.set(play, delivery);
    const reply = await unpackReply(packed).catch(() => undefined);
    const parsed = reply?.ending.type === 'done' ? kind.result.safeParse(reply.ending.result) : undefined;
    const discard = (): Promise<number> => link.send(link.redis.hdel(this.#keys.replies, delivery));
    const lacksTrajectory = parsed && kind.withAttempt && reply?.trajectories.length === 0;
    if (!reply || parsed?.success === false || lacksTrajectory) {
      await discard();
      throw new QueueError(`a worker's reply for ${id} cannot be read. Run the same command again.`);
    }

    if (parsed && reply.isFinal && !this.#refusal.exists) this.#refusal.keep(parsed.data, { lacksTrajectory: true });
    // Its cost, and that of any worker that was lost over it, is booked before anything else of it is stored.
    if (this.#order.billing) await this.#charges.collect();
    if (reply.spent?.requests) this.#origin.charge?.(play, reply.spent);
    const stated = [reply.isolation, parsed && kind.isolationOf?.(parsed.data)];
    const other = parsed && stated.find((name) => name && name !== this.#order.isolation);
    if (other) {
      await discard();
      throw new QueueError(
        `the worker ${reply.worker} did ${id} under the isolation "${other}", not "${this.#order.isolation}", so its result was not stored`,
      );
    }
    let attempt = 0;
    for (const events of reply.trajectories) {
      using trajectory = present(this.#origin.site.ranges, 'a place for trajectories').trajectories.begin(id);
      for (const event of events) trajectory.append(event);
      ({ attempt } = trajectory);
    }
    for (const line of reply.notes) link.options.note(line);
    // Of two deliveries, the one that was refused stands.
    if (parsed && (reply.isFinal || !this.#refusal.exists)) {
      const result = kind.withAttempt?.(parsed.data, attempt) ?? parsed.data;
      if (reply.isFinal) this.#refusal.keep(result);
      return { result };
    }
    await discard();
    // What failed for an earlier command, such as a lower cap or a missing key, may work now.
    if (reply.ending.type === 'failed' && reply.ending.command === link.command)
      throw errorOf(reply.ending, reply.worker);
    return undefined;
  }

  async #state(state: Terms['state']): Promise<void> {
    const link = this.#link;
    const terms: Terms = { state, life: link.life, cap: this.#job.spending?.cap };
    const seconds = state === 'wanted' ? QUEUE_LIMITS.keptSeconds : LAST_TERMS_SECONDS;
    await link.send(link.redis.set(this.#keys.terms, JSON.stringify(terms), 'EX', seconds));
  }

  async #withdraw(state: 'stopped' | 'committed'): Promise<void> {
    const link = this.#link;
    await this.#state(state);
    if (state === 'committed') await link.send(link.redis.del(this.#keys.replies, this.#keys.asks));
    if (state === 'committed' && this.#order.subject && this.#refusal.exists) {
      const key = refusalKey(this.#order.subject);
      await link.send(
        answersOf(() => link.redis.multi().del(key).hset(key, { committed: 1 }).expire(key, LAST_TERMS_SECONDS)),
      );
    }
    await link.send(link.queue.remove(this.#key));
    if (state === 'stopped' && (await this.#isOver())) await this.#forget();
  }

  /** Whether nothing more can come of a withdrawn job. A worker claims a job before it reads its terms. */
  async #isOver(): Promise<boolean> {
    const link = this.#link;
    const { working, replies } = this.#keys;
    const answers = await link.send(answersOf(() => link.redis.multi().get(working).exists(replies)));
    const [delivery, hasReply] = answers as [string | null, number];
    await this.#lookForRefusal();
    await this.#charges.collect();
    return this.#isSettled && !hasReply && (delivery === null || this.#ended.has(delivery));
  }
}
