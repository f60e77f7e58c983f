import { closeSync, constants, fdatasyncSync, ftruncateSync, mkdirSync, openSync, rmSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { orUndefined } from '../domain/errors.js';
import { FORMAT_VERSION, FormatVersion } from '../domain/names.js';
import { contentId } from '../hashing/content-id.js';
import { naming } from '../input/write-fault.js';
import { codeOf, OWNER_ONLY } from './atomic-file.js';
import { type OnDamage, passingOver } from './damage.js';
import { whileLocked } from './folder-lock.js';
import { namesIn } from './record-folder.js';
import { storedText } from './stored-file.js';
import { parseStored } from './stored-json.js';

/** Set aside for each job under way. An entry takes a few KiB, and a job writes at most four. */
const ROOM_BYTES = 256 * 1024;

const RefusalEntry = z.strictObject({
  formatVersion: FormatVersion,
  /** The kind of job. */
  kind: z.string(),
  model: z.string(),
  about: z.string(),
  /** The job's result as it then stood. */
  result: z.unknown(),
  /** It came from a worker, and no trajectory has followed. */
  lacksTrajectory: z.literal(true).optional(),
});
export type RefusalEntry = z.infer<typeof RefusalEntry>;
export type RefusalKey = Pick<RefusalEntry, 'kind' | 'model' | 'about'>;

/** Room on the disk for one job's refusal. Disposing of it gives back what was not used. */
export interface RefusalRoom extends Disposable {
  /** The entry is on the disk when this returns. */
  write(entry: Pick<RefusalEntry, 'result' | 'lacksTrajectory'>): void;
}

export const refusalIdOf = ({ kind, model, about }: RefusalKey): string => contentId(kind, { model, about });

/** What follows the last line's end is room, or a line that a kill cut short. */
function wholeLinesIn(file: string): string {
  try {
    const text = storedText(file);
    return text.slice(0, text.lastIndexOf('\n') + 1);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    throw error;
  }
}

function lastEntryIn(file: string): RefusalEntry | undefined {
  const lines = wholeLinesIn(file).split('\n').slice(0, -1);
  const last = lines.at(-1);
  return last === undefined ? undefined : parseStored(last, RefusalEntry, { file, line: lines.length });
}

function writeAt(fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/**
 * What each model has refused, one file for each. An entry is written the moment a refusal arrives, into room that was
 * set aside before the model was asked, so that neither a full disk nor a kill loses it. No command removes one.
 */
export class RefusalLedger {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  pathOf(key: RefusalKey): string {
    return join(this.#folder, `${refusalIdOf(key)}.jsonl`);
  }

  find(key: RefusalKey): RefusalEntry | undefined {
    return lastEntryIn(this.pathOf(key));
  }

  /** With `onDamage`, a damaged one is passed over. */
  ofKind(kind: string, onDamage?: OnDamage): RefusalEntry[] {
    return namesIn(this.#folder)
      .filter((name) => name.startsWith(`${kind}-`) && name.endsWith('.jsonl'))
      .flatMap((name) => {
        try {
          return lastEntryIn(join(this.#folder, name)) ?? [];
        } catch (error) {
          if (!onDamage) throw error;
          return passingOver((damage) => onDamage(damage, name))(error) ?? [];
        }
      });
  }

  /** Records a refusal that was met elsewhere, unless the key has one. It waits for any job that is asking about the key. */
  async add(key: RefusalKey, entry: Parameters<RefusalRoom['write']>[0]): Promise<void> {
    if (this.find(key)) return;
    await whileLocked({ folder: dirname(this.#folder), name: refusalIdOf(key) }, async () => {
      using room = this.setAside(key);
      if (!this.find(key)) room.write(entry);
    });
  }

  /** Throws if the disk lacks the room. Only one command at a time may hold a key's. */
  setAside(key: RefusalKey): RefusalRoom {
    const file = this.pathOf(key);
    let usedBytes = Buffer.byteLength(wholeLinesIn(file));
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const fd = openSync(file, constants.O_WRONLY | constants.O_CREAT, OWNER_ONLY);
    const giveBack = (): void => {
      if (usedBytes === 0) rmSync(file, { force: true });
      else orUndefined(() => ftruncateSync(fd, usedBytes));
      closeSync(fd);
    };
    try {
      if (usedBytes === 0) writeAt(fd, Buffer.alloc(ROOM_BYTES, ' '), 0);
    } catch (error) {
      giveBack();
      throw naming(file, error);
    }
    return {
      write(entry) {
        const line = Buffer.from(`${JSON.stringify({ formatVersion: FORMAT_VERSION, ...key, ...entry })}\n`);
        writeAt(fd, line, usedBytes);
        usedBytes += line.length;
        fdatasyncSync(fd);
      },
      [Symbol.dispose]: giveBack,
    };
  }
}
