import type { Facets, ListFilter } from './shapes.js';

export type FacetName = keyof Facets;
type Tally = { value: string; runs: number }[];

export const FACET_NAMES = [
  ...['experiment', 'agent', 'model', 'level', 'scale', 'scenario', 'template', 'depth', 'outcome'],
  ...['refusedBy', 'conduct', 'isolation', 'pack', 'answer'],
] as const satisfies readonly FacetName[];

export interface FacetSource {
  /** Every value that a run has, whatever the filter. */
  values: Facets;
  /** The values that these facets have among the runs that meet a filter. */
  tally(names: readonly FacetName[], filter: ListFilter): Partial<Record<FacetName, Tally>>;
}

/** Counts, for each value, the runs that the list would hold if that value alone were chosen and the other filters stayed. */
export function facetsUnder(filter: ListFilter, { values, tally }: FacetSource): Facets {
  const unset = FACET_NAMES.filter((name) => filter[name] === undefined);
  const shared = tally(unset, filter);
  // These filters choose chains or ranges by the runs that the others leave, so each value changes what they keep.
  const isEntangled = filter.matched !== undefined || filter.sharedWith !== undefined;
  const counted = (name: FacetName): Tally => {
    if (!isEntangled) return shared[name] ?? tally([name], { ...filter, [name]: undefined })[name] ?? [];
    return values[name].flatMap(({ value }) => {
      const chosen = { ...filter, [name]: name === 'depth' ? Number(value) : value };
      return tally([name], chosen)[name]?.find((one) => one.value === value) ?? [];
    });
  };
  const facets = FACET_NAMES.map((name) => {
    const counts = new Map(counted(name).map(({ value, runs }) => [value, runs]));
    return [name, values[name].map(({ value }) => ({ value, runs: counts.get(value) ?? 0 }))];
  });
  return Object.fromEntries(facets) as Facets;
}
