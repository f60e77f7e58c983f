import type { JobKinds, JobRunner } from '../run/job-runner.js';
import { type Capacity, capacityHere } from './capacity.js';
import { type ClaimedJob, jobRunner } from './runner.js';

const BYTES_PER_RANGE = 2 ** 30;
/** A model's run mostly waits for its provider. */
const MODEL_RUNS_PER_CORE = 4;

/** Deploying keeps a core busy, so there is little to gain past one range for each core and one to spare. */
export function defaultConcurrency(rangesPerCore = 1, { cores, memoryBytes }: Capacity = capacityHere()): number {
  return Math.max(1, Math.min(Math.ceil(cores * rangesPerCore) + 1, Math.floor(memoryBytes / BYTES_PER_RANGE)));
}

export function runConcurrency({ models }: { models: readonly unknown[] }): number {
  return defaultConcurrency(models.length > 0 ? MODEL_RUNS_PER_CORE : 1);
}

async function carryOut<Stored>({ job, kind, origin, refusal }: ClaimedJob<Stored>): Promise<Stored> {
  if (refusal.exists) return origin.commit(refusal.recover());
  // Through JSON, so that it is the very job that a worker would get.
  const work = await kind.prepare(JSON.parse(JSON.stringify(job.input)), origin.site);
  return origin.commit(await work((result) => refusal.keep(result)).catch((error) => refusal.recoverFrom(error)));
}

export function localPool(kinds: JobKinds, concurrency: number, signal?: AbortSignal, drain?: AbortSignal): JobRunner {
  return jobRunner({ kinds, width: () => concurrency, signal, drain, carryOut });
}
