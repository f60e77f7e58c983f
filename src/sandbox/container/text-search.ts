import { readlinkSync } from 'node:fs';
import { InfrastructureError, orUndefined } from '../../domain/errors.js';
import type { Sighting } from '../contract.js';
import { program } from '../programs.js';
import type { ContainerHost } from './host.js';
import { hostPaths } from './staging.js';
import { IMAGES, type Supervisor } from './supervisor.js';

export type Match = Omit<Sighting, 'host'>;

/** Single lines of text, found with the machine's grep from outside the hosts. Links are not followed. */
async function grep(
  supervisor: Supervisor,
  texts: readonly string[],
  where: { folders: string[] } | 'processes',
): Promise<Match[]> {
  const search = [
    program('grep'),
    '--text',
    '--only-matching',
    '--fixed-strings',
    '--with-filename',
    '--null',
    '--no-messages',
    '--file=-',
  ];
  const argv =
    where === 'processes'
      ? [program('busybox'), 'sh', '-c', 'exec "$@" /proc/[0-9]*/environ /proc/[0-9]*/cmdline', 'sh', ...search]
      : [...search, '--recursive', '--devices=skip', ...where.folders];
  const result = await supervisor.exec(argv, { stdin: texts.join('\n'), timeoutMs: 600_000, maxOutputBytes: 64 << 20 });
  // Status 2 also stands for a file or a process that vanished, which is no fault.
  if (result.exitCode > 2 || result.stderr || result.truncated)
    throw new InfrastructureError(`Could not search the range: ${result.stderr || 'grep did not finish'}`);
  return [...result.stdout.matchAll(/([^\0]*)\0([^\n]*)\n/g)].flatMap(([, place = '', match = '']) =>
    // grep prints only the longest of the texts that start at one place.
    texts.filter((text) => text && match.includes(text)).map((text) => ({ place, text })),
  );
}

/** Searches all that a deployment added to its images: files, mounts, /dev, and processes' environments and arguments. */
export async function searchHosts(
  supervisor: Supervisor,
  hosts: readonly ContainerHost[],
  texts: readonly string[],
): Promise<Sighting[]> {
  if (texts.length === 0) return [];
  const booted = hosts.map((host) => ({ host, pid: host.life.pid }));
  const roots = booted.flatMap(({ host, pid }) => [
    { host: host.name, folder: hostPaths(host.name).disk, shownAs: '' },
    { host: host.name, folder: `/proc/${pid}/root/dev`, shownAs: '/dev' },
  ]);
  const [inFiles, inProcesses] = await Promise.all([
    grep(supervisor, texts, { folders: roots.map(({ folder }) => folder) }),
    grep(supervisor, texts, 'processes'),
  ]);

  const namespaceOf = (pid: string | number): string | undefined =>
    orUndefined(() => readlinkSync(supervisor.pathFromOutside(`/proc/${pid}/ns/pid`)));
  // A host's /dev/shm is on its disk, so it was searched twice.
  const once = inFiles.filter(({ place }) => !/^\/proc\/\d+\/root\/dev\/shm\//.test(place));
  return [
    ...once.flatMap(({ place, text }) =>
      roots
        .filter(({ folder }) => place.startsWith(`${folder}/`))
        .map(({ host, folder, shownAs }) => {
          const path = shownAs + place.slice(folder.length);
          return {
            host,
            text,
            place: path
              .replace(/^\/mount\d+\/?/, 'the mounted file ')
              .replace(/^\/upper/, '')
              .replace(/^\/shm/, '/dev/shm')
              .trim(),
          };
        }),
    ),
    ...inProcesses.flatMap(({ place, text }) => {
      const namespace = namespaceOf(place.split('/')[2] ?? '');
      const owner = booted.find(({ pid }) => namespace && namespaceOf(pid) === namespace);
      const what = place.endsWith('environ') ? "a process's environment" : "a process's arguments";
      return owner ? [{ host: owner.host.name, text, place: what }] : [];
    }),
  ];
}

/** `known` has what earlier deployments found, by digest and text. Images never change. */
export async function searchImages(
  supervisor: Supervisor,
  hosts: readonly Pick<ContainerHost, 'name' | 'image'>[],
  { texts, known }: { texts: readonly string[]; known: Map<string, Match[]> },
): Promise<Sighting[]> {
  const sightings: Sighting[] = [];
  for (const [digest, { name, image }] of new Map(hosts.map((host) => [host.image.digest, host]))) {
    const folder = `${IMAGES}/${image.root}`;
    const unknown = texts.filter((text) => !known.has(digest + text));
    const found = unknown.length > 0 ? await grep(supervisor, unknown, { folders: [folder] }) : [];
    for (const text of texts) {
      const matches = known.get(digest + text) ?? found.filter((match) => match.text === text);
      known.set(digest + text, matches);
      for (const { place } of matches) sightings.push({ host: name, place: place.slice(folder.length), text });
    }
  }
  return sightings;
}
