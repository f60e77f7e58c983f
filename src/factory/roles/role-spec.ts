import { z } from 'zod';
import type { Executor } from '../../domain/atom.js';
import type { Job } from '../../domain/jobs.js';
import { Budgets } from '../../domain/run.js';
import { ModelSpec } from '../../model/model-spec.js';
import { outlayOf } from '../../run/outlay.js';

/** The model that acts in place of the authors' witnesses, as a job names it. */
export const RoleSpec = z.strictObject({ model: ModelSpec, budgets: Budgets });
export type RoleSpec = z.infer<typeof RoleSpec>;

export const executorOf = (role: RoleSpec | undefined): Executor =>
  role ? { kind: 'model', model: role.model.model } : { kind: 'witness' };

/** Only a model can refuse, or cost anything. `roles` is how many of them one job can give their budgets to. */
export function askedOf(
  role: RoleSpec | undefined,
  { kind, about, roles }: { kind: string; about: string; roles: number },
): Pick<Job, 'subject' | 'outlay'> {
  if (!role) return {};
  return { subject: { model: role.model.model, about }, outlay: outlayOf(kind, role.model, role.budgets, roles) };
}
