import { relative } from 'node:path';
import { readTrace } from '../../diagnosis/read-trace.js';
import { EQUAL_WEIGHTS } from '../../diagnosis/resources/bottleneck-score.js';
import { localize, type RunCosts, runCostsOf } from '../../diagnosis/resources/localize.js';
import { byText, grouped } from '../../domain/grouped.js';
import { isolationTextOf, settingsOf } from '../../domain/run-group.js';
import { contentId } from '../../hashing/content-id.js';
import { namedElsewhere, passingOver } from '../../workspace/damage.js';
import { logFileOf } from '../../workspace/event-log.js';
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
    const damaged: string[] = [];
    let [read, omitted] = [0, 0];
    for (const [, runs] of cohorts) {
      signal?.throwIfAborted();
      const ids = runs.map(({ id }) => id).sort();
      const costs = read < mostRuns && (await this.#costsOf(ids, (file) => damaged.push(file)));
      read += runs.length;
      if (!costs) omitted++;
      const { experiment, range, agent, level } = runs[0].settings;
      const groups = [...new Set(runs.map((run) => contentId('group', settingsOf(run))))];
      for (const map of localize(costs || [], { weights: EQUAL_WEIGHTS, combine: 'mean' }))
        maps.push({ ...map, groups, filter: { ...filter, experiment, range, agent, level } });
    }
    return {
      maps: maps.sort((a, b) => (b.peak?.score ?? 0) - (a.peak?.score ?? 0)),
      omitted,
      ...(damaged.length > 0 && { damaged }),
    };
  }

  /** Undefined once `onDamage` has been told of a file that cannot be read. */
  async #costsOf(ids: readonly string[], onDamage: (file: string) => void): Promise<RunCosts[] | undefined> {
    const { runs, folder } = this.#workspace;
    const all: RunCosts[] = [];
    for (const id of ids) {
      let file = relative(folder, runs.pathOf(id));
      try {
        const record = runs.get(id);
        file = logFileOf(id, record.attempt);
        const kept = this.#costs.get(`${id} ${record.startedAt}`, () => ({}));
        kept.costs ??= runCostsOf(record, await readTrace(storedRunOf(record, this.#workspace), this.#workspace));
        all.push(kept.costs);
      } catch (error) {
        return passingOver(() => onDamage(file))(error);
      }
    }
    return all;
  }
}
