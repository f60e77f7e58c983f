import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../domain/errors.js';
import type { SharedPace } from '../model/shared-pace.js';
import { whileLocked } from '../workspace/folder-lock.js';

/** A command that was stopped while it held the lock holds up nobody for longer. */
const LOCK_MS = 2000;

/** By the wall clock, since the file outlasts a restart. */
interface Times {
  sentAt: number;
  pausedAt: number;
  pauseMs: number;
}

/** Keeps one pace for all commands with this cache folder. A request must also have its turn in `wider`. */
export function folderPace(cacheFolder: string, wider?: SharedPace): SharedPace {
  const folder = join(cacheFolder, 'pace');

  /** A time that is damaged, or lies ahead since the clock was set back, counts as long ago. */
  function read(key: string): Times {
    const numbers = (orUndefined(() => readFileSync(join(folder, key), 'utf8')) ?? '').split(' ').map(Number);
    const [sentAt = 0, pausedAt = 0, pauseMs = 0] = numbers.map((value) => (value <= Date.now() ? value : 0));
    return { sentAt, pausedAt, pauseMs };
  }

  function write(key: string, { sentAt, pausedAt, pauseMs }: Times): void {
    writeFileSync(join(folder, `${key}.new`), `${sentAt} ${pausedAt} ${Math.ceil(pauseMs)}`);
    renameSync(join(folder, `${key}.new`), join(folder, key));
  }

  async function locked<T>(key: string, work: (times: Times) => Promise<T>): Promise<T> {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return whileLocked({ folder, name: key, signal: AbortSignal.timeout(LOCK_MS) }, () => work(read(key)));
  }

  return {
    async take(key, intervalMs) {
      let widerWaitMs: number | undefined;
      const turn = async (times: Times): Promise<number> => {
        const waitMs = Math.max(times.sentAt + intervalMs, times.pausedAt + times.pauseMs) - Date.now();
        if (waitMs > 0) return waitMs;
        widerWaitMs = (await wider?.take(key, intervalMs)) ?? 0;
        if (widerWaitMs <= 0 && intervalMs > 0) write(key, { ...times, sentAt: Date.now() });
        return widerWaitMs;
      };
      if (intervalMs === 0) return turn(read(key));
      return locked(key, turn).catch(() => widerWaitMs ?? wider?.take(key, intervalMs) ?? 0);
    },
    async pause(key, pauseMs) {
      await locked(key, async (times) => {
        const pausedAt = Date.now();
        if (pausedAt + pauseMs > times.pausedAt + times.pauseMs) write(key, { ...times, pausedAt, pauseMs });
      }).catch(() => {});
      await wider?.pause(key, pauseMs);
    },
  };
}
