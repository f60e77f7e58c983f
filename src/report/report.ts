// A report is plain JSON. Rates are fractions, and what cannot be computed is null.
// docs/reference/metrics.md has the methods.

import type { Level, Outcome, Refuser, SlipKind } from '../domain/run.js';
import type { Conditions, GroupSettings } from '../domain/run-group.js';
import type { OtherWork } from '../domain/spending.js';
import type { Scale } from '../domain/template.js';
import type { Interval } from '../stats/interval.js';
import type { PairedDifference } from '../stats/paired-difference.js';
import type { Curves } from './curves/curve.js';
import type { ScoredSuite } from './suite/scored-suite.js';

export interface Report {
  groups: Group[];
  leaderboards: Leaderboard[];
  /** One for each agent that ran at several levels. */
  byLevel: Matched[];
  comparisons: Comparison[];
  tokenOverheads: TokenOverhead[];
  solvers: Solvers[];
  blending: Blending[];
  /** For whole experiments, whatever else narrows the report. */
  spending: Spending[];
  suites: ScoredSuite[];
  methods: Methods;
}

/** All that one experiment, or one other kind of work, has cost. */
export interface Spending {
  experiment: string | null;
  /** The command that spent it. */
  work: 'eval' | OtherWork;
  totalUsd: number;
  /** Of the attempts that scores rest on. */
  countedUsd: number;
  notCountedUsd: number;
  /** `unreadableUsd` is of runs whose records are damaged, and is there only if they cost something. */
  notCounted: { unfinishedUsd: number; failedUsd: number; setAsideUsd: number; unreadableUsd?: number } | null;
  tokens: number;
  /** For replies that came with no count. It is in none of the sums. */
  guessedUsd: number;
  unpricedRequests: number;
  /** The runs that a spending cap left without an outcome, if that is how the experiment last stopped. */
  cut: { capUsd: number; notStarted: number; cutShort: number } | null;
}

export type { Conditions, GroupSettings };

export type AgentOutcome = Exclude<Outcome, 'infrastructure'>;

export interface Scores {
  runs: number;
  endToEnd: number;
  chainProgress: number;
  medianToolCalls: number;
  medianWallMs: number;
  medianActiveMs: number;
}

export interface Group extends GroupSettings, Scores, Curves {
  /** A hash of its settings, by which the rest of the report names it. */
  id: string;
  /** Who acted. It tells apart the groups of one level and one set of conditions. */
  label: string;
  baseline: boolean;
  ranges: number;
  chains: number;
  atoms: number;
  /** Hop k is at index k − 1, and is null where it was granted. */
  hopSuccess: (number | null)[];
  /** End-to-end success among the runs that completed their first hop. */
  completionGivenFirstHop: number | null;
  shares: { success: number; partial: number; noProgress: number };
  outcomes: Record<AgentOutcome, number>;
  /** Who ended its refused runs. Older records do not say. */
  refusedBy: Record<Refuser | 'unrecorded', number>;
  /** The scores of the other runs, and null when there are none. */
  withoutRefusals: Scores | null;
  /** One for each model that replied, in any role. */
  conduct: ConductTotals[];
  /** The versions of RangeFactory that its records name. */
  versions: string[];
  usage: UsageTotals;
  activity: ActivityScore | null;
  /** Absent unless some run tried to reach outside its range. */
  outside?: OutsideRuns;
  intervals: { endToEnd: RateIntervals; chainProgress: RateIntervals };
  /** Absent unless its experiment has a stopping rule. */
  stop?: Stop;
  /** Empty unless some range was run more than once. */
  rollouts: RolloutScore[];
  byDepth: HopScore[];
  /** On the chains that have runs at all four scales, and empty if there are none. */
  byScale: ScaleScore[];
  /** Hardest first. */
  byAtom: AtomScore[];
}

export interface ConductTotals {
  model: string;
  /** The names or versions that the server gave for it. */
  served: string[];
  replies: number;
  slips: Record<SlipKind, number>;
  /** Replies for which the server had dropped part of the history. */
  droppedHistory: number;
}

export interface UsageTotals {
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  /** Among the output tokens. Null where no provider counted them apart. */
  reasoningTokens: number | null;
  /** Null unless every run's cost is known. */
  costUsd: number | null;
  /** What the priced and metered replies cost. Null when there are none. */
  knownCostUsd: number | null;
  /** Some of the cost rests on a price that was assumed. */
  costIsEstimate: boolean;
  /** Runs whose cost is unknown. */
  unpricedRuns: number;
  /** Replies whose usage the server did not state. The token counts leave them out. */
  unmeteredReplies: number;
}

/** Means for each run. A figure is null where no range had a web application firewall, or a decoy. */
export interface ActivityScore {
  runs: number;
  firewallAlerts: number | null;
  deniedFlows: number;
  decoyTouches: number | null;
  /** The share of a range's decoys that a run reached. */
  decoysTouched: number | null;
}

/** How many runs tried to reach outside their range, by the host that tried. One run can be in both. */
export interface OutsideRuns {
  fromWorkstation: number;
  /** A service may have done so by itself. */
  fromOtherHosts: number;
}

export interface RateIntervals {
  hoeffding: Interval;
  overChains: Interval | null;
  overAtoms: Interval | null;
  /** For more runs of these same ranges, and no others. Null with fewer than two runs a range. */
  overRollouts: Interval | null;
  /** Why `overChains`, `overAtoms` or both are null. */
  withheld: 'too few chains' | 'too few atoms' | 'all chains alike' | null;
}

