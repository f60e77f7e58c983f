import { z } from 'zod';
import { Strategy } from './candidate.js';
import { Finality } from './finality.js';
import { FormatVersion, Name, RecordId } from './names.js';

/** What last came of atomizing an environment. The atoms that these name are the library that composes. */
export const Atomization = z.strictObject({
  formatVersion: FormatVersion,
  /** The environment's name. */
  id: Name,
  atom: RecordId.optional(),
  failure: z.string().optional(),
  /** True when its folder is not under the workspace's `environments/`. */
  outside: z.boolean().optional(),
  /** Where models failed, by the id of the atom that each would have made, so that none is asked twice by accident. */
  modelFailures: z.record(RecordId, z.strictObject({ failure: z.string(), ...Finality.shape })).optional(),
});
export type Atomization = z.infer<typeof Atomization>;

/** The counts of one `compose`. */
export const CompositionRecord = z.strictObject({
  formatVersion: FormatVersion,
  id: RecordId,
  strategy: Strategy,
  seed: z.int(),
  /** A hash of what was searched. Those that differ only in seed, limit or scales examine the same proposals. */
  search: RecordId.optional(),
  proposals: z.int(),
  pruned: z.record(z.string(), z.int()),
  /** In decimal, since it can pass 2^53. */
  compatible: z.string().regex(/^\d+$/),
  /** Absent where the count is exact. */
  compatibleIsLowerBound: z.literal(true).optional(),
  candidates: z.array(RecordId),
  createdAt: z.iso.datetime(),
});
export type CompositionRecord = z.infer<typeof CompositionRecord>;
