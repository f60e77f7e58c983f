import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { blame } from '../../input/regular-file.js';

const LOG_NAME = /\.(eval|json|jsonl|ndjson|traj)(\.gz)?$/i;

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(blame(path))).isDirectory();
}

/** The files below a folder that are named like logs. Hidden names and links to folders are passed over. */
export async function findLogs(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(blame(folder));
  const found: string[][] = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith('.'))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) found.push(await findLogs(path));
    else if (LOG_NAME.test(entry.name)) found.push([path]);
  }
  return found.flat().sort();
}
