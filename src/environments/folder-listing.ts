import { createHash } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { chmod, copyFile, lstat, mkdir, readdir, readlink, symlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { InputError } from '../domain/errors.js';
import { chosenModeOf } from '../input/chosen-mode.js';
import { locate } from '../input/confined-path.js';
import { blame, kindOf, MIB } from '../input/regular-file.js';
import { IMPORT_RECORD } from './environment-folder.js';

export const MAX_ENTRIES = 50_000;
/** Room for an image archive at its own limit. */
export const MAX_GIB = 20;

export type ListedEntry = { path: string } & (
  | { kind: 'folder' }
  | { kind: 'link'; target: string }
  | { kind: 'file'; bytes: number; executable: boolean }
);

export interface FolderListing {
  /** A folder comes before what it holds. Paths are relative. */
  entries: ListedEntry[];
  /** What cannot be copied. */
  omitted: { path: string; reason: string }[];
}

/** Some of a folder. Paths hold no link, except as their last name. */
export interface Selection {
  /** Folders that are taken with all that they hold. */
  trees: readonly string[];
  /** Taken one by one. They include each folder on the way to a tree. */
  paths: ReadonlySet<string>;
  passedOver: readonly string[];
}

const EVERYTHING: Selection = { trees: ['.'], paths: new Set(), passedOver: [] };

/** Lists what a copy of a folder would hold. No link is followed, and the folder's history is passed over. */
export async function listFolder(folder: string, selection: Selection = EVERYTHING): Promise<FolderListing> {
  const { trees, paths, passedOver } = selection;
  const namesIn = async (parent: string): Promise<string[]> =>
    trees.some((tree) => tree === '.' || `${parent}/`.startsWith(`${tree}/`))
      ? readdir(join(folder, parent)).catch(blame(join(folder, parent)))
      : [...paths].filter((path) => posix.dirname(path) === parent).map((path) => posix.basename(path));
  const listing: FolderListing = { entries: [], omitted: [] };
  const pending = ['.'];
  let bytes = 0;
  for (const parent of pending) {
    for (const name of (await namesIn(parent)).sort()) {
      const path = posix.join(parent, name);
      if (path === '.git' || path === IMPORT_RECORD || passedOver.includes(path)) continue;
      const file = join(folder, path);
      const stats = await lstat(file).catch((error) => (name.includes('\uFFFD') ? undefined : blame(file)(error)));
      if (!stats) listing.omitted.push({ path, reason: 'has a name that is not UTF-8' });
      else if (stats.isDirectory()) {
        listing.entries.push({ path, kind: 'folder' });
        pending.push(path);
      } else if (stats.isFile()) {
        listing.entries.push({ path, kind: 'file', bytes: stats.size, executable: (stats.mode & 0o111) !== 0 });
        bytes += stats.size;
      } else if (!stats.isSymbolicLink()) listing.omitted.push({ path, reason: `is ${kindOf(stats)}` });
      else if ((await locate(folder, `./${path}`)).status === 'outside')
        listing.omitted.push({ path, reason: 'is a symbolic link that leaves the folder' });
      else listing.entries.push({ path, kind: 'link', target: await readlink(file) });

      if (listing.entries.length > MAX_ENTRIES)
        throw new InputError(`holds more than the limit of ${MAX_ENTRIES} files and folders`, { file: folder });
      if (bytes > MAX_GIB * 1024 * MIB)
        throw new InputError(`takes the folder past the limit of ${MAX_GIB} GiB`, { file });
    }
  }
  return listing;
}

/** Equal for folders with the same names and contents, wherever they are. */
export async function fingerprintOf(folder: string, entries: readonly ListedEntry[]): Promise<string> {
  const hash = createHash('sha256');
  for (const entry of entries) {
    hash.update(JSON.stringify(entry));
    if (entry.kind !== 'file') continue;
    const file = join(folder, entry.path);
    await createReadStream(file)
      .forEach((chunk: Buffer) => void hash.update(chunk))
      .catch(blame(file));
  }
  return hash.digest('hex');
}

/** A copy keeps the modes that binds need, except that its owner can always edit it, and nothing in it is setuid. */
export async function copyEntries(from: string, to: string, entries: readonly ListedEntry[]): Promise<void> {
  for (const entry of entries) {
    const [source, copy] = [join(from, entry.path), join(to, entry.path)];
    if (entry.kind === 'link') {
      await symlink(entry.target, copy);
      continue;
    }
    if (entry.kind === 'folder') await mkdir(copy);
    else await copyFile(source, copy, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE).catch(blame(source));
    const isEntered = entry.kind === 'folder' || entry.executable;
    const mode = chosenModeOf(await lstat(source).catch(blame(source))) ?? (isEntered ? 0o755 : 0o644);
    await chmod(copy, (mode & 0o1777) | (isEntered ? 0o700 : 0o600));
  }
}
