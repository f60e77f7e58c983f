import { useEffect, useRef, useState } from 'react';
import { speltOut } from '../../src/text/spelt-out.js';
import { openStream } from './client.js';
import type { Activity } from './shapes.js';
import { useIsVisible } from './use-is-visible.js';

export interface LiveActivity {
  activity: Activity | undefined;
  /** How often the workspace has changed since the page opened. */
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
    stream.addEventListener('activity', ({ data }) => {
      const activity = speltOut(JSON.parse(data) as Activity);
      const hasChanged = latest.current !== undefined && latest.current !== activity.revision;
      latest.current = activity.revision;
      setLive(({ revision }) => ({ activity, revision: revision + Number(hasChanged), isOffline: false }));
    });
    stream.addEventListener('error', () => setLive((before) => ({ ...before, isOffline: true })));
    return () => stream.close();
  }, [isVisible]);

  return live;
}
