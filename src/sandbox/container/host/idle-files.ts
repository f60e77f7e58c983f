// Looks at the files of an image, or of a host on which nothing runs, without starting a process. A link would be
// resolved against the machine's root, so none is followed, and the caller then asks inside the host.
import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync } from 'node:fs';
import { orUndefined } from '../../../domain/errors.js';
import type { AccountTables } from './accounts.js';

const MAX_TABLE_BYTES = 1 << 20;
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

function withOpen<T>(path: string, flags: number, use: (fd: number) => T): T | undefined {
  return orUndefined(() => {
    const fd = openSync(path, FLAGS | flags);
    try {
      return use(fd);
    } finally {
      closeSync(fd);
    }
  });
}

function textOf(fd: number): string | undefined {
  const stats = fstatSync(fd);
  return stats.isFile() && stats.size <= MAX_TABLE_BYTES ? readFileSync(fd, 'utf8') : undefined;
}

export function accountTablesIn(root: string): AccountTables | undefined {
  return withOpen(`${root}/etc`, constants.O_DIRECTORY, (etc) => {
    const [passwd, group] = ['passwd', 'group'].map((name) => withOpen(`/proc/self/fd/${etc}/${name}`, 0, textOf));
    return passwd === undefined || group === undefined ? undefined : { passwd, group };
  });
}

export function isFolderIn(root: string, path: string): boolean {
  const parts = path.split('/').filter(Boolean);
  return parts.every(
    (part, index) =>
      part !== '..' && orUndefined(() => lstatSync([root, ...parts.slice(0, index + 1)].join('/')).isDirectory()),
  );
}
