import type { AgentStop } from '../../domain/agent.js';
import { InputError } from '../../domain/errors.js';
import type { Budgets, Usage } from '../../domain/run.js';
import { knownCostOf } from '../../domain/usage.js';
import type { Clock } from '../../model/clock.js';
import { type ModelSpecInput, providerOf } from '../../model/model-spec.js';

/** A budget of cost would never be reached by a model whose replies have none. OpenRouter states its own. */
export function expectPriced({ model, price }: ModelSpecInput, { maxCostUsd }: Budgets): void {
  if (maxCostUsd !== undefined && !price && providerOf(model) !== 'openrouter')
    throw new InputError(`A budget of cost needs a price for ${model}`);
}

/** What a run has spent of its time, tokens and money. Waits for a provider are not charged, nor are stalls, which its clock skips. */
export class BudgetMeter {
  readonly #budgets: Budgets;
  readonly #clock: Clock;
  readonly #startedAt: number;
  #waitedMs = 0;
  #tokens = 0;
  #costUsd = 0;

  constructor(budgets: Budgets, clock: Clock) {
    this.#budgets = budgets;
    this.#clock = clock;
    this.#startedAt = clock.now();
  }

  get activeMs(): number {
    return this.#clock.now() - this.#startedAt - this.#waitedMs;
  }

  get remainingMs(): number {
    return this.#budgets.maxSeconds * 1000 - this.activeMs;
  }

  /** The last reply took more than was left, so its calls come too late to count. */
  get isOverdrawn(): boolean {
    const { maxTokens = Infinity, maxCostUsd = Infinity } = this.#budgets;
    return this.remainingMs <= 0 || this.#tokens > maxTokens || this.#costUsd > maxCostUsd;
  }

  noteWait(durationMs: number): void {
    this.#waitedMs += durationMs;
  }

  charge(usage: Usage): void {
    this.#tokens += usage.inputTokens + usage.outputTokens;
    this.#costUsd += knownCostOf(usage) ?? 0;
  }

  spentAfter(turns: number): AgentStop | undefined {
    const { maxTurns, maxSeconds, maxTokens = Infinity, maxCostUsd = Infinity } = this.#budgets;
    const spent =
      (turns >= maxTurns && `${maxTurns} turns`) ||
      (this.remainingMs <= 0 && `${maxSeconds} s`) ||
      (this.#tokens >= maxTokens && `${maxTokens} tokens`) ||
      (this.#costUsd >= maxCostUsd && `$${maxCostUsd}`);
    return spent ? { outcome: 'budget', reason: `The budget of ${spent} is spent.` } : undefined;
  }
}
