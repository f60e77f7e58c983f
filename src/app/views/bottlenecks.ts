import { readTrace } from '../../diagnosis/read-trace.js';
import { EQUAL_WEIGHTS } from '../../diagnosis/resources/bottleneck-score.js';
import { localize, type RunCosts, runCostsOf } from '../../diagnosis/resources/localize.js';
import { byText, grouped } from '../../domain/grouped.js';
import { isolationTextOf, settingsOf } from '../../domain/run-group.js';
import { contentId } from '../../hashing/content-id.js';
import { namedElsewhere, passingOver } from '../../workspace/damage.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import { storedRunOf } from '../../workspace/stored-runs.js';
import type { Workspace } from '../../workspace/workspace.js';
import { Recent } from './recent.js';
import type { RunList } from './run-list.js';
import type { Bottlenecks, HeatMap, RunFilter } from './shapes.js';

const MOST_RUNS = 500;
const COSTS_KEPT = 5000;

/** The heat maps of `diagnose`, for as many comparable sets of runs as can be read quickly. */
export class BottleneckMaps {
  readonly #workspace: Workspace;
  readonly #list: RunList;
  readonly #costs = new Recent<{ costs?: RunCosts }>(COSTS_KEPT);

  constructor(workspace: Workspace, list: RunList) {
    this.#workspace = workspace;
    this.#list = list;
  }

  /** Each cell is scored against the others, so a set is read whole, and one with a damaged trajectory is omitted. */
  async under(
    filter: RunFilter,
    { mostRuns = MOST_RUNS, signal }: { mostRuns?: number; signal?: AbortSignal } = {},
  ): Promise<Bottlenecks> {
    const models = [...runIndexOf(this.#workspace).reported(this.#list.indexed(filter), namedElsewhere)].filter(
      ({ actor, settings, outcome }) => actor === 'unguided' && settings.model && outcome !== 'infrastructure',
    );
    const cohorts = [
      ...grouped(
        models,
        ({ protocol, enforcement, settings: { experiment, range, agent, level, fromHop, budgets, agentOptions } }) =>
          JSON.stringify([
            experiment,
            range,
            agent,
            level,
            fromHop,
            budgets,
            agentOptions,
            protocol,
            isolationTextOf({ enforcement }),
          ]),
      ),
    ]
      .filter(([, runs]) => runs.some(({ settings }) => settings.model !== runs[0].settings.model))
      .sort(([a], [b]) => byText(a, b));

    const maps: HeatMap[] = [];
    let [read, omitted] = [0, 0];
    for (const [, runs] of cohorts) {
      signal?.throwIfAborted();
      const costs =
        read < mostRuns && (await this.#costsOf(runs.map(({ id }) => id).sort()).catch(passingOver(() => {})));
      read += runs.length;
      if (!costs) omitted++;
      const { experiment, range, agent, level } = runs[0].settings;
      const groups = [...new Set(runs.map((run) => contentId('group', settingsOf(run))))];
      for (const map of localize(costs || [], { weights: EQUAL_WEIGHTS, combine: 'mean' }))
        maps.push({ ...map, groups, filter: { ...filter, experiment, range, agent, level } });
    }
    return { maps: maps.sort((a, b) => (b.peak?.score ?? 0) - (a.peak?.score ?? 0)), omitted };
  }

  async #costsOf(ids: readonly string[]): Promise<RunCosts[]> {
    const all: RunCosts[] = [];
    for (const id of ids) {
      const record = this.#workspace.runs.get(id);
      const kept = this.#costs.get(`${id} ${record.startedAt}`, () => ({}));
      const run = storedRunOf(record, this.#workspace);
      kept.costs ??= runCostsOf(record, await readTrace(run, this.#workspace));
      all.push(kept.costs);
    }
    return all;
  }
}
