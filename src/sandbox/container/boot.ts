import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { present } from '../../domain/errors.js';
import type { HostLayout } from '../../domain/layout.js';
import { type ArchiveEntry, tarOf } from '../../images/archive.js';
import { program } from '../programs.js';
import type { Identity } from './host/accounts.js';
import { Container } from './host/container.js';
import { Entrance } from './host/entrance.js';
import { HostLife } from './host/host-life.js';
import { accountTablesIn } from './host/idle-files.js';
import { ContainerHost, likelyAccountOf } from './host.js';
import { ROUTER_SETTINGS } from './network/links.js';
import { hostCgroup } from './range-cgroup.js';
import { protectionOf } from './runtime.js';
import { capabilitiesOn, confinementOf, renderHostSpec } from './runtime-spec.js';
import { script } from './scripts.js';
import { file, hostPaths, STAGED, type Staging, type StagingInput, stage } from './staging.js';
import { IMAGES, type Supervisor } from './supervisor.js';

/** A runtime spends part of its time waiting for the kernel, so one start for each core would leave cores idle. */
const STARTS_PER_CORE = 2;

/** Builds the network and the file systems, starts every host idle, and caps it before anything of its image runs. */
export async function boot(supervisor: Supervisor, input: StagingInput): Promise<ContainerHost[]> {
  const { layout, imageOf, machine } = input;
  const idCount = machine.ids.count;
  const capabilities = capabilitiesOn(machine);
  const staging = stage(input);
  const roots = new Set(layout.hosts.map((host) => imageOf(host).root));
  const tables = new Map(
    [...roots].map((root) => [root, accountTablesIn(supervisor.pathFromOutside(`${IMAGES}/${root}`))]),
  );
  const plans = layout.hosts.map((host) => {
    const image = imageOf(host);
    const specOf = (identity: Identity, readOnly: boolean): string =>
      renderHostSpec({
        hostname: host.name,
        root: hostPaths(host.name).root,
        binds: present(staging.binds.get(host.name), 'the mounts of a host'),
        lastGid: idCount - 1,
        confinement: confinementOf(host.container, identity, capabilities),
        readOnly,
      });
    // A host is writable until its service starts, so that files can be planted.
    const spec = specOf(likelyAccountOf(host, { image, idCount }, tables.get(image.root)), false);
    return { host, image, specOf, spec };
  });
  const specs = plans.map(({ host, spec }) => file(`${hostPaths(host.name).bundle}/config.json`, spec));
  await unpack(supervisor, [...staging.scaffolding, ...specs]);
  await Promise.all([
    supervisor.inline(protectionOf(supervisor.runtime)),
    buildNetwork(supervisor),
    buildFileSystems(supervisor, staging),
  ]);

  const entrance = new Entrance(supervisor, capabilities);
  const inTurn = pLimit(STARTS_PER_CORE * availableParallelism());
  const starting = plans.map(async ({ host, image, specOf, spec }) => {
    const { name } = host;
    const parts = { supervisor, entrance, name, pipes: supervisor.pipesIn(name) };
    const container = await inTurn(() => Container.create(parts, 0));
    const { memoryMb, diskMb, processes } = host.container.limits;
    // The disk is a tmpfs, whose pages count as the host's memory.
    supervisor.cgroup.add(hostCgroup(name), { memoryMb: memoryMb + diskMb, processes });
    await container.cap();
    return new ContainerHost(host, {
      life: new HostLife(parts, container, spec),
      image,
      idCount,
      capabilities,
      specOf,
    });
  });
  const linking = linkHosts(supervisor, layout.hosts);
  // After a failure, no start may still be making a cgroup as the range's are removed.
  await Promise.allSettled([linking, ...starting]);
  await linking;
  return Promise.all(starting);
}

async function unpack(supervisor: Supervisor, entries: readonly ArchiveEntry[]): Promise<void> {
  await supervisor.must('copy files into the range', [program('busybox'), 'tar', '-x', '-C', '/'], {
    stdin: await tarOf(entries),
  });
}

async function buildNetwork(supervisor: Supervisor): Promise<void> {
  const settings = Object.entries(ROUTER_SETTINGS).map(([path, value]) => `echo ${value} >/proc/sys/net/${path}`);
  await supervisor.inline(`echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6; ${settings.join(' && ')}`);
  await Promise.all([
    supervisor.must('load the firewall', [program('nft'), '-f', STAGED.firewall]),
    supervisor.must('build the network', [program('ip'), '-batch', STAGED.links]),
  ]);
}

async function buildFileSystems(supervisor: Supervisor, { contents, volumes }: Staging): Promise<void> {
  const busybox = program('busybox');
  await supervisor.must("mount the hosts' disks", [busybox, 'mount', '-a', '-T', STAGED.disks]);
  await unpack(supervisor, contents);
  await supervisor.must("mount the hosts' images", [busybox, 'mount', '-a', '-T', STAGED.roots]);
  for (const { host, target, folder } of volumes) {
    await supervisor.must(`fill the volume ${target}`, [
      busybox,
      'sh',
      '-c',
      script('seed-volume'),
      'sh',
      busybox,
      hostPaths(host).root,
      target,
      folder,
    ]);
  }
}

async function linkHosts(supervisor: Supervisor, hosts: readonly HostLayout[]): Promise<void> {
  const busybox = program('busybox');
  const names = hosts.map(({ name }) => name);
  const argv = [
    busybox,
    'sh',
    '-c',
    script('link-hosts'),
    'sh',
    busybox,
    program('ip'),
    hostPaths('').bundle,
    ...names,
  ];
  await supervisor.must("set up the hosts' networks", argv);
}
