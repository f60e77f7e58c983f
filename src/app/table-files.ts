import { lstat, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../domain/errors.js';
import type { Section } from '../report/section.js';
import { csvSection, latexSections, markdownSection } from '../report/section-formats.js';
import { slugOf } from '../text/slug.js';
import { replaceFile } from '../workspace/atomic-file.js';

const PLAIN_FILE = { mode: 0o644, durable: false };
const MOST_LIST_BYTES = 16_000_000;

const FORMATS: Record<string, (section: Section, name: string) => string> = {
  csv: csvSection,
  md: (section) => `${markdownSection(section)}\n`,
  tex: (section, name) => `% Needs \\usepackage{booktabs,graphicx}\n${latexSections([section], [name])}\n`,
};

const TableList = z.object({
  writtenBy: z.literal('rangefactory'),
  tables: z.array(z.object({ name: z.string().regex(/^[a-z0-9-]+$/) })),
});

/** Tables of one title are numbered from the second. */
function named(command: string, sections: readonly Section[]): { name: string; section: Section }[] {
  const taken = new Set<string>();
  return sections.map((section) => {
    const slug = slugOf(`${command} ${section.title}`);
    let name = slug;
    for (let copy = 2; taken.has(name); copy++) name = `${slug}-${copy}`;
    taken.add(name);
    return { name, section };
  });
}

const notOurs = (file: string): InputError =>
  new InputError('already exists, and is not a table of this command. Remove it, or name another folder.', { file });

/** The tables that the command wrote here before. */
async function earlierNames(listFile: string): Promise<string[]> {
  const stats = await lstat(listFile).catch(() => undefined);
  if (!stats) return [];
  if (!stats.isFile() || stats.size > MOST_LIST_BYTES) throw notOurs(listFile);
  try {
    return TableList.parse(JSON.parse(await readFile(listFile, 'utf8'))).tables.map(({ name }) => name);
  } catch {
    throw notOurs(listFile);
  }
}

/**
 * Writes each section that has rows as `COMMAND-TITLE.csv`, `.md` and `.tex`, and lists them in `COMMAND.tables.json`.
 * It replaces or removes only files on that command's earlier list, so that commands can share a folder with a paper.
 * Gives the tables' paths.
 */
export async function writeTableFiles(folder: string, command: string, all: readonly Section[]): Promise<string[]> {
  const tables = named(
    command,
    all.filter(({ table }) => table.rows.length > 0),
  );
  const pathOf = (name: string, extension: string): string => resolve(folder, `${name}.${extension}`);
  const pathsOf = (name: string): string[] => Object.keys(FORMATS).map((extension) => pathOf(name, extension));
  const listFile = join(resolve(folder), `${slugOf(command)}.tables.json`);
  const earlier = new Set((await earlierNames(listFile)).flatMap(pathsOf));
  const paths = tables.flatMap(({ name }) => pathsOf(name));
  for (const path of paths) if (!earlier.has(path) && (await lstat(path).catch(() => undefined))) throw notOurs(path);

  const list = tables.map(({ name, section: { title, subtitle, notes } }) => ({ name, title, subtitle, notes }));
  try {
    for (const path of earlier) if (!paths.includes(path)) await rm(path, { force: true });
    // The list comes first, so that what an interrupted command leaves is known as its own.
    await replaceFile(
      listFile,
      `${JSON.stringify({ writtenBy: 'rangefactory', tables: list }, null, 2)}\n`,
      PLAIN_FILE,
    );
    for (const { name, section } of tables)
      for (const [extension, textOf] of Object.entries(FORMATS))
        await replaceFile(pathOf(name, extension), textOf(section, name), PLAIN_FILE);
  } catch (error) {
    throw new InputError(`cannot be written: ${messageOf(error)}`, { file: resolve(folder) });
  }
  return paths;
}
