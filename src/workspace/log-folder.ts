import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { FailureLogs } from '../domain/failure-logs.js';
import { sha256 } from '../hashing/content-id.js';
import { OWNER_ONLY, replaceFile } from './atomic-file.js';

/** A file is named by its content, so a failure that repeats adds nothing. */
export function logFolder(folder: string): FailureLogs {
  return {
    async keep(name, text) {
      const file = `${name.replace(/[^\w.-]/g, '_')}-${sha256(text).slice(0, 12)}.log`;
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await replaceFile(join(folder, file), text, { mode: OWNER_ONLY, durable: false });
      return `${basename(folder)}/${file}`;
    },
  };
}
