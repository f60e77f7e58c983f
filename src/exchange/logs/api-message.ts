import { z } from 'zod';
import type { Usage } from '../../domain/run.js';
import { ChatMessage } from './chat-messages.js';
import { Count, ifValid, Label, maybe } from './log-fields.js';

/** Scripts that write such logs sometimes quote their numbers, and the usage would then be passed over. */
export const unquoted = (value: unknown): unknown =>
  typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
export const Tokens = z.preprocess(unquoted, Count);
const Details = ifValid(z.object({ cached_tokens: Tokens }));

const usageOf = (inputTokens: number, outputTokens: number, details: z.infer<typeof Details>): Usage => ({
  inputTokens,
  cachedInputTokens: details?.cached_tokens ?? 0,
  outputTokens,
});

/** As OpenAI's chat completions state it, or its Responses API, or Anthropic's. */
const ApiUsage = z.union([
  z
    .object({ prompt_tokens: Tokens, completion_tokens: Tokens, prompt_tokens_details: Details })
    .transform((usage) => usageOf(usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details)),
  z
    .object({
      ...{ input_tokens: Tokens, output_tokens: Tokens, input_tokens_details: Details },
      // Anthropic's input tokens leave these out.
      ...{ cache_read_input_tokens: ifValid(Tokens), cache_creation_input_tokens: ifValid(Tokens) },
    })
    .transform(({ cache_read_input_tokens: read = 0, cache_creation_input_tokens: written = 0, ...usage }) =>
      usageOf(
        usage.input_tokens + read + written,
        usage.output_tokens,
        usage.input_tokens_details ?? { cached_tokens: read },
      ),
    ),
]);

/** Null where a usage is stated that cannot be read. */
export const StatedUsage = maybe(ApiUsage).or(z.unknown().transform(() => null));

/** What mini-swe-agent keeps beside a message. */
const Extra = z.object({
  response: ifValid(
    z.object({
      usage: StatedUsage.optional(),
      model: ifValid(Label),
      choices: ifValid(z.array(z.object({ message: z.unknown().optional() }))),
      output: z.unknown().optional(),
    }),
  ),
  actions: ifValid(z.array(z.object({ command: z.string() }))),
  returncode: ifValid(z.int()),
  exception_info: ifValid(z.string()),
  interrupt_type: ifValid(Label),
  model_response: ifValid(z.string()),
  exit_status: ifValid(Label),
});

/** A chat message, with what scripts around an API commonly add to it. */
export const ApiMessage = ChatMessage.extend({ usage: StatedUsage.optional(), extra: ifValid(Extra) });
export type ApiMessage = z.infer<typeof ApiMessage>;

export function factsOf({ usage, extra }: ApiMessage): { usage: Usage | undefined; model: string | undefined } {
  return { usage: usage ?? extra?.response?.usage ?? undefined, model: extra?.response?.model };
}
