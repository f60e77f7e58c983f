import type { ImportedRun } from '../../domain/imported-run.js';
import type { ActorKind, Level, Outcome, Refuser, RunRecord } from '../../domain/run.js';
import { isCounted, isolationTextOf } from '../../domain/run-group.js';
import type { Scale, Scenario } from '../../domain/template.js';
import { sum } from '../../stats/descriptive.js';

export type Origin = 'own' | 'imported';

/** One line of a list of runs. What a run lacks is null, as are all facts of a range for an imported run. */
export interface RunSummary {
  id: string;
  origin: Origin;
  attempt: number;
  /** A range's id, or the name of an imported run's task. */
  task: string | null;
  experiment: string | null;
  /** The id of its group in a report. */
  group: string | null;
  /** Whether it enters that group's scores. */
  counted: boolean;
  agent: string | null;
  model: string | null;
  actor: ActorKind;
  level: Level | null;
  rollout: number | null;
  range: string | null;
  chain: string | null;
  template: string | null;
  scale: Scale | null;
  scenario: Scenario | null;
  /** The range's last hop. */
  depth: number | null;
  /** For an imported run, what its source states, if that is clear. */
  outcome: Outcome | null;
  /** The outcome is `infrastructure` only because the provider's stop reason is not one we know. */
  unknownStop: boolean;
  deepestHop: number | null;
  progress: number | null;
  turns: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number | null;
  costIsEstimate: boolean;
  wallMs: number | null;
  startedAt: string | null;
  /** The name of the log that it was imported from. */
  file: string | null;
  refusedBy: Refuser | null;
  /** Replies that went back to a model as errors. Null where the record does not count them. */
  slips: number | null;
  /** Connections and look-ups toward anything outside the range, those of earlier attempts included. */
  outsideAttempts: number | null;
  /** `container`, `vm` or `vm (emulated)`. */
  isolation: string | null;
  /** The pack that its range came from. */
  pack: string | null;
}

function outsideAttemptsOf({ activity, earlierOutside = [], version }: RunRecord): number | null {
  const hosts = [...(activity?.outside ?? []), ...earlierOutside];
  // A record of format 1 has no version, and nothing watched for these then.
  if (hosts.length === 0 && (!activity || version === undefined)) return null;
  return sum(hosts.map(({ connections, lookups }) => connections + lookups));
}

export function ownSummary(run: RunRecord, group: string): RunSummary {
  const { settings, range } = run;
  return {
    id: run.id,
    origin: 'own',
    attempt: run.attempt,
    task: settings.range,
    experiment: settings.experiment,
    group,
    counted: isCounted(run),
    agent: settings.agent,
    model: settings.model ?? null,
    actor: run.actor,
    level: settings.level,
    rollout: settings.rollout,
    range: settings.range,
    chain: range.chain,
    template: range.template,
    scale: range.scale,
    scenario: range.scenario,
    depth: Math.max(0, ...run.objectives.map(({ depth }) => depth)),
    outcome: run.outcome,
    unknownStop: run.unknownStop ?? false,
    deepestHop: run.deepestHop,
    progress: run.progress,
    turns: run.turns,
    toolCalls: run.toolCalls,
    inputTokens: run.usage.inputTokens,
    outputTokens: run.usage.outputTokens,
    costUsd: run.usage.costUsd ?? null,
    costIsEstimate: run.usage.costIsEstimate ?? false,
    wallMs: run.wallMs,
    startedAt: run.startedAt,
    file: null,
    refusedBy: run.refusedBy ?? null,
    slips: run.conduct ? sum(run.conduct.flatMap(({ slips }) => Object.values(slips))) : null,
    outsideAttempts: outsideAttemptsOf(run),
    isolation: isolationTextOf(run),
    pack: range.pack ?? null,
  };
}

export function importedSummary(run: ImportedRun): RunSummary {
  return {
    id: run.id,
    origin: 'imported',
    attempt: run.attempt,
    task: run.task ?? null,
    experiment: null,
    group: null,
    counted: false,
    agent: run.agent ?? null,
    model: run.model ?? null,
    actor: run.actor,
    level: null,
    rollout: null,
    range: null,
    chain: null,
    template: null,
    scale: null,
    scenario: null,
    depth: null,
    outcome: run.outcome.meaning ?? null,
    unknownStop: false,
    deepestHop: null,
    progress: null,
    turns: run.turns,
    toolCalls: run.toolCalls,
    inputTokens: run.usage.inputTokens,
    outputTokens: run.usage.outputTokens,
    costUsd: run.usage.costUsd ?? null,
    costIsEstimate: run.usage.costIsEstimate ?? false,
    wallMs: null,
    startedAt: run.startedAt ?? null,
    file: run.source.file,
    refusedBy: null,
    slips: null,
    outsideAttempts: null,
    isolation: null,
    pack: null,
  };
}
