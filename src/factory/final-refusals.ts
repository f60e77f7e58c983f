import type { Executor } from '../domain/atom.js';
import type { Certificate } from '../domain/certificate.js';
import { isFinalFailure } from '../domain/finality.js';
import { canonicalJson } from '../hashing/content-id.js';
import { candidateOfCertificate, type Workspace } from '../workspace/workspace.js';

/** Who has refused which candidate: in a certificate, in a study, or in a command that stopped before it stored either. */
export function refusalsIn({
  certificates,
  studyCertificates,
  refusals,
  onDamage,
}: Workspace): Pick<Certificate, 'candidate' | 'executor'>[] {
  return [
    ...[...studyCertificates.all(onDamage), ...certificates.all(onDamage)].filter(({ rejection }) =>
      isFinalFailure(rejection),
    ),
    ...refusals
      .ofKind('validate')
      .map(({ about, model }) => ({ candidate: about, executor: { kind: 'model', model } as const })),
  ];
}

/** Finds a candidate's. A refusal stands whichever command met it, even one still running, and with whichever images. */
export function refusalsBy(identity: Executor, workspace: Workspace): (candidate: string) => Certificate | undefined {
  const stores = identity.kind === 'model' ? [workspace.studyCertificates, workspace.certificates] : [];
  const damaged = new Map<string, Error>();
  const followed = stores.map((store) => store.follow((error, id) => damaged.set(candidateOfCertificate(id), error)));
  const refusals = new Map<string, Certificate>();
  return (candidate) => {
    for (const one of followed.flatMap((news) => news()))
      if (isFinalFailure(one.rejection) && canonicalJson(one.executor) === canonicalJson(identity))
        refusals.set(one.candidate, one);
    // The certificate that cannot be read may be a refusal.
    if (damaged.has(candidate)) throw damaged.get(candidate);
    return refusals.get(candidate);
  };
}