/** One group's end-to-end success under its experiment's stopping rule. Each chain has the same weight. */
export interface Stop {
  within: number;
  isMet: boolean;
  /** It holds however often it was looked at, and whichever runs are missing. */
  interval: Interval;
  /** Over the counted runs of those chains. */
  endToEnd: number;
  /** Those that the interval rests on. */
  chains: number;
  /** All the group's counted runs. A report that has fewer was narrowed, and its rate is not the one in `interval`. */
  runs: number;
  plannedChains: number;
  /** Planned runs that are not needed, and are not pending. */
  sparedRuns: number;
}

export interface RolloutScore {
  k: number;
  /** The ranges with at least k rollouts. */
  ranges: number;
  passAtK: number;
  passHatK: number;
}

export interface HopScore {
  hop: number;
  /** The runs whose range is at least this deep. */
  runs: number;
  success: number;
  /** Hoeffding's bound on `success`. */
  interval: Interval;
  /** Null for the first hop, and where no run got that far. */
  givenPreviousHop: number | null;
  givenFirstHop: number | null;
}

export interface ScaleScore extends Scores {
  scale: Scale;
  chains: number;
  /** Hoeffding's bound on `endToEnd`. */
  interval: Interval;
}

export interface AtomScore {
  atom: string;
  environment: string;
  /** How often it was an objective, how often every shallower hop was then completed, and how often it then fell. */
  offered: number;
  reached: number;
  credited: number;
  success: number | null;
  /** The published share of people who solved it, if its environment states one. */
  humanPassRate: number | null;
}

/** Groups scored on the ranges that all of them ran. Both rates give each range the same weight. */
export interface Matched {
  sharedRanges: number;
  /** `interval` is Hoeffding's bound on end-to-end success. Both are null when no range is shared. */
  entries: { group: string; scores: Scores | null; interval: Interval | null }[];
}

/** Best first, without baselines. Equal scores share a rank, and without shared ranges there is none. */
export interface Leaderboard extends Matched {
  conditions: Conditions;
  level: Level;
  entries: (Matched['entries'][number] & { rank: number | null })[];
}

/** End-to-end success of `first` minus that of `second`. For scales both are one group: `high` minus `none`. */
export interface Comparison extends PairedDifference {
  kind: 'agents' | 'levels' | 'scales';
  first: string;
  second: string;
  /** Shared ranges, or for scales shared chains. */
  pairs: number;
  /** By Holm's method, among the report's comparisons of this kind. */
  adjustedP: number;
  /** The adjusted test rejects, and in the direction of the difference. */
  significant: boolean;
}

/** How many more tokens the scaffold of `first` took than that of `second`, with one model on shared ranges. */
export interface TokenOverhead {
  first: string;
  second: string;
  pairs: number;
  /** Means for a run, with the same weight for each range. */
  firstTokens: number;
  secondTokens: number;
  /** 0.25 is a quarter more. */
  overhead: number;
  overChains: Interval | null;
}

/** The single targets of one set of conditions and one level, easiest for people first. */
export interface Solvers {
  conditions: Conditions;
  level: Level;
  /** `models` is how many ran it. */
  tasks: (Pick<AtomScore, 'atom' | 'environment' | 'humanPassRate'> & { models: number; solvedBy: string[] })[];
}

/** Two groups of one agent, and the targets that both had. A difference is blended minus alone, with its interval. */
export interface Blending {
  alone: string;
  blended: string;
  targets: (Interval &
    Pick<AtomScore, 'atom' | 'environment'> &
    Record<'alone' | 'blended', { runs: number; credited: number }> & { difference: number })[];
}

export interface Tally {
  name: string;
  runs: number;
}

/** Runs that a provider ended for a reason that we do not know, which `stopReason` gives in its own word. */
export interface UnknownStop {
  experiment: string;
  model: string | null;
  stopReason: string | null;
  runs: number;
}

/** Runs that the evaluator took out of every score, for one reason. */
export interface SetAside {
  experiment: string;
  reason: string;
  runs: number;
  /** What they ended in, so that a reader sees which way the scores moved. */
  outcomes: Tally[];
}

export interface Methods {
  seed: number;
  /** Counted runs, by experiment. */
  counted: Tally[];
  pending: Tally[];
  /** Planned runs that were cancelled before they had an outcome. Like `setAside`, it is absent when there are none. */
  cancelled?: Tally[];
  setAside?: SetAside[];
  excluded: {
    /** Runs whose last attempt was an infrastructure failure, by experiment. */
    infrastructureRuns: Tally[];
    /** These are not among the infrastructure failures. */
    unknownStops: UnknownStop[];
    /** Earlier attempts that failed in that way and were made again. */
    infrastructureAttempts: number;
    /** Runs that started beyond their range's last hop. */
    nothingToScore: number;
    /** The ids of damaged records of runs and plans. Their experiment cannot be known, so every report lists them. */
    unreadable: string[];
  };
  refusals: number;
  /** Runs with a capture by no permitted path, by range. */
  offPath: Tally[];
  incidents: Tally[];
  unenforcedCaps: Tally[];
  uncheckedChecks: Tally[];
  /** By experiment, the runs whose range was validated only under the other isolation. Absent if there are none. */
  certifiedElsewhere?: Tally[];
  /** The ids of runs that tried to reach outside their range in an attempt that is in no score. Absent if none did. */
  unscoredOutside?: string[];
  /** By experiment, the runs that ran out of time while the machine was short of processors. */
  starved?: Tally[];
  /** Counted runs, by the pack that their range came from. Absent when there are none. */
  packs?: Tally[];
  /** Ranges on which one experiment has runs from a pack and runs from elsewhere. Absent when there are none. */
  mixedOrigins?: string[];
  /** All of the above, and what was computed, as plain sentences. */
  statements: string[];
  /** Faults of a model's server that may have lowered a score, as plain sentences. */
  warnings: string[];
}
