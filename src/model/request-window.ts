/** A try for more costs one request if it fails, so this keeps that share under 2%. */
const MOST_REPLIES_BETWEEN_TRIES = 64;
/** A failed try may bring a pause, which should take a small part of the time. */
const PAUSES_BETWEEN_TRIES = 10;

/** One request in flight. */
export interface Place {
  /** How many the server held with this one, as far as is known. */
  level: number;
}

/** How many requests a model's server takes at once. There is no limit until it turns one away. */
export class RequestWindow {
  /** In the order of sending. */
  readonly #inFlight = new Set<Place>();
  #limit = Number.POSITIVE_INFINITY;
  #step = 1;
  #replies = 0;
  #failedTries = 0;
  #mostHeld = 0;
  #noTryBefore = Number.NEGATIVE_INFINITY;
  #wasTurnedAway = false;

  get limit(): number {
    return this.#limit;
  }

  get inFlight(): number {
    return this.#inFlight.size;
  }

  enter(): Place {
    const place = { level: this.#inFlight.size + 1 };
    this.#inFlight.add(place);
    return place;
  }

  leave(place: Place): void {
    this.#inFlight.delete(place);
  }

  /** Before `leave`. The server has no room for more than the others in flight. */
  turnedAway(place: Place, now: number, pauseMs = 0): void {
    const all = [...this.#inFlight];
    for (const later of all.slice(all.indexOf(place) + 1)) later.level--;
    this.#limit = Math.max(1, Math.min(this.#limit, all.length - 1));
    this.#noTryBefore = now + Math.min(PAUSES_BETWEEN_TRIES * pauseMs, pauseMs + 30_000);
    if (!this.#wasTurnedAway) this.#failedTries++;
    this.#wasTurnedAway = true;
  }

  /** Before `leave`. While tries for more succeed, each is twice the last. */
  answered({ level }: Place, now: number): void {
    this.#mostHeld = Math.max(this.#mostHeld, level);
    // The server did hold more, so what it turned away may have been chance.
    if (level > this.#limit) this.#limit++;
    else if (this.#inFlight.size >= this.#limit) this.#replies++;
    const repliesNeeded = Math.min(MOST_REPLIES_BETWEEN_TRIES, this.#limit * 2 ** this.#failedTries);
    if (this.#replies < repliesNeeded || now < this.#noTryBefore) return;
    if (!this.#wasTurnedAway) this.#failedTries = 0;
    this.#step = this.#wasTurnedAway ? 1 : 2 * this.#step;
    this.#limit += this.#step;
    [this.#replies, this.#wasTurnedAway] = [0, false];
  }

  /** What a server turned away as it went down says little of its room. */
  reopen(): void {
    this.#limit = Math.max(this.#limit, Math.ceil(this.#mostHeld / 2) || Number.POSITIVE_INFINITY);
    [this.#mostHeld, this.#failedTries, this.#wasTurnedAway] = [0, 0, false];
  }
}
