import type { Session } from '../app/session.js';
import { writeTableFiles } from '../app/table-files.js';
import { InputError } from '../domain/errors.js';
import type { Section } from '../report/section.js';
import { counted } from '../text/printable.js';

export interface TableOptions {
  tables?: string;
}

/**
 * Carries out `--tables`, which `tablesOption` declares. Call it after printing the result, so that a folder that cannot
 * be written loses nothing. `command`, such as `study ablation`, starts the files' names.
 */
export async function saveTables(
  session: Pick<Session, 'note'>,
  { tables: folder }: TableOptions,
  command: string,
  sections: () => readonly Section[],
): Promise<void> {
  if (folder === undefined) return;
  if (folder === '') throw new InputError('--tables needs the name of a folder');
  const paths = await writeTableFiles(folder, command, sections());
  const tables = paths.filter((path) => path.endsWith('.csv')).length;
  session.note(`Wrote ${counted(tables, 'table')} to ${folder}, each as CSV, Markdown and LaTeX.`);
}
