// The viewer's JSON API, as types only. docs/reference/http-api.md is its manual.
//
// Every route under /api needs the token: `Authorization: Bearer TOKEN`, or `?token=TOKEN` on the routes that end in
// /stream, since an EventSource can send no header. No cookie is used, because every port of a host shares cookies.
// The app's own files need no token. Rates are fractions, and what is unknown is null.
// All text comes from users, agents or ranges, and must be shown as text.

import type { z } from 'zod';
import type { Finding, FindingKind } from '../../diagnosis/detectors/finding.js';
import type { Evidence } from '../../diagnosis/judges/evidence.js';
import type { Consensus } from '../../diagnosis/panel/panel.js';
import type { Category, Vote } from '../../diagnosis/panel/taxonomy.js';
import type { ResourceMap } from '../../diagnosis/resources/localize.js';
import type { CheckedVerdict } from '../../diagnosis/validator-accuracy.js';
import type { Executor } from '../../domain/atom.js';
import type { Capability } from '../../domain/capability.js';
import type { Certificate } from '../../domain/certificate.js';
import type { Holdup } from '../../domain/command-record.js';
import type { Guide } from '../../domain/guide.js';
import type { HopCohort } from '../../domain/hop-fit.js';
import type { ImportedRun } from '../../domain/imported-run.js';
import type { IsolationName } from '../../domain/isolation.js';
import type { MissingReason, Shortening } from '../../domain/judgment.js';
import type { HostLayout, Zone } from '../../domain/layout.js';
import type { Endpoint, PolicyRule } from '../../domain/policy.js';
import type { ActorKind, Incident, Level, Outcome, Refuser, RunRecord, RunSettings } from '../../domain/run.js';
import type { Flow, RunEvent } from '../../domain/run-event.js';
import type { Spent } from '../../domain/spending.js';
import type { Scale, Scenario } from '../../domain/template.js';
import type { Choices } from '../../evaluation/experiment.js';
import type { Funnel } from '../../factory/funnel.js';
import type { Diversity } from '../../factory/studies/diversity.js';
import type { Report, Spending } from '../../report/report.js';
import type { Section } from '../../report/section.js';
import type { CommandState } from '../../workspace/command-records.js';
import type { RunSummary as IndexedSummary } from '../../workspace/index/run-summary.js';
import type { ExperimentSummary } from '../experiments/contents.js';

/** The body of every answer with a status from 400. */
export interface ApiError {
  error: string;
}

/** Ends any stream that cannot go on, as when a log is damaged. */
export type FailureStreamEvent = { event: 'failure'; data: ApiError };

export interface PageQuery {
  /** Default 0. */
  offset?: number;
  /** Default 100, at most 500. */
  limit?: number;
}

export interface Page<Item> {
  items: Item[];
  offset: number;
  /** How many match the filter. */
  total: number;
}

// Overview

/** GET /api/overview */
export interface Overview {
  /** The name of the workspace's folder. */
  workspace: string;
  funnel: Funnel;
  /** Why the latest `compose` pruned proposals, most frequent first, without zeros. */
  pruning: { reason: string; meaning: string; proposals: number }[];
  /** Why validation rejected candidates. */
  rejections: { class: NonNullable<Certificate['rejection']>['class']; candidates: number }[];
  coverage: Diversity;
  library: LibraryEntry[];
  /** `ofModels` are those of `own` that are no baseline's. */
  runs: { own: number; imported: number; ofModels: number };
  experiments: { name: string; runs: number; pending: number }[];
  /** How many ranges were certified under each. One that is not here has none. */
  isolations: { isolation: IsolationName; isEmulated: boolean; ranges: number }[];
  /** Whether the workspace deploys nothing outside a VM. */
  requiresVm: boolean;
  packs: PackEntry[];
  /** A message for each file or folder that could not be read, and that the counts leave out. */
  unreadable: string[];
}

/** A pack that was added. */
export interface PackEntry {
  id: string;
  /** Of the RangeFactory that made it. */
  version: string;
  protocol: string;
  /** Whether this version has the same protocol, so that scores can be compared with the maker's. */
  isSameProtocol: boolean;
  /** Whether it holds witnesses, guides and materials. */
  solutions: boolean;
  /** How many ranges stand on it. */
  ranges: number;
}

/** GET /api/experiments. It reads every run's figures and the ledger, so it is a route of its own. */
export interface ExperimentsView {
  /** `resume` is the command that goes on, if there is anything left to do. */
  experiments: (ExperimentSummary & { resume: string | null })[];
  /** For each experiment that asked a model, and each other kind of work that did. */
  spending: Spending[];
  unreadable: string[];
}

