import { z } from 'zod';
import { FormatVersion, RecordId, Sha256 } from './names.js';

/** What a pack says of itself, in its manifest and in the workspaces that it was added to. */
export const PackFacts = z.strictObject({
  formatVersion: FormatVersion,
  /** Of the RangeFactory that made it. */
  version: z.string().max(64),
  protocol: z.string().max(64),
  /** A model that can complete this text has been trained on the pack. */
  canary: z.string().max(256),
  /** Whether it holds witnesses, guides and materials. */
  solutions: z.boolean(),
});

/** A pack that was added. Its id is its name, with the start of its manifest's digest. */
export const AddedPack = PackFacts.extend({
  id: RecordId,
  digest: Sha256,
  /** Those that were taken from it. */
  certificates: z.array(RecordId),
});
export type AddedPack = z.infer<typeof AddedPack>;
