import type { Section } from '../report/section.js';
import { csvSection, latexSections, markdownSection } from '../report/section-formats.js';
import { type FileKind, writeListedFiles } from './listed-files.js';

const TABLES: FileKind<Section> = {
  noun: 'table',
  titleOf: ({ title }) => title,
  factsOf: ({ title, subtitle, notes }) => ({ title, subtitle, notes }),
  formats: {
    csv: csvSection,
    md: (section) => `${markdownSection(section)}\n`,
    tex: (section, name) => `% Needs \\usepackage{booktabs,graphicx}\n${latexSections([section], [name])}\n`,
  },
};

/** Writes each section that has rows as `COMMAND-TITLE.csv`, `.md` and `.tex`. Gives their paths. */
export function writeTableFiles(folder: string, command: string, all: readonly Section[]): Promise<string[]> {
  const filled = all.filter(({ table }) => table.rows.length > 0);
  return writeListedFiles({ folder, command }, TABLES, filled);
}
