// Notices when this process does not get to run: it is stopped, its machine is paused, or it waits long for a processor.
import { readFileSync } from 'node:fs';
import { orUndefined } from '../domain/errors.js';

const TICK_MS = 100;
/** A timer is often a little late. */
const SHORTEST_STALL_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let lookedAt: number | undefined;
let lostMs = 0;

function look(now: number): number {
  if (lookedAt === undefined) setInterval(stalledMs, TICK_MS).unref();
  const lateMs = now - (lookedAt ?? now) - TICK_MS;
  if (lateMs >= SHORTEST_STALL_MS) lostMs += lateMs;
  lookedAt = now;
  return lostMs;
}

/** All the time lost to stalls since the first call. A stall that has only just ended is in it. */
export function stalledMs(): number {
  return look(performance.now());
}

/** Milliseconds from an arbitrary start, on a clock that stands still during a stall. */
export function steadyNow(): number {
  const now = performance.now();
  return now - look(now);
}

/** A time limit that is put off by as long as this process stalls. */
export class SteadyTimer {
  readonly #expire: () => void;
  readonly #limitMs: number;
  #timer: NodeJS.Timeout | undefined;

  constructor(expire: () => void, limitMs: number) {
    this.#expire = expire;
    this.#limitMs = Math.min(limitMs, LONGEST_TIMER_MS);
    this.restart();
  }

  restart(): void {
    this.clear();
    this.#set(this.#limitMs);
  }

  clear(): void {
    clearTimeout(this.#timer);
  }

  #set(delayMs: number): void {
    const [startedAt, before] = [steadyNow(), stalledMs()];
    this.#timer = setTimeout(() => {
      if (stalledMs() === before) this.#expire();
      else this.#set(Math.max(1, delayMs - (steadyNow() - startedAt)));
    }, delayMs);
  }
}

/**
 * For how long some process on this machine has waited for a processor, from an arbitrary start. A kernel that does not
 * say so gives this process's own wait.
 */
export function starvedMs(): number {
  const read = (file: string): string => orUndefined(() => readFileSync(file, 'utf8')) ?? '';
  const micros = /^some .*total=(\d+)/.exec(read('/proc/pressure/cpu'))?.[1];
  return micros ? Number(micros) / 1e3 : Number(read('/proc/self/schedstat').split(' ')[1] ?? 0) / 1e6;
}
