import { runIndexOf } from '../../workspace/index/run-index.js';
import type * as indexed from '../../workspace/index/run-query.js';
import type { RunSummary as IndexedSummary } from '../../workspace/index/run-summary.js';
import type { Workspace } from '../../workspace/workspace.js';
import { matchedPlaces } from './matched-runs.js';
import { Recent } from './recent.js';
import type { Facets, RunFilter, RunPage, RunQuery, RunSummary } from './shapes.js';
import type { StoredJudgments } from './stored-judgments.js';

const FACETS = ['experiment', 'agent', 'model', 'level', 'scale', 'scenario', 'template', 'depth', 'outcome'] as const;
const MOST_UNREADABLE = 20;

export function summaryOf(row: IndexedSummary): RunSummary {
  const { attempt: _attempt, counted, inputTokens, outputTokens, ...rest } = row;
  return {
    ...rest,
    group: counted ? row.group : null,
    task: row.origin === 'imported' ? row.task : null,
    tokens: inputTokens + outputTokens,
  };
}

/** Lists of runs, from the workspace's index. */
export class RunList {
  readonly #workspace: Workspace;
  readonly #judgments: StoredJudgments;
  readonly within: indexed.RunFilter;
  readonly #facets = new Recent<Facets>(1);
  readonly #counts = new Recent<Map<string, number>>(1);

  /** `within` holds for each key that a filter leaves out. */
  constructor(workspace: Workspace, judgments: StoredJudgments, within: indexed.RunFilter = {}) {
    this.within = within;
    this.#workspace = workspace;
    this.#judgments = judgments;
  }

  /** The same filter, in the index's terms. */
  indexed(filter: RunFilter): indexed.RunFilter {
    const { modal, vote, q, matched: _matched, sharedWith: _sharedWith, ...same } = filter;
    return {
      ...this.within,
      ...same,
      ...matchedPlaces(filter, (place, plain) =>
        runIndexOf(this.#workspace)
          .facets(this.indexed(plain), [place])
          [place].map(({ value }) => value),
      ),
      text: q,
      ...(same.group !== undefined && { counted: true }),
      ...((modal || vote) && { id: this.#judgments.runsWith({ modal, vote }) }),
    };
  }

  page({ offset = 0, limit, sort, order, ...filter }: RunQuery): RunPage {
    const query = { filter: this.indexed(filter), sort, descending: order !== 'asc', offset, limit };
    const { runs, total, unreadable } = runIndexOf(this.#workspace).list(query);
    return { items: runs.map(summaryOf), offset, total, unreadable: unreadable.slice(0, MOST_UNREADABLE) };
  }

  facets(): Facets {
    const index = runIndexOf(this.#workspace);
    return this.#facets.get(String(index.revision()), () => {
      const facets = index.facets({}, FACETS);
      const asText = FACETS.map((name) => [name, facets[name].map(({ value, runs }) => ({ value: `${value}`, runs }))]);
      return Object.fromEntries(asText) as Facets;
    });
  }

  countsByRange(): ReadonlyMap<string, number> {
    const index = runIndexOf(this.#workspace);
    return this.#counts.get(
      String(index.revision()),
      () => new Map(index.facets({}, ['range']).range.map(({ value, runs }) => [value, runs])),
    );
  }
}
