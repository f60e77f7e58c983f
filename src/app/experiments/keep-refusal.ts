import type { RunRecord } from '../../domain/run.js';
import { RUN_JOB } from '../../evaluation/carry-out.js';
import type { Workspace } from '../../workspace/workspace.js';

/** Sees to it that a refusal, a block or an unknown stop outlasts its record. Those of format 1 are in no ledger. */
export async function keepRefusalOf(record: RunRecord, { refusals }: Workspace, about = record.id): Promise<void> {
  const { outcome, refusedBy, unknownStop, settings } = record;
  if (settings.model === undefined || !(outcome === 'refusal' || refusedBy || unknownStop)) return;
  await refusals.add({ kind: RUN_JOB.name, model: settings.model, about }, { result: record, lacksTrajectory: true });
}
