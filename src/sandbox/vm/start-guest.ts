import { once } from 'node:events';
import { createWriteStream, statSync } from 'node:fs';
import { chmod, mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { InfrastructureError } from '../../domain/errors.js';
import { canonicalJson, sha256 } from '../../hashing/content-id.js';
import { whileLocked } from '../../workspace/folder-lock.js';
import { isAbandoned, ownedName } from '../../workspace/owner-tag.js';
import { program } from '../programs.js';
import { GuestLink } from './guest-link.js';
import { Qemu, type QemuOptions } from './qemu.js';
import { qemuArguments } from './qemu-arguments.js';

const SOCKET = 'state';
const SAVED = '.state';
/** Other versions of the product may share the cache, each with a state of its own. */
const KEPT_STATES = 4;

export type GuestParts = Pick<QemuOptions, 'machine' | 'settings' | 'guest'> & { program: Buffer };

export interface StartedGuest {
  qemu: Qemu;
  link: GuestLink;
}

/** 0 for a file that is not there. */
const writtenAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Resolves once the guest's program waits for its first call. */
async function boot(
  { program: archive, ...parts }: GuestParts,
  options: Pick<QemuOptions, 'start' | 'images' | 'state'>,
): Promise<Qemu> {
  const qemu = await Qemu.start({ ...parts, ...options, programBytes: archive.length });
  if (options.start === 'resume') return qemu;
  qemu.stream.write(archive);
  await qemu.signOfLife();
  return qemu;
}

/** Boots a guest with its console attached, so that a failure says why, and stops it. */
export async function tryBoot(parts: GuestParts): Promise<void> {
  await (await boot(parts, { start: 'save', images: [] })).stop();
}

async function migrate(qemu: Qemu): Promise<void> {
  const events = { capabilities: [{ capability: 'events', state: true }] };
  for (const [execute, args] of [
    ['qmp_capabilities', {}],
    ['migrate-set-capabilities', events],
    ['migrate-set-parameters', { 'max-bandwidth': 2 ** 40 }],
    ['migrate', { uri: `unix:/${SOCKET}` }],
  ])
    qemu.monitor.write(`${JSON.stringify({ execute, arguments: args })}\n`);
  let said = '';
  for await (said of createInterface(qemu.monitor)) {
    const { error, data } = JSON.parse(said);
    if (data?.status === 'completed') return;
    if (error || data?.status === 'failed') break;
  }
  throw new InfrastructureError(`Could not save a guest's state: ${said} ${await qemu.lastWords()}`);
}

async function saveState(parts: GuestParts, file: string): Promise<void> {
  const draft = join(parts.guest.folder, ownedName());
  await mkdir(draft);
  const [folder, server] = [await open(draft), createServer()];
  try {
    // QEMU's id must reach the socket. The private folder above keeps other users out, and a socket's path must be short.
    await chmod(draft, 0o755);
    await once(server.listen({ path: `/proc/self/fd/${folder.fd}/${SOCKET}`, writableAll: true }), 'listening');
    const written = once(server, 'connection').then(([socket]) =>
      pipeline(socket as Socket, createWriteStream(join(draft, SAVED), { flush: true })),
    );
    await using qemu = await boot(parts, { start: 'save', images: [], state: join(draft, SOCKET) });
    await Promise.all([migrate(qemu), written]);
    await rename(join(draft, SAVED), file);
  } finally {
    server.close();
    await folder.close();
    await rm(draft, { recursive: true, force: true });
  }
}

async function sweepStates(folder: string): Promise<void> {
  const names = await readdir(folder);
  const states = names.filter((name) => name.endsWith(SAVED));
  const stale = states.sort((a, b) => writtenAt(join(folder, b)) - writtenAt(join(folder, a))).slice(KEPT_STATES);
  for (const name of [...stale, ...names.filter(isAbandoned)])
    await rm(join(folder, name), { recursive: true, force: true });
}

/**
 * The state of a guest that has started and seen no range. It is saved the first time that it is needed, and again if it
 * is still the one that was written at `damagedAt`.
 */
async function savedState(parts: GuestParts, damagedAt?: number): Promise<string> {
  const { guest, settings, machine, program: archive } = parts;
  const { size, mtimeMs } = await stat(program('qemu-system-x86_64'));
  const machinery = qemuArguments({
    ...settings,
    imageCount: 0,
    idCount: machine.ids.count,
    programBytes: archive.length,
    start: 'resume',
  });
  const key = sha256(canonicalJson([guest.digest, sha256(archive), size, mtimeMs, machinery]));
  const file = join(guest.folder, key.slice(0, 16) + SAVED);
  await whileLocked({ folder: guest.folder, name: key }, async () => {
    if (![0, damagedAt].includes(writtenAt(file))) return;
    await saveState(parts, file);
    await sweepStates(guest.folder);
  });
  return file;
}

/** Resolves once the guest has answered. One that does not is stopped. */
async function linked(qemu: Qemu): Promise<StartedGuest> {
  const link = new GuestLink(qemu.stream, { onEnd: () => void qemu.stop(), whyClosed: () => qemu.lastWords() });
  try {
    await link.call({ on: 'guest', method: 'ping', args: [] }, { reply: z.null() });
    return { qemu, link };
  } catch (error) {
    link.close();
    await qemu.stop();
    throw error;
  }
}

/** An emulated guest takes long to boot, so it resumes from a saved state. Under KVM each is booted anew. */
export async function startGuest(parts: GuestParts, images: readonly string[]): Promise<StartedGuest> {
  if (parts.settings.accelerator === 'kvm') return linked(await boot(parts, { start: 'boot', images }));
  const resume = (state: string): Promise<Qemu> => boot(parts, { start: 'resume', images, state });
  const state = await savedState(parts);
  const savedAt = writtenAt(state);
  // A damaged state would otherwise fail every later run.
  return linked(await resume(state)).catch(async () => linked(await resume(await savedState(parts, savedAt))));
}
