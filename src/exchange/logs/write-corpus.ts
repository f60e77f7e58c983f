import { extname } from 'node:path';
import type { Corpus } from './corpus.js';
import { type Destination, fileMode, writeWhole } from './destination.js';
import { writeAtif } from './write-atif.js';
import { writeInspectArchive, writeInspectFolder, writeInspectJson } from './write-inspect.js';
import { writeCsv, writeJsonLines, writeParquet } from './write-table.js';

export type ExportFormat = 'atif' | 'inspect' | 'jsonl' | 'parquet' | 'csv';

type Writer = [kind: Destination['kind'], write: (corpus: Corpus, draft: string, mode: number) => Promise<void>];

/** Inspect tells a log's format by its extension. Any other name is taken as a folder, such as `inspect view` opens. */
function inspectWriter(path: string): Writer {
  if (extname(path) === '.json') return ['file', writeInspectJson];
  if (extname(path) === '.eval') return ['file', writeInspectArchive];
  return ['folder', writeInspectFolder];
}

/** Writes all of a corpus or nothing. One that may hold transcripts can be read only by its owner. */
export function writeCorpus(corpus: Corpus, format: ExportFormat, path: string): Promise<void> {
  const writers: Record<ExportFormat, Writer> = {
    atif: ['folder', writeAtif],
    inspect: inspectWriter(path),
    jsonl: ['file', writeJsonLines],
    parquet: ['file', writeParquet],
    csv: ['file', writeCsv],
  };
  const [kind, write] = writers[format];
  const ownerOnly = corpus.profile !== 'metrics';
  return writeWhole({ path, kind, ownerOnly }, (draft) => write(corpus, draft, fileMode(ownerOnly)));
}
