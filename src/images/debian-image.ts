import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InfrastructureError, InputError, UnsupportedMachineError } from '../domain/errors.js';
import { canonicalJson } from '../hashing/content-id.js';
import { type AptSettings, readAptSettings } from './apt-settings.js';
import type { Image } from './image.js';
import type { ImageCache } from './image-cache.js';
import { IMAGE_LIMITS } from './image-limits.js';
import type { Programs } from './image-tools.js';
import { admitLayout, LAYOUT_TAG } from './oci-layout.js';
import type { Recipe } from './recipe.js';

/** Raise it when the way of building changes, so that caches build their images again. */
const METHOD = 1;
const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const LEFT_OUT = ['doc', 'man', 'info', 'locale'].map((folder) => `/usr/share/${folder}/*`);
const NETWORK_FILE = '/etc/apt/apt.conf.d/99network';
/** These describe the machine that builds, which a range must not learn about. */
const OF_THIS_MACHINE = [
  NETWORK_FILE,
  '/etc/apt/sources.list',
  '/etc/apt/sources.list.d/*',
  '/etc/hostname',
  '/etc/resolv.conf',
  '/var/log/apt/*',
];
const SHOWN_LINES = 12;

export interface BuildOptions {
  /** Builds it even if the cache holds an image of this recipe. */
  update?: boolean | undefined;
  signal: AbortSignal;
  /** Called as a build starts, and not for an image that the cache holds. */
  onStart(): void;
}

/** Gives the digest of the recipe's image. It reaches the machine's mirror, so it never runs during a deployment. */
export async function buildDebianImage(recipe: Recipe, cache: ImageCache, options: BuildOptions): Promise<string> {
  const { programs } = cache;
  const apt = await readAptSettings(programs);
  const build = async (folder: string): Promise<Image> => {
    for (const needed of ['mmdebstrap', 'umoci'] as const) programs.path(needed);
    options.onStart();
    const tar = await installDebianRoot(recipe, { apt, programs, folder, signal: options.signal });
    await writeLayout(tar, join(folder, 'layout'), programs);
    await rm(tar);
    return admitLayout(undefined, folder, IMAGE_LIMITS);
  };
  return cache.addBuilt(canonicalJson([METHOD, apt.release, recipe]), build, options);
}

/** Writes the recipe's files as `root.tar` in the folder, and gives that path. */
export async function installDebianRoot(
  recipe: Recipe,
  { apt, programs, folder, signal }: { apt: AptSettings; programs: Programs; folder: string; signal: AbortSignal },
): Promise<string> {
  const [network, tar] = [join(folder, 'apt.conf'), join(folder, 'root.tar')];
  await writeFile(network, apt.network, { mode: 0o600 });
  const { ok, log } = await programs.runInstaller(installArguments(recipe, apt, { network, tar }), signal);
  await rm(network);
  signal.throwIfAborted();
  if (!ok) throw failureOf(log, apt.release);
  return tar;
}

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Hooks run in mmdebstrap's own namespaces, with the image's root as `$1`. */
function installArguments(recipe: Recipe, apt: AptSettings, files: { network: string; tar: string }): string[] {
  const last = recipe.unpackOnly ? '--extract-hook' : '--customize-hook';
  return [
    '--mode=unshare',
    '--verbose',
    `--variant=${recipe.unpackOnly ? 'extract' : 'essential'}`,
    ...recipe.packages.map((name) => `--include=${name}`),
    ...LEFT_OUT.map((path) => `--dpkgopt=path-exclude=${path}`),
    '--dpkgopt=path-include=/usr/share/doc/*/copyright',
    '--dpkgopt=path-include=/usr/share/man/man[0-9]',
    '--dpkgopt=force-unsafe-io',
    // Packages write the host's name into keys, certificates and settings.
    '--setup-hook=hostname localhost && echo localhost > "$1"/etc/hostname',
    `--setup-hook=upload ${quoted(files.network)} ${NETWORK_FILE}`,
    ...(recipe.finish ? [`${last}=chroot "$1" sh -ec ${quoted(recipe.finish)}`] : []),
    `${last}=rm -f ${OF_THIS_MACHINE.map((path) => `"$1"${path}`).join(' ')}`,
    apt.release,
    files.tar,
    ...apt.sourceFiles,
  ];
}

/** The archive becomes the layer as it is, so that owners, setuid bits and file capabilities stay. */
async function writeLayout(tar: string, layout: string, programs: Programs): Promise<void> {
  const image = ['--image', `${layout}:${LAYOUT_TAG}`];
  await programs.run('umoci', ['init', '--layout', layout]);
  await programs.run('umoci', ['new', ...image]);
  await programs.run('umoci', ['raw', 'add-layer', ...image, tar]);
  await programs.run('umoci', ['config', ...image, '--config.env', `PATH=${PATH}`]);
  await programs.run('umoci', ['gc', '--layout', layout]);
}

function failureOf(log: string, release: string): Error {
  const lines = log.replace(/\/\/[^\s/]*@/g, '//').split('\n');
  const absent = /^E: (?:Unable to locate package (\S+)|Package '(\S+)' has no installation candidate)/;
  const unknown = new Set(lines.flatMap((line) => absent.exec(line)?.slice(1).find(Boolean) ?? []));
  if (unknown.size > 0)
    return new InputError(
      `this machine's sources for ${release} have no package named ${[...unknown].join(' or ')}. "apt-cache search WORD" finds names.`,
    );
  const unreached = lines.find((line) => /^E: (Failed to fetch|The repository)/.test(line));
  if (unreached)
    return new InfrastructureError(
      `No mirror could be used. Mend this machine's apt sources or proxy, so that "apt-get update" works. apt said:\n${unreached}`,
    );
  const said = lines.filter(Boolean).slice(-SHOWN_LINES).join('\n');
  if (/unmet dependencies/.test(log)) return new InputError(`these packages cannot be installed together:\n${said}`);
  if (/^[EW]: .*(unshare|sub[ug]id|new[ug]idmap)/m.test(log))
    return new UnsupportedMachineError(
      `Building an image needs root, or user namespaces with subordinate ids. "rangefactory doctor" says how to get them.\n${said}`,
    );
  return new InfrastructureError(`mmdebstrap could not build the image:\n${said}`);
}
