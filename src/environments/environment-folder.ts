import { basename, join, posix, resolve } from 'node:path';
import type { Blobs } from '../domain/blobs.js';
import { Environment, EnvironmentFile } from '../domain/environment.js';
import { InputError } from '../domain/errors.js';
import { placeholderFor } from '../domain/placeholders.js';
import type { Service } from '../domain/service.js';
import { expectFolder, type FoundPath, locate } from '../input/confined-path.js';
import { kindOf, MIB, readRegularFile } from '../input/regular-file.js';
import { readTextFile } from '../input/text-file.js';
import { readLocatedYaml } from '../input/yaml-file.js';
import { errorAt, type KeyPath } from '../input/yaml-tree.js';
import { buildCommandsOf } from './compose/build-commands.js';
import { findingText } from './compose/findings.js';
import { valuesOf } from './compose/given-variables.js';
import { type ComposeOptions, type ComposeProject, readComposeProject } from './compose/project.js';
import { checkDeclaration, checkImageNames, checkServiceNames, type Declaration } from './environment-checks.js';
import { environmentNameOf } from './environment-name.js';

export const ENVIRONMENT_FILE = 'environment.yaml';
/** Where an imported folder came from. */
export const IMPORT_RECORD = '.imported.json';
/** The total over an environment's materials. */
export const MAX_MATERIAL_BYTES = 64 * MIB;

export interface LoadedEnvironment {
  environment: Environment;
  /** Absolute paths, by the image name that the Compose file uses. */
  imageArchives: Record<string, string>;
  /** For the images of services with `build:`, the command that makes each. */
  buildCommands: Map<string, string>;
}

interface Source extends Declaration {
  folder: string;
  /** Where `environment.yaml` is, relative to the folder. */
  path: string;
}

/** Reads a folder into an `Environment` that no longer needs it, storing its files in `blobs`. Throws `InputError`. */
export async function readEnvironment(folder: string, blobs: Pick<Blobs, 'put'>): Promise<LoadedEnvironment> {
  const source = await readSource(folder);
  checkDeclaration(source);
  const {
    formatVersion: _,
    compose,
    variables,
    patched,
    images,
    limits,
    witness,
    materials: __,
    ...declared
  } = source.data;

  const { directory } = await composeHome(folder, compose);
  const base = compose && !directory && (await findFile(source, ['compose'], compose));
  const patch = patched && (await findFile(source, ['patched'], patched));
  const script = witness && (await findFile(source, ['witness', 'script'], witness.script));
  const archives: [string, string][] = [];
  for (const [image, path] of Object.entries(images))
    archives.push([image, (await findFile(source, ['images', image], path)).path]);

  const materials: FoundPath[] = [];
  for (const [i, material] of source.data.materials.entries())
    materials.push(await findFile(source, ['materials', i], typeof material === 'string' ? material : material.path));

  const options: ComposeOptions = {
    ...(base && { files: [`./${base.path}`] }),
    ...(directory && { directory }),
    ...composeSettingsOf(source.data),
    limits,
    blobs,
    // A mount of the whole folder must not give the solution away, nor must the folder's history.
    withheld: [
      source.path,
      '.git',
      posix.join(directory ?? '.', '.git'),
      IMPORT_RECORD,
      ...[patch, script, ...materials].flatMap((file) => (file ? file.path : [])),
      ...archives.map(([, path]) => path),
    ],
  };
  const project = await readDeployable(folder, options);
  const services = withRoomForFlag(project.services, source.data);
  checkServiceNames(source, services, 'the Compose project');
  const patchedProject = patch
    ? await readDeployable(folder, { ...options, overrides: [`./${patch.path}`] })
    : undefined;
  const patchedServices = patchedProject && withRoomForFlag(patchedProject.services, source.data);
  if (patchedServices) checkServiceNames(source, patchedServices, 'the patched project');
  checkImageNames(source, [...services, ...(patchedServices ?? [])]);

  const environment = Environment.parse({
    name: environmentNameOf(basename(resolve(folder))),
    ...declared,
    services,
    ...(patchedServices && { patchedServices }),
    ...(script && { witness: { ...witness, blob: await storeScript(source, script, blobs) } }),
    materials: await storeMaterials(source, blobs),
  });
  return {
    environment,
    imageArchives: Object.fromEntries(archives.map(([image, path]) => [image, resolve(folder, path)])),
    buildCommands: new Map(
      [patchedProject, project].flatMap((one) => (one ? buildCommandsOf(one, folder, variables) : [])),
    ),
  };
}

