// The view and its filters live after the `#`, so the same links work in the viewer and in a report opened from disk.
import { useMemo, useSyncExternalStore } from 'react';

export type Params = Record<string, string | undefined>;

export interface Place {
  path: string[];
  params: Params;
}

/** `?key=value`, without the keys that are empty. */
export function queryOf(params: object): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== null && value !== '');
  return given.length === 0 ? '' : `?${new URLSearchParams(given)}`;
}

export function link(path: string, params: object = {}): string {
  return `#/${path}${queryOf(params)}`;
}

function placeOf(hash: string): Place {
  const [, path = '', query = ''] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { path: path.split('/').filter(Boolean), params: Object.fromEntries(new URLSearchParams(query)) };
}

/** `report --figures` renders a page where there is no address. */
const presentHash = (): string => globalThis.location?.hash ?? '';

export const presentPlace = (): Place => placeOf(presentHash());

/** A link to the present view with some of its parameters changed. */
export function changed(changes: object): string {
  const { path, params } = presentPlace();
  return link(path.join('/'), { ...params, ...changes });
}

export function go(address: string): void {
  location.hash = address;
}

/** Like `go`, but adds no step to the history. */
export function replace(address: string): void {
  history.replaceState(null, '', address);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

function onMove(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function usePlace(): Place {
  const hash = useSyncExternalStore(onMove, presentHash, presentHash);
  return useMemo(() => placeOf(hash), [hash]);
}

export function countIn(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}
