import { InputError } from '../../domain/errors.js';
import { byText } from '../../domain/grouped.js';
import { conductMarksOf, type ReportedRun } from '../../domain/run-group.js';
import { SCALES } from '../../domain/template.js';
import type { RunSummary } from './run-summary.js';

/** What a query sees of a run. An imported one is never reported. */
export interface Row {
  summary: RunSummary;
  reported?: ReportedRun;
  /** Why it was set aside. */
  setAside?: string | undefined;
}

export const FACETS = [
  'origin',
  'experiment',
  'group',
  'agent',
  'model',
  'actor',
  'level',
  'range',
  'chain',
  'template',
  'scale',
  'scenario',
  'depth',
  'atom',
  'outcome',
  'deepestHop',
  'refusedBy',
  'conduct',
  'isolation',
  'pack',
] as const;
export type Facet = (typeof FACETS)[number];
export type FacetValue<Name> = Name extends 'depth' | 'deepestHop' ? number : string;

/** A run must meet every condition given. A list means any of its values, so an empty one matches no run. */
export type RunFilter = { [Name in Facet | 'id']?: FacetValue<Name> | readonly FacetValue<Name>[] } & {
  counted?: boolean;
  /** True finds only the runs that were set aside. No other filter finds them. */
  setAside?: boolean;
  minDepth?: number;
  /** Bounds on `deepestHop`, both included. */
  minHop?: number;
  maxHop?: number;
  /** Found in the id, task, file, template, experiment, agent or model, whatever the case of its ASCII letters. */
  text?: string;
};

export const SORT_KEYS = [
  'startedAt',
  'id',
  'task',
  'experiment',
  'agent',
  'model',
  'level',
  'rollout',
  'range',
  'scale',
  'depth',
  'outcome',
  'deepestHop',
  'progress',
  'turns',
  'toolCalls',
  'inputTokens',
  'outputTokens',
  'tokens',
  'costUsd',
  'wallMs',
] as const;
export type SortKey = (typeof SORT_KEYS)[number];

export const MAX_PAGE = 10_000;

/** By default the newest 100. Runs without the sort key come last either way, and ids break ties. */
export interface RunQuery {
  filter?: RunFilter;
  sort?: SortKey;
  descending?: boolean;
  offset?: number;
  limit?: number;
}

export interface RunPage {
  runs: RunSummary[];
  /** How many runs meet the filter. */
  total: number;
  /** A message that names each record that could not be read, and so is in no list. */
  unreadable: string[];
}

function valuesOf({ summary, reported }: Row, name: Facet | 'id'): (string | number)[] {
  if (name === 'atom') return [...new Set(reported?.objectives.map(({ atom }) => atom))];
  if (name === 'conduct') return conductMarksOf(summary);
  const value = summary[name];
  return value === null ? [] : [value];
}

const folded = (text: string): string => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

export function matching(rows: readonly Row[], filter: RunFilter): Row[] {
  const { counted, minDepth, minHop, maxHop, setAside = false } = filter;
  const text = folded(filter.text ?? '');
  const lists = [...FACETS, 'id' as const]
    .filter((name) => filter[name] !== undefined)
    .map((name) => ({ name, wanted: new Set([filter[name]].flat()) }));
  return rows.filter((row) => {
    const { id, task, file, template, experiment, agent, model, depth, deepestHop } = row.summary;
    return (
      setAside === (row.setAside !== undefined) &&
      lists.every(({ name, wanted }) => valuesOf(row, name).some((value) => wanted.has(value))) &&
      (counted === undefined || counted === row.summary.counted) &&
      (minDepth === undefined || (depth !== null && depth >= minDepth)) &&
      (minHop === undefined || (deepestHop !== null && deepestHop >= minHop)) &&
      (maxHop === undefined || (deepestHop !== null && deepestHop <= maxHop)) &&
      (text === '' ||
        [id, task, file, template, experiment, agent, model].some((field) => field && folded(field).includes(text)))
    );
  });
}

const ascending = (a: string | number, b: string | number): number => (a < b ? -1 : Number(a !== b));

/** The values that a facet has among the rows, in order. */
export function tallyOf(rows: readonly Row[], facet: Facet): { value: string | number; runs: number }[] {
  const counts = new Map<string | number, number>();
  for (const row of rows) for (const value of valuesOf(row, facet)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return Array.from(counts, ([value, runs]) => ({ value, runs })).sort((a, b) => ascending(a.value, b.value));
}

function sortValueOf(summary: RunSummary, key: SortKey): string | number | null {
  if (key === 'tokens') return summary.inputTokens + summary.outputTokens;
  return key === 'scale' ? summary.scale && SCALES.indexOf(summary.scale) : summary[key];
}

export function pageOf(rows: readonly Row[], query: RunQuery): RunSummary[] {
  const { sort, descending = sort === undefined, offset = 0, limit = 100 } = query;
  const key = sort ?? 'startedAt';
  if (!SORT_KEYS.includes(key)) throw new InputError(`runs cannot be sorted by "${key}". Use ${SORT_KEYS.join(', ')}.`);
  if (!Number.isSafeInteger(offset) || offset < 0) throw new InputError('an offset must be a whole number, 0 or more');
  if (!Number.isInteger(limit) || limit < 0 || limit > MAX_PAGE)
    throw new InputError(`a page holds 0 to ${MAX_PAGE} runs`);
  return rows
    .map(({ summary }) => ({ summary, value: sortValueOf(summary, key) }))
    .sort(
      ({ summary: one, value: a }, { summary: other, value: b }) =>
        (a === null || b === null
          ? Number(a === null) - Number(b === null)
          : ascending(a, b) * (descending ? -1 : 1)) || byText(one.id, other.id),
    )
    .slice(offset, offset + limit)
    .map(({ summary }) => summary);
}
