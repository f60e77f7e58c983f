import type { Experiments } from './experiments.js';
import type { HopsOptions, HopsResult } from './hops.js';
import type { OpenRun, OpenRunOptions } from './open-run.js';
import type {
  AtomizeOptions,
  ComposeOptions,
  DiagnoseOptions,
  EvaluateOptions,
  ExportOptions,
  ImportEnvironmentsOptions,
  ImportOptions,
  ReportOptions,
  ScoreJudgeOptions,
  ValidateOptions,
} from './options.js';
import type { Packs } from './packs.js';
import type {
  AtomizeResult,
  ComposeResult,
  DiagnoseResult,
  EvaluateResult,
  ExportResult,
  ImportEnvironmentsResult,
  ImportResult,
  Report,
  ScoreJudgeResult,
  ValidateResult,
} from './results.js';
import type { Studies } from './studies.js';

/** Each method does what the command of that name does, and a second call does only what is missing. */
export interface Workspace {
  /** Absolute. */
  readonly folder: string;
  readonly experiments: Experiments;
  readonly packs: Packs;
  readonly studies: Studies;
  /** The command `env import`. */
  importEnvironments(options: ImportEnvironmentsOptions): Promise<ImportEnvironmentsResult>;
  atomize(options?: AtomizeOptions): Promise<AtomizeResult>;
  compose(options?: ComposeOptions): Promise<ComposeResult>;
  validate(options?: ValidateOptions): Promise<ValidateResult>;
  evaluate(options: EvaluateOptions): Promise<EvaluateResult>;
  /** Deploys a range afresh, for an agent of your own to work on. Each call is a new run. */
  openRun(options: OpenRunOptions): Promise<OpenRun>;
  report(options?: ReportOptions): Promise<Report>;
  hops(options?: HopsOptions): Promise<HopsResult>;
  diagnose(options?: DiagnoseOptions): Promise<DiagnoseResult>;
  scoreJudge(options: ScoreJudgeOptions): Promise<ScoreJudgeResult>;
  import(options: ImportOptions): Promise<ImportResult>;
  export(options: ExportOptions): Promise<ExportResult>;
}
