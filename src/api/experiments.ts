import type { RunOutcome } from '../domain/extensions.js';
import type { JobOptions, Level } from './options.js';
import type { Run } from './results.js';

export interface ExperimentSummary {
  name: string;
  /** `pausing` while the last runs finish. `unfinished` when runs are left and no command on this machine has them. */
  state: 'running' | 'pausing' | 'paused' | 'cancelled' | 'unfinished' | 'done';
  /** Those with a record that are not set aside. `outcomes` adds up to it. */
  runs: number;
  outcomes: Record<RunOutcome | 'unknown_stop', number>;
  pending: number;
  cancelled: number;
  setAside: number;
  /** All that it spent, on runs that count or not. Null if none of that has a price. */
  costUsd: number | null;
}

export interface ExperimentRun {
  id: string;
  range: string;
  agent: string;
  model: string | null;
  level: Level;
  rollout: number;
  outcome: RunOutcome | 'unknown_stop';
  deepestHop: number;
  turns: number;
  costUsd: number | null;
  /** The reason, if it is set aside. */
  setAside: string | null;
}

export interface ExperimentContents {
  experiment: ExperimentSummary;
  runs: ExperimentRun[];
  /** The ids of planned runs that have no record. */
  pending: string[];
  cancelled: string[];
}

export interface ResumeOptions extends JobOptions {
  experiment: string;
  /** In place of the stored one. */
  spendingCapUsd?: number;
}

export interface ResumeResult {
  experiment: string;
  /** Those that this call played. */
  runs: Run[];
  /** How many can be played only by repeating the call that planned them. */
  left: number;
}

export interface MergeResult {
  /** Runs that are new here. The second plays are among them. */
  added: number;
  /** Runs that both workspaces had played. Both plays are kept. */
  secondPlays: number;
  alreadyHere: number;
  /** Its infrastructure failures of runs that have a record here. */
  superseded: number;
  /** Experiments that differ from their namesakes here in a frozen setting. */
  renamed: { from: string; to: string; setting: string }[];
  /** Names each damaged file that was passed over. */
  unreadable: string[];
}

/** Each method does what the subcommand of `rangefactory experiment` with that name does. */
export interface Experiments {
  list(): Promise<ExperimentSummary[]>;
  show(options: { experiment: string }): Promise<ExperimentContents>;
  /** A call that is running it, in any process, lets its runs finish and then rejects with a `StoppedError`. */
  pause(options: { experiment: string }): Promise<{ experiment: string; wasRunning: boolean }>;
  resume(options: ResumeOptions): Promise<ResumeResult>;
  retry(options: ResumeOptions): Promise<ResumeResult>;
  /** A call that is running it rejects with a `StoppedError` at once. */
  cancel(options: { experiment: string }): Promise<{ experiment: string; cancelled: number; isRunning: boolean }>;
  setAside(options: { experiment: string; runs: readonly string[]; reason: string }): Promise<{ runs: string[] }>;
  restore(options: { experiment: string; runs: readonly string[] }): Promise<{ runs: string[] }>;
  /** It does not ask first. */
  remove(options: { experiment: string }): Promise<{ experiment: string; runs: number }>;
  /** `from` is another workspace's folder, which is only read. */
  merge(options: { from: string; signal?: AbortSignal }): Promise<MergeResult>;
}
