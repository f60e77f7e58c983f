// Reads the tables and figures that docs/papers.md lists, and the tables that their commands print.
import { inlineCommandsOf } from '../support/manual.js';

const HEADER = '| Table or figure | Command | What it shows, or why there is none |';

/** The rows under `HEADER`, by each paper's heading up to its colon. */
export function exhibitsOf(markdown) {
  const papers = markdown.split(/^## /m).filter((text) => text.includes(HEADER));
  return new Map(
    papers.map((text) => {
      const lines = text.split(HEADER)[1].split('\n\n')[0].trim().split('\n').slice(1);
      const rows = lines.map((line) => {
        const [name, command, remark] = line.slice(1, -1).split('|');
        return { name: name.trim(), commands: inlineCommandsOf(command), remark: remark.trim() };
      });
      return [text.split(/[:\n]/)[0], rows];
    }),
  );
}

/** Reads names such as "Table 3", "Tables 2 and 13" and "Figure 2(a)". */
export function numbersIn(rows, kind) {
  const numbers = rows.flatMap(({ name }) => (name.startsWith(kind) ? name.match(/\d+/g).map(Number) : []));
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** The rows of the first Markdown table under a heading that starts with `title`, each by its columns' titles. */
export function tableIn(markdown, title) {
  const section = markdown.split(/^#+ /m).find((text) => text.startsWith(title));
  if (!section) throw new Error(`There is no table "${title}" in:\n${markdown}`);
  const [titles, , ...rows] = section.match(/^\|.*\|$/gm).map((line) =>
    line
      .slice(1, -1)
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replace(/\\(.)/g, '$1')),
  );
  return rows.map((cells) => Object.fromEntries(titles.map((name, index) => [name, cells[index]])));
}

/** The cells of the line of a terminal's table that starts with `name`, after the name. */
export function rowIn(output, name) {
  const rows = output.split('\n').map((line) => line.trim().split(/ {2,}/));
  return rows.find(([first, second]) => first === name && second !== undefined)?.slice(1);
}
