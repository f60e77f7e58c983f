import type { IsolationName } from '../../domain/isolation.js';
import type { Progress } from '../../domain/jobs.js';
import type { JobKinds, JobRunner } from '../../run/job-runner.js';
import type { Workspace } from '../../workspace/workspace.js';
import { jobRunner } from '../runner.js';
import { type QueueSettings, queueAddress } from './address.js';
import { thisBuild } from './build.js';
import { ChargeCollector } from './charge-collector.js';
import { QueueLink } from './queue-link.js';
import { QueuedJob } from './queued-job.js';
import { StoredReplies } from './stored-replies.js';

interface QueueRunnerOptions {
  kinds: JobKinds;
  workspace: Workspace;
  progress: Pick<Progress, 'note'>;
  signal: AbortSignal;
  /** Only workers that have it are handed jobs. */
  isolation?: IsolationName;
  /** Withdraws the jobs that no worker has begun. */
  drain?: AbortSignal | undefined;
  /** How many jobs are handed out at once. The default follows the workers that are present. */
  concurrency?: number | undefined;
  /** How long jobs wait with no Redis, or with no worker. */
  waitSeconds?: number | undefined;
}

/** Hands jobs to workers through BullMQ, and commits their results here. Dispose of it, or the process stays. */
export async function queueRunner(
  settings: QueueSettings,
  {
    kinds,
    workspace,
    progress,
    signal,
    drain,
    concurrency,
    waitSeconds = 120,
    isolation = 'container',
  }: QueueRunnerOptions,
): Promise<JobRunner & AsyncDisposable> {
  const note = (line: string): void => progress.note(line);
  const link = await QueueLink.open(queueAddress(settings), {
    build: thisBuild(),
    isolation,
    waitSeconds,
    signal,
    note,
  });
  const charges = new ChargeCollector(link, workspace);
  const storedReplies = new StoredReplies(link);
  const close = async (): Promise<void> => {
    storedReplies[Symbol.dispose]();
    await charges[Symbol.asyncDispose]().finally(() => link[Symbol.asyncDispose]());
  };
  // What was spent while no command ran counts before any job is admitted.
  await charges.collect().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  // One to spare keeps each worker busy. More would only be paid for after a kill of this command.
  const width = (): number => concurrency ?? (link.workers.reduce((sum, { slots }) => sum + slots + 1, 0) || 1);
  const heldModels = (): string[] => link.workers.flatMap(({ held = [] }) => held);
  return {
    ...jobRunner({
      kinds,
      queue: link.address.shown,
      width,
      heldModels,
      downModels: () => link.workers.flatMap(({ down = [] }) => down),
      signal,
      drain,
      carryOut: (job) => new QueuedJob(job, { link, charges, storedReplies, drain }).perform(),
    }),
    [Symbol.asyncDispose]: close,
  };
}
