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
  const latest = latestOn(name, activity);
  if (state === 'running' && latest === 'waiting') return latest;
  const isTelling = latest === 'failed' || latest === 'interrupted' || latest === 'stopped' || latest === 'unknown';
  return state === 'unfinished' && isTelling ? latest : state;
}

function ExperimentRow({
  experiment,
  activity,
}: {
  experiment: Experiment;
  activity: Activity | undefined;
}): ReactNode {
  const { name, runs, outcomes, pending, cancelled, setAside, resume } = experiment;
  const { infrastructure, unknown_stop: unknown } = outcomes;
  const done = runs - infrastructure - unknown;
  const counts = [
    `${whole(done)} done`,
    `${whole(pending)} pending`,
    setAside > 0 && `${whole(setAside)} set aside`,
    cancelled > 0 && `${whole(cancelled)} cancelled`,
    infrastructure > 0 && counted(infrastructure, 'infrastructure failure'),
    unknown > 0 && counted(unknown, 'unknown stop'),
  ];
  return (
    <div className="job">
      <div className="line">
        <b>{name}</b>
        <Status of={shownState(experiment, activity)} />
        <span>{counts.filter(Boolean).join(', ')}</span>
        <span className="actions links">
          {runs > 0 && <a href={link('runs', { experiment: name })}>Runs</a>}
          {done > 0 && <a href={link('results', { experiment: name })}>Results</a>}
        </span>
      </div>
      {resume !== null && (
        <p className="inset">
          To go on: <code>rangefactory {resume}</code>
        </p>
      )}
    </div>
  );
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
      {rows.map((experiment) => (
        <ExperimentRow key={experiment.name} experiment={experiment} activity={activity} />
      ))}
      {rows.length === 0 && <p className="muted">No agent has run yet.</p>}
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
