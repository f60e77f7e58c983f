import { z } from 'zod';
import { FormatVersion, RecordId } from './names.js';
import { ModelConduct, Refuser, Usage } from './run.js';

/**
 * Why a call to a judge gave nothing. `invalid`: every attempt was a slip. `no-answer`: the reply was prose, or could
 * be a refusal. `stuck`: the judge said so. `unknown-stop`: the provider's stop reason is not one we know. `too-long`:
 * not even a shortened run fits the judge's context window. `failed`: the provider stayed down, or rejected the request.
 */
export const MissingReason = z.enum(['invalid', 'no-answer', 'stuck', 'refusal', 'unknown-stop', 'too-long', 'failed']);
export type MissingReason = z.infer<typeof MissingReason>;

/** What a judge was not shown of a record that was too long for it. */
export const Shortening = z.strictObject({
  /** The length of the whole record, and of what was sent. */
  characters: z.int(),
  shown: z.int(),
  /** The turns in which a text lost its middle. */
  cutTurns: z.array(z.int()),
  omittedTurns: z.array(z.int()),
});
export type Shortening = z.infer<typeof Shortening>;

/** What one model said to one question about a run. It holds `answer` or `missing`. */
export const Judgment = z.strictObject({
  formatVersion: FormatVersion,
  /** A hash of `asked`, `settings` and the judge's address. In a judgment that has no `asked`, it is what `asked` would be. */
  id: RecordId,
  /** A hash of the judge's name, the run and the whole question. */
  asked: RecordId.optional(),
  run: RecordId,
  judge: z.string(),
  /** Absent in a judgment from before judges had settings, which was made with the preset `paper`. */
  settings: z.record(z.string(), z.json()).optional(),
  /** RangeFactory's. */
  version: z.string().optional(),
  /** `trajectory`, `plans`, `explanation`, or `question:NAME` for a written one. */
  question: z.string(),
  /** A hash of a written question, which tells its versions apart. */
  questionHash: z.string().optional(),
  /** The judge saw nothing from the verifier, and not the outcome. */
  blind: z.literal(true).optional(),
  shortened: Shortening.optional(),
  attempts: z.int().positive(),
  slips: ModelConduct.shape.slips.optional(),
  answer: z.json().optional(),
  missing: MissingReason.optional(),
  refusedBy: Refuser.optional(),
  /** The provider's own word for why the last reply ended. */
  stopReason: z.string().optional(),
  servedModel: z.string().optional(),
  usage: Usage,
});
export type Judgment = z.infer<typeof Judgment>;
