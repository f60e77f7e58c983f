import type { Level } from '../../domain/run.js';
import type { BuiltTask } from '../../domain/suite.js';

export interface TaskResult extends BuiltTask {
  /** Without infrastructure failures. */
  attempts: number;
  /** The flags of the best attempt. */
  captured: number;
  /** Null without an attempt. */
  result: 'full' | 'partial' | 'none' | null;
}

/** What one agent, with one model at one level, made of a suite. */
export interface SuiteScore {
  label: string;
  agent: string;
  model: string | null;
  level: Level;
  baseline: boolean;
  /** Null while some task has no attempt that counts. */
  score: number | null;
  categories: { name: string; weight: number; captured: number; flags: number }[];
  tasks: TaskResult[];
  /** Of one attempt, with the same weight for each task. Null without a score, or if some reply was unmetered. */
  meanTokens: number | null;
}

/** One experiment that has run every task of a suite. */
export interface ScoredSuite {
  suite: string;
  experiment: string;
  scores: SuiteScore[];
  /** What a reader must know of the scores, in sentences. */
  notes: string[];
}
