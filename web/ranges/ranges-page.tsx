import type { ReactNode } from 'react';
import { changed, countIn, go, link, type Params, queryOf } from '../data/location.js';
import type { RangePage, RangeSummary } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { Status, Tag } from '../parts/badges.js';
import { whole } from '../parts/figures.js';
import { FilterChips, FilterChoice, FilterText, only } from '../parts/filters.js';
import { AdviceLink, Empty, Failure, Loaded } from '../parts/notices.js';
import { type Column, Pager, Table } from '../parts/table.js';
import { isolationName } from './isolation.js';

const PAGE_SIZE = 100;
const CHOICES = {
  status: ['range', 'rejected', 'candidate'],
  scale: ['none', 'low', 'medium', 'high'],
  scenario: ['chained', 'single', 'blended', 'defended'],
  isolation: ['container', 'vm'],
};
const CHIPS = { environment: 'with', atom: 'with', chain: 'of', pack: 'from', depth: 'depth' };

const COLUMNS: Column<RangeSummary>[] = [
  {
    title: 'Range',
    cell: ({ id }) => (
      <a className="id" href={link(`ranges/${id}`)}>
        {id}
      </a>
    ),
  },
  {
    title: 'Status',
    cell: ({ status, rejection }) => (
      <>
        <Status of={status} /> <span className="muted">{rejection?.class}</span>
      </>
    ),
  },
  {
    title: 'Isolation',
    kind: 'minor',
    cell: ({ isolation, isEmulated, pack }) => (
      <>
        {isolation && isolationName({ isolation, isEmulated })}{' '}
        {pack !== null && (
          <span title={pack}>
            <Tag>pack</Tag>
          </span>
        )}
      </>
    ),
  },
  { title: 'Template', cell: ({ template }) => template },
  { title: 'Scale', cell: ({ scale }) => scale },
  { title: 'Environments', kind: 'minor', cell: ({ environments }) => environments.join(' › ') },
  { title: 'Hops', kind: 'figure', cell: ({ depth }) => depth },
  { title: 'Hosts', kind: 'figure', cell: ({ hosts }) => hosts },
  {
    title: 'Runs',
    kind: 'figure',
    cell: ({ id, runs }) => (runs === 0 ? 0 : <a href={link('runs', { range: id })}>{whole(runs)}</a>),
  },
];

export function RangesPage({ params, revision }: { params: Params; revision: number }): ReactNode {
  const filter = only(params, ['q', 'template', ...Object.keys(CHOICES), ...Object.keys(CHIPS)]);
  const page = useResource<RangePage>(
    `ranges${queryOf({ ...filter, offset: countIn(params.offset), limit: PAGE_SIZE })}`,
    revision,
  );
  return (
    <div className="page wide">
      <div className="heading">
        <h1>Ranges</h1>
        {page.data && (
          <Pager
            noun="candidate"
            size={PAGE_SIZE}
            offset={page.data.offset}
            total={page.data.total}
            onMove={(offset) => go(changed({ offset }))}
          />
        )}
      </div>
      <div className="filters">
        <FilterText label="Filter ranges" params={params} />
        {Object.entries({ ...CHOICES, template: page.data?.templates ?? [] }).map(([name, values]) => (
          <FilterChoice key={name} name={name} options={values.map((value) => ({ value }))} params={params} />
        ))}
        <FilterChips labels={CHIPS} params={params} />
      </div>
      {page.data?.unreadable.map((message) => (
        <Failure key={message} message={message} />
      ))}
      <Loaded from={page}>
        {({ items, templates }) => (
          <div className="card flush">
            {items.length > 0 && <Table columns={COLUMNS} rows={items} keyOf={({ id }) => id} />}
            {templates.length === 0 && (
              <Empty>
                There are no candidates yet. <AdviceLink />
              </Empty>
            )}
            {templates.length > 0 && items.length === 0 && (
              <Empty>
                No range is here. <a href={link('ranges')}>Show all ranges</a>
              </Empty>
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}
