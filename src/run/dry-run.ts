import { grouped } from '../domain/grouped.js';
import type { Job } from '../domain/jobs.js';
import type { SpendingTally } from '../workspace/spending-tally.js';
import type { JobRunner } from './job-runner.js';

/** A dry run throws it in place of doing a job. */
export class NotStarted extends Error {}

export interface WorkEstimate {
  jobs: number;
  /** Null when a model has no price. */
  costUsd: number | null;
  models: {
    model: string;
    jobs: number;
    /** `history`: the mean of this workspace's like jobs. `budget`: one role spends all of it. `request`: its length. */
    basis: 'history' | 'budget' | 'request';
    inputTokens: number;
    outputTokens: number;
    costUsd: number | null;
  }[];
}

const sumOrNull = (all: readonly (number | null | undefined)[]): number | null =>
  all.reduce<number | null>((sum, one) => (sum === null || typeof one !== 'number' ? null : sum + one), 0);

/** Lists the jobs that a workflow asks for, and does none. Each batch ends by throwing `NotStarted`. */
export class DryRun {
  readonly #jobs: Job[] = [];
  #history: SpendingTally | undefined;

  runner(history: SpendingTally): JobRunner {
    this.#history = history;
    return {
      isRemote: false,
      isDry: true,
      async runAll(items, { each }) {
        for (const item of items) await each(item).catch(unlessNotStarted);
        throw new NotStarted();
      },
      perform: (job) => {
        this.#jobs.push(job);
        return Promise.reject(new NotStarted());
      },
    };
  }

  estimate(): WorkEstimate {
    const paid = this.#jobs.flatMap(({ kind, subject, outlay }) => {
      if (!subject || !outlay) return [];
      const { jobs = 0, spent } = this.#history?.costsOf(outlay.group).whole ?? {};
      // A judge's request is known in full.
      if (kind === 'judge') return { model: subject.model, basis: 'request' as const, ...outlay.assumed };
      if (!spent || jobs === 0) return { model: subject.model, basis: 'budget' as const, ...outlay.assumed };
      const tokens = { inputTokens: spent.inputTokens / jobs, outputTokens: spent.outputTokens / jobs };
      const costUsd = spent.unpricedRequests > 0 ? undefined : spent.usd / jobs;
      return { model: subject.model, basis: 'history' as const, ...tokens, costUsd };
    });
    const models = Array.from(
      grouped(paid, ({ model }) => model),
      ([model, own]) => ({
        ...{ model, jobs: own.length, basis: own[0].basis },
        inputTokens: Math.round(own.reduce((sum, { inputTokens }) => sum + inputTokens, 0)),
        outputTokens: Math.round(own.reduce((sum, { outputTokens }) => sum + outputTokens, 0)),
        costUsd: sumOrNull(own.map(({ costUsd }) => costUsd)),
      }),
    );
    return { jobs: this.#jobs.length, costUsd: sumOrNull(models.map(({ costUsd }) => costUsd)), models };
  }
}

export function unlessNotStarted(error: unknown): void {
  if (!(error instanceof NotStarted)) throw error;
}

/** One batch, and then another that does not depend on it. A dry run lists the jobs of both. */
export async function inTurn<A, B>(first: () => Promise<A[]>, second: () => Promise<B[]>): Promise<[A[], B[]]> {
  const earlier = await first().catch(unlessNotStarted);
  const later = await second();
  if (!earlier) throw new NotStarted();
  return [earlier, later];
}
