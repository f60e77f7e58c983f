import { backoffMs } from './backoff.js';
import type { Clock } from './clock.js';
import type { Traffic } from './model.js';
import { type Place, RequestWindow } from './request-window.js';
import type { SharedPace } from './shared-pace.js';

const FAILURES_OF_AN_OUTAGE = 3;
/** A line this long keeps a server busy to the end of a job. A longer one would only keep ranges alive. */
const LONGEST_LINE = { windows: 3, ms: 30_000 };

/** What came of a request. A `busy` server turned it away for its rate or its load. */
export type Delivery = { kind: 'answered' | 'dropped' } | { kind: 'busy' | 'failed'; pauseMs?: number | undefined };

interface GateSettings {
  requestsPerMinute?: number | undefined;
  /** With false, no outage is waited out, so every request keeps to its own backoff. */
  waitsOutOutages?: boolean;
  shared?: { pace: SharedPace; key: string } | undefined;
}

/**
 * Lets one model's requests out, first come first served: evenly spaced, no more at once than its server takes, and none
 * while its provider asks for a pause. While it is down, one request at a time looks whether it is back.
 */
export class RequestGate {
  readonly #clock: Clock;
  readonly #intervalMs: number;
  readonly #shared: GateSettings['shared'];
  readonly #waitsOutOutages: boolean;
  readonly #window = new RequestWindow();
  readonly #sleepers = new Set<AbortController>();
  /** Aborting a member has it look again whether it may go. */
  readonly #line: { nudge: AbortController }[] = [];
  #closedBy: Error | undefined;
  #nextSlot = Number.NEGATIVE_INFINITY;
  #pausedUntil = Number.NEGATIVE_INFINITY;
  #failures = 0;
  #outage: { looks: number; nextLook: number } | undefined;

  constructor(clock: Clock, { requestsPerMinute, shared, waitsOutOutages = true }: GateSettings = {}) {
    this.#clock = clock;
    this.#intervalMs = requestsPerMinute ? 60_000 / requestsPerMinute : 0;
    this.#shared = shared;
    this.#waitsOutOutages = waitsOutOutages;
  }

  get traffic(): Traffic {
    if (this.#closedBy) return 'open';
    if (this.#outage) return 'down';
    const { length } = this.#line;
    const isLong = length >= LONGEST_LINE.windows * this.#window.limit || length * this.#intervalMs >= LONGEST_LINE.ms;
    return isLong || this.#pausedUntil > this.#clock.now() ? 'full' : 'open';
  }

  /** From now on `pass` and `sleep` throw this error, also for those who already wait. */
  close(error: Error): Error {
    this.#closedBy ??= error;
    for (const sleeper of this.#sleepers) sleeper.abort();
    return error;
  }

  /** An abort of `sleeper` ends it early, which is no error. */
  async sleep(durationMs: number, signal: AbortSignal, sleeper = new AbortController()): Promise<void> {
    this.#expectOpen(signal);
    if (sleeper.signal.aborted) return;
    const wake = (): void => sleeper.abort();
    signal.addEventListener('abort', wake);
    this.#sleepers.add(sleeper);
    if (Number.isFinite(durationMs)) await this.#clock.sleep(durationMs, sleeper.signal).catch(() => {});
    else await new Promise((woken) => sleeper.signal.addEventListener('abort', woken));
    signal.removeEventListener('abort', wake);
    this.#sleepers.delete(sleeper);
    this.#expectOpen(signal);
  }

  /** Resolves when the caller may send a request. It must `leave` afterwards. */
  async pass(signal: AbortSignal): Promise<Place> {
    const member = { nudge: new AbortController() };
    this.#line.push(member);
    try {
      for (; ; member.nudge = new AbortController()) {
        this.#expectOpen(signal);
        let waitMs = this.#line[0] === member ? this.#waitMs() : Number.POSITIVE_INFINITY;
        if (waitMs <= 0 && this.#shared) {
          waitMs = await this.#shared.pace.take(this.#shared.key, this.#intervalMs);
          this.#expectOpen(signal);
          if (waitMs <= 0) waitMs = this.#waitMs();
        }
        if (waitMs <= 0) break;
        await this.sleep(waitMs, signal, member.nudge);
      }
      this.#nextSlot = this.#clock.now() + this.#intervalMs;
      return this.#window.enter();
    } finally {
      this.#line.splice(this.#line.indexOf(member), 1);
      this.#line[0]?.nudge.abort();
    }
  }

  /** Forgets the failures so far, as after a reply, or when they turn out to be one request's own. */
  assumeUp(): void {
    if (this.#outage) this.#window.reopen();
    [this.#failures, this.#outage] = [0, undefined];
    this.#line[0]?.nudge.abort();
  }

  /** It never rejects. */
  async leave(place: Place, delivery: Delivery): Promise<void> {
    const now = this.#clock.now();
    const pauseMs = 'pauseMs' in delivery ? delivery.pauseMs : undefined;
    if (delivery.kind === 'answered') {
      this.assumeUp();
      this.#window.answered(place, now);
    }
    if (delivery.kind === 'busy' && !this.#outage) this.#window.turnedAway(place, now, pauseMs);
    this.#window.leave(place);
    if (delivery.kind === 'busy' || delivery.kind === 'failed') this.#noteFailure(delivery.kind, now, pauseMs);
    this.#line[0]?.nudge.abort();
    if (pauseMs) await this.#shared?.pace.pause(this.#shared.key, pauseMs);
  }

  #noteFailure(kind: 'busy' | 'failed', now: number, pauseMs: number | undefined): void {
    if (pauseMs) this.#pausedUntil = Math.max(this.#pausedUntil, now + pauseMs);
    if (!this.#waitsOutOutages || ++this.#failures < FAILURES_OF_AN_OUTAGE) return;
    const isLast = this.#window.inFlight === 0;
    // A busy server that still holds other requests is only full.
    if (kind === 'busy' && !isLast) return;
    const looks = (this.#outage?.looks ?? 0) + Number(isLast);
    this.#outage = { looks, nextLook: now + (pauseMs || backoffMs(looks)) };
  }

  #waitMs(): number {
    if (this.#window.inFlight >= (this.#outage ? 1 : this.#window.limit)) return Number.POSITIVE_INFINITY;
    const opensAt = Math.max(this.#nextSlot, this.#pausedUntil, this.#outage?.nextLook ?? Number.NEGATIVE_INFINITY);
    return opensAt - this.#clock.now();
  }

  #expectOpen(signal: AbortSignal): void {
    signal.throwIfAborted();
    if (this.#closedBy) throw this.#closedBy;
  }
}
