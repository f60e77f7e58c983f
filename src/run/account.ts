import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { orUndefined } from '../domain/errors.js';
import type { Job, Subject } from '../domain/jobs.js';
import { addSpent, type Hold, NOTHING_SPENT, type Outlay, type Play, type Spent } from '../domain/spending.js';
import { capReached, charged, SpendingCapError } from '../model/spending-cap.js';
import { whileLocked } from '../workspace/folder-lock.js';
import { handedOutJobs } from '../workspace/handed-out-jobs.js';
import { refusalIdOf } from '../workspace/refusal-ledger.js';
import type { AccountBook } from '../workspace/spending-ledger.js';
import type { Workspace } from '../workspace/workspace.js';
import { admission } from './admission.js';
import type { JobRunner, Origin } from './job-runner.js';

const LOOK_AGAIN_MS = 50;

export interface AccountTerms {
  name: string;
  capUsd?: number | undefined;
  /** The cap leaves out what was spent before now. */
  fromNow?: boolean;
  /** Once it fires, a job that waits for room under the cap is not started. */
  drain?: AbortSignal | undefined;
}

type PaidJob = Job & { subject: Subject; outlay: Outlay };

/** Books all that one command's jobs spend, and holds them to a cap that other commands on the account share. */
export class Account implements AsyncDisposable {
  readonly book: AccountBook;
  readonly #terms: AccountTerms;
  readonly #workspace: Workspace;
  readonly #earlier: Spent;
  /** Jobs are admitted in order, but for an outage. Passing over a dear one for a cheaper would bias a score. */
  #line: Promise<unknown> = Promise.resolve();
  /** The model of each job that this command has admitted, and that has not ended. */
  readonly #admitted = new Map<string, string>();
  readonly #playsHere = new Map<string, Spent>();
  #shortfall: SpendingCapError | undefined;

  constructor(workspace: Workspace, terms: AccountTerms, note: (line: string) => void) {
    // A cap cannot hold over a ledger that is not whole.
    const onDamage = terms.capUsd === undefined ? ({ message }: Error) => note(`Left out: ${message}`) : undefined;
    this.book = workspace.spending.open(terms.name, onDamage);
    this.#terms = terms;
    this.#workspace = workspace;
    this.#earlier = terms.fromNow ? this.book.total : NOTHING_SPENT;
  }

