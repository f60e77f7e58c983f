import type { ReactNode } from 'react';
import { textWidth } from './text-width.js';

export const RATE_TICKS = [0, 0.25, 0.5, 0.75, 1];
const [TOP, RIGHT, BOTTOM, LEFT] = [30, 24, 42, 42];

/** To a hundredth of a pixel, so that the last digits of a logarithm, which differ by engine, reach no file. */
export const rounded = (place: number): number => Math.round(place * 100) / 100;

/** Where marks go, in a frame of this size. */
export function areaOf(width: number, height: number): { across: [number, number]; yOf: (rate: number) => number } {
  return { across: [LEFT, width - RIGHT], yOf: (rate) => rounded(height - BOTTOM - rate * (height - BOTTOM - TOP)) };
}

interface Tick {
  at: number;
  text: string;
}

/** Every tick, or every second or third, so that no two touch or read alike. */
function thinned(ticks: Tick[]): Tick[] {
  const isApart = (one: Tick, next: Tick | undefined): boolean =>
    !next || (one.text !== next.text && next.at - one.at > textWidth(one.text + next.text, 11) / 2 + 6);
  for (let stride = 1; ; stride++) {
    const kept = ticks.filter((_, index) => index % stride === 0);
    if (kept.every((tick, index) => isApart(tick, kept[index + 1]))) return kept;
  }
}

interface RateFrameProps {
  width: number;
  height: number;
  xLabel: string;
  yLabel: string;
  ticks: Tick[];
  children: ReactNode;
}

/** The axes of a chart whose height is a rate. */
export function RateFrame({ width, height, xLabel, yLabel, ticks, children }: RateFrameProps): ReactNode {
  const { across, yOf } = areaOf(width, height);
  const [left, right] = across;
  return (
    <svg className="chart" aria-label={`${yLabel}, by ${xLabel}`} width={width} height={height}>
      <text className="small soft" y={8}>
        {yLabel}
      </text>
      {RATE_TICKS.map((rate) => (
        <g key={rate}>
          <path className="rule" d={`M${left} ${yOf(rate)}H${right}`} />
          <text className="small soft ended" x={left - 6} y={yOf(rate)}>{`${100 * rate}%`}</text>
        </g>
      ))}
      {thinned(ticks).map(({ at, text }) => (
        <text key={at} className="small soft centred" x={rounded(at)} y={yOf(0) + 15}>
          {text}
        </text>
      ))}
      <text className="small soft centred" x={(left + right) / 2} y={height - 9}>
        {xLabel}
      </text>
      {children}
    </svg>
  );
}
