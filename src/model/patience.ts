import { InfrastructureError } from '../domain/errors.js';
import { ModelAccessError, type ModelRequest } from './model.js';
import type { ModelSpec } from './model-spec.js';

/** About 6 s of backoff. */
const ATTEMPTS_IN_DOUBT = 4;

/** A passing failure of one request. */
export interface Setback {
  message: string;
  /** Absent when no server answered. */
  status: number | undefined;
  /** The model did some work on it. */
  wasBilled: boolean;
  sentAt: number;
  failedAt: number;
}

/** Is told each failure of one request, and gives the error that ends it, if it is not to be sent again. */
export type Verdict = (setback: Setback) => Error | undefined;

/** The server asks for fewer requests. */
export const isBusy = (status: number | undefined): boolean => status === 429 || status === 503 || status === 529;

/** Decides for how long one model's requests are sent again. A `ModelAccessError` gives the whole model up. */
export class Patience {
  readonly #spec: ModelSpec;
  #wasReached = false;
  /** When the latest request that got a reply was sent. */
  #workedAt: number | undefined;
  #failingSince: number | undefined;

  constructor(spec: ModelSpec) {
    this.#spec = spec;
  }

  noteReply(sentAt: number): void {
    this.#workedAt = Math.max(this.#workedAt ?? sentAt, sentAt);
    this.#failingSince = undefined;
  }

  forRequest({ canBeAskedLater }: Pick<ModelRequest, 'canBeAskedLater'>): Verdict {
    const { maxAttempts, outageSeconds } = this.#spec;
    let [attempts, ownFailures] = [0, 0];
    let [firstFailure, lastFailure] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    return ({ message, status, wasBilled, sentAt, failedAt }) => {
      attempts++;
      // What fails while later requests get replies is no outage.
      const isAlone = !isBusy(status) && (this.#workedAt ?? Number.NEGATIVE_INFINITY) >= lastFailure;
      if (wasBilled || isAlone) ownFailures++;
      [firstFailure, lastFailure] = [Math.min(firstFailure, sentAt), failedAt];
      this.#wasReached ||= status !== undefined;
      this.#failingSince ??= failedAt;

      const said = `${message} (after ${attempts} attempts)`;
      const isNew = this.#workedAt === undefined && !wasBilled;
      if (isNew && attempts >= Math.min(maxAttempts, ATTEMPTS_IN_DOUBT)) {
        if (!this.#wasReached)
          return new ModelAccessError(`${said}. Nothing has answered at its address. Check the model's base URL.`);
        if (canBeAskedLater && status !== 429) return new ModelAccessError(`${said}. It has given no reply yet.`);
      }
      if (attempts < maxAttempts) return undefined;
      if (outageSeconds === 0 || ownFailures >= maxAttempts || (isNew && maxAttempts === 1))
        return new InfrastructureError(said);
      if (failedAt - this.#failingSince >= outageSeconds * 1000)
        return new ModelAccessError(`${message} (down for over ${outageSeconds} s, which is its outageSeconds)`);
      // The model's own limit comes first for a request that was sent just before the outage.
      const hasWorkedSince =
        (this.#workedAt ?? Number.NEGATIVE_INFINITY) > firstFailure && this.#failingSince === failedAt;
      return hasWorkedSince && failedAt - firstFailure >= outageSeconds * 1000
        ? new InfrastructureError(said)
        : undefined;
    };
  }
}
