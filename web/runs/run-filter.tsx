import type { ReactNode } from 'react';
import { FACET_NAMES } from '../../src/app/views/run-facets.js';
import type { Params } from '../data/location.js';
import type { Facets, RunFilter } from '../data/shapes.js';
import { FilterChips, FilterChoice, FilterTicks, only } from '../parts/filters.js';

/** Those that most runs have no value of, with their labels. */
const SPARSE: Partial<Record<keyof Facets, string>> = {
  refusedBy: 'refuser',
  conduct: 'conduct',
  pack: 'pack',
  answer: 'answer',
};

const CHIPS: Record<Exclude<keyof RunFilter, keyof Facets | 'q'>, string> = {
  origin: 'origin',
  actor: 'actor',
  group: 'counted in',
  range: 'on',
  chain: 'on',
  atom: 'with',
  matched: 'chains run at all',
  sharedWith: 'ranges shared with',
  minDepth: 'depth at least',
  minHop: 'hops at least',
  maxHop: 'hops at most',
  modal: 'latest panel leads with',
  vote: 'latest panel has a vote for',
};

/** The parameters of an address that narrow runs. */
export function runFilterIn(params: Params): Params {
  return only(params, [...FACET_NAMES, ...Object.keys(CHIPS), 'q']);
}

export function RunFilters({ facets, params }: { facets: Facets | undefined; params: Params }): ReactNode {
  return (
    <>
      {FACET_NAMES.map((name) => {
        const shared = { name, options: facets?.[name] ?? [], params };
        if (name === 'outcome') return <FilterTicks key={name} {...shared} />;
        return <FilterChoice key={name} {...shared} label={SPARSE[name]} isSparse={name in SPARSE} />;
      })}
      <FilterChips labels={CHIPS} params={params} />
    </>
  );
}
