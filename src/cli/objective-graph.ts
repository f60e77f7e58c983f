import type { GraphNode } from '../domain/slot-graph.js';
import { WORKSTATION } from '../domain/template.js';

/** Draws objectives under those that they follow. One that joins branches is under each, and goes on under the last. */
export function objectiveGraphText(slots: readonly GraphNode[], labelOf: (slot: string) => string): string {
  const lines = [WORKSTATION];
  const arrivals = new Map<string, number>();
  const draw = (parent: string | undefined, indent: string): void => {
    const next = slots.filter(({ dependsOn }) => (parent ? dependsOn.includes(parent) : dependsOn.length === 0));
    next.forEach(({ name, dependsOn }, index) => {
      const isLast = index === next.length - 1;
      const others = dependsOn.filter((one) => one !== parent);
      const join = others.length > 0 ? ` (also needs ${others.join(', ')})` : '';
      lines.push(`${indent}${isLast ? '└─' : '├─'} ${name}: ${labelOf(name)}${join}`);
      arrivals.set(name, (arrivals.get(name) ?? 0) + 1);
      if ((arrivals.get(name) ?? 0) >= new Set(dependsOn).size) draw(name, `${indent}${isLast ? '   ' : '│  '}`);
    });
  };
  draw(undefined, '');
  return lines.join('\n');
}
