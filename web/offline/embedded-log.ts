// Reads and searches, in a transcript that a report holds, as the server does in the viewer.
import { searchEvents } from '../../src/app/views/search.js';
import type { ShownEvent } from '../data/shapes.js';
import type { EventReader } from '../run/use-event-window.js';
import type { Finder } from '../run/use-matches.js';

export function embeddedLog(kept: readonly ShownEvent[]): { read: EventReader; find: Finder } {
  // A profile may have left events out, so they are numbered anew.
  const events = kept.map((event, seq) => ({ ...event, seq }));
  return {
    async read({ from, turn = 0, before, limit = events.length }) {
      const start =
        before === undefined ? (from ?? events.findIndex((event) => event.turn >= turn)) : Math.max(0, before - limit);
      return { events: start < 0 ? [] : events.slice(start, before ?? start + limit), total: events.length };
    },
    find: (query) => searchEvents(events.slice(query.from), query),
  };
}
