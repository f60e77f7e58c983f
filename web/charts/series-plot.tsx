import * as Plot from '@observablehq/plot';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { Legend } from './legend.js';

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
  title: string;
  href: string;
}

export const colourOf = ({ index, isBaseline }: Series): string =>
  isBaseline ? 'var(--soft)' : `var(--series-${index % COLOURS})`;
const shapeOf = ({ index }: Series): string => SHAPES[index % SHAPES.length] ?? '';
export const dashOf = ({ isBaseline }: Series): string => (isBaseline ? '3 3' : 'none');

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

export const RATE_AXIS: Plot.ScaleOptions = {
  labelArrow: 'none',
  domain: [0, 1],
  ticks: [0, 0.25, 0.5, 0.75, 1],
  tickFormat: '.0%',
  tickSize: 0,
  grid: true,
  insetTop: 4,
};

/** The page's policy allows no style element. Its own sheet has what Plot's would give. */
export function unstyled(plot: Element): Element {
  plot.querySelector('style')?.remove();
  plot.classList.add('plot');
  return plot;
}

function plotOf({ width, points, x, yLabel }: SeriesPlotProps, all: Series[]): Element {
  // Series are set a little apart, since many share a rate of exactly 0 or 1.
  const dxOf = (series: Series): number =>
    x.steps ? (all.indexOf(series) - (all.length - 1) / 2) * Math.min(7, 40 / all.length) : 0;
  const marks = all.flatMap((series) => {
    const own = points.filter((point) => point.series === series);
    const common = { x: 'x', y: 'y', dx: dxOf(series), stroke: colourOf(series) };
    const render: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
      const dots = next?.(index, scales, values, dimensions, context) ?? null;
      for (const dot of dots?.querySelectorAll('path') ?? []) dot.setAttribute('d', shapeOf(series));
      for (const anchor of dots?.querySelectorAll('a') ?? []) anchor.classList.add('mark');
      return dots;
    };
    const fill = series.isBaseline ? 'var(--surface)' : colourOf(series);
    return [
      x.steps && Plot.line(own, { ...common, strokeWidth: 1.5, strokeOpacity: 0.8, strokeDasharray: dashOf(series) }),
      Plot.dot(own, {
        ...common,
        fill,
        symbol: 'square',
        strokeWidth: 1,
        title: 'title',
        ariaLabel: 'title',
        href: 'href',
        render,
      }),
    ];
  });
  const most = Math.max(...points.map((point) => Number(point.x)));
  const plot = Plot.plot({
    ...{ width, height: 230, marginTop: 26, marginLeft: 42, marginBottom: 38, marginRight: 18, className: 'chart' },
    x: {
      ...{ label: x.label, labelAnchor: 'center', labelArrow: 'none', tickSize: 0, tickPadding: 10 },
      ...(x.steps
        ? { type: 'point', domain: x.steps, padding: 0.4 }
        : { domain: [0, most || 1], nice: true, inset: 8, ticks: 4, tickFormat: x.format }),
    },
    y: { ...RATE_AXIS, label: yLabel },
    marks,
  });
  return unstyled(plot);
}

export function SeriesPlot(props: SeriesPlotProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const all = [...new Set(props.points.map(({ series }) => series))];
  useLayoutEffect(() => holder.current?.replaceChildren(plotOf(props, all)));
  const entries = all.map((series) => ({
    label: series.label,
    sample: (
      <>
        {props.x.steps && (
          <path d="M-11 0h22" style={{ stroke: colourOf(series), strokeDasharray: dashOf(series), strokeWidth: 1.5 }} />
        )}
        <Shape series={series} />
      </>
    ),
  }));
  return (
    <>
      <div ref={holder} />
      <Legend entries={entries} width={props.width} />
    </>
  );
}
