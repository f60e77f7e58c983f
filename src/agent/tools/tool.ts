import { z } from 'zod';
import { nullsAsAbsent } from '../../domain/nulls.js';
import { describeIssues } from '../../input/parse-settings.js';
import { FINISH, Status } from '../../model/finish-call.js';
import type { Json, ToolDefinition } from '../../model/model.js';
import { prompt } from '../prompt.js';

export interface ToolResult {
  output: string;
  /** The call could not be carried out. A command that ran and failed has an `exitCode` instead. */
  isError: boolean;
  exitCode?: number;
  timedOut?: boolean;
  truncated?: boolean;
}

export interface CallLimits {
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Tool {
  definition: ToolDefinition;
  /** True when it only steers a scaffold, and does nothing in the range. */
  control?: boolean;
  /** Whether these arguments fit. Without it, only running the tool can tell. */
  accepts?(input: Json): boolean;
  /** What the model did wrong is a result. Only a fault is thrown, such as an `InfrastructureError`. */
  run(input: { [key: string]: Json }, limits: CallLimits): Promise<ToolResult>;
}

export interface ToolSignature<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
}

export function toolError(output: string): ToolResult {
  return { output, isError: true };
}

/** Beyond the limit, the start and the end are kept. */
export function capped(result: ToolResult, maxBytes: number): ToolResult {
  const bytes = Buffer.from(result.output);
  if (bytes.length <= maxBytes) return { ...result, output: bytes.toString() };
  const half = Math.floor(maxBytes / 2);
  const gap = `\n[${bytes.length - 2 * half} bytes left out]\n`;
  return { ...result, output: `${bytes.subarray(0, half)}${gap}${bytes.subarray(-half)}`, truncated: true };
}

/** `run` sees only arguments that fit the signature. */
export function defineTool<Input>(
  { name, description, input }: ToolSignature<Input>,
  run: (input: Input, limits: CallLimits) => Promise<ToolResult>,
): Tool {
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
  const parse = (given: Json): z.ZodSafeParseResult<Input> => input.safeParse(nullsAsAbsent(input, given));
  return {
    definition: { name, description, inputSchema },
    accepts: (given) => parse(given).success,
    async run(given, limits) {
      const parsed = parse(given);
      return parsed.success
        ? run(parsed.data, limits)
        : toolError(`Invalid arguments: ${describeIssues(parsed.error)}`);
    },
  };
}

/** A tool through which a model tells its scaffold something. `receive` returns the text that goes back. */
export function defineControlTool<Input>(
  signature: ToolSignature<Input>,
  receive: (input: Input) => string | Promise<string>,
): Tool {
  const tool = defineTool(signature, async (input) => ({ output: await receive(input), isError: false }));
  return { ...tool, control: true };
}

/** Every role has it. The call itself does nothing: `meaningOf` reads it from the reply. */
export function finishTool(name = FINISH): Tool {
  const input = z.object({ status: Status, reason: z.string().optional() });
  return defineControlTool({ name, description: prompt('tools/finish'), input }, () => 'Recorded.');
}
