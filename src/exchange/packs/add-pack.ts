import { resolve } from 'node:path';
import type { Atom } from '../../domain/atom.js';
import type { Certificate, CheckName } from '../../domain/certificate.js';
import { grouped } from '../../domain/grouped.js';
import { atomIdOf } from '../../hashing/atom-id.js';
import { canonicalJson } from '../../hashing/content-id.js';
import type { ImageCache } from '../../images/image-cache.js';
import { contentOf, receiveImage, type Source, TransferError } from '../../images/transfer.js';
import { protocolOf } from '../../run/protocol.js';
import { counted } from '../../text/printable.js';
import { addedPacks } from '../../workspace/added-packs.js';
import { addAtOnce } from '../../workspace/incoming-records.js';
import { candidateOfCertificate, type Workspace } from '../../workspace/workspace.js';
import { blobPath, imagePath, type PackedImage, recordPath } from './manifest.js';
import { PackFile } from './pack-file.js';
import { type PackSummary, summaryOf } from './pack-summary.js';
import { type PackedRange, readRanges } from './read-ranges.js';
import { withoutSolution } from './without-solutions.js';

export interface PackAddition extends PackSummary {
  added: string[];
  /** They have the pack's certificate already. */
  alreadyHere: string[];
  /** This workspace has another ruling on them, which stands. */
  keptOwn: string[];
  /** What was checked on this machine. */
  repeated: string[];
  /** Checks of the certificates. They passed where the pack was made, by its maker's word. */
  taken: CheckName[];
  warnings: string[];
}

const REPEATED = ['digests', 'range-ids', 'mounts', 'image-limits'];

const identityOf = (atom: Atom): string => atomIdOf(withoutSolution(atom));

/** An atom may differ from its namesake only in its solution, and in what was seen where it was made. */
function expectNoConflict(pack: PackFile, ranges: readonly PackedRange[], workspace: Workspace): void {
  const refuse = (path: string): never => pack.refuse(`${path} differs from this workspace's record with that id`);
  for (const atom of atomsOf(ranges)) {
    const ours = workspace.atoms.find(atom.id);
    if (ours && identityOf(ours) !== identityOf(atom)) refuse(recordPath('atoms', atom.id));
  }
  for (const { candidate } of ranges) {
    const ours = workspace.candidates.find(candidate.id);
    if (ours && canonicalJson({ ...ours, formatVersion: candidate.formatVersion }) !== canonicalJson(candidate))
      refuse(recordPath('candidates', candidate.id));
  }
}

const atomsOf = (ranges: readonly PackedRange[]): Atom[] => [
  ...new Set(ranges.flatMap(({ atoms }) => [...atoms.values()])),
];

/** It gets no name, so only a certificate that gives its digest can lead to it. */
async function addImage(pack: PackFile, { image, files }: PackedImage, cache: ImageCache): Promise<void> {
  const members = new Map(files.map(({ path, sha256 }) => [path, imagePath(sha256)]));
  const listing = { image, files: [...members].map(([path, member]) => ({ path, size: pack.sizeOf(member) })) };
  const source: Source = async (ask) =>
    ask.for === 'piece' ? pack.piece(members.get(ask.path) ?? '', ask.offset) : Buffer.from(JSON.stringify(listing));
  await receiveImage(cache, image.digest, source).catch((error: unknown) => {
    if (error instanceof TransferError) pack.refuse(`the image ${image.digest.slice(0, 12)}: ${error.message}`);
    throw error;
  });
}

function warningsOf(
  { manifest }: PackFile,
  { keptOwn, namedOtherwise, stillWithheld }: Record<'keptOwn' | 'namedOtherwise' | 'stillWithheld', number>,
): string[] {
  const [theirs, ours] = [manifest.protocol, protocolOf({})];
  return [
    theirs !== ours &&
      `The pack was made with protocol ${theirs} (RangeFactory ${manifest.version}), and this version has ${ours}. ` +
        "Prompts, tools or rules of credit differ, so scores here are not comparable with its maker's.",
    keptOwn > 0 &&
      `This workspace has its own ruling, or an earlier pack's, on ${counted(keptOwn, 'range')} of the pack, and that ` +
        'stands, with its images. To run the pack as it was made, add it to an empty workspace.',
    namedOtherwise > 0 &&
      `This workspace had ${counted(namedOtherwise, 'range')} of the pack already, on the same images. Reports do not ` +
        'name this pack for those.',
    stillWithheld > 0 &&
      `An earlier pack brought ${counted(stillWithheld, 'atom')} without solutions, and nothing is replaced. ` +
        'To use the solutions, add this pack to an empty workspace.',
  ].filter((warning) => warning !== false);
}

