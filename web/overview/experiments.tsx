import type { ReactNode } from 'react';
import { cutStatements, spendingSection } from '../../src/report/spending-section.js';
import { link } from '../data/location.js';
import type { Activity, ExperimentsView } from '../data/shapes.js';
import { Status } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted, dollars, whole } from '../parts/figures.js';
import { Failure } from '../parts/notices.js';
import { type Column, Table } from '../parts/table.js';
import { usePage } from '../parts/use-page.js';
import { latestOn } from './work-state.js';

type Experiment = ExperimentsView['experiments'][number];

/** The stored runs say that it is unfinished, and its latest command says why. */
function shownState({ name, state }: Experiment, activity: Activity | undefined): string {
  const latest = latestOn(name, activity)?.state;
  if (state === 'running' && latest === 'waiting') return latest;
  const isTelling = latest === 'failed' || latest === 'interrupted' || latest === 'stopped' || latest === 'unknown';
  return state === 'unfinished' && isTelling ? latest : state;
}

function Remarks({ experiment: { name, outcomes, cancelled, resume } }: { experiment: Experiment }): ReactNode {
  const { infrastructure, unknown_stop: unknown } = outcomes;
  const remarks = [
    infrastructure > 0 && counted(infrastructure, 'infrastructure failure'),
    unknown > 0 && counted(unknown, 'unknown stop'),
  ].filter(Boolean);
  return (
    <div className="line">
      {doneIn({ outcomes }) > 0 && <a href={link('results', { experiment: name })}>Results</a>}
      {remarks.length > 0 && <span className="muted">Not scored: {remarks.join(', ')}.</span>}
      {cancelled > 0 && <span className="muted">{whole(cancelled)} cancelled.</span>}
      {resume !== null && <code>rangefactory {resume}</code>}
    </div>
  );
}

/** Those with an outcome that a score counts. */
function doneIn({
  outcomes: { infrastructure: _, unknown_stop: __, ...scored },
}: Pick<Experiment, 'outcomes'>): number {
  return Object.values(scored).reduce((sum, runs) => sum + runs, 0);
}

function columnsOf(activity: Activity | undefined): Column<Experiment>[] {
  return [
    { title: 'Experiment', cell: ({ name }) => <a href={link('runs', { experiment: name })}>{name}</a> },
    { title: 'State', cell: (one) => <Status of={shownState(one, activity)} /> },
    { title: 'Done', kind: 'figure', cell: (one) => whole(doneIn(one)) },
    { title: 'Pending', kind: 'figure', cell: ({ pending }) => whole(pending) },
    { title: 'Set aside', kind: 'figure', cell: ({ setAside }) => whole(setAside) },
    { title: 'More', heading: '', kind: 'prose', cell: (one) => <Remarks experiment={one} /> },
  ];
}

export function Experiments({ view, activity }: { view: ExperimentsView; activity: Activity | undefined }): ReactNode {
  const isOver = ({ state }: Experiment): number => Number(state === 'done' || state === 'cancelled');
  const [rows, pager] = usePage(
    view.experiments.toSorted((a, b) => isOver(a) - isOver(b)),
    8,
    'experiment',
  );
  return (
    <Card title="Experiments" actions={pager}>
      {view.unreadable.map((message) => (
        <Failure key={message} message={message} />
      ))}
      {rows.length > 0 ? (
        <div className="experiments">
          <Table columns={columnsOf(activity)} rows={rows} keyOf={({ name }) => name} />
        </div>
      ) : (
        <p className="muted">No agent has run yet.</p>
      )}
    </Card>
  );
}

/** The report's own table, so that the two cannot differ. */
export function Spending({ view: { spending } }: { view: ExperimentsView }): ReactNode {
  const [shown, pager] = usePage(
    spending.toSorted((a, b) => b.totalUsd - a.totalUsd),
    8,
    'account',
  );
  if (spending.length === 0) return null;
  const { title, table, notes = [] } = spendingSection(shown);
  const columns = (table?.columns ?? []).map(
    ({ title }, index): Column<readonly string[]> => ({
      title,
      kind: index === 0 ? 'prose' : title === 'Tokens' ? 'minor figure' : 'figure',
      cell: (row) => row[index],
    }),
  );
  const sum = (key: 'totalUsd' | 'countedUsd'): number => spending.reduce((total, one) => total + one[key], 0);
  const isWhole = spending.every(({ unpricedRequests, guessedUsd }) => unpricedRequests + guessedUsd === 0);
  const total = `${isWhole ? '' : 'At least '}${dollars(sum('totalUsd'))}, of which ${dollars(sum('countedUsd'))} is counted`;
  const note = ['Counted spending is that of the runs behind a score.', ...cutStatements(shown), ...notes];
  return (
    <Card title={title} hint={sum('totalUsd') > 0 && total} actions={pager} note={note.join(' ')}>
      <Table columns={columns} rows={table?.rows ?? []} />
    </Card>
  );
}
