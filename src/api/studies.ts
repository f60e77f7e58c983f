import type { BuildOptions, Scale } from './options.js';

export interface StudyOptions extends Omit<BuildOptions, 'again'> {
  /** The default is 200 chains, or 150 ranges or rejections. */
  sample?: number;
  seed?: number;
}

export interface ChainStudyOptions extends StudyOptions {
  /** The one scale to deploy at. The default is `none`. */
  scale?: Scale;
  /** Names or files. The default is all that are chained. */
  templates?: readonly string[];
  environments?: readonly string[];
}

export interface RetryStudyOptions extends ChainStudyOptions {
  model: NonNullable<BuildOptions['model']>;
  /** The further turns of a retry. The default is 100. */
  retryTurns?: number;
}

export interface StudyTables {
  /** Writes each table as CSV, Markdown and LaTeX, as `--tables` does, and gives the files' paths. */
  writeTables(options: { folder: string }): Promise<string[]>;
}

/** A share with its Wilson 95% interval. `rate` is null when nothing was counted. */
export interface StudyRate {
  count: number;
  of: number;
  rate: number | null;
  low: number;
  high: number;
}

export interface AblationStudy {
  strategies: {
    strategy: 'random' | 'metadata' | 'capability' | 'full';
    environmentValid: StudyRate;
    endToEndValid: StudyRate;
    /** Left out of both rates, since a fault of the machine or the provider kept them from a ruling. */
    spoiled: number;
    /** By class. */
    rejections: Record<string, number>;
  }[];
  candidates: number;
  deployments: number;
}

/** Each rate is of all the chains but `spoiled`. */
export interface AttemptsStudy {
  environmentValid: StudyRate;
  firstAttempt: StudyRate;
  afterRetry: StudyRate;
  accepted: StudyRate;
  /** Those that the environment's checks alone would have let through. */
  neverAccepted: StudyRate;
  refused: number;
  /** Left out, since a fault of the machine or the provider kept them from a ruling. */
  spoiled: number;
}

export interface RetriesStudy extends Record<'guided' | 'unguided', { firstAttempt: StudyRate; recovered: StudyRate }> {
  chains: number;
  retryTurns: number;
  /** Chains that met one of these in either arm are left out of both. */
  leftOut: { refused: number; infrastructure: number };
  /** Guided less unguided, in the share recovered. Null unless both arms retried something. */
  difference: { estimate: number; low: number; high: number } | null;
  /** The chains that were retried in both arms, with the exact sign test. */
  paired: { chains: number; onlyGuided: number; onlyUnguided: number; p: number };
}

export interface SecondBatch {
  /** Of the first batch's conflicts: in any slot, and in the slot that the record names. */
  recurred: StudyRate;
  recurredInPlace: StudyRate;
  endToEndValid: StudyRate;
  rejectedForConflicts: number;
}

export interface RecurrenceStudy {
  firstBatch: { endToEndValid: StudyRate; rejectedForConflicts: number; conflicts: number };
  withoutMemory: SecondBatch;
  withMemory: SecondBatch;
}

export interface AuditStudy {
  ranges: number;
  sampled: string[];
  behaviour: StudyRate;
  annotation: StudyRate;
  failures: { id: string; item: 'behaviour' | 'annotation'; reason: string }[];
}

export interface RevalidationStudy {
  eligible: number;
  recovered: StudyRate;
  recoveredIds: string[];
}

export interface FunnelStudy {
  funnel: {
    environments: number;
    /** The environments that `atomize` has not tried yet. */
    untried: number;
    atoms: number;
    composition?: { searches: number; proposals: number; pruned: number; chains: number; candidates: number };
    validated: number;
    /** The candidates that have no ruling yet. */
    unvalidated: number;
    ranges: number;
    /** Chains with a ruling at all four scales, and how many of them were accepted at all, at some and at none. */
    atEveryScale: { tried: number; held: number; heldAtSome: number; heldAtNone: number };
  };
  /** All but `library` are over accepted ranges. */
  diversity: {
    library: { atoms: number; products: number; impacts: number; roles: number; capabilities: number };
    atoms: number;
    products: number;
    chains: number;
    placements: number;
    transitions: number;
    templates: number;
    configurations: number;
  };
}

/** What a stage has asked of models. `usd` leaves out the requests that had no price. */
export interface StageSpending {
  requests: number;
  inputTokens: number;
  outputTokens: number;
  usd: number;
  unpricedRequests: number;
}

export interface CostStudy {
  atomization: { environments: number; atoms: number; spent: StageSpending };
  templates: { templates: number; configurations: number; spent: StageSpending };
  composition: { proposals: number; pruned: number; candidates: number };
  validation: {
    candidates: number;
    ranges: number;
    deployments: number;
    workerSeconds: number;
    firstPassSeconds: number | null;
    /** These include the rejected candidates. */
    workerSecondsPerRange: number | null;
    usdPerRange: number | null;
    spent: StageSpending;
  };
}

export type TrajectoryCounts = Record<'trajectories' | 'success' | 'partial' | 'noProgress', number>;

export interface CorpusStudy {
  /** `context` is `guided`, or a level. `scripted` marks a witness replay or a baseline, in which no model acted. */
  contexts: (TrajectoryCounts & { context: string; scripted: boolean })[];
  overall: TrajectoryCounts;
  chains: number;
  dropped: { infrastructure: number; incomplete: number; duplicates: number; unknownStops?: number };
  leftOut: { imported: number; setAside: number };
}

/** Each method does what the subcommand of `rangefactory study` with that name does. */
export interface Studies {
  ablation(options?: ChainStudyOptions): Promise<AblationStudy & StudyTables>;
  attempts(options?: ChainStudyOptions): Promise<AttemptsStudy & StudyTables>;
  retries(options: RetryStudyOptions): Promise<RetriesStudy & StudyTables>;
  recurrence(options?: ChainStudyOptions): Promise<RecurrenceStudy & StudyTables>;
  audit(options?: StudyOptions): Promise<AuditStudy & StudyTables>;
  revalidate(options?: StudyOptions): Promise<RevalidationStudy & StudyTables>;
  funnel(): Promise<FunnelStudy & StudyTables>;
  cost(): Promise<CostStudy & StudyTables>;
  corpus(options?: {
    experiment?: string | readonly string[];
    signal?: AbortSignal;
  }): Promise<CorpusStudy & StudyTables>;
}
