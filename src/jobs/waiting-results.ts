// What a killed command left on a queue is paid for, and may be a refusal, so that work is done nowhere else.

import { grouped } from '../domain/grouped.js';
import { QueueError } from '../domain/jobs.js';
import { counted } from '../text/printable.js';
import { handedOutJobs } from '../workspace/handed-out-jobs.js';
import { isSameQueue, queueAddress } from './queue/address.js';

/** It concerns one job alone, so the command's other jobs go on. */
export class WaitingResultError extends QueueError {
  constructor(queue: string) {
    super(
      `Results wait on the queue at ${queue}, so their jobs were not done again. Add "--queue ${queue}" to collect them. If that queue is gone for good, add "--abandon-queue ${queue}", and pay for them again.`,
    );
  }
}

/** `queue` is the one that this command uses, if any. */
export function expectNoneElsewhere(folder: string, name: string, queue: string | undefined): void {
  const left = handedOutJobs(folder).find(name);
  if (left && !(queue && isSameQueue(left.queue, queue))) throw new WaitingResultError(left.queue);
}

/** Forgets the jobs that were handed to a queue, and returns how many there were. */
export async function abandonQueue(folder: string, url: string): Promise<number> {
  const { shown } = queueAddress({ url });
  const jobs = handedOutJobs(folder);
  const left = [...jobs.all()].filter(({ queue }) => isSameQueue(queue, shown));
  for (const { id } of left) await jobs.remove(id);
  return left.length;
}

/** One line for each queue. A damaged record is named when its job is asked for. */
export function uncollectedJobs(folder: string): string[] {
  return [...grouped([...handedOutJobs(folder).all(() => {})], ({ queue }) => queue)].map(
    ([queue, jobs]) => `Another command handed ${counted(jobs.length, 'job')} to ${queue}, and has not collected them.`,
  );
}
