import { z } from 'zod';
import { detect } from '../diagnosis/detectors/detect.js';
import { readTrace } from '../diagnosis/read-trace.js';
import { isAgentsOwnWork } from '../diagnosis/select-runs.js';
import type { RunEvent } from '../domain/run-event.js';
import { type Export, exportCorpus } from '../exchange/export-corpus.js';
import { type Import, importLogs } from '../exchange/import-logs.js';
import type { Examine } from '../exchange/quality-control.js';
import { chosenRuns } from '../report/run-choice.js';
import { damageList } from '../workspace/damage.js';
import { RunChoice, Signal } from './requests.js';
import type { Session } from './session.js';

const ImportRequest = z.strictObject({ paths: z.array(z.string().min(1)) });
const ExportRequest = z.strictObject({
  format: z.enum(['atif', 'inspect', 'jsonl', 'parquet', 'csv']),
  out: z.string().min(1),
  profile: z.enum(['metrics', 'transcripts', 'full']).default('metrics'),
  ...RunChoice,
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
  const { format, out, profile, signal, ...choice } = session.check(ExportRequest, given, 'export');
  const { onDamage, messages } = damageList();
  const examine: Examine = async (run, read) => {
    async function* events(): AsyncGenerator<RunEvent> {
      yield* read;
    }
    return isAgentsOwnWork(run) ? detect(await readTrace({ ...run, events }, workspace, onDamage)) : undefined;
  };
  const wanted = chosenRuns(workspace, choice);
  const result = await exportCorpus(workspace, { format, out, profile, signal, wanted, examine });
  const unreadable = [...new Set([...result.unreadable, ...messages()])];
  for (const message of unreadable) session.note(`Left out: ${message}`);
  return { ...result, unreadable };
}
