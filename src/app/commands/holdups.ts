import type { Holdup } from '../../domain/command-record.js';
import type { Retry } from '../../domain/jobs.js';

/** For this long after any model has answered, a command is getting on, though another model is waited for. */
const GETTING_ON_MS = 15_000;

/** Which models a command is held up by, from what its `Progress` is told. */
export class Holdups {
  readonly #byModel = new Map<string, Holdup>();
  #answeredAtMs = Number.NEGATIVE_INFINITY;
  #answeredBy: string | undefined;

  retried({ model, cause }: Retry): void {
    if (this.#byModel.get(model)?.kind !== 'halted') this.#byModel.set(model, { model, kind: 'waiting', cause });
  }

  answered(model: string): void {
    [this.#answeredAtMs, this.#answeredBy] = [performance.now(), model];
    if (this.#byModel.get(model)?.kind === 'waiting') this.#byModel.delete(model);
  }

  halted(model: string, cause: string): void {
    this.#byModel.set(model, { model, kind: 'halted', cause });
  }

  all(): Holdup[] {
    return [...this.#byModel.values()];
  }

  /** A model is waited for, and no other has answered lately. */
  get isWaiting(): boolean {
    const awaited = this.all().flatMap(({ kind, model }) => (kind === 'waiting' ? model : []));
    const isRecent = performance.now() - this.#answeredAtMs < GETTING_ON_MS;
    return awaited.length > 0 && !(isRecent && !awaited.includes(this.#answeredBy ?? ''));
  }
}
