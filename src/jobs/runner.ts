// What the pool and the queue share: the order of work, its progress, and the claim on each job.
import { setMaxListeners } from 'node:events';
import type { Job } from '../domain/jobs.js';
import { SpendingCapError } from '../model/spending-cap.js';
import type { Batch, JobKinds, JobRunner, Origin, RegisteredKind } from '../run/job-runner.js';
import { whileLocked } from '../workspace/folder-lock.js';
import { refusalIdOf } from '../workspace/refusal-ledger.js';
import { KeptRefusal } from './kept-refusal.js';
import { startInTurn } from './start-in-turn.js';
import { expectNoneElsewhere, WaitingResultError } from './waiting-results.js';

/** A job that no other command on this machine is working on, or has stored. */
export interface ClaimedJob<Stored> {
  job: Job;
  /** What it is claimed under: its subject's id if it has one, and else its own. */
  name: string;
  kind: RegisteredKind;
  origin: Origin<unknown, Stored>;
  refusal: KeptRefusal;
}

interface RunnerParts extends Pick<JobRunner, 'downModels'> {
  kinds: JobKinds;
  /** The queue's URL as it is shown. The pool has none. */
  queue?: string;
  /** How many items may be under way. It may change as they run. */
  width(): number;
  /** The models whose jobs would only wait if they were started now. */
  heldModels?(): readonly string[];
  signal?: AbortSignal | undefined;
  /** Once it fires no more items or jobs start, and those under way finish. */
  drain?: AbortSignal | undefined;
  /** Has the job worked on, and commits its result. */
  carryOut<Stored>(claimed: ClaimedJob<Stored>): Promise<Stored>;
}

async function runAll<Item, Result>(
  items: readonly Item[],
  batch: Batch<Item, Result>,
  { width, heldModels, signal, drain }: RunnerParts,
  underWay: ReadonlyMap<Promise<unknown>, Job>,
): Promise<Result[]> {
  const { progress } = batch;
  const results: Result[] = [];
  const failures: unknown[] = [];
  let left = 0;
  let waiting: WaitingResultError | undefined;
  const start = async (item: Item, index: number): Promise<void> => {
    if (signal?.aborted) failures.push(signal.reason);
    if (drain?.aborted) left++;
    if (failures.length > 0 || drain?.aborted) return;
    try {
      const result = await batch.each(item);
      results[index] = result;
      const line = batch.lineOf(result, item);
      progress.advance(line ?? `${batch.nameOf(item)}: stopped`, line === undefined ? 'stopped' : 'done');
    } catch (error) {
      if (error instanceof WaitingResultError) {
        waiting = error;
        return progress.advance(`${batch.nameOf(item)}: waits on a queue`, 'stopped');
      }
      const isLeft = drain?.aborted && error === drain.reason;
      const state = isLeft || signal?.aborted || error instanceof SpendingCapError ? 'stopped' : 'failed';
      if (isLeft) left++;
      else {
        failures.push(error);
        batch.onFailure?.(error);
      }
      progress.advance(`${batch.nameOf(item)}: ${state}`, state);
    }
  };
  progress.begin(batch.title, items.length, batch.doneBefore);
  const isHeld = (model: string | undefined): boolean => {
    const asked = batch.modelOf ? [model] : [...underWay.values()].map(({ subject }) => subject?.model);
    return heldModels?.().some((held) => asked.includes(held)) ?? false;
  };
  await startInTurn(items, { width, laneOf: (item) => batch.modelOf?.(item), isHeld, start });
  // An item with several jobs ends as soon as one of them is turned away.
  if (left > 0 || waiting || failures.length > 0) await Promise.allSettled(underWay.keys());
  progress.end?.();
  if (failures.length > 0) throw failures[0];
  if (left > 0) {
    progress.note(`${batch.title}: ${left} of ${items.length} left to do.`);
    throw drain?.reason;
  }
  if (waiting) throw waiting;
  return results;
}

export function jobRunner(parts: RunnerParts): JobRunner {
  const { kinds, queue, signal, drain, carryOut } = parts;
  const underWay = new Map<Promise<unknown>, Job>();
  const unwanted = AbortSignal.any([signal, drain].filter((one) => one !== undefined));
  setMaxListeners(0, ...[unwanted, signal, drain].filter((one) => one !== undefined));
  return {
    isRemote: queue !== undefined,
    downModels: parts.downModels,
    runAll: (items, batch) => runAll(items, batch, parts, underWay),
    // It waits while another command on this machine has the same job, and takes that command's result if it stored
    // one. Jobs with the same subject take turns too, since the first may be refused.
    async perform(job, origin) {
      // Each request and command in flight listens for a stop, and Node warns of more than ten listeners.
      setMaxListeners(0, origin.site.signal);
      const kind = await kinds(job.kind);
      const name = job.subject ? refusalIdOf({ kind: job.kind, ...job.subject }) : job.id;
      const performed = whileLocked({ folder: origin.folder, name, signal: unwanted }, async () => {
        const stored = origin.committed();
        if (stored !== undefined) return stored;
        drain?.throwIfAborted();
        expectNoneElsewhere(origin.folder, name, queue);
        using refusal = new KeptRefusal(job, kind, origin.folder);
        return await carryOut({ job, name, kind, origin, refusal });
      });
      underWay.set(performed, job);
      return performed.finally(() => underWay.delete(performed));
    },
  };
}
