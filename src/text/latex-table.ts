import stringWidth from 'string-width';
import { latexText } from './latex-text.js';
import type { Table } from './table.js';

/** A column with a longer cell becomes a column of paragraphs. */
const LONGEST_UNWRAPPED = 60;

/** A `tabular` with the rules of the package booktabs, without a final line break. */
export function latexTable({ columns, rows }: Table): string {
  const kinds = columns.map(({ align }, i) => {
    if (rows.some((row) => stringWidth(row[i] ?? '') > LONGEST_UNWRAPPED)) return 'p{22em}';
    return align === 'right' ? 'r' : 'l';
  });
  const line = (cells: readonly string[]): string => {
    const texts = columns.map(({ align }, i) => {
      const text = latexText(cells[i] ?? '').trim();
      return align === 'right' ? text.replace(/(?<=^| )-(?=\d)/g, () => '$-$') : text;
    });
    return `${texts.join(' & ')} \\\\`;
  };
  return [
    `\\begin{tabular}{${kinds.join('')}}`,
    '\\toprule',
    line(columns.map(({ title }) => title)),
    '\\midrule',
    ...rows.map(line),
    '\\bottomrule',
    '\\end{tabular}',
  ].join('\n');
}
