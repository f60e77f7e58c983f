import type { Stats } from 'node:fs';

const SETGID = 0o2000;

/**
 * The mode that an author gave a file or a folder. One that any checkout could have, through this process's umask or by
 * being read-only, is none: it would make ids differ from machine to machine.
 */
export function chosenModeOf(stats: Stats): number | undefined {
  const isFolder = stats.isDirectory();
  // A folder inherits this bit from a shared one above it.
  const mode = stats.mode & 0o7777 & ~(isFolder ? SETGID : 0);
  const full = isFolder || mode & 0o111 ? 0o777 : 0o666;
  return [0o022, 0o222, process.umask()].some((mask) => mode === (full & ~mask)) ? undefined : mode;
}
