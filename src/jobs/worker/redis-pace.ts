import type { Redis } from 'ioredis';
import type { SharedPace } from '../../model/shared-pace.js';
import { until } from '../queue/connection.js';
import { PREFIX } from '../queue/protocol.js';

const ANSWER_MS = 1000;

// Each key lasts as long as the wait that it stands for, so only Redis's clock matters.
const TAKE = `
local wait = redis.call('PTTL', KEYS[2])
if ARGV[1] ~= '0' then wait = math.max(wait, redis.call('PTTL', KEYS[1])) end
if wait > 0 then return wait end
if ARGV[1] ~= '0' then redis.call('SET', KEYS[1], '', 'PX', ARGV[1]) end
return 0`;

const PAUSE = `
if redis.call('PTTL', KEYS[2]) < tonumber(ARGV[1]) then redis.call('SET', KEYS[2], '', 'PX', ARGV[1]) end
return 0`;

/** Keeps one pace for all workers of a queue. While Redis is away, each machine keeps its own. */
export function redisPace(redis: Redis): SharedPace {
  async function run(script: string, key: string, ms: number): Promise<number> {
    if (redis.status !== 'ready') return 0;
    const answer = redis.eval(script, 2, `${PREFIX}:sent:${key}`, `${PREFIX}:paused:${key}`, Math.ceil(ms));
    return until(AbortSignal.timeout(ANSWER_MS), answer).then(Number, () => 0);
  }
  return {
    take: (key, intervalMs) => run(TAKE, key, intervalMs),
    pause: async (key, durationMs) => void (await run(PAUSE, key, durationMs)),
  };
}
