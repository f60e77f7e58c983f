import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { printable } from '../text/printable.js';
import { type Table, terminalTable } from '../text/table.js';
import type { Report } from './report.js';
import { reportSections } from './report-sections.js';
import type { Section } from './section.js';

const WIDTH = 100;
const NARROWEST_NAME = 16;

export function terminalReport(report: Report): string {
  const sections = reportSections(report, 'brief').map((section) => [terminalSection(section)]);
  const statements = report.methods.statements.flatMap((statement) =>
    wrapped(statement, WIDTH - 2).map((line, i) => `${i === 0 ? '•' : ' '} ${line}`),
  );
  const warnings = report.methods.warnings.map((warning) => wrapped(warning, WIDTH));
  const blocks = [
    ...warnings,
    ...(sections.length > 0 ? sections : [['No runs to score.']]),
    ['Methods', '', ...statements],
  ];
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n\n')}\n`;
}

/** Fitted to 100 columns, without a final line break. */
export function terminalSection({ title, subtitle, table, notes }: Section): string {
  return [
    ...wrapped(subtitle === undefined ? title : `${title} · ${subtitle}`, WIDTH),
    '',
    fitted(table).map(terminalTable).join('\n\n'),
    ...notes.flatMap((note) => wrapped(note, WIDTH)),
  ].join('\n');
}

function wrapped(text: string, width: number): string[] {
  return wrapAnsi(printable(text), width, { hard: true }).split('\n');
}

/** Wraps the widest columns of names until the table fits, or else splits it. No cell is ever cut short. */
function fitted(table: Table): Table[] {
  const { columns, rows } = table;
  const widths = columns.map(({ title }, i) =>
    rows.reduce((widest, row) => Math.max(widest, stringWidth(printable(row[i] ?? ''))), stringWidth(title)),
  );
  const gaps = 2 * (columns.length - 1);
  for (let excess = widths.reduce((total, width) => total + width, gaps) - WIDTH; excess > 0; excess--) {
    const nameWidths = widths.map((width, i) => (columns[i]?.align === 'right' ? 0 : width));
    const widest = Math.max(...nameWidths);
    if (widest <= NARROWEST_NAME) {
      if (columns.filter(({ align }) => align === 'right').length < 2) break;
      return halves(table).flatMap(fitted);
    }
    widths[nameWidths.indexOf(widest)] = widest - 1;
  }
  return [{ columns, rows: rows.flatMap((row) => wrappedRow(row, widths)) }];
}

/** Two tables that each repeat the names, with half of the figures. */
function halves({ columns, rows }: Table): Table[] {
  const names = columns.filter(({ align }) => align !== 'right').length;
  const middle = Math.ceil((names + columns.length) / 2);
  const sides = [(i: number): boolean => i < middle, (i: number): boolean => i < names || i >= middle];
  return sides.map((keeps) => ({
    columns: columns.filter((_, i) => keeps(i)),
    rows: rows.map((row) => row.filter((_, i) => keeps(i))),
  }));
}

function wrappedRow(row: readonly string[], widths: readonly number[]): string[][] {
  const cells = row.map((cell, i) => {
    const width = widths[i] ?? WIDTH;
    if (stringWidth(printable(cell)) <= width) return [cell];
    return wrapped(cell, width - 2).map((line, at) => (at === 0 ? line : `  ${line}`));
  });
  const height = Math.max(...cells.map((lines) => lines.length));
  return Array.from({ length: height }, (_, line) => cells.map((lines) => lines[line] ?? ''));
}
