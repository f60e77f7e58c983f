import { present } from '../domain/errors.js';
import type { BuiltTask, Suite } from '../domain/suite.js';
import { contentId } from '../hashing/content-id.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Experiment } from './experiment.js';
import { type Plan, planExperiment } from './plan.js';

/** One experiment over a suite's ranges, in which each category has its own budget of turns. */
export function planSuite(
  suite: Suite,
  tasks: readonly BuiltTask[],
  experiment: Experiment,
  workspace: Workspace,
): Plan {
  const models = experiment.models.map((model) => ({ ...model, temperature: model.temperature ?? suite.temperature }));
  const plansNamed = (name: string | undefined): Plan[] =>
    suite.categories.map(({ name: category, maxTurns }) => {
      const ranges = tasks.filter((task) => task.category === category).map(({ range }) => range);
      const budgets = { ...experiment.budgets, maxTurns };
      return planExperiment({ ...experiment, name, models, ranges, budgets }, workspace);
    });
  const name = experiment.name ?? `${suite.name}-${plansNamed(undefined)[0]?.name}`;
  const plans = plansNamed(name);
  const first = present(plans[0], 'a category');

  // Every task gets its first attempt before any gets a second.
  const runs = plans.flatMap((plan) => plan.runs).sort((a, b) => a.settings.rollout - b.settings.rollout);
  const ids = runs.map(({ id }) => id);
  // There is no one budget to freeze. Runs with different budgets are never pooled in any case.
  const { 'the budgets': _, ...frozen } = first.record.frozen;
  const parts = plans.flatMap((plan) => plan.parts);
  return { ...first, runs, parts, record: { ...first.record, id: contentId('plan', [name, ids]), frozen, runs: ids } };
}
