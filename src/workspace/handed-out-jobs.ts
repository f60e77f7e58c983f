import { join } from 'node:path';
import { z } from 'zod';
import { FormatVersion, RecordId } from '../domain/names.js';
import { RecordFolder } from './record-folder.js';

const HandedOutJob = z.strictObject({
  formatVersion: FormatVersion,
  /** Its subject's id if it asks a model, and else its own. */
  id: RecordId,
  job: RecordId,
  /** The queue's URL, without its login. */
  queue: z.string(),
  /** The job's name on the queue. */
  key: z.string(),
  /** The workspace's name on the queue, which a move to another folder or machine would otherwise change. */
  workspace: z.string(),
});
export type HandedOutJob = z.infer<typeof HandedOutJob>;

/** The jobs of which a queue may hold a result or a refusal. Each is written before it is handed out. */
export const handedOutJobs = (workspaceFolder: string): RecordFolder<HandedOutJob> =>
  new RecordFolder(join(workspaceFolder, 'handed-out'), HandedOutJob);
