import type { Redis } from 'ioredis';
import { answersOf, lifeIn } from '../queue/connection.js';
import { QUEUE_LIMITS } from '../queue/protocol.js';

interface Letter {
  value: string | Buffer;
  /** The life of Redis that last took it. */
  life?: string;
}

/**
 * What this worker has put in Redis for a coordinator, which deletes it once it is stored. Until then it is put back
 * after each restart of Redis, which may have lost it. So a coordinator can meet the same field twice.
 */
export class Outbox {
  readonly #redis: Redis;
  /** By the hash's key, and then by field. */
  readonly #uncollected = new Map<string, Map<string, Letter>>();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  /** Sets a hash's field, and waits for as long as Redis is gone. If Redis refuses, it throws, and `send` tries again. */
  async put(key: string, field: string, value: string | Buffer): Promise<void> {
    const letter: Letter = { value };
    try {
      const [info] = await answersOf(() =>
        this.#redis.multi().info('server').hset(key, field, value).expire(key, QUEUE_LIMITS.keptSeconds),
      );
      letter.life = lifeIn(info);
    } finally {
      this.#uncollected.set(key, (this.#uncollected.get(key) ?? new Map<string, Letter>()).set(field, letter));
    }
  }

  /** What Redis does not take now is left for the next call. */
  async send(): Promise<void> {
    await Promise.allSettled([...this.#uncollected].map(([key, letters]) => this.#check(key, letters)));
  }

  async #check(key: string, letters: Map<string, Letter>): Promise<void> {
    const earlier = [...letters];
    const [info, fields] = await answersOf(() => this.#redis.multi().info('server').hkeys(key));
    const [life, there] = [lifeIn(info), new Set(fields as string[])];
    for (const [field, letter] of earlier) {
      if (there.has(field)) letter.life = life;
      else if (letter.life === life) letters.delete(field);
      else await this.put(key, field, letter.value);
    }
    if (letters.size === 0) this.#uncollected.delete(key);
  }
}
