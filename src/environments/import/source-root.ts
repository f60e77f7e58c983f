import { realpath } from 'node:fs/promises';
import { basename, isAbsolute, posix, relative, resolve } from 'node:path';
import { InputError } from '../../domain/errors.js';
import { locate } from '../../input/confined-path.js';
import type { GivenVariables } from '../compose/given-variables.js';
import type { ComposeProject } from '../compose/project.js';
import { ENVIRONMENT_FILE } from '../environment-folder.js';
import type { Selection } from '../folder-listing.js';
import { isWithin } from './source-tree.js';

/** What a user allows and gives for folders that do not stand alone. */
export interface Surrounds {
  /** A folder above, whose files the projects may use. */
  root?: string | undefined;
  /** In a value, `{folder}` stands for the name of the folder that is imported, and `{folder-lower}` for it in lower case. */
  variables?: Readonly<Record<string, string>> | undefined;
}

/** Where one project is read. Its copy has the root's shape, so its relative paths lead where they did. */
export interface Setting {
  /** Nothing outside it is read. */
  root: string;
  /** The project's folder, from the root. */
  directory: string;
  variables: GivenVariables;
}

export async function settingOf(folder: string, { root = folder, variables = {} }: Surrounds): Promise<Setting> {
  const [realRoot, realFolder] = [await realpath(root), await realpath(folder)];
  if (!isWithin(realRoot, realFolder)) throw new InputError(`is not inside the root ${root}`, { file: folder });
  const name = basename(realFolder);
  const given = Object.entries(variables).map(([key, text]): [string, GivenVariables[string]] => {
    const value = text.replace(/\{folder(-lower)?\}/g, (_, lower) => (lower ? name.toLowerCase() : name));
    const start = isAbsolute(value) && [resolve(root), realRoot].find((one) => isWithin(one, value));
    return [key, start ? { path: relative(start, value) || '.' } : value];
  });
  const directory = relative(realRoot, realFolder) || '.';
  return { root: directory === '.' ? folder : root, directory, variables: Object.fromEntries(given) };
}

/** The project's own folder, and of the rest only what it reads, mounts or builds from. */
export async function selectionOf({ root, directory }: Setting, project: ComposeProject): Promise<Selection> {
  const paths = new Set(project.trail);
  const trees = [directory];
  for (const source of project.services.flatMap(({ mounts }) => mounts.map((mount) => mount.source)))
    if (source === '.' || paths.has(source)) trees.push(source);
  for (const build of [...project.definitions.values()].flatMap((definition) => definition.get('build') ?? [])) {
    const long = build.tree.kind === 'map' ? build : undefined;
    const context = long ? (long.get('context')?.path() ?? long.path('.')) : build.path();
    const located = await locate(root, context, paths);
    if (located.status !== 'found') continue;
    trees.push(located.path);
    await locate(root, build.path(long?.get('dockerfile')?.text() ?? 'Dockerfile', `./${located.path}`), paths);
  }
  return { trees, paths, passedOver: [posix.join(directory, '.git'), ENVIRONMENT_FILE] };
}
