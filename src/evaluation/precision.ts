import { grouped } from '../domain/grouped.js';
import type { Level, RunRecord, RunSettings } from '../domain/run.js';
import { isCounted } from '../domain/run-group.js';
import type { Scenario } from '../domain/template.js';
import { canonicalJson } from '../hashing/content-id.js';
import { seededRandom } from '../hashing/seeded-random.js';
import { isComplete } from '../report/stopping.js';
import { sum } from '../stats/descriptive.js';
import {
  type ExpectedStop,
  expectedHalfWidth,
  expectedStop,
  type Outlook,
  outlookOf,
  WORST_CASE,
} from '../stats/expected-precision.js';
import type { Workspace } from '../workspace/workspace.js';
import { type Arm, type Plan, statedOptions } from './plan.js';
import { plannedGroups } from './planned-groups.js';

/** How well one group's end-to-end success will be known. */
export interface GroupPrecision extends Outlook {
  agent: string;
  agentOptions: Arm['options'];
  model: string | null;
  level: Level;
  scenario: Scenario;
  practice: boolean;
  chains: number;
  runs: number;
  /** `history`: the rate and the correlation are those of this workspace's runs with the same settings. */
  basis: 'history' | 'worst-case';
  /** Of the interval over chains, if every run is played and there is no stopping rule. */
  halfWidth: number;
  stop: ExpectedStop | null;
}

function likenessOf(settings: RunSettings, { scenario, practice }: { scenario: Scenario; practice: boolean }): string {
  return canonicalJson({ ...settings, experiment: null, range: null, rollout: null, scenario, practice });
}

export function precisionOf(plan: Plan, history: readonly RunRecord[], workspace: Workspace): GroupPrecision[] {
  const { stopWithin, seed } = plan.experiment;
  const earlier = grouped(
    history.filter((run) => isCounted(run) && !workspace.setAside.has(run)),
    ({ settings, range }) => likenessOf(settings, range),
  );
  return plannedGroups(plan.runs, workspace).map((group) => {
    const { scenario, practice, chains, first } = group;
    const { agent, model = null, level } = first.settings;
    const alike = grouped(earlier.get(likenessOf(first.settings, group)) ?? [], ({ range }) => range.chain);
    const seen = outlookOf(
      Array.from(alike.values(), (own) => ({ total: own.filter(isComplete).length, size: own.length })),
    );
    const outlook = seen ?? WORST_CASE;
    const sizes = chains.map(({ length }) => length);
    return {
      ...{ agent, agentOptions: statedOptions(first.arm), model, level, scenario, practice },
      ...{ chains: chains.length, runs: sum(sizes), basis: seen ? 'history' : 'worst-case', ...outlook },
      halfWidth: expectedHalfWidth(sizes, outlook),
      stop: stopWithin === undefined ? null : expectedStop(sizes, stopWithin, outlook, seededRandom(seed)),
    };
  });
}
