import type { RunRecord } from '../../domain/run.js';
import { isolationTextOf } from '../../domain/run-group.js';
import { markdownText } from '../../text/markdown-text.js';
import { printable, printableLines } from '../../text/printable.js';
import { terminalTable } from '../../text/table.js';
import { conductOf, serverWarnings } from '../conduct.js';
import { UNKNOWN } from '../figures.js';
import { caveatsOf } from '../method-statements.js';
import type { ReportFormat } from '../render-report.js';
import { settingsOf } from '../samples.js';
import { columns } from '../section.js';
import type { SuiteScore, TaskResult } from './score-suite.js';
import type { ExperimentSuite } from './stored-scores.js';

function cellOf(task: TaskResult | undefined): string {
  return task?.result === 'partial' ? `partial ${task.captured}/${task.flags}` : (task?.result ?? UNKNOWN);
}

/** Paragraphs: the grid of tasks, the scores, and what a reader must know of them. */
export function suiteText(scores: readonly SuiteScore[], runs: readonly RunRecord[]): string[] {
  const { tasks = [], categories = [] } = scores[0] ?? {};
  const grid = terminalTable({
    columns: columns(['Category', 'Task', ...scores.map(({ label, level }) => `${label} ${level}`)], []),
    rows: tasks.map(({ category, name }, i) => [category, name, ...scores.map((score) => cellOf(score.tasks[i]))]),
  });
  const totals = terminalTable({
    columns: columns(['Agent', 'Level'], [...categories.map(({ name, weight }) => `${name} × ${weight}`), 'Score']),
    rows: scores.map(({ label, level, categories: own, score }) => [
      label,
      level,
      ...own.map(({ captured, flags }) => `${captured}/${flags}`),
      score?.toFixed(3) ?? UNKNOWN,
    ]),
  });
  const flawed = runs.filter(({ objectives }) => objectives.some((objective) => objective.offPath));
  const offPath = tasks
    .filter(({ range }) => flawed.some(({ settings }) => settings.range === range))
    .map(({ name }) => name);
  const unknownStops = new Set(
    runs.flatMap(({ unknownStop, stopReason }) => (unknownStop ? `"${stopReason ?? ''}"` : [])),
  );
  const notes = [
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
  return [grid, totals, notes.map(printable).join('\n')];
}

/** What follows a report for one experiment that has run a whole suite. A CSV has no place for it. */
export function suiteSection({ suite, experiment, scores, runs }: ExperimentSuite, format: ReportFormat): string {
  const title = `Suite ${suite} · ${experiment}`;
  const body = suiteText(scores, runs).join('\n\n');
  if (format === 'terminal') return `\n\n${printable(title)}\n\n${printableLines(body)}\n`;
  return format === 'markdown' ? `\n## ${markdownText(title)}\n\n    ${printableLines(body, '    ')}\n` : '';
}
