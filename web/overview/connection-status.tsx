import type { ReactNode } from 'react';
import { link } from '../data/location.js';
import type { LiveActivity } from '../data/use-activity.js';
import { counted } from '../parts/figures.js';
import { statesUnderWay } from './work-state.js';

/** For the top of every page. */
export function ConnectionStatus({ live: { activity, isOffline } }: { live: LiveActivity }): ReactNode {
  if (isOffline)
    return (
      <span className="status bad" title="not connected">
        <i>✕</i>
        <span className="minor">not connected</span>
      </span>
    );
  const states = statesUnderWay(activity);
  if (states.length === 0) return null;
  const waiting = states.filter((state) => state === 'waiting').length;
  const text = `${counted(states.length, 'job')}${waiting > 0 ? `, ${waiting} waiting` : ''}`;
  return (
    <a className={`status ${waiting > 0 ? 'warn' : 'live'}`} href={link('')} title={text}>
      <i>{waiting > 0 ? '◔' : '●'}</i>
      {states.length}
      <span className="minor">{text.slice(String(states.length).length)}</span>
    </a>
  );
}
