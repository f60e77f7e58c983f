import { existsSync, readdirSync, type Stats } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { RecordId } from '../domain/names.js';
import { codeOf, createFile, replaceFile } from './atomic-file.js';
import { isDamage, type OnDamage, unlessDamaged } from './damage.js';
import { isUnchanged, stampOf } from './file-stamp.js';
import { whileLocked } from './folder-lock.js';
import { storedText } from './stored-file.js';
import { parseStored, UnreadableRecordError } from './stored-json.js';

const WRITES_AT_ONCE = 32;

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Undefined if there is no such file. */
export function readRecord<T>(file: string, schema: z.ZodType<T>, stats?: Stats): T | undefined {
  let text: string;
  try {
    text = storedText(file, stats);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw isDamage(error) && !(error instanceof UnreadableRecordError)
      ? new UnreadableRecordError(`this stored record cannot be read (${error.message})`, { file })
      : error;
  }
  return parseStored(text, schema, { file });
}

/** Records of one kind, one JSON file each. Reads are synchronous, which for small files is several times quicker. */
export class RecordFolder<T extends { id: string }> {
  readonly folder: string;
  readonly #schema: z.ZodType<T>;
  readonly #options: { mode: number; durable?: boolean };

  /** `durable: false` skips the wait for the disk, for records that are cheap to make again. */
  constructor(folder: string, schema: z.ZodType<T>, options: { mode?: number; durable?: boolean } = {}) {
    this.folder = folder;
    this.#schema = schema;
    this.#options = { mode: 0o644, ...options };
  }

  ids(): string[] {
    return namesIn(this.folder)
      .filter((name) => name.endsWith('.json'))
      .map((name) => name.slice(0, -5))
      .filter((id) => RecordId.safeParse(id).success);
  }

  pathOf(id: string): string {
    return `${this.folder}/${id}.json`;
  }

  has(id: string): boolean {
    return RecordId.safeParse(id).success && existsSync(this.pathOf(id));
  }

  find(id: string): T | undefined {
    return this.has(id) ? readRecord(this.pathOf(id), this.#schema) : undefined;
  }

  get(id: string): T {
    const file = this.pathOf(RecordId.parse(id));
    const record = readRecord(file, this.#schema);
    if (!record) throw new InputError('this stored record is missing, and another refers to it', { file });
    return record;
  }

  /** Leaves out a record that another command removes meanwhile. A damaged one throws, unless there is `onDamage`. */
  *all(onDamage?: OnDamage): Generator<T> {
    for (const id of this.ids()) {
      const record = this.#read(id, onDamage);
      if (record) yield record;
    }
  }

  #read(id: string, onDamage: OnDamage | undefined): T | undefined {
    return unlessDamaged(id, () => readRecord(this.pathOf(id), this.#schema), onDamage);
  }

  /** Each call of the result gives the records that are new or changed since the last, whichever command wrote them. */
  follow(onDamage?: OnDamage): () => T[] {
    const stamps = new Map<string, string>();
    return () =>
      this.ids().flatMap((id) => {
        const stamp = stampOf(this.pathOf(id));
        const record = isUnchanged(stamps.get(id), stamp) ? undefined : this.#read(id, onDamage);
        stamps.set(id, stamp);
        return record ?? [];
      });
  }

  /** No other command on this machine is in `exclusively` on these records meanwhile. Keep the work short. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return whileLocked({ folder: dirname(this.folder), name: `${basename(this.folder)}/` }, work);
  }

  /** Replaces a record by what `change` makes of it, without losing another command's update. Returns what is stored. */
  update(id: string, change: (current: T | undefined) => T): Promise<T> {
    return this.exclusively(async () => {
      const current = this.find(id);
      const next = change(current);
      if (next !== current) await this.put(next);
      return next;
    });
  }

  put(record: T): Promise<void> {
    return replaceFile(this.pathOf(record.id), this.#text(record), this.#options);
  }

  /** Stores those that are not stored yet. After a failure it starts no more, and waits for those under way. */
  async putMissing(records: readonly T[]): Promise<void> {
    const missing = records.filter(({ id }) => !this.has(id));
    for (let first = 0; first < missing.length; first += WRITES_AT_ONCE) {
      const writes = missing.slice(first, first + WRITES_AT_ONCE).map(async (record) => this.put(record));
      for (const write of await Promise.allSettled(writes)) if (write.status === 'rejected') throw write.reason;
    }
  }

  /** Stores a record unless one with its id exists, even under a race. Returns whether it did. */
  commit(record: T): Promise<boolean> {
    return createFile(this.pathOf(record.id), this.#text(record), this.#options);
  }

  remove(id: string): Promise<void> {
    return rm(this.pathOf(RecordId.parse(id)), { force: true });
  }

  /** Checked on the way in, so that nothing is stored that could not be read back. */
  #text(record: T): string {
    return `${JSON.stringify(this.#schema.parse(record), null, 1)}\n`;
  }
}
