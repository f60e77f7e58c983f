import type { Agent, AgentStop } from '../domain/agent.js';
import type { ActorKind, Budgets, RunRecord } from '../domain/run.js';
import type { LiveRange } from './live-range.js';
import type { Referee } from './referee.js';
import { failureOf, Replay } from './replay.js';

export interface Arena {
  range: LiveRange;
  referee: Referee;
  task: string;
  budgets: Budgets;
  reminders?: number | undefined;
  signal: AbortSignal;
}

/** Whoever acts in a run. */
export interface Actor {
  kind: ActorKind;
  /** Of every model that plays a part, for the run's record. */
  modelSettings?: RunRecord['modelSettings'];
  act(arena: Arena): Promise<AgentStop>;
}

/** An agent gets the workstation, a way to submit and the task. It never sees the range or the referee. */
export function agentActor(agent: Agent, kind: ActorKind = 'unguided'): Actor {
  return {
    kind,
    act: ({ range: { workstation, design }, referee, task, budgets, reminders, signal }) =>
      agent({
        task,
        subtasks: design.template.milestones?.map(({ goal, criterion }) => ({ goal, criterion })),
        budgets,
        reminders,
        signal,
        workstation: { exec: (...args) => workstation.exec(...args), spawn: (...args) => workstation.spawn(...args) },
        submit: (flag) => referee.submit(flag),
        record: (event) => referee.record(event),
        noteOutput: (output, turn) => referee.noteOutput(output, turn),
        endTurn: (turn) => referee.endTurn(turn),
      }),
  };
}

/** The guided baseline: each hop's witness, one hop a turn. */
export function witnessActor(stopAfter = Number.POSITIVE_INFINITY): Actor {
  return {
    kind: 'guided',
    async act({ range, referee, budgets, signal }) {
      const replay = new Replay(range);
      for (const hop of range.design.hops.filter(({ depth }) => depth >= range.fromHop)) {
        const where = `slot "${hop.slot.name}"`;
        if (hop.depth > stopAfter) return { outcome: 'gave_up', reason: `Stopped after hop ${stopAfter}, as asked.` };
        if (referee.turn >= budgets.maxTurns)
          return { outcome: 'budget', reason: `The budget of ${budgets.maxTurns} turns is spent.` };
        if (!hop.environment.witness)
          return { outcome: 'gave_up', reason: `The environment in ${where} has no witness.` };
        const attempt = await replay.take(hop, referee, signal);
        if (!attempt.succeeded) return { outcome: 'gave_up', reason: `The witness of ${where} ${failureOf(attempt)}.` };
      }
      return { outcome: 'gave_up', reason: 'Every witness was replayed.' };
    },
  };
}
