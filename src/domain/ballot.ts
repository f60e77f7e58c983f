import { z } from 'zod';
import { MissingReason } from './judgment.js';
import { FormatVersion, RecordId } from './names.js';

/** Which judgments one panel's votes on one run are. A judgment can serve several panels, so it cannot say that itself. */
export const Ballot = z.strictObject({
  formatVersion: FormatVersion,
  /** A hash of `panel` and `run`. */
  id: RecordId,
  run: RecordId,
  /** A hash of the judges, in any order, with their settings and addresses, and of `blind`. */
  panel: RecordId,
  /** That of the panel's file, if it came from one. */
  name: z.string().optional(),
  blind: z.literal(true).optional(),
  votes: z.array(
    z.union([
      z.strictObject({ judge: z.string(), judgment: RecordId }),
      z.strictObject({ judge: z.string(), missing: MissingReason }),
    ]),
  ),
});
export type Ballot = z.infer<typeof Ballot>;
