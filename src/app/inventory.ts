// The verbs that make a workspace, and say what it holds.

import type { Candidate, Incompatibility } from '../domain/candidate.js';
import type { Certificate } from '../domain/certificate.js';
import { designOf } from '../domain/design.js';
import { IsolationName, isolationOf } from '../domain/isolation.js';
import type { Layout } from '../domain/layout.js';
import type { Template } from '../domain/template.js';
import { environmentFolders, environmentNames, readTemplates } from '../environments/sources.js';
import { type Funnel, funnelOf, type Stage, stagesOf } from '../factory/funnel.js';
import { layoutOf } from '../run/layout.js';
import { initialise } from '../workspace/initialise.js';
import type { Session } from './session.js';

/** Whatever is already in the folder stays as it is. */
export async function init(
  { folder }: Session,
  { empty = false, requireVm = false },
): Promise<{ environments: number; requiresVm: boolean }> {
  const workspace = await initialise(folder, { empty, requireVm });
  return { environments: (await environmentFolders(workspace)).size, requiresVm: workspace.isolationFor() === 'vm' };
}

export function listCandidates({ workspace }: Session): {
  candidates: Candidate[];
  certificates: ReadonlyMap<string, Certificate>;
} {
  const certificates = workspace.currentCertificates();
  const candidates = [...workspace.candidates.all()].sort(
    (a, b) => a.template.name.localeCompare(b.template.name) || a.chain.localeCompare(b.chain) || a.hosts - b.hosts,
  );
  return { candidates, certificates };
}

export function showCandidate(
  { workspace }: Session,
  id: string,
): Pick<Layout, 'hosts'> & { candidate: Candidate; certificate?: Certificate; otherCertificate?: Certificate } {
  const candidate = workspace.candidate(id);
  const { hosts } = layoutOf(designOf(workspace.bind(candidate)));
  const certificate = workspace.currentCertificates().get(candidate.id);
  const other = IsolationName.options.find((name) => certificate && name !== isolationOf(certificate));
  const there = other && workspace.currentCertificates(workspace.onDamage, other).get(candidate.id);
  return { candidate, hosts, certificate, ...(there && isolationOf(there) === other && { otherCertificate: there }) };
}

export const listTemplates = ({ workspace }: Session): Promise<Template[]> => readTemplates(workspace);
export const listIncompatibilities = ({ workspace }: Session): Incompatibility[] => [
  ...workspace.incompatibilities.all(),
];
export const funnel = async ({ workspace }: Session): Promise<Funnel> =>
  funnelOf(workspace, await environmentNames(workspace));
export const stages = async (session: Session): Promise<Stage[]> => stagesOf(await funnel(session));
