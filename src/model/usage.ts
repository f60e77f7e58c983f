import type { Usage } from '../domain/run.js';
import { NO_USAGE } from '../domain/usage.js';
import type { Price } from './model-spec.js';
import type { StatedUsage } from './wire/wire-format.js';

export { addUsage, NO_USAGE } from '../domain/usage.js';

const CACHE_WRITE_PREMIUM = 1.25;
/** The fewest input tokens above which a provider is known to raise its prices. */
const USUAL_LONG_CONTEXT = 200_000;

export const UNMETERED: Usage = { ...NO_USAGE, unmeteredReplies: 1 };

/** `cacheWriteTokens` are among the input tokens. The cost is an estimate where it needs a price that is not given. */
export function priced(usage: Usage, cacheWriteTokens: number, price: Price | undefined): Usage {
  if (!price) return usage;
  const { inputTokens, cachedInputTokens, outputTokens } = usage;
  const rates = price.longContext && inputTokens > price.longContext.above ? price.longContext : price;
  const microUsd =
    Math.max(0, inputTokens - cachedInputTokens - cacheWriteTokens) * rates.input +
    cachedInputTokens * (rates.cachedInput ?? rates.input) +
    cacheWriteTokens * (rates.cacheWrite ?? rates.input * CACHE_WRITE_PREMIUM) +
    outputTokens * rates.output;
  const isAssumed =
    (cachedInputTokens > 0 && rates.cachedInput === undefined) ||
    (cacheWriteTokens > 0 && rates.cacheWrite === undefined) ||
    (inputTokens > USUAL_LONG_CONTEXT && !price.longContext);
  return { ...usage, costUsd: microUsd / 1e6, ...(isAssumed && microUsd > 0 && { costIsEstimate: true }) };
}

/** Nothing, where the server left a count out or filled both with zeros. A reply that is empty needs no count of output. */
export function meteredUsage(
  stated: StatedUsage | undefined,
  isEmpty: boolean,
  price: Price | undefined,
): Usage | undefined {
  const { input, output = isEmpty ? 0 : undefined, cacheRead = 0, cacheWrite = 0, reasoning, costUsd } = stated ?? {};
  if (input === undefined || output === undefined || input + output === 0) return undefined;
  const tokens = {
    inputTokens: input,
    cachedInputTokens: Math.min(input, cacheRead),
    outputTokens: output,
    ...(reasoning !== undefined && { reasoningTokens: reasoning }),
  };
  if (costUsd !== undefined) return { ...tokens, costUsd };
  return priced(tokens, Math.min(cacheWrite, input - tokens.cachedInputTokens), price);
}
