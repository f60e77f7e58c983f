import type { ReactNode } from 'react';

export const LINE = 14;

/** Wrapped text, whose first line is at `y`. */
export function Lines({ lines, y, ...rest }: { lines: string[]; x: number; y: number; className?: string }): ReactNode {
  return lines
    .map((line, index) => ({ line, at: y + index * LINE }))
    .map(({ line, at }) => (
      <text key={at} y={at} {...rest}>
        {line}
      </text>
    ));
}
