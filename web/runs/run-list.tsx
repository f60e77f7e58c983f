import type { ReactNode } from 'react';
import { changed, countIn, go, link, type Params, queryOf } from '../data/location.js';
import type { Resource } from '../data/resource.js';
import type { Facets, RunPage, RunSort, RunSummary } from '../data/shapes.js';
import { ActorName, Hops, marksOf, RunMarks, RunOutcome, Tag } from '../parts/badges.js';
import { compact, cost, counted, duration, known, moment, whole } from '../parts/figures.js';
import { FilterText, only } from '../parts/filters.js';
import { AdviceLink, Empty, Loaded } from '../parts/notices.js';
import { type Column, Pager, Table } from '../parts/table.js';
import { RunFilters, runFilterIn } from './run-filter.js';
import { Ticked, tickColumn } from './ticks.js';
import { useKeptScroll } from './use-kept-scroll.js';

const PAGE_SIZE = 100;

export const listFilterIn = (params: Params): Params => ({ ...runFilterIn(params), ...only(params, ['setAside']) });

export function runQueryIn(params: Params): Params {
  const offset = String(countIn(params.offset) ?? 0);
  return { ...listFilterIn(params), ...only(params, ['sort', 'order']), offset, limit: String(PAGE_SIZE) };
}

function Place({
  run: { range, task, file, template, scale },
  isLinked,
}: {
  run: RunSummary;
  isLinked: boolean;
}): ReactNode {
  if (range === null)
    return (
      <span className="clipped" title={[task, file].filter(Boolean).join(' · ')}>
        {task} <span className="muted">{file}</span>
      </span>
    );
  return (
    <a className="subtle" title={range} href={isLinked ? link(`ranges/${range}`) : link('runs', { range })}>
      {template} <span className="muted">{scale}</span>
    </a>
  );
}

function columnsOf(
  { sort = 'startedAt', order = 'desc' }: Params,
  page: RunPage,
  isServed: boolean,
): Column<RunSummary>[] {
  const by = (key: RunSort, column: Column<RunSummary>): Column<RunSummary> => ({
    ...column,
    sorted: sort !== key ? undefined : order === 'asc' ? 'ascending' : 'descending',
    heading: (
      <a href={changed({ sort: key, order: sort === key && order === 'desc' ? 'asc' : 'desc', offset: '' })}>
        {column.title}
      </a>
    ),
  });
  return [
    {
      title: 'Run',
      cell: ({ id }) => (
        <a className="id" href={link(`runs/${id}`)}>
          {id}
        </a>
      ),
    },
    by('model', { title: 'Model and agent', cell: (run) => <ActorName {...run} /> }),
    by('outcome', { title: 'Outcome', cell: (run) => <RunOutcome {...run} /> }),
    by('deepestHop', { title: 'Hops', cell: (run) => <Hops {...run} /> }),
    ...notesColumn(page),
    { title: 'Range or task', cell: (run) => <Place run={run} isLinked={isServed} /> },
    by('level', { title: 'Level', cell: ({ level }) => known(level) }),
    by('experiment', {
      title: 'Experiment',
      kind: 'minor',
      cell: (run) => <span className="clipped">{known(run.experiment)}</span>,
    }),
    by('turns', { title: 'Turns', kind: 'figure', cell: ({ turns }) => whole(turns) }),
    by('tokens', { title: 'Tokens', kind: 'minor figure', cell: ({ tokens }) => compact(tokens) }),
    by('costUsd', {
      title: 'Cost',
      kind: 'minor figure',
      cell: (run) => known(run.costUsd, (usd) => cost(usd, run.costIsEstimate)),
    }),
    by('wallMs', { title: 'Time', kind: 'minor figure', cell: ({ wallMs }) => known(wallMs, duration) }),
    by('startedAt', { title: 'Started', kind: 'minor figure', cell: ({ startedAt }) => known(startedAt, moment) }),
  ];
}

/** A column that is shown only where some run of the page has something to say in it. */
function notesColumn({ items, answers }: RunPage): Column<RunSummary>[] {
  const cell = (run: RunSummary): ReactNode => (
    <>
      {run.setAside && <Tag tone="warn">set aside: {run.setAside}</Tag>}
      <RunMarks {...run} />
      {answers[run.id]?.map((answer) => (
        <span key={answer} title="A judge’s answer, model-labelled">
          <Tag tone="live">{answer}</Tag>
        </span>
      ))}
    </>
  );
  const isNeeded = items.some((run) => run.setAside || marksOf(run).length > 0 || Object.hasOwn(answers, run.id));
  return isNeeded ? [{ title: 'Notes', kind: 'notes', cell }] : [];
}

function SetAsideLink({ runs, params }: { runs: number; params: Params }): ReactNode {
  if (params.setAside) return <a href={changed({ setAside: '', offset: '' })}>Back to the other runs</a>;
  return runs > 0 && <a href={changed({ setAside: 'only', offset: '' })}>{counted(runs, 'more run')} set aside</a>;
}

interface RunListProps {
  page: Resource<RunPage>;
  facets: Facets | undefined;
  params: Params;
  /** False in a report, which has neither ranges nor timelines. */
  isServed: boolean;
}

export function RunList({ page, facets, params, isServed }: RunListProps): ReactNode {
  useKeptScroll(page.data && !page.isStale ? queryOf(runQueryIn(params)) : undefined);
  const filter = listFilterIn(params);
  const columns = page.data
    ? [...(isServed ? [tickColumn(params)] : []), ...columnsOf(params, page.data, isServed)]
    : [];
  const pager = page.data && (
    <Pager
      noun="run"
      size={PAGE_SIZE}
      offset={page.data.offset}
      total={page.data.total}
      onMove={(offset) => go(changed({ offset }))}
    />
  );
  return (
    <div className="page wide">
      <div className="heading">
        <h1>{filter.setAside ? 'Runs set aside' : 'Runs'}</h1>
        {isServed && !filter.setAside && <a href={link('results', filter)}>Results of these runs</a>}
        <SetAsideLink runs={page.data?.setAside ?? 0} params={params} />
        {pager}
      </div>
      <div className="filters">
        <FilterText label="Filter runs" params={params} />
        <RunFilters facets={facets} params={params} />
      </div>
      <Loaded from={page}>
        {({ items, total, setAside, unreadable }) => (
          <div className="card flush">
            {items.length > 0 && <Table columns={columns} rows={items} keyOf={({ id }) => id} />}
            {items.length === 0 &&
              (total + setAside + unreadable.length > 0 || Object.keys(filter).length > 0 ? (
                <Empty>
                  No run is here. <a href={link('runs')}>Show all runs</a>
                </Empty>
              ) : (
                <Empty>No run has finished yet. {isServed && <AdviceLink />}</Empty>
              ))}
          </div>
        )}
      </Loaded>
      {page.data && page.data.total > PAGE_SIZE && <div className="heading">{pager}</div>}
      {isServed && <Ticked params={params} />}
    </div>
  );
}
