import { present } from '../domain/errors.js';
import type { Progress, RunCounts, Standing } from '../domain/jobs.js';
import type { Outcome } from '../domain/run.js';
import { addSpent, NOTHING_SPENT, type Spent } from '../domain/spending.js';
import type { Model } from '../model/model.js';
import type { Connect } from '../model/model-spec.js';
import type { Account } from '../run/account.js';
import type { JobRunner } from '../run/job-runner.js';
import type { WorkflowParts } from '../run/workflow-parts.js';
import { sum } from '../stats/descriptive.js';
import type { Plan } from './plan.js';
import type { StoppingRule } from './stopping-rule.js';

const BASELINES = '(baselines)';

interface BoardParts extends Pick<WorkflowParts, 'workspace' | 'drain'> {
  rule: Pick<StoppingRule, 'spares'>;
}

interface Tally {
  planned: number;
  /** This command will not do them, since their model was halted. */
  passedOver: number;
  outcomes: Partial<Record<Outcome, number>>;
  /** When each run under way began. */
  underWay: Map<string, number>;
  timed: { runs: number; ms: number };
}

const doneIn = ({ outcomes }: Tally): number => sum(Object.values(outcomes));
const waitingIn = (tally: Tally): number => tally.planned - doneIn(tally) - tally.underWay.size;

function meanMsOf(tallies: readonly Tally[]): number | undefined {
  const runs = sum(tallies.map(({ timed }) => timed.runs));
  return runs > 0 ? sum(tallies.map(({ timed }) => timed.ms)) / runs : undefined;
}

/** Keeps count of a plan's runs by model, for a `Progress` that shows them. */
export class RunBoard {
  readonly #tallies = new Map<string, Tally>();
  readonly #tallyOfRun = new Map<string, Tally>();
  /** Runs that have a place in the pool, and have not been handed to it. */
  readonly #held = new Set<string>();
  readonly #connected = new Map<string, Model>();
  readonly #plan: Plan;
  readonly #account: Pick<Account, 'book' | 'spent'>;
  readonly #parts: BoardParts;

  constructor(plan: Plan, account: Pick<Account, 'book' | 'spent'>, parts: BoardParts) {
    this.#plan = plan;
    this.#account = account;
    this.#parts = parts;
  }

  /** The same runner, watched. It belongs beneath the account's, so that a run which waits for the cap is not running. */
  over(jobs: JobRunner): JobRunner {
    return {
      ...jobs,
      runAll: (items, batch) => {
        if (!batch.progress.watch) return jobs.runAll(items, batch);
        this.#open(new Set(items.map(batch.nameOf)), batch.progress);
        return jobs.runAll(items, {
          ...batch,
          each: async (item) => {
            const id = batch.nameOf(item);
            this.#held.add(id);
            const result = await batch.each(item).finally(() => this.#held.delete(id));
            this.#end(id, result !== undefined);
            return result;
          },
        });
      },
      perform: async (job, origin) => {
        const [tally, startedAt] = [this.#tallyOfRun.get(job.id), Date.now()];
        this.#held.delete(job.id);
        tally?.underWay.set(job.id, startedAt);
        const site = { ...origin.site, connect: origin.site.connect && this.#noting(origin.site.connect) };
        const stored = await jobs.perform(job, { ...origin, site }).finally(() => tally?.underWay.delete(job.id));
        if (tally) tally.timed = { runs: tally.timed.runs + 1, ms: tally.timed.ms + Date.now() - startedAt };
        return stored;
      },
    };
  }

  #noting(connect: Connect): Connect {
    return (spec) => {
      const model = connect(spec);
      this.#connected.set(spec.model, model);
      return model;
    };
  }

  #open(missing: ReadonlySet<string>, progress: Progress): void {
    for (const { id, settings } of this.#plan.runs) {
      const model = settings.model ?? BASELINES;
      const fresh = { planned: 0, passedOver: 0, outcomes: {}, underWay: new Map(), timed: { runs: 0, ms: 0 } };
      const tally = this.#tallies.get(model) ?? fresh;
      tally.planned++;
      this.#tallies.set(model, tally);
      this.#tallyOfRun.set(id, tally);
      if (!missing.has(id)) this.#end(id, true);
    }
    progress.watch?.(() => this.#standing());
  }

  #end(id: string, isStored: boolean): void {
    const tally = present(this.#tallyOfRun.get(id), 'a planned run');
    const outcome = isStored ? this.#parts.workspace.runs.find(id)?.outcome : undefined;
    if (outcome) tally.outcomes[outcome] = (tally.outcomes[outcome] ?? 0) + 1;
    else if (this.#parts.rule.spares(id)) tally.planned--;
    else tally.passedOver++;
  }

  #standing(): Standing {
    const { spent, book } = this.#account;
    const limitUsd = this.#plan.experiment.spendingCapUsd;
    const all = [...this.#tallies.values()];
    const totalMs = this.#leftMs(all);
    const models = [...this.#tallies].map(([model, tally]) => {
      const ownMs = this.#leftMs([tally]);
      // A model gets the places that the others leave, so it ends no later than the whole.
      const leftMs = ownMs && Math.min(ownMs, totalMs ?? ownMs);
      const isThrottled = tally.underWay.size > 0 && this.#connected.get(model)?.traffic?.() === 'full';
      return { model, isThrottled, ...countsOf([tally], book.byModel.get(model) ?? NOTHING_SPENT), leftMs };
    });
    const total = models.reduce((sofar, one) => addSpent(sofar, one.spent), NOTHING_SPENT);
    const cap = limitUsd === undefined ? undefined : { limitUsd, spentUsd: spent.usd, heldRuns: this.#held.size };
    return { experiment: this.#plan.name, models, total: { ...countsOf(all, total), leftMs: totalMs }, cap };
  }

  /** Each run is taken to last as long as its model's have, or any model's, with as many at a time as now. */
  #leftMs(tallies: readonly Tally[]): number | undefined {
    const anyMs = meanMsOf([...this.#tallies.values()]);
    const running = sum(tallies.map(({ underWay }) => underWay.size));
    if (anyMs === undefined || ![...this.#tallies.values()].some(({ underWay }) => underWay.size > 0)) return undefined;
    let [workMs, longestMs] = [0, 0];
    for (const tally of tallies) {
      const meanMs = meanMsOf([tally]) ?? anyMs;
      const toStart = this.#parts.drain?.signal.aborted ? 0 : waitingIn(tally) - tally.passedOver;
      const remaining = [...tally.underWay.values()].map((at) => Math.max(0, at + meanMs - Date.now()));
      workMs += sum(remaining) + toStart * meanMs;
      longestMs = Math.max(longestMs, toStart > 0 ? meanMs : 0, ...remaining);
    }
    return Math.max(longestMs, workMs / Math.max(1, running)) || undefined;
  }
}

function countsOf(tallies: readonly Tally[], spent: Spent): RunCounts {
  const outcomes: Record<string, number> = {};
  for (const [outcome, count] of tallies.flatMap((tally) => Object.entries(tally.outcomes)))
    outcomes[outcome] = (outcomes[outcome] ?? 0) + count;
  const running = sum(tallies.map(({ underWay }) => underWay.size));
  return { done: sum(tallies.map(doneIn)), running, waiting: sum(tallies.map(waitingIn)), outcomes, spent };
}
