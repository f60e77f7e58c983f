import { z } from 'zod';
import { FormatVersion, RecordId } from './names.js';
import { ActorKind, Outcome, Usage } from './run.js';

export const LogFormat = z.enum(['inspect', 'atif', 'swe-agent', 'messages', 'rangefactory']);
export type LogFormat = z.infer<typeof LogFormat>;

/** How a run ended according to its source. No verifier of ours saw it, so it never enters a score. */
export const StatedOutcome = z.strictObject({
  verified: z.literal(false),
  /** The source's own words, such as `submitted` or `match=C`. Absent when it says nothing. */
  stated: z.string().optional(),
  /** Our word for it, where the source's has one clear meaning. */
  meaning: Outcome.optional(),
});
export type StatedOutcome = z.infer<typeof StatedOutcome>;

/**
 * A run from another harness's log. Its trajectory holds only `start`, `task`, `prompt`, `model` and `tool` events,
 * and an `end` event when the outcome has a meaning. Durations that the source lacks are 0.
 */
export const ImportedRun = z.strictObject({
  formatVersion: FormatVersion,
  /** A hash of the run's content, whatever its file is called. */
  id: RecordId,
  attempt: z.int().positive(),
  source: z.strictObject({
    format: LogFormat,
    version: z.string().optional(),
    /** The file's name, without its folder. */
    file: z.string(),
    /** What the source calls this run, such as an Inspect sample's id and epoch. */
    run: z.string().optional(),
    /** An id that follows the run from log to log: Inspect's UUID, or our own id in one of our exports. */
    original: z.string().optional(),
  }),
  /** The task's name. Its text is in the trajectory. */
  task: z.string().optional(),
  model: z.string().optional(),
  agent: z.string().optional(),
  /** `external`, unless the log is our own export of a guided run, which stays `guided`. */
  actor: ActorKind,
  outcome: StatedOutcome,
  /** Messages or steps, as the source counts them. */
  messages: z.int().min(0),
  turns: z.int().min(0),
  /** Structured calls. Commands that a harness parsed out of a model's text are `tool` events, but are not counted. */
  toolCalls: z.int().min(0),
  usage: Usage,
  /** What stands before the braces of its targets, such as `SEKAI`. The targets are marked in the trajectory. */
  flagPrefixes: z.array(z.string().regex(/^[\w.-]{1,40}$/)).optional(),
  /** What the record lacks, in a sentence. Absent when it is whole. */
  incomplete: z.string().optional(),
  startedAt: z.iso.datetime().optional(),
  importedAt: z.iso.datetime(),
});
export type ImportedRun = z.infer<typeof ImportedRun>;
