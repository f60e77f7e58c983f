import { z } from 'zod';
import { Atom, ImageLock } from '../domain/atom.js';
import { Candidate } from '../domain/candidate.js';
import { Certificate } from '../domain/certificate.js';
import { designOf } from '../domain/design.js';
import { isolationOf } from '../domain/isolation.js';
import type { Job, JobKind, KeepRefusal } from '../domain/jobs.js';
import { Name, RecordId } from '../domain/names.js';
import { isFinished, RunRecord, RunSettings } from '../domain/run.js';
import { BASE_IMAGE } from '../domain/service.js';
import type { Actor } from '../run/actor.js';
import { type Attempt, attemptRun, startEventOf } from '../run/attempt.js';
import type { Origin, RangeSite } from '../run/job-runner.js';
import { siteOf, type WorkflowParts } from '../run/workflow-parts.js';
import type { Workspace } from '../workspace/workspace.js';
import { ActorSpec } from './arm-actor.js';
import { runRecordOf, succeeding } from './run-record.js';
import type { Range } from './select-ranges.js';

export const MAX_ATTEMPTS = 3;

export interface RunJob {
  id: string;
  settings: RunSettings;
  range: Range;
  /** A guest has none. */
  actorSpec?: ActorSpec;
  workstationImage?: string | undefined;
  maxAttempts?: number;
}

const RunInput = z.strictObject({
  id: RecordId,
  settings: RunSettings,
  candidate: Candidate,
  atomsBySlot: z.array(z.tuple([Name, Atom])),
  certificate: Certificate,
  images: ImageLock,
  workstationImage: z.string().optional(),
  actorSpec: ActorSpec.optional(),
  earlierFailures: z.int().min(0),
  maxAttempts: z.int().min(1).max(MAX_ATTEMPTS),
});
type RunInput = z.infer<typeof RunInput>;
type RunTools = RangeSite & { actor: Actor; signal: AbortSignal };

export const RUN_JOB: JobKind<RunInput, RunRecord, RunTools> = {
  name: 'run',
  input: RunInput,
  result: RunRecord,
  work: attemptUntilOutcome,
  isolationOf,
  withAttempt: (record, attempt) => ({ ...record, attempt }),
};

/** One that is set aside is not run again either, even after an infrastructure failure. */
export function finishedRun(workspace: Workspace, id: string): RunRecord | undefined {
  const record = workspace.runs.find(id);
  return record && (isFinished(record) || workspace.setAside.has(record)) ? record : undefined;
}

/** Attempts a run, each time on a fresh deployment, and returns the record of the last attempt. */
async function attemptUntilOutcome(input: RunInput, tools: RunTools, keep: KeepRefusal<RunRecord>): Promise<RunRecord> {
  const { id, settings, candidate, certificate, images, workstationImage, earlierFailures, maxAttempts } = input;
  const { actor, signal, sandbox, trajectories } = tools;
  const bound = { candidate, atoms: new Map(input.atomsBySlot) };
  let failed: RunRecord | undefined;
  for (let failures = 0; ; failures++) {
    signal.throwIfAborted();
    using trajectory = trajectories.begin(id);
    const identity = {
      id,
      attempt: trajectory.attempt,
      settings,
      actor: actor.kind,
      infrastructureFailures: earlierFailures + failures,
      images,
      enforcement: sandbox.enforcement,
    };
    const recordOf = (attempt: Attempt): RunRecord =>
      succeeding(failed, runRecordOf(identity, { bound, certificate }, attempt));
    const deployment = { design: designOf(bound), images, workstationImage };
    const onFinal = (reached: Attempt): void => keep(recordOf(reached));
    const attempt = await attemptRun(
      { id, settings, ...deployment, actor, signal, append: trajectory.append, onFinal },
      tools,
    );
    if (isFinished(attempt) || attempt.wasRejected || failures + 1 >= maxAttempts) return recordOf(attempt);
    failed = recordOf(attempt);
    tools.note(`${id} starts again: ${attempt.reason}`);
  }
}

/** The job that does a run and commits one attempt. If another command was first, its record stands. */
export async function jobFor(
  { id, settings, range, actorSpec, workstationImage, maxAttempts = MAX_ATTEMPTS }: RunJob,
  parts: Omit<WorkflowParts, 'jobs'>,
): Promise<{ job: Job<RunInput> } & Origin<RunRecord, RunRecord>> {
  const { workspace, sandbox } = parts;
  const { candidate, certificate } = range;
  const atomsBySlot = [...workspace.bind(candidate).atoms];
  // A new cache gets its base image here. The range still runs on the digests that its certificate names.
  await sandbox.images.resolve(BASE_IMAGE);
  const images = { ...certificate.images };
  if (workstationImage) images[workstationImage] ??= await sandbox.images.resolve(workstationImage);
  const earlier = workspace.runs.find(id);
  const failed = earlier?.outcome === 'infrastructure' ? earlier : undefined;
  const earlierFailures = failed ? failed.infrastructureFailures + 1 : 0;
  const deployment = { candidate, atomsBySlot, certificate, images, workstationImage };
  const subject = settings.model === undefined ? undefined : { model: settings.model, about: id };
  const input = { id, settings, ...deployment, actorSpec, earlierFailures, maxAttempts };
  return {
    job: { kind: RUN_JOB.name, id, round: earlierFailures, subject, input },
    folder: workspace.folder,
    site: siteOf(parts),
    committed: () => finishedRun(workspace, id),
    async commit(record) {
      const run = succeeding(failed, { ...record, id, settings });
      if (subject && workspace.refusals.find({ kind: RUN_JOB.name, ...subject })) {
        const end = { type: 'end', turn: run.turns, outcome: run.outcome, reason: run.reason } as const;
        await workspace.trajectories.complete(id, run.attempt, { start: startEventOf(run), end });
      }
      if (!(await workspace.runs.commit(run)))
        await workspace.runs.update(id, (stored) => (stored && isFinished(stored) ? stored : run));
      return workspace.runs.get(id);
    },
  };
}

/** Does a guest's run in this process, where the guest is. Its id is never used again, so no refusal needs keeping. */
export async function carryOut(
  { actor, signal, ...run }: RunJob & Pick<RunTools, 'actor' | 'signal'>,
  parts: Omit<WorkflowParts, 'jobs'>,
): Promise<RunRecord> {
  const { job, commit } = await jobFor(run, parts);
  return commit(await attemptUntilOutcome(job.input, { ...siteOf(parts).ranges, actor, signal }, () => {}));
}
