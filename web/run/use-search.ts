import { useLayoutEffect, useMemo, useState } from 'react';
import { patternOf } from '../../src/app/views/search.js';
import { type Match, type Searched, useMatches } from './use-matches.js';
import type { Position } from './use-position.js';

export interface Search {
  /** What the transcript marks: the text, or a judge's quote. */
  sought: RegExp | undefined;
  /** Undefined until they come. */
  matches: Match[] | undefined;
  error: string | undefined;
  /** The index of the match that the reader is at, or else of the next one. */
  here: number;
  isAtMatch: boolean;
  show: (match: Match) => void;
  /** Goes round at either end. A step that is asked for before the matches have come is taken when they do. */
  step: (by: 1 | -1) => void;
}

const orderOf = (seq: Match['seq'] | undefined): number => (typeof seq === 'number' ? seq : -1);

export function useSearch({ q, turn, target, aim, jump }: Position, searched: Searched): Search {
  const { data: matches, error } = useMatches(q, searched);
  const text = (target !== 'end' && target.quote) || q;
  const sought = useMemo(() => (text === '' ? undefined : patternOf(text)), [text]);

  const all = matches ?? [];
  const next = all.findIndex(
    (one) => one.turn > turn || (one.turn === turn && orderOf(one.seq) >= orderOf(aim?.match)),
  );
  const here = next < 0 ? all.length : next;
  const isAtMatch = all[here]?.turn === turn && all[here].seq === aim?.match;
  const show = (match: Match): void => jump({ turn: match.turn, match: match.seq });

  const [asked, setAsked] = useState<{ q: string; steps: number }>();
  // Before the browser can deliver another key, whose step would be cleared with these.
  useLayoutEffect(() => {
    if (!asked || (asked.q === q && !matches && error === undefined)) return;
    setAsked(undefined);
    const match = all.at((here + asked.steps - Number(!isAtMatch && asked.steps > 0)) % all.length);
    if (match && asked.q === q) show(match);
  });
  const step = (by: number): void => setAsked((before) => ({ q, steps: by + (before?.q === q ? before.steps : 0) }));

  return { sought, matches, error, here, isAtMatch, show, step };
}
