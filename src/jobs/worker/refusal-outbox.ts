import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Redis } from 'ioredis';
import { orUndefined } from '../../domain/errors.js';
import { contentId } from '../../hashing/content-id.js';
import { OWNER_ONLY } from '../../workspace/atomic-file.js';
import { namesIn } from '../../workspace/record-folder.js';
import type { QueueAddress } from '../queue/address.js';
import { answersOf } from '../queue/connection.js';
import { QUEUE_LIMITS, refusalKey, SubjectDigest } from '../queue/protocol.js';

/**
 * The refusals that this machine's workers have met on one queue. Each is repeated until a coordinator has committed it,
 * since Redis may lose it. It is kept in a file too, since its worker may be killed meanwhile.
 */
export class RefusalOutbox {
  readonly #redis: Redis;
  readonly #folder: string;
  readonly #unheard = new Map<string, { result: string; metAtMs: number }>();

  constructor(redis: Redis, { options: { host, port, db } }: QueueAddress, cacheFolder: string) {
    this.#redis = redis;
    this.#folder = join(cacheFolder, 'refusals', contentId('queue', [host, port, db]));
  }

  /** It never throws: without room on the disk, this worker and Redis still have it. */
  add(subject: string, refused: unknown): void {
    const result = JSON.stringify(refused);
    this.#unheard.set(subject, { result, metAtMs: Date.now() });
    orUndefined(() => {
      const file = join(this.#folder, subject);
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.draft`, result, { mode: OWNER_ONLY, flush: true });
      renameSync(`${file}.draft`, file);
    });
    void this.send();
  }

  /** Whether this worker or another has met a refusal of the subject. */
  async isRefused(subject: string): Promise<boolean> {
    this.#adopt(subject);
    return this.#unheard.has(subject) || (await this.#redis.hexists(refusalKey(subject), 'result')) === 1;
  }

  /** What Redis does not take now is left for the next call. */
  async send(): Promise<void> {
    const redis = this.#redis;
    const { keptSeconds } = QUEUE_LIMITS;
    for (const name of orUndefined(() => namesIn(this.#folder)) ?? [])
      if (SubjectDigest.safeParse(name).success) this.#adopt(name);
    await Promise.allSettled(
      [...this.#unheard].map(async ([subject, { result, metAtMs }]) => {
        const key = refusalKey(subject);
        if (Date.now() > metAtMs + keptSeconds * 1000 || (await redis.hexists(key, 'committed'))) {
          this.#unheard.delete(subject);
          // A worker that was killed while it wrote has left a draft.
          for (const name of [`${subject}.draft`, subject]) rmSync(join(this.#folder, name), { force: true });
        } else await answersOf(() => redis.multi().hset(key, { result }).expire(key, keptSeconds));
      }),
    );
  }

  /** Takes over what another worker of this machine has met. */
  #adopt(subject: string): void {
    if (this.#unheard.has(subject)) return;
    const file = join(this.#folder, subject);
    orUndefined(() => {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (stats) this.#unheard.set(subject, { result: readFileSync(file, 'utf8'), metAtMs: stats.mtimeMs });
    });
  }
}
