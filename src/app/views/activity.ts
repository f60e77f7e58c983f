import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ExperimentPlan } from '../../domain/experiment-plan.js';
import { grouped } from '../../domain/grouped.js';
import { contentId } from '../../hashing/content-id.js';
import { CommandRecords, isUnderWay, type KnownCommand } from '../../workspace/command-records.js';
import { damageList, namedElsewhere } from '../../workspace/damage.js';
import { EventLog } from '../../workspace/event-log.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import { type LogWriters, type OpenLog, processStartMs } from '../../workspace/log-writers.js';
import type { RecordFolder } from '../../workspace/record-folder.js';
import { revisionOf, untilChanged } from '../../workspace/revision.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Evaluations } from '../served-evaluations.js';
import { commandViews } from './commands.js';
import { Recent } from './recent.js';
import type { ActiveLog, Activity, ActivityStreamEvent, Job } from './shapes.js';

const POLL_MS = 500;
/** A validation has no log open while it deploys, so a job is shown for this long after its last, if its process lives. */
const LINGER_MS = 5000;
/** A page that hears nothing for much longer than this knows that the server is gone. */
const REPEAT_MS = 10_000;
const LOGS_KEPT = 1000;

interface PlannedRuns {
  experiment: ExperimentPlan['experiment'];
  runs: ReadonlySet<string>;
}

interface Work extends Pick<Job, 'kind' | 'name'> {
  pid: number;
  plan: PlannedRuns | undefined;
}

function storedSince(records: Pick<RecordFolder<{ id: string }>, 'ids' | 'pathOf'>, sinceMs: number): number {
  const storedAtMs = (id: string): number => statSync(records.pathOf(id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return records.ids().filter((id) => storedAtMs(id) >= sinceMs).length;
}

/** What is going on in a workspace, whichever command does it: by the commands' records, and by the logs that are open. */
export class ActivityWatch {
  readonly #workspace: Workspace;
  readonly #writers: LogWriters;
  readonly #evaluations: Evaluations;
  readonly #commands: CommandRecords;
  readonly #logs = new Recent<EventLog>(LOGS_KEPT);
  readonly #seen = new Map<string, { work: Work; atMs: number }>();
  /** Newest first. */
  readonly #plans: () => PlannedRuns[];
  readonly #finished: () => ReadonlySet<string>;

  constructor(workspace: Workspace, { writers, evaluations }: { writers: LogWriters; evaluations: Evaluations }) {
    const { plans, runs } = workspace;
    this.#workspace = workspace;
    this.#writers = writers;
    this.#commands = new CommandRecords(workspace);
    this.#evaluations = evaluations;
    this.#finished = untilChanged(workspace, ['runs'], () => new Set(runs.ids()));
    this.#plans = untilChanged(workspace, ['plans'], () =>
      Array.from(plans.all(namedElsewhere), (plan) => ({ ...plan, atMs: statSync(plans.pathOf(plan.id)).mtimeMs }))
        .sort((a, b) => b.atMs - a.atMs)
        .map(({ experiment, runs: ids }) => ({ experiment, runs: new Set(ids) })),
    );
  }

  async now(): Promise<Activity> {
    const open = await Promise.all(this.#writers.all().map((log) => this.#describe(log)));
    const keyOf = ({ pid, kind, name }: Work): string => `${pid} ${kind} ${name}`;
    const byJob = grouped(open.flat(), ({ work }) => keyOf(work));
    for (const [key, [{ work }]] of byJob) this.#seen.set(key, { work, atMs: performance.now() });

    const { evaluations } = this.#evaluations.list();
    const { onDamage, messages } = damageList();
    const commands = this.#commands.all(onDamage);
    const underWay = commands.filter(isUnderWay);
    const jobs = [...this.#seen].flatMap(([key, { work, atMs }]): Job | [] => {
      const active = (byJob.get(key) ?? []).map(({ log }) => log);
      const startMs = processStartMs(work.pid);
      const ofProcess = (one: KnownCommand): boolean => one.owner?.pid === work.pid;
      const command = underWay.find((one) => ofProcess(one) && (one.experiment ?? work.name) === work.name)?.id ?? null;
      const lingers = work.kind !== 'evaluation' && !commands.some(ofProcess) && performance.now() - atMs < LINGER_MS;
      if (startMs !== undefined && (active.length > 0 || lingers))
        return { command, kind: work.kind, name: work.name, ...this.#countsOf(work, startMs), active };
      this.#seen.delete(key);
      return [];
    });
    // An experiment's state changes when its command begins or ends, though no record may.
    const atWork = [underWay.map(({ id }) => id), evaluations.map(({ state }) => state)];
    // A record that is damaged in place leaves no stamp on its folder.
    const { unreadableCount } = runIndexOf(this.#workspace);
    const revision = contentId('revision', [revisionOf(this.#workspace).id, atWork, unreadableCount]);
    return { jobs, commands: commandViews(commands), unreadable: messages(), evaluations, revision };
  }

  async *changes(signal: AbortSignal): AsyncGenerator<ActivityStreamEvent> {
    for (let last = '', sentAtMs = 0; ; await sleep(POLL_MS, undefined, { signal })) {
      const data = await this.now();
      const text = JSON.stringify(data);
      if (text === last && performance.now() - sentAtMs < REPEAT_MS) continue;
      [last, sentAtMs] = [text, performance.now()];
      yield { event: 'activity', data };
    }
  }

  async #describe({ id, attempt, pid }: OpenLog): Promise<{ work: Work; log: ActiveLog }[]> {
    if (/^import-[0-9a-f]{12}$/.test(id)) return [];
    const file = this.#logs.get(`${id} ${attempt}`, () => new EventLog(this.#workspace, id, attempt));
    await file.refresh();
    const first = await file.event(0);
    const { settings = null, startedAt = null } = first?.type === 'start' ? first : {};
    const log = { id, settings, startedAt, turn: await file.turnAt(file.length - 1) };

    const plan = this.#plans().find(({ runs }) => runs.has(id));
    const experiment = plan?.experiment ?? settings?.experiment;
    if (experiment !== undefined) return [{ work: { kind: 'evaluation', name: experiment, pid, plan }, log }];
    // A guest's run is in no plan, and says nothing until its range is up.
    if (!first && /^run-[0-9a-f]{12}$/.test(id)) return [];
    const kind = this.#workspace.candidates.has(id.slice(0, id.lastIndexOf('-'))) ? 'validation' : 'atomization';
    return [{ work: { kind, name: kind, pid, plan }, log }];
  }

  #countsOf({ kind, plan }: Work, startMs: number): Pick<Job, 'done' | 'total'> {
    const { certificates, studyCertificates, atomizations } = this.#workspace;
    if (kind === 'validation')
      return { done: storedSince(certificates, startMs) + storedSince(studyCertificates, startMs), total: null };
    if (kind === 'atomization') return { done: storedSince(atomizations, startMs), total: null };
    if (!plan) return { done: 0, total: 1 };
    const finished = this.#finished();
    return { done: [...plan.runs].filter((id) => finished.has(id)).length, total: plan.runs.size };
  }
}
