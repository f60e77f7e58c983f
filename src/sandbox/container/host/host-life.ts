import { setTimeout as sleep } from 'node:timers/promises';
import { CappedOutput } from '../../../domain/capped-output.js';
import type { Service } from '../../../domain/service.js';
import { shellWords } from '../../../domain/shell-words.js';
import { steadyNow } from '../../../input/stalls.js';
import { MAX_LOG_BYTES } from '../../contract.js';
import { deferred } from '../resident/deferred.js';
import { type Invocation, KILLED, type Started, UNFORKED } from '../resident/launch.js';
import { hostPaths } from '../staging.js';
import { type Command, Commands, refused } from './commands.js';
import { Container, type ContainerParts, UnstartableError } from './container.js';

/** As under Docker, the pause before a restart doubles, unless the service has run for a while. */
const PAUSE_MS = { first: 100, longest: 60_000, resetAfter: 10_000 };

type Life = { container: Container; commands: Commands };

/**
 * A host's containers, one after another. The end of a service ends its container, and the next one is made for a
 * restart, or when a command needs it. So a host takes commands whatever has become of its service.
 */
export class HostLife {
  /** The service's, while it is not running after an exit. */
  status: number | undefined;
  /** Of the service's latest exit, even if it was restarted. */
  lastStatus: number | undefined;
  /** Set once the service has exited, and will not be restarted. */
  finalStatus: number | undefined;
  readonly #parts: ContainerParts;
  readonly #log = new CappedOutput(MAX_LOG_BYTES);
  readonly #ended = deferred<number>();
  readonly #closed = new AbortController();
  #spec: string;
  #count = 1;
  #current: Container;
  #latest: Promise<Life>;
  #stage: 'waiting' | 'serving' | 'idle' = 'waiting';

  /** `spec` is what the first container was made from. */
  constructor(parts: ContainerParts, first: Container, spec: string) {
    this.#parts = parts;
    this.#spec = spec;
    this.#current = first;
    this.#latest = Promise.resolve({ container: first, commands: new Commands(first, parts) });
  }

  /** Of the host's first process, in the range's PID namespace, or 0 while it has none. */
  get pid(): number {
    return this.#current.liveThread() ?? 0;
  }

  /** The start and the end of what the service has printed. */
  get log(): string {
    return this.#log.text();
  }

  /** Resolves with `finalStatus`. */
  get ended(): Promise<number> {
    return this.#ended.promise;
  }

  /** How this process reaches the host's files, until its service starts. */
  get idleRoot(): string | undefined {
    return this.#stage === 'waiting' ? this.#current.rootFromOutside : undefined;
  }

  async start(command: Command): Promise<Started> {
    try {
      return await (await this.#living()).commands.start(command);
    } catch (error) {
      // What ran on the host has left its files unfit to start from.
      if (error instanceof UnstartableError && this.#stage !== 'waiting')
        return refused(command, UNFORKED, error.message);
      throw error;
    }
  }

  /** Makes the container anew if `spec` differs, which ends what commands have left running in it. */
  async serve(service: Invocation & { init: boolean }, spec: string, restart: Service['restart']): Promise<void> {
    if (spec !== this.#spec) {
      this.#spec = spec;
      await this.#parts.supervisor.inline(
        `echo ${shellWords([spec])} >${hostPaths(this.#parts.name).bundle}/config.json`,
      );
      await (await this.#living()).container.kill();
    }
    const run = async (): Promise<{ exited: Promise<number> }> =>
      (await this.#living()).container.serve(service, (chunk) => this.#log.add(chunk));
    const first = await run();
    this.#stage = 'serving';
    void this.#keepUp(first.exited, run, restart);
  }

  /** Gives the host a first process again, if its files allow that. */
  async revive(): Promise<void> {
    await this.#living().catch((error: unknown) => {
      if (!(error instanceof UnstartableError)) throw error;
    });
  }

  /** For a host that has no service. */
  async idle(): Promise<void> {
    (await this.#living()).container.idle();
    this.#stage = 'idle';
  }

  close(): void {
    this.#closed.abort();
  }

  async #keepUp(
    exited: Promise<number>,
    run: () => Promise<{ exited: Promise<number> }>,
    restart: Service['restart'],
  ): Promise<void> {
    try {
      for (let restarts = 0, pauseMs = 0; ; restarts++) {
        const startedAt = steadyNow();
        this.status = this.lastStatus = await exited;
        if (!restart || (restart.after === 'failure' && this.status === 0) || restarts === restart.times) break;
        if (steadyNow() - startedAt >= PAUSE_MS.resetAfter) pauseMs = 0;
        pauseMs = Math.min(Math.max(pauseMs * 2, PAUSE_MS.first), PAUSE_MS.longest);
        await sleep(pauseMs, undefined, { signal: this.#closed.signal });
        ({ exited } = await run());
        this.status = undefined;
      }
    } catch (error) {
      if (error instanceof UnstartableError) this.#log.add(Buffer.from(`${error.message}\n`));
    }
    this.finalStatus = this.lastStatus = this.status ??= KILLED;
    this.#stage = 'idle';
    this.#ended.resolve(this.finalStatus);
  }

  async #living(): Promise<Life> {
    for (;;) {
      const latest = this.#latest;
      const life = await latest;
      if (life.container.liveThread()) return life;
      if (this.#latest === latest) this.#latest = this.#after(life.container);
    }
  }

  async #after(previous: Container): Promise<Life> {
    await previous.exited;
    const container = await Container.create(this.#parts, this.#count++);
    await container.cap();
    if (this.#stage === 'idle') container.idle();
    this.#current = container;
    return { container, commands: new Commands(container, this.#parts) };
  }
}
