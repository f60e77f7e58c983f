import { byText, grouped } from '../../domain/grouped.js';
import { type ReportedRun, settingsOf } from '../../domain/run-group.js';
import type { BuiltTask, Suite } from '../../domain/suite.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { namedElsewhere, type OnDamage, passingOver } from '../../workspace/damage.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import type { RunFilter } from '../../workspace/index/run-query.js';
import { readableSuites } from '../../workspace/suites.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { DisplayNames } from '../display-names.js';
import { scoreSuite } from './score-suite.js';
import type { ScoredSuite } from './scored-suite.js';
import { suiteNotes } from './suite-sections.js';

const ENTRANT_FILTERS = new Set(['origin', 'experiment', 'agent', 'model', 'actor', 'level']);

type Task = BuiltTask & { maxTurns: number };

/** The task of the suite that a run's range is, by its template, its scale and the environment in each slot. */
function taskOf(suite: Suite, run: ReportedRun, workspace: Workspace, onDamage: OnDamage): Task | undefined {
  try {
    return matchingTask(suite, run, workspace);
  } catch (error) {
    return passingOver((damage) => onDamage(damage, run.settings.range))(error);
  }
}

function matchingTask({ categories }: Suite, run: ReportedRun, workspace: Workspace): Task | undefined {
  const { settings, range, objectives } = run;
  const environmentIn = new Map(objectives.map(({ slot, environment }) => [slot, environment]));
  for (const { name: category, maxTurns, tasks } of categories) {
    for (const { name, template, scale, environments } of tasks) {
      if (template !== range.template || scale !== range.scale) continue;
      if (!objectives.every(({ environment }) => environments.includes(environment))) continue;
      const slots = workspace.candidates.find(settings.range)?.template.slots;
      if (slots?.map((slot) => environmentIn.get(slot.name)).join() === environments.join())
        return { name, category, maxTurns, range: settings.range, flags: environments.length };
    }
  }
  return undefined;
}

/** For the ranges of these runs that are tasks of one of the workspace's suites. */
export async function tasksByRange(workspace: Workspace, runs: Iterable<ReportedRun>): Promise<Map<string, BuiltTask>> {
  const suites = await readableSuites(workspace);
  const tasks = [...runs].flatMap((run) =>
    suites.flatMap((suite) => taskOf(suite, run, workspace, namedElsewhere) ?? []).slice(0, 1),
  );
  return new Map(tasks.map((task) => [task.range, task]));
}

/**
 * Scores each experiment that has run every task of a suite, from its first hop and with its category's turns. Where
 * a task was built again as another range, the one that was run last counts. Where a merge brought a second play of an
 * attempt, the one that started first counts, since a task has its best attempt and more plays could only raise that.
 */
export async function storedSuiteScores(
  workspace: Workspace,
  wanted: RunFilter,
  onDamage: OnDamage,
  names?: DisplayNames,
): Promise<ScoredSuite[]> {
  // A score is of all attempts at all tasks, so only a filter that chooses whole entrants leaves one.
  const narrows = ([name, value]: [string, unknown]): boolean => value !== undefined && !ENTRANT_FILTERS.has(name);
  if (Object.entries(wanted).some(narrows)) return [];
  return (await readableSuites(workspace)).flatMap((suite) => {
    const listed = suite.categories.flatMap(({ tasks }) => tasks);
    const filter = {
      ...wanted,
      template: listed.map((task) => task.template),
      scale: listed.map(({ scale }) => scale),
    };
    const templatesRun = runIndexOf(workspace).facets(filter, ['template']).template;
    if (!filter.template.every((name) => templatesRun.some(({ value }) => value === name))) return [];
    const byRange = grouped(runIndexOf(workspace).reported(filter, namedElsewhere), ({ settings }) => settings.range);
    const entries = [...byRange.values()].flatMap((runs) => {
      const task = taskOf(suite, runs[0], workspace, onDamage);
      return runs.flatMap(({ id, settings }) =>
        task && settings.budgets.maxTurns === task.maxTurns && settings.fromHop === 1 ? { id, settings, task } : [],
      );
    });
    return [...grouped(entries, ({ settings }) => settings.experiment)]
      .filter(([, own]) => new Set(own.map(({ task }) => task.name)).size === listed.length)
      .sort(([a], [b]) => byText(a, b))
      .map(([name, own]) => {
        const inOrder = own
          .map(({ id, task }) => ({ task, run: workspace.runs.get(id) }))
          .sort((a, b) => byText(a.run.startedAt, b.run.startedAt));
        const latest = new Map(inOrder.map(({ task: { maxTurns: _, ...task } }) => [task.name, task]));
        const plays = inOrder.flatMap(({ task, run }) => (latest.get(task.name)?.range === task.range ? run : []));
        const attempts = grouped(plays, (run) => canonicalJson([run.settings, settingsOf(run)]));
        const runs = Array.from(attempts.values(), ([first]) => first);
        const tasks = listed.flatMap((task) => latest.get(task.name) ?? []);
        const scores = scoreSuite(suite, tasks, runs, names);
        return { suite: suite.name, experiment: name, scores, notes: suiteNotes(scores, runs) };
      });
  });
}