  /** All that counts against the cap. */
  get spent(): Spent {
    this.book.refresh();
    return addSpent(this.book.total, this.#earlier, -1);
  }

  /** What this command's own jobs have spent. */
  get spentHere(): Spent {
    return [...this.#playsHere.values()].reduce((sum, one) => addSpent(sum, one), NOTHING_SPENT);
  }

  /** The same runner, whose jobs are admitted and charged here. One that the cap stops throws a `SpendingCapError`. */
  over(jobs: JobRunner): JobRunner {
    return {
      ...jobs,
      perform: (job, origin) => {
        const { subject, outlay } = job;
        return subject && outlay ? this.#perform({ ...job, subject, outlay }, origin, jobs) : jobs.perform(job, origin);
      },
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { capUsd } = this.#terms;
    if (this.#shortfall && capUsd !== undefined)
      orUndefined(() => this.book.record({ cut: { at: new Date().toISOString(), capUsd } }));
    await this.book[Symbol.asyncDispose]();
  }

  async #perform<Result, Stored>(job: PaidJob, origin: Origin<Result, Stored>, jobs: JobRunner): Promise<Stored> {
    const { name: account, capUsd } = this.#terms;
    const { id, kind, subject, outlay } = job;
    const { group } = outlay;
    const isRefused = (): boolean => this.#workspace.refusals.find({ kind, ...subject }) !== undefined;
    const isAdmitted = capUsd !== undefined && !isRefused() && (await this.#admit(job, origin, capUsd, jobs));

    const stop = new AbortController();
    let last: Play | undefined;
    let fault: unknown;
    const charge = (play: string, spent: Spent): void => {
      last = { id: play, job: id, model: subject.model, group, at: new Date().toISOString(), spent };
      this.#playsHere.set(play, spent);
      try {
        this.book.record({ play: last });
      } catch (error) {
        // The reply in hand may be a refusal, so the job stops only at its next request.
        fault ??= error;
      }
    };
    const own = { id: randomUUID(), spent: NOTHING_SPENT };
    const till = {
      expectRoom: (): void => {
        const reason = fault ?? (capUsd === undefined ? undefined : capReached(capUsd, this.spent.usd));
        if (reason) stop.abort(reason);
      },
      charge(spent: Spent): void {
        own.spent = addSpent(own.spent, spent);
        charge(own.id, own.spent);
      },
    };
    const { connect } = origin.site;
    const signal = AbortSignal.any([origin.site.signal, stop.signal]);
    setMaxListeners(0, signal);
    const spending = { account, cap: capUsd === undefined ? undefined : { usd: capUsd, fromUsd: this.#earlier.usd } };
    try {
      const stored = await jobs.perform(
        { ...job, spending },
        {
          ...origin,
          charge,
          site: { ...origin.site, signal, connect: connect && ((spec) => charged(connect(spec), till)) },
        },
      );
      // A run that met an infrastructure failure is stored too, but is still to be done.
      const whole = last && !isRefused() && origin.committed() !== undefined && { ...last, isWhole: true as const };
      if (whole) orUndefined(() => this.book.record({ play: whole }));
      return stored;
    } catch (error) {
      if (error instanceof SpendingCapError) this.#shortfall ??= error;
      throw error;
    } finally {
      this.#admitted.delete(id);
      if (isAdmitted) orUndefined(() => this.book.record({ released: id }));
    }
  }

  /** Returns false for a job that needs no room, since another command has done it. */
  async #admit<Stored>(job: PaidJob, origin: Origin<never, Stored>, capUsd: number, jobs: JobRunner): Promise<boolean> {
    const { book } = this;
    const { model } = job.subject;
    const parkedJobs = (): Map<string, string> => {
      const down = jobs.downModels?.() ?? [];
      return new Map([...this.#admitted].filter(([, asked]) => down.includes(asked)));
    };
    const lock = { folder: this.#workspace.folder, name: `admission to ${this.#terms.name}` };
    // An earlier command has admitted it, and its result may be paid for already.
    const isHandedOut =
      handedOutJobs(lock.folder).find(refusalIdOf({ kind: job.kind, ...job.subject }))?.job === job.id;
    const tryOnce = async (): Promise<boolean> => {
      const spentUsd = this.spent.usd;
      const { group, limits } = job.outlay;
      const hold = { job: job.id, group, limits, fromUsd: book.byJob.get(job.id)?.usd ?? 0 };
      const parked = parkedJobs();
      const isParked = (other: Hold): boolean => parked.has(other.job);
      const answer = isHandedOut
        ? 'start'
        : admission(hold, { leftUsd: capUsd - spentUsd, holds: book.holds(), isParked, tally: book });
      if (answer === 'never') {
        const dearest = book.costsOf(group).dearestUsd.toFixed(4);
        this.#shortfall =
          capReached(capUsd, spentUsd) ??
          new SpendingCapError(
            `The spending cap of $${capUsd} may not cover another ${job.kind === 'run' ? 'run' : 'job'}: $${spentUsd.toFixed(4)} is spent, and one like it has cost $${dearest}. Raise the cap to do the rest.`,
          );
      } else if (answer === 'start') {
        book.record({ hold });
        this.#admitted.set(job.id, model);
      }
      return answer === 'start';
    };
    const atHeadOfLine = async (): Promise<boolean | 'steps aside'> => {
      for (; ; await sleep(LOOK_AGAIN_MS)) {
        origin.site.signal.throwIfAborted();
        this.#terms.drain?.throwIfAborted();
        if (origin.committed() !== undefined) return false;
        if (this.#shortfall && !isHandedOut) throw this.#shortfall;
        if (!isHandedOut && [...parkedJobs().values()].includes(model)) return 'steps aside';
        if (await whileLocked(lock, tryOnce)) return true;
      }
    };
    for (; ; await sleep(LOOK_AGAIN_MS)) {
      const turn = this.#line.then(atHeadOfLine);
      this.#line = turn.catch(() => {});
      const answer = await turn;
      if (answer !== 'steps aside') return answer;
    }
  }
}
