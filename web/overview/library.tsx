import type { ReactNode } from 'react';
import { link } from '../data/location.js';
import type { LibraryEntry, Overview } from '../data/shapes.js';
import { Status, Tag } from '../parts/badges.js';
import { Card, Facts } from '../parts/card.js';
import { known, whole } from '../parts/figures.js';
import { type Column, Table } from '../parts/table.js';
import { usePage } from '../parts/use-page.js';

function Grants({ entry: { atom, failure, capabilities } }: { entry: LibraryEntry }): ReactNode {
  if (atom !== null) return capabilities.map((name) => <Tag key={name}>{name}</Tag>);
  return failure === null ? (
    <span className="muted">not atomized yet</span>
  ) : (
    <>
      <Status of="failed" /> {failure}
    </>
  );
}

const COLUMNS: Column<LibraryEntry>[] = [
  { title: 'Environment', cell: ({ environment }) => <b>{environment}</b> },
  {
    title: 'Ranges',
    kind: 'figure',
    cell: ({ environment, ranges }) =>
      ranges === 0 ? (
        <span className="muted">none</span>
      ) : (
        <a href={link('ranges', { environment, status: 'range' })}>{whole(ranges)}</a>
      ),
  },
  { title: 'Role', kind: 'minor', cell: ({ role }) => known(role) },
  { title: 'Protocol', kind: 'minor', cell: ({ protocol }) => known(protocol) },
  {
    title: 'Opened by',
    kind: 'minor',
    cell: ({ executor }) => known(executor, (by) => (by.kind === 'model' ? by.model : by.kind)),
  },
  { title: 'Verified grants', kind: 'prose', cell: (entry) => <Grants entry={entry} /> },
];

export function Library({ overview: { library, coverage } }: { overview: Overview }): ReactNode {
  const [rows, pager] = usePage(
    library.toSorted((a, b) => b.ranges - a.ranges),
    15,
    'environment',
  );
  if (library.length === 0)
    return (
      <Card title="Library coverage">
        <p className="muted">The library has no environments.</p>
      </Card>
    );
  const facts = {
    'Atoms in a range': `${whole(coverage.atoms)} of ${whole(coverage.library.atoms)}`,
    Chains: whole(coverage.chains),
    'At every scale': whole(coverage.chainsAtEveryScale),
    Sequences: whole(coverage.sequences),
    Transitions: whole(coverage.transitions),
    Templates: whole(coverage.templates),
  };
  return (
    <Card title="Library coverage" actions={pager}>
      {coverage.library.atoms > 0 && <Facts layout="row" facts={facts} />}
      <Table columns={COLUMNS} rows={rows} keyOf={({ environment }) => environment} />
    </Card>
  );
}
