import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import { FormatVersion } from '../../domain/names.js';
import { ActorKind, Outcome, Refuser, SlipKind } from '../../domain/run.js';
import { Cost, Count, ifValid, isObject, Label, maybe, shaped, Timestamp } from './log-fields.js';
import type { LoggedRun } from './logged-run.js';

/** The parts of a usage that other formats have no field for. */
const UsageNote = z.object({
  reasoningTokens: maybe(Count),
  unmeteredReplies: maybe(Count.min(1)),
  knownCostUsd: maybe(Cost),
  costIsEstimate: maybe(z.literal(true)),
});

/** Likewise those of a reply. */
const ReplyNote = z.object({
  stopReason: Label.optional(),
  servedModel: Label.optional(),
  droppedHistory: z.literal(true).optional(),
  slip: SlipKind.optional(),
  refusedBy: Refuser.optional(),
  usage: UsageNote.optional(),
});

/** What our exports add to a step, under the key `rangefactory`, where the format has no field for it. */
export const StepNote = z.object({
  turn: Count.optional(),
  role: Label.optional(),
  /** A script made the calls, and no model was asked. */
  scripted: z.boolean().optional(),
  durationMs: z.number().optional(),
  reply: ReplyNote.optional(),
});
export type StepNote = z.infer<typeof StepNote>;

/** Likewise for a tool's result. */
export const ResultNote = z.object({
  isError: z.boolean().optional(),
  exitCode: z.int().optional(),
  timedOut: z.boolean().optional(),
  truncated: z.boolean().optional(),
  control: z.boolean().optional(),
  durationMs: z.number().optional(),
});
export type ResultNote = z.infer<typeof ResultNote>;

/** Finds a note in a format's free-form field. */
export const noteIn = <Schema extends z.ZodType>(note: Schema) => ifValid(z.object({ rangefactory: ifValid(note) }));

const OwnRow = UsageNote.extend({
  id: Label,
  original: maybe(Label),
  actor: ActorKind,
  task: maybe(Label),
  agent: maybe(Label),
  model: maybe(Label),
  outcome: maybe(Outcome),
  statedOutcome: maybe(Label),
  turns: Count,
  toolCalls: Count,
  inputTokens: Count,
  cachedInputTokens: Count,
  outputTokens: Count,
  costUsd: maybe(Cost),
  startedAt: ifValid(Timestamp),
  hasTranscript: z.boolean(),
});

export const FACTS_ONLY = 'It was exported without its transcript.';

export const isOwnRow = (value: unknown): value is { formatVersion: unknown } =>
  isObject(value) && 'formatVersion' in value && 'hasTranscript' in value;

/**
 * Completes a run with the row that our exports carry, if `row` is one. The row's counts also cover what no step
 * shows, such as a grader's tokens. Its outcome is still only stated: anyone can edit a file.
 */
export function withOwnRow(run: LoggedRun, row: unknown): LoggedRun {
  if (!isOwnRow(row)) return run;
  if (!FormatVersion.safeParse(row.formatVersion).success)
    throw new InputError('was exported by a RangeFactory with another format version. Upgrade RangeFactory.');
  const own = shaped(OwnRow, row, 'a valid RangeFactory export');
  const { task, agent, model, startedAt, turns, toolCalls, inputTokens, cachedInputTokens, outputTokens } = own;
  const usage = { inputTokens, cachedInputTokens, outputTokens, costUsd: own.costUsd, ...UsageNote.parse(own) };
  return {
    ...run,
    source: { ...run.source, original: own.original ?? own.id },
    ...{ task, agent, model, startedAt },
    actor: own.actor === 'guided' ? 'guided' : 'external',
    outcome: { verified: false, stated: own.statedOutcome ?? own.outcome, meaning: own.outcome },
    ...(!run.incomplete && { turns, toolCalls, usage }),
    ...(!own.hasTranscript && { events: [], incomplete: FACTS_ONLY }),
  };
}
