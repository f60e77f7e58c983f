// A pack is a plain tar file: the manifest, its digest, and then the files that it lists. The manifest decides every byte
// of that, headers and padding too. So a reader compares the file with what it expects, and takes no name from a header.
import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { InputError } from '../../domain/errors.js';
import { sha256 } from '../../hashing/content-id.js';
import { sizeText } from '../../images/image-limits.js';
import { blame, kindOf, MIB } from '../../input/regular-file.js';
import { parseStored } from '../../workspace/stored-json.js';
import { Manifest, type Member, manifestProblem, PACK_LIMITS } from './manifest.js';

const BLOCK = 512;
const PIECE_BYTES = 4 * MIB;
const END = Buffer.alloc(2 * BLOCK);
const MANIFEST = 'manifest.json';
const SIZE_AT = 124;

/** In the ustar format. */
function headerOf({ path, size }: Pick<Member, 'path' | 'size'>): Buffer {
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, digits: number): string => `${value.toString(8).padStart(digits, '0')}\0`;
  const [mode, owner, time, checksum] = [octal(0o600, 7), octal(0, 7), octal(0, 11), ' '.repeat(8)];
  header.write(path);
  header.write(`${mode}${owner}${owner}${octal(size, 11)}${time}${checksum}0`, 100);
  header.write('ustar\u000000', 257);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(octal(sum, 6), 148);
  return header;
}

const paddingOf = (size: number): Buffer => Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
const whole = (path: string, content: Buffer): Buffer =>
  Buffer.concat([headerOf({ path, size: content.length }), content, paddingOf(content.length)]);

/** The manifest, and its digest as `sha256sum` writes one. */
export const openingOf = (manifest: Buffer): Buffer =>
  Buffer.concat([
    whole(MANIFEST, manifest),
    whole('manifest.sha256', Buffer.from(`${sha256(manifest)}  ${MANIFEST}\n`)),
  ]);

export type Content = () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export async function* packBytes(
  manifest: Buffer,
  files: readonly (Member & { content: Content })[],
): AsyncGenerator<Uint8Array> {
  yield openingOf(manifest);
  for (const file of files) {
    yield headerOf(file);
    yield* file.content();
    yield paddingOf(file.size);
  }
  yield END;
}

/** A pack whose every byte has been checked. */
export class PackFile implements AsyncDisposable {
  readonly file: string;
  readonly manifest: Manifest;
  /** The manifest's, which stands for the whole file. */
  readonly digest: string;
  readonly #handle: FileHandle;
  readonly #members = new Map<string, Member & { start: number }>();

  private constructor(file: string, handle: FileHandle, text: Buffer) {
    this.file = file;
    this.#handle = handle;
    this.digest = sha256(text);
    this.manifest = parseStored(text.toString(), Manifest, { file: `${file}: ${MANIFEST}` });
    const problem = manifestProblem(this.manifest);
    if (problem) this.refuse(problem);
  }

  static async open(file: string, signal?: AbortSignal): Promise<PackFile> {
    const stats = await stat(file).catch(blame(file));
    if (!stats.isFile()) throw new InputError(`is ${kindOf(stats)}, not a file`, { file });
    if (stats.size > PACK_LIMITS.bytes)
      throw new InputError(`is larger than the limit of ${sizeText(PACK_LIMITS.bytes)}`, { file });
    const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK).catch(blame(file));
    try {
      const { text, end } = await readManifest(handle, file);
      const pack = new PackFile(file, handle, text);
      await pack.#checkFrom(end, signal);
      return pack;
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  refuse(problem: string): never {
    throw new InputError(`${problem}. Nothing was added.`, { file: this.file });
  }

  sizeOf(path: string): number {
    return this.#member(path).size;
  }

  /** Checked again, since the file may have changed after it was opened. */
  async read(path: string): Promise<Buffer> {
    const member = this.#member(path);
    const content = await bytesAt(this.#handle, member.start, member.size);
    return sha256(content) === member.sha256 ? content : this.refuse(`${path} does not match its digest`);
  }

  /** The caller checks what these add up to. */
  piece(path: string, offset: number): Promise<Buffer> {
    const { start, size } = this.#member(path);
    return bytesAt(this.#handle, start + offset, Math.min(PIECE_BYTES, size - offset));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#handle.close();
  }

  #member(path: string): Member & { start: number } {
    return this.#members.get(path) ?? this.refuse(`it lacks ${path}`);
  }

  async #checkFrom(first: number, signal?: AbortSignal): Promise<void> {
    let position = first;
    const take = async (length: number, place: string): Promise<Buffer> => {
      signal?.throwIfAborted();
      const bytes = await bytesAt(this.#handle, position, length);
      position += length;
      return bytes.length === length ? bytes : this.refuse(`it is cut short in ${place}`);
    };
    const expect = async (wanted: Buffer, place: string): Promise<void> => {
      if (!wanted.equals(await take(wanted.length, place))) this.refuse(`${place} has been changed`);
    };
    for (const member of this.manifest.files) {
      const { path, size } = member;
      await expect(headerOf(member), `the header of ${path}`);
      this.#members.set(path, { ...member, start: position });
      const hash = createHash('sha256');
      for (let left = size; left > 0; left -= PIECE_BYTES) hash.update(await take(Math.min(left, PIECE_BYTES), path));
      if (hash.digest('hex') !== member.sha256) this.refuse(`${path} does not match its digest`);
      await expect(paddingOf(size), `the padding after ${path}`);
    }
    await expect(END, 'the end of the archive');
    if ((await bytesAt(this.#handle, position, 1)).length > 0) this.refuse('it goes on after the end of the archive');
  }
}

/** Fewer at the end of the file. */
async function bytesAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

async function readManifest(handle: FileHandle, file: string): Promise<{ text: Buffer; end: number }> {
  const header = await bytesAt(handle, 0, BLOCK);
  const size = Number.parseInt(header.toString('latin1', SIZE_AT, SIZE_AT + 11), 8);
  if (!(size >= 0 && header.equals(headerOf({ path: MANIFEST, size }))))
    throw new InputError(
      `is not a pack, or the header of ${MANIFEST} has been changed. A pack that was compressed must be decompressed first.`,
      { file },
    );
  if (size > PACK_LIMITS.manifestBytes)
    throw new InputError(`${MANIFEST} is larger than the limit of ${sizeText(PACK_LIMITS.manifestBytes)}`, { file });
  const text = await bytesAt(handle, BLOCK, size);
  const opening = openingOf(text);
  if (!opening.equals(await bytesAt(handle, 0, opening.length)))
    throw new InputError(`${MANIFEST} does not match manifest.sha256. Nothing was added.`, { file });
  return { text, end: opening.length };
}