/** The key `compose` names a file or a folder. */
export async function composeHome(
  folder: string,
  compose?: string,
): Promise<Pick<ComposeOptions, 'directory' | 'files'>> {
  if (!compose) return {};
  const located = await locate(folder, compose);
  return located.status === 'found' && located.stats.isDirectory()
    ? { directory: located.path }
    : { files: [`./${compose}`] };
}

/** What an `environment.yaml` changes about the reading of its Compose files. */
export function composeSettingsOf(declared: EnvironmentFile): Pick<ComposeOptions, 'variables' | 'wanted'> {
  const { variables, parameters, service, objective, setup } = declared;
  const drawn = Object.keys(parameters).map((name) => [name, placeholderFor(name)]);
  return {
    variables: { ...valuesOf(variables), ...Object.fromEntries(drawn) },
    wanted: [service.name, ...[objective, ...setup].flatMap((one) => one.service ?? [])],
  };
}

/** A planted flag takes the place of a file that is mounted read-only at its path, which could not be written over. */
function withRoomForFlag(services: Service[], { objective, service: front }: EnvironmentFile): Service[] {
  if (objective.adapter !== 'file') return services;
  return services.map((service) => {
    if (service.name !== (objective.service ?? front.name)) return service;
    const mounts = service.mounts.filter(
      ({ target, readOnly, entries }) => !(readOnly && target === objective.path && entries[0]?.kind === 'file'),
    );
    return { ...service, mounts };
  });
}

async function readSource(folder: string): Promise<Source> {
  await expectFolder(folder);
  const file = join(folder, ENVIRONMENT_FILE);
  const located = await locate(folder, ENVIRONMENT_FILE);
  if (located.status !== 'found') {
    const misnamed = located.status === 'missing' && (await locate(folder, 'environment.yml')).status === 'found';
    throw new InputError(`${located.cause}${misnamed ? '; rename environment.yml' : ''}`, { file });
  }
  return { folder, path: located.path, ...(await readLocatedYaml(file, EnvironmentFile)) };
}

async function readDeployable(folder: string, options: ComposeOptions): Promise<ComposeProject> {
  const project = await readComposeProject(folder, options);
  const [first, ...others] = [...project.refusals, ...project.missingFiles];
  if (!first) return project;
  const more = others.map(findingText);
  throw new InputError([`${first.key}: ${first.reason}`, ...more].join('\n'), first.position);
}

async function findFile({ folder, tree }: Source, key: KeyPath, path: string): Promise<FoundPath> {
  const located = await locate(folder, path);
  if (located.status !== 'found') throw errorAt(tree, key, `${path} ${located.cause}`);
  if (!located.stats.isFile()) throw errorAt(tree, key, `${path} is ${kindOf(located.stats)}, not a file`);
  return located;
}

/** Stored as plain UTF-8 with LF line ends, since a CR or a byte-order mark breaks a `#!` line. */
async function storeScript({ folder, tree }: Source, { path }: FoundPath, blobs: Pick<Blobs, 'put'>): Promise<string> {
  const text = await readTextFile(join(folder, path));
  if (text.trim() === '') throw errorAt(tree, ['witness', 'script'], `${path} is empty`);
  return blobs.put(Buffer.from(text));
}

async function storeMaterials(source: Source, blobs: Pick<Blobs, 'put'>): Promise<object[]> {
  const stored: { path: string; blob: string }[] = [];
  let bytes = 0;
  for (const [i, entry] of source.data.materials.entries()) {
    const key = ['materials', i];
    const material = typeof entry === 'string' ? { path: entry } : entry;
    if (stored.some(({ path }) => path === material.path))
      throw errorAt(source.tree, key, `${material.path} is listed twice`);
    const { path, stats } = await findFile(source, key, material.path);
    bytes += stats.size;
    if (bytes > MAX_MATERIAL_BYTES) {
      throw errorAt(
        source.tree,
        key,
        `${material.path} takes the materials past the limit of ${MAX_MATERIAL_BYTES / MIB} MiB`,
      );
    }
    stored.push({
      ...material,
      blob: await blobs.put(await readRegularFile(join(source.folder, path), MAX_MATERIAL_BYTES)),
    });
  }
  return stored;
}
