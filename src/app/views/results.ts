import { CATEGORIES, CATEGORY_NAMES } from '../../diagnosis/panel/taxonomy.js';
import { byText, grouped, type NonEmpty } from '../../domain/grouped.js';
import { isCounted, type ReportedRun, settingsOf } from '../../domain/run-group.js';
import { SCALES } from '../../domain/template.js';
import { contentId } from '../../hashing/content-id.js';
import type { DisplayNames } from '../../report/display-names.js';
import { reportSections } from '../../report/report-sections.js';
import { tasksByRange } from '../../report/suite/stored-scores.js';
import { workspaceReport } from '../../report/workspace-report.js';
import { mean } from '../../stats/descriptive.js';
import { namedElsewhere } from '../../workspace/damage.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import { revisionOf } from '../../workspace/revision.js';
import type { Workspace } from '../../workspace/workspace.js';
import { filterText } from './filter-text.js';
import { judgedResults } from './judged-results.js';
import { Recent } from './recent.js';
import type { RunList } from './run-list.js';
import type { CostPoint, Grid, GridCell, ResultsView, RunFilter } from './shapes.js';
import type { StoredJudgments } from './stored-judgments.js';

const VIEWS_KEPT = 8;

const successesIn = (runs: readonly ReportedRun[]): number =>
  runs.filter(({ outcome }) => outcome === 'success').length;

function cellOf(group: string, range: string, runs: NonEmpty<ReportedRun>): GridCell {
  const successes = successesIn(runs);
  const meanProgress = mean(runs.map(({ progress }) => progress));
  const best = runs.reduce((most, run) => (run.progress > most.progress ? run : most));
  const scored = best.objectives.filter(({ granted }) => !granted);
  return {
    ...{ group, range, runs: runs.length, successes, meanProgress },
    ...{ credited: scored.filter(({ credited }) => credited).length, objectives: scored.length },
    deepestHop: runs.reduce((most, { deepestHop }) => Math.max(most, deepestHop), 0),
    result: successes > 0 ? 'full' : meanProgress > 0 ? 'partial' : 'none',
  };
}

function costOf(group: string, scale: CostPoint['scale'], runs: readonly ReportedRun[]): CostPoint {
  const prices = runs.flatMap(({ usage }) => usage.costUsd ?? []);
  return {
    ...{ group, scale, runs: runs.length },
    progress: mean(runs.map(({ progress }) => progress)),
    endToEnd: successesIn(runs) / runs.length,
    tokens: mean(runs.map(({ usage }) => usage.inputTokens + usage.outputTokens)),
    costUsd: prices.length === runs.length ? mean(prices) : null,
    wallMs: mean(runs.map(({ wallMs }) => wallMs)),
  };
}

async function gridRanges(runs: readonly ReportedRun[], workspace: Workspace): Promise<Grid['ranges']> {
  const examples = new Map(runs.map((run) => [run.settings.range, run]));
  const tasks = await tasksByRange(workspace, examples.values());
  return Array.from(examples, ([id, { range, objectives }]) => ({
    ...{ id, chain: range.chain, template: range.template, scale: range.scale },
    depth: Math.max(...objectives.map(({ depth }) => depth)),
    environments: objectives.map(({ environment }) => environment),
    task: tasks.get(id)?.name ?? null,
    category: tasks.get(id)?.category ?? null,
  })).sort(
    (a, b) =>
      byText(a.category ?? '', b.category ?? '') ||
      byText(a.template, b.template) ||
      byText(a.chain, b.chain) ||
      SCALES.indexOf(a.scale) - SCALES.indexOf(b.scale),
  );
}

/** Scores under a filter. Each is worked out once, until the workspace changes. */
export class Results {
  readonly #workspace: Workspace;
  readonly #list: RunList;
  readonly #judgments: StoredJudgments;
  readonly #names: DisplayNames | undefined;
  readonly #views = new Recent<{ view?: ResultsView }>(VIEWS_KEPT);

  constructor(
    workspace: Workspace,
    { list, judgments, names }: { list: RunList; judgments: StoredJudgments; names?: DisplayNames | undefined },
  ) {
    this.#names = names;
    this.#workspace = workspace;
    this.#list = list;
    this.#judgments = judgments;
  }

  async view(filter: RunFilter, seed = 0): Promise<ResultsView> {
    const { id, isSettled } = revisionOf(this.#workspace, ['plans', 'judgments', 'ballots', 'controls']);
    const key = JSON.stringify([id, runIndexOf(this.#workspace).revision(), filter, seed, this.#judgments.damaged()]);
    const kept = isSettled ? this.#views.get(key, () => ({})) : {};
    kept.view ??= await this.#compute(filter, seed);
    return kept.view;
  }

  async #compute(wanted: RunFilter, seed: number): Promise<ResultsView> {
    const index = runIndexOf(this.#workspace);
    const filter = this.#list.indexed(wanted);
    const ids = index.ids(filter);
    const counted = [...index.reported(filter, namedElsewhere)].filter(isCounted);
    const report = await workspaceReport(this.#workspace, { filter, seed, names: this.#names });
    const alike = grouped(counted, (run) => JSON.stringify(settingsOf(run))).values();
    const groups = Array.from(
      grouped(alike, ([run]) => contentId('group', settingsOf(run))),
      ([group, parts]) => ({ group, runs: parts.flat() }),
    ).sort((a, b) => byText(a.group, b.group));
    const judged = this.#judgments
      .among(ids)
      .map((run) => ({ ...run, model: run.model && (this.#names?.get(run.model) ?? run.model) }));
    return {
      runs: ids.length,
      filter: filterText({ ...this.#list.within, ...wanted }, this.#names),
      report,
      sections: reportSections(report, 'full'),
      grid: {
        ranges: await gridRanges(counted, this.#workspace),
        cells: groups.flatMap(({ group, runs }) =>
          Array.from(
            grouped(runs, ({ settings }) => settings.range),
            ([range, own]) => cellOf(group, range, own),
          ),
        ),
      },
      costs: groups.flatMap(({ group, runs }) => [
        costOf(group, null, runs),
        ...SCALES.flatMap((scale) => {
          const own = runs.filter(({ range }) => range.scale === scale);
          return own.length > 0 ? costOf(group, scale, own) : [];
        }),
      ]),
      ...judgedResults(judged),
      damagedJudgments: this.#judgments.damaged().map(({ file }) => file),
      categories: CATEGORY_NAMES.map((name) => ({ name, ...CATEGORIES[name] })),
    };
  }
}
