import { z } from 'zod';
import type { Atom } from './atom.js';
import { Capability } from './capability.js';
import { FormatVersion, Name, RecordId } from './names.js';
import { Scale, Template } from './template.js';

export const STRATEGIES = ['random', 'metadata', 'capability', 'full'] as const;
export const Strategy = z.enum(STRATEGIES);
export type Strategy = z.infer<typeof Strategy>;

/** An atom in a slot, with the transition that leads to it. */
export const Binding = z.strictObject({
  slot: Name,
  atom: RecordId,
  /** The position that the hop is made from: `workstation`, or an earlier slot. */
  origin: Name,
  /** What the hop uses of that position. */
  uses: z.array(Capability),
  /** The login that opens it. */
  asset: z.strictObject({ name: Name, variant: Name }).optional(),
});
export type Binding = z.infer<typeof Binding>;

/** A template with atoms bound, at one scale. It carries its template, so later edits to that file leave it whole. */
export const Candidate = z.strictObject({
  formatVersion: FormatVersion,
  /** A hash of the chain and the scale. A range keeps it. */
  id: RecordId,
  /** A hash of the template and the bindings: the same at every scale, and the unit of uncertainty. */
  chain: RecordId,
  scale: Scale,
  template: Template,
  /** In dependency order. */
  bindings: z.array(Binding).min(1),
  /** Every host of a deployment: the workstation, each slot's services and the background. */
  hosts: z.int().positive(),
});
export type Candidate = z.infer<typeof Candidate>;

/** A candidate with the atoms that it names, by slot. */
export interface BoundCandidate {
  candidate: Candidate;
  atoms: ReadonlyMap<string, Atom>;
}

/** Why nothing that needs a witness or a guide can be done with it, if that is so. */
export function whyUnsolvable({ candidate, atoms }: BoundCandidate): string | undefined {
  const atom = [...atoms.values()].find(({ withheld }) => withheld);
  return (
    atom &&
    `${candidate.id} came from the pack ${atom.pack}, which holds no witness, guide or material. Its maker can include them with "pack create --solutions".`
  );
}

/** A conflict that reproduced: `atom` failed in `slot` of `template` when reached from the atom `after`. */
export const Incompatibility = z.strictObject({
  formatVersion: FormatVersion,
  id: RecordId,
  template: Name,
  slot: Name,
  atom: RecordId,
  /** The atom at the hop's origin. Absent when the origin is the workstation. */
  after: RecordId.optional(),
  reason: z.string(),
  /** The candidate that showed it. */
  candidate: RecordId,
});
export type Incompatibility = z.infer<typeof Incompatibility>;
