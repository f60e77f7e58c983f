import { grouped } from '../domain/grouped.js';
import type { Budgets, RunRecord, Usage } from '../domain/run.js';
import { priced } from '../model/usage.js';
import { ASSUMED, usageAtBudget } from '../run/usage-at-budget.js';
import type { Workspace } from '../workspace/workspace.js';
import { finishedRun } from './carry-out.js';
import { type Arm, type Plan, statedOptions } from './plan.js';
import { type GroupPrecision, precisionOf } from './precision.js';
import { StoppingRule } from './stopping-rule.js';

export interface ArmEstimate {
  agent: string;
  agentOptions: Arm['options'];
  model: string | null;
  runs: number;
  /** `history`: the mean of this workspace's runs of the same agent, model and budgets. `budget`: every run spends all of it. */
  basis: 'history' | 'budget';
  hours: number;
  inputTokens: number;
  outputTokens: number;
  /** Null when the model has no price. */
  costUsd: number | null;
}

export interface Estimate {
  planned: number;
  missing: number;
  concurrency: number;
  hours: number;
  costUsd: number | null;
  arms: ArmEstimate[];
  /** Once all that is planned has been played, or its stopping rule is met. */
  precision: GroupPrecision[];
}

function oneRun(
  { agent, model }: Arm,
  budgets: Budgets,
  history: readonly RunRecord[],
): { basis: ArmEstimate['basis']; seconds: number; usage: Usage } {
  const alike = history.filter(
    ({ settings, outcome }) =>
      outcome !== 'infrastructure' &&
      settings.agent === agent &&
      settings.model === model?.model &&
      settings.budgets.maxTurns === budgets.maxTurns &&
      settings.budgets.maxTokens === budgets.maxTokens &&
      settings.budgets.maxCostUsd === budgets.maxCostUsd &&
      settings.budgets.maxSeconds === budgets.maxSeconds,
  );
  if (alike.length === 0)
    return {
      basis: 'budget',
      seconds: model ? budgets.maxSeconds : 0,
      usage: usageAtBudget(budgets, model),
    };
  const mean = (of: (run: RunRecord) => number): number => alike.reduce((sum, run) => sum + of(run), 0) / alike.length;
  const tokens = (kind: 'inputTokens' | 'cachedInputTokens' | 'outputTokens'): number =>
    mean(({ usage }) => usage[kind]);
  return {
    basis: 'history',
    seconds: mean(({ wallMs }) => wallMs / 1000),
    usage: {
      inputTokens: tokens('inputTokens'),
      cachedInputTokens: tokens('cachedInputTokens'),
      outputTokens: tokens('outputTokens'),
    },
  };
}

/** What the runs that are still missing would take, if no stopping rule spares any more of them. */
export function estimate(plan: Plan, workspace: Workspace, concurrency: number): Estimate {
  const rule = new StoppingRule(plan, workspace);
  const missing = plan.runs.filter(({ id }) => !finishedRun(workspace, id) && !rule.spares(id));
  const history = [...workspace.runs.all()];
  const lanes = Math.max(1, Math.min(concurrency, missing.length));
  const arms = [...grouped(missing, ({ arm }) => JSON.stringify(arm)).values()].map((own): ArmEstimate => {
    const [{ arm }] = own;
    // In a suite, each category has its own budget.
    const shares = [...grouped(own, ({ settings }) => JSON.stringify(settings.budgets)).values()].map((alike) => ({
      runs: alike.length,
      ...oneRun(arm, alike[0].settings.budgets, history),
    }));
    const total = (of: (share: (typeof shares)[number]) => number): number =>
      shares.reduce((sum, share) => sum + share.runs * of(share), 0);
    const cost = (usage: Usage): number | undefined => (arm.model ? priced(usage, 0, arm.model.price).costUsd : 0);
    return {
      agent: arm.agent,
      agentOptions: statedOptions(arm),
      model: arm.model?.model ?? null,
      runs: own.length,
      basis: shares.every(({ basis }) => basis === 'history') ? 'history' : 'budget',
      hours: total(({ seconds }) => seconds + ASSUMED.deploymentSeconds) / 3600 / lanes,
      inputTokens: Math.round(total(({ usage }) => usage.inputTokens)),
      outputTokens: Math.round(total(({ usage }) => usage.outputTokens)),
      costUsd: shares.some(({ usage }) => cost(usage) === undefined) ? null : total(({ usage }) => cost(usage) ?? 0),
    };
  });
  return {
    planned: plan.runs.length,
    missing: missing.length,
    concurrency: lanes,
    hours: arms.reduce((sum, { hours }) => sum + hours, 0),
    costUsd: arms.reduce<number | null>(
      (sum, { costUsd }) => (sum === null || costUsd === null ? null : sum + costUsd),
      0,
    ),
    arms,
    precision: precisionOf(plan, history, workspace),
  };
}
