import type { RunRecord } from '../domain/run.js';
import { groupIds } from '../hashing/group-ids.js';
import { points, span } from '../report/figures.js';
import { type Play, playOf, sequenceOf, storedPlays } from '../report/stopping.js';
import { counted } from '../text/printable.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Plan } from './plan.js';

/** Says which runs of a plan need not start. Runs that are under way always finish. Without a rule it spares none. */
export class StoppingRule {
  readonly #plan: Plan;
  readonly #workspace: Workspace;
  readonly #note: (line: string) => void;
  readonly #plays: Map<string, Play>;
  readonly #chainsOf = new Map<string, string[][]>();
  readonly #groupIdOf = groupIds();
  readonly #spared = new Set<string>();
  readonly #met = new Set<string[][]>();

  constructor(plan: Plan, workspace: Workspace, note: (line: string) => void = () => {}) {
    const { stopping } = plan.record;
    this.#plan = plan;
    this.#workspace = workspace;
    this.#note = note;
    this.#plays = stopping ? storedPlays(workspace, plan.name) : new Map();
    for (const chains of stopping?.sequences ?? []) {
      for (const id of chains.flat()) this.#chainsOf.set(id, chains);
      this.#look(chains);
    }
  }

  /** Another command may have played a run that this one had no need of. */
  spares(id: string): boolean {
    return this.#spared.has(id) && !this.#workspace.runs.has(id);
  }

  async watch(id: string, playing: Promise<RunRecord>): Promise<RunRecord> {
    const chains = this.#chainsOf.get(id);
    if (!chains) return playing;
    this.#plays.set(id, {});
    const run = await playing;
    if (!this.#workspace.setAside.has(run)) this.#plays.set(id, playOf(run, this.#groupIdOf(run)));
    this.#look(chains);
    return run;
  }

  #look(chains: string[][]): void {
    const { runs, record } = this.#plan;
    if (!record.stopping || this.#met.has(chains)) return;
    const { scored, spared } = sequenceOf(chains, record.stopping.within, this.#plays);
    if (!scored?.stop.isMet) return;
    this.#met.add(chains);
    for (const id of spared) this.#spared.add(id);
    const settings = runs.find(({ id }) => this.#chainsOf.get(id) === chains)?.settings;
    if (!settings) return;
    const who = [settings.agent, settings.model, settings.level].filter(Boolean).join(' ');
    this.#note(
      `The stopping rule is met for ${who}: end-to-end success is ${span(scored.stop.interval, points)}%. ` +
        `Not needed: ${counted(spared.length, 'run')}.`,
    );
  }
}
