// A pack's records went through no reader of Compose files here, so they are held to the same rules on the way in.
import { candidateOf } from '../../composer/candidate.js';
import type { Atom } from '../../domain/atom.js';
import type { BoundCandidate } from '../../domain/candidate.js';
import { type Certificate, REQUIRED_CHECKS } from '../../domain/certificate.js';
import { designOf } from '../../domain/design.js';
import { messageOf } from '../../domain/errors.js';
import { BASE_IMAGE, type Service } from '../../domain/service.js';
import { MAX_MOUNTS } from '../../environments/compose/mounts.js';
import { MAX_PORTS } from '../../environments/compose/ports.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { isConfined, isReservedTarget } from '../../input/mount-rules.js';
import { MAX_MOUNTED_BYTES, MAX_MOUNTED_ENTRIES } from '../../input/tree-copier.js';
import { layoutOf } from '../../run/layout.js';
import { candidateOfCertificate } from '../../workspace/workspace.js';

export type BlobSize = (digest: string) => number;

function projectProblem(services: readonly Service[], sizeOf: BlobSize): string | undefined {
  // Services that name the same source share one copy.
  const copies = new Map<string, Service['mounts'][number]['entries']>();
  for (const { name, mounts, ports } of services) {
    if (mounts.length > MAX_MOUNTS || ports.length > MAX_PORTS)
      return `"${name}" has more than the limit of ${MAX_MOUNTS} mounts or ${MAX_PORTS} ports`;
    for (const { source, target, entries } of mounts) {
      if (isReservedTarget(target)) return `"${name}" mounts something over ${target}`;
      if (entries.length > MAX_MOUNTED_ENTRIES) return `"${name}" mounts more files than a Compose project may`;
      if (!isConfined(entries)) return `the files that "${name}" mounts at ${target} lead out of their folder`;
      copies.set(canonicalJson([source, entries]), entries);
    }
  }
  const all = [...copies.values()].flat();
  const bytes = all.reduce((sum, entry) => sum + (entry.kind === 'file' ? sizeOf(entry.blob) : 0), 0);
  return bytes > MAX_MOUNTED_BYTES || all.length > MAX_MOUNTED_ENTRIES
    ? 'it mounts more than a Compose project may'
    : undefined;
}

export function atomProblem({ environment }: Atom, sizeOf: BlobSize): string | undefined {
  return projectProblem(environment.services, sizeOf) ?? projectProblem(environment.patchedServices ?? [], sizeOf);
}

/** The names of the images that its hosts run on. */
export function imagesDeployedBy(bound: BoundCandidate): string[] {
  return [...new Set(layoutOf(designOf(bound)).hosts.map(({ container }) => container.image))];
}

export function candidateProblem(bound: BoundCandidate, sizeOf: BlobSize): string | undefined {
  const { template, bindings, scale, id, chain, hosts } = bound.candidate;
  const slots = template.slots.map(({ name }) => name).sort();
  if (canonicalJson(bindings.map(({ slot }) => slot).sort()) !== canonicalJson(slots))
    return 'it does not bind one atom to each slot';
  const made = candidateOf(template, bindings, bound.atoms, scale);
  if (made.id !== id || made.chain !== chain || made.hosts !== hosts) return 'its id is not that of its content';
  const defences = Object.values(template.defences ?? {});
  const targets = [...template.background, ...defences].flatMap(({ files }) => Object.keys(files));
  const reserved = targets.find(isReservedTarget);
  if (reserved) return `it puts a file over ${reserved}`;
  try {
    imagesDeployedBy(bound);
  } catch (error) {
    return `it cannot be laid out (${messageOf(error)})`;
  }
  return defences.map(({ service }) => projectProblem([service], sizeOf)).find(Boolean);
}

/** A certificate of format 1 may be older than this check. */
const LATER_CHECK = 'targets-blend-in';

export function certificateProblem(certificate: Certificate, bound: BoundCandidate): string | undefined {
  const { id, candidate, rejection, checks, images } = certificate;
  if (candidateOfCertificate(id) !== candidate) return 'its id is that of another range';
  const holds = (wanted: string): boolean =>
    (certificate.formatVersion === 1 && wanted === LATER_CHECK) ||
    checks.some(({ name, status }) => name === wanted && (status === 'pass' || status === 'not-applicable'));
  const isAccepted = !rejection && checks.every(({ status }) => status !== 'fail');
  if (!isAccepted || !REQUIRED_CHECKS[bound.candidate.template.scenario].every(holds))
    return 'it does not accept its range';
  const unlocked = imagesDeployedBy(bound).find((name) => !Object.hasOwn(images, name));
  if (unlocked !== undefined) return `it gives no digest for the image "${unlocked}"`;
  const [other] =
    [...bound.atoms.values()]
      .flatMap((atom) => Object.entries(atom.images))
      .find(([name, digest]) => name !== BASE_IMAGE && Object.hasOwn(images, name) && images[name] !== digest) ?? [];
  return other === undefined ? undefined : `it has another image as "${other}" than its atom has`;
}