/** Takes a pack's ranges into a workspace, all or none. Repeating it brings back any image or file that has gone. */
export async function addPack(
  { file, signal }: { file: string; signal?: AbortSignal | undefined },
  { workspace, cache }: { workspace: Workspace; cache: ImageCache },
): Promise<PackAddition> {
  await using pack = await PackFile.open(file, signal);
  const ranges = await readRanges(pack);
  const summary = summaryOf(pack);
  expectNoConflict(pack, ranges, workspace);
  for (const image of pack.manifest.images) {
    signal?.throwIfAborted();
    await addImage(pack, image, cache);
  }
  for (const digest of summary.images) await cache.users.claim(digest, resolve(workspace.folder));

  // No ruling and no other pack can be stored between the decision and the writing.
  const { added, alreadyHere, keptOwn } = await workspace.certificates.exclusively(async () => {
    expectNoConflict(pack, ranges, workspace);
    const fates = fatesOf(ranges, workspace);
    await addAtOnce(workspace, async (draft) => {
      const atoms = atomsOf(ranges).filter(({ id }) => !workspace.atoms.find(id)?.withheld || !summary.solutions);
      for (const digest of contentOf([atoms, ranges.map(({ candidate }) => candidate)]).blobs) {
        signal?.throwIfAborted();
        await draft.blobs.put(await pack.read(blobPath(digest)));
      }
      await store(fates.added, pack, draft);
      signal?.throwIfAborted();
    });
    return fates;
  });

  const idsOf = (some: PackedRange[]): string[] => some.map(({ candidate }) => candidate.id);
  const passed = ranges.flatMap(({ certificates }) => certificates.flatMap(({ checks }) => checks));
  const stillWithheld = summary.solutions ? atomsOf(ranges).filter(({ id }) => workspace.atoms.find(id)?.withheld) : [];
  const namedOtherwise = alreadyHere.filter(({ certificates }) =>
    certificates.some(({ id }) => workspace.certificates.get(id).pack !== summary.pack),
  );
  return {
    ...summary,
    ...{ added: idsOf(added), alreadyHere: idsOf(alreadyHere), keptOwn: idsOf(keptOwn) },
    repeated: summary.solutions ? [...REPEATED, 'atom-ids'] : REPEATED,
    taken: [...new Set(passed.filter(({ status }) => status === 'pass').map(({ name }) => name))],
    warnings: warningsOf(pack, {
      keptOwn: keptOwn.length,
      namedOtherwise: namedOtherwise.length,
      stillWithheld: stillWithheld.length,
    }),
  };
}

/** A pack's certificate could outrank one of ours, a rejection too, so a range that has any takes none. */
function fatesOf(
  ranges: readonly PackedRange[],
  { certificates }: Workspace,
): Record<'added' | 'alreadyHere' | 'keptOwn', PackedRange[]> {
  const ruled = grouped(certificates.ids(), candidateOfCertificate);
  // A certificate's id is only its maker's word for its images.
  const isHere = ({ id, images }: Certificate): boolean => {
    const ours = certificates.find(id);
    return ours !== undefined && !ours.rejection && canonicalJson(ours.images) === canonicalJson(images);
  };
  const fates = grouped(ranges, (range) => {
    if (!ruled.has(range.candidate.id)) return 'added';
    return range.certificates.every(isHere) ? 'alreadyHere' : 'keptOwn';
  });
  const of = (fate: 'added' | 'alreadyHere' | 'keptOwn'): PackedRange[] => fates.get(fate) ?? [];
  return { added: of('added'), alreadyHere: of('alreadyHere'), keptOwn: of('keptOwn') };
}

async function store(ranges: readonly PackedRange[], file: PackFile, draft: Workspace): Promise<void> {
  if (ranges.length === 0) return;
  const { pack, digest } = summaryOf(file);
  const { formatVersion, version, protocol, canary, solutions } = file.manifest;
  const certificates = ranges.flatMap((range) => range.certificates);
  await draft.atoms.putMissing(atomsOf(ranges).map((atom) => ({ ...atom, pack })));
  await draft.candidates.putMissing(ranges.map(({ candidate }) => candidate));
  await draft.certificates.putMissing(certificates.map((certificate) => ({ ...certificate, pack })));
  await addedPacks(draft).put({
    ...{ formatVersion, id: pack, digest, version, protocol, canary, solutions },
    certificates: certificates.map(({ id }) => id),
  });
}
