import { dirname } from 'node:path';
import type { ArchiveEntry } from '../../../images/archive.js';
import { HOST_BUSYBOX } from '../../contract.js';
import { FIRST_PIPES } from '../resident/pipe-pool.js';
import { BUSYBOX_COPY, CHANNELS, WRITABLE_CHANNELS } from '../supervisor.js';

/** A read-only folder in every host. */
export const CHANNEL = dirname(HOST_BUSYBOX);
/** Holds a host's pipes and BusyBox. Only root can pass through its parent, so our shells start in it, whoever they run as. */
export const OPEN_FOLDER = `${CHANNEL}/pipes/open`;
/** A link to the program that follows it, by which a shell of any user starts BusyBox again. */
export const OWN_BUSYBOX = `${CHANNEL}/busybox-again`;

const FRAME = '.frame';
/** What every host has at `CHANNEL`, as the range's own namespace sees it. */
export const CHANNEL_FRAME = `${CHANNELS}/${FRAME}`;

const inArchive = (path: string): string => `${WRITABLE_CHANNELS.slice(1)}/${path}`;
const inFrame = (path: string): string => inArchive(FRAME + path.slice(CHANNEL.length));

export const FRAME_ENTRIES: ArchiveEntry[] = [
  { kind: 'folder', path: inFrame(CHANNEL), mode: 0o711 },
  { kind: 'folder', path: inFrame(dirname(OPEN_FOLDER)), mode: 0o700 },
  { kind: 'folder', path: inFrame(OPEN_FOLDER) },
  { kind: 'link', path: inFrame(HOST_BUSYBOX), target: `${OPEN_FOLDER}/busybox` },
  { kind: 'link', path: inFrame(OWN_BUSYBOX), target: '/proc/self/exe' },
];

/** What a host has at `OPEN_FOLDER`. */
export function channelEntries(host: string): ArchiveEntry[] {
  return [
    { kind: 'folder', path: inArchive(host) },
    { kind: 'hard link', path: inArchive(`${host}/busybox`), target: BUSYBOX_COPY.slice(1) },
    ...FIRST_PIPES.map((name): ArchiveEntry => ({ kind: 'pipe', path: inArchive(`${host}/${name}`) })),
  ];
}
