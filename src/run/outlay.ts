import type { Budgets } from '../domain/run.js';
import type { Outlay } from '../domain/spending.js';
import { contentId } from '../hashing/content-id.js';
import { type ModelSpec, statedSettings } from '../model/model-spec.js';
import { priced } from '../model/usage.js';
import { usageAtBudget } from './usage-at-budget.js';

/**
 * For a job in which a model holds up to `conversations`, each with these budgets. `work` names all else that bears on
 * its cost.
 */
export function outlayOf(work: unknown, model: ModelSpec, budgets: Budgets, conversations = 1): Outlay {
  const { price, contextWindow, maxOutputTokens = 0 } = model;
  const usd = (inputTokens: number, outputTokens: number): number =>
    priced({ inputTokens, cachedInputTokens: 0, outputTokens }, inputTokens, price).costUsd ?? 0;
  const { maxTurns, maxTokens, maxCostUsd = Infinity } = budgets;
  const maxUsd = Math.min(maxCostUsd, maxTokens ? Math.max(usd(maxTokens, 0), usd(0, maxTokens)) : Infinity);
  return {
    group: contentId('group', [work, model.model, statedSettings(model), price ?? null, budgets]),
    assumed: priced(usageAtBudget(budgets, model), 0, price),
    limits: {
      maxRequests: conversations * maxTurns,
      maxRequestUsd: usd(contextWindow, maxOutputTokens),
      ...(maxUsd < Infinity && { maxUsd: conversations * maxUsd }),
    },
  };
}
