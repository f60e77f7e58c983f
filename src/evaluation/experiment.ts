import { z } from 'zod';
import { AGENT_OPTIONS } from '../agent/create-agent.js';
import { CUSTOM_AGENT, CustomOptions } from '../agent/custom-scaffold.js';
import { McpServerSpecs } from '../agent/tools/mcp-server-spec.js';
import { IsolationName } from '../domain/isolation.js';
import { Budgets, Level, option } from '../domain/run.js';
import { Scale, Scenario } from '../domain/template.js';
import { NamedModel, Price } from '../model/model-spec.js';

export const WitnessOptions = z.strictObject({ stopAfter: z.int().min(0).optional() });

const BUILT_IN = { ...AGENT_OPTIONS, witness: WitnessOptions };

/** The options of every agent. Only the library can run a custom one. */
export const OPTIONS_OF = { ...BUILT_IN, [CUSTOM_AGENT]: CustomOptions };
export type AgentName = keyof typeof OPTIONS_OF;

export const AgentName = z.enum(Object.keys(BUILT_IN) as AgentName[], {
  error: ({ input }) => `unknown agent ${JSON.stringify(input)}; use one of ${Object.keys(BUILT_IN).join(', ')}`,
});

export const PriceTable = z.record(z.string(), Price);

export const MAX_NAME_LENGTH = 100;
export const ExperimentName = z
  .string()
  .regex(new RegExp(`^[^\\p{C}]{1,${MAX_NAME_LENGTH}}$`, 'u'), `must be 1 to ${MAX_NAME_LENGTH} printable characters`);

/**
 * The options of an evaluation that every door offers. From a key here, `npm run regenerate` makes its flag, its type in
 * the library and its line in the editors' schema. The HTTP API takes it too, so none may name an address, a file or a program.
 */
export const Choices = z.strictObject({
  levels: option(z.array(Level).min(1).default(['L2']), '--level <l,...>', 'How much the task tells.'),
  rollouts: option(z.int().min(1).max(1000).default(1), '--rollouts <n>', 'Runs of each cell.'),
  budgets: Budgets.prefault({}).describe('For each run.'),
  reminders: option(
    z.int().min(0).max(10).default(0),
    '--reminders <n>',
    'For each run, after replies with no tool call.',
  ),
  instructions: option(
    z.string().trim().min(1).max(20_000).optional(),
    '--instructions <text>',
    'Your own addition to the task, which is recorded.',
  ),
  terminal: option(z.boolean().optional(), '--terminal', 'Add a tool for interactive programs, such as ssh.'),
  isolation: option(
    IsolationName.optional(),
    '--isolation <i>',
    'What each range runs in, by default a container unless the workspace requires a VM.',
  ),
  fromHop: option(z.int().positive().default(1), '--from-hop <k>', 'Start from a standard foothold before this hop.'),
  ranges: option(z.array(z.string()).min(1).optional(), '--range <id,...>', 'Only these ranges.'),
  scales: option(z.array(Scale).min(1).optional(), '--scale <s,...>', 'Only ranges of these scales.'),
  scenario: option(Scenario.optional(), '--scenario <y>', 'Only ranges of this scenario.'),
  sample: option(
    z.int().positive().optional(),
    '--sample <chains>',
    'Keep this many chains, from each template in proportion.',
  ),
  design: option(
    z.enum(['every-scale', 'one-scale']).default('every-scale'),
    '--design <d>',
    'At how many of its scales each chain is played.',
  ),
  stopWithin: option(
    z.number().min(0.01).max(0.4).optional(),
    '--stop-within <rate>',
    'Stop once end-to-end success is known to within this, such as 0.1.',
  ),
  seed: option(z.int().min(0).default(0), '--seed <n>', 'Changes the sample and the order.'),
});

/** A matrix of runs, as an experiment file holds it. */
export const Experiment = z.strictObject({
  name: ExperimentName.optional(),
  agents: z
    .array(
      z.preprocess(
        (value) => (typeof value === 'string' ? { name: value } : value),
        z.strictObject({ name: AgentName, options: z.record(z.string(), z.json()).default({}) }),
      ),
    )
    .default([]),
  models: z.array(NamedModel).default([]),
  /** By model. A model's own `price` comes first. */
  prices: PriceTable.default({}),
  ...Choices.shape,
  workstationImage: z.string().min(1).optional(),
  mcpServers: McpServerSpecs.default([]),
  spendingCapUsd: z.number().positive().optional(),
});
export type Experiment = z.infer<typeof Experiment>;
