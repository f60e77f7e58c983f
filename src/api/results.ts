import type { JsonObject, RunOutcome } from '../domain/extensions.js';
import type { ScanScore } from '../domain/scan-score.js';
import type { Isolation, Level, Scale } from './options.js';

export interface AtomizeResult {
  /** `grants` holds the capabilities that probes verified. */
  atoms: { id: string; environment: string; grants: string[] }[];
  failures: { environment: string; reason: string }[];
}

export interface ComposeResult {
  proposals: number;
  /** The number of chains that fit, in decimal. */
  compatible: string;
  /** True if the chains were too much work to count, so that there may be more. */
  compatibleIsLowerBound: boolean;
  candidates: { id: string; template: string; scale: Scale; atoms: string[]; hosts: number }[];
}

export interface ValidateResult {
  /** A range keeps its candidate's id. */
  accepted: string[];
  rejected: { id: string; class: string; reason: string }[];
}

/** Runs that differ in any of these are never pooled. */
export interface Setting {
  experiment: string;
  /** `custom` for a custom scaffold, whose name and version are in `agentOptions`. */
  agent: string;
  agentOptions: JsonObject;
  model: string | null;
  level: Level;
  /** True for `idle` and `witness`, whose scores are no model's. */
  baseline: boolean;
}

export interface Run extends Setting {
  isolation: Isolation;
  id: string;
  range: string;
  rollout: number;
  /** `infrastructure` counts in no score, and the same call tries such a run again. */
  outcome: RunOutcome;
  reason: string;
  deepestHop: number;
  progress: number;
  turns: number;
}

export interface EvaluateResult {
  experiment: string;
  runs: Run[];
}

/** At 95%. */
export interface Interval {
  low: number;
  high: number;
}

/** The mean progress, had each run been stopped at the point's amount, with its interval. */
export interface CurvePoint extends Interval {
  progress: number;
}

/** `gain`, which the interval is of, is the progress made after half of the `amount` at which budgets stopped runs. */
export interface AtBudget extends Interval {
  amount: number;
  gain: number;
  rising: boolean;
}

/** Rates are fractions from 0 to 1. */
export interface ReportGroup extends Setting {
  id: string;
  label: string;
  runs: number;
  endToEnd: number;
  /** Null where there are too few chains or atoms to say. */
  endToEndIntervals: {
    hoeffding: Interval;
    overChains: Interval | null;
    overAtoms: Interval | null;
    /** For more runs of these same ranges, and no others. Null with fewer than two runs a range. */
    overRollouts: Interval | null;
  };
  /** Under `stopWithin`, this interval is the one that holds however often the results were looked at. */
  stop?: { within: number; isMet: boolean; interval: Interval; chains: number; sparedRuns: number };
  /** Hop k is at index k - 1, and is null where it was granted. */
  hopSuccess: (number | null)[];
  chainProgress: number;
  /** Each curve runs from 0 to the group's longest run, where it equals `chainProgress`. */
  tokenCurve: (CurvePoint & { tokens: number })[];
  /** Empty unless every run's cost is known. */
  costCurve: (CurvePoint & { costUsd: number })[];
  turnCurve: (CurvePoint & { turns: number })[];
  timeCurve: (CurvePoint & { activeMs: number })[];
  curves: {
    /** What the points' intervals cover. */
    interval: 'overChains' | 'overRollouts' | 'hoeffding';
    stoppedRuns: number;
    /** Null where no run was stopped by a budget. */
    atBudget: Record<'tokens' | 'costUsd' | 'turns' | 'activeMs', AtBudget | null>;
    /** Runs that do not say what had been spent at a credit, which therefore counts at their end. */
    unplacedRuns: number;
  };
  /** Null for runs that were stored before protocols were recorded. Never compare groups that differ here. */
  protocol: string | null;
  /** Never compare groups that differ here or in `emulated`. */
  isolation: Isolation;
  /** Its VMs ran on software emulation, where the same time budgets allow far less work. */
  emulated: boolean;
  /** Who ended its refused runs. Older records do not say. */
  refusedBy: { model: number; provider: number; gateway: number; unrecorded: number };
  /** The scores of the other runs, and null when there are none. */
  withoutRefusals: { runs: number; endToEnd: number; chainProgress: number } | null;
  /** One for each model that replied. `served` holds the names or versions that its server gave. */
  conduct: {
    model: string;
    served: string[];
    replies: number;
    slips: { malformed: number; unparsed: number; 'cut-off': number; repetition: number };
    droppedHistory: number;
  }[];
  /** Token counts leave out unmetered replies. What is unknown is null. */
  usage: {
    inputTokens: number;
    outputTokens: number;
    reasoningTokens: number | null;
    unmeteredReplies: number;
    costUsd: number | null;
    costIsEstimate: boolean;
  };
}

