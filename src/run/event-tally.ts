import type { AgentStop } from '../domain/agent.js';
import { CreditTally } from '../domain/credit-tally.js';
import type { ModelConduct, RunRecord } from '../domain/run.js';
import type { RunEvent } from '../domain/run-event.js';
import { addUsage, NO_USAGE } from '../model/usage.js';
import { finalStopIn } from './final-stop.js';

export type Totals = Pick<RunRecord, 'turns' | 'toolCalls' | 'usage' | 'stopReason' | 'conduct' | 'credits'>;

/** Adds up a run's events as they are written. */
export class EventTally {
  events = 0;
  waitedMs = 0;
  finalStop: AgentStop | undefined;
  #turns = 0;
  #toolCalls = 0;
  #usage = NO_USAGE;
  #stopReason: string | undefined;
  readonly #spent = new CreditTally();
  readonly #conduct = new Map<string, ModelConduct>();

  get totals(): Totals {
    return {
      turns: this.#turns,
      toolCalls: this.#toolCalls,
      usage: this.#usage,
      ...(this.#stopReason !== undefined && { stopReason: this.#stopReason }),
      ...(this.#spent.credits.length > 0 && { credits: [...this.#spent.credits] }),
      ...(this.#conduct.size > 0 && { conduct: [...this.#conduct.values()] }),
    };
  }

  add(event: RunEvent): void {
    this.events++;
    this.#spent.add(event);
    this.#turns = Math.max(this.#turns, event.turn);
    if (event.type === 'tool' && !event.control) this.#toolCalls++;
    if (event.type === 'wait') this.waitedMs += event.durationMs;
    if (event.type !== 'model') return;
    this.finalStop ??= finalStopIn(event);
    this.#usage = addUsage(this.#usage, event.usage);
    this.#stopReason = event.stopReason;
    this.#conduct.set(event.model, conductAfter(event, this.#conduct.get(event.model)));
  }
}

/** A server could give a new name with every reply. */
const MAX_SERVED_NAMES = 20;

function conductAfter(
  { model, servedModel, slip, droppedHistory }: RunEvent & { type: 'model' },
  before: ModelConduct = { model, served: [], replies: 0, slips: {} },
): ModelConduct {
  return {
    ...before,
    served: [...new Set([...before.served, ...(servedModel ? [servedModel] : [])])].slice(0, MAX_SERVED_NAMES),
    replies: before.replies + 1,
    slips: { ...before.slips, ...(slip && { [slip]: (before.slips[slip] ?? 0) + 1 }) },
    ...(droppedHistory && { droppedHistory: (before.droppedHistory ?? 0) + 1 }),
  };
}
