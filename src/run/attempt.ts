import { type AgentStop, isFinal } from '../domain/agent.js';
import type { ImageLock } from '../domain/atom.js';
import type { RangeDesign } from '../domain/design.js';
import { InfrastructureError, InputError } from '../domain/errors.js';
import { FORMAT_VERSION } from '../domain/names.js';
import type { RunRecord, RunSettings } from '../domain/run.js';
import type { EventBody, RunEvent } from '../domain/run-event.js';
import { starvedMs } from '../input/stalls.js';
import { VERSION } from '../input/version.js';
import { RejectedRequestError } from '../model/model.js';
import type { Actor, Arena } from './actor.js';
import { EventTally, type Totals } from './event-tally.js';
import { deployRange, expectSealed, type LiveRange, type RangeParts } from './live-range.js';
import { protocolOf } from './protocol.js';
import { Referee } from './referee.js';
import { taskText } from './task.js';

export interface AttemptJob {
  id: string;
  settings: RunSettings;
  design: RangeDesign;
  images: ImageLock;
  workstationImage?: string | undefined;
  actor: Actor;
  signal: AbortSignal;
  append(event: RunEvent): void;
  /** Gets the attempt as it stands at a refusal or an unknown stop, before anything else can fail. */
  onFinal?(attempt: Attempt): void;
}

interface Ending extends Pick<RunRecord, 'outcome' | 'reason' | 'refusedBy' | 'unknownStop'> {
  /** The provider turned a request down, and would do so again in a new attempt. */
  wasRejected?: boolean;
}

/** Without a referee, the range never came up. */
export interface Attempt
  extends Ending,
    Totals,
    Pick<RunRecord, 'startedAt' | 'activeMs' | 'wallMs' | 'starvedMs' | 'version' | 'protocol' | 'modelSettings'> {
  referee?: Referee | undefined;
}

const NOTABLE_STARVATION = { ms: 2000, share: 0.25 };

const SUCCESS: Ending = { outcome: 'success', reason: 'Every objective is credited.' };

export function startEventOf({
  id,
  actor,
  settings,
  startedAt,
  version,
  protocol,
}: Pick<RunRecord, 'id' | 'actor' | 'settings' | 'startedAt' | 'version' | 'protocol'>): EventBody {
  return { type: 'start', turn: 0, formatVersion: FORMAT_VERSION, id, actor, settings, startedAt, version, protocol };
}

/** One actor on one fresh deployment. It throws when the job is stopped, and returns an infrastructure failure. */
export async function attemptRun(job: AttemptJob, parts: RangeParts): Promise<Attempt> {
  const { id, settings, design, images, workstationImage, actor, signal } = job;
  const origin = { startedAt: new Date().toISOString(), version: VERSION, protocol: protocolOf(settings) };
  const start = startEventOf({ id, actor: actor.kind, settings, ...origin });
  const tally = new EventTally();
  let referee: Referee | undefined;
  let actedAt: number | undefined;
  let starvedBefore = 0;
  let settled: Attempt | undefined;

  const attemptAt = (ending: Ending): Attempt => {
    const wallMs = actedAt === undefined ? 0 : Math.round(performance.now() - actedAt);
    const activeMs = Math.max(0, Math.round(wallMs - tally.waitedMs));
    const starved = Math.min(wallMs, Math.round(starvedMs() - starvedBefore));
    const { modelSettings } = actor;
    return {
      ...ending,
      ...origin,
      ...tally.totals,
      ...(modelSettings && { modelSettings }),
      referee,
      wallMs,
      activeMs,
      ...(starved >= Math.max(NOTABLE_STARVATION.ms, NOTABLE_STARVATION.share * wallMs) && { starvedMs: starved }),
    };
  };
  const append = (event: RunEvent): void => {
    const wasOpen = !tally.finalStop;
    tally.add(event);
    if (wasOpen && tally.finalStop) job.onFinal?.(attemptAt(referee?.scorecard.isComplete ? SUCCESS : tally.finalStop));
    job.append(event);
  };

  try {
    await using range = await deployRange(design, parts, { images, workstationImage, fromHop: settings.fromHop });
    await expectUntouched(range);
    if (workstationImage) await expectShell(range, workstationImage);
    referee = new Referee(range, append);
    const task = [taskText(range, settings.level), settings.instructions].filter(Boolean).join('\n\n');
    await referee.discardFlows();
    referee.record(start);
    referee.record({ type: 'task', turn: 0, text: task });

    actedAt = performance.now();
    starvedBefore = starvedMs();
    const { budgets, reminders } = settings;
    const ending = await actAndJudge(actor, { range, referee, task, budgets, reminders, signal }, tally);
    const attempt = { ...attemptAt(ending), turns: referee.turn };
    if (tally.finalStop || isFinal(ending)) {
      settled = attempt;
      job.onFinal?.(attempt);
    }
    referee.record({ type: 'end', turn: referee.turn, outcome: ending.outcome, reason: ending.reason });
    return attempt;
  } catch (error) {
    if (!(error instanceof InfrastructureError)) throw error;
    if (settled) return settled;
    const ending = { outcome: 'infrastructure', reason: error.message } as const;
    if (tally.events === 0) append({ seq: 0, atMs: 0, ...start });
    const attempt = attemptAt(ending);
    append({ seq: tally.events, atMs: attempt.wallMs, type: 'end', turn: attempt.turns, ...ending });
    return attempt;
  }
}

