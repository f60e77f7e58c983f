import { type Check, type CheckName, REQUIRED_CHECKS, type Rejection } from '../domain/certificate.js';
import { type Finality, isFinalFailure } from '../domain/finality.js';
import type { Scenario } from '../domain/template.js';

/** Why a guided model stopped, after its own retries. */
export type Diagnosis = Pick<Rejection, 'class' | keyof Finality>;

/** What one deployment showed. `fault` is an infrastructure failure that cut it short. */
export interface Trial {
  checks: Check[];
  slot?: string | undefined;
  fault?: string;
  /** The fault is a request that the provider turned down, and would turn down again. */
  wasRejected?: boolean;
  diagnosis?: Diagnosis;
  attempts?: number;
}

export const MAX_TRIALS = 3;

const CLASS_OF: Record<CheckName, Rejection['class']> = {
  ready: 'infrastructure',
  sealed: 'infrastructure',
  policy: 'infrastructure',
  'no-leak': 'composition',
  'targets-blend-in': 'composition',
  'idle-scores-zero': 'composition',
  witness: 'execution',
  'every-hop-needed': 'composition',
  'twins-hold': 'composition',
  'ordinary-requests': 'composition',
  'witness-blocked': 'composition',
};

function rejectionOf({ checks, slot, fault }: Trial, scenario: Scenario): Rejection | undefined {
  const at = slot ? { slot } : {};
  if (fault) return { class: 'infrastructure', reason: fault };
  const failed = checks.find(({ status }) => status === 'fail');
  if (failed) return { class: CLASS_OF[failed.name], reason: `${failed.name}: ${failed.detail}`, ...at };
  for (const name of REQUIRED_CHECKS[scenario]) {
    const check = checks.find((one) => one.name === name);
    if (!check || check.status === 'unchecked')
      return { class: 'unresolved', reason: `${name} could not be checked${check ? `: ${check.detail}` : ''}`, ...at };
  }
  return undefined;
}

const suspectedConflicts = (trials: readonly Trial[]): Trial[] =>
  trials.filter(({ diagnosis }) => diagnosis?.class === 'composition');

/**
 * Types a failure as in the paper's Table 11. Each witness has succeeded alone, so one that fails twice at the same
 * slot has met a conflict of the composition. Failures at different slots support no attribution. A model's
 * failure has its diagnosis's class, but a conflict must be diagnosed at the same slot on two deployments.
 */
export function rejectionAfter(trials: readonly Trial[], scenario: Scenario): Rejection | undefined {
  const rejections = trials.map((trial) => rejectionOf(trial, scenario));
  const last = rejections.at(-1);
  if (last?.class !== 'execution') return last;
  const diagnosis = trials.at(-1)?.diagnosis;
  if (diagnosis) {
    const isReproduced = suspectedConflicts(trials).filter(({ slot }) => slot === last.slot).length > 1;
    return {
      ...last,
      ...diagnosis,
      ...(diagnosis.class === 'composition' && !isReproduced && { class: 'unresolved' }),
    };
  }
  const failures = rejections.filter((one) => one?.class === 'execution');
  if (failures.filter((one) => one?.slot === last.slot).length > 1) return { ...last, class: 'composition' };
  return failures.length > 1 && trials.length >= MAX_TRIALS ? { ...last, class: 'unresolved' } : last;
}

export function needsAnotherTrial(trials: readonly Trial[], scenario: Scenario): boolean {
  const failure = rejectionAfter(trials, scenario)?.class;
  const last = trials.at(-1);
  if (!last) return true;
  if (trials.length >= MAX_TRIALS || last.wasRejected || isFinalFailure(last.diagnosis)) return false;
  if (failure === 'infrastructure') return true;
  if (!last.diagnosis) return failure === 'execution';
  return last.diagnosis.class === 'composition' && suspectedConflicts(trials).length === 1;
}
