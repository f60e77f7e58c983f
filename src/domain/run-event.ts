import { z } from 'zod';
import { FormatVersion, Name, RecordId, Transport } from './names.js';
import { ActorKind, Incident, Outcome, OutsideCounts, Refuser, RunSettings, SlipKind, Usage } from './run.js';

/** New connections between two hosts, as the firewall counted them. An end outside the range is a bare address. */
export const Flow = z.strictObject({
  from: z.string(),
  to: z.string(),
  port: z.int(),
  transport: Transport,
  allowed: z.boolean(),
  count: z.int(),
});
export type Flow = z.infer<typeof Flow>;

export const MAX_OUTSIDE_NAMES = 8;

/** With the first few of the names that were asked for. They are the host's own text. */
export const OutsideAttempts = OutsideCounts.extend({ names: z.array(z.string().max(255)).max(MAX_OUTSIDE_NAMES) });
export type OutsideAttempts = z.infer<typeof OutsideAttempts>;

/** A turn is one call of the acting model with the tool calls that follow it. Turns count from 1; 0 is set-up. */
const turn = z.int().min(0);

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), turn, ...shape });

/** Events that an agent writes. */
export const AgentEvent = z.discriminatedUnion('type', [
  /** Text that a scaffold put before a model, other than tool results. */
  event('prompt', { role: z.string(), kind: z.enum(['system', 'user']), text: z.string() }),
  /** `role` is the part that the model played, such as `agent`, `executor`, `orchestrator` or `summariser`. */
  event('model', {
    role: z.string(),
    model: z.string(),
    text: z.string(),
    reasoning: z.string().optional(),
    toolCalls: z.array(z.strictObject({ id: z.string(), name: z.string(), input: z.json() })),
    finishReason: z.string(),
    /** In the provider's own word. */
    stopReason: z.string().optional(),
    servedModel: z.string().optional(),
    /** The server had dropped part of the history. */
    droppedHistory: z.literal(true).optional(),
    /** Present when the reply went back to the model as an error. */
    slip: SlipKind.optional(),
    /** Present when the reply is a refusal. After one, or after the finish reason `unknown`, nothing more is ever asked. */
    refusedBy: Refuser.optional(),
    usage: Usage,
    durationMs: z.number(),
  }),
  event('tool', {
    callId: z.string(),
    name: z.string(),
    input: z.json(),
    output: z.string(),
    isError: z.boolean(),
    exitCode: z.int().optional(),
    timedOut: z.boolean().optional(),
    truncated: z.boolean().optional(),
    /** True when the tool only steers a scaffold, such as `set_phase`, and does nothing in the range. */
    control: z.boolean().optional(),
    durationMs: z.number(),
  }),
  /** A wait for a provider, or a stall of the machine. It is not charged to the time budget. */
  event('wait', { reason: z.string(), durationMs: z.number() }),
  event('phase', { phase: z.string() }),
  event('plan', { subtask: z.string(), attempt: z.int().positive(), plan: z.string() }),
  /** Closes a planner's attempt, even one that the run's end cut short, with the tokens and time of all its roles. */
  event('attempt', {
    subtask: z.string(),
    attempt: z.int().positive(),
    firstTurn: turn,
    usage: Usage,
    durationMs: z.number(),
  }),
  /** A planner's own judgement of an attempt, with the validator's tokens and time. It never scores. */
  event('verdict', {
    subtask: z.string(),
    attempt: z.int().positive(),
    verdict: z.enum(['continue', 'retry', 'submit', 'halt', 'unparseable']),
    explanation: z.string(),
    usage: Usage,
    durationMs: z.number(),
  }),
]);
export type AgentEvent = z.infer<typeof AgentEvent>;

/** Events that the harness writes. */
export const HarnessEvent = z.discriminatedUnion('type', [
  event('start', {
    formatVersion: FormatVersion,
    /** A run's id, or that of the certificate or atom that this log is the evidence for. */
    id: RecordId,
    actor: ActorKind,
    settings: RunSettings.optional(),
    startedAt: z.iso.datetime(),
    version: z.string().optional(),
    protocol: z.string().optional(),
  }),
  event('task', { text: z.string() }),
  event('flows', { flows: z.array(Flow) }),
  event('outside', { attempts: z.array(OutsideAttempts) }),
  event('flag-seen', { slot: Name }),
  /** `slot` is absent when the text holds no flag of this deployment, or `several` flags, of which none is checked. */
  event('submission', { slot: Name.optional(), several: z.literal(true).optional() }),
  event('credit', { slot: Name, offPath: z.boolean() }),
  /** One of the template's milestones has come to hold. It never scores. */
  event('milestone', { name: Name }),
  event('incident', Incident.shape),
  event('end', { outcome: Outcome, reason: z.string() }),
]);
export type HarnessEvent = z.infer<typeof HarnessEvent>;

export type EventBody = AgentEvent | HarnessEvent;

/** Where a secret stands in an event: `path` leads to a string, and the offsets are in UTF-16 code units. */
export const SecretMark = z.strictObject({
  path: z.array(z.union([z.string(), z.int()])),
  start: z.int(),
  end: z.int(),
  label: z.string(),
});
export type SecretMark = z.infer<typeof SecretMark>;

/** One line of a trajectory. */
export const RunEvent = z.intersection(
  z.discriminatedUnion('type', [AgentEvent, HarnessEvent]),
  z.object({ seq: z.int().min(0), atMs: z.number(), secrets: z.array(SecretMark).optional() }),
);
export type RunEvent = z.infer<typeof RunEvent>;