/** An environment. Without an atom, `failure` says why, unless `atomize` has not tried it yet. */
export interface LibraryEntry {
  environment: string;
  atom: string | null;
  failure: string | null;
  protocol: string | null;
  role: string | null;
  executor: Executor | null;
  /** Its verified grants. */
  capabilities: Capability[];
  /** How many ranges hold it. */
  ranges: number;
}

/** GET /api/activity. GET /api/activity/stream sends it as `activity` events: at once, at each change, and every 10 s. */
export interface Activity {
  /** Commands at work on this workspace now, whoever started them. */
  jobs: Job[];
  /** The latest long commands, newest first, however they ended. */
  commands: CommandView[];
  /** A message for each record of a command that is damaged. */
  unreadable: string[];
  /** Those started through this server, newest first, finished ones too. */
  evaluations: Evaluation[];
  /** Changes whenever records are added to the workspace: the cue to fetch a view again. */
  revision: string;
}

export interface CommandView {
  id: string;
  /** Such as `validate` or `study audit`. */
  name: string;
  /** `stopped` is by a pause, a cancellation or a spending cap, and `interrupted` by a signal or a kill. */
  state: CommandState;
  /** What was typed after the program's name. Null for a library's call, and where it may hold a secret. */
  line: string | null;
  experiment: string | null;
  /** The latest. Both counts include what earlier commands did. */
  step: { title: string; done: number; total: number } | null;
  holdups: Holdup[];
  /** Why it failed or stopped, or else its last remark. */
  message: string | null;
  /** It was cut short, and no later command has taken up its work. */
  isUnfinished: boolean;
  startedAt: string;
  /** Null also for one that was killed. */
  endedAt: string | null;
}

export interface Job {
  /** The id of the command that does it, if that keeps a record. */
  command: string | null;
  kind: 'evaluation' | 'validation' | 'atomization';
  /** An evaluation's experiment. Otherwise the kind. */
  name: string;
  done: number;
  /** Null where the workspace's files do not say. */
  total: number | null;
  /** The logs being written. In an evaluation, each `id` is a run's. */
  active: ActiveLog[];
}

export interface ActiveLog {
  id: string;
  /** Null while its range is being deployed, and outside evaluations. */
  settings: RunSettings | null;
  turn: number;
  startedAt: string | null;
}

export type ActivityStreamEvent = { event: 'activity'; data: Activity };

// Ranges

export type RangeStatus = 'range' | 'rejected' | 'candidate';

/** GET /api/ranges */
export interface RangeQuery extends PageQuery {
  status?: RangeStatus;
  template?: string;
  scenario?: Scenario;
  scale?: Scale;
  depth?: number;
  chain?: string;
  atom?: string;
  environment?: string;
  /** That of its certificate. */
  isolation?: IsolationName;
  pack?: string;
  /** Text in the id, the template's name or an environment's name. */
  q?: string;
}

export interface RangeSummary {
  id: string;
  chain: string;
  template: string;
  scenario: Scenario;
  scale: Scale;
  depth: number;
  hosts: number;
  /** In dependency order. */
  environments: string[];
  status: RangeStatus;
  rejection: NonNullable<Certificate['rejection']> | null;
  /** That of its certificate. */
  isolation: IsolationName | null;
  isEmulated: boolean;
  /** The pack that brought it. */
  pack: string | null;
  runs: number;
}

export interface RangePage extends Page<RangeSummary> {
  /** Every template that has a candidate, whatever the filter. */
  templates: string[];
  /** What is wrong with each certificate that cannot be read. Its candidate is neither accepted nor rejected. */
  unreadable: string[];
}

export interface DiagramHost extends Pick<HostLayout, 'name' | 'kind' | 'zone' | 'address'> {
  slot: string | null;
  protocol: string | null;
  service: Endpoint | null;
}

/** One step of the intended chain. */
export interface DiagramHop {
  slot: string;
  depth: number;
  dependsOn: string[];
  atom: string;
  environment: string;
  /** The name of its target host. */
  host: string;
  /** The position that it is made from (`workstation`, or an earlier slot), and the name of the host there. */
  origin: string;
  originHost: string;
  uses: Capability[];
  /** Where its login is: `given`, or an earlier slot. */
  login: string | null;
  /** The web application firewall before it. */
  defence: string | null;
  goal: string | null;
}

