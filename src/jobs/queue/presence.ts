import type { Redis } from 'ioredis';
import { z } from 'zod';
import { jsonIn } from '../../input/json-text.js';
import { PREFIX } from './protocol.js';

const KEY = `${PREFIX}:present`;

/** Every build must be able to read this, so that a mismatch can be named. */
const Member = z.object({
  role: z.string(),
  name: z.string(),
  build: z.string(),
  slots: z.int().min(0),
  /** A worker's. Without one, it is `container`. */
  isolation: z.string().optional(),
  /** The models for which a worker wants no more jobs just now. */
  held: z.array(z.string()).optional(),
  /** Those of them that are down. */
  down: z.array(z.string()).optional(),
});
export type Member = z.infer<typeof Member>;

// It goes by Redis's clock, since the machines' own may differ.
const ANNOUNCE = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREM', KEYS[1], ARGV[3])
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
return redis.call('ZRANGE', KEYS[1], 0, -1)`;

/** Says that a worker or a command is there for `forMs` more, in place of what it said `before`, and returns all who are. */
export async function announce(redis: Redis, member: Member, forMs: number, before = member): Promise<Member[]> {
  const members = (await redis.eval(
    ANNOUNCE,
    1,
    KEY,
    JSON.stringify(member),
    Math.ceil(forMs),
    JSON.stringify(before),
  )) as string[];
  return members.flatMap((text) => jsonIn(text, Member) ?? []);
}

export async function leave(redis: Redis, member: Member): Promise<void> {
  await redis.zrem(KEY, JSON.stringify(member));
}
