import { accountOf } from '../../domain/spending.js';
import { damageList } from '../../workspace/damage.js';
import { spentOnRun } from '../../workspace/unbooked-spending.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { OpenRun } from './run-reader.js';
import type { RunSpending } from './shapes.js';

/** All that one run has spent, by the rule that the report's totals follow. */
export async function runSpending(
  workspace: Workspace,
  id: string,
  { record, settings }: OpenRun,
): Promise<RunSpending> {
  if (!settings?.model) return { spent: null, unreadable: [] };
  const { onDamage, messages } = damageList();
  const booked = workspace.spending.open(accountOf(settings.experiment), onDamage).byJob.get(id);
  const run = record && 'settings' in record ? record : undefined;
  const spent = await spentOnRun(workspace, { id, run, booked }, onDamage);
  return { spent, unreadable: messages() };
}
