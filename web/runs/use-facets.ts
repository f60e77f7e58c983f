import { requestVerbatim } from '../data/client.js';
import { type Params, queryOf } from '../data/location.js';
import type { Facets } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';

/** Their values go back to the server as filters, so they are spelt out only where they are shown. */
export function useFacets(filter: Params, revision: number): Facets | undefined {
  return useResource<Facets>(`facets${queryOf(filter)}`, revision, requestVerbatim).data;
}
