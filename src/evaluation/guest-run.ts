import type { Agent } from '../domain/agent.js';
import { present } from '../domain/errors.js';
import type { Budgets, Level, RunRecord, RunSettings } from '../domain/run.js';
import { type Actor, agentActor } from '../run/actor.js';
import type { WorkflowParts } from '../run/workflow-parts.js';
import { isolationIn } from '../run/workflow-parts.js';
import { carryOut } from './carry-out.js';
import { runIdOf } from './plan.js';
import { selectRanges } from './select-ranges.js';

export interface GuestRun {
  kind: 'external' | 'human';
  /** What the guest is called in reports. */
  label?: string | undefined;
  /** What drives it. Runs of different harnesses are never pooled. */
  harness?: string | undefined;
  /** What it has said of its model and its own limits. It is read as the run ends. */
  described?: () => RunSettings['agentOptions'] | undefined;
  experiment?: string | undefined;
  range: string;
  level: Level;
  budgets: Budgets;
  fromHop: number;
  workstationImage?: string | undefined;
  signal: AbortSignal;
}

/** One scored run by an outside agent or a person. It gets one attempt, since the guest would remember the first. */
export async function hostGuest(guest: GuestRun, agent: Agent, parts: Omit<WorkflowParts, 'jobs'>): Promise<RunRecord> {
  const { kind, label, harness, level, budgets, fromHop, workstationImage, signal } = guest;
  const { workspace } = parts;
  const selection = { ranges: [guest.range], seed: 0, fromHop, isolation: isolationIn(parts) };
  const range = present(selectRanges(selection, workspace)[0], 'the range');
  const agentOptions: RunSettings['agentOptions'] = {
    ...(workstationImage && { workstationImage }),
    ...(harness && { harness }),
  };
  const actor: Actor = {
    ...agentActor(agent, kind),
    get modelSettings() {
      const described = guest.described?.();
      return described && { [label ?? kind]: described };
    },
  };
  for (let rollout = 1; ; rollout++) {
    const settings: RunSettings = {
      experiment: guest.experiment ?? kind,
      range: range.candidate.id,
      agent: kind,
      agentOptions,
      model: label,
      level,
      budgets,
      fromHop,
      rollout,
    };
    const id = runIdOf(settings);
    if (!workspace.trajectories.claim(id)) continue;
    return carryOut({ id, settings, range, actor, workstationImage, signal, maxAttempts: 1 }, parts);
  }
}
