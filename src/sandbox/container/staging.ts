import { present } from '../../domain/errors.js';
import { type HostLayout, type Layout, macOf } from '../../domain/layout.js';
import { isTmpfs, type Limits, type Mount } from '../../domain/service.js';
import type { ArchiveEntry } from '../../images/archive.js';
import type { UnpackedImage } from '../../images/image.js';
import type { Sources } from '../contract.js';
import { CHANNEL, CHANNEL_FRAME, channelEntries, FRAME_ENTRIES, OPEN_FOLDER } from './host/channel.js';
import { OWN_ADDRESS, sysFiles } from './host/sys-files.js';
import type { Machine } from './machine.js';
import { renderFirewall, renderSourceCheck } from './network/firewall.js';
import { RESOLVER_SETTINGS, renderHostNames } from './network/host-names.js';
import { renderHostLinks, renderRangeLinks } from './network/links.js';
import type { Bind } from './runtime-spec.js';
import { CHANNELS, IMAGES, STAGE } from './supervisor.js';

/** Where a host's parts are in the range's mount namespace. `disk` is its capped file system, and holds all that it can write. */
export function hostPaths(name: string): Record<'bundle' | 'channel' | 'root' | 'disk' | 'upper', string> {
  const bundle = `${STAGE}/hosts/${name}`;
  return {
    bundle,
    channel: `${CHANNELS}/${name}`,
    root: `${bundle}/root`,
    disk: `${bundle}/disk`,
    upper: `${bundle}/disk/upper`,
  };
}

export interface StagingInput extends Pick<Sources, 'contents'> {
  layout: Layout;
  imageOf(host: HostLayout): UnpackedImage;
  machine: Machine;
}

/** A deployment's files. `contents` can be unpacked only once the disks that `scaffolding` describes are mounted. */
export interface Staging {
  scaffolding: ArchiveEntry[];
  contents: ArchiveEntry[];
  /** Empty volumes, to be filled from the image of the first host that uses each. */
  volumes: { host: string; target: string; folder: string }[];
  /** What is mounted in each host, by its name. */
  binds: Map<string, Bind[]>;
}

export const STAGED = {
  disks: `${STAGE}/disks.fstab`,
  roots: `${STAGE}/roots.fstab`,
  links: `${STAGE}/links`,
  firewall: `${STAGE}/firewall`,
};

export const file = (path: string, content: string | Uint8Array, mode = 0o644): ArchiveEntry => ({
  kind: 'file',
  path: path.slice(1),
  content,
  mode,
});
const folder = (path: string, mode = 0o755): ArchiveEntry => ({ kind: 'folder', path: path.slice(1), mode });

