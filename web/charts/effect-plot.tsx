import { type ReactNode, useContext } from 'react';
import type { HopEffect } from '../../src/domain/hop-fit.js';
import { logits, span } from '../../src/report/figures.js';
import { IsInFile } from './chart.js';
import { rounded } from './rate-frame.js';
import { fitted, textWidth } from './text-width.js';

const HEAD = 24;
const ROW = 22;
const FIGURES_WIDTH = 150;
const MOST_TICKS = 8;

export interface Effect extends HopEffect {
  key: string;
  label: string;
  /** Drawn strong, and in another colour. */
  isLeading: boolean;
  href?: string;
}

/** Whole numbers that span every interval, and zero. */
function ticksFor(effects: readonly Effect[], most: number): number[] {
  const low = Math.min(0, ...effects.map((effect) => effect.low));
  const high = Math.max(1, ...effects.map((effect) => effect.high));
  const step = Math.ceil((high - low) / most);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** A row for each estimate, with its interval. */
export function EffectPlot({ label, width, effects }: { label: string; width: number; effects: Effect[] }): ReactNode {
  const isNarrow = width < 600;
  const longest = Math.max(...effects.map((effect) => textWidth(effect.label, 12, 600))) + 4;
  const names = Math.min(width * (useContext(IsInFile) ? 0.6 : 0.4), longest);
  const [from, to] = [names + 20, width - (isNarrow ? 12 : FIGURES_WIDTH)];
  const ticks = ticksFor(effects, isNarrow ? MOST_TICKS / 2 : MOST_TICKS);
  const [least = 0, most = 1] = [ticks[0], ticks.at(-1)];
  const xOf = (value: number): number => rounded(from + ((value - least) / (most - least)) * (to - from));
  const bottom = HEAD + effects.length * ROW;
  return (
    <svg className="chart" aria-label={label} width={width} height={bottom}>
      {ticks.map((tick) => (
        <g key={tick}>
          <path
            className="rule"
            d={`M${xOf(tick)} ${HEAD}V${bottom}`}
            style={tick === 0 ? { stroke: 'var(--soft)' } : {}}
          />
          <text className="small soft centred" x={xOf(tick)} y={10}>
            {tick}
          </text>
        </g>
      ))}
      {!isNarrow && (
        <text className="small soft ended" x={width} y={10}>
          Logits (95% interval)
        </text>
      )}
      {effects.map(({ key, label: name, isLeading, href, estimate, low, high }, index) => {
        const figures = `${logits(estimate)} (${span({ low, high }, logits)})`;
        const colour = `var(--series-${isLeading ? 1 : 0})`;
        const y = ROW / 2;
        return (
          <a key={key} className="row" href={href} aria-label={`${name}: ${figures}`}>
            <title>{`${name}: ${figures}`}</title>
            <g transform={`translate(0 ${HEAD + index * ROW})`}>
              <rect className="hover" width={width} height={ROW} />
              <text className={isLeading ? 'strong' : undefined} x={2} y={y}>
                {fitted(name, names, 12, isLeading ? 600 : 400)}
              </text>
              <path
                d={`M${xOf(low)} ${y - 4}v8m0-4H${xOf(high)}m0-4v8`}
                style={{ stroke: colour, strokeOpacity: 0.6, strokeWidth: 1.5, fill: 'none' }}
              />
              <circle cx={xOf(estimate)} cy={y} r={4} style={{ fill: colour }} />
              {!isNarrow && (
                <text className="ended soft" x={width} y={y}>
                  {figures}
                </text>
              )}
            </g>
          </a>
        );
      })}
    </svg>
  );
}
