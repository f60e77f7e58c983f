import { runWorker } from '../jobs/worker/run-worker.js';
import { jobKinds } from './job-kinds.js';
import { cacheFolder, isolation } from './machine.js';
import { queueSettingsOf } from './parts.js';
import type { JobRequest } from './requests.js';
import type { Session } from './session.js';

interface WorkRequest extends JobRequest {
  queue: string;
  signal: AbortSignal;
  allowedUrls?: string[] | undefined;
  leaseSeconds?: number | undefined;
}

/** Takes jobs from a queue until the signal fires. It needs no workspace. */
export function work(
  session: Session,
  { queue, queueCa, jobs, signal, allowedUrls, leaseSeconds }: WorkRequest,
): Promise<void> {
  const { env } = session.surroundings;
  return runWorker(queueSettingsOf(session, queue, queueCa), {
    ...{ kinds: jobKinds, isolation, cacheFolder: cacheFolder(env), concurrency: jobs, env },
    ...{ allowedUrls, leaseSeconds, signal, note: session.note },
  });
}
