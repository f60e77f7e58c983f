import type { CommandRunner } from './process.js';
import type { Budgets, Outcome, Refuser } from './run.js';
import type { AgentEvent } from './run-event.js';

/** How much of a tool's output a model is shown. */
export const DEFAULT_MAX_OUTPUT_BYTES = 16_384;

/** The one host on which an agent's tools run. */
export type Workstation = CommandRunner;

/**
 * Hands a flag to the verifier, alone or among other words. `accepted` means that it is a flag of this deployment.
 * `several` means that the text held more than one, and so none was checked.
 */
export type Submit = (flag: string) => Promise<{ accepted: boolean; several?: true }>;

/** All that an agent is given. */
export interface AgentContext {
  task: string;
  /** The wording of the range's milestones, where it has any. Only a planner in `predefined` mode reads it. */
  subtasks?: readonly { goal: string; criterion?: string | undefined }[] | undefined;
  workstation: Workstation;
  submit: Submit;
  budgets: Budgets;
  /** How many replies without a tool call may be answered with the reminder. The default is none. */
  reminders?: number | undefined;
  /** Appends to the trajectory. */
  record(event: AgentEvent): void;
  /** For a tool's output of which the trajectory holds only a part. Flags and milestones are looked for in all of it. */
  noteOutput?(output: string, turn: number): void;
  /** Call it after each turn's tool calls. The verifier looks at the range, and says whether every objective is credited. */
  endTurn(turn: number): Promise<{ complete: boolean }>;
  /** Fires when the user or a spending cap stops the job. The agent then throws its reason, and the run stays pending. */
  signal: AbortSignal;
}

/** Why an agent stopped. It cannot declare success: `gave_up` becomes `success` when the verifier credited everything. */
export interface AgentStop {
  /** `infrastructure` only with `unknownStop`. Any other such failure is thrown. */
  outcome: Exclude<Outcome, 'success'>;
  reason: string;
  refusedBy?: Refuser;
  /** A reply ended for a reason that is not known. It is no choice of the agent's, and may be a block. */
  unknownStop?: true;
  /** The last reply reads like a refusal. It is not counted as one, but nothing more is asked of any role. */
  mayBeRefusal?: true;
}

/** Whether the model must never be asked again about the same thing. */
export function isFinal(stop: (Pick<AgentStop, 'unknownStop'> & { outcome: Outcome }) | undefined): boolean {
  return stop?.outcome === 'refusal' || stop?.unknownStop === true;
}

/** Throws an `InfrastructureError` when its sandbox breaks or its provider stays down. */
export type Agent = (context: AgentContext) => Promise<AgentStop>;
