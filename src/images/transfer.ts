// Copies stored files and images from one place to another, by digest. What carries the bytes is the caller's affair.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { appendFile, mkdir, open, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Blobs } from '../domain/blobs.js';
import { InputError } from '../domain/errors.js';
import { Sha256 } from '../domain/names.js';
import { sha256 } from '../hashing/content-id.js';
import { Image } from './image.js';
import type { ImageCache } from './image-cache.js';
import { IMAGE_LIMITS } from './image-limits.js';
import { admitLayout, layersOf } from './oci-layout.js';

const PIECE_BYTES = 4 * 2 ** 20;
const BLOBS_AT_ONCE = 8;

export const ImageFile = z
  .string()
  .regex(/^(rootfs\.tar|layout\/(index\.json|oci-layout|blobs\/sha256\/[0-9a-f]{64}))$/);

const Listing = z.strictObject({
  image: Image,
  files: z
    .array(z.strictObject({ path: ImageFile, size: z.int().min(0) }))
    .refine((files) => files.reduce((sum, { size }) => sum + size, 0) <= IMAGE_LIMITS.storedBytes, 'is too large'),
});

/** For a stored file, for an image's list of files, or for a piece of one of those. */
export const Ask = z.discriminatedUnion('for', [
  z.strictObject({ for: z.literal('blob'), digest: Sha256 }),
  z.strictObject({ for: z.literal('listing'), digest: Sha256 }),
  z.strictObject({ for: z.literal('piece'), digest: Sha256, path: z.string(), offset: z.int().min(0) }),
]);
export type Ask = z.infer<typeof Ask>;

export type Source = (ask: Ask) => Promise<Buffer>;
export type Receive = (input: unknown, source: Source) => Promise<void>;

/** What came is not what was asked for. */
export class TransferError extends Error {
  override readonly name = 'TransferError';
}

/** The stored files and images that an input names. */
export function contentOf(input: unknown): { blobs: Set<string>; images: Set<string> } {
  const isDigest = (value: unknown): value is string => Sha256.safeParse(value).success;
  const blobs = new Set<string>();
  JSON.stringify(input, (key, value: unknown) => {
    if (key === 'blob' && isDigest(value)) blobs.add(value);
    return value;
  });
  const { images = {} } = input as { images?: object };
  return { blobs, images: new Set(Object.values(images).filter(isDigest)) };
}

/** The image then stays in the cache for as long as this process lives. */
export async function listImage(cache: ImageCache, digest: string): Promise<z.infer<typeof Listing>> {
  await cache.users.lease(digest);
  if (!cache.has(digest))
    throw new InputError(`the image ${digest.slice(0, 12)} is no longer in the cache. Run "rangefactory image pull".`);
  const folder = join(cache.folder, digest);
  const image = Image.parse(JSON.parse(await readFile(join(folder, 'image.json'), 'utf8')));
  const paths =
    image.form === 'tar'
      ? ['rootfs.tar']
      : (await readdir(join(folder, 'layout'), { recursive: true }))
          .map((path) => `layout/${path}`)
          .filter((path) => ImageFile.safeParse(path).success);
  const files = paths.map(async (path) => ({ path, size: (await stat(join(folder, path))).size }));
  return { image, files: await Promise.all(files) };
}

async function readPiece(cache: ImageCache, { digest, path, offset }: Ask & { for: 'piece' }): Promise<Buffer> {
  if (!ImageFile.safeParse(path).success) throw new InputError('an image has no such file');
  const file = await open(join(cache.folder, digest, path));
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(PIECE_BYTES), 0, PIECE_BYTES, offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** Gives out what `input` names, and nothing else. */
export function sourceOf(
  input: unknown,
  { blobs, images }: { blobs?: Pick<Blobs, 'get'>; images?: ImageCache },
): Source {
  return async (ask) => {
    const named = contentOf(input);
    if (ask.for === 'blob' && blobs && named.blobs.has(ask.digest)) return Buffer.from(await blobs.get(ask.digest));
    if (ask.for === 'blob' || !images || !named.images.has(ask.digest))
      throw new InputError('this job names no such content');
    if (ask.for === 'piece') return readPiece(images, ask);
    return Buffer.from(JSON.stringify(await listImage(images, ask.digest)));
  };
}

async function unzippedDigest(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), createGunzip(), async (content) => {
    for await (const chunk of content) hash.update(chunk);
  });
  return hash.digest('hex');
}

/** Nothing is added unless its content is what `digest` stands for. */
export async function receiveImage(cache: ImageCache, digest: string, source: Source): Promise<void> {
  await cache.users.lease(digest);
  if (cache.has(digest)) return;
  const mismatch = (): Error => new TransferError(`the image ${digest.slice(0, 12)} does not match its digest`);
  const { data: listing } = Listing.safeParse(JSON.parse((await source({ for: 'listing', digest })).toString()));
  if (listing?.image.digest !== digest) throw mismatch();
  const { image, files } = listing;
  const isTar = image.form === 'tar';
  if (files.length === 0 || files.some(({ path }) => (path === 'rootfs.tar') !== isTar)) throw mismatch();

  const fill = async (folder: string): Promise<Image> => {
    for (const { path, size } of files) {
      const file = join(folder, path);
      const hash = createHash('sha256');
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, '');
      for (let offset = 0; offset < size; ) {
        const piece = await source({ for: 'piece', digest, path, offset });
        offset += piece.length;
        if (piece.length === 0 || offset > size) throw mismatch();
        hash.update(piece);
        await appendFile(file, piece);
      }
      const expected = isTar ? digest : path.includes('/blobs/') && basename(path);
      if (expected && hash.digest('hex') !== expected) throw mismatch();
    }
    if (isTar) return image;
    // The digest is that of the configuration, which names each layer by its unzipped content.
    const admitted = await admitLayout(undefined, folder, IMAGE_LIMITS);
    if (admitted.digest !== digest) throw mismatch();
    const layers = await layersOf(folder);
    const unzipped: string[] = [];
    for (const file of layers.files) unzipped.push(`sha256:${await unzippedDigest(file)}`);
    if (unzipped.join() !== layers.diffIds.join()) throw mismatch();
    return admitted;
  };
  await cache.add(fill).catch((error: unknown) => {
    throw error instanceof InputError ? new TransferError(error.message) : error;
  });
}

async function receiveBlob(blobs: Blobs, digest: string, source: Source): Promise<void> {
  const content = await source({ for: 'blob', digest });
  if (sha256(content) !== digest) throw new TransferError(`the file ${digest.slice(0, 12)} does not match its digest`);
  await blobs.put(content);
}

/** Fetches into these stores what an input names. Each is fetched once, and kept only if it matches its digest. */
export function receiverFor(stores: { blobs: Blobs; images: ImageCache }): Receive {
  const fetches = new Map<string, Promise<void>>();
  // If another caller's fetch fails, this one tries its own source.
  const once = async (key: string, fetch: () => Promise<void>): Promise<void> => {
    const earlier = fetches.get(key);
    const fetched = earlier ? earlier.catch(fetch) : fetch();
    fetches.set(key, fetched);
    await fetched;
  };
  return async (input, source) => {
    const { blobs, images } = contentOf(input);
    const limit = pLimit(BLOBS_AT_ONCE);
    await Promise.all([...blobs].map((one) => limit(once, one, () => receiveBlob(stores.blobs, one, source))));
    for (const digest of images) await once(`image ${digest}`, () => receiveImage(stores.images, digest, source));
  };
}
