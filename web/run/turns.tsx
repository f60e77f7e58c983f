import { memo, type ReactNode } from 'react';
import { answeredIn } from '../../src/app/views/event-wording.js';
import type { ShownEvent } from '../data/shapes.js';
import { Tag } from '../parts/badges.js';
import { compact } from '../parts/figures.js';
import { EventEntry } from './event.js';
import { Marked } from './long-text.js';
import { type Aim, isAimedAt } from './use-position.js';

/** What was found in a turn, in a few words each. */
export type TurnNotes = ReadonlyMap<number, readonly string[]>;

interface TurnProps {
  turn: number;
  events: ShownEvent[];
  href: string;
  isCurrent: boolean;
  notes: readonly string[] | undefined;
  aim: Aim | undefined;
}

/** A submission's credit is logged before the call's own result, but reads better after it. */
const placeOf = ({ type }: ShownEvent): number => ({ submission: 1, credit: 1, end: 2 })[type as string] ?? 0;

function clock(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

const Turn = memo(
  function Turn({ turn, events, href, isCurrent, notes, aim }: TurnProps): ReactNode {
    const answered = answeredIn(events);
    const tokens = events.reduce(
      (sum, event) => sum + (event.type === 'model' ? event.usage.inputTokens + event.usage.outputTokens : 0),
      0,
    );
    return (
      <section className="turn" data-turn={turn} aria-label={`Turn ${turn}`} aria-current={isCurrent || undefined}>
        <header>
          <a href={href}>{turn === 0 ? 'start' : turn}</a>
          {turn > 0 && <small title="Time since the start">{clock(events[0]?.atMs ?? 0)}</small>}
          {tokens > 0 && <small title="Tokens in and out">{compact(tokens)} tok</small>}
        </header>
        <div className="turn-body">
          {notes && (
            <div className={aim?.match === 'notes' ? 'aimed' : undefined}>
              {notes.map((note) => (
                <Tag key={note} tone="warn">
                  ▲ <Marked text={note} />
                </Tag>
              ))}
            </div>
          )}
          {events
            .toSorted((a, b) => placeOf(a) - placeOf(b))
            .map((event) => (
              <EventEntry
                key={event.seq}
                event={event}
                answered={answered}
                aim={aim && isAimedAt(event, aim) ? aim : undefined}
              />
            ))}
        </div>
      </section>
    );
  },
  (a, b) =>
    a.isCurrent === b.isCurrent &&
    a.notes === b.notes &&
    a.href === b.href &&
    a.aim === b.aim &&
    a.events.length === b.events.length &&
    a.events.every((event, index) => event === b.events[index]),
);

interface TurnsProps {
  events: readonly ShownEvent[];
  hrefOf: (turn: number) => string;
  current?: number;
  notes?: TurnNotes | undefined;
  aim?: Aim | undefined;
}

export function Turns({ events, hrefOf, current, notes, aim }: TurnsProps): ReactNode {
  const turns: { turn: number; events: ShownEvent[] }[] = [];
  for (const event of events) {
    const last = turns.at(-1);
    if (last && event.turn <= last.turn) last.events.push(event);
    else turns.push({ turn: event.turn, events: [event] });
  }
  return turns.map(({ turn, events: own }) => (
    <Turn
      key={turn}
      turn={turn}
      events={own}
      href={hrefOf(turn)}
      isCurrent={turn === current}
      notes={notes?.get(turn)}
      aim={aim?.turn === turn ? aim : undefined}
    />
  ));
}
