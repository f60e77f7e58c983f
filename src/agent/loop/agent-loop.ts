import { type AgentContext, type AgentStop, isFinal } from '../../domain/agent.js';
import type { SlipKind, Usage } from '../../domain/run.js';
import type { AgentEvent } from '../../domain/run-event.js';
import { type Clock, systemClock } from '../../model/clock.js';
import { DEFAULT_CONTEXT_WINDOW, type ModelReply, type ToolCall } from '../../model/model.js';
import { addUsage, NO_USAGE } from '../../model/usage.js';
import { prompt } from '../prompt.js';
import type { ToolRouter } from '../tools/router.js';
import { type ToolResult, toolError } from '../tools/tool.js';
import { BudgetMeter } from './budget-meter.js';
import { Conversation, type Role } from './conversation.js';
import { type Meaning, meaningOf, wholeCalls } from './outcomes.js';
import { overflowOf, stopAtOnce, stopByChoice } from './stops.js';

export type LoopContext = Pick<AgentContext, 'budgets' | 'reminders' | 'record' | 'endTurn' | 'signal'>;

type WithoutTurn<Event> = Event extends unknown ? Omit<Event, 'turn'> : never;

export interface Cost {
  usage: Usage;
  durationMs: number;
}

export interface Turn {
  /** Absent when the model was not called: a budget was spent, or its window was full. */
  reply?: ModelReply;
  /** Present when the run is over. */
  stop?: AgentStop | undefined;
}

export interface TurnOptions {
  /** Takes a reply that has no tool call, and is no refusal, as an answer. Returns false when it holds none. */
  acceptProse?(text: string): Promise<boolean>;
  /** Is told when the role has finished or is stuck. With true, that ends only the role's part, and not the run. */
  acceptFinish?(): boolean;
  /** Another's words that the role was given to read, and may quote. */
  record?: string;
}

/** The verifier turns this into `success`. */
const COMPLETE: AgentStop = { outcome: 'gave_up', reason: 'Every objective is credited.' };

/** Stalls are never charged. They are logged once they add up to this. */
const NOTABLE_STALL_MS = 1000;

/** The turns of one run, in whatever roles. It keeps the budgets and writes the log; a scaffold only chooses who is next. */
export class AgentLoop {
  readonly #context: LoopContext;
  readonly #clock: Clock;
  readonly #budget: BudgetMeter;
  readonly #meters = new Set<{ usage: Usage }>();
  #remindersLeft: number;
  #stalledMs: number;
  #turn = 0;

  constructor(context: LoopContext, clock: Clock = systemClock) {
    this.#context = context;
    this.#clock = clock;
    this.#budget = new BudgetMeter(context.budgets, clock);
    this.#remindersLeft = context.reminders ?? 0;
    this.#stalledMs = clock.stalledMs?.() ?? 0;
  }

  get turn(): number {
    return this.#turn;
  }

  record(event: WithoutTurn<AgentEvent>): void {
    const durationMs = (this.#clock.stalledMs?.() ?? 0) - this.#stalledMs;
    // Nothing may come between a model's reply and its record, since it may be a refusal.
    this.#context.record({ ...event, turn: this.#turn });
    if (durationMs < NOTABLE_STALL_MS) return;
    this.#stalledMs += durationMs;
    this.#context.record({ type: 'wait', reason: 'the machine stalled', durationMs, turn: this.#turn });
  }

  /** Every role is offered `finish` beside its own tools. */
  open(role: Role, tools: ToolRouter, request: string): Conversation {
    const conversation = new Conversation(role, tools.withFinish());
    role.model.checkTools?.(conversation.tools.definitions);
    this.record({ type: 'prompt', role: role.name, kind: 'system', text: role.system });
    this.tell(conversation, request);
    return conversation;
  }

  /** Adds a user message. It must never follow a stop. */
  tell(conversation: Conversation, text: string): void {
    this.record({ type: 'prompt', role: conversation.role.name, kind: 'user', text });
    conversation.append({ role: 'user', text });
  }

