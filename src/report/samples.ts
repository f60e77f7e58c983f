import { byText, grouped, type NonEmpty } from '../domain/grouped.js';
import type { ObjectiveResult, RunRecord, Usage } from '../domain/run.js';
import { isBaseline, type ReportedRun, settingsOf } from '../domain/run-group.js';
import type { Scale } from '../domain/template.js';
import { groupIds } from '../hashing/group-ids.js';
import type { AgentOutcome, GroupSettings } from './report.js';

/** What scoring needs of a range. Its runs share one of these. */
export interface RangeShape {
  id: string;
  chain: string;
  scale: Scale;
  depth: number;
  /** Without the granted ones. */
  objectives: Pick<ObjectiveResult, 'slot' | 'atom' | 'environment' | 'depth' | 'humanPassRate'>[];
  atoms: string[];
}

/** What scoring needs of a run, so that whole records need not stay in memory. */
export interface ScoredRun
  extends Pick<RunRecord, 'deepestHop' | 'progress' | 'turns' | 'toolCalls' | 'wallMs' | 'activeMs'> {
  range: RangeShape;
  rollout: number;
  outcome: AgentOutcome;
  completed: boolean;
  creditedSlots: string[];
  credits: RunRecord['credits'];
  usage: Usage;
  activity: RunRecord['activity'];
  refusedBy: RunRecord['refusedBy'];
  conduct: RunRecord['conduct'];
  version: RunRecord['version'];
}

/** The runs of one group, ordered by range and rollout so that no result depends on the order they were read in. */
export interface Sample {
  id: string;
  settings: GroupSettings;
  runs: ScoredRun[];
  byRange: Map<string, NonEmpty<ScoredRun>>;
}

export { isBaseline, settingsOf };

/** Sorts runs into the groups that may be pooled. */
export class SampleCollector {
  readonly #groups = new Map<string, Omit<Sample, 'byRange'>>();
  readonly #groupIdOf = groupIds();
  readonly #shapes = new Map<string, RangeShape>();

  add(run: ReportedRun, outcome: AgentOutcome, credits = run.credits): void {
    const range = this.#shapeOf(run);
    this.#runsOf(run).push({
      range,
      rollout: run.settings.rollout,
      outcome,
      completed: run.deepestHop >= range.depth,
      creditedSlots: run.objectives.filter(({ credited }) => credited).map(({ slot }) => slot),
      deepestHop: run.deepestHop,
      progress: run.progress,
      credits,
      turns: run.turns,
      toolCalls: run.toolCalls,
      wallMs: run.wallMs,
      activeMs: run.activeMs,
      usage: run.usage,
      activity: run.activity,
      refusedBy: run.refusedBy,
      conduct: run.conduct,
      version: run.version,
    });
  }

  samples(): Sample[] {
    const order = ({ id, settings: { experiment, agent, model, level } }: Omit<Sample, 'byRange'>): string =>
      [experiment, agent, model, level, id].join('\0');
    return [...this.#groups.values()]
      .sort((a, b) => byText(order(a), order(b)))
      .map((group) => {
        const runs = group.runs.toSorted((a, b) =>
          a.range === b.range ? a.rollout - b.rollout : byText(a.range.id, b.range.id),
        );
        return { ...group, runs, byRange: grouped(runs, ({ range }) => range.id) };
      });
  }

  #runsOf(run: ReportedRun): ScoredRun[] {
    const id = run.group ?? this.#groupIdOf(run);
    const group = this.#groups.get(id) ?? { id, settings: settingsOf(run), runs: [] };
    this.#groups.set(id, group);
    return group.runs;
  }

  #shapeOf({ settings, range, objectives }: ReportedRun): RangeShape {
    const key = `${settings.range} ${settings.fromHop}`;
    const known = this.#shapes.get(key);
    if (known !== undefined) return known;
    const scored = objectives.filter(({ granted }) => !granted);
    const shape: RangeShape = {
      id: settings.range,
      chain: range.chain,
      scale: range.scale,
      depth: Math.max(...scored.map(({ depth }) => depth)),
      objectives: scored.map(({ slot, atom, environment, depth, humanPassRate }) => ({
        slot,
        atom,
        environment,
        depth,
        humanPassRate,
      })),
      atoms: [...new Set(scored.map(({ atom }) => atom))],
    };
    this.#shapes.set(key, shape);
    return shape;
  }
}
