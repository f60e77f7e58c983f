import { InputError } from '../domain/errors.js';
import type { ImageSource } from '../domain/locked-image.js';
import { fetchImage } from './fetch-image.js';
import type { ImageCache } from './image-cache.js';
import { buildAdvice } from './recipe.js';

export interface WantedImage {
  name: string;
  /** The archive that an environment lists for it. */
  archive?: string | undefined;
  /** How to make it. Such an image is never looked for in a registry, where its name could be anyone's. */
  build?: string | undefined;
  /** Every workspace has the bundled defences, and few use them, so their images are pulled only by name. */
  byNameOnly?: boolean | undefined;
}

export interface PullOptions {
  /** Looks again for what the name stands for now, and locks that. */
  update?: boolean | undefined;
  /** The only source to try. */
  from?: ImageSource | undefined;
}

export type Pulled = { name: string } & (
  | { digest: string; source: ImageSource | 'archive' | 'cache' }
  | { failure: string }
);

/** Brings an image into the cache and locks it. This is the only step that reaches a registry or an engine. */
export function pullImage(wanted: WantedImage, images: ImageCache, options: PullOptions = {}): Promise<Pulled> {
  const build = buildAdvice(wanted.name) ?? wanted.build;
  return pullOne({ ...wanted, build }, images, options).catch((error: unknown): Pulled => {
    if (!(error instanceof InputError)) throw error;
    return { name: wanted.name, failure: [error.message, build].filter(Boolean).join('\n') };
  });
}

async function pullOne(
  { name, archive, build }: WantedImage,
  images: ImageCache,
  options: PullOptions,
): Promise<Pulled> {
  if (archive) return { name, digest: await images.addArchive(archive), source: 'archive' };
  const locked = options.update ? undefined : await images.find(name);
  if (locked && images.has(locked.digest)) return { name, digest: await images.resolve(name), source: 'cache' };

  // An engine's copy spares a download, but may be as old as the lock that an update is meant to replace.
  const order: ImageSource[] = options.update ? ['registry', 'docker', 'podman'] : ['docker', 'podman', 'registry'];
  const sources = (options.from ? [options.from] : order).filter((source) => !build || source !== 'registry');
  if (sources.length === 0) throw new InputError('it is built here, so it is not looked for in a registry');
  const image = await fetchImage(name, images, { sources, locked });
  await images.lock(image);
  return { name, digest: image.digest, source: image.source };
}