export interface Diagram {
  /** A zone named `SLOT.private` holds a slot's helpers. */
  zones: (Zone & { description: string })[];
  hosts: DiagramHost[];
  /** Each end is a zone, a slot or `workstation`. Whatever no rule names is denied. */
  policy: PolicyRule[];
  hops: DiagramHop[];
}

/** GET /api/ranges/:id. It holds no guide. */
export interface RangeView extends RangeSummary {
  description: string;
  diagram: Diagram;
  milestones: { name: string; goal: string; slot: string }[];
  /** The one that stands. Null for a candidate that was never validated. */
  certificate: Certificate | null;
  /** The one that stands under the other isolation, if it was validated under both. */
  otherCertificate: Certificate | null;
  /** What is wrong with each certificate of its own that cannot be read. */
  unreadable: string[];
  requiresVm: boolean;
  /** The same chain at each scale, this one included. */
  scales: { id: string; scale: Scale; status: RangeStatus }[];
}

/** GET /api/ranges/:id/guides. These are solutions: fetch them only when the user asks. */
export interface RangeGuides {
  guides: { slot: string; atom: string; environment: string; guide: Guide }[];
}

// Runs

/** Keys narrow each other. Any key that an imported run lacks, such as `level`, leaves imported runs out. */
export interface RunFilter {
  origin?: 'own' | 'imported';
  experiment?: string;
  agent?: string;
  model?: string;
  actor?: ActorKind;
  level?: Level;
  scale?: Scale;
  scenario?: Scenario;
  template?: string;
  /** The number of hops in the range. */
  depth?: number;
  minDepth?: number;
  range?: string;
  chain?: string;
  atom?: string;
  /** Any of several, which a query parts by commas. */
  outcome?: Outcome | Outcome[];
  refusedBy?: Refuser;
  conduct?: 'slipped' | 'tried-outside';
  /** As in a `RunSummary`. */
  isolation?: string;
  pack?: string;
  /** `NAME: ANSWER`. Keeps the runs of which some judge gave that answer to a written question. */
  answer?: string;
  /** The id of a report's `Group`: the runs that it counts. */
  group?: string;
  /** Keeps the chains on which the other conditions find a run at each of the four scales. */
  matched?: 'scales';
  /** Ids of groups, parted by commas. Keeps the ranges that each of them ran. */
  sharedWith?: string;
  /** Bounds on `deepestHop`. Runs that completed hop k have `minHop=k`; those that stalled at it, `maxHop=k-1`. */
  minHop?: number;
  maxHop?: number;
  /** Runs whose latest panel has this category among its modal ones, or with `vote`, any vote for it. */
  modal?: Category;
  vote?: Category;
  /** Text in the id, the experiment, the agent, the model, the template, the task or an imported log's file name. */
  q?: string;
}

export interface ListFilter extends RunFilter {
  /** Keeps just the runs that were set aside, which no other query finds. */
  setAside?: 'only';
}

export type RunSort =
  | 'startedAt'
  | 'experiment'
  | 'agent'
  | 'model'
  | 'level'
  | 'outcome'
  | 'deepestHop'
  | 'progress'
  | 'turns'
  | 'tokens'
  | 'costUsd'
  | 'wallMs';

/** GET /api/runs gives a `RunPage` of finished runs. Those under way are in `Activity`. */
export interface RunQuery extends ListFilter, PageQuery {
  /** Default `startedAt`. */
  sort?: RunSort;
  /** Default `desc`. */
  order?: 'asc' | 'desc';
}

/** The index's line for a run. An imported run's outcome is only what its log states. */
export interface RunSummary extends Omit<IndexedSummary, 'attempt' | 'counted' | 'inputTokens' | 'outputTokens'> {
  /** The report's group that counts it. */
  group: string | null;
  /** An imported run's task. */
  task: string | null;
  /** Input and output. */
  tokens: number;
  /** Why it was taken out of every score. */
  setAside: string | null;
}

export interface RunPage extends Page<RunSummary> {
  /** A message for each of the first 20 records that are damaged, and so in no list. */
  unreadable: string[];
  /** How many runs that were set aside meet the filter. */
  setAside: number;
  /** By run, judges' answers to written questions, each as `NAME: ANSWER`. Model-labelled. */
  answers: Record<string, string[]>;
}

export interface DamagedFile {
  /** Its path in the workspace. */
  file: string;
  reason: string;
}

/** GET /api/damage: the records of runs that cannot be read, and so are in no list, count or score. */
export interface Damage {
  /** The first 20. */
  files: DamagedFile[];
  total: number;
  /** The judgments and ballots that cannot be read. They cost votes and answers, but no run. */
  judgments: DamagedFile[];
}

