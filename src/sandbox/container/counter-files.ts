import { closeSync, openSync, readSync } from 'node:fs';

const scratch = Buffer.allocUnsafe(1 << 14);

/** Small files of the kernel's that are read after every turn. They stay open, since opening costs more than reading. */
export class CounterFiles {
  readonly #open = new Map<string, number>();

  /** `path` is opened the first time that `key` is read. */
  read(key: string, path = key): string {
    const fd = this.#open.get(key) ?? openSync(path, 'r');
    this.#open.set(key, fd);
    return scratch.toString('latin1', 0, readSync(fd, scratch, 0, scratch.length, 0));
  }

  close(): void {
    for (const fd of this.#open.values()) closeSync(fd);
    this.#open.clear();
  }
}
