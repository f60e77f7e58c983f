import type { z } from 'zod';
import { InfrastructureError } from './errors.js';
import type { IsolationName } from './isolation.js';
import type { Outlay, Spent } from './spending.js';

/**
 * Takes a job's result as it stands at a refusal, a block or an unknown stop reason. Whatever fails afterwards, that
 * result is committed, and the model is not asked again. A later call replaces it with a fuller one.
 */
export type KeepRefusal<Result> = (result: Result) => void;

/**
 * A kind of work that another machine can do. Its input and result are plain JSON, and it stores nothing but
 * trajectories. `Tools` are what cannot travel, such as a sandbox or a connected model.
 */
export interface JobKind<Input, Result, Tools> {
  name: string;
  input: z.ZodType<Input>;
  result: z.ZodType<Result>;
  work(input: Input, tools: Tools, keep: KeepRefusal<Result>): Promise<Result>;
  /** For a result that names its trajectory, which gets another number when it is stored on another machine. */
  withAttempt?(result: Result, attempt: number): Result;
  /** For a result that records its isolation. */
  isolationOf?(result: Result): IsolationName;
}

/** Which model a job asks, and about what: a run's or a candidate's id, or an environment's name. */
export interface Subject {
  model: string;
  about: string;
}

/** Plain data, which is the same after a trip through JSON. */
export interface Job<Input = unknown> {
  /** The name of its `JobKind`. */
  kind: string;
  /** The id of the record that it makes, and of its trajectories. */
  id: string;
  /** Tells it from the earlier job whose record it is to replace. */
  round?: string | number | undefined;
  /** A refusal answers every later job of this kind and subject, whatever its id. */
  subject?: Subject | undefined;
  input: Input;
  /** Absent when it asks no model. */
  outlay?: Outlay | undefined;
  /** Where its cost is booked, and the cap that it shares there, which leaves out the account's first `fromUsd`. */
  spending?: { account: string; cap?: { usd: number; fromUsd: number } | undefined } | undefined;
}

/** The queue or its workers failed. It says nothing of the job at hand, so no workflow records it as that job's failure. */
export class QueueError extends InfrastructureError {
  override readonly name = 'QueueError';
}

export type JobState = 'done' | 'failed' | 'stopped';

/** A request to a model failed, and is sent again after a pause. */
export interface Retry {
  model: string;
  /** It begins with the model's name, and may quote the server. */
  cause: string;
  pauseMs: number;
}

export interface RunCounts {
  done: number;
  running: number;
  waiting: number;
  outcomes: Readonly<Record<string, number>>;
  spent: Spent;
  /** Absent until there is something to judge it by. */
  leftMs?: number | undefined;
}

/** How an evaluation stands, with what earlier commands did and spent on it. */
export interface Standing {
  experiment?: string;
  /** `isThrottled`: its requests queue up behind a rate limit, or for room at its server. */
  models: (RunCounts & { model: string; isThrottled?: boolean })[];
  total: RunCounts;
  /** `heldRuns` would start now, if the cap had room for them. */
  cap?: { limitUsd: number; spentUsd: number; heldRuns: number } | undefined;
}

/** Tells a user how a long command is going. */
export interface Progress {
  /** `total` is what is left to do, after the `doneBefore` items that earlier commands did. */
  begin(step: string, total: number, doneBefore?: number): void;
  /** Called once for each item that was started. */
  advance(line: string, state: JobState): void;
  /** With `retry`, the line may be left out where it repeats another. */
  note(line: string, retry?: Retry): void;
  /** Called for each reply. It ends a wait that a `retry` told of. */
  answered?(model: string): void;
  /** The command asks this model no more. */
  halted?(model: string, cause: string): void;
  /** Comes before a step that has more to show than a count. `read` may be called until that step ends. */
  watch?(read: () => Standing): void;
  /** The step is over, however it went. */
  end?(): void;
}