export function stage({ layout, imageOf, machine, contents }: StagingInput): Staging {
  const staging: Staging = { scaffolding: [...FRAME_ENTRIES], contents: [], volumes: [], binds: new Map() };
  const copies = new Map<string, string>();
  const sysFolders = new Set<string>();
  let disks = '';
  let roots = '';

  for (const host of layout.hosts) {
    const { bundle, channel, root, disk, upper } = hostPaths(host.name);
    const { limits, shmBytes, extraHosts = [] } = host.container;
    const { diskMb } = limits;
    disks += `tmpfs ${disk} tmpfs mode=755,size=${diskMb}m,nr_inodes=${1024 + diskMb * 256} 0 0\n`;
    roots += `overlay ${root} overlay lowerdir=${IMAGES}/${imageOf(host).root},upperdir=${upper},workdir=${disk}/work,userxattr 0 0\n`;
    staging.contents.push(
      ...[upper, `${disk}/work`, `${upper}/etc`].map((path) => folder(path)),
      folder(`${disk}/shm`, 0o1777),
      folder(upper + CHANNEL),
      folder(`${upper}/sys`),
      { kind: 'link', path: `${upper}/etc/mtab`.slice(1), target: '/proc/mounts' },
      file(
        `${upper}/etc/hosts`,
        renderHostNames(layout, host) + extraHosts.map(({ address, name }) => `${address} ${name}\n`).join(''),
      ),
      file(`${upper}/etc/hostname`, `${host.name}\n`),
      file(`${upper}/etc/resolv.conf`, RESOLVER_SETTINGS),
    );

    if (shmBytes) roots += tmpfsAt(`${disk}/shm`, { bytes: shmBytes }, limits);

    const sys = `${STAGE}/sys-${limits.memoryMb}-${limits.processes}`;
    if (!sysFolders.has(sys))
      staging.scaffolding.push(
        ...Object.entries(sysFiles(limits)).map(([path, text]) => file(`${sys}/${path}`, `${text}\n`, 0o444)),
      );
    sysFolders.add(sys);
    const binds: Bind[] = [
      { source: `${disk}/shm`, target: '/dev/shm', options: ['nosuid', 'nodev', 'noexec'] },
      { source: sys, target: '/sys', options: ['ro'] },
      { source: `${bundle}/address`, target: `/sys/${OWN_ADDRESS}`, options: ['ro'] },
    ];
    // A host can read these paths in its list of mounts, so their numbers say nothing of other hosts.
    for (const [index, mount] of host.container.mounts
      .toSorted((a, b) => a.target.length - b.target.length)
      .entries()) {
      const key = `${host.slot ? `slot ${host.slot}` : `host ${host.name}`} ${mount.source}`;
      const source = copies.get(key) ?? `${disk}/mount${index}`;
      if (!copies.has(key)) {
        copies.set(key, source);
        staging.contents.push(...copyOf(mount, source, contents));
        if (isTmpfs(mount)) roots += tmpfsAt(source, mount.tmpfs, limits);
        else if (mount.entries.length === 0)
          staging.volumes.push({ host: host.name, target: mount.target, folder: source });
      }
      const options = [...(mount.readOnly ? ['ro'] : []), ...(isTmpfs(mount) ? tmpfsFlags(mount.tmpfs) : [])];
      binds.push({ source, target: mount.target, options });
    }
    for (const [index, [target, text]] of Object.entries(host.files ?? {}).entries()) {
      staging.contents.push(file(`${disk}/file${index}`, text));
      binds.push({ source: `${disk}/file${index}`, target, options: [] });
    }
    // These come last, so that no mount of an environment's can cover them.
    staging.binds.set(host.name, [
      ...binds,
      { source: CHANNEL_FRAME, target: CHANNEL, options: ['ro'] },
      { source: channel, target: OPEN_FOLDER, options: ['ro'] },
    ]);

    staging.scaffolding.push(
      ...[bundle, root, disk].map((path) => folder(path)),
      ...channelEntries(host.name),
      file(`${bundle}/address`, `${macOf(host.address)}\n`, 0o444),
      file(`${bundle}/network`, renderHostLinks(layout, host, machine.hasIpv6)),
    );
  }

  staging.scaffolding.push(
    file(STAGED.disks, disks),
    file(STAGED.roots, roots),
    file(STAGED.links, renderRangeLinks(layout)),
    file(STAGED.firewall, renderFirewall(layout) + (machine.isVm ? renderSourceCheck(layout) : '')),
  );
  return staging;
}

const tmpfsFlags = ({ exec, suid }: Mount['tmpfs'] = {}): string[] => [
  'nodev',
  ...(exec ? [] : ['noexec']),
  ...(suid ? [] : ['nosuid']),
];

/** A line of fstab. Its pages count as the host's memory, and its size holds it where that is not capped. */
function tmpfsAt(path: string, options: Mount['tmpfs'] = {}, { memoryMb, diskMb }: Limits): string {
  const { bytes = diskMb * 2 ** 20, mode = 0o1777, uid = 0, gid = 0 } = options;
  const size = Math.min(bytes, (memoryMb + diskMb) * 2 ** 20);
  const settings = [
    `size=${size}`,
    `nr_inodes=${1024 + diskMb * 256}`,
    `mode=${mode.toString(8)}`,
    `uid=${uid}`,
    `gid=${gid}`,
  ];
  return `tmpfs ${path} tmpfs ${[...tmpfsFlags(options), ...settings].join(',')} 0 0\n`;
}

function copyOf({ entries }: Mount, destination: string, contents: Sources['contents']): ArchiveEntry[] {
  if (entries.length === 0) return [folder(destination, 0o777)];
  return entries.map((entry) => {
    const path = entry.path === '' ? destination : `${destination}/${entry.path}`;
    if (entry.kind === 'link') return { kind: 'link', path: path.slice(1), target: entry.target };
    if (entry.kind === 'folder') return folder(path, entry.mode);
    return file(
      path,
      present(contents[entry.blob], `the content ${entry.blob}`),
      entry.mode ?? (entry.executable ? 0o755 : 0o644),
    );
  });
}
