import type { Retry } from '../../domain/jobs.js';
import { counted } from '../../text/printable.js';
import { shortName, timeText } from './standing-text.js';

const QUIET_MS = 60_000;
/** A server may word every failure differently. */
const MOST_CAUSES = 3;
/** A retry is still shown while its request is likely to be under way. */
const LINGER_MS = 3000;

interface Retries {
  count: number;
  cause: string;
  untilMs: number;
  /** When each kind of cause was last told. */
  told: Map<string, number>;
}

/** Leaves out what differs between two failures of one kind, such as a request's id or a delay, but not a status. */
const kindOf = (cause: string): string =>
  cause.replace(/[\w.-]*\d[\w.-]*/g, (word) => (/^\d{3}$/.test(word) ? word : ''));

/** Gathers each model's retries, so that many runs which meet one outage make one line. */
export class RetryLog {
  readonly #models = new Map<string, Retries>();

  /** Returns whether it is news. */
  add({ model, cause, pauseMs }: Retry): boolean {
    const now = Date.now();
    const { count = 0, untilMs = 0, told = new Map<string, number>() } = this.#models.get(model) ?? {};
    this.#models.set(model, { count: count + 1, cause, untilMs: Math.max(untilMs, now + pauseMs), told });
    for (const [kind, at] of told) if (now - at >= QUIET_MS) told.delete(kind);
    if (told.has(kindOf(cause)) || told.size >= MOST_CAUSES) return false;
    told.set(kindOf(cause), now);
    return true;
  }

  /** A line for each model that is being waited for. A retry says more of the cause than that a model is throttled. */
  waits(throttled: readonly string[]): string[] {
    const now = Date.now();
    const lines = new Map(throttled.map((model) => [model, `${shortName(model)}: waits for its rate limit`]));
    for (const [model, { count, cause, untilMs }] of this.#models) {
      const when = untilMs > now ? `in ${timeText(untilMs - now)}` : 'sent';
      if (now < untilMs + LINGER_MS)
        lines.set(model, `${shortName(model)}: retry ${count} ${when}, after ${cause.replace(`${model}: `, '')}`);
    }
    return [...lines.values()];
  }

  totals(): string[] {
    return [...this.#models.values()].map(
      ({ count, cause }) => `${counted(count, 'retry', 'retries')}, the last for ${cause}`,
    );
  }
}
