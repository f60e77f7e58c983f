// Turns the options that several commands share into parts of a request.
import type { Overrides } from '../app/read-experiment.js';
import type { JobRequest } from '../app/requests.js';
import { InputError } from '../domain/errors.js';
import type { BillingOptions } from './billing.js';
import { choicesGiven } from './choices.js';
import { drainable } from './interruption.js';
import { givenModelSettings, type ModelSettingOptions } from './model-options.js';
import type { GlobalOptions } from './options.js';

export type JobOptions = GlobalOptions & Omit<JobRequest, 'signal' | 'drain'>;
export type RoleOptions = JobOptions & ModelSettingOptions & BillingOptions & { model?: string };

export interface EvalOptions extends JobOptions, ModelSettingOptions {
  agent?: string[];
  model?: string[];
  experiment?: string;
  option?: Record<string, unknown>;
  stopAfter?: number;
  workstationImage?: string;
  prices?: string;
  spendingCap?: number;
  dryRun?: boolean;
}

export const orAll = (names: string[]): string[] | undefined => (names.length > 0 ? names : undefined);

const present = (values: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));

/** From here on, Ctrl-C lets the jobs wind down. */
export function jobsGiven({
  jobs,
  queue,
  queueCa,
  queueWait,
  abandonQueue,
  isolation,
}: JobOptions): JobRequest & { signal: AbortSignal } {
  return { jobs, queue, queueCa, queueWait, abandonQueue, ...(isolation && { isolation }), ...drainable() };
}

export function roleGiven(options: RoleOptions): object {
  const [settings, { budgets }] = [givenModelSettings(options), choicesGiven(options)];
  if (options.model !== undefined)
    return { ...jobsGiven(options), model: { ...settings, model: options.model }, budgets };
  if (Object.keys({ ...settings, ...budgets }).length === 0) return jobsGiven(options);
  throw new InputError("--base-url, --max-turns, and a model's other settings and budgets, need --model");
}

export function overridesGiven(options: EvalOptions): Overrides {
  const { experiment: name, workstationImage, spendingCap: spendingCapUsd, stopAfter } = options;
  return {
    ...{ agents: options.agent, models: options.model, pricesFile: options.prices },
    modelSettings: givenModelSettings(options),
    agentOptions: { ...options.option, ...present({ stopAfter }) },
    keys: { ...choicesGiven(options), ...present({ name, workstationImage, spendingCapUsd }) },
  };
}
