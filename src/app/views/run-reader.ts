import { appliesTo, detect, notApplicableTo } from '../../diagnosis/detectors/detect.js';
import { readTrace } from '../../diagnosis/read-trace.js';
import { isAgentsOwnWork } from '../../diagnosis/select-runs.js';
import { eventsOf } from '../../diagnosis/trace.js';
import { checkVerdicts } from '../../diagnosis/validator-accuracy.js';
import type { ImportedRun } from '../../domain/imported-run.js';
import { RecordId } from '../../domain/names.js';
import type { RunRecord, RunSettings } from '../../domain/run.js';
import { isFinished } from '../../domain/run.js';
import { settingsOf } from '../../domain/run-group.js';
import { contentId } from '../../hashing/content-id.js';
import { EventLog, logFileOf } from '../../workspace/event-log.js';
import { importedSummary, ownSummary } from '../../workspace/index/run-summary.js';
import type { LogWriters } from '../../workspace/log-writers.js';
import { storedRunOf } from '../../workspace/stored-runs.js';
import type { Workspace } from '../../workspace/workspace.js';
import { diagramOf } from './diagram.js';
import { logDamage } from './log-damage.js';
import { NotFoundError } from './not-found.js';
import { Recent } from './recent.js';
import { summaryOf } from './run-list.js';
import type { Diagram, RunDiagnosisView, RunState, RunSummary, RunView, Timeline } from './shapes.js';
import type { StoredJudgments } from './stored-judgments.js';
import { type Objective, TimelineFold } from './timeline.js';

const LOGS_KEPT = 16;
const RUN_ID = /^run-[0-9a-f]{12}$/;

export interface OpenRun {
  state: RunState;
  attempt: number;
  /** Only of a finished run. */
  record: RunRecord | ImportedRun | undefined;
  /** Undefined when the trajectory has been removed. */
  log: EventLog | undefined;
  settings: RunSettings | undefined;
  actor: RunView['actor'];
}

type Detected = Omit<RunDiagnosisView, 'judgments' | 'panel' | 'panels' | 'damagedJudgments'>;

const NOTHING_DETECTED: Detected = { findings: [], notApplicable: [], milestones: [], verdicts: [] };

/** Reads single runs, finished or not, without the index. It remembers what it has worked out of the latest few. */
export class RunReader {
  readonly #workspace: Workspace;
  readonly #writers: LogWriters;
  readonly #judgments: StoredJudgments;
  readonly #logs = new Recent<EventLog>(LOGS_KEPT);
  readonly #folds = new Recent<TimelineFold>(LOGS_KEPT);
  readonly #detected = new Recent<{ value?: Promise<Detected> | undefined }>(LOGS_KEPT);

  constructor(workspace: Workspace, { writers, judgments }: { writers: LogWriters; judgments: StoredJudgments }) {
    this.#workspace = workspace;
    this.#writers = writers;
    this.#judgments = judgments;
  }

  /** The log of a validation or an atomization holds a solution, and is no run. */
  async open(id: string): Promise<OpenRun> {
    const { runs, imports, trajectories } = this.#workspace;
    const missing = new NotFoundError(`there is no run "${id.slice(0, 100)}", or it has not begun`);
    if (!RecordId.safeParse(id).success) throw missing;
    const attempts = trajectories.attempts(id);
    const stored = (): RunRecord | ImportedRun | undefined => runs.find(id) ?? imports.find(id);
    const isFinal = (one: ReturnType<typeof stored>): boolean =>
      one !== undefined && (!('settings' in one) || isFinished(one));
    let record = stored();
    const isRunning = !isFinal(record) && attempts.length > 0 && this.#writers.isWriting(id);
    // It may have been committed since the first look.
    if (!isFinal(record)) record = stored();
    if (!isFinal(record) && isRunning && record?.attempt !== attempts.at(-1)) record = undefined;

    const attempt = record?.attempt ?? attempts.at(-1);
    if (attempt === undefined) throw missing;
    const log = attempts.includes(attempt)
      ? this.#logs.get(`${id} ${attempt}`, () => new EventLog(this.#workspace, id, attempt))
      : undefined;
    await log?.refresh();
    if (record) {
      const settings = 'settings' in record ? record.settings : undefined;
      return { state: 'finished', attempt, record, log, settings, actor: record.actor };
    }
    const first = await log?.event(0);
    const { settings, actor = null } = first?.type === 'start' ? first : {};
    if (first ? !settings : !RUN_ID.test(id)) throw missing;
    return { state: isRunning ? 'running' : 'stopped', attempt, record, log, settings, actor };
  }

