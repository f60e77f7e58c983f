import { join, posix } from 'node:path';
import type { Service } from '../../domain/service.js';
import { MIB, readRegularFile } from '../../input/regular-file.js';
import { MAX_MATERIAL_BYTES } from '../environment-folder.js';
import type { ListedEntry } from '../folder-listing.js';

export const MAX_MATERIALS = 200;
/** At the top of the folder: prose, and files whose names say that they hold the solution. */
const AT_THE_TOP =
  /^([^/]*\.(md|markdown|rst|adoc|pdf)|(readme|write-?up|walkthrough|solution|solve|poc|exp|exploit)([._-][^/]*)?)$/i;
const IN_A_FOLDER =
  /^(docs?|documentation|write-?ups?|solutions?|pocs?|exploits?|metadata\/solutions?)\/|^metadata\/metadata\.json$/i;
const PICTURE = /\.(png|jpe?g|gif|svg|webp)$/i;

export interface Documentation {
  /** To be listed as reference material, which no mount holds. */
  references: string[];
  /** A mount names these or a folder of theirs, so they are the service's own content. */
  served: string[];
  /** Past the limits of materials. Copied but unlisted, they could end up in a mount. */
  excess: string[];
}

/** The files in `directory` that describe an environment, or solve it, and the pictures that they show. */
export async function findDocumentation(
  { root, directory }: { root: string; directory: string },
  listed: readonly ListedEntry[],
  services: readonly Service[],
): Promise<Documentation> {
  const folder = join(root, directory);
  const inside = (path: string): string => posix.relative(`/${directory}`, `/${path}`);
  const entries = listed
    .map((entry) => ({ ...entry, path: inside(entry.path) }))
    .filter(({ path }) => !path.startsWith('../'));
  const files = entries.filter((entry) => entry.kind === 'file');
  // A README that is a link would hide its text under another name.
  const linked = entries.flatMap((entry) =>
    entry.kind === 'link' && AT_THE_TOP.test(entry.path) ? posix.normalize(entry.target) : [],
  );
  const texts = files.filter(({ path }) => AT_THE_TOP.test(path) || IN_A_FOLDER.test(path) || linked.includes(path));
  let prose = '';
  for (const { path, bytes } of texts.slice(0, MAX_MATERIALS)) {
    if (/\.(md|markdown|rst|adoc)$/i.test(path) && bytes <= MIB)
      prose += Buffer.from(await readRegularFile(join(folder, path), MIB)).toString();
  }
  const mentioned = new Set(prose.split(/[\s()"'<>[\]]+/).map((word) => word.replace(/^\.\//, '')));
  const pictures = files.filter(({ path }) => PICTURE.test(path) && mentioned.has(path));

  const sources = services.flatMap(({ mounts }) => mounts.map(({ source }) => inside(source)));
  const found: Documentation = { references: [], served: [], excess: [] };
  let total = 0;
  for (const { path, bytes } of new Set([...texts, ...pictures])) {
    const fromRoot = posix.join(directory, path);
    if (sources.some((source) => path === source || path.startsWith(`${source}/`))) found.served.push(fromRoot);
    else if (found.references.length === MAX_MATERIALS || total + bytes > MAX_MATERIAL_BYTES)
      found.excess.push(fromRoot);
    else {
      found.references.push(fromRoot);
      total += bytes;
    }
  }
  return found;
}
