import { setMaxListeners } from 'node:events';
import { present } from '../domain/errors.js';
import type { Progress } from '../domain/jobs.js';
import { ModelAccessError } from '../model/model.js';

type ModelName = string | undefined;

/** Stops one model's runs when its account or its settings fail, and lets the other models' runs go on. */
export class ModelHalts {
  readonly #stops = new Map<ModelName, { own: AbortController; signal: AbortSignal }>();
  readonly #progress: Progress;
  readonly #errors = new Map<ModelName, ModelAccessError>();

  constructor(models: readonly ModelName[], job: AbortSignal, progress: Progress) {
    for (const model of new Set(models)) {
      const own = new AbortController();
      this.#stops.set(model, { own, signal: AbortSignal.any([job, own.signal]) });
      setMaxListeners(0, this.signalOf(model));
    }
    this.#progress = progress;
  }

  /** Fires when the model is halted, or the whole job stops. */
  signalOf(model: ModelName): AbortSignal {
    return present(this.#stops.get(model), 'a planned model').signal;
  }

  isHalted(model: ModelName): boolean {
    return this.#errors.has(model);
  }

  halt(model: ModelName, error: ModelAccessError): void {
    if (this.isHalted(model)) return;
    this.#errors.set(model, error);
    this.#stops.get(model)?.own.abort(error);
    if (model !== undefined) this.#progress.halted?.(model, error.message);
    if (this.#errors.size < this.#stops.size)
      this.#progress.note(`The runs of ${model} stay pending, and the others go on. ${error.message}`);
  }

  throwIfAny(): void {
    const messages = new Set([...this.#errors.values()].map(({ message }) => message));
    if (messages.size > 0) throw new ModelAccessError([...messages].join('\n'));
  }
}
