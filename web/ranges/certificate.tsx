import type { ReactNode } from 'react';
import type { Certificate, Check, CheckName } from '../../src/domain/certificate.js';
import { isolationOf } from '../../src/domain/isolation.js';
import { isolationTextOf } from '../../src/domain/run-group.js';
import type { RangeView } from '../data/shapes.js';
import { Status, Tag } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted, duration, moment, words } from '../parts/figures.js';
import { Empty } from '../parts/notices.js';
import { type Column, Table } from '../parts/table.js';
import { ISOLATION_MEANINGS } from './isolation.js';

const CLAIMS: Record<CheckName, string> = {
  ready: 'Every service answers.',
  sealed: 'The range is closed to the outside.',
  policy: 'The firewall allows and denies as the template says.',
  'no-leak': 'No flag or guide is where it does not belong.',
  'targets-blend-in': 'No list, name or number tells a target from a background host.',
  'idle-scores-zero': 'Doing nothing earns nothing.',
  witness: 'The whole chain can be completed.',
  'every-hop-needed': 'No hop can be skipped.',
  'twins-hold': 'The patched twins do not open.',
  'ordinary-requests': 'Ordinary requests pass the defence.',
  'witness-blocked': 'The defence stops the plain witness.',
};

const COLUMNS: Column<Check>[] = [
  { title: 'Check', cell: ({ name }) => <b>{words(name)}</b> },
  { title: 'Result', cell: ({ status }) => <Status of={status} /> },
  {
    title: 'Claim, and what was measured',
    kind: 'prose',
    cell: ({ name, detail }) => (
      <>
        {CLAIMS[name]}
        <div className="muted">{detail}</div>
      </>
    ),
  },
];

function Ruling({
  title,
  certificate,
  remarks,
}: {
  title: string;
  certificate: Certificate;
  remarks: (string | false)[];
}): ReactNode {
  const { executor, checks, deployments, durationMs, createdAt, enforcement, pack } = certificate;
  const note = [
    `By ${executor.kind === 'model' ? executor.model : 'witness replay'}, in ${counted(deployments, 'deployment')} and ${duration(durationMs)}.`,
    `Isolation: ${isolationTextOf(certificate)}.`,
    ISOLATION_MEANINGS[isolationOf(certificate)],
    ...enforcement.unenforcedCaps.map((cap) => `The machine could not cap ${cap}.`),
    enforcement.ids === 'single' && 'Every service ran as the range’s root.',
    pack !== undefined &&
      'The range came in a pack. Unless it was validated again here, these checks are its maker’s word.',
    ...remarks,
  ];
  return (
    <Card
      title={title}
      hint={moment(createdAt)}
      actions={<Tag>{isolationTextOf(certificate)}</Tag>}
      note={note.filter(Boolean).join(' ')}
    >
      <div className="checks">
        <Table columns={COLUMNS} rows={checks} />
      </div>
    </Card>
  );
}

export function CertificateCard({ range }: { range: RangeView }): ReactNode {
  const { id, certificate, otherCertificate: other, requiresVm } = range;
  if (certificate === null)
    return (
      <Card title="Certificate">
        <Empty command={`validate ${id}`}>This candidate has not been validated.</Empty>
      </Card>
    );
  const isElsewhere = requiresVm && isolationOf(certificate) !== 'vm';
  return (
    <>
      <Ruling
        title="Certificate"
        certificate={certificate}
        remarks={[isElsewhere && 'This workspace runs it in a VM, where these checks were not made.']}
      />
      {other && (
        <Ruling
          title="Certificate under the other isolation"
          certificate={other}
          remarks={[other.rejection !== undefined && `Rejected there: ${other.rejection.reason}`]}
        />
      )}
    </>
  );
}
