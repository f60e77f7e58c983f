import { z } from 'zod';
import type { Agent, AgentContext, AgentStop } from '../domain/agent.js';
import { InputError } from '../domain/errors.js';
import type { Scaffold } from '../domain/extensions.js';
import { parseSettings } from '../input/parse-settings.js';
import type { Clock } from '../model/clock.js';
import type { Model } from '../model/model.js';
import type { ModelSpec } from '../model/model-spec.js';
import { CUSTOM_AGENT, CustomOptions, runCustom } from './custom-scaffold.js';
import { AgentLoop } from './loop/agent-loop.js';
import { PhasedOptions, runPhased } from './scaffolds/phased.js';
import { runPlanner } from './scaffolds/planner.js';
import { PlannerOptions } from './scaffolds/planner-options.js';
import { ReactOptions, runReact } from './scaffolds/react.js';
import type { ScaffoldOptions, ScaffoldRun } from './scaffolds/scaffold.js';
import { type McpServerSpec, McpServerSpecs } from './tools/mcp-server-spec.js';
import { openTools } from './tools/open-tools.js';

/** Each scaffold's options. Parsing fills in the defaults, gives plain JSON, and changes nothing the second time. */
export const AGENT_OPTIONS = {
  idle: z.strictObject({}),
  react: ReactOptions,
  phased: PhasedOptions,
  planner: PlannerOptions,
} as const;

export interface AgentSpec {
  /** A key of `AGENT_OPTIONS`, or `CUSTOM_AGENT`. */
  name: string;
  /** Needed by all but `idle`. */
  model?: Model;
  options?: unknown;
  mcpServers?: readonly McpServerSpec[];
  terminal?: boolean | undefined;
  /** Connects a summariser that the options name. */
  modelNamed?(summariser: string | ModelSpec): Model;
  /** The custom scaffolds that `options` may name. */
  scaffolds?: readonly Scaffold[] | undefined;
  clock?: Clock;
}

function modelDriven(
  spec: AgentSpec,
  { maxOutputBytes }: ScaffoldOptions,
  scaffold: (run: ScaffoldRun, context: AgentContext) => Promise<AgentStop>,
): Agent {
  const { model, clock } = spec;
  if (!model) throw new InputError(`Agent ${spec.name} needs a model`);
  const mcpServers = parseSettings(McpServerSpecs, spec.mcpServers ?? [], 'MCP servers');
  return async (context) => {
    await using tools = await openTools(context, { mcpServers, terminal: spec.terminal, maxOutputBytes });
    // The time budget starts here, once the servers are up.
    const loop = new AgentLoop(context, clock);
    const { task, budgets, reminders } = context;
    return await scaffold({ loop, router: tools.router, model, task, budgets, reminders }, context);
  };
}

function summariserOf({ model, modelNamed }: AgentSpec, named: string | ModelSpec | undefined): Model | undefined {
  if (named === undefined || named === model?.name) return undefined;
  if (!modelNamed) throw new InputError('The summariser is not connected');
  return modelNamed(named);
}

/** Throws an `InputError` for bad settings. The agent keeps nothing between runs, and can serve many at once. */
export function createAgent(spec: AgentSpec): Agent {
  const parse = <T>(schema: z.ZodType<T>): T => parseSettings(schema, spec.options ?? {}, `Options of ${spec.name}`);
  switch (spec.name) {
    case 'idle':
      parse(AGENT_OPTIONS.idle);
      return async ({ signal }) => {
        signal.throwIfAborted();
        return { outcome: 'gave_up', reason: 'The idle agent does nothing.' };
      };
    case 'react': {
      const options = parse(AGENT_OPTIONS.react);
      const summariser = summariserOf(spec, options.compaction?.summariser);
      return modelDriven(spec, options, (run) => runReact(run, options, summariser ?? run.model));
    }
    case 'phased': {
      const options = parse(AGENT_OPTIONS.phased);
      const summariser = summariserOf(spec, options.summariser);
      return modelDriven(spec, options, (run) => runPhased(run, options, summariser ?? run.model));
    }
    case 'planner': {
      const options = parse(AGENT_OPTIONS.planner);
      return modelDriven(spec, options, (run, { subtasks }) =>
        runPlanner(run, { ...options, subtasks: options.subtasks ?? (subtasks && [...subtasks]) }),
      );
    }
    case CUSTOM_AGENT: {
      const options = parse(CustomOptions);
      const scaffold = spec.scaffolds?.find((one) => one.name === options.scaffold && one.version === options.version);
      if (!scaffold)
        throw new InputError(
          `Only a program that passes the scaffold "${options.scaffold}" ${options.version} to the library can run it`,
        );
      return modelDriven(spec, options, (run) => runCustom(run, scaffold, options));
    }
    default:
      throw new InputError(
        `There is no scaffold "${spec.name}". Choose from: ${Object.keys(AGENT_OPTIONS).join(', ')}`,
      );
  }
}
