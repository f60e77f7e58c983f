import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import { type EventBody, RunEvent } from '../../domain/run-event.js';
import { ChatMessage } from './chat-messages.js';
import { CutShort, cursorOver, JsonCursor } from './json-cursor.js';
import type { Line } from './json-lines.js';
import { checkMessageCount, checkRunSize } from './limits.js';
import { isObject, listOf, shaped } from './log-fields.js';
import type { LoggedRun, LogSink } from './logged-run.js';
import { totalUsage } from './logged-run.js';
import { otherAgentsLog } from './other-agents.js';
import { isOwnRow, withOwnRow } from './own-export.js';
import { isAtif, readAtif } from './read-atif.js';
import { isInspectLog, readInspectHeader, readInspectSample, reportHeader } from './read-inspect.js';
import { isMessageLog, readMessageLog } from './read-message-log.js';
import { asChatMessages, isResponseItem } from './response-items.js';

type Document = Record<string, unknown>;

/** The file is of no shape that is known here, as opposed to a log that is faulty. */
export class NotALog extends InputError {}
/** Its message names the agent, and the way to convert the log. */
export class OtherAgentsLog extends NotALog {}

const NOT_A_LOG = 'is not an Inspect, ATIF, SWE-agent or OpenAI-style message log';
const NOT_A_RUN = 'holds an entry that is not a run';
const CUT_RUN = 'The log is cut short, so the end of this run is missing.';
const LOST_LINE = 'A line of the log could not be read, so a message may be missing.';

/**
 * Reads one JSON document, a list of them, or one to a line, and tells each one's format by its shape. Documents that
 * are bare messages make up one run. After a cut, whole samples and whole steps are kept.
 */
export class JsonLogReader {
  readonly #sink: LogSink;
  #cursor = cursorOver('');
  #document: Document = {};
  #bareMessages: Document[] = [];
  /** What the run that the bare messages make up is known to lack. */
  #bareLoss: string | undefined;
  /** The whole messages of a list that was cut. */
  #cutList: Document[] = [];
  #runs = 0;
  #sawInspectLog = false;

  constructor(sink: LogSink) {
    this.#sink = sink;
  }

  /** The line at which reading stands. */
  get line(): number {
    return this.#cursor.line;
  }

