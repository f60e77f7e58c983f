import type { ReactNode } from 'react';
import { curveOn } from '../../src/report/curves/curve.js';
import { curveNotes } from '../../src/report/curves/curve-notes.js';
import type { Chart } from '../charts/chart.js';
import { Figure } from '../charts/figure.js';
import { MOST_BANDS, StepPlot } from '../charts/step-plot.js';
import { changed, replace, usePlace } from '../data/location.js';
import { compact, dollars, duration } from '../parts/figures.js';
import { Switch } from '../parts/filters.js';
import type { Cohort } from './cohort.js';

const UNITS = {
  tokens: { axis: 'tokens', label: 'Tokens spent in a run', format: compact },
  cost: { axis: 'costUsd', label: 'Cost of a run so far', format: dollars },
  turns: { axis: 'turns', label: 'Turns taken', format: compact },
  time: { axis: 'activeMs', label: 'Time, without waits for a provider', format: duration },
} as const;
type Unit = keyof typeof UNITS;
const SCALES = { linear: 'Linear', log: 'Log' };
type Scale = keyof typeof SCALES;

/** An axis has round ticks in the unit that it is drawn in, which for time is an hour, a minute or a second. */
const timeUnitMs = (longestMs: number): number => [3_600_000, 60_000].find((ms) => longestMs >= 3 * ms) ?? 1000;

const drawnIn = ({ groups }: Cohort, unit: Unit): Cohort['groups'] =>
  groups.filter((group) => curveOn(group, UNITS[unit].axis).length > 1);

function chartOf(cohort: Cohort, unit: Unit, scale: Scale): Chart {
  const { axis, label, format } = UNITS[unit];
  const groups = drawnIn(cohort, unit);
  const isLog = scale === 'log';
  const longest = Math.max(...groups.map((group) => curveOn(group, axis).at(-1)?.amount ?? 0));
  const per = axis === 'activeMs' ? timeUnitMs(longest) : 1;
  const x = { label: isLog ? `${label} (log scale)` : label, format: (amount: number) => format(amount * per), isLog };
  const lines = groups.map((group) => ({
    series: cohort.seriesOf(group),
    label: group.curves.atBudget[axis]?.rising ? `${group.label} (still rising at the budget)` : group.label,
    steps: curveOn(group, axis).map((step) => ({ ...step, amount: step.amount / per })),
  }));
  const missing = cohort.groups.filter((group) => !group.baseline && !groups.includes(group));
  const notes = [
    ...curveNotes(groups),
    'Between two steps, a curve may be higher than is drawn.',
    lines.length > MOST_BANDS && 'With this many curves, the intervals are only in the tables.',
    missing.length > 0 && `No curve by ${unit} is known for ${missing.map((group) => group.label).join(', ')}.`,
  ];
  return {
    title: 'Progress against spending',
    hint: cohort.level,
    variant: `${unit} ${isLog ? 'log' : ''} ${cohort.level}`,
    note: notes.filter(Boolean).join(' '),
    children: (width) => <StepPlot {...{ width, lines, x }} yLabel="Objectives credited" />,
  };
}

export function ProgressCurves({ cohort }: { cohort: Cohort }): ReactNode {
  const { params } = usePlace();
  const units = (Object.keys(UNITS) as Unit[]).filter((unit) => drawnIn(cohort, unit).length > 0);
  const scales = Object.keys(SCALES) as Scale[];
  const unit = units.find((one) => one === params.curve) ?? units[0];
  const scale = scales.find((one) => one === params.axis) ?? 'linear';
  if (!unit) return null;
  return (
    <Figure
      {...chartOf(cohort, unit, scale)}
      variants={() => units.flatMap((one) => scales.map((each) => chartOf(cohort, one, each)))}
      actions={
        <>
          <Switch
            label="Spending"
            options={units}
            value={unit}
            onChange={(curve) => replace(changed({ curve }))}
            titleOf={(one) => `By ${one}`}
          />
          <Switch
            label="Axis"
            options={scales}
            value={scale}
            onChange={(axis) => replace(changed({ axis }))}
            titleOf={(one) => SCALES[one]}
          />
        </>
      }
    />
  );
}
