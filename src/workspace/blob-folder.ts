import { join } from 'node:path';
import type { Blobs } from '../domain/blobs.js';
import { InputError } from '../domain/errors.js';
import { Sha256 } from '../domain/names.js';
import { sha256 } from '../hashing/content-id.js';
import { readRegularFile } from '../input/regular-file.js';
import { MAX_MOUNTED_BYTES } from '../input/tree-copier.js';
import { OWNER_ONLY, replaceFile } from './atomic-file.js';
import { namesIn } from './record-folder.js';

/** Environments' files, witnesses and materials, by digest. */
export function blobFolder(folder: string): Blobs & { digests(): string[] } {
  const intact = async (digest: string): Promise<Uint8Array | undefined> => {
    const content = await readRegularFile(join(folder, digest), MAX_MOUNTED_BYTES).catch(() => undefined);
    return content && sha256(content) === digest ? content : undefined;
  };
  return {
    digests: () => namesIn(folder).filter((name) => Sha256.safeParse(name).success),
    async put(content) {
      const digest = sha256(content);
      if (!(await intact(digest))) await replaceFile(join(folder, digest), content, { mode: OWNER_ONLY });
      return digest;
    },
    async get(digest) {
      const content = await intact(digest);
      if (content) return content;
      throw new InputError('this stored file is missing or damaged. Run "rangefactory atomize" to store it again.', {
        file: join(folder, digest),
      });
    },
  };
}
