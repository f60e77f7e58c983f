import * as Plot from '@observablehq/plot';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { Step } from '../../src/report/curves/curve.js';
import { Legend } from './legend.js';
import { colourOf, RATE_AXIS, type Series, unstyled } from './series-plot.js';

/** More bands than this hide each other. */
export const MOST_BANDS = 6;

/** Baselines share one colour, and these lines have no marks, so only their dashes tell them apart. */
const BASELINE_DASHES = ['3 3', '9 4', '1 4'];

interface StepPlotProps {
  width: number;
  lines: { series: Series; label: string; steps: Step[] }[];
  x: { label: string; format: (amount: number) => string; isLog: boolean };
  yLabel: string;
}

function dashOf(series: Series, lines: StepPlotProps['lines']): string {
  const place = lines.filter((line) => line.series.isBaseline).findIndex((line) => line.series === series);
  return BASELINE_DASHES[place % BASELINE_DASHES.length] ?? 'none';
}

function plotOf({ width, lines, x, yLabel }: StepPlotProps): Element {
  const marks = lines.flatMap(({ series, label, steps: all }) => {
    const steps = x.isLog ? all.filter(({ amount }) => amount > 0) : all;
    const common = { x: 'amount', curve: 'step-after' } as const;
    const colour = colourOf(series);
    return [
      lines.length <= MOST_BANDS && !series.isBaseline
        ? Plot.areaY(steps, { ...common, y1: 'low', y2: 'high', fill: colour, fillOpacity: 0.12 })
        : null,
      Plot.line(steps, {
        ...{ ...common, y: 'progress', stroke: colour, strokeWidth: 2 },
        ...{ strokeDasharray: dashOf(series, lines), title: () => label },
      }),
    ];
  });
  return unstyled(
    Plot.plot({
      ...{ width, height: 280, marginTop: 26, marginLeft: 42, marginBottom: 38, marginRight: 24, className: 'chart' },
      x: {
        ...{ label: x.label, labelAnchor: 'center', labelArrow: 'none', tickSize: 0, tickPadding: 10 },
        ...{ type: x.isLog ? 'log' : 'linear', ticks: 5, tickFormat: x.format },
      },
      y: { ...RATE_AXIS, label: yLabel },
      marks,
    }),
  );
}

/** Rates that step up as an amount grows, each in the band of its interval. */
export function StepPlot(props: StepPlotProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.replaceChildren(plotOf(props)));
  const entries = props.lines.map(({ series, label }) => ({
    label,
    sample: (
      <path
        d="M-11 0h22"
        style={{ stroke: colourOf(series), strokeDasharray: dashOf(series, props.lines), strokeWidth: 2 }}
      />
    ),
  }));
  return (
    <>
      <div ref={holder} />
      <Legend entries={entries} width={props.width} />
    </>
  );
}
