import { InputError } from '../domain/errors.js';
import { folderPace } from '../jobs/folder-pace.js';
import { localPool } from '../jobs/local-pool.js';
import { MeasuredWidth } from '../jobs/measured-width.js';
import type { QueueSettings } from '../jobs/queue/address.js';
import { abandonQueue, uncollectedJobs } from '../jobs/waiting-results.js';
import type { Connect, ModelSpecInput } from '../model/model-spec.js';
import type { SharedPace } from '../model/shared-pace.js';
import type { JobRunner } from '../run/job-runner.js';
import type { WorkflowParts } from '../run/workflow-parts.js';
import { counted } from '../text/printable.js';
import { jobKinds as kinds } from './job-kinds.js';
import { cacheFolder, demandOf, openImagesOnly, openSandbox } from './machine.js';
import type { JobRequest } from './requests.js';
import type { Session } from './session.js';

export function queueSettingsOf({ surroundings }: Session, url: string, caFile: string | undefined): QueueSettings {
  return { url, caFile, password: surroundings.env.RANGEFACTORY_QUEUE_PASSWORD };
}

/** What all commands on this machine keep their models' rate limits by. */
export const paceOf = ({ surroundings }: Session): SharedPace => folderPace(cacheFolder(surroundings.env));

/** The local pool, or the queue, whose code is loaded only when it is asked for. */
export async function openJobs(
  session: Session,
  { jobs: concurrency, queue, queueCa, queueWait: waitSeconds, abandonQueue: abandoned, drain, isolation }: JobRequest,
  signal: AbortSignal,
  localConcurrency?: number | MeasuredWidth,
): Promise<JobRunner & AsyncDisposable> {
  const { workspace } = session;
  const { folder } = workspace;
  // A dry run starts no job, and must not touch a queue.
  if (session.surroundings.dryRun) return { ...localPool(kinds, 1), async [Symbol.asyncDispose]() {} };
  if (abandoned !== undefined)
    session.note(`Gave up on ${counted(await abandonQueue(folder, abandoned), 'job')} of that queue.`);
  for (const line of uncollectedJobs(folder)) session.note(line);
  if (queue !== undefined) {
    const { queueRunner } = await import('../jobs/queue/queue-runner.js');
    const parts = {
      kinds,
      workspace,
      signal,
      drain,
      concurrency,
      waitSeconds,
      isolation: workspace.isolationFor(isolation),
      progress: session.surroundings.progress,
    };
    return queueRunner(queueSettingsOf(session, queue, queueCa), parts);
  }
  if (queueCa !== undefined || waitSeconds !== undefined)
    throw new InputError('--queue-ca and --queue-wait need --queue');
  return { ...localPool(kinds, concurrency ?? localConcurrency, signal, drain), async [Symbol.asyncDispose]() {} };
}

/** Aborts when `signal` does, until it is disposed of. */
function follower(signal: AbortSignal | undefined): AbortController & Disposable {
  const controller = new AbortController();
  const passOn = (): void => controller.abort(signal?.reason);
  if (signal?.aborted) passOn();
  signal?.addEventListener('abort', passOn);
  return Object.assign(controller, { [Symbol.dispose]: () => signal?.removeEventListener('abort', passOn) });
}

/** What a workflow that deploys is handed. `stop` and `drain` follow the request's signals, and it may abort them too. */
export async function openParts(
  session: Session,
  request: JobRequest,
  { connect }: { connect?: Connect | undefined } = {},
): Promise<WorkflowParts & AsyncDisposable & { stop: AbortController; drain: AbortController }> {
  const { workspace } = session;
  const { env, progress, adapters } = session.surroundings;
  const { signal } = request;
  signal?.throwIfAborted();
  if (request.queue !== undefined && adapters?.length)
    throw new InputError('a custom objective adapter cannot travel to a worker. Leave out the queue.');
  const isolation = workspace.isolationFor(request.isolation);
  const deploysHere = request.queue === undefined && !session.surroundings.dryRun;
  const sandbox = await (deploysHere ? openSandbox(workspace, env, isolation) : openImagesOnly(workspace, env));
  const width = deploysHere ? new MeasuredWidth(demandOf(isolation, env)) : undefined;
  const [stop, drain] = [follower(signal), follower(request.drain)];
  const jobs = await openJobs(session, { ...request, drain: drain.signal }, stop.signal, width);
  return {
    ...{ workspace, sandbox, isolation, adapters, jobs, progress, stop, drain, connect, signal: stop.signal },
    async [Symbol.asyncDispose]() {
      for (const controller of [stop, drain]) controller[Symbol.dispose]();
      await jobs[Symbol.asyncDispose]();
    },
  };
}

/** A missing key fails here, before anything is deployed. With a queue, only the workers need one. */
export async function openModels(
  session: Session,
  specs: readonly ModelSpecInput[],
  { queue }: JobRequest,
): Promise<Connect | undefined> {
  if (session.surroundings.dryRun) return undefined;
  if (queue !== undefined) {
    specs.forEach((await import('../model/check-settings.js')).checkQueuedModel);
    return undefined;
  }
  const { connector } = await import('../model/connect-model.js');
  const connect = connector({
    env: session.surroundings.env,
    onWarning: session.note,
    onAnswer: session.answered,
    pace: paceOf(session),
  });
  for (const spec of specs) connect(spec);
  return connect;
}
