import type { Session } from '../../app/session.js';
import { work } from '../../app/work.js';
import { workerSignal } from '../interruption.js';
import { print } from '../output.js';
import type { JobOptions } from '../requests.js';

export async function run(
  session: Session,
  options: JobOptions & { queue: string; allowUrl?: string[]; lease?: number },
): Promise<void> {
  const { jobs, queue, queueCa, isolation, allowUrl: allowedUrls, lease: leaseSeconds } = options;
  await work(session, { jobs, queue, queueCa, isolation, signal: workerSignal(), allowedUrls, leaseSeconds });
  print(options, { stopped: true }, () => ['The worker has stopped.']);
}
