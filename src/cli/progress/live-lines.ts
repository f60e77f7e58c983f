import { createLogUpdate } from 'log-update';
import stringWidth from 'string-width';

export interface Size {
  columns: number;
  rows: number;
}

/** The lines at the foot of a terminal that are drawn again in place. Each must be narrower than the window. */
export class LiveLines {
  readonly #stream: NodeJS.WriteStream;
  readonly #update: ReturnType<typeof createLogUpdate>;
  #drawn = { lines: [] as readonly string[], columns: 0 };

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    const sized = Object.defineProperties(
      { isTTY: true, write: (text: string) => stream.write(text) },
      { columns: { get: () => this.size.columns }, rows: { get: () => this.size.rows } },
    );
    // A hidden cursor would stay hidden after a kill.
    this.#update = createLogUpdate(sized as unknown as NodeJS.WriteStream, { showCursor: true });
  }

  /** A pseudo-terminal that nobody has sized says 0 by 0. */
  get size(): Size {
    return { columns: this.#stream.columns || 80, rows: this.#stream.rows || 24 };
  }

  draw(lines: readonly string[]): void {
    const { columns } = this.size;
    // log-update's patches misplace the cursor when the number of lines changes.
    if (columns !== this.#drawn.columns || lines.length !== this.#drawn.lines.length) this.erase();
    if (lines.length > 0) this.#update(lines.join('\n'));
    this.#drawn = { lines, columns };
  }

  erase(): void {
    const { lines } = this.#drawn;
    const { columns } = this.size;
    this.#update.clear();
    // A window that was narrowed has folded the lines, which log-update does not reckon with.
    const folds = lines.reduce((sum, line) => sum + Math.max(0, Math.ceil(stringWidth(line) / columns) - 1), 0);
    this.#stream.write(`${'\x1b[A'.repeat(folds)}\r\x1b[J`);
    this.#drawn = { lines: [], columns };
  }
}
