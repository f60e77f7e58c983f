import type { z } from 'zod';
import { Atom } from '../../domain/atom.js';
import { type BoundCandidate, Candidate } from '../../domain/candidate.js';
import { Certificate } from '../../domain/certificate.js';
import { grouped } from '../../domain/grouped.js';
import { atomIdOf } from '../../hashing/atom-id.js';
import { baseImageProblem } from '../../images/foreign-base-image.js';
import { THIS_PLATFORM } from '../../images/platform.js';
import { contentOf } from '../../images/transfer.js';
import { parseStored } from '../../workspace/stored-json.js';
import { blobPath, imagePath, type RecordKind, recordPath } from './manifest.js';
import type { PackFile } from './pack-file.js';
import { atomProblem, candidateProblem, certificateProblem } from './range-problems.js';
import { withoutSolution } from './without-solutions.js';

export interface PackedRange extends BoundCandidate {
  certificates: Certificate[];
}

async function recordsOf<T extends { id: string }>(
  pack: PackFile,
  kind: RecordKind,
  schema: z.ZodType<T>,
): Promise<Map<string, T>> {
  const records = new Map<string, T>();
  for (const { path } of pack.manifest.files.filter((one) => one.path.startsWith(`${kind}/`))) {
    const record = parseStored((await pack.read(path)).toString(), schema, { file: `${pack.file}: ${path}` });
    if (recordPath(kind, record.id) !== path) pack.refuse(`${path} has another id, ${record.id}`);
    for (const digest of contentOf({ record }).blobs) pack.sizeOf(blobPath(digest));
    records.set(record.id, record);
  }
  return records;
}

async function checkImages(pack: PackFile, certificates: Iterable<Certificate>): Promise<void> {
  const { platform, images } = pack.manifest;
  if (platform !== THIS_PLATFORM) pack.refuse(`it was made for ${platform}, and this machine is ${THIS_PLATFORM}`);
  const needed = new Set([...certificates].flatMap((certificate) => Object.values(certificate.images)));
  for (const { image } of images) {
    const refuse = (problem: string): never => pack.refuse(`the image ${image.digest.slice(0, 12)}: ${problem}`);
    if (!needed.delete(image.digest)) refuse('no range needs it, or it is listed twice');
    if (image.form !== 'tar') continue;
    const problem = await baseImageProblem(await pack.read(imagePath(image.digest)), image.config);
    if (problem) refuse(problem);
  }
  for (const digest of needed) pack.refuse(`it lacks the image ${digest.slice(0, 12)}`);
}

/** Throws at the first thing in a pack that a workspace must not take. It reads none of the workspace. */
export async function readRanges(pack: PackFile): Promise<PackedRange[]> {
  const { solutions, ranges: ids } = pack.manifest;
  const sizeOf = (digest: string): number => pack.sizeOf(blobPath(digest));
  const expect = (kind: RecordKind, id: string, problem: string | undefined): void => {
    if (problem) pack.refuse(`${recordPath(kind, id)}: ${problem}`);
  };
  const atoms = await recordsOf(pack, 'atoms', Atom);
  for (const [id, atom] of atoms) {
    if (solutions && (atom.withheld || atomIdOf(atom) !== id)) expect('atoms', id, 'its id is not that of its content');
    if (!solutions) atoms.set(id, withoutSolution(atom));
    expect('atoms', id, atomProblem(atom, sizeOf));
  }
  const candidates = await recordsOf(pack, 'candidates', Candidate);
  const all = await recordsOf(pack, 'certificates', Certificate);
  const certificatesOf = grouped(all.values(), ({ candidate }) => candidate);

  const ranges = [...new Set(ids)].map((id): PackedRange => {
    const candidate = candidates.get(id) ?? pack.refuse(`it lacks ${recordPath('candidates', id)}`);
    const atomOf = (atom: string): Atom => atoms.get(atom) ?? pack.refuse(`it lacks ${recordPath('atoms', atom)}`);
    const bound = { candidate, atoms: new Map(candidate.bindings.map(({ slot, atom }) => [slot, atomOf(atom)])) };
    expect('candidates', id, candidateProblem(bound, sizeOf));
    const certificates = certificatesOf.get(id) ?? pack.refuse(`it has no certificate for ${id}`);
    for (const one of certificates) expect('certificates', one.id, certificateProblem(one, bound));
    return { ...bound, certificates };
  });
  await checkImages(
    pack,
    ranges.flatMap(({ certificates }) => certificates),
  );
  return ranges;
}
