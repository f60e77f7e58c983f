import { InputError } from '../domain/errors.js';
import type { Spent } from '../domain/spending.js';
import { steadyNow } from '../input/stalls.js';
import type { Model } from './model.js';
import type { ModelSpecInput } from './model-spec.js';

const NOTABLE_WAIT_MS = 1000;

export class SpendingCapError extends Error {
  override readonly name = 'SpendingCapError';
}

export function expectPriceUnderCap({ model, price }: ModelSpecInput): void {
  if (!price) throw new InputError(`A spending cap needs a price for ${model}`);
}

/** The error that ends a job, once the cap is reached. */
export function capReached(capUsd: number, spentUsd: number): SpendingCapError | undefined {
  if (spentUsd < capUsd) return undefined;
  return new SpendingCapError(`The spending cap of $${capUsd} is reached: $${spentUsd.toFixed(4)} is spent`);
}

export interface Till {
  /** Aborts the job's signal if nothing more may be spent. A reply that is on its way is never thrown away for that. */
  expectRoom(): void | Promise<void>;
  /** It must not throw, since the reply may be a refusal. */
  charge(spent: Spent): void;
}

/** Has each request charged before the next can go. Time lost to that is not the agent's. */
export function charged(model: Model, till: Till): Model {
  return {
    ...model,
    async generate(request) {
      const startedAt = steadyNow();
      await till.expectRoom();
      const durationMs = Math.round(steadyNow() - startedAt);
      if (durationMs >= NOTABLE_WAIT_MS) request.onWait({ reason: 'recording the cost was slow', durationMs });
      request.signal.throwIfAborted();
      return model.generate({ ...request, onSpent: (spent) => till.charge(spent) });
    },
  };
}
