// What holds for the files that are put into a host, whoever describes them.
import { posix } from 'node:path';
import { firstDuplicate } from '../domain/names.js';

/** Nothing may be mounted over a host's root, its /dev, or anything of the kernel's. */
export const isReservedTarget = (target: string): boolean =>
  /^\/((proc|sys)(\/|$)|dev$|$)/.test(posix.resolve('/', target));

/** True when nothing is written through a link or above the root, and the root is not a link that a mount would follow. */
export function isConfined(entries: readonly { kind: string; path: string }[]): boolean {
  const links = new Set(entries.flatMap(({ kind, path }) => (kind === 'link' ? path : [])));
  if (links.has('') || firstDuplicate(entries.filter(({ path }) => links.has(path)).map(({ path }) => path)))
    return false;
  return entries.every(({ path }) => {
    if (path === '') return true;
    if (path.includes('\0') || path.split('/').some((part) => ['', '.', '..'].includes(part))) return false;
    for (let parent = posix.dirname(path); parent !== '.'; parent = posix.dirname(parent)) {
      if (links.has(parent)) return false;
    }
    return true;
  });
}
