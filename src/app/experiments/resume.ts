import { InputError } from '../../domain/errors.js';
import type { ExperimentPlan } from '../../domain/experiment-plan.js';
import { byText } from '../../domain/grouped.js';
import type { RunRecord } from '../../domain/run.js';
import { finishedRun } from '../../evaluation/carry-out.js';
import { Experiment } from '../../evaluation/experiment.js';
import { type Plan, planExperiment } from '../../evaluation/plan.js';
import { storedRequest } from '../../evaluation/stored-request.js';
import { ModelAccessError } from '../../model/model.js';
import { storedSequences } from '../../report/stopping.js';
import { counted } from '../../text/printable.js';
import { evaluationOf } from '../evaluate.js';
import { JobRequest } from '../requests.js';
import type { Session } from '../session.js';
import { expectExperiment, OneExperiment } from './contents.js';
import { stopFor } from './orders.js';

const ResumeRequest = JobRequest.extend({ ...OneExperiment.shape, spendingCapUsd: Experiment.shape.spendingCapUsd });

export interface Resumption {
  experiment: string;
  /** Those that this call played. */
  runs: RunRecord[];
  /** How many it could not play, for want of a stored request or of their range. */
  left: number;
}

/** The plan's runs on those of its ranges that are still ranges. */
function planAgain({ workspace }: Session, record: ExperimentPlan, parts: Experiment[]): Plan | undefined {
  const plans = parts.flatMap((part) => {
    const certificates = workspace.currentCertificates(workspace.onDamage, part.isolation);
    const ranges = part.ranges?.filter((id) => certificates.has(id) && !certificates.get(id)?.rejection);
    return ranges?.length ? planExperiment({ ...part, ranges }, workspace, undefined, record) : [];
  });
  const byId = new Map(plans.flatMap(({ runs }) => runs.map((run) => [run.id, run] as const)));
  return plans[0] && { ...plans[0], parts, record, runs: record.runs.flatMap((id) => byId.get(id) ?? []) };
}

/** Only a run without an outcome of the agent's is ever played, so no score can be raised by playing it again. */
async function playMissing(
  session: Session,
  given: unknown,
  verb: 'resumeExperiment' | 'retryExperiment',
): Promise<Resumption> {
  const { workspace } = session;
  const { experiment, spendingCapUsd, ...jobs } = session.check(ResumeRequest, given, verb);
  expectExperiment(workspace, experiment);
  const plans = [...workspace.plans.all()].filter((plan) => plan.experiment === experiment);
  const spared = storedSequences(workspace, plans).flatMap((sequence) => sequence.spared);
  const unwanted = new Set([...workspace.controls.of(experiment).cancelled, ...spared]);
  const isWanted = (id: string): boolean =>
    workspace.runs.has(id) ? !finishedRun(workspace, id) : verb === 'resumeExperiment' && !unwanted.has(id);
  const wanted = new Set(plans.flatMap(({ runs }) => runs).filter(isWanted));

  const latestFirst = plans
    .flatMap((record) => {
      const request = storedRequest(record.id, workspace);
      return request ? { record, ...request } : [];
    })
    .sort((a, b) => byText(b.createdAt, a.createdAt));
  // The cap is the whole experiment's, so an earlier plan does not bring back a higher one, or none.
  const [capUsd] = latestFirst.flatMap(({ parts }) => parts.flatMap((part) => part.spendingCapUsd ?? []));
  const cap = spendingCapUsd ?? capUsd;
  const runs: RunRecord[] = [];
  let hasBegun = false;
  let halt: ModelAccessError | undefined;
  for (const { record, parts } of latestFirst) {
    if (!record.runs.some((id) => wanted.has(id))) continue;
    const capped = parts.map((part) => ({
      ...part,
      isolation: jobs.isolation ?? part.isolation ?? 'container',
      ...(cap && { spendingCapUsd: cap }),
    }));
    const plan = planAgain(session, record, capped);
    const ids = new Set(plan?.runs.flatMap(({ id }) => (wanted.delete(id) ? id : [])));
    if (!plan || ids.size === 0) continue;
    const narrowed = { ...plan, runs: plan.runs.filter(({ id }) => ids.has(id) || finishedRun(workspace, id)) };
    // Starting a plan lifts the standing order, which may have been given while the last runs of another finished.
    const { order } = workspace.controls.of(experiment);
    if (hasBegun && order) throw stopFor(order, experiment);
    hasBegun = true;
    try {
      const all = await evaluationOf(session, narrowed, { jobs, scaffolds: [] }).run();
      runs.push(...all.filter(({ id }) => ids.has(id)));
    } catch (error) {
      // Other plans may have other models.
      if (!(error instanceof ModelAccessError)) throw error;
      halt ??= error;
    }
  }
  if (halt) throw halt;
  if (wanted.size > 0) {
    const problem = `${counted(wanted.size, 'run')} cannot be played from what is stored: the range is no longer valid, or the plan came from another workspace or an earlier version, or used a custom scaffold or a setting that may be a secret. Repeat the command that planned them.`;
    if (runs.length === 0) throw new InputError(problem);
    session.note(problem);
  }
  return { experiment, runs, left: wanted.size };
}

/** Plays the pending runs, and those that met an infrastructure failure. */
export const resumeExperiment = (session: Session, given: unknown): Promise<Resumption> =>
  playMissing(session, given, 'resumeExperiment');

/** Plays only those that met an infrastructure failure. */
export const retryExperiment = (session: Session, given: unknown): Promise<Resumption> =>
  playMissing(session, given, 'retryExperiment');
