// The guest's kernel, first file system and root, in the cache: `vm/RECIPE/`.
import { createHash } from 'node:crypto';
import { closeSync, createReadStream, fstatSync, openSync, readFileSync, type Stats, statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import {
  InfrastructureError,
  InputError,
  messageOf,
  orUndefined,
  UnsupportedMachineError,
} from '../../domain/errors.js';
import { Sha256 } from '../../domain/names.js';
import { canonicalJson, sha256 } from '../../hashing/content-id.js';
import { readAptSettings } from '../../images/apt-settings.js';
import { librariesOf } from '../../images/base-image.js';
import { installDebianRoot } from '../../images/debian-image.js';
import { jsonIn } from '../../input/json-text.js';
import { isAbandoned, ownedName } from '../../workspace/owner-tag.js';
import { PROGRAMS, program, runTool } from '../programs.js';

const PACKAGES = 'bash busybox-static crun grep iproute2 libstdc++6 netbase nftables runc socat util-linux'.split(' ');
const MODULES = `virtio_pci virtio_blk virtio_console squashfs overlay veth bridge crc32c_generic nf_tables nft_ct nft_limit nft_meta_bridge
  nft_reject_inet tcp_diag udp_diag unix_diag`;

export const vmScript = (name: 'assemble' | 'init' | 'jail' | 'image-disk'): string =>
  readFileSync(new URL(`../../../assets/vm/${name}.sh`, import.meta.url), 'utf8');

const GUEST_FILES = ['kernel', 'initrd', 'root.squashfs'] as const;
type GuestFile = (typeof GUEST_FILES)[number];
const Manifest = z.object({ digest: Sha256 });

export interface Guest {
  folder: string;
  /** Of the kernel and all of the guest's files. */
  digest: string;
  /** Tell the files that had this digest from any that take their place. */
  stamps: readonly string[];
}

const stampOf = ({ ino, size, mtimeMs }: Stats): string => `${ino} ${size} ${mtimeMs}`;

/** A version of the product that assembles its guest in another way has another folder. */
export function guestFolder(cacheFolder: string): string {
  const recipe = sha256(canonicalJson([PACKAGES, MODULES, vmScript('assemble'), vmScript('init')]));
  return resolve(cacheFolder, 'vm', recipe.slice(0, 16));
}

/** Reads all of its files, since records name the guest by their digest. */
export async function findGuest(cacheFolder: string): Promise<Guest | 'absent' | 'damaged'> {
  const folder = guestFolder(cacheFolder);
  const manifest = orUndefined(() => readFileSync(join(folder, 'guest.json'), 'utf8'));
  if (manifest === undefined) return 'absent';
  const guest = await guestIn(folder).catch(() => undefined);
  return guest && guest.digest === jsonIn(manifest, Manifest)?.digest ? guest : 'damaged';
}

async function guestIn(folder: string): Promise<Guest> {
  const paths = GUEST_FILES.map((name) => join(folder, name));
  const stamps = paths.map((path) => stampOf(statSync(path)));
  const hash = createHash('sha256');
  for (const path of paths)
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return { folder, digest: hash.digest('hex'), stamps };
}

/** Gives a descriptor. A command or a worker can outlast its guest, and must not run a new one under the old digest. */
export function openGuestFile({ folder, stamps }: Guest, name: GuestFile): number {
  const fd = orUndefined(() => openSync(join(folder, name), 'r'));
  if (fd !== undefined && stampOf(fstatSync(fd)) === stamps[GUEST_FILES.indexOf(name)]) return fd;
  if (fd !== undefined) closeSync(fd);
  throw new UnsupportedMachineError(
    `The guest in ${folder} has changed since this command or worker started. Start it again.`,
  );
}

export function expectGuestArchitecture(): void {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new UnsupportedMachineError('The isolation "vm" needs Linux on an x86-64 processor.');
}

/** Fetches Debian's packages through this machine's mirror, and replaces the guest that the cache holds, if any. */
export async function assembleGuest(cacheFolder: string, signal: AbortSignal): Promise<void> {
  expectGuestArchitecture();
  const mksquashfs = program('mksquashfs');
  const apt = await readAptSettings(PROGRAMS);
  // Before Linux 6.6, a host cannot replace a folder of its image.
  const kernel = apt.release === 'bookworm' ? 'linux-image-6.12-cloud-amd64' : 'linux-image-cloud-amd64';
  const folder = guestFolder(cacheFolder);
  const parent = resolve(folder, '..');
  await mkdir(parent, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new InputError(`the guest cannot be kept in ${parent}: ${messageOf(error)}. Set RANGEFACTORY_VM_CACHE.`);
  });
  for (const name of (await readdir(parent)).filter(isAbandoned))
    await rm(join(parent, name), { recursive: true, force: true });
  const draft = join(parent, ownedName());
  try {
    await mkdir(draft);
    const recipe = { packages: [...PACKAGES, kernel], unpackOnly: true };
    await installDebianRoot(recipe, { apt, programs: PROGRAMS, folder: draft, signal });
    const node = [process.execPath, ...(await librariesOf(process.execPath, PROGRAMS))];
    const args = [draft, program('tar'), mksquashfs, vmScript('init'), MODULES, ...node];
    await runTool('busybox', ['sh', '-c', vmScript('assemble'), 'sh', ...args]).catch(({ stderr }) => {
      throw new InfrastructureError(`Could not assemble the guest: ${String(stderr).slice(-1000)}`);
    });
    const { digest } = await guestIn(draft);
    await writeFile(join(draft, 'guest.json'), JSON.stringify({ digest }));
    await rm(folder, { recursive: true, force: true });
    await rename(draft, folder);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