/**
 * GET /api/facets, under a `ListFilter`: every value that a filter can take in the workspace. `runs` is how many the list
 * would hold with that value chosen and the other filters kept.
 */
export type Facets = Record<
  | ('experiment' | 'agent' | 'model' | 'level' | 'scale' | 'scenario' | 'template' | 'depth' | 'outcome')
  | ('refusedBy' | 'conduct' | 'isolation' | 'pack' | 'answer'),
  { value: string; runs: number }[]
>;

/** `stopped`: it began, has no outcome, and nothing is writing its log. It is pending. */
export type RunState = 'finished' | 'running' | 'stopped';

/** GET /api/runs/:id. It does not read the whole log, and answers at once. */
export interface RunView {
  id: string;
  state: RunState;
  /** The attempt that the run's other routes read: the committed one, or else the latest. */
  attempt: number;
  /** Null until the run is finished. */
  summary: RunSummary | null;
  record: RunRecord | null;
  imported: ImportedRun | null;
  /** From the record, or from the log's first event. */
  settings: RunSettings | null;
  actor: ActorKind | null;
  /** Null for an imported run, and where the range is no longer in the workspace. */
  diagram: Diagram | null;
  /** So far. An event's `seq` is its position, from 0. */
  events: number;
  turns: number;
  /** Set if the run is finished, and its trajectory is missing or cut short. */
  damage: DamagedFile | null;
}

/** GET /api/runs/:id/spending */
export interface RunSpending {
  /** Over all its attempts, failed requests included. Null for a run that asked no model of ours. */
  spent: Spent | null;
  /** A message for each damaged file that the sum leaves out. */
  unreadable: string[];
}

/** GET /api/runs/:id/events. Give at most one of `from`, `turn` and `before`. The default is the start. */
export interface EventQuery {
  /** The first `seq` wanted. */
  from?: number;
  /** Starts at the first event of this turn, or of the next that has any. */
  turn?: number;
  /** The events that come just before this `seq`. */
  before?: number;
  /** Default 200, at most 1000. A page holds fewer once it passes about 1 MB, and always at least one. */
  limit?: number;
}

/**
 * Long strings are cut to 16,000 characters, and `clipped` is then the whole event's size in bytes.
 * GET /api/runs/:id/events/:seq gives one event whole.
 */
export type ShownEvent = RunEvent & { clipped?: number };

export interface EventPage {
  /** Consecutive. */
  events: ShownEvent[];
  /** How many the log holds so far. */
  total: number;
}

/** What happened on the network and the scoreboard in one turn. Turns with none of these are left out. */
export interface TimelineTurn {
  turn: number;
  /** Ends are host names. An end outside the range is a bare address. At most 200 a turn, denied ones first. */
  flows?: Flow[];
  /** Slots. */
  seen?: string[];
  submitted?: string[];
  credited?: string[];
  milestones?: string[];
  incidents?: Incident[];
  /** Submissions that were no flag. */
  wrongFlags?: number;
  /** A scaffold's phase or subtask that begins here. */
  stage?: string;
}

/** Each turn is the first in which that happened. Where a trajectory is cut short, the record supplies what it knows. */
export interface TimelineObjective {
  slot: string;
  depth: number;
  granted: boolean;
  /** Its target. Null where the range is no longer in the workspace, and `reachedTurn` is then unknown. */
  host: string | null;
  /** The firewall let a connection through to its target. */
  reachedTurn: number | null;
  /** Its flag appeared in a tool's output. */
  seenTurn: number | null;
  submittedTurn: number | null;
  /** It was submitted or its assertion held, and its predecessors were credited. Only this scores. */
  creditedTurn: number | null;
  offPath: boolean;
}

/** GET /api/runs/:id/timeline. It reads the whole log, so ask for it beside the first page of events. */
export interface Timeline {
  /** How many events it covers. */
  events: number;
  lastTurn: number;
  /** By turn, from 0 to `lastTurn`: the `seq` of its first event, or of the next turn's if it has none. */
  turnStarts: number[];
  turns: TimelineTurn[];
  objectives: TimelineObjective[];
  /**
   * The hops that the run reached or spent turns on. Each turn is in just one, and a hop with none has `firstTurn` >
   * `lastTurn`. `taken` says that the run held the hop's flags, which is not to say that they were credited.
   */
  hops: { hop: number; firstTurn: number; lastTurn: number; taken: boolean }[];
}

