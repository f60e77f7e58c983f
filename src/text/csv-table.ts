import { type CsvCell, csv } from './csv.js';
import { printable } from './printable.js';
import { type Column, type Table, withNamesRepeated } from './table.js';

const NUMBER = String.raw`([+-]?\d{1,3}(?:,\d{3})+|[+-]?\d{1,15}(?:\.\d+)?)`;
const PLAIN = new RegExp(`^${NUMBER}$`);

/** How a whole column of figures may be written, and what each of its numbers adds to the column's title. */
const SHAPES = [
  { pattern: new RegExp(`^${NUMBER}%$`), suffixes: [' (%)'] },
  { pattern: new RegExp(`^\\$${NUMBER}$`), suffixes: [' (USD)'] },
  { pattern: new RegExp(`^${NUMBER} to ${NUMBER}$`), suffixes: [' (low)', ' (high)'] },
  // A spreadsheet would read 2/3 as a date.
  { pattern: new RegExp(`^${NUMBER}/${NUMBER}$`), suffixes: ['', ' (of)'] },
];

const numberOf = (text: string): number => Number(text.replaceAll(',', ''));

/** One or more columns of CSV, each with its title first. */
function csvColumns({ title, align }: Column, cells: readonly string[]): CsvCell[][] {
  if (align !== 'right') return [[title, ...cells]];
  const figures = cells.map((cell) => (cell.trim() === '–' ? '' : cell.trim()));
  const stated = figures.filter((figure) => figure !== '');
  const shape = stated.length > 0 && SHAPES.find(({ pattern }) => stated.every((figure) => pattern.test(figure)));
  if (!shape) return [[title, ...figures.map((figure) => (PLAIN.test(figure) ? numberOf(figure) : figure))]];
  return shape.suffixes.map((suffix, i) => [
    title + suffix,
    ...figures.map((figure) => (figure === '' ? null : numberOf(shape.pattern.exec(figure)?.[i + 1] ?? ''))),
  ]);
}

/**
 * A table for a spreadsheet or a plot. Every row has its names. In a column of figures, numbers lose their commas, a
 * unit that all share moves to the title, intervals and fractions become two columns, and a dash is an empty cell.
 */
export function csvTable(table: Table): string {
  const { columns, rows } = withNamesRepeated(table);
  const all = columns.flatMap((column, i) =>
    csvColumns(
      { ...column, title: printable(column.title) },
      rows.map((row) => printable(row[i] ?? '')),
    ),
  );
  return csv(Array.from({ length: rows.length + 1 }, (_, line) => all.map((column) => column[line])));
}
