import { LINUX_CAPABILITIES, RAW_SOCKETS, type Service } from '../../domain/service.js';
import type { Identity } from './host/accounts.js';
import { OPEN_FOLDER } from './host/channel.js';
import type { Machine } from './machine.js';
import { HOST_SETTINGS } from './network/links.js';
import { commandFilter, serviceFilter } from './seccomp.js';
import { CHANNELS } from './supervisor.js';

/** What a process of a host is, and may become. */
export interface Confinement {
  identity: Identity;
  capabilities: readonly string[];
  noNewPrivileges: boolean;
}

/** All that root in a host may do on this machine. */
export const capabilitiesOn = ({ isVm }: Machine): string[] => [...LINUX_CAPABILITIES, ...(isVm ? [RAW_SOCKETS] : [])];

export function confinementOf(
  { droppedCapabilities, noNewPrivileges }: Service,
  { uid, gid, groups }: Identity,
  offered: readonly string[],
): Confinement {
  return {
    identity: { uid, gid, groups },
    capabilities: offered.filter((name) => !droppedCapabilities?.includes(name)),
    noNewPrivileges: noNewPrivileges ?? false,
  };
}

/** Files that tell of the machine, or of its other users. */
const MASKED = ['acpi', 'cmdline', 'kcore', 'key-users', 'keys', 'sched_debug', 'scsi', 'timer_list'].map(
  (name) => `/proc/${name}`,
);

export interface Bind {
  source: string;
  target: string;
  /** Mount options, such as `ro`. */
  options: readonly string[];
}

export interface SpecInput {
  hostname: string;
  root: string;
  binds: readonly Bind[];
  /** The greatest group id that the range has. */
  lastGid: number;
  confinement: Confinement;
  readOnly: boolean;
}

const INERT = ['nosuid', 'noexec'];
const PROC = { destination: '/proc', type: 'proc', source: 'proc', options: [...INERT, 'nodev'] };
const DEV = {
  destination: '/dev',
  type: 'tmpfs',
  source: 'tmpfs',
  options: [...INERT, 'mode=755', 'size=64k', 'nr_inodes=256'],
};
const EVERY_PROCESS = { env: ['PATH=/nonexistent', 'HOME=/'], rlimits: [{ type: 'RLIMIT_CORE', soft: 0, hard: 0 }] };

const prefixed = (capabilities: readonly string[]): string[] => capabilities.map((name) => `CAP_${name}`);

/** The entrance's config.json. It sees the range's processes and pipes, and of the machine only `folders` of programs. */
export function renderEntranceSpec(input: {
  root: string;
  busybox: string;
  folders: readonly string[];
  capabilities: readonly string[];
}): string {
  const all = prefixed(input.capabilities);
  const binds = [...input.folders, CHANNELS].map((path) => ({
    destination: path,
    type: 'bind',
    source: path,
    options: ['rbind'],
  }));
  return JSON.stringify({
    ociVersion: '1.0.2',
    root: { path: input.root },
    process: {
      ...EVERY_PROCESS,
      args: [input.busybox, 'sh', '-s'],
      cwd: '/',
      user: { uid: 0, gid: 0 },
      capabilities: { bounding: all, effective: all, permitted: all, inheritable: all },
    },
    mounts: [PROC, DEV, ...binds],
    linux: { namespaces: [{ type: 'mount' }], seccomp: commandFilter(input.capabilities.includes(RAW_SOCKETS)) },
  });
}

/** One host's config.json. Its first process is our shell, already confined as the service that replaces it. */
export function renderHostSpec({ hostname, root, binds, lastGid, confinement, readOnly }: SpecInput): string {
  const { uid, gid, groups } = confinement.identity;
  const capabilities = prefixed(confinement.capabilities);
  return JSON.stringify({
    ociVersion: '1.0.2',
    hostname,
    root: { path: root, readonly: readOnly },
    process: {
      ...EVERY_PROCESS,
      args: ['/proc/self/cwd/busybox', 'sh', '-s'],
      cwd: OPEN_FOLDER,
      user: { uid, gid, additionalGids: groups },
      noNewPrivileges: confinement.noNewPrivileges,
      capabilities: { bounding: capabilities, effective: capabilities, permitted: capabilities },
    },
    mounts: [
      PROC,
      DEV,
      {
        destination: '/dev/pts',
        type: 'devpts',
        source: 'devpts',
        options: [...INERT, 'newinstance', 'ptmxmode=0666', 'mode=0620', 'max=64'],
      },
      ...binds.map(({ source, target, options }) => ({
        destination: target,
        type: 'bind',
        source,
        options: ['bind', ...options],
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
      seccomp: serviceFilter(confinement.capabilities.includes(RAW_SOCKETS)),
    },
  });
}