  async log(id: string): Promise<EventLog> {
    return logOf(id, await this.open(id));
  }

  async view(id: string): Promise<RunView> {
    const { state, attempt, record, log, settings, actor } = await this.open(id);
    const events = log?.length ?? 0;
    return {
      ...{ id, state, attempt, actor, events },
      summary: record ? summaryOfRecord(record, this.#workspace) : null,
      record: record && 'settings' in record ? record : null,
      imported: record && 'source' in record ? record : null,
      settings: settings ?? null,
      diagram: this.#diagramOf(settings),
      damage: record ? await logDamage(record, log) : null,
      turns: record?.turns ?? (await log?.turnAt(events - 1)) ?? 0,
    };
  }

  async timeline(id: string): Promise<Timeline> {
    const run = await this.open(id);
    const log = logOf(id, run);
    const fold = this.#folds.get(`${id} ${log.attempt} ${log.identity}`, () => new TimelineFold(log));
    return fold.timeline(this.#objectivesOf(run), run.record?.turns);
  }

  async diagnosis(id: string): Promise<RunDiagnosisView> {
    const run = await this.open(id);
    const log = logOf(id, run);
    const kept = this.#detected.get(`${id} ${log.attempt} ${log.identity} ${log.length}`, () => ({}));
    if (run.record) {
      kept.value ??= this.#detect(run.record).catch((error: unknown) => {
        kept.value = undefined;
        throw error;
      });
    }
    const detected = (await kept.value) ?? NOTHING_DETECTED;
    const panels = this.#judgments.panelsOn(id);
    const damagedJudgments = this.#judgments.damaged().map(({ file }) => file);
    return { ...detected, judgments: this.#judgments.of(id), panel: panels[0] ?? null, panels, damagedJudgments };
  }

  async #detect(record: RunRecord | ImportedRun): Promise<Detected> {
    const run = storedRunOf(record, this.#workspace);
    const trace = await readTrace(run, this.#workspace);
    const metAt = new Map(eventsOf(trace.events, 'milestone').map(({ name, turn }) => [name, turn]));
    return {
      findings: detect(trace).filter(({ kind }) => appliesTo(run, trace, kind)),
      notApplicable: notApplicableTo(trace),
      milestones: (trace.milestones ?? []).map(({ name, goal }) => ({ name, goal, turn: metAt.get(name) ?? null })),
      verdicts: isAgentsOwnWork(run) ? checkVerdicts(trace) : [],
    };
  }

  #diagramOf(settings: RunSettings | undefined): Diagram | null {
    const candidate = settings && this.#workspace.candidates.find(settings.range);
    return candidate ? diagramOf(this.#workspace.bind(candidate)) : null;
  }

  #objectivesOf({ record, settings }: OpenRun): Objective[] {
    const hops = this.#diagramOf(settings)?.hops ?? [];
    if (!record)
      return hops.map(({ slot, depth, host }) => ({ slot, depth, host, granted: depth < (settings?.fromHop ?? 1) }));
    const objectives = 'settings' in record ? record.objectives : [];
    return objectives.map((one) => ({ ...one, host: hops.find(({ slot }) => slot === one.slot)?.host ?? null }));
  }
}

export function logOf(id: string, { log, attempt }: OpenRun): EventLog {
  if (!log) throw new NotFoundError(`the trajectory of ${id} is missing from the workspace: ${logFileOf(id, attempt)}`);
  return log;
}

function summaryOfRecord(record: RunRecord | ImportedRun, { setAside }: Workspace): RunSummary {
  if (!('settings' in record)) return summaryOf(importedSummary(record));
  return summaryOf(ownSummary(record, contentId('group', settingsOf(record))), setAside.reasonFor(record));
}
