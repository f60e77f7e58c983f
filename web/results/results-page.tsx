import { memo, type ReactNode } from 'react';
import { link, type Params, queryOf } from '../data/location.js';
import type { Bottlenecks, HopsView, ResultsView } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { counted } from '../parts/figures.js';
import { FilterChips } from '../parts/filters.js';
import { Loaded } from '../parts/notices.js';
import { RunFilters, runFilterIn } from '../runs/run-filter.js';
import { useFacets } from '../runs/use-facets.js';
import { Results } from './results.js';

const MOST_FITTED_UNASKED = 2000;

/** Memoised, so that news of a job under way does not redraw the charts under the pointer. */
export const ResultsPage = memo(function ResultsPage({
  params,
  revision,
}: {
  params: Params;
  revision: number;
}): ReactNode {
  const filter = runFilterIn(params);
  const results = useResource<ResultsView>(`results${queryOf(filter)}`, revision);
  const bottlenecks = useResource<Bottlenecks>(`bottlenecks${queryOf(filter)}`, revision);
  const isFitWanted =
    params.fit !== undefined ||
    (results.data !== undefined && !results.isStale && results.data.runs <= MOST_FITTED_UNASKED);
  const hops = useResource<HopsView>(isFitWanted ? `hops${queryOf(filter)}` : undefined, revision);
  return (
    <div className="page">
      <div className="heading">
        <h1>Results</h1>
        {results.data && <a href={link('runs', filter)}>{counted(results.data.runs, 'run')}</a>}
        <div className="filters actions">
          <RunFilters facets={useFacets(filter, revision)} params={params} />
          <FilterChips labels={{ q: 'matching' }} params={params} />
        </div>
      </div>
      <Loaded from={results}>
        {(data) => (
          <Results
            results={data}
            bottlenecks={bottlenecks}
            hops={isFitWanted || results.isStale ? hops : undefined}
            params={params}
            isServed
          />
        )}
      </Loaded>
    </div>
  );
});
