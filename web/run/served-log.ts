import { useMemo } from 'react';
import { request } from '../data/client.js';
import { queryOf } from '../data/location.js';
import type { EventPage, ShownEvent } from '../data/shapes.js';
import type { EventReader } from './use-event-window.js';
import type { Finder } from './use-matches.js';

interface ServedLog {
  read: EventReader;
  whole: (seq: number) => Promise<ShownEvent>;
  find: Finder;
  /** For routes that go through the whole log. It waits for the first `read`, which they would otherwise slow. */
  requestLater: typeof request;
}

export function useServedLog(id: string): ServedLog {
  return useMemo(() => {
    let onRead = (): void => {};
    const firstRead = new Promise<void>((resolve) => {
      onRead = resolve;
    });
    return {
      read: (query) => request<EventPage>(`runs/${id}/events${queryOf(query)}`).finally(onRead),
      whole: (seq) => request(`runs/${id}/events/${seq}`),
      find: (query, init) => request(`runs/${id}/search${queryOf(query)}`, init),
      requestLater: (route, init) => firstRead.then(() => request(route, init)),
    };
  }, [id]);
}
