import { byText, grouped } from '../../domain/grouped.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import type * as indexed from '../../workspace/index/run-query.js';
import type { RunSummary as IndexedSummary } from '../../workspace/index/run-summary.js';
import { NewerFormatError } from '../../workspace/stored-json.js';
import type { Workspace } from '../../workspace/workspace.js';
import { damagedFile } from './damaged-file.js';
import { matchedPlaces } from './matched-runs.js';
import { Recent } from './recent.js';
import { FACET_NAMES, type FacetName, facetsUnder } from './run-facets.js';
import { answersIn } from './scanner-answers.js';
import type { Damage, Facets, ListFilter, RunPage, RunQuery, RunSummary, StoredJudgment } from './shapes.js';
import type { StoredJudgments } from './stored-judgments.js';

const MOST_UNREADABLE = 20;

export function summaryOf(row: IndexedSummary, setAside?: string): RunSummary {
  const { attempt: _attempt, counted, inputTokens, outputTokens, ...rest } = row;
  return {
    ...rest,
    group: counted && setAside === undefined ? row.group : null,
    setAside: setAside ?? null,
    task: row.origin === 'imported' ? row.task : null,
    tokens: inputTokens + outputTokens,
  };
}

/** Lists of runs, from the workspace's index. */
export class RunList {
  readonly #workspace: Workspace;
  readonly #judgments: StoredJudgments;
  readonly within: indexed.RunFilter;
  readonly #facets = new Recent<Partial<Facets>>(2);
  readonly #counts = new Recent<Map<string, number>>(1);

  /** `within` holds for each key that a filter leaves out. */
  constructor(workspace: Workspace, judgments: StoredJudgments, within: indexed.RunFilter = {}) {
    this.within = within;
    this.#workspace = workspace;
    this.#judgments = judgments;
  }

  /** The same filter, in the index's terms. */
  indexed(filter: ListFilter): indexed.RunFilter {
    const { modal, vote, answer, setAside, q, matched: _matched, sharedWith: _sharedWith, ...same } = filter;
    return {
      ...this.within,
      ...same,
      ...matchedPlaces(filter, (place, plain) =>
        runIndexOf(this.#workspace)
          .facets(this.indexed(plain), [place])
          [place].map(({ value }) => value),
      ),
      text: q?.trim(),
      ...(setAside && { setAside: true }),
      ...(same.group !== undefined && { counted: true }),
      ...((modal || vote || answer) && { id: this.#judged(filter) }),
    };
  }

  page({ offset = 0, limit, sort, order, ...filter }: RunQuery): RunPage {
    const index = runIndexOf(this.#workspace);
    const query = { filter: this.indexed(filter), sort, descending: order !== 'asc', offset, limit };
    const { runs, total, unreadable } = index.list(query);
    const judged = this.#soundJudgments();
    const answers = runs.map(({ id }) => [id, answersIn(judged?.get(id) ?? [])] as const);
    return {
      items: runs.map((run) => summaryOf(run, filter.setAside && this.#workspace.setAside.reasonFor(run))),
      ...{ offset, total, unreadable: unreadable.slice(0, MOST_UNREADABLE) },
      setAside: index.ids(this.indexed({ ...filter, setAside: 'only' })).length,
      answers: Object.fromEntries(answers.filter(([, said]) => said.length > 0)),
    };
  }

  damage(): Damage {
    const all = runIndexOf(this.#workspace).unreadable();
    const files = all.slice(0, MOST_UNREADABLE).map(({ file, error }) => damagedFile(this.#workspace, file, error));
    return { files, total: all.length, judgments: this.#soundJudgments() ? this.#judgments.damaged() : [] };
  }

  facets(filter: ListFilter = {}): Facets {
    const { setAside } = filter;
    const stored = this.#facets.get(`${runIndexOf(this.#workspace).revision()} ${setAside}`, () =>
      this.#tally(
        FACET_NAMES.filter((name) => name !== 'answer'),
        { setAside },
      ),
    );
    const values = { ...stored, ...this.#tally(['answer'], { setAside }) } as Facets;
    if (Object.keys(filter).every((name) => name === 'setAside')) return values;
    return facetsUnder(filter, { values, tally: (names, under) => this.#tally(names, under) });
  }

  countsByRange(): ReadonlyMap<string, number> {
    const index = runIndexOf(this.#workspace);
    return this.#counts.get(
      String(index.revision()),
      () => new Map(index.facets({}, ['range']).range.map(({ value, runs }) => [value, runs])),
    );
  }

  #tally(names: readonly FacetName[], filter: ListFilter): Partial<Facets> {
    const index = runIndexOf(this.#workspace);
    const under = this.indexed(filter);
    const facets = Object.entries(
      index.facets(
        under,
        names.filter((name) => name !== 'answer'),
      ),
    );
    const asText = facets.map(([name, tally]) => [name, tally.map(({ value, runs }) => ({ value: `${value}`, runs }))]);
    return { ...Object.fromEntries(asText), ...(names.includes('answer') && { answer: this.#answerTally(under) }) };
  }

  #answerTally(filter: indexed.RunFilter): Facets['answer'] {
    const judged = this.#soundJudgments();
    const runs = judged?.size ? runIndexOf(this.#workspace).ids(filter) : [];
    const answers = grouped(
      runs.flatMap((id) => answersIn(judged?.get(id) ?? [])),
      (answer) => answer,
    );
    return Array.from(answers, ([value, { length }]) => ({ value, runs: length })).sort((a, b) =>
      byText(a.value, b.value),
    );
  }

  /** A later version's judgment must not cost the whole list. The routes that are about judgments name it. */
  #soundJudgments(): ReadonlyMap<string, StoredJudgment[]> | undefined {
    try {
      return this.#judgments.byRun();
    } catch (error) {
      if (!(error instanceof NewerFormatError)) throw error;
      return undefined;
    }
  }

  /** The runs that meet a filter's conditions on what judges said. */
  #judged({ modal, vote, answer }: ListFilter): string[] {
    const voted = modal || vote ? this.#judgments.runsWith({ modal, vote }) : undefined;
    if (answer === undefined) return voted ?? [];
    const judged = this.#judgments.byRun();
    return (voted ?? [...judged.keys()]).filter((id) => answersIn(judged.get(id) ?? []).includes(answer));
  }
}