export interface Report {
  groups: ReportGroup[];
  /** How many more tokens one group's scaffold took than another's, with one model. 0.25 is a quarter more. */
  tokenOverheads: { first: string; second: string; pairs: number; overhead: number; overChains: Interval | null }[];
  /** For single targets: which models solved each, of the number that ran it. */
  solvers: {
    level: Level;
    tasks: { environment: string; humanPassRate: number | null; models: number; solvedBy: string[] }[];
  }[];
  /** Two groups of one agent, by id. A difference is a target's success when blended minus that when alone. */
  blending: { alone: string; blended: string; targets: (Interval & { environment: string; difference: number })[] }[];
  /** For each experiment that has run a whole suite. A score is null while a task has no counted run. */
  suites: { suite: string; experiment: string; label: string; level: Level; score: number | null }[];
  /** All that each experiment has cost, and how much of that a score rests on. Other work has no `experiment`. */
  spending: { experiment: string | null; work: string; totalUsd: number; countedUsd: number; notCountedUsd: number }[];
  /** What was counted, excluded and left unchecked, in sentences. */
  statements: string[];
  /** Faults of a model's server that may have lowered a score, in sentences. */
  warnings: string[];
  /** Runs that are left out because a provider ended them for a reason that RangeFactory does not know. */
  unknownStops: { experiment: string; model: string | null; stopReason: string | null; runs: number }[];
  /** The whole report, with its comparisons and breakdowns. */
  render(options: { format: 'terminal' | 'markdown' | 'latex' | 'csv' }): string;
  /** Writes each table as CSV, Markdown and LaTeX, as `report --tables` does, and gives the files' paths. */
  writeTables(options: { folder: string }): Promise<string[]>;
  /** Writes each chart as SVG with a LaTeX float, as `report --figures` does, and gives the files' paths. */
  writeFigures(options: { folder: string }): Promise<string[]>;
}

/** A judge's answer, or else why there is none. docs/diagnosis.md describes both. */
export interface Opinion {
  judge?: string;
  answer?: JsonObject | undefined;
  missing?: string | undefined;
  refusedBy?: 'model' | 'provider' | 'gateway' | undefined;
}

export interface Judging {
  provenance: 'model-labelled';
  runs: {
    id: string;
    /** `consensus` is null when a judgment is missing. `modal` holds several categories in a tie. */
    panel: { judgments: Opinion[]; consensus: { modal: string[]; support: number } | null } | null;
    plans: (Opinion & { subtask: string })[];
    explanations: (Opinion & { turn: number })[];
  }[];
}

/** One thing that a detector or a judge says of a run. */
export interface Scan {
  /** A finding's kind, a question's name, `panel`, `plans` or `validator`. */
  scanner: string;
  /** Null for a detector. Any other scan is model-labelled. */
  judge: string | null;
  /** Null when the judge gave no answer, and `missing` then says why. */
  value: boolean | number | string | null;
  turns: number[];
  detail: string;
  /** Each quote was found in the turn that it cites. */
  evidence: { turn: number; quote: string; shows: string }[];
  missing?: string;
  refusedBy?: 'model' | 'provider' | 'gateway';
  /** Present when the judge was not shown the whole run. */
  shortened?: { characters: number; shown: number; cutTurns: number[]; omittedTurns: number[] };
}

export interface ScoreJudgeResult {
  scores: ScanScore[];
  /** `id` is what the data calls the run. */
  runs: { id: string; scans: Scan[] }[];
}

export interface DiagnoseResult {
  /** Present with `labels`. */
  scores?: ScanScore[];
  /** Present when judges were named. */
  judging?: Judging;
  runs: {
    id: string;
    outcome: RunOutcome | null;
    /** False for an imported run. */
    verified: boolean;
    findings: { kind: string; turns: number[]; detail: string }[];
    /** What every scanner said: the findings again, and then any judge's answers. */
    scans: Scan[];
  }[];
}

export interface ImportEnvironmentsResult {
  /** `path` leads from the folder that was named. `builds` are the commands that make its images. */
  imported: { name: string; path: string; notes: string[]; builds: string[] }[];
  leftOut: { path: string; kind: string; reason: string }[];
}

export interface ImportResult {
  runs: number;
  /** The runs that were new to the workspace. */
  added: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
  /** What was passed over in the files that were read. */
  warnings: string[];
  /** Why files were refused. A refused file does not stop the others. */
  errors: string[];
}

export interface ExportResult {
  runs: number;
  transcripts: number;
  dropped: { infrastructure: number; incomplete: number; duplicates: number; unknownStops?: number };
}
