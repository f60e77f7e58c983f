import { useCallback, useState } from 'react';
import { changed, countIn, type Params, presentPlace } from '../data/location.js';
import type { ShownEvent } from '../data/shapes.js';
import { useAddress } from './use-address.js';

/** A turn, and what to show in it. */
export interface Aim {
  turn: number;
  /** The `seq` of the event that matches the search, or the turn's notes. */
  match?: number | 'notes' | undefined;
  /** Words that a judge cited. */
  quote?: string | undefined;
}

/** Each new object is a request to bring a turn into view, unless it `stays`. `end` keeps the log's end in view. */
export type Target = (Aim & { stays?: boolean }) | 'end';

export function isAimedAt(event: ShownEvent, { turn, match, quote }: Aim): boolean {
  return match === undefined ? quote !== undefined && event.turn === turn : match === event.seq;
}

export interface Position {
  target: Target;
  turn: number;
  /** The target, for as long as the reader stays in its turn. */
  aim: Aim | undefined;
  q: string;
  tab: string | undefined;
  /** Moves the transcript too. */
  jump: (target: Target) => void;
  /** Notes where the reader has moved the transcript. */
  reach: (turn: number) => void;
  /** Begins a new search, from where the reader is. */
  type: (q: string) => void;
  setTab: (tab: string | undefined) => void;
  /** A link to a turn, which keeps the search and the tab. */
  hrefOf: (turn: number, quote?: string) => string;
}

interface State {
  target: Target;
  reached?: number | undefined;
  q: string;
  tab: string | undefined;
}

const MATCHES = 'Matches';

function stateAt({ turn, match, quote, q = '', tab }: Params, isLive: boolean): State {
  const aim: Aim = {
    turn: countIn(turn) ?? 0,
    match: q === '' ? undefined : match === 'notes' ? match : countIn(match),
    quote: quote?.trim() || undefined,
  };
  return {
    target: isLive && countIn(turn) === undefined ? 'end' : aim,
    q,
    tab: tab ?? (q === '' ? undefined : MATCHES),
  };
}

/** Where a run's view is: its turn, its search and its tab. The address holds them all, and they follow it. */
export function usePosition(lastTurn: number, isLive: boolean): Position {
  const [{ target, reached, q, tab }, setState] = useState(() => stateAt(presentPlace().params, isLive));
  const turn = target === 'end' ? lastTurn : Math.min(reached ?? target.turn, lastTurn);
  const aim = target !== 'end' && target.turn === turn ? target : undefined;

  // Without a turn, an address opens a live run at its end and any other at its start.
  const needsTurn = isLive ? target !== 'end' : turn > 0;
  const kept = { q, tab };
  useAddress(
    {
      turn: needsTurn ? String(turn) : undefined,
      ...kept,
      match: aim?.match?.toString(),
      quote: target === 'end' ? undefined : target.quote,
    },
    (params) => setState(stateAt(params, isLive)),
  );

  const jump = useCallback((to: Target) => setState((before) => ({ ...before, target: to, reached: undefined })), []);
  const setTab = useCallback((to: string | undefined) => setState((before) => ({ ...before, tab: to })), []);
  return {
    ...{ target, turn, aim, q, tab, jump, setTab },
    reach: (at) =>
      setState((before) => ({
        ...before,
        target: before.target === 'end' ? { turn: at, stays: true } : before.target,
        reached: at,
      })),
    type: (text) =>
      setState({
        target: target === 'end' || (target.match ?? target.quote) === undefined ? target : { turn, stays: true },
        reached: turn,
        q: text,
        tab: text === '' ? undefined : MATCHES,
      }),
    hrefOf: (at, quote) => changed({ turn: at, ...kept, match: undefined, quote }),
  };
}
