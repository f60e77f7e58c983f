// Where the ranges' certificates come from: under which isolation, and from which packs.
import type { ReactNode } from 'react';
import { link } from '../data/location.js';
import type { Overview, PackEntry } from '../data/shapes.js';
import { Tag } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted, whole } from '../parts/figures.js';
import { type Column, Table } from '../parts/table.js';
import { usePage } from '../parts/use-page.js';
import { ISOLATION_MEANINGS, isolationName } from '../ranges/isolation.js';

export function Isolations({ overview: { isolations, requiresVm } }: { overview: Overview }): ReactNode {
  if (isolations.length === 0 && !requiresVm) return null;
  return (
    <Card
      title="Isolation"
      hint="of the ranges’ certificates"
      note={requiresVm && 'This workspace requires VMs: it deploys nothing outside one.'}
    >
      {isolations.map((one) => (
        <div className="line" key={isolationName(one)}>
          <b>{isolationName(one)}</b>
          <a href={link('ranges', { status: 'range', isolation: one.isolation })}>{counted(one.ranges, 'range')}</a>
          <span className="muted">{ISOLATION_MEANINGS[one.isolation]}</span>
        </div>
      ))}
    </Card>
  );
}

const PACK_COLUMNS: Column<PackEntry>[] = [
  { title: 'Pack', cell: ({ id }) => <span className="id">{id}</span> },
  {
    title: 'Ranges',
    kind: 'figure',
    cell: ({ id, ranges }) =>
      ranges === 0 ? 0 : <a href={link('ranges', { pack: id, status: 'range' })}>{whole(ranges)}</a>,
  },
  { title: 'Made by', kind: 'minor', cell: ({ version }) => `version ${version}` },
  {
    title: 'Holds',
    kind: 'prose',
    cell: ({ solutions, isSameProtocol }) => (
      <>
        <Tag>{solutions ? 'solutions' : 'no solutions'}</Tag>
        {!isSameProtocol && <Tag tone="warn">another protocol</Tag>}
      </>
    ),
  },
];

export function Packs({ overview: { packs } }: { overview: Overview }): ReactNode {
  const [rows, pager] = usePage(packs, 8, 'pack');
  if (packs.length === 0) return null;
  const note =
    packs.some(({ isSameProtocol }) => !isSameProtocol) &&
    'Scores on a pack of another protocol cannot be compared with its maker’s.';
  return (
    <Card title="Packs" actions={pager} note={note}>
      <Table columns={PACK_COLUMNS} rows={rows} keyOf={({ id }) => id} />
    </Card>
  );
}
