import { z } from 'zod';
import { type Export, exportCorpus } from '../exchange/export-corpus.js';
import { type Import, importLogs } from '../exchange/import-logs.js';
import { experimentsNamed } from '../report/experiment-names.js';
import { Experiments, Signal } from './requests.js';
import type { Session } from './session.js';

const ImportRequest = z.strictObject({ paths: z.array(z.string().min(1)) });
const ExportRequest = z.strictObject({
  format: z.enum(['atif', 'inspect', 'jsonl', 'parquet', 'csv']),
  out: z.string().min(1),
  profile: z.enum(['metrics', 'transcripts', 'full']).default('metrics'),
  experiment: Experiments,
  signal: Signal,
});

export async function importRuns(session: Session, given: unknown): Promise<Import & { warnings: string[] }> {
  const result = await importLogs(session.workspace, session.check(ImportRequest, given, 'import').paths);
  return {
    ...result,
    warnings: result.files.flatMap(({ file, warnings }) => warnings.map((one) => `${file}: ${one}`)),
  };
}

export async function exportRuns(session: Session, given: unknown): Promise<Export> {
  const { workspace } = session;
  const { experiment, ...request } = session.check(ExportRequest, given, 'export');
  const result = await exportCorpus(workspace, { ...request, experiments: experimentsNamed(workspace, experiment) });
  for (const message of result.unreadable) session.note(`Left out: ${message}`);
  return result;
}
