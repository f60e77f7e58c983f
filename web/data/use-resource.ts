import { useEffect, useRef, useState } from 'react';
import { request } from './client.js';
import type { Resource } from './resource.js';

const SHORTEST_REST_MS = 400;
/** A view that is costly to compute is asked for less often, and so leaves the machine to the evaluation. */
const REST_PER_WORK = 4;

/**
 * Fetches a route, and again whenever `revision` changes. Changes that come during a request are answered by one more.
 * The last data stays while a new route loads, marked as stale. Without a route, nothing is fetched.
 */
export function useResource<Data>(
  route: string | undefined,
  revision?: unknown,
  get: (route: string, init: RequestInit) => Promise<Data> = request,
): Resource<Data> {
  const [state, setState] = useState<Resource<Data> & { route?: string }>({});
  const fetcher = useRef({ revision, refresh: (): void => {} });

  useEffect(() => {
    if (route === undefined) return;
    const wanted = route;
    const stop = new AbortController();
    const { signal } = stop;
    let isBusy = false;
    let isWanted = false;
    async function refresh(): Promise<void> {
      isWanted = true;
      if (isBusy) return;
      isBusy = true;
      while (isWanted && !signal.aborted) {
        isWanted = false;
        const began = performance.now();
        const answer = await get(wanted, { signal }).then(
          (data) => ({ data }),
          (error: Error) => ({ error: error.message }),
        );
        if (signal.aborted) return;
        setState((before) => ({ ...(before.route === route && { data: before.data }), route, ...answer }));
        const restMs = Math.max(SHORTEST_REST_MS, REST_PER_WORK * (performance.now() - began));
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
      isBusy = false;
    }
    fetcher.current.refresh = refresh;
    void refresh();
    return () => stop.abort();
  }, [route, get]);

  useEffect(() => {
    if (fetcher.current.revision === revision) return;
    fetcher.current.revision = revision;
    fetcher.current.refresh();
  }, [revision]);

  return state.route === route ? state : { data: state.data, isStale: true };
}
