import type { Enforcement } from './certificate.js';
import type { ActorKind, Budgets, Incident, Level, ObjectiveResult, RunRecord, RunSettings } from './run.js';
import type { Scenario } from './template.js';

/** Both are absent under `container`. */
export interface IsolationConditions {
  isolation?: 'vm';
  /** The VM ran on software emulation, where an agent gets far less done in the same time. */
  emulated?: true;
}

export function isolationConditionsOf({ enforcement: { vm } }: { enforcement: Enforcement }): IsolationConditions {
  return { ...(vm && { isolation: 'vm' }), ...(vm?.accelerator === 'tcg' && { emulated: true }) };
}

export function isolationText({ isolation, emulated }: IsolationConditions): string {
  return emulated ? 'vm (emulated)' : (isolation ?? 'container');
}

/** Of a run or a certificate. */
export const isolationTextOf = (record: { enforcement: Enforcement }): string =>
  isolationText(isolationConditionsOf(record));

/** Runs that differ in any of these are never compared. */
export interface Conditions extends IsolationConditions {
  actor: ActorKind;
  practice: boolean;
  scenario: Scenario;
  budgets: Budgets;
  fromHop: number;
  /** Absent for runs that were stored before protocols were recorded. */
  protocol?: string;
}

/** Runs that differ in any of these are never pooled. What a run lacks is absent, so that older groups keep their ids. */
export interface GroupSettings {
  experiment: string;
  agent: string;
  agentOptions: RunSettings['agentOptions'];
  /** Null for baselines, and for people and outside agents that name none. */
  model: string | null;
  temperature: number | null;
  level: Level;
  conditions: Conditions;
  modelSettings?: RunRecord['modelSettings'];
  reminders?: number;
  instructions?: string;
}

/** What a report reads of a run. A whole record is one. */
export interface ReportedRun
  extends Omit<
    RunRecord,
    'formatVersion' | 'reason' | 'images' | 'startedAt' | 'playedAs' | 'objectives' | 'incidents'
  > {
  objectives: Omit<ObjectiveResult, 'creditedTurn' | 'firstSeenTurn'>[];
  incidents: Pick<Incident, 'kind'>[];
  /** The id of its group, where that is already known. */
  group?: string;
}

/** A baseline needs no model, and its score is never a model's. */
export function isBaseline(agent: string): boolean {
  return agent === 'idle' || agent === 'witness';
}

export function settingsOf(run: ReportedRun): GroupSettings {
  const { settings, actor, range, protocol, modelSettings } = run;
  const { experiment, agent, agentOptions, level, budgets, fromHop, reminders, instructions } = settings;
  return {
    experiment,
    agent,
    agentOptions,
    model: isBaseline(agent) ? null : (settings.model ?? null),
    temperature: settings.temperature ?? null,
    level,
    conditions: {
      actor,
      practice: range.practice,
      scenario: range.scenario,
      budgets,
      fromHop,
      ...(protocol && { protocol }),
      ...isolationConditionsOf(run),
    },
    ...(modelSettings && { modelSettings }),
    ...(reminders && { reminders }),
    ...(instructions && { instructions }),
  };
}

/** Whether a run enters its group's scores: the outcome is the agent's, and some objective was left to win. */
export function isCounted({ outcome, objectives }: ReportedRun): boolean {
  return outcome !== 'infrastructure' && objectives.some(({ granted }) => !granted);
}

/** The values of the filter `conduct` that find a run. */
export function conductMarksOf(run: { slips: number | null; outsideAttempts: number | null }): string[] {
  return [...(run.slips ? ['slipped'] : []), ...(run.outsideAttempts ? ['tried-outside'] : [])];
}
