import { basename, join, posix, resolve } from 'node:path';
import { InputError } from '../../domain/errors.js';
import { namesTheMachine } from '../../input/confined-path.js';
import type { YamlTree } from '../../input/yaml-tree.js';
import { environmentNameOf } from '../environment-name.js';
import { Field } from './field.js';
import type { Lookup } from './interpolation.js';
import { ModelLoader } from './model.js';
import { COMPOSE_FILE_NAMES, OVERRIDE_FILE_NAMES, type ProjectFiles } from './project-files.js';

export interface OpenOptions {
  /** Where `.env` and the usual files are looked for, relative to the folder. The default is the folder itself. */
  directory?: string;
  /** Relative to the folder. The default is `COMPOSE_FILE` in `.env`, or else Compose's usual file and its override. */
  files?: readonly string[];
  /** Merged over `files`. */
  overrides?: readonly string[];
  /** They outrank `.env`. */
  variables?: Readonly<Record<string, string>>;
  /** The default is `COMPOSE_PROFILES` in `.env`. */
  profiles?: readonly string[];
}

export interface OpenedProject {
  name: string;
  paths: string[];
  project: Field;
  profiles: readonly string[];
  lookupFor(field: Field): Lookup;
}

/** Settles a project's files, variables, name and profiles as the `compose` command would, and merges the files. */
export async function openProject(folder: string, files: ProjectFiles, options: OpenOptions): Promise<OpenedProject> {
  const given = new Map(Object.entries(options.variables ?? {}));
  const dotEnv = new Map<string, string>();
  const lookup: Lookup = (name) => given.get(name) ?? dotEnv.get(name);
  const home = options.directory ?? '.';
  const inHome = (path: string): string => (home === '.' || namesTheMachine(path) ? path : `./${home}/${path}`);
  const dotEnvPath = await files.dotEnvIn(options.files?.[0] ? posix.dirname(options.files[0]) : inHome('.'));
  if (dotEnvPath) await files.addVariables(dotEnvPath, dotEnv, (name) => given.get(name));

  const listed = lookup('COMPOSE_FILE')
    ?.split(lookup('COMPOSE_PATH_SEPARATOR') || ':')
    .filter(Boolean);
  const paths = [
    ...(options.files ?? (listed?.length ? listed.map(inHome) : await usualFiles(join(folder, home), files, inHome))),
    ...(options.overrides ?? []),
  ];
  const sources: { path: string; trees: YamlTree[] }[] = [];
  for (const path of paths) {
    await files.expectInside(path);
    sources.push({ path, trees: await files.documents(path) });
  }

  const base = posix.dirname(paths[0] ?? '.');
  const written = sources
    .flatMap(({ trees }) => trees.flatMap((tree) => (tree.kind === 'map' && tree.entries.get('name')) || []))
    .at(-1);
  const nameField = written && new Field(files.interpolated(written, { base, lookup }, 'name'), 'name');
  const directory = basename(resolve(folder, base));
  const asked = lookup('COMPOSE_PROJECT_NAME') || (nameField && !nameField.isEmpty && nameField.text()) || directory;
  const name =
    asked
      .toLowerCase()
      .replace(/[^a-z0-9_-]/g, '')
      .replace(/^[_-]+/, '') || environmentNameOf(directory);
  dotEnv.set('COMPOSE_PROJECT_NAME', name);

  const loader = new ModelLoader(files);
  const model = await loader.load(sources, { base, lookup });
  if (!model) throw new InputError('the Compose files amount to nothing', { file: folder });
  return {
    name,
    paths: paths.map((path) => posix.normalize(path)),
    project: new Field(model, ''),
    profiles:
      options.profiles ??
      lookup('COMPOSE_PROFILES')
        ?.split(',')
        .map((profile) => profile.trim()) ??
      [],
    lookupFor: (field) => loader.lookupFor(field),
  };
}

async function usualFiles(folder: string, files: ProjectFiles, inHome: (name: string) => string): Promise<string[]> {
  const firstOf = async (names: readonly string[]): Promise<string[]> => {
    for (const name of names.map(inHome)) if (await files.has(name)) return [name];
    return [];
  };
  const main = await firstOf(COMPOSE_FILE_NAMES);
  if (main.length === 0)
    throw new InputError(`has no Compose file; expected one of ${COMPOSE_FILE_NAMES.join(', ')}`, { file: folder });
  return [...main, ...(await firstOf(OVERRIDE_FILE_NAMES))];
}
