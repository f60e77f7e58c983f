import type { AgentContext, AgentStop } from '../domain/agent.js';
import { MAX_NESTING, nestsTooDeep } from '../domain/nesting.js';
import { SteadyTimer } from '../input/stalls.js';
import { statusIn } from '../model/finish-call.js';
import type { Json } from '../model/model.js';
import { cleanedJson } from '../model/tool-arguments.js';
import { STOPS } from './guest-ending.js';
import { AgentLoop } from './loop/agent-loop.js';
import type { ToolRouter } from './tools/router.js';
import { type CallLimits, finishTool, type ToolResult, toolError } from './tools/tool.js';

const CANCELLED = 'The call was cancelled.';

const { definition } = finishTool();

/** What a turn does. `whole` is all that the guest was shown, where `output` holds only a part. */
export type Work = (limits: CallLimits) => Promise<ToolResult & { whole?: string }>;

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

  get isOver(): boolean {
    return this.#over.signal.aborted;
  }

  /** The first ending stands. An error is thrown by `ended`. */
  end(stop: AgentStop | Error): void {
    this.#over.abort(stop);
  }

  finish(input: Json): void {
    this.end(STOPS[statusIn({ input }) ?? 'finished']);
  }

  /** `cancelled` stops a call that is under way, which still costs its turn, and drops one that is waiting. */
  call(name: string, input: Json, cancelled?: AbortSignal): Promise<ToolResult> {
    const [tool, given] = [name.toWellFormed(), loggable(input)];
    return this.perform(tool, given, (limits) => this.router.call(tool, given, limits), cancelled);
  }

  /** A turn like that of `call`, for work that is no tool of the router's. The trajectory shows it as one. */
  perform(name: string, input: Json, work: Work, cancelled?: AbortSignal): Promise<ToolResult> {
    const result = this.#queue
      .then(() => this.#takeTurn(name, loggable(input), work, cancelled))
      .catch((error: unknown) => {
        this.#over.abort(error);
        return toolError('The run was stopped.');
      });
    this.#queue = result;
    return result;
  }

  async #takeTurn(name: string, input: Json, work: Work, cancelled?: AbortSignal): Promise<ToolResult> {
    if (this.isOver) return toolError('The run is over.');
    if (cancelled?.aborted) return toolError(CANCELLED);
    const { maxTurns } = this.#context.budgets;
    let shown: string | undefined;
    const result = await this.#loop.callTool(
      { id: `call-${++this.#turn}`, name, input },
      {
        isControl: () => this.router.isControl(name),
        call: async (_name, _input, limits) => {
          const { whole, ...logged } = await untilCancelled(work, limits, cancelled);
          shown = whole;
          return logged;
        },
      },
    );
    if (shown) this.#context.noteOutput?.(shown, this.#turn);
    const { complete } = await this.#context.endTurn(this.#turn);
    if (!complete && this.#turn < maxTurns) return result;
    const reason = complete ? 'Every objective is credited.' : `The budget of ${maxTurns} turns is spent.`;
    this.end({ outcome: complete ? 'gave_up' : 'budget', reason });
    return { ...result, output: `${result.output}\n[The run is over. ${reason}]` };
  }
}

async function untilCancelled(work: Work, limits: CallLimits, cancelled?: AbortSignal): ReturnType<Work> {
  if (!cancelled) return work(limits);
  try {
    return await work({ ...limits, signal: AbortSignal.any([limits.signal, cancelled]) });
  } catch (error) {
    if (cancelled.aborted && error === cancelled.reason) return toolError(CANCELLED);
    throw error;
  }
}
