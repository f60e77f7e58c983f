import type { CommandRecord, Holdup } from '../../domain/command-record.js';
import { orUndefined } from '../../domain/errors.js';
import type { JobState, Progress, Retry, Standing } from '../../domain/jobs.js';
import { Holdups } from './holdups.js';

export type Position = Pick<CommandRecord, 'experiment' | 'step' | 'holdups' | 'message'> & {
  state: 'running' | 'waiting';
};

/** Passes all on to the door's own `Progress`, and knows how far the command has got. */
export class FollowedProgress implements Progress {
  readonly #shown: Progress;
  readonly #onChange: () => void;
  #holdups = new Holdups();
  #step: Position['step'];
  #message: string | undefined;
  #read: (() => Standing) | undefined;
  #standing: Standing | undefined;

  constructor(shown: Progress, onChange: () => void) {
    this.#shown = shown;
    this.#onChange = onChange;
  }

  begin(title: string, total: number, doneBefore = 0): void {
    this.#step = { title, done: doneBefore, total: doneBefore + total };
    [this.#message, this.#standing] = [undefined, undefined];
    this.#shown.begin(title, total, doneBefore);
    this.#onChange();
  }

  advance(line: string, state: JobState): void {
    if (this.#step && state === 'done') {
      this.#step = { ...this.#step, done: this.#step.done + 1 };
      this.#message = undefined;
    }
    this.#shown.advance(line, state);
    this.#onChange();
  }

  readonly note = (line: string, retry?: Retry): void => {
    if (retry) this.#holdups.retried(retry);
    else this.#message = line;
    this.#shown.note(line, retry);
  };

  answered(model: string): void {
    this.#holdups.answered(model);
    this.#shown.answered?.(model);
  }

  halted(model: string, cause: string): void {
    this.#holdups.halted(model, cause);
    this.#shown.halted?.(model, cause);
  }

  watch(read: () => Standing): void {
    this.#read = read;
    this.#shown.watch?.(read);
  }

  end(): void {
    this.#look();
    [this.#read, this.#holdups] = [undefined, new Holdups()];
    this.#shown.end?.();
  }

  position(): Position {
    this.#look();
    const known = this.#holdups.all();
    const throttled = (this.#read ? (this.#standing?.models ?? []) : [])
      .filter(({ model, isThrottled }) => isThrottled && !known.some((one) => one.model === model))
      .map(
        ({ model }): Holdup => ({ model, kind: 'waiting', cause: `${model}: its rate limit, or room at its server` }),
      );
    return {
      state: this.#holdups.isWaiting ? 'waiting' : 'running',
      experiment: this.#standing?.experiment,
      step: this.#step,
      holdups: [...known, ...throttled],
      message: this.#message,
    };
  }

  /** An evaluation's own count is the better one: it leaves out the runs that a stopping rule spares. */
  #look(): void {
    const standing = orUndefined(() => this.#read?.());
    if (!standing || !this.#step) return;
    const { done, running, waiting } = standing.total;
    this.#standing = standing;
    this.#step = { ...this.#step, done, total: done + running + waiting };
  }
}