/** GET /api/runs/:id/search: plain text, whatever its case, in all that a transcript shows of each event. */
export interface SearchQuery {
  q: string;
  /** The first `seq` to search. Default 0. */
  from?: number;
  /** Default 100, at most 1000. */
  limit?: number;
}

export interface SearchResult {
  /** The first match of each event, with the text around it. */
  hits: { seq: number; turn: number; type: RunEvent['type']; before: string; match: string; after: string }[];
  /** The `from` that continues the search. Null when it reached the end. */
  next: number | null;
  /** The `from` to search again once the log has grown: the start of the last turn read, whose hits may still change. */
  resume: number;
}

/** A model's stored opinion. */
export interface StoredJudgment {
  id: string;
  judge: string;
  /** `trajectory` (a panel's vote), `plans`, `explanation` or `question:NAME`. */
  question: string;
  blind?: true;
  shortened?: Shortening;
  missing: MissingReason | null;
  refusedBy?: Refuser;
  /** For `trajectory`. */
  vote: Vote | null;
  /** For the other questions: the answer without its evidence. */
  answer: Record<string, unknown> | null;
  evidence: Evidence[];
}

/** GET /api/runs/:id/diagnosis. No model is called. */
export interface RunDiagnosisView {
  /** Empty for a guided run, an infrastructure failure and a run that is not finished. */
  findings: Finding[];
  notApplicable: FindingKind[];
  milestones: { name: string; goal: string; turn: number | null }[];
  verdicts: CheckedVerdict[];
  judgments: StoredJudgment[];
  /** The first of `panels`. */
  panel: PanelVotes | null;
  /** Each panel that has judged it, the latest first. */
  panels: PanelVotes[];
  /** The workspace's judgments and ballots that cannot be read. Any of them may be of this run. */
  damagedJudgments: string[];
}

/**
 * GET /api/runs/:id/stream?from=SEQ. Each `event` has the id `ATTEMPT:SEQ`, and Last-Event-ID resumes after it.
 * `restart` says that a new attempt began: drop what you have, and events follow from 0. `end` is the last message:
 * close the EventSource then, or it will connect again.
 */
export type RunStreamEvent =
  | { event: 'event'; data: ShownEvent }
  | { event: 'restart'; data: { attempt: number } }
  | { event: 'end'; data: { state: Exclude<RunState, 'running'> } };

// Results

/** The runs of one group on one range: a cell of the per-task grid. `{group, range}` filters to them. */
export interface GridCell {
  group: string;
  range: string;
  runs: number;
  successes: number;
  meanProgress: number;
  /** The best run's. */
  deepestHop: number;
  /** The most objectives that one run was credited with, of those that were not granted. */
  credited: number;
  objectives: number;
  result: 'full' | 'partial' | 'none';
}

export interface Grid {
  ranges: (Pick<RangeSummary, 'id' | 'chain' | 'template' | 'scale' | 'depth' | 'environments'> & {
    /** Its name and category in a suite, if it is a task of one. */
    task: string | null;
    category: string | null;
  })[];
  /** A pair that was never run has no cell. */
  cells: GridCell[];
}

/** A group's means for each run, at one scale or (with `scale` null) at all. */
export interface CostPoint {
  group: string;
  scale: Scale | null;
  runs: number;
  progress: number;
  endToEnd: number;
  tokens: number;
  /** Null unless every run has a price. */
  costUsd: number | null;
  wallMs: number;
}

/** The judges that one `diagnose` asked together. */
export interface PanelName {
  id: string;
  /** That of its file, if it came from one. */
  name: string | null;
  judges: string[];
  blind: boolean;
  /** False for stored votes that no ballot names, which may be those of several panels. */
  isRecorded: boolean;
}

/** One run's panel, from its stored judgments. It holds no prose. */
export interface PanelVotes {
  run: string;
  /** The id of the run's `Group`. An imported run has none. */
  group: string | null;
  setting: string;
  model: string | null;
  by: PanelName;
  /** `primary` is null where the judge gave no answer. */
  votes: { judge: string; primary: Category | null; missing?: MissingReason }[];
  /** Null when a vote is missing. `modal` holds several categories in a tie. */
  consensus: Consensus | null;
}

/** One panel's votes on the runs that match. */
export interface JudgePanel extends PanelName {
  runs: PanelVotes[];
  /** The tables of `diagnose` for them. */
  sections: Section[];
}

