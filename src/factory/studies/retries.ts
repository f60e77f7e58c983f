import type { Certificate } from '../../domain/certificate.js';
import { InputError } from '../../domain/errors.js';
import { isFinalFailure } from '../../domain/finality.js';
import { contentId } from '../../hashing/content-id.js';
import { statedSettings } from '../../model/model-spec.js';
import { inTurn } from '../../run/dry-run.js';
import type { WorkflowParts } from '../../run/workflow-parts.js';
import type { Interval } from '../../stats/interval.js';
import { mcnemarExact } from '../../stats/paired-difference.js';
import { validate } from '../validate.js';
import { type ChainSample, fullSample } from './drawn-chains.js';
import { differenceOf, type Rate, rateOf } from './rate.js';

export interface RetryArm {
  firstAttempt: Rate;
  /** Of the first attempts whose failure the Diagnoser put down to execution. Only those are retried. */
  recovered: Rate;
}

export interface Retries {
  chains: number;
  retryTurns: number;
  /** Chains that met one of these in either arm are left out of both. `refused` covers blocks and unknown stops. */
  leftOut: { refused: number; infrastructure: number };
  unguided: RetryArm;
  guided: RetryArm;
  /** Guided less unguided, in the share recovered. Null unless both arms retried something. */
  difference: (Interval & { estimate: number }) | null;
  /** The chains that were retried in both arms, with the exact sign test on those that only one recovered. */
  paired: { chains: number; onlyGuided: number; onlyUnguided: number; p: number };
}

const isComplete = ({ checks }: Certificate): boolean =>
  checks.some(({ name, status }) => name === 'witness' && status === 'pass');
const wasRetried = ({ attempts = 0 }: Certificate): boolean => attempts > 1;

/** Takes each arm's certificates, of the same chains. */
export function retriesOf(
  guided: readonly Certificate[],
  unguided: readonly Certificate[],
): Omit<Retries, 'retryTurns'> {
  const chainsWhere = (holds: (certificate: Certificate) => boolean): Set<string> =>
    new Set([...guided, ...unguided].filter(holds).map(({ candidate }) => candidate));
  const refused = chainsWhere(({ rejection }) => isFinalFailure(rejection));
  const spoiled = chainsWhere(
    ({ candidate, rejection }) => rejection?.class === 'infrastructure' && !refused.has(candidate),
  );
  const counted = (arm: readonly Certificate[]): Certificate[] =>
    arm.filter(({ candidate }) => !refused.has(candidate) && !spoiled.has(candidate));
  const armOf = (arm: readonly Certificate[]): RetryArm => ({
    firstAttempt: rateOf(counted(arm), (one) => isComplete(one) && !wasRetried(one)),
    recovered: rateOf(counted(arm).filter(wasRetried), isComplete),
  });
  const arms = { unguided: armOf(unguided), guided: armOf(guided) };

  const controls = new Map(unguided.filter(wasRetried).map((one) => [one.candidate, isComplete(one)]));
  const both = counted(guided).filter((one) => wasRetried(one) && controls.has(one.candidate));
  const onlyGuided = both.filter((one) => isComplete(one) && !controls.get(one.candidate)).length;
  const onlyUnguided = both.filter((one) => !isComplete(one) && controls.get(one.candidate)).length;
  return {
    chains: guided.length,
    leftOut: { refused: refused.size, infrastructure: spoiled.size },
    ...arms,
    difference: differenceOf(arms.guided.recovered, arms.unguided.recovered),
    paired: { chains: both.length, onlyGuided, onlyUnguided, p: mcnemarExact(onlyGuided, onlyUnguided) },
  };
}

/**
 * The paper's control for the Diagnoser's advice. A live range cannot be copied, so each arm makes its own first attempt
 * at every chain. Both are diagnosed alike, and they differ only in whether the retry is told the diagnosis. `validate`
 * keeps a refusal in the first arm from being asked again in the second.
 */
export async function retries(options: ChainSample & { retryTurns: number }, parts: WorkflowParts): Promise<Retries> {
  const { role, retryTurns: turns } = options;
  if (!role) throw new InputError('a witness takes no advice, so this study needs a model. Name one with --model.');
  const sample = await fullSample(options, parts);
  const arm = (guided: boolean): Promise<Certificate[]> => {
    const retry = { guided, turns };
    // A study that is resumed with other budgets or settings must not set one arm's old rulings beside the other's new.
    const study = contentId('retries', { retry, budgets: role.budgets, settings: statedSettings(role.model) });
    return validate(sample, parts, { role: { ...role, retry }, study });
  };
  const [guided, unguided] = await inTurn(
    () => arm(true),
    () => arm(false),
  );
  return { ...retriesOf(guided, unguided), retryTurns: turns };
}
