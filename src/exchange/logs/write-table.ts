import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { fileWriter, parquetWriteRows } from 'hyparquet-writer';
import { type CsvCell, csv } from '../../text/csv.js';
import type { Corpus, CorpusRow, RunText } from './corpus.js';

/** A `nested` value is JSON text in CSV and Parquet. */
type Kind = 'text' | 'count' | 'number' | 'boolean' | 'nested';

const ROW_COLUMNS: Record<keyof CorpusRow, Kind> = {
  formatVersion: 'count',
  id: 'text',
  origin: 'text',
  actor: 'text',
  verified: 'boolean',
  outcome: 'text',
  statedOutcome: 'text',
  experiment: 'text',
  task: 'text',
  chain: 'text',
  template: 'text',
  scenario: 'text',
  scale: 'text',
  practice: 'boolean',
  agent: 'text',
  agentOptions: 'nested',
  model: 'text',
  temperature: 'number',
  level: 'text',
  rollout: 'count',
  fromHop: 'count',
  maxTurns: 'count',
  maxSeconds: 'number',
  deepestHop: 'count',
  progress: 'number',
  turns: 'count',
  toolCalls: 'count',
  inputTokens: 'count',
  cachedInputTokens: 'count',
  outputTokens: 'count',
  costUsd: 'number',
  activeMs: 'number',
  wallMs: 'number',
  startedAt: 'text',
  sourceFormat: 'text',
  sourceFile: 'text',
  sourceRun: 'text',
  original: 'text',
  uncheckedChecks: 'nested',
  images: 'nested',
  milestones: 'nested',
  hasTranscript: 'boolean',
  version: 'text',
  protocol: 'text',
  modelSettings: 'nested',
  reminders: 'count',
  instructionsHash: 'text',
  maxTokens: 'count',
  maxCostUsd: 'number',
  refusedBy: 'text',
  stopReason: 'text',
  conduct: 'nested',
  reasoningTokens: 'count',
  unmeteredReplies: 'count',
  knownCostUsd: 'number',
  costIsEstimate: 'boolean',
  setAside: 'text',
  isolation: 'text',
  emulated: 'boolean',
  certifiedUnder: 'text',
  pack: 'text',
  commandSeconds: 'number',
  findings: 'nested',
  judgments: 'nested',
};

const PARQUET_TYPES = {
  text: 'STRING',
  count: 'INT64',
  number: 'DOUBLE',
  boolean: 'BOOLEAN',
  nested: 'STRING',
} as const;

/** The columns depend on the profile alone, so that exports can be joined. */
function columnsOf({ profile }: Corpus): [name: string, kind: Kind][] {
  return Object.entries<Kind>({
    ...ROW_COLUMNS,
    ...(profile !== 'metrics' && { instructions: 'text', events: 'nested' }),
    ...(profile === 'full' && { guides: 'nested' }),
  });
}

async function* rowsOf(
  corpus: Corpus,
  cell: (value: unknown, kind: Kind) => unknown,
): AsyncGenerator<Record<string, unknown>> {
  const columns = columnsOf(corpus);
  for (const { row, text } of corpus.runs) {
    const whole: CorpusRow & RunText = { ...row, ...(await text()) };
    const values = new Map<string, unknown>(Object.entries(whole).filter(([, value]) => value !== undefined));
    yield Object.fromEntries(
      columns.map(([name, kind]) => [name, values.has(name) ? cell(values.get(name), kind) : null]),
    );
  }
}

const flat = (value: unknown, kind: Kind): unknown => (kind === 'nested' ? JSON.stringify(value) : value);

export async function writeJsonLines(corpus: Corpus, file: string): Promise<void> {
  await pipeline(async function* () {
    for await (const row of rowsOf(corpus, (value) => value)) yield `${JSON.stringify(row)}\n`;
  }, createWriteStream(file));
}

export async function writeCsv(corpus: Corpus, file: string): Promise<void> {
  await pipeline(async function* () {
    yield csv([columnsOf(corpus).map(([name]) => name)]);
    for await (const row of rowsOf(corpus, flat)) yield csv([Object.values(row) as CsvCell[]]);
  }, createWriteStream(file));
}

export async function writeParquet(corpus: Corpus, file: string): Promise<void> {
  await parquetWriteRows({
    writer: fileWriter(file),
    columns: columnsOf(corpus).map(([name, kind]) => ({ name, type: PARQUET_TYPES[kind], nullable: true })),
    rows: rowsOf(corpus, (value, kind) => (kind === 'count' ? BigInt(Math.round(Number(value))) : flat(value, kind))),
    // A group of rows is held in memory, and a transcript can be megabytes.
    rowGroupSize: corpus.profile === 'metrics' ? 10_000 : 50,
  });
}
