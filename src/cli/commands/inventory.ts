import { resolve } from 'node:path';
import { summaryOf } from '../../app/compose.js';
import { init as initIn, listCandidates, showCandidate } from '../../app/inventory.js';
import type { Session } from '../../app/session.js';
import { isolationOf } from '../../domain/isolation.js';
import { isolationTextOf } from '../../domain/run-group.js';
import { counted, printable } from '../../text/printable.js';
import { columns, terminalTable } from '../../text/table.js';
import { advice } from '../advice.js';
import { candidatesText, chainText, environmentOf, rejectionsText } from '../factory-text.js';
import { objectiveGraphText } from '../objective-graph.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';

export async function init(
  session: Session,
  options: GlobalOptions & { empty?: boolean; requireVm?: boolean },
): Promise<void> {
  const { environments, requiresVm } = await initIn(session, options);
  const folder = resolve(options.C);
  print(options, { workspace: folder, environments, ...(requiresVm && { requiresVm }) }, () => [
    `The workspace ${printable(folder)} has ${counted(environments, 'environment')}.`,
    requiresVm && 'Its ranges run only in VMs. "rangefactory vm prepare" makes this machine ready for that.',
    environments > 0
      ? advice(options, 'Next: rangefactory atomize')
      : advice(options, 'Next: put your own under environments/, then run rangefactory atomize'),
  ]);
}

export async function list(session: Session, options: GlobalOptions): Promise<void> {
  const { candidates, certificates } = listCandidates(session);
  const listed = candidates.map((candidate) => {
    const certificate = certificates.get(candidate.id);
    return {
      ...summaryOf(candidate),
      status: certificate ? (certificate.rejection ? 'rejected' : 'range') : 'candidate',
    };
  });
  print(options, { candidates: listed }, () => [
    candidates.length > 0
      ? candidatesText(candidates, certificates)
      : advice(options, 'There are no candidates yet. Run "rangefactory compose".'),
  ]);
}

export async function show(session: Session, options: GlobalOptions, id: string): Promise<void> {
  const { candidate, certificate, otherCertificate, hosts: laidOut } = showCandidate(session, id);
  const hosts = laidOut.map(({ name, address, kind, slot, protocol, service }) => ({
    ...{ name, address, kind, slot, protocol },
    ...service,
  }));
  const environments = new Map(candidate.bindings.map(({ slot, atom }) => [slot, environmentOf(atom)]));
  const isolation = certificate ? isolationOf(certificate) : null;
  print(options, { candidate, hosts, certificate: certificate ?? null, isolation, otherCertificate }, () => [
    `${candidate.id}: ${chainText(candidate)}, in ${candidate.template.name} at scale ${candidate.scale}`,
    objectiveGraphText(candidate.template.slots, (slot) => environments.get(slot) ?? ''),
    terminalTable({
      columns: columns('Host', 'Address', 'Kind', 'Slot', 'Service'),
      rows: hosts.map(({ name, address, kind, slot = '', protocol, port, transport }) => [
        name,
        address,
        kind,
        slot,
        port ? `${protocol} ${port}/${transport}` : '',
      ]),
    }),
    certificate
      ? terminalTable({
          columns: columns('Check', 'Status', 'Detail'),
          rows: certificate.checks.map(({ name, status, detail }) => [name, status, detail]),
        })
      : 'It has not been validated.',
    certificate?.rejection && rejectionsText([{ id: candidate.id, ...certificate.rejection }]),
    certificate && `Validated under the isolation ${isolationTextOf(certificate)}.`,
    otherCertificate &&
      printable(
        `Under ${isolationTextOf(otherCertificate)} it was ${otherCertificate.rejection ? `rejected: ${otherCertificate.rejection.reason}` : 'accepted.'}`,
      ),
  ]);
}
