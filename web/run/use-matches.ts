import { useMemo } from 'react';
import { excerptOf, patternOf } from '../../src/app/views/search.js';
import type { Resource } from '../data/resource.js';
import type { SearchQuery, SearchResult } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import type { TurnNotes } from './turns.js';

const TYPING_PAUSE_MS = 120;
const PAGE = 1000;

type Hit = SearchResult['hits'][number];

export type Finder = (query: Required<SearchQuery>, init: RequestInit) => Promise<SearchResult>;

/** An event that holds the text, or a turn whose notes do. */
export interface Match extends Omit<Hit, 'seq' | 'type'> {
  seq: number | 'notes';
  type: string;
}

export interface Searched {
  find: Finder;
  /** How many the log holds. As it grows, only the new part is searched. */
  events: number;
  notes?: TurnNotes;
}

/** Each call gives every hit so far, and reads only what the calls before it had not settled. */
function growingSearch(find: Finder): (q: string, init: RequestInit) => Promise<Hit[]> {
  let last = { q: '', hits: [] as Hit[], resume: 0 };
  return async (q, init) => {
    if (q === '') return [];
    if (q !== last.q) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    let resume = q === last.q ? last.resume : 0;
    const hits = last.hits.filter(({ seq }) => seq < resume);
    for (let from: number | null = resume; from !== null; ) {
      init.signal?.throwIfAborted();
      const page = await find({ q, from, limit: PAGE }, init);
      hits.push(...page.hits);
      ({ next: from, resume } = page);
    }
    last = { q, hits, resume };
    return hits;
  };
}

function matchesInNotes(notes: TurnNotes | undefined, q: string): Match[] {
  const pattern = patternOf(q);
  return [...(notes ?? [])].flatMap(([turn, texts]) => {
    const excerpt = excerptOf(texts, pattern);
    return excerpt ? { turn, seq: 'notes' as const, type: 'note', ...excerpt } : [];
  });
}

/** Every match in a run, in the transcript's order. There is no data until the whole log has been searched. */
export function useMatches(q: string, { find, events, notes }: Searched): Resource<Match[]> {
  const search = useMemo(() => growingSearch(find), [find]);
  const { data: hits, error, isStale } = useResource(q, q && events, search);
  return useMemo(() => {
    if (isStale || q === '') return {};
    const data = hits && [...matchesInNotes(notes, q), ...hits].sort((a, b) => a.turn - b.turn);
    return { ...(data && { data }), ...(error !== undefined && { error }) };
  }, [hits, error, isStale, notes, q]);
}
