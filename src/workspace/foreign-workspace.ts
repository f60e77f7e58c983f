import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../domain/errors.js';
import { folderIdentity } from './folder-lock.js';
import { Workspace } from './workspace.js';

/** What a merge reads. No command stores anything there but folders, two deep at most, and plain files. */
const READ = new Set([
  ...[
    'rangefactory.json',
    'handed-out',
    'blobs',
    'atoms',
    'atomizations',
    'candidates',
    'certificates',
    'study-certificates',
  ],
  ...['plans', 'runs', 'imports', 'judgments', 'ballots', 'trajectories'],
  ...['refusals', 'set-aside', 'controls', 'spending'],
]);
const DEPTH = 2;

function expectPlain(folder: string, depth: number): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (depth === 0 && !READ.has(entry.name)) continue;
    const file = join(folder, entry.name);
    if (!entry.isFile() && !entry.isDirectory())
      throw new InputError('is a link or a special file, and a merge reads only what is inside a workspace', { file });
    if (entry.isDirectory() && depth < DEPTH) expectPlain(file, depth + 1);
  }
}

/** Opens a workspace that someone else made, to be read into `ours`. */
export function openForeign(folder: string, ours: Workspace): Workspace {
  const theirs = Workspace.find(folder);
  if (!theirs) throw new InputError(`${folder} is not a workspace, so there is nothing to merge`);
  if (folderIdentity(folder) === folderIdentity(ours.folder))
    throw new InputError(`${folder} is this workspace. Name another one.`);
  expectPlain(realpathSync(folder), 0);
  return theirs;
}
