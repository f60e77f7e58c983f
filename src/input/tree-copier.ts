import type { Stats } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Blobs } from '../domain/blobs.js';
import { InputError } from '../domain/errors.js';
import type { TreeEntry } from '../domain/service.js';
import { chosenModeOf } from './chosen-mode.js';
import { type FoundPath, locate } from './confined-path.js';
import { blame, kindOf, MIB, readRegularFile } from './regular-file.js';

/** Both are totals over everything that one project mounts. */
export const MAX_MOUNTED_BYTES = 256 * MIB;
export const MAX_MOUNTED_ENTRIES = 20_000;

export type CopiedTree = { entries: TreeEntry[]; withheld: string[] } | { refusal: string };

interface Listed {
  path: string;
  stats: Stats;
}

/** Copies files and folders of one project into blobs. A tree is checked in full before any of it is stored. */
export class TreeCopier {
  readonly #folder: string;
  readonly #blobs: Pick<Blobs, 'put'>;
  readonly #withheld: ReadonlySet<string>;
  readonly #copied = new Map<string, CopiedTree>();
  #bytes = 0;
  #entries = 0;

  /** `withheld` paths, relative to the folder, are left out of every copy. */
  constructor(folder: string, blobs: Pick<Blobs, 'put'>, withheld: readonly string[]) {
    this.#folder = folder;
    this.#blobs = blobs;
    this.#withheld = new Set(withheld);
  }

  async copy(root: FoundPath): Promise<CopiedTree> {
    const known = this.#copied.get(root.path);
    if (known) return ('entries' in known && this.#count(known.entries.length, root)) || known;
    const tree = await this.#copyAnew(root);
    this.#copied.set(root.path, tree);
    return tree;
  }

  /** A tree's entries count each time that it is mounted, since each mount lists them. */
  #count(entries: number, root: FoundPath): { refusal: string } | undefined {
    this.#entries += entries;
    if (this.#entries <= MAX_MOUNTED_ENTRIES) return undefined;
    return { refusal: `${root.path} takes the mounts past the limit of ${MAX_MOUNTED_ENTRIES} files and folders` };
  }

  async #copyAnew(root: FoundPath): Promise<CopiedTree> {
    if (this.#withheld.has(root.path)) return { refusal: `${root.path} must not be seen from inside a range` };
    const listed: Listed[] = [root];
    const withheld: string[] = [];
    for (const item of listed) {
      const refusal = await this.#refusalOf(item);
      if (refusal) return { refusal };
      if (!item.stats.isDirectory()) continue;
      const here = join(this.#folder, item.path);
      const names = await readdir(here).catch(blame(here));
      const excess = this.#count(names.length, root);
      if (excess) return excess;
      for (const name of names.sort()) {
        const path = posix.join(item.path, name);
        if (this.#withheld.has(path)) withheld.push(path);
        else listed.push({ path, stats: await statEntry(here, name) });
      }
    }
    const entries: TreeEntry[] = [];
    for (const item of listed) entries.push(await this.#store(item, posix.relative(`/${root.path}`, `/${item.path}`)));
    return { entries: entries.sort((a, b) => (a.path < b.path ? -1 : 1)), withheld };
  }

  async #refusalOf({ path, stats }: Listed): Promise<string | undefined> {
    if (stats.isDirectory()) return undefined;
    if (stats.isSymbolicLink()) {
      const { status } = await locate(this.#folder, `./${path}`);
      return status === 'outside' ? `${path} is a symbolic link that leaves the folder` : undefined;
    }
    if (!stats.isFile()) return `${path} is ${kindOf(stats)}; only files, folders and links can be copied`;
    if (this.#bytes + stats.size > MAX_MOUNTED_BYTES) {
      return `${path} takes the mounts past the limit of ${MAX_MOUNTED_BYTES / MIB} MiB`;
    }
    this.#bytes += stats.size;
    return undefined;
  }

  async #store({ path: source, stats }: Listed, path: string): Promise<TreeEntry> {
    const file = join(this.#folder, source);
    const mode = chosenModeOf(stats);
    const chosen = mode !== undefined && { mode };
    if (stats.isDirectory()) return { kind: 'folder', path, ...chosen };
    if (stats.isSymbolicLink()) return { kind: 'link', path, target: await readlink(file) };
    const blob = await this.#blobs.put(await readRegularFile(file, MAX_MOUNTED_BYTES));
    return { kind: 'file', path, blob, executable: (stats.mode & 0o111) !== 0, ...chosen };
  }
}

function statEntry(folder: string, name: string): Promise<Stats> {
  const file = join(folder, name);
  return lstat(file).catch((error: unknown) => {
    if (name.includes('\uFFFD')) throw new InputError('has a name that is not UTF-8; rename it', { file });
    return blame(file)(error);
  });
}
