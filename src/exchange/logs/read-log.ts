import { type FileHandle, open, stat } from 'node:fs/promises';
import { InputError } from '../../domain/errors.js';
import type { EventBody } from '../../domain/run-event.js';
import { blame, kindOf } from '../../input/regular-file.js';
import { encodingOf } from '../../input/text-file.js';
import { isJsonLines, linesOf } from './json-lines.js';
import type { LogSink } from './logged-run.js';
import { FACTS_ONLY } from './own-export.js';
import { readInspectArchive } from './read-inspect-archive.js';
import { JsonLogReader, NotALog, OtherAgentsLog } from './read-json-log.js';
import { ZipArchive } from './zip-archive.js';

const CHUNK_BYTES = 256 * 1024;

const REFUSED_STARTS: [start: string, reason: string][] = [
  ['\x1f\x8b', 'is compressed with gzip; unpack it first'],
  ['PAR1', 'is a Parquet file; only the atif, inspect and jsonl exports can be imported'],
];

/**
 * Hands a log's runs to `sink` one at a time. The format is told by content, never by name. Whatever is wrong with
 * the file ends in an `InputError` that names it; runs handed over before that were whole.
 */
export async function readLog(file: string, given: LogSink): Promise<void> {
  const stats = await stat(file).catch(blame(file));
  if (!stats.isFile()) throw new InputError(`is ${kindOf(stats)}, not a file`, { file });
  const handle = await open(file).catch(blame(file));
  const sink = withoutEmptyRuns(given);
  let reader: JsonLogReader | undefined;
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(4), 0, 4, 0);
    const start = buffer.subarray(0, bytesRead);
    const refusal = REFUSED_STARTS.find(([magic]) => start.toString('latin1').startsWith(magic));
    if (refusal) throw new InputError(refusal[1]);
    if (start.toString('latin1').startsWith('PK')) await readInspectArchive(await ZipArchive.open(file, handle), sink);
    else {
      reader = new JsonLogReader(sink);
      await readText(handle, encodingOf(start), reader);
    }
    if (sink.gotOnlyEmptyRuns()) throw new InputError('holds no message that could be read', { file });
  } catch (error) {
    if (error instanceof NotALog)
      throw new (error instanceof OtherAgentsLog ? OtherAgentsLog : NotALog)(error.message, { file });
    throw error instanceof InputError && !error.position
      ? new InputError(error.message, { file, ...(reader && { line: reader.line }) })
      : error;
  } finally {
    await handle.close();
  }
}

function saysSomething(event: EventBody): boolean {
  if (event.type === 'model') return Boolean(event.text || event.reasoning) || event.toolCalls.length > 0;
  return event.type === 'tool' ? event.output !== '' : 'text' in event && event.text !== '';
}

/** Our own export of a run's facts has no messages on purpose, and says so. */
function withoutEmptyRuns(sink: LogSink): LogSink & { gotOnlyEmptyRuns(): boolean } {
  let [runs, empty] = [0, 0];
  return {
    ...sink,
    gotOnlyEmptyRuns: () => runs > 0 && runs === empty,
    async run(run) {
      runs++;
      if (run.incomplete === FACTS_ONLY || run.events.some(saysSomething)) return sink.run(run);
      empty++;
      const stated = run.outcome.stated ? ` Its outcome is stated as "${run.outcome.stated}".` : '';
      sink.warn(`No message could be read of ${run.source.run ?? `run ${runs}`}, so it was left out.${stated}`);
    },
  };
}

/** UTF-8 is split into lines before it is decoded, so that a torn character spoils only its own. */
async function readText(handle: FileHandle, encoding: string, reader: JsonLogReader): Promise<void> {
  if (encoding === 'utf-32') throw new InputError('is binary or UTF-32; save it as UTF-8');
  const isUtf8 = encoding === 'utf-8';
  const pieces = (): AsyncGenerator<string> =>
    chunksOf(handle, isUtf8 ? (bytes) => bytes.toString('latin1') : decoderOf(encoding));
  if (!(await isJsonLines(pieces()))) return reader.read(chunksOf(handle, decoderOf(encoding)));
  const decoded = (line: string): string => (isUtf8 ? decoderOf(encoding)(Buffer.from(line, 'latin1')) : line);
  return reader.readLines(linesOf(pieces()), decoded);
}

/** A character that the end of the text cuts in two is dropped. */
function decoderOf(encoding: string): (bytes: Buffer) => string {
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: true });
    } catch {
      throw new InputError('holds binary data or text in a legacy encoding; save it as UTF-8');
    }
  };
}

async function* chunksOf(handle: FileHandle, decode: (bytes: Buffer) => string): AsyncGenerator<string> {
  const buffer = Buffer.alloc(CHUNK_BYTES);
  for (let position = 0; ; ) {
    const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield decode(buffer.subarray(0, bytesRead));
  }
}
