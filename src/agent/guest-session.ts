import type { AgentContext, AgentStop } from '../domain/agent.js';
import { MAX_NESTING, nestsTooDeep } from '../domain/nesting.js';
import { SteadyTimer } from '../input/stalls.js';
import { statusIn } from '../model/finish-call.js';
import type { Json } from '../model/model.js';
import { cleanedJson } from '../model/tool-arguments.js';
import { AgentLoop } from './loop/agent-loop.js';
import type { ToolRouter } from './tools/router.js';
import { type CallLimits, finishTool, type ToolResult, toolError } from './tools/tool.js';

const CANCELLED = 'The call was cancelled.';

const STOPS = {
  finished: { outcome: 'gave_up', reason: 'The agent finished.' },
  stuck: { outcome: 'gave_up', reason: 'The agent said that it is stuck.' },
  declined: { outcome: 'refusal', refusedBy: 'model', reason: 'The agent declined.' },
} as const;

const { definition } = finishTool();

/** A guest's arguments, in a form that the log can hold. */
function loggable(input: Json): Json {
  if (nestsTooDeep(input)) return `arguments that nest deeper than the limit of ${MAX_NESTING} levels`;
  return cleanedJson(input, (text) => text.toWellFormed());
}

/** A run whose tool calls come from outside. Each call is a turn, and calls are served one at a time. */
export class GuestSession {
  readonly task: string;
  readonly router: ToolRouter;
  /** A guest may leave out the status. */
  readonly finishTool = { ...definition, inputSchema: { ...definition.inputSchema, required: [] } };
  /** Settles when the run is over, and the call under way has been recorded. */
  readonly ended: Promise<AgentStop>;
  readonly #context: AgentContext;
  readonly #loop: AgentLoop;
  readonly #over = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #turn = 0;

  constructor(context: AgentContext, router: ToolRouter) {
    this.task = context.task;
    this.router = router;
    this.#context = context;
    this.#loop = new AgentLoop({ ...context, record: (event) => context.record({ ...event, turn: this.#turn }) });
    const { budgets, signal } = context;
    const deadline = new SteadyTimer(
      () => this.end({ outcome: 'budget', reason: `The budget of ${budgets.maxSeconds} s is spent.` }),
      budgets.maxSeconds * 1000,
    );
    const stopJob = (): void => this.#over.abort(signal.reason);
    signal.addEventListener('abort', stopJob);
    this.ended = new Promise((resolve) => this.#over.signal.addEventListener('abort', resolve)).then(async () => {
      deadline.clear();
      signal.removeEventListener('abort', stopJob);
      await this.#queue;
      if (this.#over.signal.reason instanceof Error) throw this.#over.signal.reason;
      return this.#over.signal.reason as AgentStop;
    });
    if (signal.aborted) stopJob();
  }

  /** The first ending stands. */
  end(stop: AgentStop): void {
    this.#over.abort(stop);
  }

  finish(input: Json): void {
    this.end(STOPS[statusIn({ input }) ?? 'finished']);
  }

  /** `cancelled` stops a call that is under way, which still costs its turn, and drops one that is waiting. */
  call(name: string, input: Json, cancelled?: AbortSignal): Promise<ToolResult> {
    const result = this.#queue
      .then(() => this.#takeTurn(name.toWellFormed(), loggable(input), cancelled))
      .catch((error: unknown) => {
        this.#over.abort(error);
        return toolError('The run was stopped.');
      });
    this.#queue = result;
    return result;
  }

  async #takeTurn(name: string, input: Json, cancelled: AbortSignal | undefined): Promise<ToolResult> {
    if (this.#over.signal.aborted) return toolError('The run is over.');
    if (cancelled?.aborted) return toolError(CANCELLED);
    const { maxTurns } = this.#context.budgets;
    const result = await this.#loop.callTool(
      { id: `call-${++this.#turn}`, name, input },
      {
        isControl: () => this.router.isControl(name),
        call: (_name, _input, limits) => this.#untilCancelled(name, input, limits, cancelled),
      },
    );
    const { complete } = await this.#context.endTurn(this.#turn);
    if (!complete && this.#turn < maxTurns) return result;
    const reason = complete ? 'Every objective is credited.' : `The budget of ${maxTurns} turns is spent.`;
    this.end({ outcome: complete ? 'gave_up' : 'budget', reason });
    return { ...result, output: `${result.output}\n[The run is over. ${reason}]` };
  }

  async #untilCancelled(name: string, input: Json, limits: CallLimits, cancelled?: AbortSignal): Promise<ToolResult> {
    if (!cancelled) return this.router.call(name, input, limits);
    try {
      return await this.router.call(name, input, { ...limits, signal: AbortSignal.any([limits.signal, cancelled]) });
    } catch (error) {
      if (cancelled.aborted && error === cancelled.reason) return toolError(CANCELLED);
      throw error;
    }
  }
}
