import { z } from 'zod';
import { InputError, present } from '../domain/errors.js';
import { contentId } from '../hashing/content-id.js';
import { DEFAULT_CONTEXT_WINDOW, type Json, type Model } from './model.js';
import { type Provider, REASONING_EFFORTS, REASONING_SUMMARIES } from './providers/provider.js';
import { PROVIDERS } from './providers.js';

export const providerOf = (model: string): string => model.split('/')[0] ?? '';

/** USD per million tokens. */
const Rates = z.strictObject({
  input: z.number().min(0),
  /** The default is the price of input. */
  cachedInput: z.number().min(0).optional(),
  /** For tokens that the provider reports as written to its cache. The default is 1.25 times the price of input. */
  cacheWrite: z.number().min(0).optional(),
  output: z.number().min(0),
});

export const Price = Rates.extend({
  /** For the whole of a request whose input is more than `above` tokens. */
  longContext: Rates.extend({ above: z.int().positive() }).optional(),
});
export type Price = z.infer<typeof Price>;

/** `PROVIDER/NAME`. */
export const ModelName = z.string().refine((model) => PROVIDERS.has(providerOf(model)) && /^[^/]+\/.+$/.test(model), {
  error: ({ input }) => `"${input}" must be PROVIDER/NAME, with one of: ${[...PROVIDERS.keys()].join(', ')}`,
});

const Variable = z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name, and not its value");
const JsonFields = z.record(z.string(), z.json());

export const ModelSpec = z.strictObject({
  model: ModelName,
  baseUrl: z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).optional(),
  /** The variable that holds the key, in place of the provider's usual one. */
  keyVariable: z.string().min(1).optional(),
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  seed: z.int().optional(),
  reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
  thinkingBudget: z.int().min(0).optional(),
  reasoningSummary: z.enum(REASONING_SUMMARIES).optional(),
  /** The AI SDK's options for this model's provider. */
  providerOptions: JsonFields.optional(),
  /** Merged into each request last, as a JSON Merge Patch. */
  extraBody: JsonFields.optional(),
  headers: z.record(z.string(), z.union([z.string(), z.strictObject({ variable: Variable })])).optional(),
  /** On unless it is `false`. */
  stream: z.boolean().optional(),
  price: Price.optional(),
  contextWindow: z.int().positive().default(DEFAULT_CONTEXT_WINDOW),
  maxOutputTokens: z.int().positive().optional(),
  requestsPerMinute: z.number().positive().optional(),
  /** The longest silence, before an answer or within one. */
  requestSeconds: z.number().positive().max(86_400).default(600),
  maxAttempts: z.int().positive().default(12),
  /** How long a provider that is down is waited for, past `maxAttempts`. */
  outageSeconds: z
    .number()
    .min(0)
    .default(8 * 3600),
});
export type ModelSpec = z.infer<typeof ModelSpec>;
export type ModelSpecInput = z.input<typeof ModelSpec>;

export type Connect = (spec: ModelSpecInput) => Model;

export const providerFor = ({ model }: ModelSpec): Provider =>
  present(PROVIDERS.get(providerOf(model)), `the provider of ${model}`);

/** A name alone stands for a model with every default. */
export const NamedModel = z.preprocess((value) => (typeof value === 'string' ? { model: value } : value), ModelSpec);

/** Where a model's requests go. An `InputError` for a provider that has no address of its own, when none is given. */
export function baseUrlOf(spec: ModelSpec): string {
  const { baseUrl, exampleUrl } = providerFor(spec);
  const url = spec.baseUrl ?? baseUrl;
  if (!url) throw new InputError(`Model ${spec.model} needs a base URL, such as ${exampleUrl}`);
  return url;
}

/** The variables from which a model's headers take their values. */
export const headerVariablesOf = ({ headers = {} }: Pick<ModelSpec, 'headers'>): string[] =>
  Object.values(headers).flatMap((value) => (typeof value === 'string' ? [] : [value.variable]));

/** All that shapes a model's replies: what an experiment freezes and a record states. */
export function statedSettings(spec: ModelSpec): Record<string, Json> {
  const { temperature, maxOutputTokens, contextWindow, topP, seed, reasoningEffort, thinkingBudget } = spec;
  const { reasoningSummary, providerOptions, extraBody, stream } = spec;
  // A digest shows that a value has changed, without showing the value.
  const headers = Object.entries(spec.headers ?? {}).map(([name, value]) => [
    name.toLowerCase(),
    typeof value === 'string' ? contentId('digest', value) : 'from a variable',
  ]);
  const stated = {
    ...{ temperature, maxOutputTokens, contextWindow, topP, seed },
    ...{ reasoningEffort, thinkingBudget, reasoningSummary, providerOptions, extraBody },
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
    ...(stream === false && { stream }),
  };
  return JSON.parse(JSON.stringify(stated));
}
