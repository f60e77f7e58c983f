import { once } from 'node:events';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'bullmq';
import { isolationOf } from '../../domain/isolation.js';
import { receiverFor } from '../../images/transfer.js';
import type { JobKinds } from '../../run/job-runner.js';
import type { Isolation } from '../../sandbox/contract.js';
import { blobFolder } from '../../workspace/blob-folder.js';
import { isAbandoned, ownedName } from '../../workspace/owner-tag.js';
import { folderPace } from '../folder-pace.js';
import type { MeasuredWidth } from '../measured-width.js';
import { type QueueSettings, queueAddress } from '../queue/address.js';
import { thisBuild } from '../queue/build.js';
import { connect, heartbeat, noteOutages, problemWith, until } from '../queue/connection.js';
import { announce, leave, type Member } from '../queue/presence.js';
import { PREFIX, QUEUE_LIMITS, queueName } from '../queue/protocol.js';
import { Room } from '../room.js';
import { Delivery, type WorkerParts } from './delivery.js';
import { KeyPolicy } from './key-policy.js';
import { Outbox } from './outbox.js';
import { redisPace } from './redis-pace.js';
import { RefusalOutbox } from './refusal-outbox.js';
import { workerModels } from './worker-models.js';

const ANNOUNCE_MS = 500;
const POLL_MS = 50;
const CLOSE_MS = 3000;

export interface WorkerOptions {
  kinds: JobKinds;
  isolation: Isolation;
  cacheFolder: string;
  /** Without a number, as many as the machine has room for. */
  concurrency?: number | MeasuredWidth | undefined;
  /** Where model keys are looked up. */
  env: Readonly<Record<string, string | undefined>>;
  /** See `KeyPolicy`. */
  allowedUrls?: readonly string[] | undefined;
  /** How long it may be silent before its jobs go to others. */
  leaseSeconds?: number | undefined;
  /** Once it aborts, the worker takes no more jobs, finishes those under way, and returns. */
  signal: AbortSignal;
  note(line: string): void;
}

/** A private folder for guides and trajectories. It goes with this worker, or after a kill with the next one's start. */
async function openScratch(cacheFolder: string): Promise<AsyncDisposable & { folder: string }> {
  const parent = join(cacheFolder, 'workers');
  const folder = join(parent, ownedName());
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of (await readdir(parent)).filter(isAbandoned)) await remove(join(parent, name));
  return { folder, [Symbol.asyncDispose]: () => remove(folder) };
}

async function resize(worker: Worker, room: Room): Promise<void> {
  const wasFull = room.jobs >= worker.concurrency;
  worker.concurrency = room.width();
  if (!wasFull || room.jobs >= worker.concurrency) return;
  // A full BullMQ worker looks at its concurrency again only when a job ends, or when it is resumed.
  await worker.pause(true);
  void worker.resume();
}

/** Takes jobs from a queue until it is stopped. A machine that cannot seal a range never joins. */
export async function runWorker(settings: QueueSettings, options: WorkerOptions): Promise<void> {
  const { cacheFolder, concurrency, env, allowedUrls = [], leaseSeconds = 30, signal, note } = options;
  const address = queueAddress(settings);
  const policy = new KeyPolicy(allowedUrls, env);
  const sandbox = await options.isolation.open(cacheFolder);
  await using scratch = await openScratch(cacheFolder);
  const redis = await connect(address);
  using _connection = { [Symbol.dispose]: () => redis.disconnect() };
  noteOutages(redis, address, note);

  const room = new Room(concurrency);
  const isolation = isolationOf(sandbox);
  let self: Member = {
    role: 'worker',
    isolation,
    name: `${hostname()}/${process.pid}`,
    build: thisBuild(),
    slots: room.width(),
  };
  const leaseMs = leaseSeconds * 1000;
  const blobs = blobFolder(join(scratch.folder, 'blobs'));
  const parts: WorkerParts = {
    name: self.name,
    redis,
    sandbox,
    blobs,
    kinds: options.kinds,
    receive: receiverFor({ blobs, images: sandbox.images }),
    scratchFolder: scratch.folder,
    refusals: new RefusalOutbox(redis, address, cacheFolder),
    outbox: new Outbox(redis),
    leaseMs,
    connect: workerModels(policy, note, folderPace(cacheFolder, redisPace(redis))),
    note,
  };
  let lastComplaint = '';
  const complain = (line: string): void => {
    if (line !== lastComplaint) note(line);
    lastComplaint = line;
  };
  const worker = new Worker(
    queueName(self.build, isolation),
    async ({ id = '', data }) => {
      using seat = room.enter();
      await new Delivery(id, { ...parts, connect: (...model) => seat.watch(parts.connect(...model)) }).carryOut(data);
    },
    {
      connection: redis,
      prefix: PREFIX,
      concurrency: self.slots,
      lockDuration: leaseMs,
      stalledInterval: Math.ceil(leaseMs / 2),
      maxStalledCount: QUEUE_LIMITS.lostWorkers - 1,
      runRetryDelay: 1000,
    },
  );
  // A lost lock or connection is an error too, but results do not depend on those.
  worker.on('error', (error) => {
    if (/^(NOPERM|OOM|MISCONF|READONLY)/.test(error.message)) complain(problemWith(address, error).message);
  });
  worker.on('failed', (job, error) => note(`${job?.id}: ${error.message}`));

  const beat = async (): Promise<void> => {
    await Promise.all([parts.refusals.send(), parts.outbox.send()]);
    try {
      const before = self;
      self = { ...self, slots: worker.concurrency, held: room.heldModels(), down: room.downModels() };
      const members = await announce(redis, self, leaseMs, before);
      const other = members.find(({ role, build }) => role === 'command' && build !== self.build);
      if (other)
        complain(`The command ${other.name} runs RangeFactory ${other.build}, so its jobs are not for this worker.`);
    } catch (error) {
      if (!signal.aborted) complain(problemWith(address, error).message);
    }
  };
  await until(signal, beat()).catch(() => {});
  const more = typeof concurrency === 'number' ? '' : ' It takes more while the machine has room.';
  note(
    `The worker ${self.name} takes ${self.slots} at a time from ${address.shown}, for RangeFactory ${self.build}.${more} Its isolation is ${isolation}.`,
  );
  const resizing = heartbeat(() => resize(worker, room), POLL_MS);
  const beats = heartbeat(beat, ANNOUNCE_MS);
  if (!signal.aborted) await once(signal, 'abort');
  await resizing.stop();

  // Closing waits for the jobs under way, and would wait for ever for a Redis that is gone.
  let isClosed = false;
  void worker.close().then(() => {
    isClosed = true;
  });
  for (let idleMs = 0; !isClosed && idleMs < CLOSE_MS; idleMs = room.jobs > 0 ? 0 : idleMs + POLL_MS)
    await sleep(POLL_MS);
  const left = beats.stop().then(() => leave(redis, self));
  if (isClosed) await until(AbortSignal.timeout(CLOSE_MS), left).catch(() => {});
  else for (const ending of [left, worker.disconnect()]) ending.catch(() => {});
}