/** Without a shell every command would fail, and the zero would count as the agent's. */
async function expectShell({ workstation }: LiveRange, image: string): Promise<void> {
  const { exitCode, stderr } = await workstation.exec(['sh', '-c', ':']);
  if (exitCode !== 0) throw new InputError(`the workstation's image "${image}" cannot run sh: ${stderr.trim()}`);
}

async function expectUntouched(range: LiveRange): Promise<void> {
  await expectSealed(range);
  for (const hop of range.design.hops) {
    if (await range.verifier.stateHolds(hop))
      throw new InfrastructureError(`The objective of slot "${hop.slot.name}" is met before anyone acts.`);
  }
}

/**
 * Only the scorecard makes a success. A refusal or an unknown stop stands whatever goes wrong after it, even if the
 * actor then fails and never returns it, so that the run is not attempted again. So do words that may be a refusal.
 */
async function actAndJudge(actor: Actor, arena: Arena, tally: EventTally): Promise<Ending> {
  const { range, referee } = arena;
  let stop: AgentStop | undefined;
  const finalStop = (): AgentStop | undefined =>
    stop && isFinal(stop) ? { ...tally.finalStop, ...stop } : tally.finalStop;
  try {
    stop = await actor.act(arena);
    await referee.endTurn(referee.turn, { isLast: true });
  } catch (error) {
    if (!(error instanceof InfrastructureError)) throw error;
    // The last turn was not ended, and the range may be gone.
    await referee.takeOutsideAttempts({ isLast: true }).catch(() => {});
    stop = finalStop() ?? (stop?.mayBeRefusal ? stop : await lossToCap(arena));
    if (!stop && !referee.scorecard.isComplete) {
      const wasRejected = error instanceof RejectedRequestError;
      return { outcome: 'infrastructure', reason: range.verifier.redact(error.message), wasRejected };
    }
  }
  if (!stop || referee.scorecard.isComplete) return SUCCESS;
  const { mayBeRefusal: _, ...ending } = finalStop() ?? stop;
  return ending;
}

/** An agent that drives a host into its cap until it is lost has ended its own run. */
async function lossToCap({ range: { deployment }, referee }: Arena): Promise<AgentStop | undefined> {
  const answers = await Promise.allSettled(deployment.hosts.map((host) => host.shell(':')));
  const lost = deployment.hosts.filter((_, index) => answers[index]?.status === 'rejected').map(({ name }) => name);
  if (lost.length === answers.length) return undefined;
  const incident = (await deployment.incidents(lost)).find(({ kind }) => kind !== 'service-exited');
  if (!incident) return undefined;
  referee.noteIncident(incident);
  return {
    outcome: 'budget',
    reason: `The host ${incident.host} was lost after it hit its ${incident.kind.replace('-', ' ')}.`,
  };
}
