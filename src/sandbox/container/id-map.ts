import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { orUndefined, UnsupportedMachineError } from '../../domain/errors.js';
import { findProgram, runTool } from '../programs.js';

export const IDS_NEEDED = 65_536;
/** The most that a range gets. Images have users with ten digits. */
const MOST_IDS = 2_000_000_000;
/** Far above the ranges that `useradd` and systemd hand out, so that no user of the machine shares a range's ids. */
const SPANS_FOR_ROOT: Span[] = [
  { start: 2_200_000_000, count: MOST_IDS },
  { start: 2_000_000_000, count: IDS_NEEDED },
  { start: 100_000, count: IDS_NEEDED },
];

type Span = { start: number; count: number };

/** Which of the machine's ids a range's ids are. `count` is 1 for a user who has no subordinate range. */
export interface IdMap {
  uid: number;
  gid: number;
  count: number;
}

const linesOf = (file: string): string[] => orUndefined(() => readFileSync(file, 'utf8').split('\n')) ?? [];

export function subordinateSpan(lines: readonly string[], owners: readonly string[]): Span | undefined {
  for (const line of lines) {
    const [, owner, start, count] = /^([^:]*):(\d{1,10}):(\d+)$/.exec(line.trim()) ?? [];
    if (owners.includes(owner ?? '') && Number(count) >= IDS_NEEDED && Number(start) > 0)
      return { start: Number(start), count: Math.min(Number(count), MOST_IDS) };
  }
  return undefined;
}

function isMapped({ start, count: wanted }: Span): boolean {
  return ['uid_map', 'gid_map'].every((file) =>
    linesOf(`/proc/self/${file}`).some((line) => {
      const [first = 0, , count = 0] = line.trim().split(/\s+/).map(Number);
      return first <= start && start + wanted <= first + count;
    }),
  );
}

export const ownerNames = (uid: number): string[] => [...(orUndefined(() => [userInfo().username]) ?? []), String(uid)];

function subordinateIds(): IdMap | undefined {
  const owners = ownerNames(process.getuid?.() ?? 0);
  const uid = subordinateSpan(linesOf('/etc/subuid'), owners);
  const gid = subordinateSpan(linesOf('/etc/subgid'), owners);
  if (!uid || !gid) return undefined;
  const count = [Math.min(uid.count, gid.count), IDS_NEEDED].find((count) =>
    [uid, gid].every(({ start }) => isMapped({ start, count })),
  );
  return count ? { uid: uid.start, gid: gid.start, count } : undefined;
}

export const hasSubordinateIds = (): boolean => subordinateIds() !== undefined;

export function chooseIdMap(): IdMap {
  const own = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0, count: 1 };
  const subordinate = subordinateIds();
  if (subordinate && (own.uid === 0 || (findProgram('newuidmap') && findProgram('newgidmap')))) return subordinate;
  if (own.uid !== 0) return own;

  const span = SPANS_FOR_ROOT.find(isMapped);
  if (!span) {
    throw new UnsupportedMachineError(
      `Root in a range must not be this root, and there are no ${IDS_NEEDED} spare ids here. Run as an ordinary user.`,
    );
  }
  return { uid: span.start, gid: span.start, count: span.count };
}

export async function applyIdMap(pid: number, { uid, gid, count }: IdMap): Promise<void> {
  if (count > 1 && process.getuid?.() !== 0) {
    await Promise.all([
      runTool('newuidmap', [pid, 0, uid, count].map(String)),
      runTool('newgidmap', [pid, 0, gid, count].map(String)),
    ]);
    return;
  }
  if (count === 1) await writeFile(`/proc/${pid}/setgroups`, 'deny');
  await writeFile(`/proc/${pid}/uid_map`, `0 ${uid} ${count}`);
  await writeFile(`/proc/${pid}/gid_map`, `0 ${gid} ${count}`);
}
