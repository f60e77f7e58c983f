import type { ReportedRun } from '../domain/run-group.js';
import { addSpent, NOTHING_SPENT, type Spent, spentBy } from '../domain/spending.js';
import { type OnDamage, passingOver } from './damage.js';
import type { Workspace } from './workspace.js';

/** The play under which a ledger enters what a job spent before there was one. */
export const earlierPlayId = (job: string): string => `before ${job}`;

/** What a run took, by its record and its other attempts' trajectories. Format 1 has no other account of it. */
export async function unbookedSpending(
  { trajectories }: Workspace,
  id: string,
  record: ReportedRun | undefined,
): Promise<Spent> {
  let spent = record?.settings.model ? spentBy(record.usage, { requests: record.turns }) : NOTHING_SPENT;
  if (record?.attempt === 1 && record.outcome !== 'infrastructure') return spent;
  for (const attempt of trajectories.attempts(id).filter((one) => one !== record?.attempt)) {
    for await (const event of trajectories.read(id, attempt))
      if (event.type === 'model') spent = addSpent(spent, spentBy(event.usage));
  }
  return spent;
}

/** All that a run took: what its ledger has booked, unless that lost its last lines and the run's own files show more. */
export async function spentOnRun(
  workspace: Workspace,
  { id, run, booked }: { id: string; run: ReportedRun | undefined; booked: Spent | undefined },
  onDamage: OnDamage,
): Promise<Spent> {
  const own = run?.settings.model ? spentBy(run.usage, { requests: run.turns }) : NOTHING_SPENT;
  if (booked && booked.usd - booked.guessedUsd >= own.usd) return booked;
  return (await unbookedSpending(workspace, id, run).catch(passingOver((error) => onDamage(error, id)))) ?? own;
}
