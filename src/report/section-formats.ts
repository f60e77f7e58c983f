// A section as Markdown, LaTeX or CSV. Any command's tables go through here.
import { csvTable } from '../text/csv-table.js';
import { latexTable } from '../text/latex-table.js';
import { latexText } from '../text/latex-text.js';
import { markdownText } from '../text/markdown-text.js';
import { markdownTable, withNamesRepeated } from '../text/table.js';
import type { Section } from './section.js';

const ROWS_ON_A_PAGE = 40;
/** LaTeX stops with an error when too many floats wait for a place. */
const MOST_WAITING_FLOATS = 12;

/** Without a final line break. */
export function markdownSection({ title, subtitle, table, notes }: Section): string {
  return [
    `## ${markdownText(title)}`,
    ...(subtitle === undefined ? [] : [markdownText(subtitle)]),
    markdownTable(table),
    ...notes.map(markdownText),
  ].join('\n\n');
}

/** The subtitle is a last column. The notes have no place. */
export function csvSection({ subtitle, table }: Section): string {
  if (subtitle === undefined) return csvTable(table);
  const { columns, rows } = table;
  return csvTable({
    columns: [...columns, { title: 'Conditions' }],
    rows: rows.map((row) => [...columns.map((_, i) => row[i] ?? ''), subtitle]),
  });
}

/** One float for each page of rows, shrunk where it is wider than the text. */
function floatsOf({ title, subtitle, table, notes }: Section, label?: string): string[] {
  const caption = latexText(subtitle === undefined ? title : `${title} (${subtitle})`);
  const named = withNamesRepeated(table).rows;
  const pages = Math.ceil(table.rows.length / ROWS_ON_A_PAGE);
  return Array.from({ length: pages }, (_, page) => {
    const first = page * ROWS_ON_A_PAGE;
    const rows = [named[first] ?? [], ...table.rows.slice(first + 1, first + ROWS_ON_A_PAGE)];
    return [
      '\\begin{table}[!htbp]',
      '\\centering\\small',
      `\\caption{${caption}${page > 0 ? ', continued' : ''}}`,
      ...(label && page === 0 ? [`\\label{tab:${label}}`] : []),
      '\\smallskip',
      '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
      `${latexTable({ columns: table.columns, rows })}}`,
      ...(page === pages - 1 ? notes.map((note) => `\\par\\smallskip{\\footnotesize ${latexText(note)}\\par}`) : []),
      '\\end{table}',
    ].join('\n');
  });
}

/** Floats that need the packages booktabs and graphicx. `labels` hold only letters, digits and hyphens. */
export function latexSections(sections: readonly Section[], labels: readonly string[] = []): string {
  return sections
    .flatMap((section, i) => floatsOf(section, labels[i]))
    .map((float, i) => (i > 0 && i % MOST_WAITING_FLOATS === 0 ? `\\clearpage\n${float}` : float))
    .join('\n\n');
}
