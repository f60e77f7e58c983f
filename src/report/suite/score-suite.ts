import { grouped } from '../../domain/grouped.js';
import type { RunRecord } from '../../domain/run.js';
import type { Conditions, GroupSettings } from '../../domain/run-group.js';
import { isolationText } from '../../domain/run-group.js';
import type { BuiltTask, Suite } from '../../domain/suite.js';
import { tokensOf } from '../../domain/usage.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { mean, sum } from '../../stats/descriptive.js';
import { type DisplayNames, displayedLabel } from '../display-names.js';
import { isBaseline, settingsOf } from '../samples.js';
import { budgetsBesideTurns, protocolText } from '../section.js';
import type { SuiteScore, TaskResult } from './scored-suite.js';

function meanTokensOf(tasks: readonly BuiltTask[], runs: readonly RunRecord[]): number | null {
  const counted = runs.filter(({ outcome }) => outcome !== 'infrastructure');
  const byTask = tasks.map(({ range }) => counted.filter(({ settings }) => settings.range === range));
  if (byTask.some((own) => own.length === 0 || own.some(({ usage }) => usage.unmeteredReplies))) return null;
  return mean(byTask.map((own) => mean(own.map(({ usage }) => tokensOf(usage)))));
}

function taskResult(task: BuiltTask, runs: readonly RunRecord[]): TaskResult {
  const attempts = runs
    .filter(({ settings, outcome }) => settings.range === task.range && outcome !== 'infrastructure')
    .map(({ objectives }) => objectives.filter(({ credited }) => credited).length);
  const captured = Math.max(0, ...attempts);
  const result = captured === task.flags ? 'full' : captured > 0 ? 'partial' : 'none';
  return { ...task, attempts: attempts.length, captured, result: attempts.length > 0 ? result : null };
}

/** Each category has its own turns and scenario. Runs without a protocol were scored whatever their other budgets. */
function entrantOf(run: RunRecord): string {
  const { experiment: _, conditions, ...who } = settingsOf(run);
  const { protocol, budgets } = conditions;
  const isolation = isolationText(conditions);
  return canonicalJson({ ...who, isolation, ...(protocol && { protocol, budgets: budgetsBesideTurns(budgets) }) });
}

/** A suite's table has no headings for conditions, so its labels name those that differ. */
function entrantLabel(settings: GroupSettings, all: readonly GroupSettings[], names: DisplayNames): string {
  const differing = [protocolText, isolationText, ({ budgets }: Conditions) => budgetsBesideTurns(budgets)]
    .filter((textOf) => all.some(({ conditions }) => textOf(conditions) !== textOf(settings.conditions)))
    .map((textOf) => `(${textOf(settings.conditions)})`);
  return [displayedLabel(settings, all, { names }), ...differing].join(' ');
}

/** The weighted sum, over categories, of flags captured over flags on offer. Each task counts its best attempt. */
export function scoreSuite(
  suite: Suite,
  built: readonly BuiltTask[],
  runs: readonly RunRecord[],
  names: DisplayNames = new Map(),
): SuiteScore[] {
  const entrants = [...grouped(runs, entrantOf).values()];
  const allSettings = entrants.map(([first]) => settingsOf(first));
  return entrants.map((own) => {
    const settings = settingsOf(own[0]);
    const { agent, model, level } = settings;
    const tasks = built.map((task) => taskResult(task, own));
    const categories = suite.categories.map(({ name, weight }) => {
      const members = tasks.filter(({ category }) => category === name);
      const captured = sum(members.map((task) => task.captured));
      return { name, weight, captured, flags: sum(members.map(({ flags }) => flags)) };
    });
    const score = tasks.every(({ result }) => result !== null)
      ? sum(categories.map(({ weight, captured, flags }) => (weight * captured) / flags))
      : null;
    const meanTokens = meanTokensOf(built, own);
    const label = entrantLabel(settings, allSettings, names);
    return { label, agent, model, level, baseline: isBaseline(agent), score, categories, tasks, meanTokens };
  });
}
