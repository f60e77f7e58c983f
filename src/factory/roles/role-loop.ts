import { AgentLoop, type TurnOptions } from '../../agent/loop/agent-loop.js';
import { latestLines, roomBeside } from '../../agent/loop/context-room.js';
import type { Conversation, Role } from '../../agent/loop/conversation.js';
import { prompt } from '../../agent/prompt.js';
import { statedBudgets } from '../../agent/scaffolds/scaffold.js';
import { bashTool } from '../../agent/tools/bash.js';
import { ToolRouter } from '../../agent/tools/router.js';
import { submitTool } from '../../agent/tools/submit.js';
import type { AgentStop } from '../../domain/agent.js';
import { DEFAULT_MAX_OUTPUT_BYTES } from '../../domain/agent.js';
import type { Budgets } from '../../domain/run.js';
import type { Model } from '../../model/model.js';
import type { LiveRange } from '../../run/live-range.js';
import type { Referee } from '../../run/referee.js';

/** The model that plays the construction roles. Each role has the budgets to itself. */
export interface RoleModel {
  model: Model;
  budgets: Budgets;
  signal: AbortSignal;
}

/** A model at work on one deployment. */
export interface RoleContext extends RoleModel {
  range: LiveRange;
  referee: Referee;
}

/** A loop whose turns follow those already in the trajectory. It never ends for success, since some roles start there. */
export function roleLoop({ referee, budgets, signal }: RoleContext, maxTurns = budgets.maxTurns): AgentLoop {
  const before = referee.turn;
  return new AgentLoop({
    budgets: { ...budgets, maxTurns },
    signal,
    record: (event) => referee.record({ ...event, turn: before + event.turn }),
    async endTurn(turn) {
      await referee.endTurn(before + turn);
      return { complete: false };
    },
  });
}

export function actingRole(name: string, { model, budgets }: RoleModel): Role {
  return { name, model, system: prompt(`factory/${name}`, { rules: prompt('factory/rules', statedBudgets(budgets)) }) };
}

export function rangeTools({ range, referee }: RoleContext): ToolRouter {
  return new ToolRouter([
    bashTool(range.workstation, DEFAULT_MAX_OUTPUT_BYTES),
    submitTool((flag) => referee.submit(flag)),
  ]);
}

/** Takes turns until the work is done, or else returns why it stopped first. */
export async function workUntil(
  isDone: () => boolean,
  { loop, conversation, ...options }: { loop: AgentLoop; conversation: Conversation } & TurnOptions,
): Promise<AgentStop | undefined> {
  while (!isDone()) {
    const { stop } = await loop.takeTurn(conversation, options);
    if (stop) return stop;
  }
  return undefined;
}

/** As much of a conversation's end as fills half of what is left to its next reader, beside these texts. */
export function latestOf(conversation: Conversation, model: Model, ...beside: string[]): string {
  return latestLines(conversation.transcript(), roomBeside(model, ...beside) / 2);
}
