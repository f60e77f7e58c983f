import { setTimeout as delay } from 'node:timers/promises';
import { stalledMs, steadyNow } from '../input/stalls.js';

/** Time, as budgets and backoff see it. */
export interface Clock {
  /** Milliseconds from an arbitrary start. It never goes back, and stands still while the machine stalls. */
  now(): number;
  /** All the time for which it has stood still. */
  stalledMs?(): number;
  /** Rejects with the signal's reason. */
  sleep(durationMs: number, signal: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: steadyNow,
  stalledMs,
  sleep: (durationMs, signal) =>
    delay(Math.ceil(durationMs), undefined, { signal }).catch(() => signal.throwIfAborted()),
};
