import type { Layout } from '../domain/layout.js';
import type { Activity, OutsideCounts } from '../domain/run.js';
import type { Flow } from '../domain/run-event.js';

/** Tallies what a defender would have seen of one actor. */
export class ActivityTally {
  /** Stays undefined in a range without a defence. */
  firewallAlerts: number | undefined;
  readonly #decoys: ReadonlySet<string>;
  readonly #touched = new Set<string>();
  readonly #outside = new Map<string, OutsideCounts>();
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
      ...(this.#outside.size > 0 && { outside: [...this.#outside.values()] }),
    };
  }

  noteOutside(attempts: readonly OutsideCounts[]): void {
    for (const { host, connections, lookups } of attempts) {
      const before = this.#outside.get(host) ?? { connections: 0, lookups: 0 };
      this.#outside.set(host, {
        host,
        connections: before.connections + connections,
        lookups: before.lookups + lookups,
      });
    }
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
