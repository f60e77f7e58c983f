import { readdir, readFile } from 'node:fs/promises';
import { type ArchiveEntry, tarOf } from '../../images/archive.js';

const ROOT = new URL('../../../', import.meta.url);
const BUNDLE = 'dist/sandbox/vm/guest.mjs';
const SCRIPTS = 'assets/sandbox/';

/** This version's program and scripts, as a tar archive. Every guest is sent them, so an upgrade needs no new guest. */
export async function guestProgram(): Promise<Buffer> {
  const paths = [BUNDLE, ...(await readdir(new URL(SCRIPTS, ROOT))).sort().map((name) => SCRIPTS + name)];
  const entryOf = async (path: string): Promise<ArchiveEntry> => ({
    kind: 'file',
    path,
    content: await readFile(new URL(path, ROOT)),
  });
  return tarOf(await Promise.all(paths.map(entryOf)));
}
