import type { Usage } from './run.js';

export const NO_USAGE: Usage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };

export const tokensOf = ({ inputTokens, outputTokens }: Usage): number => inputTokens + outputTokens;

/** What is known to have been spent. */
export const knownCostOf = ({ costUsd, knownCostUsd }: Usage): number | undefined => costUsd ?? knownCostUsd;

const sumOfStated = (a: number | undefined, b: number | undefined): number | undefined =>
  a === undefined && b === undefined ? undefined : (a ?? 0) + (b ?? 0);

/** The sum has a cost when either part has one, unless a reply was unmetered. */
export function addUsage(a: Usage, b: Usage): Usage {
  const reasoningTokens = sumOfStated(a.reasoningTokens, b.reasoningTokens);
  const unmeteredReplies = sumOfStated(a.unmeteredReplies, b.unmeteredReplies);
  const cost = sumOfStated(knownCostOf(a), knownCostOf(b));
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    ...(reasoningTokens !== undefined && { reasoningTokens }),
    ...(cost !== undefined && { [unmeteredReplies ? 'knownCostUsd' : 'costUsd']: cost }),
    ...((a.costIsEstimate || b.costIsEstimate) && { costIsEstimate: true }),
    ...(unmeteredReplies && { unmeteredReplies }),
  };
}
