import type { MissingReason, Shortening } from '../domain/judgment.js';
import type { Refuser } from '../domain/run.js';
import type { StoredRun } from '../workspace/stored-runs.js';
import type { Evidence } from './judges/evidence.js';
import { type RedactedEvent, redactForJudges } from './judges/transcript.js';
import type { Trace } from './trace.js';

export type ScanValue = boolean | number | string;

/** One thing that a scanner says of a run, in the shape that all scanners share. */
export interface Scan {
  scanner: string;
  /** Null for a detector. Any other scan is model-labelled. */
  judge: string | null;
  /** Null when the judge gave no answer. */
  value: ScanValue | null;
  /** The turns that it names. */
  turns: number[];
  detail: string;
  evidence: Evidence[];
  missing?: MissingReason | 'no-reference';
  refusedBy?: Refuser;
  shortened?: Shortening;
}

/** A run, as scanners read it. */
export interface Subject {
  run: StoredRun;
  trace: Trace;
  /** For every scanner that may quote what it reads, or send it away. */
  redacted(): readonly RedactedEvent[];
}

/** How a user's labels for a scanner are written. */
export interface Labelling {
  column: string;
  turnColumn: string;
  /** The value that a cell stands for, once it is in lower case with its spaces evened. */
  read(cell: string): ScanValue | undefined;
  /** Ends the sentence `"CELL" is not …`. */
  expected: string;
}

/**
 * Asks one thing of a run. A detector needs nothing more, and says nothing when it finds nothing. Any other scanner is
 * handed the judge to ask, which caches, prices and shortens for it.
 */
export interface Scanner<Result, Asked = unknown> {
  name: string;
  /** Absent when it answers for parts of a run, which a run's label cannot be held against. */
  labelling?: Labelling;
  scan(subject: Subject, judge: Asked): Result[] | Promise<Result[]>;
  gistOf(result: Result): Omit<Scan, 'scanner'>;
}

export function subjectOf(run: StoredRun, trace: Trace): Subject {
  let events: RedactedEvent[] | undefined;
  return { run, trace, redacted: () => (events ??= redactForJudges(trace.events)) };
}

/** Gives the scanner's own results, and adds each to `scans` in the shared shape. */
export async function scanWith<Result, Asked>(
  scanner: Scanner<Result, Asked>,
  { subject, judge, scans }: { subject: Subject; judge: Asked; scans: Scan[] },
): Promise<Result[]> {
  const results = await scanner.scan(subject, judge);
  for (const result of results) scans.push({ scanner: scanner.name, ...scanner.gistOf(result) });
  return results;
}
