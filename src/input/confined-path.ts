import type { Stats } from 'node:fs';
import { lstat, readlink, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../domain/errors.js';
import { blame, causeOf } from './regular-file.js';

/** Linux's own limits. */
const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;

/** `path` is relative to the folder, holds no link, and is `.` for the folder itself. */
export interface FoundPath {
  status: 'found';
  path: string;
  stats: Stats;
}

export type Located =
  FoundPath | { status: 'outside' | 'unusable'; cause: string } | { status: 'missing'; cause: string };

export async function expectFolder(folder: string): Promise<void> {
  if (!(await stat(folder).catch(blame(folder))).isDirectory())
    throw new InputError('is not a folder', { file: folder });
}

/** A path that starts at a root, a home folder or a drive names the machine, wherever the folder is. */
export function namesTheMachine(path: string): boolean {
  return /^([/\\~]|[A-Za-z]:[/\\])/.test(path);
}

/**
 * Follows a path one name at a time and stops at the first step out of `folder`, so nothing outside is looked at.
 * `trail` gains each folder, link and file on the way.
 */
export async function locate(folder: string, path: string, trail?: Set<string>): Promise<Located> {
  if (namesTheMachine(path)) return { status: 'outside', cause: 'is a path on the machine, outside the folder' };
  if (path.includes('\0')) return { status: 'unusable', cause: 'holds a zero byte' };
  if (path.length > MAX_PATH_LENGTH) return { status: 'unusable', cause: 'has too long a name' };
  const pending = path.split('/').reverse();
  const reached: string[] = [];
  const links: string[] = [];
  const outside = (): Located => ({
    status: 'outside',
    cause: links.length > 0 ? `leaves the folder through the symbolic link ${links.at(-1)}` : 'leaves the folder',
  });
  let failure: string | undefined;

  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (reached.pop() === undefined) return outside();
      continue;
    }
    reached.push(name);
    if (failure) continue;
    const here = join(folder, ...reached);
    const stats = await lstat(here).catch(causeOf);
    if (typeof stats !== 'string') trail?.add(reached.join('/'));
    if (typeof stats === 'string') failure = stats;
    else if (stats.isSymbolicLink()) {
      if (links.push(reached.join('/')) > MAX_LINKS)
        return { status: 'unusable', cause: 'is a loop of symbolic links' };
      const target = await readlink(here);
      if (target.startsWith('/')) return outside();
      reached.pop();
      pending.push(...target.split('/').reverse());
    }
  }
  if (failure === 'does not exist') {
    return { status: 'missing', cause: path.includes('\\') ? `${failure}; write paths with "/"` : failure };
  }
  if (failure) return { status: 'unusable', cause: failure };
  return { status: 'found', path: reached.join('/') || '.', stats: await stat(join(folder, ...reached)) };
}
