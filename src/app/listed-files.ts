import { lstat, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../domain/errors.js';
import { slugOf } from '../text/slug.js';
import { replaceFile } from '../workspace/atomic-file.js';

const PLAIN_FILE = { mode: 0o644, durable: false };
const MOST_LIST_BYTES = 16_000_000;

const Listed = z.array(z.object({ name: z.string().regex(/^[a-z0-9-]+$/) }));

/** One kind of thing that a command writes for a paper. */
export interface FileKind<Item> {
  noun: 'table' | 'figure';
  titleOf(item: Item): string;
  /** What the list says of it, beside its name. */
  factsOf(item: Item): object;
  /** Each of its files, by extension. */
  formats: Record<string, (item: Item, name: string) => string>;
}

/** Those of one title are numbered from the second. */
function named<Item>(items: readonly Item[], titleOf: (item: Item) => string): { name: string; item: Item }[] {
  const taken = new Set<string>();
  return items.map((item) => {
    const slug = slugOf(titleOf(item));
    let name = slug;
    for (let copy = 2; taken.has(name); copy++) name = `${slug}-${copy}`;
    taken.add(name);
    return { name, item };
  });
}

const notOurs = (file: string, noun: string): InputError =>
  new InputError(`already exists, and is not a ${noun} of this command. Remove it, or name another folder.`, { file });

/** What the command wrote here before. */
async function earlierNames(listFile: string, noun: string): Promise<string[]> {
  const stats = await lstat(listFile).catch(() => undefined);
  if (!stats) return [];
  if (!stats.isFile() || stats.size > MOST_LIST_BYTES) throw notOurs(listFile, noun);
  try {
    const list = z
      .looseObject({ writtenBy: z.literal('rangefactory') })
      .parse(JSON.parse(await readFile(listFile, 'utf8')));
    return Listed.parse(list[`${noun}s`]).map(({ name }) => name);
  } catch {
    throw notOurs(listFile, noun);
  }
}

/**
 * Writes each item in every format, and lists them in `COMMAND.NOUNs.json`. It replaces or removes only files on that
 * command's earlier list, so that commands can share a folder with a paper. Gives the items' paths.
 */
export async function writeListedFiles<Item>(
  { folder, command }: { folder: string; command: string },
  { noun, titleOf, factsOf, formats }: FileKind<Item>,
  all: readonly Item[],
): Promise<string[]> {
  const items = named(all, (item) => `${command} ${titleOf(item)}`);
  const pathOf = (name: string, extension: string): string => resolve(folder, `${name}.${extension}`);
  const pathsOf = (name: string): string[] => Object.keys(formats).map((extension) => pathOf(name, extension));
  const listFile = join(resolve(folder), `${slugOf(command)}.${noun}s.json`);
  const earlier = new Set((await earlierNames(listFile, noun)).flatMap(pathsOf));
  const paths = items.flatMap(({ name }) => pathsOf(name));
  for (const path of paths)
    if (!earlier.has(path) && (await lstat(path).catch(() => undefined))) throw notOurs(path, noun);

  const list = { writtenBy: 'rangefactory', [`${noun}s`]: items.map(({ name, item }) => ({ name, ...factsOf(item) })) };
  try {
    for (const path of earlier) if (!paths.includes(path)) await rm(path, { force: true });
    // The list comes first, so that what an interrupted command leaves is known as its own.
    await replaceFile(listFile, `${JSON.stringify(list, null, 2)}\n`, PLAIN_FILE);
    for (const { name, item } of items)
      for (const [extension, textOf] of Object.entries(formats))
        await replaceFile(pathOf(name, extension), textOf(item, name), PLAIN_FILE);
  } catch (error) {
    throw new InputError(`cannot be written: ${messageOf(error)}`, { file: resolve(folder) });
  }
  return paths;
}
