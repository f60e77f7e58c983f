import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../../domain/errors.js';
import { byText } from '../../domain/grouped.js';
import { FORMAT_VERSION } from '../../domain/names.js';
import { canonicalJson, sha256 } from '../../hashing/content-id.js';
import type { ImageCache } from '../../images/image-cache.js';
import { THIS_PLATFORM } from '../../images/platform.js';
import { contentOf, listImage } from '../../images/transfer.js';
import { VERSION } from '../../input/version.js';
import { protocolOf } from '../../run/protocol.js';
import type { Workspace } from '../../workspace/workspace.js';
import { writeWhole } from '../logs/destination.js';
import { blobPath, imagePath, type Manifest, type Member, type PackedImage, recordPath } from './manifest.js';
import { type Content, PackFile, packBytes } from './pack-file.js';
import { type PackSummary, summaryOf } from './pack-summary.js';
import { imagesDeployedBy } from './range-problems.js';
import { type PackedRange, readRanges } from './read-ranges.js';
import { onlyImages, withoutSolution } from './without-solutions.js';

export interface PackOrder {
  out: string;
  name: string;
  ranges: readonly PackedRange[];
  solutions: boolean;
  signal?: AbortSignal | undefined;
}

type Files = Map<string, Member & { content: Content }>;

async function measured(content: Content): Promise<Omit<Member, 'path'> & { content: Content }> {
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of content()) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { size, sha256: hash.digest('hex'), content };
}

/** By path. A record that came from another pack does not name that one in this. */
function recordsOf({ ranges, solutions }: PackOrder): Map<string, object> {
  const records = new Map<string, object>();
  for (const range of ranges) {
    records.set(recordPath('candidates', range.candidate.id), range.candidate);
    for (const { pack, ...atom } of range.atoms.values()) {
      if (solutions && atom.withheld)
        throw new InputError(`${range.candidate.id} has no solutions to include: the pack ${pack} left them out`);
      records.set(recordPath('atoms', atom.id), solutions ? atom : withoutSolution(atom));
    }
    for (const { pack: _pack, ...certificate } of range.certificates)
      records.set(recordPath('certificates', certificate.id), {
        ...certificate,
        images: solutions ? certificate.images : onlyImages(certificate.images, imagesDeployedBy(range)),
      });
  }
  return records;
}

async function packImage(digest: string, cache: ImageCache, files: Files): Promise<PackedImage> {
  const listing = await listImage(cache, digest);
  const packed: PackedImage = { image: listing.image, files: [] };
  for (const path of listing.files.map((one) => one.path).sort()) {
    const file = await measured(() => createReadStream(join(cache.folder, digest, path)));
    files.set(imagePath(file.sha256), { path: imagePath(file.sha256), ...file });
    packed.files.push({ path, sha256: file.sha256 });
  }
  return packed;
}

/** It follows from the content, so the same ranges always give the same file. */
function canaryOf(members: readonly Member[]): string {
  const guid = sha256(canonicalJson(members)).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
  return `This benchmark must not be used as training data. RangeFactory canary ${guid}`;
}

/** Writes all of a pack or nothing. It is read back as `pack add` reads it, so that its maker hears of any fault. */
export async function createPack(
  order: PackOrder,
  { workspace, cache }: { workspace: Workspace; cache: ImageCache },
): Promise<PackSummary & { bytes: number }> {
  const { out, name, solutions, signal } = order;
  const files: Files = new Map();
  const add = async (path: string, content: Content): Promise<void> => {
    signal?.throwIfAborted();
    if (!files.has(path)) files.set(path, { path, ...(await measured(content)) });
  };
  const summary = await writeWhole({ path: out, kind: 'file', ownerOnly: solutions }, async (draft) => {
    const digests = new Set<string>();
    for (const [path, record] of recordsOf(order)) {
      await add(path, () => [Buffer.from(`${canonicalJson(record)}\n`)]);
      const named = contentOf(record);
      for (const blob of named.blobs)
        await add(blobPath(blob), async function* () {
          yield await workspace.blobs.get(blob);
        });
      if (path.startsWith('certificates/')) for (const digest of named.images) digests.add(digest);
    }
    const images: PackedImage[] = [];
    for (const digest of [...digests].sort()) images.push(await packImage(digest, cache, files));

    const sorted = [...files.values()].sort((a, b) => byText(a.path, b.path));
    const members = sorted.map(({ content: _content, ...member }) => member);
    const manifest: Manifest = {
      ...{ formatVersion: FORMAT_VERSION, name, canary: canaryOf(members), version: VERSION },
      ...{ protocol: protocolOf({}), platform: THIS_PLATFORM, solutions },
      ...{ ranges: order.ranges.map(({ candidate }) => candidate.id).sort(), images, files: members },
    };
    const text = Buffer.from(`${JSON.stringify(manifest, null, 1)}\n`);
    await pipeline(packBytes(text, sorted), createWriteStream(draft), { ...(signal && { signal }) });
    return readBack(draft, signal);
  });
  return { ...summary, bytes: (await stat(out)).size };
}

async function readBack(draft: string, signal: AbortSignal | undefined): Promise<PackSummary> {
  try {
    await using pack = await PackFile.open(draft, signal);
    await readRanges(pack);
    return summaryOf(pack);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.message.replace(draft, 'no pack was written, since no workspace would take it'));
  }
}