  async read(chunks: AsyncIterator<string>): Promise<void> {
    this.#cursor = new JsonCursor(chunks);
    if (!(await this.#cursor.peek())) throw new InputError('is empty');
    try {
      await this.#readDocuments();
      await this.#endBareMessages();
    } catch (error) {
      if (!(error instanceof CutShort)) throw error;
      await this.#salvage();
    }
    if (this.#runs === 0 && !this.#sawInspectLog) throw new NotALog(`${NOT_A_LOG}: it is an empty list`);
  }

  /** A faulty line is named and passed over, unless no line holds a run. `decoded` may refuse a line's bytes. */
  async readLines(lines: AsyncIterable<Line>, decoded: (text: string) => string): Promise<void> {
    let first: { error: InputError; line: number } | undefined;
    let bareSize = 0;
    for await (const { number, text, isLast } of lines) {
      // A run of bare messages that passes a limit is no one line's fault.
      if (this.#bareMessages.length === 0) bareSize = 0;
      checkRunSize(bareSize);
      checkMessageCount(this.#bareMessages.length);
      bareSize += text?.length ?? 0;
      try {
        if (text === undefined) checkRunSize(Number.POSITIVE_INFINITY);
        this.#cursor = cursorOver(decoded(text ?? ''), number);
        await this.#readDocuments();
      } catch (thrown) {
        if (thrown instanceof CutShort && isLast) {
          await this.#salvage();
          break;
        }
        const error = thrown instanceof CutShort ? new InputError('is cut short') : thrown;
        if (!(error instanceof InputError) || error.position || error instanceof OtherAgentsLog) throw error;
        if (!first || (first.error instanceof NotALog && !(error instanceof NotALog))) first = { error, line: number };
        const isOther = error instanceof NotALog || error.message === NOT_A_RUN || !/^\s*\{/.test(text ?? '{');
        if (!isOther) this.#bareLoss = LOST_LINE;
        this.#sink.warn(`Line ${number} was left out: it ${error.message.replace(/^a run /, 'holds a run that ')}.`);
        [this.#document, this.#cutList] = [{}, []];
      }
    }
    await this.#endBareMessages();
    if (this.#runs > 0 || this.#sawInspectLog) return;
    this.#cursor.line = first?.line ?? 1;
    throw first?.error ?? new NotALog(NOT_A_LOG);
  }

  async #readDocuments(): Promise<void> {
    const cursor = this.#cursor;
    while (await cursor.peek()) {
      if (!(await cursor.skip('['))) await this.#readDocument();
      else {
        await this.#endBareMessages();
        await this.#readListOfDocuments();
      }
    }
  }

  /** Of a list that is faulty, no message is left to join the next line's. */
  async #readListOfDocuments(): Promise<void> {
    try {
      for await (const _ of this.#cursor.elements(']')) await this.#readDocument();
    } catch (error) {
      this.#cutList = error instanceof CutShort ? this.#bareMessages : [];
      this.#bareMessages = [];
      throw error;
    }
    await this.#endBareMessages();
  }

  async #readDocument(): Promise<void> {
    const cursor = this.#cursor;
    const first = await cursor.peek();
    const isFirst = this.#runs + this.#bareMessages.length === 0;
    if (first && first !== '{' && isFirst)
      throw new NotALog(`${NOT_A_LOG}: it has "${first}" where a JSON object should begin`);
    await cursor.expect('{');
    const { line } = cursor;
    const document: Document = Object.create(null);
    this.#document = document;
    for await (const _ of cursor.elements('}')) {
      const key = await cursor.value();
      if (typeof key !== 'string') throw new InputError('is not valid JSON (expected a name in quotes)');
      await cursor.expect(':');
      if (await cursor.skip('[')) await this.#readList(document, key);
      else document[key] = await cursor.value();
    }
    this.#document = {};
    cursor.line = line;

    if ('role' in document || isResponseItem(document)) {
      shaped(ChatMessage, asChatMessages([document])[0], 'a valid message');
      return checkMessageCount(this.#bareMessages.push(document));
    }
    const other = otherAgentsLog(document);
    if (other) throw isFirst ? new OtherAgentsLog(other) : new InputError(other.slice(0, -1));
    if (isInspectLog(document)) return this.#endInspectLog(document);
    const run = this.#runIn(document);
    if (!run) throw isFirst ? new NotALog(NOT_A_LOG) : new InputError(NOT_A_RUN);
    await this.#endBareMessages();
    await this.#hand(run);
  }

  async #readList(document: Document, key: string): Promise<void> {
    const items: unknown[] = [];
    document[key] = items;
    // Samples wait in memory only when the log's keys were reordered to put them before what describes them.
    const isDescribed = key === 'samples' && isInspectLog(document) && 'version' in document && 'plan' in document;
    const header = isDescribed ? readInspectHeader(document) : undefined;
    for await (const _ of this.#cursor.elements(']')) {
      const item = await this.#cursor.value();
      if (header) await this.#hand(readInspectSample(item, header, this.#sink));
      else checkMessageCount(items.push(item));
    }
  }

  async #endInspectLog(document: Document, { isCut = false } = {}): Promise<void> {
    const header = readInspectHeader(document);
    this.#sawInspectLog = true;
    await this.#endBareMessages();
    for (const sample of Array.isArray(document.samples) ? document.samples : [])
      await this.#hand(readInspectSample(sample, header, this.#sink));
    if (!isCut) reportHeader(header, this.#sink);
  }

  async #endBareMessages(incomplete = this.#bareLoss): Promise<void> {
    const messages = [...this.#bareMessages.splice(0), ...this.#cutList.splice(0)];
    this.#bareLoss = undefined;
    if (messages.length > 0) await this.#hand({ ...readMessageLog({ messages }, this.#sink), incomplete });
  }

  #runIn(document: Document, incomplete?: string): LoggedRun | undefined {
    if (isOwnRow(document)) return withOwnRow({ ...readCorpusLine(document), incomplete }, document);
    if (isMessageLog(document)) return { ...readMessageLog(document, this.#sink), ...(incomplete && { incomplete }) };
    if (!isAtif(document) || (incomplete && !Array.isArray(document.steps))) return undefined;
    const row = isObject(document.extra) && document.extra.rangefactory;
    return withOwnRow({ ...readAtif(document, this.#sink), incomplete }, row);
  }

  async #salvage(): Promise<void> {
    const document = this.#document;
    await this.#endBareMessages(CUT_RUN);
    if (isInspectLog(document)) await this.#endInspectLog(document, { isCut: true });
    else {
      const run = this.#runIn(document, CUT_RUN);
      if (run?.events.length) await this.#hand(run);
    }
    if (this.#runs === 0) throw new InputError('is cut short before any whole sample, step or message');
    this.#sink.warn(
      `It is cut short in the entry at line ${this.#cursor.line}. What comes before was kept, and the rest is lost.`,
    );
  }

  async #hand(run: LoggedRun): Promise<void> {
    this.#runs++;
    await this.#sink.run(run);
    this.#cursor.release();
  }
}

const CorpusLine = z.object({ events: listOf(RunEvent) });

/** Reads the transcript in a line of our `jsonl` export. What our verifier wrote there is left out, as unverified. */
function readCorpusLine(document: unknown): LoggedRun {
  const events = shaped(CorpusLine, document, 'a valid RangeFactory export').events.flatMap(
    ({ seq, atMs, secrets, ...event }): EventBody[] =>
      ['task', 'prompt', 'model', 'tool'].includes(event.type) ? [event] : [],
  );
  const replies = events.filter((event) => event.type === 'model');
  return {
    source: { format: 'rangefactory' },
    actor: 'external',
    outcome: { verified: false },
    events,
    messages: events.filter(({ type }) => type !== 'task').length,
    turns: events.at(-1)?.turn ?? 0,
    toolCalls: events.filter(({ type }) => type === 'tool').length,
    usage: totalUsage(replies.map(({ usage }) => usage)),
  };
}
