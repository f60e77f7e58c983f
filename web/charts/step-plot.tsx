import { scaleLinear, scaleLog } from 'd3-scale';
import type { CSSProperties, ReactNode } from 'react';
import type { Step } from '../../src/report/curves/curve.js';
import { Legend } from './legend.js';
import { areaOf, RateFrame, rounded } from './rate-frame.js';
import { colourOf, type Series } from './series-plot.js';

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

const HEIGHT = 280;

/** Of a log axis's ticks, the powers of ten, or else those that start with 1, 2 or 5, if that leaves three. */
function roundest(ticks: number[]): number[] {
  const kept = [/^1e/, /^[125]e/].map((round) => ticks.filter((tick) => round.test(tick.toExponential())));
  return kept.find(({ length }) => length > 2) ?? ticks;
}

/** Rates that step up as an amount grows, each in the band of its interval. */
export function StepPlot({ width, lines, x, yLabel }: StepPlotProps): ReactNode {
  const { across, yOf } = areaOf(width, HEIGHT);
  const drawn = lines
    .map((line) => ({ ...line, steps: line.steps.filter(({ amount }) => amount > 0 || !x.isLog) }))
    .filter(({ steps }) => steps.length > 0);
  const amounts = drawn.flatMap(({ steps }) => steps.map(({ amount }) => amount));
  const scale = (x.isLog ? scaleLog() : scaleLinear())
    .domain([Math.min(...amounts), Math.max(...amounts)])
    .range(across);
  const ticks = (x.isLog ? roundest(scale.ticks(5)) : scale.ticks(5)).map((amount) => ({
    at: scale(amount),
    text: x.format(amount),
  }));
  const cornersOf = (steps: Step[], rate: 'progress' | 'low' | 'high'): string[] =>
    steps.flatMap((step, index) =>
      [step, steps[index + 1] ?? step].map(({ amount }) => `${rounded(scale(amount))} ${yOf(step[rate])}`),
    );
  const strokeOf = (series: Series): CSSProperties => ({
    ...{ fill: 'none', stroke: colourOf(series) },
    ...{ strokeDasharray: dashOf(series, lines), strokeWidth: 2 },
  });
  const banded = lines.length <= MOST_BANDS ? drawn.filter(({ series }) => !series.isBaseline) : [];
  const entries = lines.map(({ series, label }) => ({
    label,
    sample: <path d="M-11 0h22" style={strokeOf(series)} />,
  }));
  return (
    <>
      <RateFrame {...{ width, ticks, yLabel }} height={HEIGHT} xLabel={x.label}>
        {banded.map(({ series, label, steps }) => (
          <path
            key={label}
            d={`M${[...cornersOf(steps, 'high'), ...cornersOf(steps, 'low').reverse()].join('L')}z`}
            style={{ fill: colourOf(series), fillOpacity: 0.12 }}
          />
        ))}
        {drawn.map(({ series, label, steps }) => (
          <path key={label} d={`M${cornersOf(steps, 'progress').join('L')}`} style={strokeOf(series)}>
            <title>{label}</title>
          </path>
        ))}
      </RateFrame>
      <Legend entries={entries} width={width} />
    </>
  );
}
