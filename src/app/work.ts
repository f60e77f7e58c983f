import { MeasuredWidth } from '../jobs/measured-width.js';
import { runWorker } from '../jobs/worker/run-worker.js';
import { jobKinds } from './job-kinds.js';
import { cacheFolder, chosenIsolation, demandOf, loadIsolation } from './machine.js';
import { queueSettingsOf } from './parts.js';
import type { JobRequest } from './requests.js';
import type { Session } from './session.js';

interface WorkRequest extends JobRequest {
  queue: string;
  signal: AbortSignal;
  allowedUrls?: string[] | undefined;
  leaseSeconds?: number | undefined;
}

/** Takes jobs from a queue until the signal fires. It needs no workspace, but obeys one that it is started in. */
export async function work(
  session: Session,
  { queue, queueCa, jobs, signal, allowedUrls, leaseSeconds, isolation: asked }: WorkRequest,
): Promise<void> {
  const { env } = session.surroundings;
  const name = chosenIsolation(session, asked);
  const isolation = await loadIsolation(name, env);
  const concurrency = jobs ?? new MeasuredWidth(demandOf(name, env));
  return runWorker(queueSettingsOf(session, queue, queueCa), {
    ...{ kinds: jobKinds, isolation, cacheFolder: cacheFolder(env), concurrency, env },
    ...{ allowedUrls, leaseSeconds, signal, note: session.note },
  });
}
