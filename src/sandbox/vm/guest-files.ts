// The guest's kernel, first file system and root, in the cache: `vm/RECIPE/`.
import { createHash } from 'node:crypto';
import { createReadStream, readFileSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { InfrastructureError, orUndefined, UnsupportedMachineError } from '../../domain/errors.js';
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
const Manifest = z.object({ digest: Sha256 });

export interface Guest {
  folder: string;
  /** Of the kernel and all of the guest's files. */
  digest: string;
}

/** A version of the product that assembles its guest in another way has another folder. */
function guestFolder(cacheFolder: string): string {
  const recipe = sha256(canonicalJson([PACKAGES, MODULES, vmScript('assemble'), vmScript('init')]));
  return resolve(cacheFolder, 'vm', recipe.slice(0, 16));
}

export function findGuest(cacheFolder: string): Guest | undefined {
  const folder = guestFolder(cacheFolder);
  const manifest = jsonIn(orUndefined(() => readFileSync(join(folder, 'guest.json'), 'utf8')) ?? '', Manifest);
  return manifest && { folder, digest: manifest.digest };
}

export async function digestOfGuest(folder: string): Promise<string> {
  const hash = createHash('sha256');
  for (const name of GUEST_FILES) for await (const chunk of createReadStream(join(folder, name))) hash.update(chunk);
  return hash.digest('hex');
}

export function expectGuestArchitecture(): void {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new UnsupportedMachineError('The isolation "vm" needs Linux on an x86-64 processor.');
}

/** Fetches Debian's packages through this machine's mirror, and replaces the guest that the cache holds, if any. */
export async function assembleGuest(cacheFolder: string, signal: AbortSignal): Promise<Guest> {
  expectGuestArchitecture();
  const mksquashfs = program('mksquashfs');
  const apt = await readAptSettings(PROGRAMS);
  // Before Linux 6.6, a host cannot replace a folder of its image.
  const kernel = apt.release === 'bookworm' ? 'linux-image-6.12-cloud-amd64' : 'linux-image-cloud-amd64';
  const folder = guestFolder(cacheFolder);
  const parent = resolve(folder, '..');
  await mkdir(parent, { recursive: true, mode: 0o700 });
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
    const digest = await digestOfGuest(draft);
    await writeFile(join(draft, 'guest.json'), JSON.stringify({ digest }));
    await rm(folder, { recursive: true, force: true });
    await rename(draft, folder);
    return { folder, digest };
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
