import { z } from 'zod';
import { Name, RecordId, Sha256 } from '../../domain/names.js';
import { PackFacts } from '../../domain/pack.js';
import { Image } from '../../images/image.js';
import { sizeText } from '../../images/image-limits.js';
import { ImageFile } from '../../images/transfer.js';
import { MIB } from '../../input/regular-file.js';
import { MAX_MOUNTED_BYTES } from '../../input/tree-copier.js';

const GIB = 1024 * MIB;

export const PACK_LIMITS = {
  /** The file, and also all that it adds, with a layer counted once for each image that has it. */
  bytes: 64 * GIB,
  manifestBytes: 64 * MIB,
  files: 200_000,
  ranges: 20_000,
  images: 1000,
  /** One record, and all of them, since they are checked together in memory. */
  recordBytes: 16 * MIB,
  allRecordBytes: 256 * MIB,
  baseImageBytes: 256 * MIB,
  /** The most that a plain tar header can state. */
  imageFileBytes: 8 * GIB - 1,
};

export type RecordKind = 'atoms' | 'candidates' | 'certificates';

export const recordPath = (kind: RecordKind, id: string): string => `${kind}/${id}.json`;
export const blobPath = (digest: string): string => `blobs/${digest}`;
/** By content, so that images share their layers. */
export const imagePath = (digest: string): string => `images/${digest}`;

const isRecord = (path: string): boolean => path.endsWith('.json');

const Member = z.strictObject({
  path: z
    .string()
    .regex(
      /^((atoms|candidates|certificates)\/[a-z0-9][a-z0-9-]{0,79}\.json|(blobs|images)\/[0-9a-f]{64})$/,
      'is no path that a pack can hold',
    ),
  size: z.int().min(0),
  sha256: Sha256,
});
export type Member = z.infer<typeof Member>;

const PackedImage = z.strictObject({
  image: Image,
  files: z.array(z.strictObject({ path: ImageFile, sha256: Sha256 })).max(1000),
});
export type PackedImage = z.infer<typeof PackedImage>;

const atMost = <T extends z.ZodType>(item: T, limit: number): z.ZodArray<T> =>
  z.array(item).max(limit, `are more than the limit of ${limit.toLocaleString('en')}`);

export const Manifest = PackFacts.extend({
  name: Name,
  platform: z.string().max(64),
  ranges: atMost(RecordId, PACK_LIMITS.ranges).min(1),
  images: atMost(PackedImage, PACK_LIMITS.images),
  /** In the archive's order. */
  files: atMost(Member, PACK_LIMITS.files),
});
export type Manifest = z.infer<typeof Manifest>;

function limitOf(path: string, { images }: Manifest): number {
  if (isRecord(path)) return PACK_LIMITS.recordBytes;
  if (path.startsWith('blobs/')) return MAX_MOUNTED_BYTES;
  const isBase = images.some(({ image }) => image.form === 'tar' && imagePath(image.digest) === path);
  return isBase ? PACK_LIMITS.baseImageBytes : PACK_LIMITS.imageFileBytes;
}

/** Judges the manifest's own figures, so it can run before anything else is read. */
export function manifestProblem(manifest: Manifest): string | undefined {
  const sizes = new Map<string, number>();
  let [bytes, recordBytes] = [0, 0];
  for (const { path, size, sha256 } of manifest.files) {
    if (sizes.has(path)) return `${path} is listed twice`;
    if (!isRecord(path) && !path.endsWith(sha256)) return `${path} does not match its digest`;
    const limit = limitOf(path, manifest);
    if (size > limit) return `${path} is larger than the limit of ${sizeText(limit)}`;
    sizes.set(path, size);
    if (isRecord(path)) recordBytes += size;
    if (!path.startsWith('images/')) bytes += size;
  }
  for (const { image, files } of manifest.images) {
    for (const { sha256 } of files) {
      const size = sizes.get(imagePath(sha256));
      if (size === undefined) return `the image ${image.digest.slice(0, 12)} lacks ${imagePath(sha256)}`;
      bytes += size;
    }
  }
  if (recordBytes > PACK_LIMITS.allRecordBytes)
    return `its records are larger than the limit of ${sizeText(PACK_LIMITS.allRecordBytes)}`;
  return bytes > PACK_LIMITS.bytes ? `it holds more than the limit of ${sizeText(PACK_LIMITS.bytes)}` : undefined;
}

export const packIdOf = ({ name }: Manifest, digest: string): string => `${name}-${digest.slice(0, 12)}`;
