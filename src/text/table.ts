import stringWidth from 'string-width';
import { markdownText } from './markdown-text.js';
import { printable } from './printable.js';

export interface Column {
  title: string;
  /** Left unless stated. */
  align?: 'left' | 'right';
}

export const columns = (...titles: string[]): Column[] => titles.map((title) => ({ title }));

/**
 * Titles and cells are plain text, and may come from anyone. A short row ends in empty cells. Empty names at the start
 * of a row stand for those of the row above.
 */
export interface Table {
  columns: readonly Column[];
  rows: readonly (readonly string[])[];
}

/** The same table, in which each row can be read alone. */
export function withNamesRepeated({ columns, rows }: Table): Table {
  let above: readonly string[] = [];
  const whole = rows.map((row) => {
    const firstOwn = columns.findIndex(({ align }, i) => align === 'right' || row[i]);
    above = row.map((cell, i) => (i < firstOwn ? (above[i] ?? '') : cell));
    return above;
  });
  return { columns, rows: whole };
}

/** Aligned columns under a ruled header, without a final line break. */
export function terminalTable(table: Table): string {
  const { header, widths, body } = laidOut(table, printable, 0);
  const rule = widths.map((width) => '─'.repeat(width));
  return [header, rule, ...body].map((cells) => cells.join('  ').trimEnd()).join('\n');
}

/** A GitHub-flavoured table whose source is aligned too, without a final line break. */
export function markdownTable(table: Table): string {
  const { header, widths, body } = laidOut(table, markdownText, 3);
  const rule = widths.map((width, i) => '-'.repeat(width - 1) + (table.columns[i]?.align === 'right' ? ':' : '-'));
  return [header, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

interface Layout {
  header: string[];
  widths: number[];
  body: string[][];
}

function laidOut({ columns, rows }: Table, asText: (text: string) => string, minWidth: number): Layout {
  const lines = [columns.map(({ title }) => title), ...rows].map((row) => columns.map((_, i) => asText(row[i] ?? '')));
  const widths = columns.map((_, i) =>
    lines.reduce((widest, line) => Math.max(widest, stringWidth(line[i] ?? '')), minWidth),
  );
  const [header = [], ...body] = lines.map((line) =>
    line.map((cell, i) => {
      const padding = ' '.repeat((widths[i] ?? 0) - stringWidth(cell));
      return columns[i]?.align === 'right' ? padding + cell : cell + padding;
    }),
  );
  return { header, widths, body };
}
