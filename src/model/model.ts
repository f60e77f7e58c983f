import type { z } from 'zod';
import { InfrastructureError } from '../domain/errors.js';
import type { Refuser, Usage } from '../domain/run.js';
import type { Spent } from '../domain/spending.js';

export type Json = z.infer<z.ZodJSONSchema>;

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema for an object. */
  inputSchema: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Arguments that are not JSON are kept as the string that the model wrote. */
  input: Json;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  toolCalls: ToolCall[];
  /** The reply in the form that its `Model` needs back, with signed reasoning. Nothing else reads it. */
  native?: unknown;
  /** What the server counted for this reply. The next count is held against it, to see whether history was dropped. */
  usage?: Usage;
}

export type Message =
  | { role: 'user'; text: string }
  | AssistantMessage
  | { role: 'tool'; callId: string; name: string; output: string; isError: boolean };

export interface Wait {
  reason: string;
  durationMs: number;
}

export interface ModelRequest {
  system: string;
  /** The caller's own array, which grows after the call. Its messages never change. */
  messages: readonly Message[];
  tools: readonly ToolDefinition[];
  signal: AbortSignal;
  /** Reports time lost to the provider, once it has passed: failed requests, backoff and rate limits. */
  onWait(wait: Wait): void;
  /** Told what each request took, a failed one too, before anything else is done with its answer. */
  onSpent?(spent: Spent): void | Promise<void>;
  /** A later command can ask it at no loss, so a model that has never replied is soon given up. */
  canBeAskedLater?: boolean;
}

export type Finish =
  | 'stop'
  | 'tool-calls'
  /** The output limit cut it off. A reply that was cut off by a full window is `context-overflow`. */
  | 'length'
  /** The server could not parse the model's call, and withheld it. */
  | 'malformed-call'
  /** The text holds a call that the server left there, or the server announced a call and gave none. */
  | 'unparsed-call'
  /** The server stopped a model that repeated itself. */
  | 'repetition'
  | 'refusal'
  | 'context-overflow'
  /** The provider gave a stop reason that is not known. */
  | 'unknown';

export interface ModelReply extends Omit<AssistantMessage, 'role'> {
  reasoning?: string;
  /** When the provider turned the request down, `text` is its explanation. */
  finish: Finish;
  /** With `refusal`. */
  refusedBy?: Refuser;
  /** The provider's own word for why it ended, or an error's status and code. */
  stopReason?: string;
  /** What the user can change, for a run's reason. They are our words, and quote nobody. */
  hint?: string;
  /** The name or version that the server gave. */
  servedModel?: string;
  /** The server read less than it was sent. */
  droppedHistory?: true;
  usage: Usage;
  /** For an unmetered reply: a guess from its length, so that budgets and caps still hold. No record shows it. */
  guessedUsage?: Usage;
}

/** In tokens, for a model whose settings state none. */
export const DEFAULT_CONTEXT_WINDOW = 128_000;

/** `full`: more runs would only wait their turn. `down`: its requests fail, and wait for it to come back. */
export type Traffic = 'open' | 'full' | 'down';

/** Holds no conversation, so concurrent runs can share it. */
export interface Model {
  /** `PROVIDER/NAME`. */
  readonly name: string;
  /** In tokens. */
  readonly contextWindow: number;
  readonly maxOutputTokens?: number | undefined;
  /** All that shapes its replies, as records state it. It holds no address, key or header value. */
  readonly settings?: Record<string, Json>;
  /** Throws an `InputError` if its provider would turn these tools down. It sends nothing. */
  checkTools?(tools: readonly ToolDefinition[]): void;
  traffic?(): Traffic;
  /** Throws the signal's reason, a `ModelAccessError`, or an `InfrastructureError` when this request keeps failing. */
  generate(request: ModelRequest): Promise<ModelReply>;
}

/** A bad key, an unknown model, an exhausted quota or too long an outage. Every run of the model would meet it. */
export class ModelAccessError extends Error {
  override readonly name = 'ModelAccessError';
}

/** The provider turned one request down, for a reason that we cannot place. A new attempt would meet it again. */
export class RejectedRequestError extends InfrastructureError {}

export function isJsonObject(value: Json): value is { [key: string]: Json } {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
