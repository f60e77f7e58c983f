// The verbs that say what experiments a workspace has, and what is in each.
import { z } from 'zod';
import { byText } from '../../domain/grouped.js';
import { Outcome } from '../../domain/run.js';
import type { ReportedRun } from '../../domain/run-group.js';
import { knownCostOf } from '../../domain/usage.js';
import { experimentNames, unknownExperiment } from '../../report/experiment-names.js';
import { type UnrecordedRuns, unrecordedRuns } from '../../report/pending-runs.js';
import type { Spending } from '../../report/report.js';
import { spendingOf } from '../../report/spending.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Session } from '../session.js';

export const OneExperiment = z.strictObject({ experiment: z.string() });

export function expectExperiment(workspace: Workspace, name: string): void {
  const known = experimentNames(workspace);
  if (!known.includes(name)) throw unknownExperiment(name, known);
}

/** For a request that holds nothing but the name of an experiment that exists. */
export function experimentIn(session: Session, given: unknown, verb: string): string {
  const { experiment } = session.check(OneExperiment, given, verb);
  expectExperiment(session.workspace, experiment);
  return experiment;
}

const ENDINGS = [...Outcome.options, 'unknown_stop'] as const;
type Ending = (typeof ENDINGS)[number];

export interface ExperimentSummary {
  name: string;
  state: 'running' | 'pausing' | 'paused' | 'cancelled' | 'unfinished' | 'done';
  /** Those with a record that are not set aside. `outcomes` adds up to it. */
  runs: number;
  outcomes: Record<Ending, number>;
  pending: number;
  cancelled: number;
  setAside: number;
  /** All that it spent, on runs that count or not. Null if none of that has a price. */
  costUsd: number | null;
}

export interface ExperimentRun extends Pick<ReportedRun, 'id' | 'deepestHop' | 'turns'> {
  range: string;
  agent: string;
  model: string | null;
  level: ReportedRun['settings']['level'];
  rollout: number;
  outcome: Ending;
  costUsd: number | null;
  /** The reason, if it is set aside. */
  setAside: string | null;
}

type Planned = Map<string, UnrecordedRuns>;

interface Contents {
  experiment: ExperimentSummary;
  runs: ExperimentRun[];
  pending: string[];
  cancelled: string[];
}

function listed(run: ReportedRun & { reason?: string }): ExperimentRun {
  const { id, settings, deepestHop, turns, usage, reason: setAside = null } = run;
  const { range, agent, model = null, level, rollout } = settings;
  const outcome = run.unknownStop ? 'unknown_stop' : run.outcome;
  const costUsd = knownCostOf(usage) ?? null;
  return { id, range, agent, model, level, rollout, outcome, deepestHop, turns, costUsd, setAside };
}

export function runsOfExperiment(workspace: Workspace, experiment: string): ExperimentRun[] {
  const index = runIndexOf(workspace);
  const place = ({ agent, model, level, range }: ExperimentRun): string => [agent, model, level, range].join('\0');
  return [...index.reported({ experiment }, workspace.onDamage), ...index.setAside({ experiment })]
    .map(listed)
    .sort((a, b) => byText(place(a), place(b)) || a.rollout - b.rollout);
}

export function contentsOf(
  workspace: Workspace,
  name: string,
  { planned, spent }: { planned: Planned; spent: Spending | undefined },
): Contents {
  const { pending = [], cancelled = [] } = planned.get(name) ?? {};
  const runs = runsOfExperiment(workspace, name);
  const kept = runs.filter(({ setAside }) => setAside === null);
  const counts = ENDINGS.map((ending) => [ending, kept.filter(({ outcome }) => outcome === ending).length]);
  const outcomes = Object.fromEntries(counts) as ExperimentSummary['outcomes'];
  const isPaused = workspace.controls.of(name).order === 'pause';
  const stateOf = (): ExperimentSummary['state'] => {
    if (workspace.controls.isRunning(name)) return isPaused ? 'pausing' : 'running';
    if (pending.length === 0 && cancelled.length > 0) return 'cancelled';
    if (pending.length + outcomes.infrastructure === 0) return 'done';
    return isPaused ? 'paused' : 'unfinished';
  };
  const experiment = {
    ...{ name, state: stateOf(), runs: kept.length, outcomes },
    ...{ pending: pending.length, cancelled: cancelled.length, setAside: runs.length - kept.length },
    costUsd: spent && (spent.totalUsd > 0 || spent.unpricedRequests === 0) ? spent.totalUsd : null,
  };
  return { experiment, runs, pending, cancelled };
}

async function readContents(workspace: Workspace, name: string, planned: Planned): Promise<Contents> {
  const [spent] = await spendingOf(workspace, { wanted: name, planned }, workspace.onDamage);
  return contentsOf(workspace, name, { planned, spent });
}

export async function listExperiments({ workspace }: Session): Promise<ExperimentSummary[]> {
  runIndexOf(workspace).expire();
  const unrecorded = unrecordedRuns(workspace, workspace.onDamage);
  const all: ExperimentSummary[] = [];
  for (const name of experimentNames(workspace)) all.push((await readContents(workspace, name, unrecorded)).experiment);
  return all;
}

export async function showExperiment(session: Session, given: unknown): Promise<Contents> {
  const { workspace } = session;
  runIndexOf(workspace).expire();
  const name = experimentIn(session, given, 'showExperiment');
  return readContents(workspace, name, unrecordedRuns(workspace, workspace.onDamage));
}
