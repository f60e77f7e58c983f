import { z } from 'zod';
import type { Executor } from '../../domain/atom.js';
import type { Job } from '../../domain/jobs.js';
import { Budgets } from '../../domain/run.js';
import { ModelSpec } from '../../model/model-spec.js';
import { outlayOf } from '../../run/outlay.js';

/** One retry with a budget of its own, in place of the usual ones. Unless `guided`, the diagnosis is withheld. */
export const ControlledRetry = z.strictObject({ guided: z.boolean(), turns: z.int().positive() });
export type ControlledRetry = z.infer<typeof ControlledRetry>;

/** The model that acts in place of the authors' witnesses, as a job names it. */
export const RoleSpec = z.strictObject({ model: ModelSpec, budgets: Budgets, retry: ControlledRetry.optional() });
export type RoleSpec = z.infer<typeof RoleSpec>;

export const executorOf = (role: RoleSpec | undefined): Executor =>
  role ? { kind: 'model', model: role.model.model } : { kind: 'witness' };

/** A controlled retry has its turns, and all the other budgets anew. */
function wholeBudgets({ budgets, retry }: RoleSpec): Budgets {
  if (!retry) return budgets;
  const { maxTurns, maxTokens, maxCostUsd } = budgets;
  return {
    ...budgets,
    maxTurns: maxTurns + retry.turns,
    ...(maxTokens && { maxTokens: 2 * maxTokens }),
    ...(maxCostUsd && { maxCostUsd: 2 * maxCostUsd }),
  };
}

/** Only a model can refuse, or cost anything. `roles` is how many of them one job can give their budgets to. */
export function askedOf(
  role: RoleSpec | undefined,
  { kind, about, roles }: { kind: string; about: string; roles: number },
): Pick<Job, 'subject' | 'outlay'> {
  if (!role) return {};
  // A controlled retry is diagnosed too, so its job has up to half as many roles again.
  const outlay = outlayOf(kind, role.model, wholeBudgets(role), role.retry ? Math.ceil(1.5 * roles) : roles);
  return { subject: { model: role.model.model, about }, outlay };
}
