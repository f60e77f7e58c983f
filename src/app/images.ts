import { InputError } from '../domain/errors.js';
import { isImageName } from '../domain/locked-image.js';
import { BASE_IMAGE } from '../domain/service.js';
import { imagesToPull, missingImages } from '../factory/wanted-images.js';
import { buildDebianImage } from '../images/debian-image.js';
import type { ImageCache } from '../images/image-cache.js';
import { type CachedImage, takeInventory } from '../images/inventory.js';
import { type PruneOptions, type Pruning, pruneImages as prune } from '../images/prune.js';
import { type Pulled, type PullOptions, pullImage } from '../images/pull.js';
import {
  bundledRecipes,
  imageOfRecipe,
  type Recipe,
  readRecipe,
  recipeOfImage,
  withPackages,
} from '../images/recipe.js';
import { localPool } from '../jobs/local-pool.js';
import { WorkspaceImages } from '../workspace/image-locks.js';
import { Workspace } from '../workspace/workspace.js';
import { jobKinds } from './job-kinds.js';
import { openImageCache } from './machine.js';
import type { Session } from './session.js';

export { sizeText } from '../images/image-limits.js';

/** The cache belongs to the user, so these verbs work outside a workspace too. */
async function openImages(
  session: Session,
): Promise<{ images: ImageCache; workspace?: Workspace; locks?: WorkspaceImages }> {
  const workspace = Workspace.find(session.folder);
  const images = await openImageCache(session.surroundings.env);
  if (!workspace) return { images };
  const locks = new WorkspaceImages(session.workspace);
  return { images: images.serve(locks), workspace, locks };
}

export async function addImage(
  session: Session,
  archive: string,
  name: string,
): Promise<{ name: string; digest: string }> {
  if (!/^\S+$/.test(name) || name === BASE_IMAGE) throw new InputError(`"${name}" cannot be the name of an image`);
  const { images } = await openImages(session);
  const digest = await images.addArchive(archive);
  await images.lock({ name, digest });
  return { name, digest };
}

export interface BuildRequest {
  /** Without one, the bundled images that the workspace lacks. */
  name?: string | undefined;
  packages?: string[] | undefined;
  update?: boolean | undefined;
  signal: AbortSignal;
}

type Order = { names: [string, ...string[]]; recipe: Recipe };

/** A bundled recipe's image gets its full name, and also the short one if that was given. */
async function orderOf(name: string, packages: readonly string[]): Promise<Order> {
  if (!isImageName(name) || name === BASE_IMAGE) throw new InputError(`"${name}" cannot be the name of an image`);
  const bundled = recipeOfImage(name) ?? recipeOfImage(imageOfRecipe(name));
  if (bundled) {
    const recipe = withPackages(await readRecipe(bundled), packages);
    return { names: [imageOfRecipe(bundled), name], recipe };
  }
  if (packages.length === 0)
    throw new InputError(`give --packages for "${name}", or name a bundled image: ${bundledRecipes().join(', ')}`);
  return { names: [name], recipe: withPackages({ packages: [] }, packages) };
}

type Built = { name: string; digest: string; built: boolean };
type BuildSettings = Pick<BuildRequest, 'update' | 'signal'>;

async function carryOut(session: Session, { names, recipe }: Order, settings: BuildSettings): Promise<Built> {
  const { images } = await openImages(session);
  const [name] = names;
  let built = false;
  const onStart = (): void => {
    built = true;
    session.note(`Building ${name} from Debian's packages. This takes a minute or two.`);
  };
  const digest = await buildDebianImage(recipe, images, { ...settings, onStart });
  for (const one of new Set(names)) await images.lock({ name: one, digest });
  return { name, digest, built };
}

/** A bundled image that the workspace has is left as it is, even if packages were added to it. */
export async function buildMissingImages(session: Session, names: string[], settings: BuildSettings): Promise<Built[]> {
  const { images } = await openImages(session);
  const results: Built[] = [];
  for (const name of names) {
    const held = settings.update ? undefined : await images.find(name);
    if (held && images.has(held.digest)) results.push({ name, digest: await images.resolve(name), built: false });
    else results.push(await carryOut(session, await orderOf(name, []), settings));
  }
  return results;
}

export async function buildImages(session: Session, request: BuildRequest): Promise<Built[]> {
  const { name, packages = [], ...settings } = request;
  if (name !== undefined) return [await carryOut(session, await orderOf(name, packages), settings)];
  if (packages.length > 0) throw new InputError('name the image that --packages is for');
  return buildMissingImages(session, bundledRecipes().map(imageOfRecipe), settings);
}

export async function listImages(session: Session): Promise<{ images: CachedImage[]; missing: string[] }> {
  const { images, workspace, locks } = await openImages(session);
  return {
    images: await takeInventory(images, locks),
    missing: workspace ? await missingImages(workspace, images) : [],
  };
}

export async function pruneImages(session: Session, request: Omit<PruneOptions, 'here'>): Promise<Pruning> {
  const { images, locks } = await openImages(session);
  return prune(images, { ...request, here: locks });
}

export async function pullImages(
  session: Session,
  request: PullOptions & {
    names: string[];
    environments: string[];
    jobs: number;
    signal: AbortSignal;
    drain?: AbortSignal;
  },
): Promise<{ results: Pulled[]; problems: string[] }> {
  if (request.environments.length > 0 && request.names.length > 0)
    throw new InputError('name images or give --env, but not both');
  const { images, workspace } = await openImages(session);
  const { wanted, problems } = await imagesToPull(workspace, request);
  const results = await localPool(jobKinds, request.jobs, request.signal, request.drain).runAll(wanted, {
    title: 'Pulling',
    progress: session.surroundings.progress,
    nameOf: ({ name }) => name,
    each: (one) => pullImage(one, images, request),
    lineOf: (one) => `${one.name}: ${'failure' in one ? 'failed' : `${one.digest.slice(0, 12)} (${one.source})`}`,
  });
  return { results, problems };
}
