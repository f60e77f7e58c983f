import { readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { CommandRecords } from '../../src/workspace/command-records.js';
import { WorkspaceImages } from '../../src/workspace/image-locks.js';
import { RecordFolder } from '../../src/workspace/record-folder.js';
import { AccountBook } from '../../src/workspace/spending-ledger.js';
import { Workspace } from '../../src/workspace/workspace.js';

export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)))
    .sort();
}

export const recordFoldersOf = (workspace) => Object.values(workspace).filter((one) => one instanceof RecordFolder);

/** Reads every file that commands store, each with its own reader, and lists them. It throws if one is damaged. */
export async function readStoredFiles(folder) {
  const workspace = Workspace.open(folder);
  const { trajectories, blobs } = workspace;
  const read = ['rangefactory.json'];
  const { controls, setAside } = workspace;
  const commands = new CommandRecords(workspace).records;
  for (const records of [...recordFoldersOf(workspace), controls.orders, controls.requests, setAside.marks, commands])
    for (const { id } of records.all()) read.push(relative(folder, records.pathOf(id)));
  for (const id of trajectories.ids()) {
    for (const attempt of trajectories.attempts(id)) {
      for await (const _ of trajectories.read(id, attempt));
      read.push(`trajectories/${id}/${attempt}.jsonl`);
    }
  }
  for (const kind of ['run', 'atomize', 'validate', 'judge'])
    for (const entry of workspace.refusals.ofKind(kind)) read.push(relative(folder, workspace.refusals.pathOf(entry)));
  const files = filesUnder(folder);
  for (const file of files.filter((one) => one.startsWith('blobs/'))) {
    await blobs.get(file.slice('blobs/'.length));
    read.push(file);
  }
  for (const file of files.filter((one) => /^spending\/.*\.jsonl$/.test(one))) {
    new AccountBook(dirname(join(folder, file)));
    read.push(file);
  }
  // These are plain text for people, and have no reader.
  read.push(...files.filter((one) => one.startsWith('logs/')));
  const locks = files.filter((one) => one.startsWith('images/'));
  if (new WorkspaceImages(workspace).all().length === locks.length) read.push(...locks);
  return read.sort();
}
