import { extract } from 'tar-stream';
import { canonicalJson } from '../hashing/content-id.js';
import { isConfined } from '../input/mount-rules.js';
import { type ArchiveEntry, tarOf } from './archive.js';
import { baseConfigOf } from './base-image.js';
import type { ImageConfig } from './image.js';

export const MAX_ENTRIES = 5000;
/** Such a name fits a plain tar header, which every reader takes in the same way. */
const PLAIN_NAME = /^[!-~]{1,100}$/;

/** Undefined if it holds anything but plainly named files, folders and symbolic links. */
async function entriesOf(archive: Buffer): Promise<ArchiveEntry[] | undefined> {
  const entries: ArchiveEntry[] = [];
  const reader = extract();
  reader.end(archive);
  for await (const entry of reader) {
    const { name: path, type, mode, uid: owner, linkname: target } = entry.header;
    if (entries.length >= MAX_ENTRIES || !path.split('/').every((part) => PLAIN_NAME.test(part))) return undefined;
    if (entry.header.pax || (type !== 'file' && entry.header.size)) return undefined;
    const chunks: Buffer[] = [];
    for await (const chunk of entry) chunks.push(chunk as Buffer);
    if (type === 'file') entries.push({ kind: 'file', path, mode, owner, content: Buffer.concat(chunks) });
    else if (type === 'directory') entries.push({ kind: 'folder', path, mode, owner });
    else if (type === 'symlink' && target) entries.push({ kind: 'link', path, mode, owner, target });
    else return undefined;
  }
  return entries;
}

/**
 * Why another machine's base image cannot be taken, if so. It is unpacked by plain `tar`, so it must be, byte for byte,
 * what we would write for its entries. Its digest does not cover its settings, so those must follow from its files.
 */
export async function baseImageProblem(archive: Buffer, config: ImageConfig): Promise<string | undefined> {
  const entries = await entriesOf(archive).catch(() => undefined);
  if (!entries || !archive.equals(await tarOf(entries))) return 'it is not an archive that RangeFactory writes';
  if (!isConfined(entries)) return 'its files lead out of their folder';
  if (canonicalJson(config) !== canonicalJson(baseConfigOf(entries))) return "its settings are not a base image's";
  return undefined;
}
