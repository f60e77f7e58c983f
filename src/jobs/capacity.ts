import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, freemem, totalmem } from 'node:os';
import { dirname, join } from 'node:path';
import { orUndefined } from '../domain/errors.js';
import { cgroupPathIn } from '../input/proc-files.js';

export interface Capacity {
  /** A CPU quota can make it a fraction. */
  cores: number;
  memoryBytes: number;
}

const read = (file: string): string => orUndefined(() => readFileSync(file, 'utf8')) ?? '';

/** No limit is written as `max`, as -1, or as no file. */
const limit = (value: number | undefined): number => (value && value > 0 ? value : Number.POSITIVE_INFINITY);

const numberIn = (name: string) => (folder: string) => Number(read(join(folder, name)));

/** The folders of this process's cgroup and its ancestors. v2 has the controller `''`. */
function cgroupFolders(root: string, controller: string): string[] {
  // In a container, the path may be missing, and the mount's root is then the container's own cgroup.
  const paths = [join('/', cgroupPathIn(read(join(root, 'proc/self/cgroup')), controller) ?? '')];
  while (paths[0] !== '/') paths.unshift(dirname(paths[0] ?? '/'));
  return paths.map((path) => join(root, 'sys/fs/cgroup', controller, path));
}

/** The tightest limits on this process's cgroups and their ancestors, v1 or v2. `root` stands for `/`. */
export function cgroupLimits(root = '/'): Capacity {
  const tightest = (controller: string, limitIn: (folder: string) => number): number =>
    Math.min(...cgroupFolders(root, controller).map((folder) => limit(limitIn(folder))));
  return {
    cores: Math.min(
      tightest('cpu', (folder) => numberIn('cpu.cfs_quota_us')(folder) / numberIn('cpu.cfs_period_us')(folder)),
      tightest('', (folder) => {
        const [quota, period] = read(join(folder, 'cpu.max')).split(' ');
        return Number(quota) / Number(period);
      }),
    ),
    memoryBytes: Math.min(tightest('memory', numberIn('memory.limit_in_bytes')), tightest('', numberIn('memory.max'))),
  };
}

/** What this process may use. Node 20 counts cores without regard to a quota, and sees no ancestor's memory limit. */
export function capacityHere(): Capacity {
  const { cores, memoryBytes } = cgroupLimits();
  return {
    cores: Math.min(availableParallelism(), cores),
    memoryBytes: Math.min(totalmem(), limit(process.constrainedMemory()), memoryBytes),
  };
}

const MEMORY_FILES = [
  { controller: '', most: 'memory.max', used: 'memory.current', cache: /^inactive_file (\d+)/m },
  {
    controller: 'memory',
    most: 'memory.limit_in_bytes',
    used: 'memory.usage_in_bytes',
    cache: /^total_inactive_file (\d+)/m,
  },
];

/** The memory that can be had now, on the machine and within each cgroup. Files that are only cached count as free. */
export function freeMemoryBytes(root = '/'): number {
  const kibibytes = /^MemAvailable: +(\d+)/m.exec(read(join(root, 'proc/meminfo')))?.[1];
  const withinCgroups = MEMORY_FILES.flatMap(({ controller, most, used, cache }) =>
    cgroupFolders(root, controller).map((folder) => {
      const mostBytes = limit(numberIn(most)(folder));
      if (!Number.isFinite(mostBytes)) return mostBytes;
      return mostBytes - numberIn(used)(folder) + Number(cache.exec(read(join(folder, 'memory.stat')))?.[1] ?? 0);
    }),
  );
  return Math.min(kibibytes ? Number(kibibytes) * 1024 : freemem(), ...withinCgroups);
}

/** The processor time that the whole machine has used, from an arbitrary start. */
export function busyProcessorMs(): number {
  return cpus().reduce((sum, { times: { user, nice, sys, irq } }) => sum + user + nice + sys + irq, 0);
}
