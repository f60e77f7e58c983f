import type { Certificate } from '../../domain/certificate.js';
import { isFinalFailure } from '../../domain/finality.js';
import type { WorkflowParts } from '../../run/workflow-parts.js';
import { type ChainSample, certifyDrawn, fullSample, isEnvironmentValid, isSpoiled } from './drawn-chains.js';
import { type Rate, rateOf } from './rate.js';

/** Each rate is of all the chains but `spoiled`. `firstAttempt`, `afterRetry` and `neverAccepted` add up to `environmentValid`. */
export interface Attempts {
  environmentValid: Rate;
  firstAttempt: Rate;
  afterRetry: Rate;
  accepted: Rate;
  /** Those that the environment's checks alone would have let through. */
  neverAccepted: Rate;
  /** Those of `neverAccepted` that ended in a refusal, a block or an unknown stop reason, and so got no retry. */
  refused: number;
  /** Left out, since a fault of the machine or the provider kept them from a ruling. */
  spoiled: number;
}

/** A certificate that holds no count of attempts still says how often it was deployed, and which attempt succeeded. */
function wasRetried({ attempts, deployments, checks }: Certificate): boolean {
  if (attempts !== undefined) return attempts > 1;
  return deployments > 1 || checks.some(({ detail }) => /, in attempt [2-9]$/.test(detail));
}

export function attemptsOf(all: readonly Certificate[]): Attempts {
  const certificates = all.filter((one) => !isSpoiled(one));
  return {
    environmentValid: rateOf(certificates, isEnvironmentValid),
    firstAttempt: rateOf(certificates, (one) => !one.rejection && !wasRetried(one)),
    afterRetry: rateOf(certificates, (one) => !one.rejection && wasRetried(one)),
    accepted: rateOf(certificates, ({ rejection }) => !rejection),
    neverAccepted: rateOf(certificates, (one) => one.rejection !== undefined && isEnvironmentValid(one)),
    refused: certificates.filter(({ rejection }) => isFinalFailure(rejection)).length,
    spoiled: all.length - certificates.length,
  };
}

/** The paper's "Why is end-to-end validation necessary?", on the ablation's sample for `full`. */
export async function attempts(options: ChainSample, parts: WorkflowParts): Promise<Attempts> {
  return attemptsOf(await certifyDrawn(await fullSample(options, parts), parts, options.role));
}
