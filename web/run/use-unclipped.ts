import { useContext, useEffect, useMemo, useState } from 'react';
import { answeredIn, piecesOf, textsOf } from '../../src/app/views/event-wording.js';
import type { ShownEvent } from '../data/shapes.js';
import { WholeEvent } from './event.js';
import { type Aim, isAimedAt } from './use-position.js';

/** Whole events can be large, so only the latest few are kept. */
const MOST_KEPT = 20;

/** The clipped events that are aimed at, unless what is sought already shows. */
function hidingMatch(events: readonly ShownEvent[], aim: Aim, sought: RegExp): ShownEvent[] {
  const aimed = events.filter((event) => isAimedAt(event, aim));
  const answered = answeredIn(events.filter(({ turn }) => turn === aim.turn));
  const texts = aimed.flatMap((event) => piecesOf(event, answered).flatMap(textsOf));
  return texts.some((text) => sought.test(text)) ? [] : aimed.filter(({ clipped }) => clipped !== undefined);
}

/** The same events, but whole where clipping would hide the match that the reader was brought to. */
export function useUnclipped(
  events: ShownEvent[] | undefined,
  aim: Aim | undefined,
  sought: RegExp | undefined,
): ShownEvent[] | undefined {
  const fetchWhole = useContext(WholeEvent);
  const [wholes, setWholes] = useState<ShownEvent[]>([]);
  const shown = useMemo(
    () => events?.map((event) => wholes.find(({ seq }) => seq === event.seq) ?? event),
    [events, wholes],
  );
  const wanted = useMemo(() => shown && aim && sought && hidingMatch(shown, aim, sought)[0]?.seq, [shown, aim, sought]);
  useEffect(() => {
    if (wanted === undefined) return;
    fetchWhole?.(wanted).then(
      (whole) =>
        setWholes((before) => [
          ...before.filter(({ turn }, at) => turn === whole.turn || before.length - at < MOST_KEPT),
          whole,
        ]),
      // The event keeps its own button, which tries again and says what failed.
      () => {},
    );
  }, [wanted, fetchWhole]);
  return shown;
}
