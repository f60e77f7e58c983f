import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  readSync,
  type Stats,
  statSync,
  writeSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { orUndefined } from '../domain/errors.js';
import { FORMAT_VERSION, FormatVersion, RecordId } from '../domain/names.js';
import { Hold, Play } from '../domain/spending.js';
import { contentId } from '../hashing/content-id.js';
import { naming } from '../input/write-fault.js';
import { replaceFile } from './atomic-file.js';
import { isDamage, type OnDamage } from './damage.js';
import { isAbandoned, ownedName } from './owner-tag.js';
import { namesIn } from './record-folder.js';
import { SpendingTally } from './spending-tally.js';
import { parseStored } from './stored-json.js';

const TOUCH_MS = 10_000;
/** A command in another container cannot be looked for, so its holds lapse once it stops touching its file. */
const HOLDS_LAPSE_MS = 6 * TOUCH_MS;
const MODE = 0o644;

/** A command ended because of its cap. */
const Cut = z.strictObject({ at: z.iso.datetime(), capUsd: z.number() });
export type Cut = z.infer<typeof Cut>;

const Line = z.strictObject({
  formatVersion: FormatVersion,
  play: Play.optional(),
  hold: Hold.optional(),
  released: RecordId.optional(),
  cut: Cut.optional(),
});
type Entry = Omit<z.infer<typeof Line>, 'formatVersion'>;

const lineOf = (entry: Entry): string => `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...entry })}\n`;

/** How far another command's file has been read. */
interface Reading {
  inode: number;
  bytes: number;
  lines: number;
  touchedMs: number;
  holds: Map<string, Hold>;
}

/**
 * One account's spending. Each command appends to a file of its own, and reads the others'. A line gives a play's running
 * total, so one that is read twice, or written by two commands, counts once.
 */
export class AccountBook extends SpendingTally implements AsyncDisposable {
  /** The last time that a cap ended a command. */
  cut: Cut | undefined;
  readonly #folder: string;
  readonly #name = `${ownedName()}.jsonl`;
  readonly #onDamage: OnDamage | undefined;
  readonly #others = new Map<string, Reading>();
  readonly #holds = new Map<string, Hold>();
  /** The last word on each play, which is all that the file keeps once the command ends. */
  readonly #written = new Map<string, Entry>();
  #file: { fd: number; bytes: number; toucher: NodeJS.Timeout } | undefined;
  #unwritten = '';

  constructor(folder: string, onDamage?: OnDamage) {
    super();
    this.#folder = folder;
    this.#onDamage = onDamage;
    this.refresh();
  }

  /** Takes in what other commands have written. */
  refresh(): void {
    for (const name of namesIn(this.#folder)) {
      if (name === this.#name || !name.endsWith('.jsonl')) continue;
      const stats = statSync(join(this.#folder, name), { throwIfNoEntry: false });
      if (stats?.isFile()) this.#read(name, stats);
    }
  }

  /** The jobs under way, in this command and in others. */
  holds(): Hold[] {
    const live = [...this.#others].filter(
      ([name, { holds, touchedMs }]) =>
        holds.size > 0 && Date.now() - touchedMs < HOLDS_LAPSE_MS && !isAbandoned(name.replace('.jsonl', '')),
    );
    return [...new Map([...live.flatMap(([, { holds }]) => [...holds]), ...this.#holds]).values()];
  }

  /** It counts at once. If the disk is full this throws, and the entry is written with the next one. */
  record(entry: Entry): void {
    if (!this.#take(entry, this.#holds)) return;
    if (entry.play || entry.cut) this.#written.set(entry.play?.id ?? '', entry);
    this.#unwritten += lineOf(entry);
    const path = join(this.#folder, this.#name);
    try {
      this.#file ??= this.#create(path);
      const { fd, bytes } = this.#file;
      const text = Buffer.from(this.#unwritten);
      for (let done = 0; done < text.length; ) done += writeSync(fd, text, done, text.length - done, bytes + done);
      this.#file.bytes += text.length;
      this.#unwritten = '';
    } catch (error) {
      throw naming(path, error);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#file) return;
    const { fd, toucher } = this.#file;
    this.#file = undefined;
    clearInterval(toucher);
    // If there is no room for the shorter file, the longer one says the same.
    await replaceFile(join(this.#folder, this.#name), [...this.#written.values()].map(lineOf).join(''), {
      mode: MODE,
    }).catch(() => orUndefined(() => fdatasyncSync(fd)));
    closeSync(fd);
  }

  #create(path: string): { fd: number; bytes: number; toucher: NodeJS.Timeout } {
    mkdirSync(this.#folder, { recursive: true });
    const fd = openSync(path, 'wx', MODE);
    const touch = (): void => orUndefined(() => futimesSync(fd, new Date(), new Date()));
    return { fd, bytes: 0, toucher: setInterval(touch, TOUCH_MS).unref() };
  }

  /** Returns whether it was news. */
  #take({ play, hold, released, cut }: Entry, holds: Map<string, Hold>): boolean {
    if (hold) holds.set(hold.job, hold);
    if (released) holds.delete(released);
    if (cut && cut.at >= (this.cut?.at ?? '')) this.cut = cut;
    return play ? this.add(play) : true;
  }

  #read(name: string, { ino: inode, size, mtimeMs }: Stats): void {
    const known = this.#others.get(name);
    const reading = known?.inode === inode ? known : { inode, bytes: 0, lines: 0, touchedMs: 0, holds: new Map() };
    this.#others.set(name, reading);
    reading.touchedMs = mtimeMs;
    if (size <= reading.bytes) return;
    const file = join(this.#folder, name);
    const tail = Buffer.alloc(size - reading.bytes);
    const fd = openSync(file, 'r');
    // A command that ends puts a shorter file in its place, which the next look finds.
    const isSame = fstatSync(fd).ino === inode;
    const length = isSame ? readSync(fd, tail, 0, tail.length, reading.bytes) : 0;
    closeSync(fd);
    // What follows the last line's end is still being written, or was cut short by a kill.
    const whole = tail.subarray(0, tail.subarray(0, length).lastIndexOf('\n') + 1);
    reading.bytes += whole.length;
    for (const text of whole.toString().split('\n').slice(0, -1)) {
      try {
        this.#take(parseStored(text, Line, { file, line: ++reading.lines }), reading.holds);
      } catch (error) {
        if (!this.#onDamage || !isDamage(error)) throw error;
        this.#onDamage(error, `spending/${name}`);
      }
    }
  }
}

/** All that models were paid, whether or not the work was kept: `ACCOUNT/COMMAND.jsonl`. */
export class SpendingLedger {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  idOf(account: string): string {
    return contentId('account', account);
  }

  folderOf(account: string): string {
    return join(this.#folder, this.idOf(account));
  }

  ids(): string[] {
    return namesIn(this.#folder).filter((name) => /^account-[0-9a-f]+$/.test(name));
  }

  openById(id: string, onDamage?: OnDamage): AccountBook {
    return new AccountBook(join(this.#folder, RecordId.parse(id)), onDamage);
  }

  remove(account: string): Promise<void> {
    return rm(this.folderOf(account), { recursive: true, force: true });
  }

  /** It writes nothing until something is recorded. Without `onDamage`, a damaged line is an error. */
  open(account: string, onDamage?: OnDamage): AccountBook {
    return new AccountBook(this.folderOf(account), onDamage);
  }
}
