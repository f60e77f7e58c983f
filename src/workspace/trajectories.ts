import { appendFileSync, closeSync, fdatasyncSync, mkdirSync, openSync, statSync, truncateSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { orUndefined } from '../domain/errors.js';
import { RecordId } from '../domain/names.js';
import { type EventBody, RunEvent } from '../domain/run-event.js';
import { naming } from '../input/write-fault.js';
import { codeOf, createFile, OWNER_ONLY } from './atomic-file.js';
import { namesIn } from './record-folder.js';
import { storedLines, storedText } from './stored-file.js';
import { parseStored } from './stored-json.js';

/** An append-only event log. Each event is handed to the kernel before `append` returns. */
export interface TrajectoryFile extends Disposable {
  attempt: number;
  append(event: RunEvent): void;
}

/** A failed write may leave part of a line. Nothing is added after it, so the log stays readable. */
function openLog(file: string, flags: 'a' | 'ax'): Omit<TrajectoryFile, 'attempt'> {
  const fd = openSync(file, flags, OWNER_ONLY);
  let failure: unknown;
  return {
    append(event) {
      if (failure) throw failure;
      const line = `${JSON.stringify(event)}\n`;
      try {
        appendFileSync(fd, line);
        if (event.type === 'end') fdatasyncSync(fd);
      } catch (error) {
        failure = naming(file, error);
        throw failure;
      }
    },
    [Symbol.dispose]: () => closeSync(fd),
  };
}

/** The event logs of runs, validations and atomizations: `ID/ATTEMPT.jsonl`. No attempt is ever overwritten. */
export class Trajectories {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  ids(): string[] {
    return namesIn(this.#folder).filter((name) => RecordId.safeParse(name).success);
  }

  attempts(id: string): number[] {
    return namesIn(join(this.#folder, RecordId.parse(id)))
      .flatMap((name) => (/^\d+\.jsonl$/.test(name) ? Number.parseInt(name, 10) : []))
      .sort((a, b) => a - b);
  }

  /** Reserves an id that has never been used. Of two commands, only one is told true. */
  claim(id: string): boolean {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    try {
      mkdirSync(join(this.#folder, RecordId.parse(id)), { mode: 0o700 });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }

  /** Opens the next attempt. Two commands never get the same one. */
  begin(id: string): TrajectoryFile {
    mkdirSync(join(this.#folder, RecordId.parse(id)), { recursive: true, mode: 0o700 });
    for (let attempt = (this.attempts(id).at(-1) ?? 0) + 1; ; attempt++) {
      try {
        return { attempt, ...openLog(this.#path(id, attempt), 'ax') };
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
    }
  }

  /** Streams an attempt's events. A last line that a kill cut short is left out. */
  async *read(id: string, attempt: number): AsyncGenerator<RunEvent> {
    const file = this.#path(RecordId.parse(id), attempt);
    let line = 0;
    for await (const lines of storedLines(file)) {
      for (const text of lines) yield parseStored(text, RunEvent, { file, line: ++line });
    }
  }

  /** Ends a log that was cut short, or that never arrived. A log that has its end is left as it is. */
  async complete(id: string, attempt: number, { start, end }: Record<'start' | 'end', EventBody>): Promise<void> {
    const file = this.#path(RecordId.parse(id), attempt);
    mkdirSync(join(this.#folder, id), { recursive: true, mode: 0o700 });
    closeSync(openSync(file, 'a', OWNER_ONLY));
    let [count, wholeBytes, lastLine] = [0, 0, ''];
    for await (const lines of storedLines(file)) {
      for (lastLine of lines) wholeBytes += Buffer.byteLength(lastLine) + 1;
      count += lines.length;
    }
    const last = count > 0 ? parseStored(lastLine, RunEvent, { file, line: count }) : undefined;
    if (last?.type === 'end') return;
    truncateSync(file, wholeBytes);
    using log = openLog(file, 'a');
    for (const event of last ? [end] : [start, end]) log.append({ seq: count++, atMs: last?.atMs ?? 0, ...event });
  }

  /** An attempt's whole lines, unchecked. None if it is missing. */
  lines(id: string, attempt: number): string[] {
    const file = this.#path(RecordId.parse(id), attempt);
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? storedText(file, stats).split('\n').slice(0, -1) : [];
  }

  /** An attempt's whole lines. It throws unless each is an event. */
  checkedText(id: string, attempt: number): string {
    const file = this.#path(RecordId.parse(id), attempt);
    const lines = storedText(file).split('\n').slice(0, -1);
    for (const [index, text] of lines.entries()) parseStored(text, RunEvent, { file, line: index + 1 });
    return lines.map((line) => `${line}\n`).join('');
  }

  /** The attempt that starts with this log, if any. It may have been ended since. */
  attemptHolding(id: string, text: string): number | undefined {
    return this.attempts(id).find((attempt) => {
      const own = orUndefined(() => storedText(this.#path(id, attempt)));
      return text === '' ? own === '' : own?.startsWith(text);
    });
  }

  /** Stores a log from elsewhere as the next attempt, unless one holds it already. Returns its number. */
  async adopt(id: string, text: string): Promise<number> {
    const held = this.attemptHolding(id, text);
    if (held !== undefined) return held;
    mkdirSync(join(this.#folder, id), { recursive: true, mode: 0o700 });
    for (let attempt = (this.attempts(id).at(-1) ?? 0) + 1; ; attempt++)
      if (await createFile(this.#path(id, attempt), text, { mode: OWNER_ONLY })) return attempt;
  }

  remove(id: string): Promise<void> {
    return rm(join(this.#folder, RecordId.parse(id)), { recursive: true, force: true });
  }

  #path(id: string, attempt: number): string {
    return join(this.#folder, id, `${attempt}.jsonl`);
  }
}
