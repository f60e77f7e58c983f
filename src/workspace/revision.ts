import { statSync } from 'node:fs';
import { join } from 'node:path';
import { contentId } from '../hashing/content-id.js';
import { COARSE_TICK_MS } from './file-stamp.js';
import type { Workspace } from './workspace.js';

export const CONSTRUCTION_FOLDERS = [
  'environments',
  'atomizations',
  'compositions',
  'candidates',
  'certificates',
  'packs',
] as const;
export const RUN_FOLDERS = ['plans', 'runs', 'imports', 'judgments', 'ballots', 'set-aside', 'controls'] as const;
type RecordKind = (typeof CONSTRUCTION_FOLDERS)[number] | (typeof RUN_FOLDERS)[number];

export interface Revision {
  /** Changes when a record is added, replaced or removed. */
  id: string;
  /** False so soon after a change that another could follow and leave `id` as it is. */
  isSettled: boolean;
}

/** Records are moved into place, which stamps their folder, so this reads no record. */
export function revisionOf(
  { folder }: Workspace,
  kinds: readonly RecordKind[] = [...CONSTRUCTION_FOLDERS, ...RUN_FOLDERS],
): Revision {
  const stamps = kinds.map((kind) => statSync(join(folder, kind), { throwIfNoEntry: false })?.ctimeMs ?? 0);
  const isSettled = stamps.every((stamp) => Math.abs(Date.now() - stamp) > COARSE_TICK_MS);
  return { id: contentId('revision', [stamps, isSettled]), isSettled };
}

/** Keeps what `compute` gave until records of these kinds change. */
export function untilChanged<T>(workspace: Workspace, kinds: readonly RecordKind[], compute: () => T): () => T {
  let kept: { id: string; value: T } | undefined;
  return () => {
    const { id, isSettled } = revisionOf(workspace, kinds);
    if (kept?.id !== id || !isSettled) kept = { id, value: compute() };
    return kept.value;
  };
}
