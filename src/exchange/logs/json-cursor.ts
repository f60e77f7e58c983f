import { InputError } from '../../domain/errors.js';
import { checkRunSize } from './limits.js';
import { parsePythonJson } from './python-json.js';

/** The text ended inside a value. */
export class CutShort extends Error {}

const [QUOTE, BACKSLASH, LINE_FEED] = [0x22, 0x5c, 0x0a];
const isOpening = (code: number): boolean => code === 0x7b || code === 0x5b;
const isClosing = (code: number): boolean => code === 0x7d || code === 0x5d;
const endsBareValue = (code: number): boolean => code <= 0x20 || code === 0x2c || isClosing(code);

const SPECIAL = /["\\\n]/g;

/** Skips the plain text of a string, which is most of a log. It stops at the chunk's last character at the latest. */
function nextSpecial(chunk: string, from: number): number {
  SPECIAL.lastIndex = from;
  return (SPECIAL.test(chunk) ? SPECIAL.lastIndex : chunk.length) - 1;
}

/**
 * Steps through streamed JSON, a mark or a whole value at a time. It only finds where a value ends, and leaves the
 * parsing to `JSON.parse`. Streaming parsers stop at the bare `NaN` that Inspect writes.
 */
export class JsonCursor {
  /** The line on which the latest mark or value began. */
  line: number;
  readonly #chunks: AsyncIterator<string> | Iterator<string>;
  #chunk = '';
  #at = 0;
  #lineReached: number;
  #held = 0;

  constructor(chunks: AsyncIterator<string> | Iterator<string>, firstLine = 1) {
    this.#chunks = chunks;
    this.line = firstLine;
    this.#lineReached = firstLine;
  }

  /** Says that the values read so far are out of memory, and no longer count against the size of a run. */
  release(): void {
    this.#held = 0;
  }

  /** The next character that is not white space, or nothing at the end of the text. */
  async peek(): Promise<string | undefined> {
    do {
      for (; this.#at < this.#chunk.length; this.#at++) {
        const character = this.#chunk.charAt(this.#at);
        if (character === '\n') this.#lineReached++;
        // Joined files keep their byte-order marks.
        else if (!' \t\r\uFEFF'.includes(character)) {
          this.line = this.#lineReached;
          return character;
        }
      }
    } while (await this.#refill());
    return undefined;
  }

  async skip(mark: string): Promise<boolean> {
    const next = await this.peek();
    if (next === undefined) throw new CutShort();
    if (next === mark) this.#at++;
    return next === mark;
  }

  async expect(mark: string): Promise<void> {
    if (!(await this.skip(mark)))
      throw new InputError(`is not valid JSON (expected "${mark}", found "${await this.peek()}")`);
  }

  /** After an opening bracket: pauses before each element, for the caller to read it, and takes the closing one. */
  async *elements(closing: ']' | '}'): AsyncGenerator<void> {
    if (await this.skip(closing)) return;
    for (;;) {
      yield;
      if (!(await this.skip(','))) return this.expect(closing);
      if (await this.skip(closing)) throw new InputError(`is not valid JSON (a comma stands before "${closing}")`);
    }
  }

  async value(): Promise<unknown> {
    const first = await this.peek();
    if (first === undefined) throw new CutShort();
    const isBare = !'{["'.includes(first);
    const parts: string[] = [];
    let [depth, inString, escaped, ended] = [0, false, false, false];
    do {
      const chunk = this.#chunk;
      let at = this.#at;
      for (; at < chunk.length && !ended; at++) {
        if (inString && !escaped) at = nextSpecial(chunk, at);
        const code = chunk.charCodeAt(at);
        if (isBare && endsBareValue(code)) {
          ended = true;
          break;
        }
        if (code === LINE_FEED) {
          if (inString) await this.#failInString(at);
          this.#lineReached++;
        } else if (escaped) escaped = false;
        else if (code === QUOTE) inString = !inString;
        else if (inString) escaped = code === BACKSLASH;
        else if (isOpening(code)) depth++;
        else if (isClosing(code)) depth--;
        ended = !isBare && !inString && depth === 0;
      }
      parts.push(chunk.slice(this.#at, at));
      this.#held += at - this.#at;
      this.#at = at;
      checkRunSize(this.#held);
      if (ended) return parsePythonJson(parts.join(''));
    } while (await this.#refill());
    throw new CutShort();
  }

  /** A line ends inside a string. If nothing follows, the text was cut and then given a final line break. */
  async #failInString(at: number): Promise<never> {
    const line = this.#lineReached;
    this.#at = at;
    const isCut = (await this.peek()) === undefined;
    this.line = line;
    throw isCut ? new CutShort() : new InputError('is not valid JSON (a string is not closed)');
  }

  async #refill(): Promise<boolean> {
    const { done, value } = await this.#chunks.next();
    this.#chunk = done ? '' : value;
    this.#at = 0;
    return !done;
  }
}

export const cursorOver = (text: string, firstLine = 1): JsonCursor => new JsonCursor([text].values(), firstLine);
