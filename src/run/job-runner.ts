import type { Scaffold } from '../domain/extensions.js';
import type { Job, JobKind, KeepRefusal, Progress } from '../domain/jobs.js';
import type { Spent } from '../domain/spending.js';
import type { Connect } from '../model/model-spec.js';
import type { Trajectories } from '../workspace/trajectories.js';
import type { RangeParts } from './live-range.js';

/** What a job that deploys ranges is handed. A worker has these without a workspace. */
export interface RangeSite extends RangeParts {
  trajectories: Pick<Trajectories, 'begin' | 'read'>;
  note(line: string): void;
}

/** What a machine builds a job's tools from. It may lack what the job has no use for. */
export interface Site {
  ranges?: RangeSite;
  connect?: Connect | undefined;
  /** A user's own code, which no worker has. */
  scaffolds?: readonly Scaffold[] | undefined;
  /** Stops the job, or withdraws it from a queue. */
  signal: AbortSignal;
}

export interface RegisteredKind
  extends Pick<JobKind<unknown, unknown, unknown>, 'result' | 'withAttempt' | 'isolationOf'> {
  /** Checks an input and builds its tools, so that a job that cannot be done here fetches and deploys nothing. */
  prepare(input: unknown, site: Site): Promise<(keep: KeepRefusal<unknown>) => Promise<unknown>>;
}
export type JobKinds = (name: string) => Promise<RegisteredKind>;

/** What stays with the command while its job is worked on. */
export interface Origin<Result, Stored> {
  /** The workspace that it is committed to. */
  folder: string;
  /** For working on it here. A worker has its own. */
  site: Site;
  /** Stores the result. It is called at most once, however often the work was done. */
  commit(result: Result): Promise<Stored>;
  /** What another command has stored for it meanwhile, if anything. */
  committed(): Stored | undefined;
  /**
   * Books all that one play of it, such as a worker's delivery, has spent so far. It may be told the same again, also by a
   * later command. What `site.connect` spends is booked without it.
   */
  charge?(play: string, spent: Spent): void;
}

/** One stage of a command, such as its runs. */
export interface Batch<Item, Result> {
  title: string;
  progress: Progress;
  /** How many more items there would be, had earlier commands not done them. */
  doneBefore?: number;
  nameOf(item: Item): string;
  /** For a batch of several models, so that one which is down or full is passed over. */
  modelOf?(item: Item): string | undefined;
  /** Its progress line, or undefined if it was left for a later command. */
  lineOf(result: Result, item: Item): string | undefined;
  each(item: Item): Promise<Result>;
  /** Told at once, while other items are still under way. */
  onFailure?(error: unknown): void;
}

/** The local pool, or a queue that workers take jobs from. */
export interface JobRunner {
  /** True when jobs are worked on elsewhere, so that this machine needs no model key. */
  readonly isRemote: boolean;
  /** True in a dry run, in which a workflow stores nothing. */
  readonly isDry?: true;
  /** The models whose jobs are waiting out an outage. */
  downModels?(): readonly string[];
  /**
   * Calls `each` on this machine, several at a time and in order, publishes how each ended, and returns the results in
   * order. After a failure, a stop or a drain it starts no more, waits for those under way, and throws.
   */
  runAll<Item, Result>(items: readonly Item[], batch: Batch<Item, Result>): Promise<Result[]>;
  /** Has one job done and commits it. It is called within `runAll`, which bounds how many are under way. */
  perform<Input, Result, Stored>(job: Job<Input>, origin: Origin<Result, Stored>): Promise<Stored>;
}
