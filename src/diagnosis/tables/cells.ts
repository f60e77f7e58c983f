// How the values of a diagnosis read in a table.
import type { Detail } from '../../report/section.js';
import type { ScanValue } from '../scanner.js';

const SPANS_SHOWN = 6;

export const decimal = (value: number | null | undefined): string => value?.toFixed(2) ?? '';

export const share = (part: number, whole: number): string => (whole > 0 ? `${part}/${whole}` : '');

export function valueText(value: ScanValue): string {
  return typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value);
}

/** Such as `3-7, 12`. */
export function turnsText(turns: readonly number[], detail: Detail): string {
  const spans: [number, number][] = [];
  for (const turn of turns) {
    const last = spans.at(-1);
    if (last?.[1] === turn - 1) last[1] = turn;
    else spans.push([turn, turn]);
  }
  const texts = spans.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  return (detail === 'brief' && texts.length > SPANS_SHOWN ? [...texts.slice(0, SPANS_SHOWN), '…'] : texts).join(', ');
}
