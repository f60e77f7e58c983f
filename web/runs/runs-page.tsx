import type { ReactNode } from 'react';
import { type Params, queryOf } from '../data/location.js';
import type { RunPage } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { listFilterIn, RunList, runQueryIn } from './run-list.js';
import { useFacets } from './use-facets.js';

export function RunsPage({ params, revision }: { params: Params; revision: number }): ReactNode {
  const page = useResource<RunPage>(`runs${queryOf(runQueryIn(params))}`, revision);
  return <RunList page={page} facets={useFacets(listFilterIn(params), revision)} params={params} isServed />;
}
