import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';
import { Failure } from '../parts/notices.js';
import { Sought } from './long-text.js';
import { isAtEnd, isInView, isScrolledFrom, reveal, topOf, turnInView, turnOf } from './pane-geometry.js';
import { type TurnNotes, Turns } from './turns.js';
import { type EventReader, type EventWindow, endOf, startOf, useEventWindow } from './use-event-window.js';
import type { Position, Target } from './use-position.js';
import { useUnclipped } from './use-unclipped.js';

interface TranscriptProps {
  read: EventReader;
  position: Position;
  sought: RegExp | undefined;
  /** How many events the log is known to hold, which grows in a live run. */
  known: number;
  notes?: TurnNotes | undefined;
}

/** More is loaded when an end of the window is this near, in pixels. */
const REACH = 1200;

function holds(window: EventWindow, target: Target, known: number): boolean {
  const [first, last] = [window.events[0], window.events.at(-1)];
  if (!first || !last) return false;
  if (target === 'end') return known - endOf(window) < 100;
  if (typeof target.match === 'number') return first.seq <= target.match && target.match <= last.seq;
  return (first.seq === 0 || first.turn < target.turn) && target.turn <= last.turn;
}

export function Transcript({ read, position, sought, known, notes }: TranscriptProps): ReactNode {
  const { target, aim, turn: current, reach, hrefOf } = position;
  const [window, move] = useEventWindow(read);
  const events = useUnclipped(window?.events, aim, sought);
  const paneRef = useRef<HTMLDivElement>(null);
  const view = useRef<{
    /** The target for which a window was last asked, with the window that was shown then. */
    asked?: { target: Target; window: EventWindow | undefined };
    revealed?: Target;
    /** The reader has not touched the pane since the target was revealed, so it is kept in view whatever shifts. */
    isPinned?: boolean;
    /** Where the pane was left by this component, as opposed to the reader. */
    scrollTop?: number;
    /** An event in view, and its distance from the top of the content. It is held still as the window moves. */
    anchor?: { seq: string | undefined; top: number } | undefined;
  }>({}).current;

  const settle = (pane: HTMLElement): void => {
    const anchor = [...pane.querySelectorAll<HTMLElement>('.event:not(:empty)')].find(
      (event) => topOf(event, pane) >= 0,
    );
    view.anchor = anchor && { seq: anchor.dataset.seq, top: topOf(anchor, pane) + pane.scrollTop };
    view.scrollTop = pane.scrollTop;
    if (!window || window.error) return;
    const isNearEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < REACH;
    if (isNearEnd && endOf(window) < Math.max(known, window.total)) move('later');
    else if (pane.scrollTop < REACH && startOf(window) > 0) move('earlier');
  };

  /** Keeps the reader's place through a change of the content or of the pane's size. */
  const hold = (pane: HTMLElement): void => {
    const isScrolled = isScrolledFrom(view.scrollTop, pane);
    if (view.isPinned && !isScrolled) reveal(pane, target);
    else {
      const anchor = view.anchor && pane.querySelector(`[data-seq="${view.anchor.seq}"]`);
      const shift = anchor && view.anchor ? topOf(anchor, pane) + pane.scrollTop - view.anchor.top : 0;
      // Content that shrank has already pulled the pane back to its end.
      if (Math.abs(shift) >= 1) pane.scrollTop = (isAtEnd(pane) ? (view.scrollTop ?? 0) : pane.scrollTop) + shift;
      // The event that says so is still to come.
      else if (isScrolled) return;
      view.isPinned = false;
      const turn = isScrolled ? turnInView(pane) : undefined;
      if (turn !== undefined) reach(turn);
    }
    settle(pane);
  };

  useLayoutEffect(() => {
    const pane = paneRef.current;
    if (!pane) return;
    const isAnswered = view.asked?.target === target && view.asked.window !== window;
    if (target !== 'end' && (view.revealed === target || (target.stays && view.revealed))) {
      delete view.asked;
      if (view.revealed !== target) view.isPinned = false;
      hold(pane);
    } else if (window && (isAnswered || holds(window, target, known))) {
      // In a narrow window the link that led here is below the pane.
      if (view.revealed && target !== 'end') pane.scrollIntoView({ block: 'nearest' });
      const shown = reveal(pane, target);
      // An address may name an event that is not in its turn.
      if (target !== 'end' && target.match !== undefined && shown !== undefined && shown !== target.turn) reach(shown);
      view.revealed = target;
      view.isPinned = true;
      delete view.asked;
      settle(pane);
    } else if (view.asked?.target !== target) {
      view.asked = { target, window };
      if (target === 'end') move({ before: known });
      else move(typeof target.match === 'number' ? { from: target.match } : { turn: target.turn });
    }
  });

  const onScroll = useEffectEvent((pane: HTMLElement): void => {
    if (view.asked || !isScrolledFrom(view.scrollTop, pane)) return;
    const turn = turnInView(pane);
    if (turn !== undefined && !(target === 'end' && isAtEnd(pane))) {
      view.isPinned = false;
      reach(turn);
    }
    settle(pane);
  });
  const onClick = useEffectEvent((pane: HTMLElement, clicked: Element): void => {
    const turn = clicked.closest<HTMLElement>('.turn');
    // A link leaves the present place in the history as it is.
    if (!turn || clicked.closest('a')) return;
    view.isPinned = false;
    reach(turnOf(turn));
    settle(pane);
  });
  const onResize = useEffectEvent((pane: HTMLElement): void => {
    if (view.asked || !view.revealed || isScrolledFrom(view.scrollTop, pane)) return;
    hold(pane);
    const turn = pane.querySelector('.turn[aria-current]');
    if (!turn || isInView(turn, pane)) return;
    reveal(pane, { turn: current });
    settle(pane);
  });

  useEffect(() => {
    const pane = paneRef.current;
    if (!pane) return;
    const stop = new AbortController();
    const sizes = new ResizeObserver(() => onResize(pane));
    sizes.observe(pane);
    pane.addEventListener('scroll', () => onScroll(pane), stop);
    pane.addEventListener('click', (event) => onClick(pane, event.target as Element), stop);
    return () => {
      sizes.disconnect();
      stop.abort();
    };
  }, []);

  return (
    <div className="transcript" ref={paneRef}>
      <Sought value={sought}>{events && <Turns {...{ events, current, notes, hrefOf, aim }} />}</Sought>
      {window?.error && <Failure message={window.error} />}
      {!window && <p className="loading">Loading…</p>}
      {window?.total === 0 && !window.error && <p className="loading">The log has no events yet.</p>}
    </div>
  );
}
