// The program in the guest. It is bundled into one file, and descriptor 3 is its stream to the machine.
import { execFileSync } from 'node:child_process';
import { createReadStream, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, orUndefined } from '../../../domain/errors.js';
import { findCgroupHome } from '../../container/cgroup-home.js';
import { deployOn, type Ground } from '../../container/deploy.js';
import type { Machine } from '../../container/machine.js';
import { listenForNames, wakeListener } from '../../container/network/dns-server.js';
import { ALL_HOSTS, type Caps } from '../../container/range-cgroup.js';
import { runc } from '../../container/runtime.js';
import { IMAGES, Supervisor } from '../../container/supervisor.js';
import { FIRST_GUEST_ID, type Order } from '../order.js';
import { serve } from './serve.js';

const STREAM = 3;
const IMAGE_FOLDER = '/images';
const BUSYBOX = '/bin/busybox';
/** Hosts cannot have this, so that the kernel, this program and the range's supervisor outlast whatever they do. */
const KEPT_MEMORY_MB = { always: 288, forEachHost: 16 };
const LEAST_FOR_HOSTS_MB = 64;
const MOST_PROCESSES = 8192;

function capsOfAll(hosts: number): Caps {
  const keptMb = KEPT_MEMORY_MB.always + hosts * KEPT_MEMORY_MB.forEachHost;
  const memoryMb = Math.floor(totalmem() / 2 ** 20) - keptMb;
  if (memoryMb >= LEAST_FOR_HOSTS_MB) return { memoryMb, processes: MOST_PROCESSES };
  throw new InputError(`a VM has too little memory for ${hosts} hosts. Raise RANGEFACTORY_VM_MEMORY_MB.`);
}

/** All that does not depend on the range comes first, so that a saved state holds it. */
async function openGround(): Promise<Ground> {
  const machine: Machine = {
    ids: { uid: FIRST_GUEST_ID, gid: FIRST_GUEST_ID, count: Number(process.env.id_count) },
    cgroups: { ...findCgroupHome(), allHosts: capsOfAll(0) },
    hasIpv6: existsSync('/proc/sys/net/ipv6'),
    runtime: runc,
    isVm: true,
  };
  const supervisor = await Supervisor.start({ machine, imageFolder: IMAGE_FOLDER });
  const listener = await listenForNames(supervisor);
  await wakeListener(listener, supervisor);
  // Only now, since the supervisor and every host would inherit it.
  writeFileSync('/proc/self/oom_score_adj', '-1000');
  return { machine, supervisor, listener, imageMatches: new Map() };
}

/** Each disk has its place in the order as its serial number. A guest from a saved state has yet to look for them. */
async function mountDisks(roots: readonly string[], { pid }: Supervisor): Promise<void> {
  writeFileSync('/sys/bus/pci/rescan', '1');
  const serialOf = (name: string): string | undefined =>
    orUndefined(() => readFileSync(`/sys/block/${name}/serial`, 'utf8'));
  const deviceOf = (index: number): string =>
    `/dev/${readdirSync('/sys/block').find((name) => serialOf(name) === `${index}`)}`;
  for (const [index, root] of roots.entries()) {
    while (!existsSync(deviceOf(index))) await sleep(5);
    mkdirSync(`${IMAGE_FOLDER}/${root}`, { recursive: true });
    const mount = [BUSYBOX, 'mount', '-t', 'squashfs', '-o', 'ro', deviceOf(index), `${IMAGES}/${root}`];
    execFileSync(BUSYBOX, ['nsenter', '-F', '-t', `${pid}`, '-m', '--', ...mount]);
  }
}

function send(frame: Buffer): void {
  for (let done = 0; done < frame.length; ) done += writeSync(STREAM, frame, done);
}

const ground = await openGround();
// The machine sends nothing more until it has this byte, since the reader of the program could have swallowed it.
send(Buffer.from('\n'));
await serve({ input: createReadStream('', { fd: STREAM }), send }, async ({ disks, nowMs, ...range }: Order) => {
  execFileSync(BUSYBOX, ['date', '-s', `@${Math.round(nowMs / 1000)}`]);
  ground.supervisor.cgroup.add(ALL_HOSTS, capsOfAll(range.layout.hosts.length));
  await mountDisks(disks, ground.supervisor);
  return deployOn(ground, range);
});
