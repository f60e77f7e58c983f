import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../hashing/content-id.js';
import { codeOf } from './atomic-file.js';

const LONGEST_PAUSE_MS = 100;
/** Node 20 pads a socket's name to this length and later versions do not, so a shorter one would be two locks. */
const NAME_BYTES = 108;

/** The same by any path to a folder, and different for a copy of it. */
export function folderIdentity(folder: string): string {
  const { ino, birthtimeNs } = statSync(folder, { bigint: true });
  return sha256(`${hostname()} ${ino} ${birthtimeNs}`).slice(0, 32);
}

const socketName = (name: string): string => `rangefactory-${sha256(name)}`;

/** A name in Linux's abstract socket namespace is a lock that needs no disk, and is freed when its holder dies. */
async function tryLock(name: string, holder = ''): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    const path = `\0${socketName(name)}${holder}`.padEnd(NAME_BYTES, '\0');
    // The workers of a cluster would otherwise share one socket, and all hold the lock.
    await once(server.listen({ path, exclusive: true }), 'listening');
    return server;
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE') return undefined;
    throw error;
  }
}

/** Waits until no command on this machine, this one included, is doing work under that name in that folder. */
export async function whileLocked<T>(
  { folder, name, signal }: { folder: string; name: string; signal?: AbortSignal | undefined },
  work: () => Promise<T>,
): Promise<T> {
  // Everything that takes a lock also runs ranges, which only Linux does.
  if (process.platform !== 'linux') return work();
  const key = `${folderIdentity(folder)} ${name}`;
  for (let pauseMs = 2; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const lock = await tryLock(key);
    if (lock) {
      try {
        return await work();
      } finally {
        lock.close();
      }
    }
    await sleep(pauseMs);
    signal?.throwIfAborted();
  }
}

const presenceKey = ({ folder, name }: { folder: string; name: string }): string =>
  `${folderIdentity(folder)} present ${name}`;

/** Like a lock that any number of commands may hold at once, and that others only look at. */
export async function whilePresent(place: { folder: string; name: string }): Promise<Disposable> {
  const held = process.platform === 'linux' ? await tryLock(presenceKey(place), randomUUID().slice(-12)) : undefined;
  return { [Symbol.dispose]: () => void held?.close() };
}

export function isPresent(place: { folder: string; name: string }): boolean {
  return (
    process.platform === 'linux' && readFileSync('/proc/net/unix', 'latin1').includes(socketName(presenceKey(place)))
  );
}
