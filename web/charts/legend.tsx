import type { ReactNode } from 'react';
import { LINE, Lines } from './lines.js';
import { widest, wrapped } from './text-width.js';

export interface LegendEntry {
  label: string;
  /** Drawn around the origin, up to 22 wide and 14 high. */
  sample: ReactNode;
}

const ROW = 20;
const SAMPLE = 28;

/** As SVG, so that it is saved with its chart. */
export function Legend({ entries, width }: { entries: LegendEntry[]; width: number }): ReactNode {
  let x = 0;
  let y = ROW / 2 + 4;
  const placed = entries.map(({ label, sample }) => {
    const lines = wrapped(label, width - SAMPLE, 11);
    const length = lines.length > 1 ? width : SAMPLE + widest(lines, 11);
    if (x > 0 && x + length > width) [x, y] = [0, y + ROW];
    const transform = `translate(${x + 11} ${y})`;
    x += length + 14;
    y += (lines.length - 1) * LINE;
    return (
      <g key={label} transform={transform}>
        {sample}
        <Lines lines={lines} x={SAMPLE - 11} y={0} className="small soft" />
      </g>
    );
  });
  return (
    <svg className="chart" width={width} height={y + ROW / 2} aria-label="Legend">
      {placed}
    </svg>
  );
}
