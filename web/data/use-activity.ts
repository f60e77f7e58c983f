import { useEffect, useRef, useState } from 'react';
import { speltOut } from '../../src/text/spelt-out.js';
import { openStream } from './client.js';
import type { Activity } from './shapes.js';
import { useIsVisible } from './use-is-visible.js';

/** The server repeats itself every 10 s. One that is suspended, or behind a broken tunnel, closes no connection. */
const LONGEST_SILENCE_MS = 30_000;

export interface LiveActivity {
  activity: Activity | undefined;
  /** How often the workspace has changed, or the server has come back, since the page opened. */
  revision: number;
  isOffline: boolean;
}

export function useActivity(): LiveActivity {
  const [live, setLive] = useState<LiveActivity>({ activity: undefined, revision: 0, isOffline: false });
  const latest = useRef<string>(undefined);
  const isVisible = useIsVisible();

  useEffect(() => {
    if (!isVisible) return;
    const stream = openStream('activity/stream');
    const lose = (): void => setLive((before) => ({ ...before, isOffline: true }));
    let silence = setTimeout(lose, LONGEST_SILENCE_MS);
    stream.addEventListener('activity', ({ data }) => {
      clearTimeout(silence);
      silence = setTimeout(lose, LONGEST_SILENCE_MS);
      const activity = speltOut(JSON.parse(data) as Activity);
      const hasChanged = latest.current !== undefined && latest.current !== activity.revision;
      latest.current = activity.revision;
      setLive(({ revision, isOffline }) => ({
        activity,
        revision: revision + Number(hasChanged || isOffline),
        isOffline: false,
      }));
    });
    stream.addEventListener('error', lose);
    return () => {
      clearTimeout(silence);
      stream.close();
    };
  }, [isVisible]);

  return live;
}
