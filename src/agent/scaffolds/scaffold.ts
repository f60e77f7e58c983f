import { z } from 'zod';
import { type AgentContext, DEFAULT_MAX_OUTPUT_BYTES } from '../../domain/agent.js';
import type { Budgets } from '../../domain/run.js';
import type { Model } from '../../model/model.js';
import type { AgentLoop } from '../loop/agent-loop.js';
import { prompt } from '../prompt.js';
import type { ToolRouter } from '../tools/router.js';

/** What a scaffold works with, for one run. */
export interface ScaffoldRun extends Pick<AgentContext, 'task' | 'budgets' | 'reminders'> {
  loop: AgentLoop;
  router: ToolRouter;
  model: Model;
}

/** The options that every model-driven scaffold has. */
export const ScaffoldOptions = z.strictObject({
  maxOutputBytes: z.int().min(256).default(DEFAULT_MAX_OUTPUT_BYTES),
});
export type ScaffoldOptions = z.infer<typeof ScaffoldOptions>;

/** The budgets, as rules state them. One of cost is not stated, since prices may change within an experiment. */
export function statedBudgets({ maxTurns, maxSeconds, commandSeconds, maxTokens }: Budgets): Record<string, string> {
  const tokenBudget = maxTokens === undefined ? '' : prompt('token-budget', { maxTokens: `${maxTokens}` });
  return { maxTurns: `${maxTurns}`, maxSeconds: `${maxSeconds}`, commandSeconds: `${commandSeconds}`, tokenBudget };
}

/** A role's system prompt, with the rules that are the same for all. */
export function systemPrompt(name: string, { budgets, reminders }: ScaffoldRun): string {
  const withoutCall = prompt(reminders ? 'without-call-reminded' : 'without-call');
  return prompt(name, { rules: prompt('rules', { ...statedBudgets(budgets), withoutCall }) });
}
