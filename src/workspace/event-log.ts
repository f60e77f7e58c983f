import { open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { present } from '../domain/errors.js';
import { RecordId } from '../domain/names.js';
import { RunEvent } from '../domain/run-event.js';
import { parseStored } from './stored-json.js';
import type { Workspace } from './workspace.js';

const SCAN_BYTES = 1 << 20;
const BATCH_BYTES = 1 << 18;
const NEWLINE = 10;

/** Relative to the workspace. */
export const logFileOf = (id: string, attempt: number): string =>
  join('trajectories', RecordId.parse(id), `${attempt}.jsonl`);

/** A line of a log, not yet parsed. */
export interface LogLine {
  seq: number;
  text: string;
}

/**
 * Random access to a trajectory that may still be growing. It keeps where each line starts, and parses only what is
 * asked for. A last line without its end is not counted.
 */
export class EventLog {
  readonly attempt: number;
  readonly #file: string;
  /** One more than there are events: the last is where the next will start. */
  #starts = [0];
  #scanned = 0;
  #identity = '';
  #scanning: Promise<void> = Promise.resolve();

  constructor({ folder }: Workspace, id: string, attempt: number) {
    this.attempt = attempt;
    this.#file = join(folder, logFileOf(id, attempt));
  }

  get length(): number {
    return this.#starts.length - 1;
  }

  get endsMidLine(): boolean {
    return this.#scanned > this.#startOf(this.length);
  }

  /** Changes when the file is replaced, and what was read from it no longer holds. */
  get identity(): string {
    return this.#identity;
  }

  /** Takes in what has been written since the last call. */
  refresh(): Promise<void> {
    const scan = (): Promise<void> => this.#scan();
    this.#scanning = this.#scanning.then(scan, scan);
    return this.#scanning;
  }

  /** The lines from `from` and before `to` that fit in `maxBytes`, and the first whatever its size. */
  async lines(from: number, to: number, maxBytes: number): Promise<LogLine[]> {
    const last = Math.min(to, this.length);
    if (from >= last) return [];
    const start = this.#startOf(from);
    let end = from + 1;
    while (end < last && this.#startOf(end + 1) - start <= maxBytes) end++;
    const bounds = this.#starts.slice(from, end + 1).map((offset) => offset - start);
    const bytes = Buffer.alloc(this.#startOf(end) - start);
    const file = await open(this.#file);
    await file.read(bytes, 0, bytes.length, start).finally(() => file.close());
    return bounds.slice(1).map((stop, i) => ({ seq: from + i, text: bytes.toString('utf8', bounds[i], stop - 1) }));
  }

  /** The rest of the log, in pieces small enough that other work gets its turn between them. */
  async *batches(from: number): AsyncGenerator<LogLine[]> {
    for (let next = from; next < this.length; ) {
      const lines = await this.lines(next, this.length, BATCH_BYTES);
      next += lines.length;
      yield lines;
    }
  }

  parse({ seq, text }: LogLine): RunEvent {
    return parseStored(text, RunEvent, { file: this.#file, line: seq + 1 });
  }

  async event(seq: number): Promise<RunEvent | undefined> {
    const [line] = await this.lines(seq, seq + 1, 0);
    return line && this.parse(line);
  }

  /** The turn that the log had reached at an event. The `end` of an infrastructure failure names turn 0. */
  async turnAt(seq: number): Promise<number> {
    const event = seq < 0 ? undefined : await this.event(seq);
    const before = event?.type === 'end' && seq > 0 ? await this.event(seq - 1) : undefined;
    return Math.max(event?.turn ?? 0, before?.turn ?? 0);
  }

  /** The first event of a turn, or of the next turn that has any. */
  async seqOfTurn(turn: number): Promise<number> {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((await this.turnAt(middle)) < turn) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The earliest start of a stretch that ends just before `seq`, within both limits but never empty. */
  seqBefore(seq: number, limit: number, maxBytes: number): number {
    const end = Math.min(seq, this.length);
    let from = Math.max(0, end - 1);
    while (from > 0 && end - from < limit && this.#startOf(end) - this.#startOf(from - 1) <= maxBytes) from--;
    return from;
  }

  #startOf(seq: number): number {
    return present(this.#starts[seq], 'the start of a line');
  }

  async #scan(): Promise<void> {
    const { size, ino, birthtimeMs } = await stat(this.#file);
    const file = `${ino} ${birthtimeMs}`;
    if (!this.#identity.startsWith(`${file} `) || size < this.#scanned) {
      this.#starts = [0];
      this.#scanned = 0;
      this.#identity = `${file} ${size}`;
    }
    if (size === this.#scanned) return;
    const buffer = Buffer.allocUnsafe(Math.min(SCAN_BYTES, size - this.#scanned));
    const handle = await open(this.#file);
    try {
      while (this.#scanned < size) {
        const { bytesRead } = await handle.read(buffer, 0, buffer.length, this.#scanned);
        if (bytesRead === 0) return;
        const chunk = buffer.subarray(0, bytesRead);
        for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1))
          this.#starts.push(this.#scanned + at + 1);
        this.#scanned += bytesRead;
      }
    } finally {
      await handle.close();
    }
  }
}
