// Where turns stand in a transcript's scrolling pane.
import type { Target } from './use-position.js';

export const turnOf = (element: HTMLElement): number => Number(element.dataset.turn);
const turnsIn = (pane: HTMLElement): HTMLElement[] => [...pane.querySelectorAll<HTMLElement>('.turn')];
export const topOf = (element: Element, pane: Element): number =>
  element.getBoundingClientRect().top - pane.getBoundingClientRect().top;

export const isAtEnd = (pane: Element): boolean => pane.scrollHeight - pane.scrollTop - pane.clientHeight < 2;

/** Whether the reader has scrolled. A pane is also pulled back to its end when it grows, or its content shrinks. */
export function isScrolledFrom(scrollTop: number | undefined, pane: Element): boolean {
  return scrollTop !== undefined && pane.scrollTop !== scrollTop && !(pane.scrollTop < scrollTop && isAtEnd(pane));
}

export function isInView(element: Element, pane: Element): boolean {
  const top = topOf(element, pane);
  return top < pane.clientHeight && top + element.clientHeight > 0;
}

/** Scrolls to a turn, and on to its mark if that is further down. Gives the turn that it found. */
export function reveal(pane: HTMLElement, target: Target): number | undefined {
  if (target === 'end') {
    pane.scrollTop = pane.scrollHeight;
    return undefined;
  }
  const turns = turnsIn(pane);
  const turn =
    pane.querySelector(`[data-seq="${target.match}"]`)?.closest<HTMLElement>('.turn') ??
    turns.find((element) => turnOf(element) >= target.turn) ??
    turns.at(-1);
  if (!turn) return undefined;
  pane.scrollTop += topOf(turn, pane) - Math.min(80, pane.clientHeight / 8);
  const mark = turn.querySelector('.aimed mark') ?? turn.querySelector('.aimed');
  if (mark && topOf(mark, pane) > pane.clientHeight - 40) pane.scrollTop += topOf(mark, pane) - pane.clientHeight / 3;
  return turnOf(turn);
}

/** The turn being read: the one across a line that moves down the pane as the log's end comes into view. */
export function turnInView(pane: HTMLElement): number | undefined {
  const { scrollTop, scrollHeight, clientHeight } = pane;
  const below = scrollHeight - clientHeight - scrollTop;
  const ramp = Math.max(1, Math.min(clientHeight, scrollHeight - clientHeight));
  const line = Math.min(scrollTop + 1, 100) + Math.max(0, 1 - below / ramp) * (clientHeight - 110);
  const turn = turnsIn(pane).findLast((element) => topOf(element, pane) <= line);
  return turn && turnOf(turn);
}
