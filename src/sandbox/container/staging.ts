import { present } from '../../domain/errors.js';
import type { HostLayout, Layout } from '../../domain/layout.js';
import type { Mount } from '../../domain/service.js';
import type { ArchiveEntry } from '../../images/archive.js';
import type { UnpackedImage } from '../../images/image.js';
import type { Sources } from '../contract.js';
import type { Machine } from './machine.js';
import { renderFirewall } from './network/firewall.js';
import { RESOLVER_SETTINGS, renderHostNames } from './network/host-names.js';
import { renderHostLinks, renderRangeLinks } from './network/links.js';
import { FIRST_PIPES } from './resident/pipe-pool.js';
import { type Bind, INSIDE_HOST, RESIDENT_FOLDER, renderRuncSpec } from './runc-spec.js';
import { BUSYBOX_COPY, IMAGES, STAGE } from './supervisor.js';

/** Where a host's parts are in the range's mount namespace. `disk` is its capped file system, and holds all that it can write. */
export function hostPaths(name: string): Record<'bundle' | 'pipes' | 'root' | 'disk' | 'upper', string> {
  const bundle = `${STAGE}/hosts/${name}`;
  return {
    bundle,
    pipes: `${bundle}/pipes`,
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
}

export const STAGED = {
  disks: `${STAGE}/disks.fstab`,
  roots: `${STAGE}/roots.fstab`,
  links: `${STAGE}/links`,
  firewall: `${STAGE}/firewall`,
};

const file = (path: string, content: string | Uint8Array, mode = 0o644): ArchiveEntry => ({
  kind: 'file',
  path: path.slice(1),
  content,
  mode,
});
const folder = (path: string, mode = 0o755): ArchiveEntry => ({ kind: 'folder', path: path.slice(1), mode });

export function stage({ layout, imageOf, machine, contents }: StagingInput): Staging {
  const staging: Staging = { scaffolding: [], contents: [], volumes: [] };
  const copies = new Map<string, string>();
  let disks = '';
  let roots = '';

  for (const host of layout.hosts) {
    const { bundle, pipes, root, disk, upper } = hostPaths(host.name);
    const { diskMb } = host.container.limits;
    disks += `tmpfs ${disk} tmpfs mode=755,size=${diskMb}m,nr_inodes=${1024 + diskMb * 256} 0 0\n`;
    roots += `overlay ${root} overlay lowerdir=${IMAGES}/${imageOf(host).root},upperdir=${upper},workdir=${disk}/work,userxattr 0 0\n`;
    staging.contents.push(
      ...[upper, `${disk}/work`, `${upper}/etc`].map((path) => folder(path)),
      folder(`${disk}/shm`, 0o1777),
      folder(upper + RESIDENT_FOLDER),
      file(`${upper}/etc/hosts`, renderHostNames(layout, host)),
      file(`${upper}/etc/hostname`, `${host.name}\n`),
      file(`${upper}/etc/resolv.conf`, RESOLVER_SETTINGS),
    );

    const binds: Bind[] = [{ source: `${disk}/shm`, target: '/dev/shm', readOnly: false }];
    // A host can read these paths in its list of mounts, so their numbers say nothing of other hosts.
    for (const [index, mount] of host.container.mounts
      .toSorted((a, b) => a.target.length - b.target.length)
      .entries()) {
      const key = `${host.slot ? `slot ${host.slot}` : `host ${host.name}`} ${mount.source}`;
      const source = copies.get(key) ?? `${disk}/mount${index}`;
      if (!copies.has(key)) {
        copies.set(key, source);
        staging.contents.push(...copyOf(mount, source, contents));
        if (mount.entries.length === 0) staging.volumes.push({ host: host.name, target: mount.target, folder: source });
      }
      binds.push({ source, target: mount.target, readOnly: mount.readOnly });
    }
    for (const [index, [target, text]] of Object.entries(host.files ?? {}).entries()) {
      staging.contents.push(file(`${disk}/file${index}`, text));
      binds.push({ source: `${disk}/file${index}`, target, readOnly: false });
    }
    // These come last, so that no mount of an environment's can cover them. A mount point cannot be renamed either.
    const resident = `${bundle}/resident`;
    binds.push(
      { source: resident, target: RESIDENT_FOLDER, readOnly: true },
      { source: pipes, target: INSIDE_HOST.pipes, readOnly: true },
    );

    staging.scaffolding.push(
      ...[bundle, pipes, root, disk].map((path) => folder(path)),
      folder(resident, 0o700),
      folder(`${resident}/pipes`),
      { kind: 'hard link', path: `${resident}/busybox`.slice(1), target: BUSYBOX_COPY.slice(1) },
      ...FIRST_PIPES.map((name): ArchiveEntry => ({ kind: 'pipe', path: `${pipes}/${name}`.slice(1) })),
      file(
        `${bundle}/config.json`,
        renderRuncSpec({ hostname: host.name, root, binds, lastGid: machine.ids.count - 1 }),
      ),
      file(`${bundle}/network`, renderHostLinks(layout, host, machine.hasIpv6)),
    );
  }

  staging.scaffolding.push(
    file(STAGED.disks, disks),
    file(STAGED.roots, roots),
    file(STAGED.links, renderRangeLinks(layout)),
    file(STAGED.firewall, renderFirewall(layout)),
  );
  return staging;
}

function copyOf({ entries }: Mount, destination: string, contents: Sources['contents']): ArchiveEntry[] {
  if (entries.length === 0) return [folder(destination, 0o777)];
  return entries.map((entry) => {
    const path = entry.path === '' ? destination : `${destination}/${entry.path}`;
    if (entry.kind === 'link') return { kind: 'link', path: path.slice(1), target: entry.target };
    if (entry.kind === 'folder') return folder(path);
    return file(path, present(contents[entry.blob], `the content ${entry.blob}`), entry.executable ? 0o755 : 0o644);
  });
}
