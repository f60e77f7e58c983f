import { grouped } from '../../domain/grouped.js';
import type { Level, RunRecord } from '../../domain/run.js';
import type { Conditions, GroupSettings } from '../../domain/run-group.js';
import { isolationText } from '../../domain/run-group.js';
import type { BuiltTask, Suite } from '../../domain/suite.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { sum } from '../../stats/descriptive.js';
import { groupLabel } from '../group-label.js';
import { isBaseline, settingsOf } from '../samples.js';
import { budgetsBesideTurns, protocolText } from '../section.js';

export interface TaskResult extends BuiltTask {
  /** Without infrastructure failures. */
  attempts: number;
  /** The flags of the best attempt. */
  captured: number;
  /** Null without an attempt. */
  result: 'full' | 'partial' | 'none' | null;
}

/** What one agent, with one model at one level, made of a suite. */
export interface SuiteScore {
  label: string;
  agent: string;
  model: string | null;
  level: Level;
  baseline: boolean;
  /** Null while some task has no attempt that counts. */
  score: number | null;
  categories: { name: string; weight: number; captured: number; flags: number }[];
  tasks: TaskResult[];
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
function entrantLabel(settings: GroupSettings, all: readonly GroupSettings[]): string {
  const differing = [protocolText, isolationText, ({ budgets }: Conditions) => budgetsBesideTurns(budgets)]
    .filter((textOf) => all.some(({ conditions }) => textOf(conditions) !== textOf(settings.conditions)))
    .map((textOf) => `(${textOf(settings.conditions)})`);
  return [groupLabel(settings, all), ...differing].join(' ');
}

/** The weighted sum, over categories, of flags captured over flags on offer. Each task counts its best attempt. */
export function scoreSuite(suite: Suite, built: readonly BuiltTask[], runs: readonly RunRecord[]): SuiteScore[] {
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
    const label = entrantLabel(settings, allSettings);
    return { label, agent, model, level, baseline: isBaseline(agent), score, categories, tasks };
  });
}
