import { scaleLinear, scalePoint } from 'd3-scale';
import type { ReactNode } from 'react';
import type { Interval } from '../../src/stats/interval.js';
import { Legend } from './legend.js';
import { areaOf, RateFrame, rounded } from './rate-frame.js';

/** Colours and shapes are counted off together, and their numbers share no factor, so no pair repeats before 56. */
const COLOURS = 8;
const SHAPES = [
  'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0',
  'M-3.6-3.6h7.2v7.2h-7.2z',
  'M0-5l5 8.5h-10z',
  'M0-5l5 5-5 5-5-5z',
  'M0 5l5-8.5h-10z',
  'M-1.6-5h3.2v3.4h3.4v3.2h-3.4v3.4h-3.2v-3.4h-3.4v-3.2h3.4z',
  'M5 0l-8.5 5v-10z',
];

export interface Series {
  label: string;
  /** Chooses its colour and shape, which stay the same from chart to chart. */
  index: number;
  /** Drawn grey, hollow and dashed. */
  isBaseline: boolean;
}

export interface Point {
  series: Series;
  x: string | number;
  /** A rate. */
  y: number;
  /** Of the rate. It is drawn as an error bar. */
  interval?: Interval | null | undefined;
  title: string;
  href: string;
}

export const colourOf = ({ index, isBaseline }: Series): string =>
  isBaseline ? 'var(--soft)' : `var(--series-${index % COLOURS})`;
const shapeOf = ({ index }: Series): string => SHAPES[index % SHAPES.length] ?? '';
const dashOf = ({ isBaseline }: Series): string => (isBaseline ? '3 3' : 'none');

export function Shape({ series, x = 0, y = 0 }: { series: Series; x?: number; y?: number }): ReactNode {
  const stroke = colourOf(series);
  return (
    <path
      d={shapeOf(series)}
      transform={`translate(${x} ${y})`}
      style={{ stroke, fill: series.isBaseline ? 'var(--surface)' : stroke }}
    />
  );
}

interface SeriesPlotProps {
  width: number;
  points: Point[];
  /** With `steps`, each series is a line over them. Without, x is an amount and the points stand alone. */
  x: { label: string; steps?: string[]; format?: (amount: number) => string };
  yLabel: string;
}

const HEIGHT = 240;

interface Axis {
  ticks: { at: number; text: string }[];
  placeOf: (point: Point) => number;
}

function stepAxis(steps: string[], across: [number, number], all: Series[]): Axis {
  const scale = scalePoint(steps, across).padding(0.4);
  // Series are set a little apart, so that their bars and their equal rates do not hide each other.
  const apart = Math.min(10, (0.6 * scale.step()) / all.length);
  return {
    ticks: steps.map((text) => ({ at: scale(text) ?? 0, text })),
    placeOf: ({ x, series }) => rounded((scale(String(x)) ?? 0) + (all.indexOf(series) - (all.length - 1) / 2) * apart),
  };
}

function amountAxis(points: Point[], [left, right]: [number, number], format: (amount: number) => string): Axis {
  const most = Math.max(0, ...points.map(({ x }) => Number(x)));
  const scale = scaleLinear([0, most || 1], [left + 8, right - 8]).nice(4);
  return {
    ticks: scale.ticks(4).map((amount) => ({ at: scale(amount), text: format(amount) })),
    placeOf: ({ x }) => rounded(scale(Number(x))),
  };
}

export function SeriesPlot({ width, points, x, yLabel }: SeriesPlotProps): ReactNode {
  const all = [...new Set(points.map(({ series }) => series))];
  const { across, yOf } = areaOf(width, HEIGHT);
  const { ticks, placeOf } = x.steps ? stepAxis(x.steps, across, all) : amountAxis(points, across, x.format ?? String);
  const lineOf = (series: Series, path: string): ReactNode =>
    x.steps && (
      <path
        key={series.label}
        d={path}
        style={{ fill: 'none', stroke: colourOf(series), strokeDasharray: dashOf(series), strokeWidth: 1.5 }}
      />
    );
  const pathOf = (series: Series): string => {
    const own = points.filter((point) => point.series === series).sort((a, b) => placeOf(a) - placeOf(b));
    return `M${own.map((point) => `${placeOf(point)} ${yOf(point.y)}`).join('L')}`;
  };
  const entries = all.map((series) => ({
    label: series.label,
    sample: (
      <>
        {lineOf(series, 'M-11 0h22')}
        <Shape series={series} />
      </>
    ),
  }));
  return (
    <>
      <RateFrame {...{ width, ticks, yLabel }} height={HEIGHT} xLabel={x.label}>
        {points.map(
          (point) =>
            point.interval && (
              <path
                key={point.title}
                className="error-bar"
                d={`M${rounded(placeOf(point) - 3)} ${yOf(point.interval.low)}h6m-3 0V${yOf(point.interval.high)}m-3 0h6`}
                style={{ stroke: colourOf(point.series) }}
              />
            ),
        )}
        {all.map((series) => lineOf(series, pathOf(series)))}
        {points.map((point) => (
          <a key={point.title} className="mark" href={point.href} aria-label={point.title}>
            <title>{point.title}</title>
            <Shape series={point.series} x={placeOf(point)} y={yOf(point.y)} />
          </a>
        ))}
      </RateFrame>
      <Legend entries={entries} width={width} />
    </>
  );
}
