import { type ReactNode, useState } from 'react';
import { curveOn } from '../../src/report/curves/curve.js';
import { curveNotes } from '../../src/report/curves/curve-notes.js';
import { Figure } from '../charts/figure.js';
import { MOST_BANDS, StepPlot } from '../charts/step-plot.js';
import { compact, dollars, duration } from '../parts/figures.js';
import { Switch } from '../parts/filters.js';
import type { Cohort } from './cohort.js';

const UNITS = {
  'By tokens': { axis: 'tokens', label: 'Tokens spent in a run', format: compact },
  'By cost': { axis: 'costUsd', label: 'Cost of a run so far', format: dollars },
  'By turns': { axis: 'turns', label: 'Turns taken', format: compact },
  'By time': { axis: 'activeMs', label: 'Time, without waits for a provider', format: duration },
} as const;
type Unit = keyof typeof UNITS;

/** An axis has round ticks in the unit that it is drawn in, which for time is an hour, a minute or a second. */
const timeUnitMs = (longestMs: number): number => [3_600_000, 60_000].find((ms) => longestMs >= 3 * ms) ?? 1000;

export function ProgressCurves({ cohort }: { cohort: Cohort }): ReactNode {
  const [chosen, setUnit] = useState<Unit>();
  const [scale, setScale] = useState<'Linear' | 'Log'>('Linear');
  const drawnIn = (unit: Unit): Cohort['groups'] =>
    cohort.groups.filter((group) => curveOn(group, UNITS[unit].axis).length > 1);
  const units = (Object.keys(UNITS) as Unit[]).filter((unit) => drawnIn(unit).length > 0);
  const unit = units.find((one) => one === chosen) ?? units[0];
  if (!unit) return null;
  const { axis, label, format } = UNITS[unit];
  const groups = drawnIn(unit);
  const longest = Math.max(...groups.map((group) => curveOn(group, axis).at(-1)?.amount ?? 0));
  const per = axis === 'activeMs' ? timeUnitMs(longest) : 1;
  const x = { label, format: (amount: number) => format(amount * per), isLog: scale === 'Log' };
  const lines = groups.map((group) => ({
    series: cohort.seriesOf(group),
    label: group.curves.atBudget[axis]?.rising ? `${group.label} (still rising at the budget)` : group.label,
    steps: curveOn(group, axis).map((step) => ({ ...step, amount: step.amount / per })),
  }));
  const bands = lines.length > MOST_BANDS ? ['With this many curves, the intervals are only in the tables.'] : [];
  return (
    <Figure
      title="Progress against spending"
      hint={cohort.level}
      note={[...curveNotes(groups), 'Between two steps, a curve may be higher than is drawn.', ...bands].join(' ')}
      actions={
        <>
          <Switch label="Spending" options={units} value={unit} onChange={setUnit} />
          <Switch label="Axis" options={['Linear', 'Log'] as const} value={scale} onChange={setScale} />
        </>
      }
    >
      {(width) => <StepPlot {...{ width, lines, x }} yLabel="Objectives credited" />}
    </Figure>
  );
}
