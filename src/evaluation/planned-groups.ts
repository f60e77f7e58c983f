import { grouped, type NonEmpty } from '../domain/grouped.js';
import type { RunSettings } from '../domain/run.js';
import type { Scenario } from '../domain/template.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Range } from './select-ranges.js';

interface Planned {
  settings: RunSettings;
  range: Range;
}

/** The planned runs that a report will pool. */
export interface PlannedGroup<Run> {
  first: Run;
  scenario: Scenario;
  practice: boolean;
  chains: NonEmpty<Run>[];
}

/** In the order of each chain's first run. */
export function chainsOf<Run extends Planned>(runs: readonly Run[]): NonEmpty<Run>[] {
  return [...grouped(runs, ({ range }) => range.candidate.chain).values()];
}

export function plannedGroups<Run extends Planned>(runs: readonly Run[], workspace: Workspace): PlannedGroup<Run>[] {
  const practiceChains = new Set(
    chainsOf(runs)
      .map(([{ range }]) => range.candidate)
      .filter((one) =>
        [...workspace.bind(one).atoms.values()].every(({ environment }) => environment.metadata.practice),
      )
      .map(({ chain }) => chain),
  );
  const kindOf = ({ range: { candidate } }: Run): Pick<PlannedGroup<Run>, 'scenario' | 'practice'> => ({
    scenario: candidate.template.scenario,
    practice: practiceChains.has(candidate.chain),
  });
  const groups = grouped(runs, (run) =>
    JSON.stringify({ ...run.settings, range: null, rollout: null, ...kindOf(run) }),
  );
  return Array.from(groups.values(), (own) => ({ first: own[0], ...kindOf(own[0]), chains: chainsOf(own) }));
}
