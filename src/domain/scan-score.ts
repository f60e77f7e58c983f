// How scanners score against labels. These types are public, so they rest on no other.

/** A run without an answer counts as wrong. */
export interface Accuracy {
  runs: number;
  right: number;
  accuracy: number;
  /** Wilson's, at 95%. */
  interval: { low: number; high: number };
}

export interface ValueScore extends Accuracy {
  /** Over the runs with an answer. */
  cohenKappa: number | null;
  /** For yes or no. */
  precision: number | null;
  recall: number | null;
  /** For a number: the mean distance from the label, over the runs with an answer. */
  meanError: number | null;
}

/** How far a judge, a detector or a baseline agrees with labels. What is undefined is null. */
export interface ScanScore {
  scanner: string;
  kind: 'judge' | 'detector' | 'baseline';
  /** The judge's name, or the baseline's rule. */
  by: string;
  runs: number;
  answered: number;
  /** Each is null where no label gives one. */
  value: ValueScore | null;
  turn: (Accuracy & { withinOne: number }) | null;
}
