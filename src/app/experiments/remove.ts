import { isFinal } from '../../diagnosis/judges/judge-job.js';
import { InputError } from '../../domain/errors.js';
import { accountOf } from '../../domain/spending.js';
import { namedElsewhere } from '../../workspace/damage.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Session } from '../session.js';
import { experimentIn, runsOfExperiment } from './contents.js';
import { keepRefusalOf } from './keep-refusal.js';

export function expectIdle({ controls, folder }: Workspace, experiment: string): void {
  if (controls.isRunning(experiment))
    throw new InputError(`the experiment "${experiment}" is running in ${folder}. Pause or cancel it first.`);
}

/**
 * Ranges, atoms and blobs stay, and so does every refusal. The plans go last, so that a removal that was interrupted can
 * be repeated. A damaged record stops it before anything is removed, since that may be a refusal.
 */
export async function removeExperiment(
  session: Session,
  given: unknown,
): Promise<{ experiment: string; runs: number }> {
  const { workspace } = session;
  const { plans, runs, judgments, ballots, trajectories, controls, setAside } = workspace;
  const experiment = experimentIn(session, given, 'removeExperiment');
  return plans.exclusively(async () => {
    expectIdle(workspace, experiment);
    const all = [...plans.all()];
    const own = all.filter((plan) => plan.experiment === experiment);
    const shared = new Set(all.flatMap((plan) => (plan.experiment === experiment ? [] : plan.runs)));
    const named = [...own.flatMap((plan) => plan.runs), ...runsOfExperiment(workspace, experiment).map(({ id }) => id)];
    const isOwn = (id: string): boolean => (runs.find(id)?.settings.experiment ?? experiment) === experiment;
    const ids = new Set([...new Set(named)].filter((id) => !shared.has(id) && isOwn(id)));

    const recorded = [...ids].filter((id) => runs.has(id));
    for (const id of recorded) await keepRefusalOf(runs.get(id), workspace);
    for (const judgment of judgments.all(namedElsewhere))
      if (ids.has(judgment.run) && !isFinal(judgment)) await judgments.remove(judgment.id);
    for (const { id, run } of ballots.all(namedElsewhere)) if (ids.has(run)) await ballots.remove(id);
    for (const id of ids) {
      await trajectories.remove(id);
      await runs.remove(id);
      await setAside.marks.remove(id);
    }
    for (const { id } of own) await controls.requests.remove(id);
    await workspace.spending.remove(accountOf(experiment));
    await controls.put(experiment, { cancelled: [] });
    for (const { id } of own) await plans.remove(id);
    return { experiment, runs: recorded.length };
  });
}
