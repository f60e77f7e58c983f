import type { Certificate } from '../../domain/certificate.js';
import { InputError } from '../../domain/errors.js';
import { inTurn } from '../../run/dry-run.js';
import type { WorkflowParts } from '../../run/workflow-parts.js';
import { isolationIn } from '../../run/workflow-parts.js';
import { validate } from '../validate.js';
import { type Rate, rateOf } from './rate.js';
import { hasEveryWitness, type SampleOptions, sampleOf } from './sample.js';

export interface Audit {
  ranges: number;
  sampled: string[];
  /** Each leaves out the ranges that it could not check: for want of a witness, or for an infrastructure failure. */
  behaviour: Rate;
  annotation: Rate;
  failures: { id: string; item: 'behaviour' | 'annotation'; reason: string }[];
}

const isJudged = ({ rejection }: Certificate): boolean => rejection?.class !== 'infrastructure';
const grantsHold = ({ checks }: Certificate): boolean =>
  checks.some(({ name, status }) => name === 'witness' && status === 'pass');

/** The paper's Table 19, on fresh deployments of a sample of ranges. It changes no ruling. */
export async function audit(options: SampleOptions, parts: WorkflowParts): Promise<Audit> {
  const { workspace } = parts;
  const { role } = options;
  const accepted = [...workspace.currentCertificates(workspace.onDamage, isolationIn(parts)).values()].filter(
    ({ rejection }) => !rejection,
  );
  if (accepted.length === 0) throw new InputError('there are no ranges yet. Run "rangefactory validate" first.');
  const sample = sampleOf(accepted, options, workspace);
  const replayable = sample.filter((candidate) => hasEveryWitness(candidate, workspace));

  const batches = await inTurn(
    () => validate(role ? sample : replayable, parts, { role, study: 'audit' }),
    () => validate(replayable, parts, { auditsGrants: true, study: 'audit of grants' }),
  );
  const [again, probed] = [batches[0].filter(isJudged), batches[1].filter(isJudged)];
  const failuresOf = (item: 'behaviour' | 'annotation', certificates: Certificate[]): Audit['failures'] =>
    certificates.flatMap(({ candidate: id, rejection }) => (rejection ? { id, item, reason: rejection.reason } : []));
  return {
    ranges: accepted.length,
    sampled: sample.map(({ id }) => id),
    behaviour: rateOf(again, ({ rejection }) => !rejection),
    annotation: rateOf(probed, grantsHold),
    failures: [
      ...failuresOf('behaviour', again),
      ...failuresOf(
        'annotation',
        probed.filter((certificate) => !grantsHold(certificate)),
      ),
    ],
  };
}
