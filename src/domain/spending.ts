import { z } from 'zod';
import { RecordId } from './names.js';
import type { Usage } from './run.js';
import { knownCostOf } from './usage.js';

const amount = z.number().min(0);

/** What some requests to a model took, failed ones included. */
export const Spent = z.strictObject({
  requests: amount,
  inputTokens: amount,
  outputTokens: amount,
  usd: amount,
  /** The part of `usd` that is guessed from the length of replies that came with no count. */
  guessedUsd: amount,
  /** Their model has no price, so `usd` leaves them out. */
  unpricedRequests: amount,
});
export type Spent = z.infer<typeof Spent>;

export const NOTHING_SPENT: Spent = {
  ...{ requests: 0, inputTokens: 0, outputTokens: 0 },
  ...{ usd: 0, guessedUsd: 0, unpricedRequests: 0 },
};

export function addSpent(a: Spent, b: Spent, sign: 1 | -1 = 1): Spent {
  return {
    requests: a.requests + sign * b.requests,
    inputTokens: a.inputTokens + sign * b.inputTokens,
    outputTokens: a.outputTokens + sign * b.outputTokens,
    usd: a.usd + sign * b.usd,
    guessedUsd: a.guessedUsd + sign * b.guessedUsd,
    unpricedRequests: a.unpricedRequests + sign * b.unpricedRequests,
  };
}

export function spentBy(usage: Usage, { requests = 1, isGuess = false } = {}): Spent {
  const usd = knownCostOf(usage);
  return {
    requests,
    inputTokens: isGuess ? 0 : usage.inputTokens,
    outputTokens: isGuess ? 0 : usage.outputTokens,
    usd: usd ?? 0,
    guessedUsd: isGuess ? (usd ?? 0) : 0,
    unpricedRequests: usd === undefined ? requests : 0,
  };
}

/** One time that a job was worked on, by a pool or by a worker, with all that it has spent so far. */
export const Play = z.strictObject({
  id: z.string(),
  job: RecordId,
  model: z.string(),
  /** Jobs of one group are expected to cost alike. */
  group: z.string(),
  /** The model did the job to its end, so this is what such a job can cost. A refusal shows no such thing. */
  isWhole: z.literal(true).optional(),
  at: z.iso.datetime(),
  spent: Spent,
});
export type Play = z.infer<typeof Play>;

/** What bounds a job's cost. */
export const Limits = z.strictObject({
  maxRequests: amount,
  /** What its largest request would cost. */
  maxRequestUsd: amount,
  /** What its budgets of tokens or of cost allow, before the request that spends them. */
  maxUsd: amount.optional(),
});
export type Limits = z.infer<typeof Limits>;

/** What is known of a job's cost before it starts. */
export interface Outlay {
  group: string;
  /** What a dry run assumes where no job of the group has been done. It has a cost if the model has a price. */
  assumed: Usage;
  limits: Limits;
}

/** A job under way, for which a cap keeps room. `fromUsd` is what earlier plays of it had spent. */
export const Hold = z.strictObject({ job: RecordId, group: z.string(), fromUsd: z.number(), limits: Limits });
export type Hold = z.infer<typeof Hold>;

/** Spending is kept by account: one for each experiment, and one for each other kind of work. */
export const accountOf = (experiment: string): string => `experiment ${experiment}`;
export const OTHER_WORK = ['atomize', 'validate', 'study', 'template generate', 'diagnose'] as const;
export type OtherWork = (typeof OTHER_WORK)[number];
