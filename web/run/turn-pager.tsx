import type { ReactNode } from 'react';
import { whole } from '../parts/figures.js';
import { useKeys } from './keys.js';
import type { Position } from './use-position.js';

/** Says which turn is shown, and moves by its buttons or by the keys. */
export function TurnPager({ position: { turn, jump }, lastTurn }: { position: Position; lastTurn: number }): ReactNode {
  const to = (at: number) => (): void => jump({ turn: Math.max(0, Math.min(lastTurn, at)) });
  const [previous, next] = [to(turn - 1), to(turn + 1)];
  useKeys({
    ...{ j: next, ArrowRight: next, k: previous, ArrowLeft: previous },
    ...{ g: to(0), Home: to(0), G: to(lastTurn), End: to(lastTurn) },
  });
  return (
    <span className="pager">
      <button type="button" aria-label="Previous turn" onClick={previous}>
        ‹
      </button>
      turn {whole(turn)} of {whole(lastTurn)}
      <button type="button" aria-label="Next turn" onClick={next}>
        ›
      </button>
    </span>
  );
}