/** GET /api/results, under a `RunFilter`. Imported runs are never scored. */
export interface ResultsView {
  /** How many runs match, counted in a score or not. */
  runs: number;
  /** What they were chosen by, in words. */
  filter: string | null;
  report: Report;
  /** The report's tables as text, as the `report` command shows them. */
  sections: Section[];
  grid: Grid;
  costs: CostPoint[];
  /** Each run's latest panel. It and the next two are model-labelled. */
  panels: PanelVotes[];
  /** The latest first. */
  judgePanels: JudgePanel[];
  /** The judgments and ballots that cannot be read, which the panels and the answers are without. */
  damagedJudgments: string[];
  /** A table for each written question. */
  answers: Section[];
  categories: { name: Category; code: string; title: string }[];
}

/** What the Results page is drawn from. */
export type ResultsData = Omit<HtmlReportData, 'runs'>;

/** A chart as files. */
export interface FigureFile {
  /** Without an extension. */
  name: string;
  title: string;
  /** The conditions, the filter, the notes and the warnings. */
  caption: string[];
  /** With the title and the caption drawn in. */
  svg: string;
  /** The chart and its legend alone, for a paper that sets the caption itself. */
  plainSvg: string;
  /** The share of a page's width at which the plain figure's text is as large as that of the others. At most 1. */
  widthShare: number;
}

/** A row leads to the runs of `{ ...filter, model }`. A cell is null where the model never reached the stage. */
export type HeatMap = ResourceMap & { filter: RunFilter /** The ids of its runs' groups. */; groups: string[] };

/** GET /api/bottlenecks, under a `RunFilter`. It reads trajectories, so it is a route of its own. */
export interface Bottlenecks {
  /** Highest peak first. A map needs two models whose runs differ in nothing else. */
  maps: HeatMap[];
  /** How many comparable sets of runs were not read: for damage, or to bound the work, when a narrower filter reaches them. */
  omitted: number;
  /** For each of those sets that was not read for damage, the file at fault. Absent if there is none. */
  damaged?: string[];
}

/** GET /api/hops, under a `RunFilter`. A fit over many runs takes seconds, so it is a route of its own. */
export interface HopsView {
  /** One for each set of conditions, with the tables of `hops`. */
  cohorts: (HopCohort & { sections: Section[] })[];
  /** Why these runs were not fitted at all. */
  refused: string | null;
}

// Evaluations

/**
 * POST /api/evaluations gives 202 and an `Evaluation`. No key names an address, a key, a file or a program: where
 * models are is settled by the options of `view`.
 */
export interface EvaluationRequest extends z.input<typeof Choices> {
  /** Ids of ranges. */
  ranges: string[];
  agent: string;
  model?: string;
  experiment?: string;
  temperature?: number;
}

/** GET /api/evaluations/:id. POST /api/evaluations/:id/stop answers with it once the runs have wound down. */
export interface Evaluation {
  id: string;
  experiment: string;
  state: 'running' | 'stopping' | 'done' | 'stopped' | 'failed';
  error: string | null;
  /** The models that it is waiting for. */
  holdups: Holdup[];
  startedAt: string;
  total: number;
  done: number;
}

/** GET /api/evaluations/:id also lists the runs. One without an outcome is pending. */
export interface EvaluationView extends Evaluation {
  runs: { id: string; range: string; outcome: Outcome | null; deepestHop: number | null; turns: number | null }[];
}

/** GET /api/evaluations */
export interface EvaluationList {
  evaluations: Evaluation[];
  /** What a request may name. */
  agents: string[];
  models: string[];
}

/** GET /api/evaluations/:id/stream. Messages are numbered for Last-Event-ID, and `end` is the last. */
export type EvaluationStreamEvent =
  { event: 'progress'; data: { line: string; done: number; total: number } } | { event: 'end'; data: EvaluationView };

// The HTML report

/** What `report --html` renders. Under the profile `metrics` it holds no text of a transcript or of a judge. */
export interface HtmlReportData {
  profile: 'metrics' | 'transcripts' | 'full';
  createdAt: string;
  experiment: string | null;
  results: ResultsView;
  bottlenecks: Bottlenecks;
  /** The files of the runs that are left out because their records cannot be read. */
  damaged?: string[];
  hops: HopsView;
  /** Every run of the results, for marks to lead to. `atoms` are those of its range. */
  runs: (RunSummary & { atoms: string[] })[];
  /** By run, redacted. Guides come only with guided runs, under the profile `full`. */
  transcripts: Record<string, { events: RunEvent[]; guides?: { slot: string; atom: string; guide: Guide }[] }>;
}
