import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type ArchiveEntry, tarOf } from './archive.js';
import type { ImageConfig } from './image.js';
import type { Programs } from './image-tools.js';

/** Raise it when the recipe changes, so that caches assemble the image again. */
export const BASE_RECIPE = 2;

/** BusyBox has a `ping` too, but that one needs a raw socket. */
const LINKED_PROGRAMS = ['bash', 'curl', 'ping', 'socat'] as const;
const FOLDERS = [
  'dev',
  'etc',
  'home',
  'opt',
  'proc',
  'run',
  'srv',
  'usr',
  'usr/bin',
  'usr/local',
  'usr/local/bin',
  'var',
  'var/lib',
  'var/log',
];
const SYSTEM_LIBRARY_FOLDER = /^(\/usr)?\/lib(64|\/[\w-]+-linux-[a-z]+)?$/;

const ETC = {
  passwd:
    'root:x:0:0:root:/root:/bin/bash\napp:x:1000:1000:app:/home/app:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\n',
  group: 'root:x:0:\napp:x:1000:\nnogroup:x:65534:\n',
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
};

export async function librariesOf(path: string, programs: Programs): Promise<string[]> {
  // ldd fails on a static program, which needs none.
  const listing = await programs.run('ldd', [path]).then(String, () => '');
  return [...listing.matchAll(/(\/\S+) \(0x/g)].map((match) => match[1] as string);
}

/** BusyBox, bash, curl, ping and socat from this machine, with their libraries and nothing else. */
export async function assembleBaseImage(programs: Programs): Promise<{ archive: Buffer; config: ImageConfig }> {
  const linked = await Promise.all(LINKED_PROGRAMS.map((name) => librariesOf(programs.path(name), programs)));
  const libraries = [...new Set(linked.flat())].sort();
  const applets = String(await programs.run('busybox', ['--list']))
    .split('\n')
    .filter((name) => name && ![...LINKED_PROGRAMS, 'busybox'].includes(name));
  const copy = async (from: string, path: string): Promise<ArchiveEntry> => ({
    kind: 'file',
    path,
    mode: 0o755,
    content: await readFile(from),
  });

  const entries: ArchiveEntry[] = [
    ...FOLDERS.map((path): ArchiveEntry => ({ kind: 'folder', path })),
    { kind: 'folder', path: 'root', mode: 0o700 },
    { kind: 'folder', path: 'home/app', owner: 1000 },
    { kind: 'folder', path: 'tmp', mode: 0o1777 },
    { kind: 'folder', path: 'var/tmp', mode: 0o1777 },
    ...['bin', 'sbin'].map((path): ArchiveEntry => ({ kind: 'link', path, target: 'usr/bin' })),
    ...Object.entries(ETC).map(([name, content]): ArchiveEntry => ({ kind: 'file', path: `etc/${name}`, content })),
    ...(await Promise.all(
      [...LINKED_PROGRAMS, 'busybox' as const].map((name) => copy(programs.path(name), `usr/bin/${name}`)),
    )),
    ...applets.sort().map((name): ArchiveEntry => ({ kind: 'link', path: `usr/bin/${name}`, target: 'busybox' })),
    ...(await Promise.all(libraries.map((path) => copy(path, path.slice(1))))),
  ];
  return { archive: await tarOf(entries), config: baseConfigOf(entries) };
}

/** Every file but the programs and those in /etc is a library. */
export function baseConfigOf(entries: readonly ArchiveEntry[]): ImageConfig {
  const folders = entries.flatMap(({ kind, path }) => (kind === 'file' ? dirname(`/${path}`) : []));
  const unusual = [...new Set(folders)].filter(
    (folder) => !['/etc', '/usr/bin'].includes(folder) && !SYSTEM_LIBRARY_FOLDER.test(folder),
  );
  return {
    Env: ['PATH=/usr/local/bin:/usr/bin', ...(unusual.length > 0 ? [`LD_LIBRARY_PATH=${unusual.join(':')}`] : [])],
  };
}
