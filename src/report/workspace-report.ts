import type { OnDamage } from '../workspace/damage.js';
import { creditReader } from '../workspace/index/earlier-credits.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import type { RunFilter } from '../workspace/index/run-query.js';
import type { Workspace } from '../workspace/workspace.js';
import { buildReport } from './build-report.js';
import type { DisplayNames } from './display-names.js';
import { type UnrecordedRuns, unrecordedRuns } from './pending-runs.js';
import type { Report } from './report.js';
import { choiceStatements, chosenRuns, type RunChoice } from './run-choice.js';
import { spendingOf } from './spending.js';
import { storedStops } from './stopping.js';
import { storedSuiteScores } from './suite/stored-scores.js';

export interface ReportChoice extends RunChoice {
  names?: DisplayNames | undefined;
  /** Narrows the runs further. Pending runs have no record to judge, so only its experiments narrow their count. */
  filter?: RunFilter | undefined;
  /** Of the bootstrap. */
  seed?: number | undefined;
  onWarning?: ((line: string) => void) | undefined;
}

/** A damaged record is left out. The report's methods list it, and `onWarning` is told what is wrong with it. */
export async function workspaceReport(workspace: Workspace, choice: ReportChoice): Promise<Report> {
  const { seed = 0, names, onWarning } = choice;
  const index = runIndexOf(workspace);
  const unreadable: string[] = [];
  const onDamage: OnDamage = (error, id) => {
    unreadable.push(id);
    onWarning?.(`Left out: ${error.message}`);
  };
  const planned = unrecordedRuns(workspace, onDamage);
  const filter: RunFilter = { ...choice.filter, ...chosenRuns(workspace, choice, { origin: 'own' }) };
  const named = [filter.experiment ?? [...planned.keys()]].flat();
  const counts = (kind: keyof UnrecordedRuns): Record<string, number> =>
    Object.fromEntries(named.map((name) => [name, planned.get(name)?.[kind].length ?? 0]));
  const runs = index.reported(filter, onDamage);
  const setAside = index.setAside(filter);
  const spending = await spendingOf(workspace, { wanted: filter.experiment, planned }, onDamage);
  const suites = await storedSuiteScores(workspace, filter, onDamage, names);
  const creditsOf = await creditReader(workspace, runs);
  const chosenBy = choiceStatements(filter);
  const unrecorded = { pending: counts('pending'), cancelled: counts('cancelled') };
  return buildReport(runs, {
    seed,
    ...unrecorded,
    setAside,
    unreadable,
    spending,
    suites,
    stops: storedStops(workspace),
    ...{ names, creditsOf, chosenBy },
  });
}
