import { grouped } from '../../domain/grouped.js';
import { isolationOf } from '../../domain/isolation.js';
import { RunRecord, type RunSettings } from '../../domain/run.js';
import { finishedRun, RUN_JOB } from '../../evaluation/carry-out.js';
import type { Plan, PlannedRun } from '../../evaluation/plan.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { statedSettings } from '../../model/model-spec.js';
import { counted } from '../../text/printable.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Session } from '../session.js';
import { keepRefusalOf } from './keep-refusal.js';

const requestOf = (settings: RunSettings): string => canonicalJson({ ...settings, experiment: undefined });

function hasSameModelSettings({ modelSettings }: RunRecord, { arm: { model } }: PlannedRun): boolean {
  const recorded = model && modelSettings?.[model.model];
  return !recorded || canonicalJson(recorded) === canonicalJson(statedSettings(model));
}

function refusedUnderOtherIsolation(workspace: Workspace, { experiment: { isolation } }: Plan): RunRecord[] {
  const kept = workspace.refusals
    .ofKind(RUN_JOB.name, workspace.onDamage)
    .flatMap(({ result }) => RunRecord.safeParse(result).data ?? []);
  // Those of format 1 are in no ledger, and all ran under `container`.
  const stored = isolation === 'vm' ? runIndexOf(workspace).reported({ outcome: 'refusal' }, workspace.onDamage) : [];
  return [...kept, ...Array.from(stored, ({ id }) => workspace.runs.get(id))].filter(
    (record) => isolationOf(record) !== isolation,
  );
}

/**
 * Another isolation means another experiment, and so other run ids. A run that differs from a refused one in nothing
 * else gets that refusal, so that its model is not asked again.
 */
export async function carryRefusalsOver({ workspace, note }: Session, plan: Plan): Promise<void> {
  const asking = plan.runs.filter(({ arm }) => arm.model);
  if (asking.length === 0) return;
  const refused = grouped(refusedUnderOtherIsolation(workspace, plan), ({ settings }) => requestOf(settings));
  if (refused.size === 0) return;
  let carried = 0;
  for (const run of asking) {
    const record = refused.get(requestOf(run.settings))?.find((one) => hasSameModelSettings(one, run));
    if (!record || finishedRun(workspace, run.id)) continue;
    await keepRefusalOf(record, workspace, run.id);
    carried++;
  }
  if (carried > 0)
    note(
      `Refused under the other isolation, and so not asked again: ${counted(carried, 'run')}. Reports list each under that isolation.`,
    );
}
