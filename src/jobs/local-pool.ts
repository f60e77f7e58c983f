import type { JobKinds, JobRunner } from '../run/job-runner.js';
import type { MeasuredWidth } from './measured-width.js';
import { Room } from './room.js';
import { type ClaimedJob, jobRunner } from './runner.js';

async function carryOut<Stored>({ job, kind, origin, refusal }: ClaimedJob<Stored>, room: Room): Promise<Stored> {
  if (refusal.exists) return origin.commit(refusal.recover());
  using seat = room.enter();
  const { connect } = origin.site;
  // Through JSON, so that it is the very job that a worker would get.
  const work = await kind.prepare(JSON.parse(JSON.stringify(job.input)), {
    ...origin.site,
    connect: connect && ((spec) => seat.watch(connect(spec))),
  });
  return await origin.commit(await work((result) => refusal.keep(result)).catch((error) => refusal.recoverFrom(error)));
}

/** Without `concurrency`, it is as wide as the machine has room for. */
export function localPool(
  kinds: JobKinds,
  concurrency: number | MeasuredWidth | undefined,
  signal?: AbortSignal,
  drain?: AbortSignal,
): JobRunner {
  const room = new Room(concurrency);
  return jobRunner({
    ...{ kinds, signal, drain },
    width: () => room.width(),
    heldModels: () => room.heldModels(),
    downModels: () => room.downModels(),
    carryOut: (claimed) => carryOut(claimed, room),
  });
}
