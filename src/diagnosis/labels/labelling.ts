import type { WrittenQuestion } from '../../domain/question.js';
import type { Labelling } from '../scanner.js';

const YES_OR_NO = new Map(Object.entries({ yes: true, true: true, 1: true, no: false, false: false, 0: false }));

/** Case, and the spaces and invisible marks that come with pasting, mean nothing in a label. */
export function plain(text: string): string {
  const visible = text.normalize('NFKC').replace(/\p{Cf}/gu, '');
  return visible.replace(/\s+/g, ' ').trim().toLowerCase();
}

/** For a scanner whose labels stand in a column of its own name. Without `choices` or `scale`, they are yes or no. */
export function labellingOf({ name, choices, scale }: Pick<WrittenQuestion, 'name' | 'choices' | 'scale'>): Labelling {
  const columns = { column: name, turnColumn: `${name} turn` };
  if (choices) {
    const names = Object.keys(choices);
    const read = (cell: string): string | undefined => names.find((choice) => plain(choice) === cell);
    return { ...columns, read, expected: `one of ${names.join(', ')}` };
  }
  if (!scale) return { ...columns, read: (cell) => YES_OR_NO.get(cell), expected: 'yes or no' };
  return {
    ...columns,
    read(cell) {
      const value = /^-?\d*\.?\d+$/.test(cell) ? Number(cell) : Number.NaN;
      return value >= scale.min && value <= scale.max ? value : undefined;
    },
    expected: `a number from ${scale.min} to ${scale.max}`,
  };
}