  /** The tokens and the charged time that `work` took. */
  async measure<T>(work: () => Promise<T>): Promise<[T, Cost]> {
    const meter = { usage: NO_USAGE };
    const before = this.#budget.activeMs;
    this.#meters.add(meter);
    try {
      const result = await work();
      return [result, { usage: meter.usage, durationMs: this.#budget.activeMs - before }];
    } finally {
      this.#meters.delete(meter);
    }
  }

  spentBudget(): AgentStop | undefined {
    return this.#budget.spentAfter(this.#turn);
  }

  /** Calls the model once, runs its tool calls in order, and lets the verifier look. */
  async takeTurn(conversation: Conversation, options: TurnOptions = {}): Promise<Turn> {
    const { role } = conversation;
    this.#context.signal.throwIfAborted();
    const spent = this.spentBudget();
    if (spent) return { stop: spent };
    // The default window is a guess, and many models hold more. Their providers say when they are full.
    const { contextWindow } = role.model;
    if (contextWindow !== DEFAULT_CONTEXT_WINDOW && conversation.leastTokens >= contextWindow)
      return { stop: overflowOf(role.name) };
    if (!role.auxiliary) this.#turn++;

    const { reply, meaning } = await this.#generate(conversation, options);
    const stop = stopAtOnce(meaning, reply, role.name) ?? (await this.#act(reply, meaning, conversation, options));
    // A refusal changes nothing in the range, and a look that failed now would have the run tried again.
    if (isFinal(stop) || stop?.mayBeRefusal) return { reply, stop };
    const complete = !role.auxiliary && (await this.#context.endTurn(this.#turn)).complete;
    return { reply, stop: complete ? COMPLETE : stop };
  }

  /** Runs and records one call, as part of the current turn. */
  async callTool({ id, name, input }: ToolCall, router: Pick<ToolRouter, 'call' | 'isControl'>): Promise<ToolResult> {
    const { signal, budgets } = this.#context;
    signal.throwIfAborted();
    const startedAt = this.#clock.now();
    const timeoutMs = Math.max(1, Math.ceil(Math.min(budgets.commandSeconds * 1000, this.#budget.remainingMs)));
    const result = this.#budget.isOverdrawn
      ? toolError(prompt('not-run'))
      : await router.call(name, input, { timeoutMs, signal });
    const control = router.isControl(name) ? { control: true } : {};
    const durationMs = this.#clock.now() - startedAt;
    this.record({ type: 'tool', callId: id, name, input, ...result, ...control, durationMs });
    signal.throwIfAborted();
    return result;
  }

  /** The time budget does not cut a request short, or a provider that hangs would count against the agent. */
  async #generate(conversation: Conversation, options: TurnOptions): Promise<{ reply: ModelReply; meaning: Meaning }> {
    const { role, tools } = conversation;
    const before = this.#budget.activeMs;
    const reply = await role.model.generate({
      system: role.system,
      messages: conversation.messages,
      tools: tools.definitions,
      signal: this.#context.signal,
      onWait: (wait) => {
        this.#budget.noteWait(wait.durationMs);
        this.record({ type: 'wait', ...wait });
      },
    });
    const { text, reasoning, toolCalls, usage, stopReason, servedModel, droppedHistory, native } = reply;
    const { finishName } = tools;
    const rangeTools = tools.definitions.map(({ name }) => name).filter((name) => !tools.isControl(name));
    const setting = { rangeTools, finishName, record: options.record };
    const meaning = meaningOf(reply, { ...setting, kindOf: (call) => tools.kindOf(call) });
    this.record({
      ...{ type: 'model', role: role.name, model: role.model.name, text, reasoning, toolCalls, usage },
      ...{ finishReason: reply.finish, stopReason, servedModel, droppedHistory },
      ...(meaning.kind === 'slip' && { slip: meaning.slip }),
      ...(meaning.kind === 'refusal' && { refusedBy: meaning.by }),
      durationMs: this.#budget.activeMs - before,
    });
    this.#budget.charge(reply.guessedUsage ?? usage);
    for (const meter of this.#meters) meter.usage = addUsage(meter.usage, usage);
    // Many chat templates refuse a history in which the model's side is missing between two messages to it.
    const isBlank = text.trim() === '' && toolCalls.length === 0;
    const said = isBlank ? { text: prompt('slips/blank') } : { text, native };
    conversation.append({ role: 'assistant', ...said, toolCalls, usage }, usage);
    return { reply, meaning };
  }

  async #act(
    reply: ModelReply,
    meaning: Meaning,
    conversation: Conversation,
    { acceptProse, acceptFinish }: TurnOptions,
  ): Promise<AgentStop | undefined> {
    await this.#runCalls(reply, conversation, meaning.kind === 'slip' ? meaning.slip : undefined);
    const { kind } = meaning;
    if (kind === 'finished' || kind === 'stuck')
      return acceptFinish?.() ? undefined : stopByChoice(kind, reply, conversation.role.name);
    if (kind !== 'prose' || (await acceptProse?.(reply.text))) return undefined;

    const stop = stopByChoice(kind, reply, conversation.role.name);
    if (this.#remindersLeft === 0 || stop.mayBeRefusal || stop.outcome !== 'gave_up' || this.spentBudget()) return stop;
    this.#remindersLeft--;
    this.tell(conversation, prompt('reminder'));
    return undefined;
  }

  /** A slip goes back as the error of its call, or as a message where there is no call to answer. */
  async #runCalls(reply: ModelReply, conversation: Conversation, slip: SlipKind | undefined): Promise<void> {
    const { tools } = conversation;
    const whole = wholeCalls(reply);
    const cut = {
      isControl: (name: string) => tools.isControl(name),
      call: async () => toolError(prompt(`slips/${slip}`)),
    };
    for (const call of reply.toolCalls) {
      const { output, isError } = await this.callTool(call, whole.includes(call) ? tools : cut);
      conversation.append({ role: 'tool', callId: call.id, name: call.name, output, isError });
    }
    if (slip && reply.toolCalls.length === 0) this.tell(conversation, prompt(`slips/${slip}`));
  }
}
