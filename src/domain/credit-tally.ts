import type { Credit } from './run.js';
import type { RunEvent } from './run-event.js';
import { tokensOf } from './usage.js';

/** Follows a run's events, and notes what had been spent at each credit. */
export class CreditTally {
  /** The only types of event that it looks at. */
  static readonly TYPES: ReadonlySet<string> = new Set(['task', 'wait', 'model', 'credit']);

  readonly credits: Credit[] = [];
  #tokens = 0;
  #costUsd = 0;
  #unchargedMs = 0;

  add(event: RunEvent): void {
    if (event.type === 'task') this.#unchargedMs = event.atMs;
    else if (event.type === 'wait') this.#unchargedMs += event.durationMs;
    else if (event.type === 'model') {
      this.#tokens += tokensOf(event.usage);
      this.#costUsd += event.usage.costUsd ?? 0;
    } else if (event.type === 'credit') {
      const activeMs = Math.max(0, Math.round(event.atMs - this.#unchargedMs));
      this.credits.push({ turn: event.turn, tokens: this.#tokens, knownCostUsd: this.#costUsd, activeMs });
    }
  }
}
