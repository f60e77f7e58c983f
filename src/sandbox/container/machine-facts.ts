import { readFileSync } from 'node:fs';
import { release } from 'node:os';
import { messageOf, orUndefined } from '../../domain/errors.js';
import { findProgram, PACKAGE_OF, type ProgramName, runTool } from '../programs.js';
import { type CgroupHome, findCgroupHome } from './cgroup-home.js';
import { chooseIdMap, hasSubordinateIds, ownerNames } from './id-map.js';

/** The switches by which distributions restrict user namespaces. */
export const NAMESPACE_SETTINGS = [
  'kernel.apparmor_restrict_unprivileged_userns',
  'kernel.unprivileged_userns_clone',
  'user.max_user_namespaces',
] as const;

/** What a Linux machine offers this user. */
export interface MachineFacts {
  kernel: string;
  user: { name: string; isRoot: boolean };
  programs: Partial<Record<ProgramName, string>>;
  isBusyboxStatic: boolean;
  /** The applets that the machine's BusyBox has. */
  applets: string[];
  /** Absent where the kernel has no such switch. */
  settings: Partial<Record<(typeof NAMESPACE_SETTINGS)[number], string>>;
  /** Why a user namespace could not be made, when one was tried. */
  namespaceRefusal: string | undefined;
  /** The paths in /proc that are mounted over, when a range cannot mount a /proc of its own. */
  procMasks: string[];
  hasSubordinateIds: boolean;
  /** How many ids a range would get: 0 for a root who has none to spare. */
  idCount: number;
  cgroups: CgroupHome;
}

/** The mount is part of the trial because AppArmor lets a namespace be made, and then withholds its capabilities. */
async function tryNamespace(): Promise<string | undefined> {
  if (!findProgram('unshare')) return undefined;
  try {
    await runTool('unshare', ['--user', '--map-root-user', '--mount', '--net', 'true']);
    return undefined;
  } catch (error) {
    return messageOf(error).trim().split('\n').at(-1);
  }
}

/** These folders are always empty, so the kernel does not count a mount on them as hiding anything. */
const MOUNT_POINTS_IN_PROC = ['/proc/sys/fs/binfmt_misc', '/proc/fs/nfsd'];

/** The kernel lets a user namespace mount a /proc only where it already sees a whole one. */
async function findProcMasks(): Promise<string[]> {
  const mounts = orUndefined(() => readFileSync('/proc/self/mountinfo', 'utf8')) ?? '';
  const points = mounts.split('\n').map((line) => line.split(' ')[4] ?? '');
  const masks = [...new Set(points)].filter(
    (path) => path.startsWith('/proc/') && !MOUNT_POINTS_IN_PROC.includes(path),
  );
  if (masks.length === 0) return [];
  return runTool('unshare', ['--user', '--map-root-user', '--pid', '--fork', '--mount-proc', 'true']).then(
    () => [],
    () => masks,
  );
}

/** Never rejects: what cannot be found out counts as absent. */
export async function gatherFacts(): Promise<MachineFacts> {
  const uid = process.getuid?.() ?? 0;
  const busybox = findProgram('busybox');
  const [libraries, applets, namespaceRefusal, procMasks] = await Promise.all([
    busybox ? runTool('ldd', [busybox]).catch(() => '') : '',
    runTool('busybox', ['--list']).catch(() => ''),
    tryNamespace(),
    findProcMasks(),
  ]);
  return {
    kernel: release(),
    user: { name: ownerNames(uid)[0] ?? String(uid), isRoot: uid === 0 },
    programs: Object.fromEntries(Object.keys(PACKAGE_OF).map((name) => [name, findProgram(name)])),
    isBusyboxStatic: busybox !== undefined && !libraries.includes('.so'),
    applets: applets.split('\n'),
    settings: Object.fromEntries(
      NAMESPACE_SETTINGS.map((name) => [
        name,
        orUndefined(() => readFileSync(`/proc/sys/${name.replace('.', '/')}`, 'utf8').trim()),
      ]),
    ),
    namespaceRefusal,
    procMasks,
    hasSubordinateIds: hasSubordinateIds(),
    idCount: orUndefined(chooseIdMap)?.count ?? 0,
    cgroups: findCgroupHome(),
  };
}
