// Adds many files to a workspace in one step. They are written to a draft, and renaming the draft is that step: whichever
// command opens the workspace next puts them in their places, if the one that wrote them was killed first.
import { linkSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, succeeds } from '../domain/errors.js';
import { codeOf } from './atomic-file.js';
import { isAbandoned, ownedName } from './owner-tag.js';
import { namesIn } from './record-folder.js';
import { Workspace } from './workspace.js';

const INCOMING = '.incoming';
const WHOLE = 'whole-';
/** Each refers only to those before it, so a reader never meets a record whose parts are missing. */
const IN_ORDER = ['blobs', 'atoms', 'candidates', 'certificates', 'packs'];

const STORED_NAME = /^([0-9a-f]{64}|[a-z0-9-]+\.json)$/;

/** A workspace may come from someone else, and opening it must not take files from anywhere else. */
const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
const namesInside = (folder: string): string[] => (isLink(folder) ? [] : namesIn(folder));

function place(from: string, folder: string, kind: string): void {
  for (const name of namesInside(join(from, kind)).filter((one) => STORED_NAME.test(one))) {
    mkdirSync(join(folder, kind), { recursive: true });
    try {
      // A blob is named for its content, so replacing one can only mend it. A record is never replaced.
      (kind === 'blobs' ? renameSync : linkSync)(join(from, kind, name), join(folder, kind, name));
    } catch (error) {
      // Another command may be doing the same.
      if (codeOf(error) !== 'EEXIST' && codeOf(error) !== 'ENOENT') throw error;
    }
  }
}

export function finishIncoming(folder: string): void {
  for (const name of namesInside(join(folder, INCOMING)).filter((one) => one.startsWith(WHOLE))) {
    const from = join(folder, INCOMING, name);
    if (isLink(from)) continue;
    for (const kind of IN_ORDER) place(from, folder, kind);
    succeeds(() => rmSync(from, { recursive: true }));
  }
}

/** `fill` stores blobs, atoms, candidates, certificates and packs in an empty draft. If it throws, nothing is added. */
export async function addAtOnce({ folder }: Workspace, fill: (draft: Workspace) => Promise<void>): Promise<void> {
  const at = (name: string): string => join(folder, INCOMING, name);
  if (isLink(join(folder, INCOMING))) throw new InputError('is a link. Remove it.', { file: at('') });
  for (const left of namesIn(at('')).filter(isAbandoned)) await rm(at(left), { recursive: true, force: true });
  const name = ownedName();
  try {
    await fill(await Workspace.create(at(name)));
    await rename(at(name), at(WHOLE + name));
  } finally {
    await rm(at(name), { recursive: true, force: true });
  }
  finishIncoming(folder);
}
