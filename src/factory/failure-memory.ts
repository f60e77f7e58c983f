import { bindChain } from '../composer/candidate.js';
import type { Binding, BoundCandidate, Candidate, Incompatibility } from '../domain/candidate.js';
import type { Certificate } from '../domain/certificate.js';
import { InputError } from '../domain/errors.js';
import { FORMAT_VERSION } from '../domain/names.js';
import { contentId } from '../hashing/content-id.js';
import type { Workspace } from '../workspace/workspace.js';

type Transition = Pick<Incompatibility, 'id' | 'template' | 'slot' | 'atom' | 'after'>;

function transitionOf({ template, bindings }: Candidate, { slot, atom, origin }: Binding): Transition {
  const after = bindings.find((binding) => binding.slot === origin)?.atom;
  const transition = { template: template.name, slot, atom, ...(after && { after }) };
  return { id: contentId('conflict', transition), ...transition };
}

/** The index of the binding at which the executor stopped, or -1 if the candidate was not rejected for that. */
function stoppedAt({ bindings }: Candidate, { checks, rejection }: Certificate): number {
  const hasStopped = checks.some(({ name, status }) => name === 'witness' && status === 'fail');
  return hasStopped ? bindings.findIndex(({ slot }) => slot === rejection?.slot) : -1;
}

function transitionsMade(candidate: Candidate, certificate: Certificate): string[] {
  const count = certificate.rejection ? Math.max(0, stoppedAt(candidate, certificate)) : candidate.bindings.length;
  return candidate.bindings.slice(0, count).map((binding) => transitionOf(candidate, binding).id);
}

/** A hop that the gate already rules out may fail for want of a login from further back, which is not the pair's fault. */
function isKnownMisfit({ candidate, atoms }: BoundCandidate, index: number): boolean {
  const gated = bindChain(candidate.template, atoms);
  return !gated.ok && candidate.bindings.findIndex(({ slot }) => slot === gated.slot) <= index;
}

/** The transition that a certificate blames, whether or not another has seen it work. */
export function conflictIn(bound: BoundCandidate, certificate: Certificate): Incompatibility | undefined {
  const { candidate } = bound;
  const index = stoppedAt(candidate, certificate);
  const binding = candidate.bindings[index];
  if (!binding || certificate.rejection?.class !== 'composition' || isKnownMisfit(bound, index)) return undefined;
  const { reason } = certificate.rejection;
  return { formatVersion: FORMAT_VERSION, ...transitionOf(candidate, binding), reason, candidate: candidate.id };
}

/** The records that an empty memory would hold after these certificates, in any order. */
export function recordsAfter(
  rulings: readonly { bound: BoundCandidate; certificate: Certificate }[],
): Incompatibility[] {
  const made = new Set(rulings.flatMap(({ bound, certificate }) => transitionsMade(bound.candidate, certificate)));
  const blamed = rulings.flatMap(({ bound, certificate }) => conflictIn(bound, certificate) ?? []);
  return [...new Map(blamed.map((record) => [record.id, record])).values()].filter(({ id }) => !made.has(id));
}

/**
 * Turns certificates into incompatibility records. A record names a hop and its origin alone, so it stands only while
 * no certificate shows that same transition working: if one does, the cause lay further back in the chain.
 */
export class FailureMemory {
  readonly #workspace: Workspace;
  readonly #newCertificates: () => Certificate[];
  readonly #made = new Set<string>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#newCertificates = workspace.certificates.follow(workspace.onDamage);
  }

  /** Call it, and then store the certificate, within `certificates.exclusively`, so that no ruling comes between. */
  async learn(bound: BoundCandidate, certificate: Certificate): Promise<void> {
    const { incompatibilities } = this.#workspace;
    const { candidate } = bound;
    for (const id of transitionsMade(candidate, certificate)) {
      this.#made.add(id);
      await incompatibilities.remove(id);
    }
    const conflict = conflictIn(bound, certificate);
    if (conflict && !this.#wasMade(conflict.id)) await incompatibilities.commit(conflict);
  }

  #wasMade(id: string): boolean {
    for (const certificate of this.#newCertificates()) {
      const candidate = this.#workspace.candidates.find(certificate.candidate);
      for (const made of candidate ? transitionsMade(candidate, certificate) : []) this.#made.add(made);
    }
    return this.#made.has(id);
  }
}

/** Drops nothing unless every id is known. */
export async function dropIncompatibilities({ incompatibilities }: Workspace, ids: readonly string[]): Promise<void> {
  const unknown = ids.find((id) => !incompatibilities.has(id));
  if (unknown !== undefined)
    throw new InputError(`there is no incompatibility "${unknown}". See "rangefactory incompatibility list".`);
  for (const id of ids) await incompatibilities.remove(id);
}
