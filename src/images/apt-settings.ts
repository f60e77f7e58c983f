import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UnsupportedMachineError } from '../domain/errors.js';
import type { Programs } from './image-tools.js';

/** How this machine installs packages, so that a build works wherever `apt-get install` does. */
export interface AptSettings {
  release: string;
  sourceFiles: string[];
  /** Lines of an `apt.conf`, for proxies and logins. They may hold a password. */
  network: string;
}

const NETWORK_SETTING = /^Acquire::(https?::|Check-|Retries|ForceIPv).* "[^"]+";$/i;
const PLACES = { list: 'sourcelist/f', parts: 'sourceparts/d', netrc: 'netrc/f', netrcparts: 'netrcparts/d' };

const textOf = (file: string): Promise<string> => readFile(file, 'utf8').catch(() => '');

export async function readAptSettings(programs: Programs): Promise<AptSettings> {
  const release = /^VERSION_CODENAME="?(\w+)/m.exec(await textOf('/etc/os-release'))?.[1];
  if (!release || !programs.find('apt-config'))
    throw new UnsupportedMachineError(
      'Building an image needs Debian, or a system that derives from it. Elsewhere, use "rangefactory image add" or "image pull".',
    );
  const asked = Object.entries(PLACES).flatMap(([name, key]) => [name, `Dir::Etc::${key}`]);
  const answer = String(await programs.run('apt-config', ['shell', ...asked]));
  const place = (name: keyof typeof PLACES): string => new RegExp(`^${name}='(.*)'$`, 'm').exec(answer)?.[1] ?? '';
  const settings = String(await programs.run('apt-config', ['dump'])).split('\n');
  const logins = (['netrc', 'netrcparts'] as const).map((name) => `Dir::Etc::${name} "${place(name)}";`);
  return {
    release,
    sourceFiles: await sourceFilesOf(release, place('list'), place('parts')),
    network: [...settings.filter((line) => NETWORK_SETTING.test(line)), ...logins, ''].join('\n'),
  };
}

/** Other makers' sources are left out where that can be told, since one that is down would fail the build. */
async function sourceFilesOf(release: string, list: string, folder: string): Promise<string[]> {
  const parts = (await readdir(folder).catch(() => [])).filter((name) => /\.(list|sources)$/.test(name));
  const files = await Promise.all(
    [list, ...parts.sort().map((name) => join(folder, name))].map(async (path) => ({
      path,
      entries: (await textOf(path)).match(/^\s*(deb\s|Suites:).*/gim) ?? [],
    })),
  );
  const inUse = files.filter(({ entries }) => entries.length > 0);
  if (inUse.length === 0)
    throw new UnsupportedMachineError(`apt has no mirror on this machine. Name one in ${list}, or under ${folder}.`);
  const ofRelease = (entry: string): boolean => new RegExp(`\\s(${release}|(old)*stable)(\\s|-|$)`).test(entry);
  const own = inUse.filter(({ entries }) => entries.some(ofRelease));
  return (own.length > 0 ? own : inUse).map(({ path }) => path);
}
