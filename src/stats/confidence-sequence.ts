import { ALPHA, type Interval } from './interval.js';

/** Rates are tried in steps of one in this many, and a limit is rounded outward. */
const GRID = 1000;
const EVIDENCE_NEEDED = Math.log(2 / ALPHA);

/** The lower limit alone. The upper one is the lower limit of the failures. */
class LowerLimit {
  readonly #within: number;
  /** How often each score was seen. Scores are shares of a few runs, so there are few. */
  readonly #seen = new Map<number, number>();
  #step = 0;

  constructor(within: number) {
    this.#within = within;
  }

  add(score: number): void {
    this.#seen.set(score, (this.#seen.get(score) ?? 0) + 1);
    while (this.#step + 1 < GRID && this.#evidenceAgainst((this.#step + 1) / GRID) >= EVIDENCE_NEEDED) this.#step++;
  }

  get value(): number {
    return this.#step / GRID;
  }

  /**
   * The log of what a gambler has made by betting that the rate is `within` above this one. At the true rate the game
   * is fair, so by Ville's inequality the stake ever grows 2 / ALPHA times with a chance of at most ALPHA / 2.
   */
  #evidenceAgainst(rate: number): number {
    const rival = Math.min(rate + this.#within, (1 + rate) / 2);
    let evidence = 0;
    for (const [score, times] of this.#seen)
      evidence += times * Math.log((score * rival) / rate + ((1 - score) * (1 - rival)) / (1 - rate));
    return evidence;
  }
}

export interface SequenceStanding {
  interval: Interval;
  /** The interval is no wider than twice the target. */
  isMet: boolean;
  /** How many scores it rests on: all that were given, or those up to where the target was met. */
  used: number;
}

/**
 * A confidence sequence for the mean of independent scores from 0 to 1: the chance that the interval misses at any
 * look at all is at most ALPHA. It is narrowest at the half-width `within`, which must be fixed beforehand.
 *
 * The scores come in an order that was also fixed beforehand, each as the least and the most that it can still turn
 * out to be. No bet depends on the data, so each limit is at least as cautious as it will be once all is known. It
 * therefore holds whichever scores are late or lost, and knowing more never undoes `isMet`.
 */
export function confidenceSequence(scores: Iterable<Interval>, within: number): SequenceStanding {
  const [successes, failures] = [new LowerLimit(within), new LowerLimit(within)];
  const isMet = (): boolean => 1 - failures.value - successes.value <= 2 * within + 0.5 / GRID;
  let used = 0;
  for (const { low, high } of scores) {
    if (isMet()) break;
    successes.add(low);
    failures.add(1 - high);
    used++;
  }
  const high = Math.round(GRID * (1 - failures.value)) / GRID;
  return { interval: { low: successes.value, high }, isMet: isMet(), used };
}
