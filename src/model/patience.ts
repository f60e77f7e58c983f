import { InfrastructureError } from '../domain/errors.js';
import { ModelAccessError, type ModelRequest } from './model.js';
import type { ModelSpec } from './model-spec.js';

/** The backoff between these attempts takes at least that long. */
const IN_DOUBT = { attempts: 4, ms: 5000 };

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
  /** The failures since the last reply. Waiting requests take turns, so no single one sees many. */
  #streak: { since: number; failures: number } | undefined;

  constructor(spec: ModelSpec) {
    this.#spec = spec;
  }

  noteReply(sentAt: number): void {
    this.#workedAt = Math.max(this.#workedAt ?? sentAt, sentAt);
    this.#streak = undefined;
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
      this.#streak ??= { since: failedAt, failures: 0 };
      const [failures, downMs] = [++this.#streak.failures, failedAt - this.#streak.since];

      const said = `${message} (after ${attempts} attempts)`;
      const isNew = this.#workedAt === undefined && !wasBilled;
      const isSpent = attempts >= maxAttempts;
      const isInDoubt = isNew && (isSpent || (failures >= IN_DOUBT.attempts && downMs >= IN_DOUBT.ms));
      const saidOfAll = `${message} (after ${failures} attempts)`;
      if (isInDoubt && !this.#wasReached)
        return new ModelAccessError(`${saidOfAll}. Nothing has answered at its address. Check the model's base URL.`);
      if (isSpent && (outageSeconds === 0 || ownFailures >= maxAttempts || (isNew && maxAttempts === 1)))
        return new InfrastructureError(said);
      if (isInDoubt && canBeAskedLater && status !== 429)
        return new ModelAccessError(`${saidOfAll}. It has given no reply yet.`);
      if (outageSeconds > 0 && failures >= maxAttempts && downMs >= outageSeconds * 1000)
        return new ModelAccessError(`${message} (down for over ${outageSeconds} s, which is its outageSeconds)`);
      // Turned away for that long, while other requests get replies.
      const isShutOut = failures === 1 && failedAt - firstFailure >= outageSeconds * 1000;
      return isSpent && isShutOut && attempts > 1 ? new InfrastructureError(said) : undefined;
    };
  }
}
