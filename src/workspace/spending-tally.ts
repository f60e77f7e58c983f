import { addSpent, NOTHING_SPENT, type Play, type Spent } from '../domain/spending.js';

/** What the jobs of one group have been seen to cost. */
export interface GroupCosts {
  /** The most that any has spent, those under way included. */
  dearestUsd: number;
  /** The highest mean cost of a request in any of them. Undefined until one has had a reply. */
  requestUsd: number | undefined;
  /** Those that were done to their end, and what they took together. */
  whole: { jobs: number; spent: Spent };
}

const UNSEEN: GroupCosts = { dearestUsd: 0, requestUsd: undefined, whole: { jobs: 0, spent: NOTHING_SPENT } };

/** Adds up plays. Of several words on one play, the fullest stands. */
export class SpendingTally {
  total = NOTHING_SPENT;
  /** When anything was last spent. */
  lastAt = '';
  readonly byJob = new Map<string, Spent>();
  readonly byModel = new Map<string, Spent>();
  readonly plays = new Map<string, Play>();
  readonly #groups = new Map<string, GroupCosts>();

  costsOf(group: string): GroupCosts {
    return this.#groups.get(group) ?? UNSEEN;
  }

  /** Returns whether it was news. */
  protected add(play: Play): boolean {
    const { id, job, model, group, spent, at } = play;
    const known = this.plays.get(id);
    const more = addSpent(spent, known?.spent ?? NOTHING_SPENT, -1);
    const becomesWhole = play.isWhole === true && !known?.isWhole;
    if (more.requests < 0 || (more.requests === 0 && !becomesWhole)) return false;

    this.plays.set(id, { ...known, ...play });
    this.total = addSpent(this.total, more);
    this.byJob.set(job, addSpent(this.byJob.get(job) ?? NOTHING_SPENT, more));
    this.byModel.set(model, addSpent(this.byModel.get(model) ?? NOTHING_SPENT, more));
    if (at > this.lastAt) this.lastAt = at;
    const { dearestUsd, requestUsd = 0, whole } = this.costsOf(group);
    this.#groups.set(group, {
      dearestUsd: Math.max(dearestUsd, spent.usd),
      requestUsd: Math.max(requestUsd, spent.usd / Math.max(1, spent.requests)),
      whole: becomesWhole ? { jobs: whole.jobs + 1, spent: addSpent(whole.spent, spent) } : whole,
    });
    return true;
  }
}
