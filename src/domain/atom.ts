import { z } from 'zod';
import { Capability, Grant } from './capability.js';
import { Environment } from './environment.js';
import { Guide } from './guide.js';
import { FormatVersion, RecordId, Sha256 } from './names.js';

/** Who exercised an atom or a range: its authors' witnesses, or a guided model. */
export const Executor = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('witness') }),
  z.strictObject({ kind: z.literal('model'), model: z.string() }),
]);
export type Executor = z.infer<typeof Executor>;

/** Image digests, by the name that a Compose file or a template uses. */
export const ImageLock = z.record(z.string(), Sha256);
export type ImageLock = z.infer<typeof ImageLock>;

export const Probe = z.strictObject({
  id: z.string(),
  capability: Capability,
  succeeded: z.boolean(),
  /** What the verifier saw. It holds no secret. */
  observation: z.string(),
});
export type Probe = z.infer<typeof Probe>;

/**
 * An environment whose opening was exercised (the paper's Table 7). The access conditions are the environment's
 * `service` and `access`, and the materials are its `materials`.
 */
export const Atom = z
  .strictObject({
    formatVersion: FormatVersion,
    /** The environment's name, and a hash of the environment, its own images and the executor. */
    id: RecordId,
    environment: Environment,
    attackVector: z.literal('network'),
    /** What the atomizing deployment showed: `credential` if a wrong login made the opening fail. */
    privilegesRequired: z.enum(['none', 'credential']),
    grants: z.array(Grant),
    /** The programs found on the foothold. Empty without command execution. */
    tools: z.array(z.string()),
    guide: Guide,
    evidence: z.array(Probe),
    executor: Executor,
    images: ImageLock,
    createdAt: z.iso.datetime(),
    /** The pack that brought it. It then serves that pack's ranges, and never composes. */
    pack: RecordId.optional(),
    /** Its witness, guide and materials were left out of a pack. Its id is still that of the whole. */
    withheld: z.literal(true).optional(),
  })
  .refine(
    ({ grants, evidence }) =>
      grants.every(
        (grant) =>
          grant.evidenceLevel !== 'verified' ||
          evidence.some(
            (probe) => probe.id === grant.evidenceRef && probe.succeeded && probe.capability === grant.capability,
          ),
      ),
    { path: ['grants'], error: 'every verified grant must refer to a probe of its capability that succeeded' },
  );
export type Atom = z.infer<typeof Atom>;
