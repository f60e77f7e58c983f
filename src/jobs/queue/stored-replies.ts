import { answersOf, heartbeat } from './connection.js';
import type { QueueLink } from './queue-link.js';

const SWEEP_MS = 1000;
/** Counted in sweeps that Redis answered, so that an outage uses none of them up. */
const SWEEPS = 30;

/**
 * Keeps deleting, for a while, the replies whose results are stored. If Redis restarts before a worker has seen that its
 * reply was taken, the worker puts it back, and its trajectories would then stay there for days.
 */
export class StoredReplies implements Disposable {
  readonly #link: QueueLink;
  readonly #recent = new Set<{ key: string; field: string; sweeps: number }>();
  readonly #beats: ReturnType<typeof heartbeat>;

  constructor(link: QueueLink) {
    this.#link = link;
    this.#beats = heartbeat(() => this.#sweep(), SWEEP_MS);
  }

  /** By field, since a later delivery of the same job may have a reply that is not stored. */
  add(key: string, fields: Iterable<string>): void {
    for (const field of fields) this.#recent.add({ key, field, sweeps: 0 });
  }

  [Symbol.dispose](): void {
    void this.#beats.stop();
  }

  async #sweep(): Promise<void> {
    const replies = [...this.#recent];
    if (replies.length === 0) return;
    const link = this.#link;
    await link.send(answersOf(() => link.redis.multi(replies.map(({ key, field }) => ['hdel', key, field]))));
    for (const reply of replies) if (++reply.sweeps === SWEEPS) this.#recent.delete(reply);
  }
}
