import { join } from 'node:path';
import type { Certificate } from '../domain/certificate.js';
import { AddedPack } from '../domain/pack.js';
import { RecordFolder } from './record-folder.js';
import { certificatesIn, type Workspace } from './workspace.js';

export const addedPacks = ({ folder }: Workspace): RecordFolder<AddedPack> =>
  new RecordFolder(join(folder, 'packs'), AddedPack);

/** By candidate, a certificate that a pack brought. The range is always deployed on its images, which have no name here. */
export function packedCertificates(workspace: Workspace): Map<string, Certificate> {
  const taken = new Set([...addedPacks(workspace).all()].flatMap(({ certificates }) => certificates));
  const sound = taken.size > 0 ? certificatesIn(workspace.certificates, workspace.onDamage).sound : [];
  return new Map(sound.filter(({ id }) => taken.has(id)).map((one) => [one.candidate, one]));
}
