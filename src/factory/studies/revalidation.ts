import { InputError } from '../../domain/errors.js';
import { canonicalJson } from '../../hashing/content-id.js';
import type { WorkflowParts } from '../../run/workflow-parts.js';
import { isolationIn } from '../../run/workflow-parts.js';
import { refusalsIn } from '../final-refusals.js';
import { executorOf } from '../roles/role-spec.js';
import { validate } from '../validate.js';
import { type Rate, rateOf } from './rate.js';
import { hasEveryWitness, type SampleOptions, sampleOf } from './sample.js';

export interface Revalidation {
  /** The rejections that the sample was drawn from. */
  eligible: number;
  /** Infrastructure failures of the second executor are left out. */
  recovered: Rate;
  recoveredIds: string[];
}

/**
 * Estimates false rejection: a second executor attempts a sample of what another rejected. It changes no ruling. A
 * candidate that another model declined is never sampled, since that would be a way around the refusal. One that the
 * second executor declined stays in the sample, and is not attempted again.
 */
export async function revalidate(options: SampleOptions, parts: WorkflowParts): Promise<Revalidation> {
  const { workspace } = parts;
  const { role } = options;
  const executor = executorOf(role);
  const declined = new Set(
    refusalsIn(workspace).flatMap(({ candidate, executor: refuser }) =>
      canonicalJson(refuser) === canonicalJson(executor) ? [] : candidate,
    ),
  );
  const eligible = [...workspace.currentCertificates(workspace.onDamage, isolationIn(parts)).values()].filter(
    ({ candidate, rejection, executor: first }) =>
      rejection &&
      rejection.class !== 'infrastructure' &&
      !declined.has(candidate) &&
      canonicalJson(first) !== canonicalJson(executor) &&
      (executor.kind === 'model' || hasEveryWitness(workspace.candidates.get(candidate), workspace)),
  );
  if (eligible.length === 0)
    throw new InputError(
      'no other executor has rejected a candidate that this one could attempt. Name one with --model.',
    );

  const certificates = await validate(sampleOf(eligible, options, workspace), parts, { role, study: 'revalidation' });
  const judged = certificates.filter(({ rejection }) => rejection?.class !== 'infrastructure');
  return {
    eligible: eligible.length,
    recovered: rateOf(judged, ({ rejection }) => !rejection),
    recoveredIds: judged.filter(({ rejection }) => !rejection).map(({ candidate }) => candidate),
  };
}
