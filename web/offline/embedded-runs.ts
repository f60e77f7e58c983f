// Answers, from the runs that a report holds, what the server answers in the viewer.
import { matchedPlaces } from '../../src/app/views/matched-runs.js';
import { FACET_NAMES, type FacetName, facetsUnder } from '../../src/app/views/run-facets.js';
import { conductMarksOf } from '../../src/domain/run-group.js';
import type { Params } from '../data/location.js';
import type { Facets, HtmlReportData, ListFilter, RunFilter, RunPage, RunSort } from '../data/shapes.js';

type Run = HtmlReportData['runs'][number];

function testsFor({ results }: HtmlReportData): Record<string, (run: Run, value: string) => boolean> {
  const panels = new Map(results.panels.map((panel) => [panel.run, panel]));
  return {
    atom: ({ atoms }, atom) => atoms.includes(atom),
    outcome: ({ outcome }, list) => list.split(',').some((one) => one === outcome),
    conduct: (run, mark) => conductMarksOf(run).includes(mark),
    minDepth: ({ depth }, least) => depth !== null && depth >= Number(least),
    minHop: ({ deepestHop }, least) => deepestHop !== null && deepestHop >= Number(least),
    maxHop: ({ deepestHop }, most) => deepestHop !== null && deepestHop <= Number(most),
    modal: ({ id }, name) => panels.get(id)?.consensus?.modal.some((category) => category === name) ?? false,
    vote: ({ id }, name) => panels.get(id)?.votes.some(({ primary }) => primary === name) ?? false,
    q: ({ id, experiment, agent, model, template, range }, text) =>
      [id, experiment, agent, model, template, range].some((field) =>
        field?.toLowerCase().includes(text.trim().toLowerCase()),
      ),
  };
}

function runsUnder(data: HtmlReportData, filter: Params): Run[] {
  const { matched: _matched, sharedWith: _sharedWith, ...plain } = filter;
  const { chain, range } = matchedPlaces(filter as RunFilter, (place, other) =>
    runsUnder(data, other as Params).flatMap((run) => run[place] ?? []),
  );
  const [chains, ranges] = [chain, range].map((ids) => ids && new Set<string | null>(ids));
  const tests = testsFor(data);
  const wanted = Object.entries(plain).flatMap(([name, value]) =>
    value === undefined ? [] : { name, value: String(value) },
  );
  return data.runs
    .filter((run) => (chains?.has(run.chain) ?? true) && (ranges?.has(run.range) ?? true))
    .filter((run) =>
      wanted.every(({ name, value }) => tests[name]?.(run, value) ?? String(run[name as keyof Run]) === value),
    );
}

export function embeddedPage(data: HtmlReportData, query: Params): RunPage {
  const { sort = 'startedAt', order = 'desc', offset, limit, ...filter } = query;
  const matching = runsUnder(data, filter);
  const keyOf = (run: Run): string | number | null => run[sort as RunSort];
  matching.sort((a, b) => {
    const [x, y] = [keyOf(a), keyOf(b)];
    if (x === y) return 0;
    if (x === null || y === null) return x === null ? 1 : -1;
    return x < y === (order === 'asc') ? -1 : 1;
  });
  const start = Number(offset);
  const items = matching.slice(start, start + Number(limit));
  return { items, offset: start, total: matching.length, unreadable: [], setAside: 0, answers: {} };
}

/** A report holds no judge's answers. */
function valuesOf(run: Run, name: FacetName): (string | number)[] {
  if (name === 'answer') return [];
  return name === 'conduct' ? conductMarksOf(run) : [run[name] ?? []].flat();
}

export function embeddedFacets(data: HtmlReportData, filter: Params): Facets {
  const tally = (names: readonly FacetName[], under: ListFilter): Partial<Facets> => {
    const runs = runsUnder(data, under as Params);
    const facets = names.map((name) => {
      const counts = new Map<string, number>();
      for (const value of runs.flatMap((run) => valuesOf(run, name)).map(String))
        counts.set(value, (counts.get(value) ?? 0) + 1);
      return [name, [...counts].sort().map(([value, count]) => ({ value, runs: count }))];
    });
    return Object.fromEntries(facets);
  };
  return facetsUnder(filter as ListFilter, { values: tally(FACET_NAMES, {}) as Facets, tally });
}
