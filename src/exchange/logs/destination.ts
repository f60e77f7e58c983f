import { randomUUID } from 'node:crypto';
import { lstat, mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError, orUndefined } from '../../domain/errors.js';
import { isAbandoned, ownedName } from '../../workspace/owner-tag.js';

export interface Destination {
  path: string;
  kind: 'file' | 'folder';
  ownerOnly: boolean;
}

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOTDIR: 'a part of the path is not a folder',
  EEXIST: 'a file is in the way',
  ENOENT: 'its folder cannot be made',
  ENOTEMPTY: 'the folder is not empty',
  ENAMETOOLONG: 'the name is too long',
};

/** A killed export leaves its draft, which may hold transcripts. One that cannot be removed is another user's. */
async function sweepDrafts(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  const left = names.filter((name) => orUndefined(() => isAbandoned(/^\.(.*)\.draft$/.exec(name)?.[1] ?? '')));
  await Promise.allSettled(left.map((name) => rm(join(folder, name), { recursive: true })));
}

/**
 * Has `write` fill a hidden draft, an empty file or folder, and then moves that into place. So the path never holds
 * a part of an export. Nothing that exists is replaced, except an empty folder by a folder.
 */
export async function writeWhole<T>(
  { path, kind, ownerOnly }: Destination,
  write: (draft: string) => Promise<T>,
): Promise<T> {
  const refuse = (error: NodeJS.ErrnoException): never => {
    const cause = CAUSES[error.code ?? ''];
    throw cause ? new InputError(`cannot be written: ${cause}`, { file: path }) : error;
  };
  const existing = await lstat(path).catch(() => undefined);
  const isEmptyFolder = existing?.isDirectory() && (await readdir(path).catch(refuse)).length === 0;
  if (existing && !(isEmptyFolder && kind === 'folder'))
    throw new InputError('already exists. Remove it, or name another path.', { file: path });

  const target = resolve(path);
  const draft = join(dirname(target), `.${orUndefined(ownedName) ?? randomUUID()}.draft`);
  const create = (at: string): Promise<unknown> =>
    kind === 'folder'
      ? mkdir(at, { mode: ownerOnly ? 0o700 : 0o777 })
      : writeFile(at, '', { flag: 'wx', mode: fileMode(ownerOnly) });
  await mkdir(dirname(target), { recursive: true }).catch(refuse);
  await create(draft).catch(refuse);
  await sweepDrafts(dirname(target));
  try {
    const result = await write(draft);
    // Claiming a file's name first keeps the move from replacing one that appeared meanwhile.
    if (kind === 'file') await create(target).catch(refuse);
    else if (existing) await rmdir(target).catch(refuse);
    await rename(draft, target).catch(refuse);
    return result;
  } catch (error) {
    // A write to a descriptor names no file.
    throw error instanceof Error && 'syscall' in error && error.syscall === 'write'
      ? Object.assign(error, { path })
      : error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

export const fileMode = (ownerOnly: boolean): number => (ownerOnly ? 0o600 : 0o666);
