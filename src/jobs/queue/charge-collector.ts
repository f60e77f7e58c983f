import type { Origin } from '../../run/job-runner.js';
import { folderIdentity } from '../../workspace/folder-lock.js';
import { handedOutJobs } from '../../workspace/handed-out-jobs.js';
import type { AccountBook } from '../../workspace/spending-ledger.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type Charge, markBooked, unbookedCharges } from './charges.js';
import { heartbeat, until } from './connection.js';
import type { QueueLink } from './queue-link.js';

const COLLECT_MS = 500;
/** How long a command that is ending waits for Redis. What it misses stays there for the next. */
const LAST_LOOK_MS = 3000;

interface Followed {
  job: string;
  /** The account, if it has a cap. */
  capped: string | undefined;
  charge: Origin<unknown, unknown>['charge'];
}

/** Books all that workers have spent for a workspace, whichever command handed out the job and however it ended. */
export class ChargeCollector implements AsyncDisposable {
  readonly #link: QueueLink;
  readonly #workspace: Workspace;
  /** What the queue calls the workspace. One that was moved has its old name too. */
  readonly #names: Set<string>;
  readonly #books = new Map<string, AccountBook>();
  readonly #followed = new Set<Followed>();
  readonly #beats: ReturnType<typeof heartbeat>;
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #diskFault: unknown;

  constructor(link: QueueLink, workspace: Workspace) {
    const { folder } = workspace;
    this.#link = link;
    this.#workspace = workspace;
    const earlier = [...handedOutJobs(folder).all(() => {})].map((job) => job.workspace);
    this.#names = new Set([folderIdentity(folder), ...earlier]);
    this.#beats = heartbeat(() => this.collect(), COLLECT_MS);
  }

  /** Meanwhile, the job's origin hears of its charges, and workers are told what other commands spend of its cap. */
  follow(followed: Followed): Disposable {
    this.#followed.add(followed);
    return { [Symbol.dispose]: () => void this.#followed.delete(followed) };
  }

  /** Once the ledger has failed to take a charge, nothing more is taken from Redis, and no job may go on. */
  throwIfBroken(): void {
    if (this.#diskFault) throw this.#diskFault;
  }

  /** Resolves when all that Redis held at the call is booked. */
  collect(): Promise<void> {
    this.#next ??= this.#last.then(async () => {
      this.#next = undefined;
      for (const name of this.#names) await this.#collectFor(name);
    });
    this.#last = this.#next.catch(() => {});
    return this.#next;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    void this.#beats.stop();
    if (this.#link.redis.status === 'ready')
      await until(AbortSignal.timeout(LAST_LOOK_MS), this.collect()).catch(() => {});
    for (const book of this.#books.values()) await book[Symbol.asyncDispose]();
  }

  async #collectFor(name: string): Promise<void> {
    const link = this.#link;
    const charges = await link.send(unbookedCharges(link.redis, name));
    this.throwIfBroken();
    const accounts = new Set([...this.#followed].flatMap(({ capped }) => capped ?? []));
    for (const charge of charges.values()) {
      this.#book(charge);
      accounts.add(charge.account);
    }
    if (accounts.size === 0) return;
    const totals = new Map([...accounts].map((account) => [account, this.#totalUsdOf(account)]));
    await link.send(markBooked(link.redis, name, { fields: [...charges.keys()], totals }));
  }

  #book({ account, play }: Charge): void {
    try {
      this.#bookOf(account).record({ play: { ...play, at: new Date().toISOString() } });
    } catch (error) {
      this.#diskFault = error;
      throw error;
    }
    for (const { job, charge } of this.#followed) if (job === play.job) charge?.(play.id, play.spent);
  }

  #totalUsdOf(account: string): number {
    const book = this.#bookOf(account);
    book.refresh();
    return book.total.usd;
  }

  /** A damaged line is for the account's own commands to name. */
  #bookOf(account: string): AccountBook {
    const book = this.#books.get(account) ?? this.#workspace.spending.open(account, () => {});
    this.#books.set(account, book);
    return book;
  }
}
