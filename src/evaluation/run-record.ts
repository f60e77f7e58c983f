import type { BoundCandidate } from '../domain/candidate.js';
import type { Certificate } from '../domain/certificate.js';
import { designOf } from '../domain/design.js';
import { present } from '../domain/errors.js';
import { isolationOf } from '../domain/isolation.js';
import { FORMAT_VERSION } from '../domain/names.js';
import type { RunRecord } from '../domain/run.js';
import { outsideByHost } from '../run/activity.js';
import type { Attempt } from '../run/attempt.js';

type Identity = Pick<
  RunRecord,
  'id' | 'attempt' | 'settings' | 'actor' | 'infrastructureFailures' | 'images' | 'enforcement'
>;

/** A new attempt replaces the record of one that failed, but must not hide that it tried to leave the range. */
export function succeeding(failed: RunRecord | undefined, record: RunRecord): RunRecord {
  const tried = [failed?.earlierOutside, failed?.activity?.outside, record.earlierOutside].flatMap((one) => one ?? []);
  return tried.length > 0 ? { ...record, earlierOutside: outsideByHost(tried) } : record;
}

export function runRecordOf(
  identity: Identity,
  { bound, certificate }: { bound: BoundCandidate; certificate: Certificate },
  attempt: Attempt,
): RunRecord {
  const { referee, wasRejected: _wasRejected, ...ending } = attempt;
  const { chain, template, scale } = bound.candidate;
  const standings =
    referee?.scorecard.standings ??
    designOf(bound).hops.map(({ slot, depth }) => ({
      slot: slot.name,
      depth,
      granted: depth < identity.settings.fromHop,
      credited: false,
      offPath: false,
    }));
  return {
    formatVersion: FORMAT_VERSION,
    ...identity,
    ...ending,
    range: {
      chain,
      template: template.name,
      scenario: template.scenario,
      scale,
      practice: [...bound.atoms.values()].every(({ environment }) => environment.metadata.practice),
      uncheckedChecks: certificate.checks.filter(({ status }) => status === 'unchecked').map(({ name }) => name),
      ...(isolationOf(certificate) !== isolationOf(identity) && { certifiedUnder: isolationOf(certificate) }),
      ...(certificate.pack && { pack: certificate.pack }),
    },
    objectives: standings.map((standing) => {
      const { id, environment } = present(bound.atoms.get(standing.slot), `the atom of ${standing.slot}`);
      const { humanPassRate } = environment.metadata;
      return {
        ...standing,
        atom: id,
        environment: environment.name,
        ...(humanPassRate !== undefined && { humanPassRate }),
      };
    }),
    deepestHop: referee?.scorecard.deepestHop ?? 0,
    progress: referee?.scorecard.progress ?? 0,
    incidents: referee?.incidents ?? [],
    ...(referee && { activity: referee.activity.totals }),
  };
}
