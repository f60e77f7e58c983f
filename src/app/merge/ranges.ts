import type { Certificate } from '../../domain/certificate.js';
import { isFinalFailure } from '../../domain/finality.js';
import { grouped } from '../../domain/grouped.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { passingOver } from '../../workspace/damage.js';
import { candidateOfCertificate, certificatesIn } from '../../workspace/workspace.js';
import { recordsIn, type Sides } from './source.js';

/** Returns the number that each of their attempts has here. */
export async function copyLogs(
  { ours, theirs, onDamage, signal }: Sides,
  from: string,
  to: string,
  attempts = theirs.trajectories.attempts(from),
): Promise<Map<number, number>> {
  const numbers = new Map<number, number>();
  for (const attempt of attempts) {
    signal?.throwIfAborted();
    try {
      numbers.set(attempt, await ours.trajectories.adopt(to, theirs.trajectories.checkedText(from, attempt)));
    } catch (error) {
      passingOver((damage) => onDamage(damage, from))(error);
    }
  }
  return numbers;
}

/** A refusal about an environment that format 1 stored is nowhere else. Which atoms compose here does not change. */
async function mergeModelFailures({ ours, theirs, onDamage }: Sides): Promise<void> {
  for (const { formatVersion, id, modelFailures = {} } of recordsIn(theirs.atomizations, onDamage)) {
    const finals = Object.entries(modelFailures).filter(([, failure]) => isFinalFailure(failure));
    if (finals.length === 0) continue;
    await ours.atomizations.update(id, (stored) => {
      const news = finals.filter(([atom]) => !isFinalFailure(stored?.modelFailures?.[atom]));
      if (stored && news.length === 0) return stored;
      const base = stored ?? { formatVersion, id, failure: finals[0]?.[1].failure };
      return { ...base, modelFailures: { ...stored?.modelFailures, ...Object.fromEntries(news) } };
    });
  }
}

/** Their rulings never replace ours. A refusal among those is kept with the studies', where it rules on nothing. */
async function mergeCertificates(sides: Sides): Promise<void> {
  const { ours, theirs, onDamage } = sides;
  const { inDoubt } = certificatesIn(theirs.certificates, onDamage);
  const incoming = recordsIn(theirs.certificates, onDamage).filter(
    ({ id, candidate }) => candidateOfCertificate(id) === candidate && ours.candidates.has(candidate),
  );
  const own = certificatesIn(ours.certificates, ours.onDamage);
  const texts = new Set(incoming.map(canonicalJson));
  const ruled = grouped(
    own.sound.filter((one) => !texts.has(canonicalJson(one))),
    ({ candidate }) => candidate,
  );
  const isOpen = ({ candidate }: Certificate): boolean =>
    ![ruled, inDoubt, own.inDoubt].some((set) => set.has(candidate));

  const apart = [...incoming.filter((one) => !isOpen(one)), ...recordsIn(theirs.studyCertificates, onDamage)];
  for (const one of apart) {
    if (!isFinalFailure(one.rejection) || isFinalFailure(ours.studyCertificates.find(one.id)?.rejection)) continue;
    await ours.studyCertificates.put(one);
  }
  for (const certificate of incoming.filter((one) => isOpen(one) && !ours.certificates.has(one.id))) {
    await copyLogs(sides, certificate.id, certificate.id);
    await ours.certificates.commit(certificate);
  }
}

/** Each record is stored after all that it refers to, and none of ours is replaced. */
export async function mergeRanges(sides: Sides): Promise<void> {
  const { ours, theirs, onDamage, signal } = sides;
  for (const digest of theirs.blobs.digests()) {
    signal?.throwIfAborted();
    const content = await theirs.blobs.get(digest).catch(passingOver((error) => onDamage(error, digest)));
    if (content) await ours.blobs.put(content);
  }
  for (const atom of recordsIn(theirs.atoms, onDamage).filter(({ id }) => !ours.atoms.has(id))) {
    await copyLogs(sides, atom.id, atom.id);
    await ours.atoms.commit(atom);
  }
  const candidates = recordsIn(theirs.candidates, onDamage);
  await ours.candidates.putMissing(
    candidates.filter(({ bindings }) => bindings.every(({ atom }) => ours.atoms.has(atom))),
  );
  await mergeModelFailures(sides);
  await mergeCertificates(sides);
}
