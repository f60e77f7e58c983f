import { useEffect, useEffectEvent, useRef } from 'react';
import { changed, type Params, presentPlace } from '../data/location.js';

/** Browsers limit how often a page may rewrite its address. */
const PAUSE_MS = 300;

/**
 * Keeps `params` in the address, without a step in the history, for a view that changes as fast as one scrolls or types.
 * `onMove` is told when a link, Back or Forward leads to an address in this view, even the one that it is at.
 */
export function useAddress(params: Params, onMove: (params: Params) => void): void {
  const held = useRef({ path: presentPlace().path.join('/'), hash: location.hash, writtenAt: -Infinity }).current;

  const write = useEffectEvent((): void => {
    const address = changed(params);
    // If the address has moved, the event that says so is still to come.
    if (location.hash !== held.hash || address === held.hash) return;
    history.replaceState(history.state, '', address);
    held.hash = location.hash;
    held.writtenAt = performance.now();
  });
  const follow = useEffectEvent((): void => {
    const place = presentPlace();
    if (place.path.join('/') !== held.path) return;
    held.hash = location.hash;
    onMove(place.params);
  });

  useEffect(() => {
    const timer = setTimeout(() => write(), held.writtenAt + PAUSE_MS - performance.now());
    return () => clearTimeout(timer);
  });

  useEffect(() => {
    const stop = new AbortController();
    const onClick = ({ target }: MouseEvent): void => {
      const link = (target as Element).closest('a');
      if (!link) return;
      // Back must lead to the view as it is now.
      write();
      if (link.href === location.href) follow();
    };
    addEventListener('hashchange', () => follow(), stop);
    addEventListener('click', onClick, { capture: true, signal: stop.signal });
    return () => stop.abort();
  }, []);
}
