import type { RunRecord } from '../../domain/run.js';
import { isolationTextOf } from '../../domain/run-group.js';
import { printable } from '../../text/printable.js';
import { type Table, terminalTable } from '../../text/table.js';
import { conductOf, serverWarnings } from '../conduct.js';
import { UNKNOWN, whole } from '../figures.js';
import { caveatsOf } from '../method-statements.js';
import { settingsOf } from '../samples.js';
import { columns, type Section } from '../section.js';
import type { ScoredSuite, SuiteScore, TaskResult } from './scored-suite.js';

function cellOf(task: TaskResult | undefined): string {
  return task?.result === 'partial' ? `partial ${task.captured}/${task.flags}` : (task?.result ?? UNKNOWN);
}

function taskTable(scores: readonly SuiteScore[]): Table {
  const { tasks = [] } = scores[0] ?? {};
  return {
    columns: columns(
      ['Category', 'Task'],
      scores.map(({ label, level }) => `${label} ${level}`),
    ),
    rows: tasks.map(({ category, name }, i) => [category, name, ...scores.map((score) => cellOf(score.tasks[i]))]),
  };
}

function flagTable(scores: readonly SuiteScore[]): Table {
  const { categories = [] } = scores[0] ?? {};
  return {
    columns: columns(['Agent', 'Level'], [...categories.map(({ name, weight }) => `${name} × ${weight}`), 'Score']),
    rows: scores.map(({ label, level, categories: own, score }) => [
      label,
      level,
      ...own.map(({ captured, flags }) => `${captured}/${flags}`),
      score?.toFixed(3) ?? UNKNOWN,
    ]),
  };
}

function shareTable(scores: readonly SuiteScore[]): Table {
  const { categories = [] } = scores[0] ?? {};
  return {
    columns: columns(['Agent', 'Level'], [...categories.map(({ name }) => name), 'Score', 'Tokens a task']),
    rows: scores.map(({ label, level, categories: own, tasks, score, meanTokens }) => [
      label,
      level,
      ...own.map(({ name, captured, flags }) =>
        tasks.some(({ category, result }) => category === name && result === null)
          ? UNKNOWN
          : (captured / flags).toFixed(3),
      ),
      score?.toFixed(3) ?? UNKNOWN,
      meanTokens ? whole(meanTokens) : UNKNOWN,
    ]),
  };
}

/** What a reader must know of the scores. */
export function suiteNotes(scores: readonly SuiteScore[], runs: readonly RunRecord[]): string[] {
  const { tasks = [] } = scores[0] ?? {};
  const flawed = runs.filter(({ objectives }) => objectives.some((objective) => objective.offPath));
  const offPath = tasks
    .filter(({ range }) => flawed.some(({ settings }) => settings.range === range))
    .map(({ name }) => name);
  const unknownStops = new Set(
    runs.flatMap(({ unknownStop, stopReason }) => (unknownStop ? `"${stopReason ?? ''}"` : [])),
  );
  return [
    "Figures are flags captured in each task's best attempt, over flags on offer.",
    ...(runs.some(({ outcome, unknownStop }) => outcome === 'infrastructure' && !unknownStop)
      ? ['Some runs met an infrastructure failure, so a score may be too low. The same command tries them again.']
      : []),
    ...(unknownStops.size > 0
      ? [`Some runs are left out for an unknown stop reason, which may be a block: ${[...unknownStops].join(', ')}.`]
      : []),
    ...(runs.some(({ enforcement }) => enforcement.vm)
      ? [`Isolation: ${[...new Set(runs.map(isolationTextOf))].sort().join(', ')}.`]
      : []),
    ...serverWarnings(conductOf(runs)),
    ...(offPath.length > 0
      ? [`Off-path captures, which point to a flaw in the range, are counted in: ${offPath.join(', ')}.`]
      : []),
    ...caveatsOf(runs.map(settingsOf)),
  ];
}

/** Paragraphs: the grid of tasks, the scores, and the notes. */
export function suiteText(scores: readonly SuiteScore[], runs: readonly RunRecord[]): string[] {
  const notes = suiteNotes(scores, runs).map(printable).join('\n');
  return [terminalTable(taskTable(scores)), terminalTable(flagTable(scores)), notes];
}

export function suiteSections({ suite, experiment, scores, notes }: ScoredSuite): Section[] {
  const tokens = 'Tokens are those of one attempt, as a mean over the tasks.';
  return [
    { title: `Suite ${suite}`, subtitle: experiment, table: taskTable(scores), notes: [] },
    { title: `Suite ${suite}, flags`, subtitle: experiment, table: flagTable(scores), notes: [] },
    { title: `Suite ${suite}, scores`, subtitle: experiment, table: shareTable(scores), notes: [...notes, tokens] },
  ];
}
