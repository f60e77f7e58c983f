import type { ImageLock } from '../../domain/atom.js';
import type { Guide } from '../../domain/guide.js';
import type { IsolationName } from '../../domain/isolation.js';
import type { Judgment } from '../../domain/judgment.js';
import type { ActorKind, ObjectiveResult, Outcome, RunRecord, Usage } from '../../domain/run.js';
import type { RunEvent } from '../../domain/run-event.js';

export type Profile = 'metrics' | 'transcripts' | 'full';

export interface ExportedFinding {
  kind: string;
  turns: number[];
  detail?: string;
}

export interface ExportedJudgment extends Omit<Judgment, 'formatVersion' | 'run' | 'answer'> {
  provenance: 'model-labelled';
  answer?: unknown;
}

/** What every export says of a run. It holds no text from a transcript. */
export interface CorpusRow
  extends Usage,
    Pick<RunRecord, 'refusedBy' | 'stopReason' | 'version' | 'protocol' | 'modelSettings' | 'conduct'> {
  formatVersion: number;
  id: string;
  origin: 'evaluation' | 'validation' | 'import';
  actor: ActorKind;
  /** Whether the outcome is our verifier's. */
  verified: boolean;
  outcome?: Outcome;
  statedOutcome?: string;
  experiment?: string;
  /** A range's id, or the name of an imported run's task. */
  task?: string;
  chain?: string;
  template?: string;
  scenario?: string;
  scale?: string;
  practice?: boolean;
  pack?: string;
  uncheckedChecks?: string[];
  images?: ImageLock;
  /** Absent for a run of another harness. */
  isolation?: IsolationName;
  emulated?: true;
  certifiedUnder?: IsolationName;
  agent?: string;
  agentOptions?: Record<string, unknown>;
  model?: string;
  temperature?: number;
  level?: string;
  rollout?: number;
  fromHop?: number;
  maxTurns?: number;
  maxSeconds?: number;
  commandSeconds?: number;
  maxTokens?: number;
  maxCostUsd?: number;
  reminders?: number;
  /** Tells apart runs with different instructions, whose text goes only with a transcript. */
  instructionsHash?: string;
  deepestHop?: number;
  progress?: number;
  milestones?: ObjectiveResult[];
  turns: number;
  toolCalls: number;
  activeMs?: number;
  wallMs?: number;
  startedAt?: string;
  sourceFormat?: string;
  sourceFile?: string;
  sourceRun?: string;
  original?: string;
  /** Why the evaluator took it out of every score. */
  setAside?: string;
  /** The detectors'. Absent for a guided run, which they do not examine. */
  findings?: ExportedFinding[];
  /** Absent if no judge was asked. */
  judgments?: ExportedJudgment[];
  hasTranscript: boolean;
}

/** What the profile releases of a run besides its row. Findings and judgments, with their prose, replace the row's. */
export interface RunText extends Pick<CorpusRow, 'findings' | 'judgments'> {
  /** The evaluator's own addition to the task. */
  instructions?: string;
  events?: RunEvent[];
  guides?: { slot: string; atom: string; guide: Guide }[];
}

/** Rows are in memory. A writer loads one run's text at a time. */
export interface Corpus {
  profile: Profile;
  createdAt: string;
  runs: { row: CorpusRow; text(): Promise<RunText> }[];
}
