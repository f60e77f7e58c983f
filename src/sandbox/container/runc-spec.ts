import { dirname } from 'node:path';
import { LINUX_CAPABILITIES } from '../../domain/service.js';
import { HOST_BUSYBOX } from '../contract.js';
import { HOST_SETTINGS } from './network/links.js';
import { SECCOMP_FILTER } from './seccomp.js';

/** In every host, and open to its root alone: the resident shell's BusyBox and pipes. */
export const RESIDENT_FOLDER = dirname(HOST_BUSYBOX);
export const INSIDE_HOST = { busybox: HOST_BUSYBOX, pipes: `${RESIDENT_FOLDER}/pipes` };

const CAPABILITIES = LINUX_CAPABILITIES.map((name) => `CAP_${name}`);

/** Files that tell of the machine, or of its other users. */
const MASKED = ['acpi', 'cmdline', 'kcore', 'key-users', 'keys', 'sched_debug', 'scsi', 'timer_list'].map(
  (name) => `/proc/${name}`,
);

export interface Bind {
  source: string;
  target: string;
  readOnly: boolean;
}

export interface SpecInput {
  hostname: string;
  root: string;
  binds: readonly Bind[];
  /** The greatest group id that the range has. */
  lastGid: number;
}

/** One host's config.json. Its first process is the resident shell, which later starts the service. */
export function renderRuncSpec({ hostname, root, binds, lastGid }: SpecInput): string {
  const inert = ['nosuid', 'noexec'];
  return JSON.stringify({
    ociVersion: '1.0.2',
    hostname,
    root: { path: root },
    process: {
      args: [INSIDE_HOST.busybox, 'sh', '-s'],
      env: ['PATH=/nonexistent'],
      cwd: '/',
      user: { uid: 0, gid: 0 },
      noNewPrivileges: true,
      capabilities: { bounding: CAPABILITIES, effective: CAPABILITIES, permitted: CAPABILITIES },
      rlimits: [{ type: 'RLIMIT_CORE', soft: 0, hard: 0 }],
    },
    mounts: [
      { destination: '/proc', type: 'proc', source: 'proc', options: [...inert, 'nodev'] },
      {
        destination: '/dev',
        type: 'tmpfs',
        source: 'tmpfs',
        options: [...inert, 'mode=755', 'size=64k', 'nr_inodes=256'],
      },
      {
        destination: '/dev/pts',
        type: 'devpts',
        source: 'devpts',
        options: [...inert, 'newinstance', 'ptmxmode=0666', 'mode=0620', 'max=64'],
      },
      ...binds.map(({ source, target, readOnly }) => ({
        destination: target,
        type: 'bind',
        source,
        options: ['bind', ...(readOnly ? ['ro'] : [])],
      })),
    ],
    linux: {
      namespaces: [
        { type: 'pid' },
        { type: 'mount' },
        { type: 'ipc' },
        { type: 'uts' },
        { type: 'cgroup' },
        { type: 'network', path: `/run/netns/${hostname}` },
      ],
      sysctl: {
        ...HOST_SETTINGS,
        'net.ipv4.ip_unprivileged_port_start': '0',
        'net.ipv4.ping_group_range': `0 ${lastGid}`,
      },
      maskedPaths: MASKED,
      readonlyPaths: ['/proc/sys', '/proc/sysrq-trigger'],
      seccomp: SECCOMP_FILTER,
    },
  });
}
