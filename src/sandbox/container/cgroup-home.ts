import { accessSync, constants, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { orUndefined, succeeds } from '../../domain/errors.js';
import { cgroupPathIn } from '../../input/proc-files.js';

export const CONTROLLERS = ['memory', 'pids', 'cpu'] as const;
export type Controller = (typeof CONTROLLERS)[number];

/** Where this process may make cgroups, for each controller that it can use. On v2 they share one folder. */
export interface CgroupHome {
  version: 'v1' | 'v2' | 'none';
  folders: Partial<Record<Controller, string>>;
  /** In a VM, what the hosts may use together. The rest of it keeps the range running. */
  allHosts?: { memoryMb: number; processes: number };
}

const ROOT = '/sys/fs/cgroup';

const isWritable = (folder: string): boolean =>
  [folder, join(folder, 'cgroup.procs')].every((path) => succeeds(() => accessSync(path, constants.W_OK)));

export function findCgroupHome(): CgroupHome {
  const own = orUndefined(() => readFileSync('/proc/self/cgroup', 'utf8')) ?? '';
  const pathOf = (controller: string): string | undefined => cgroupPathIn(own, controller);

  const isV2 = succeeds(() => accessSync(join(ROOT, 'cgroup.controllers')));
  const folders = isV2 ? v2Folders(join(ROOT, pathOf('') ?? '/')) : v1Folders(pathOf);
  return { version: Object.keys(folders).length === 0 ? 'none' : isV2 ? 'v2' : 'v1', folders };
}

/** On v1, only root can move a process of another id, which every process of a range with subordinate ids is. */
function v1Folders(pathOf: (controller: string) => string | undefined): CgroupHome['folders'] {
  const folders: CgroupHome['folders'] = {};
  if (process.getuid?.() !== 0) return folders;
  for (const controller of CONTROLLERS) {
    const path = pathOf(controller);
    // In a container, the mount's root is already this process's own cgroup.
    const folder = path && [join(ROOT, controller, path), join(ROOT, controller)].find(isWritable);
    if (folder) folders[controller] = folder;
  }
  return folders;
}

/** A v2 cgroup that holds processes cannot have limited children, so the nearest usable ancestor is taken. */
function v2Folders(own: string): CgroupHome['folders'] {
  for (let folder = own.replace(/\/$/, ''); folder.startsWith(ROOT); folder = dirname(folder)) {
    if (!isWritable(folder)) continue;
    const control = join(folder, 'cgroup.subtree_control');
    const enable = (controller: Controller): boolean =>
      readFileSync(control, 'utf8').split(/\s/).includes(controller) ||
      succeeds(() => writeFileSync(control, `+${controller}`));
    // Memory goes first: it alone is refused where there are processes, and the others would change such a cgroup's type.
    if (enable('memory'))
      return Object.fromEntries(CONTROLLERS.filter(enable).map((controller) => [controller, folder]));
  }
  return {};
}
