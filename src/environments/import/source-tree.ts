import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { InputError } from '../../domain/errors.js';
import { expectFolder, locate } from '../../input/confined-path.js';
import { COMPOSE_FILE_NAMES } from '../compose/project-files.js';
import { findEnvironmentFolders } from '../environment-search.js';
import { CATALOGUE_FILE, type CatalogueEntry, looksLikeCatalogue, readCatalogue } from '../vulhub-catalogue.js';

/** Vulhub's folders are two below its catalogue. */
const LEVELS_TO_CATALOGUE = 2;

export interface SourceFolder {
  /** As the user would write it. */
  folder: string;
  /** From the folder that was named, which is itself `.`. */
  path: string;
  entry: CatalogueEntry | undefined;
  /** Why it cannot be read at all. */
  obstacle?: string;
}

export const isWithin = (parent: string, path: string): boolean => relative(parent, path).split(sep)[0] !== '..';

/** The Compose folders at or under `directory`, and those that its catalogue lists in vain. */
export async function findSourceFolders(directory: string, root?: string): Promise<SourceFolder[]> {
  for (const folder of root === undefined ? [directory] : [directory, root]) await expectFolder(folder);
  const top = root === undefined ? undefined : await realpath(root);
  if (top && !isWithin(top, await realpath(directory)))
    throw new InputError(`is not inside the root ${root}`, { file: directory });
  const folders = await findEnvironmentFolders(directory, { bareCompose: true });
  if (folders.length === 0) {
    const names = COMPOSE_FILE_NAMES.join(', ');
    throw new InputError(`has no Compose file, and nor has any folder in it; expected one of ${names}`, {
      file: directory,
    });
  }
  const unmatched = await catalogueFor(directory, top);
  const sources: SourceFolder[] = [];
  for (const folder of folders) {
    const path = relative(directory, folder) || '.';
    const located = await locate(directory, `./${path}`);
    const entry = unmatched.get(path.normalize('NFC'));
    unmatched.delete(path.normalize('NFC'));
    sources.push({ folder, path, entry, ...(located.status !== 'found' && { obstacle: `it ${located.cause}` }) });
  }
  if (sources[0]?.path === '.') return sources;
  for (const [path, entry] of unmatched) {
    const obstacle = `${CATALOGUE_FILE} lists it, but no Compose file was found there`;
    sources.push({ folder: join(directory, path), path, entry, obstacle });
  }
  return sources;
}

/** The nearest catalogue's entries, by their path from `directory`, so that a part of a tree keeps its metadata. */
async function catalogueFor(directory: string, root?: string): Promise<Map<string, CatalogueEntry>> {
  let [home, prefix] = [await realpath(directory), ''];
  for (let level = 0; level <= LEVELS_TO_CATALOGUE; level++) {
    const located = await locate(home, CATALOGUE_FILE);
    const file = join(level === 0 ? directory : home, CATALOGUE_FILE);
    if (level === 0 && located.status === 'outside') throw new InputError(located.cause, { file });
    if (located.status === 'found' && (level === 0 || (await looksLikeCatalogue(file)))) {
      const entries = [...(await readCatalogue(file))].filter(([path]) => `${path}/`.startsWith(prefix));
      return new Map(entries.map(([path, entry]) => [path.slice(prefix.length) || '.', entry]));
    }
    if (home === root) break;
    [home, prefix] = [dirname(home), `${basename(home).normalize('NFC')}/${prefix}`];
  }
  return new Map();
}
