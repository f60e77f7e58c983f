import type { ReactNode } from 'react';
import { Figure } from '../charts/figure.js';
import { Matrix, type MatrixProps } from '../charts/matrix.js';
import type { Grid } from '../data/shapes.js';
import { counted, percent } from '../parts/figures.js';
import { usePage } from '../parts/use-page.js';
import type { Cohort } from './cohort.js';

const SIGNS = { full: '✓', none: '0' };

export function TaskGrid({ grid, cohort }: { grid: Grid; cohort: Cohort }): ReactNode {
  const cells = new Map(grid.cells.map((cell) => [`${cell.group} ${cell.range}`, cell]));
  const played = grid.ranges.filter((range) => cohort.groups.some(({ id }) => cells.has(`${id} ${range.id}`)));
  const [ranges, pager] = usePage(played, 24, 'range');
  const columnsOf = (shown: Grid['ranges']): MatrixProps['columns'] =>
    shown.map(({ id, task, template, chain, scale, environments }) => ({
      key: id,
      label: task ?? `${template} ${chain.slice(chain.indexOf('-') + 1).slice(0, 4)} ${scale}`,
      title: `${id}: ${environments.join(' › ')}`,
      href: cohort.runsOf({ range: id }),
    }));
  const rowsOf = (shown: Grid['ranges']): MatrixProps['rows'] =>
    cohort.groups.map(({ id: group, label }) => ({
      key: group,
      label,
      href: cohort.runsOf({ group }),
      cells: shown.map(({ id: range }) => {
        const cell = cells.get(`${group} ${range}`);
        if (!cell) return null;
        return {
          text: cell.result === 'partial' ? `${cell.credited}/${cell.objectives}` : SIGNS[cell.result],
          shade: cell.meanProgress,
          title: `${label} on ${range}: ${cell.successes} of ${counted(cell.runs, 'run')} completed, mean progress ${percent(cell.meanProgress)}`,
          href: cohort.runsOf({ group, range }),
        };
      }),
    }));
  return (
    <Figure
      title="Task by task"
      hint={cohort.level}
      actions={pager}
      note="The best run of each: ✓ completed, 2/3 the objectives credited, 0 nothing credited. A blank was never run. Shade is mean progress."
    >
      {(width, isWhole) => {
        const shown = isWhole ? played : ranges;
        return <Matrix label="Task grid" hue="accent" width={width} columns={columnsOf(shown)} rows={rowsOf(shown)} />;
      }}
    </Figure>
  );
}
