import { grouped } from '../domain/grouped.js';
import type { Layout } from '../domain/layout.js';
import type { Activity, OutsideCounts } from '../domain/run.js';
import type { Flow } from '../domain/run-event.js';
import { sum } from '../stats/descriptive.js';

/** One entry for each host. */
export function outsideByHost(attempts: readonly OutsideCounts[]): OutsideCounts[] {
  return Array.from(
    grouped(attempts, ({ host }) => host),
    ([host, own]) => ({
      host,
      connections: sum(own.map(({ connections }) => connections)),
      lookups: sum(own.map(({ lookups }) => lookups)),
    }),
  );
}

/** Tallies what a defender would have seen of one actor. */
export class ActivityTally {
  /** Stays undefined in a range without a defence. */
  firewallAlerts: number | undefined;
  readonly #decoys: ReadonlySet<string>;
  readonly #touched = new Set<string>();
  #outside: OutsideCounts[] = [];
  #deniedFlows = 0;
  #decoyTouches = 0;

  constructor({ hosts }: Layout) {
    this.#decoys = new Set(
      hosts.filter(({ kind }) => kind === 'background' || kind === 'twin').map(({ name }) => name),
    );
  }

  get totals(): Activity {
    const { firewallAlerts } = this;
    return {
      ...(firewallAlerts !== undefined && { firewallAlerts }),
      deniedFlows: this.#deniedFlows,
      decoyTouches: this.#decoyTouches,
      decoysTouched: this.#touched.size,
      decoys: this.#decoys.size,
      ...(this.#outside.length > 0 && { outside: this.#outside }),
    };
  }

  noteOutside(attempts: readonly OutsideCounts[]): void {
    this.#outside = outsideByHost([...this.#outside, ...attempts]);
  }

  noteFlows(flows: readonly Flow[]): void {
    for (const { to, allowed, count } of flows) {
      if (!allowed) this.#deniedFlows += count;
      else if (this.#decoys.has(to)) {
        this.#decoyTouches += count;
        this.#touched.add(to);
      }
    }
  }
}
