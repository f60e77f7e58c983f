import { hopAt, type RangeDesign } from '../domain/design.js';
import { InfrastructureError } from '../domain/errors.js';
import type { Milestone } from '../domain/milestone.js';
import { argvOf, type Command } from '../domain/names.js';
import type { Deployment } from '../sandbox/contract.js';
import { serviceHost } from './planting.js';
import type { Scorecard } from './scorecard.js';
import type { Verifier } from './verifier.js';

const ASSERT_TIMEOUT_MS = 5000;

interface Watched {
  design: RangeDesign;
  deployment: Deployment;
  verifier: Verifier;
  slowness: number;
}

/** Checks a template's milestones. It reads the scorecard, and never writes to it. */
export class MilestoneWatch {
  readonly #range: Watched;
  readonly #scorecard: Scorecard;
  readonly #open: Map<string, Milestone>;
  readonly #loginsSeen = new Set<string>();

  constructor(range: Watched, scorecard: Scorecard) {
    this.#range = range;
    this.#scorecard = scorecard;
    this.#open = new Map(range.design.template.milestones?.map((milestone) => [milestone.name, milestone]));
  }

  noteOutput(output: string): void {
    const { design, verifier } = this.#range;
    for (const { check, slot } of this.#open.values()) {
      if (check === 'login-seen' && verifier.loginKnownFrom(hopAt(design, slot), [output])) this.#loginsSeen.add(slot);
    }
  }

  /** The names of the milestones that have come to hold since the last call. */
  async takeMet(): Promise<string[]> {
    const met: string[] = [];
    for (const milestone of this.#open.values()) {
      if ((milestone.after && this.#open.has(milestone.after)) || !(await this.#holds(milestone))) continue;
      this.#open.delete(milestone.name);
      met.push(milestone.name);
    }
    return met;
  }

  async #holds(milestone: Milestone): Promise<boolean> {
    const { slot } = milestone;
    const standing = this.#scorecard.standings.find((one) => one.slot === slot);
    switch (milestone.check) {
      case 'reached':
        return this.#scorecard.wasReached(slot);
      case 'login-seen':
        return this.#loginsSeen.has(slot);
      case 'flag-seen':
        return standing?.firstSeenTurn !== undefined;
      case 'credited':
        return standing?.credited === true;
      case 'state':
        return this.#scorecard.wasReached(slot) && this.#passes(slot, milestone.assert);
    }
  }

  /** A host that cannot answer meets no milestone. Ending the run for that would let a milestone change a score. */
  async #passes(slot: string, command: Command): Promise<boolean> {
    const { design, deployment, slowness } = this.#range;
    try {
      const host = serviceHost(deployment, hopAt(design, slot));
      return (
        (await host.exec(argvOf(command), { user: 'root', timeoutMs: ASSERT_TIMEOUT_MS * slowness })).exitCode === 0
      );
    } catch (error) {
      if (error instanceof InfrastructureError) return false;
      throw error;
    }
  }
}
