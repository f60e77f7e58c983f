import { useLayoutEffect } from 'react';

const REST_MS = 150;

/**
 * Keeps how far `main` is scrolled in the present step of the history, and goes back there once `shown` is drawn. The
 * browser does this only for the window, and only for content that is there at once. A new step starts at the top.
 */
export function useKeptScroll(shown: string | undefined): void {
  useLayoutEffect(() => {
    const main = document.querySelector('main');
    if (shown === undefined || !main) return;
    main.scrollTo(0, Number(history.state?.scrolledTo) || 0);
    const keep = (): void => history.replaceState({ ...history.state, scrolledTo: main.scrollTop }, '');
    let timer: ReturnType<typeof setTimeout> | undefined;
    const keepSoon = (): void => {
      clearTimeout(timer);
      timer = setTimeout(keep, REST_MS);
    };
    const listening = new AbortController();
    main.addEventListener('scroll', keepSoon, { signal: listening.signal });
    addEventListener('click', keep, { capture: true, signal: listening.signal });
    return () => {
      clearTimeout(timer);
      listening.abort();
    };
  }, [shown]);
}
