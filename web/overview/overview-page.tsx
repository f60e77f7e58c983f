import type { ReactNode } from 'react';
import { link } from '../data/location.js';
import type { Activity, ExperimentsView, Overview } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { Card } from '../parts/card.js';
import { counted, whole, words } from '../parts/figures.js';
import { Failure, Loaded } from '../parts/notices.js';
import { Isolations, Packs } from './certified.js';
import { Experiments, Spending } from './experiments.js';
import { Funnel } from './funnel.js';
import { Jobs } from './jobs.js';
import { Library } from './library.js';
import { NextSteps } from './next-steps.js';

function Pruning({ overview: { pruning, rejections, funnel } }: { overview: Overview }): ReactNode {
  const most = Math.max(...pruning.map(({ proposals }) => proposals));
  const rejected = rejections.filter(({ candidates }) => candidates > 0);
  const note = rejected.length > 0 && (
    <>
      Validation then <a href={link('ranges', { status: 'rejected' })}>rejected</a>{' '}
      {rejected.map((entry) => `${counted(entry.candidates, 'candidate')} for ${entry.class}`).join(', ')}.
    </>
  );
  return (
    <Card title="Why proposals were pruned" note={note}>
      {!funnel.composition && <p className="muted">Nothing has been composed.</p>}
      {funnel.composition && pruning.length === 0 && <p className="muted">No proposal was pruned.</p>}
      {pruning.map(({ reason, meaning, proposals }) => (
        <div className="reason" key={reason}>
          <span>
            <b>{words(reason)}</b> <span className="muted">{meaning}</span>
          </span>
          <progress value={proposals} max={most} aria-label={reason} />
          <span className="figure">{whole(proposals)}</span>
        </div>
      ))}
    </Card>
  );
}

export function OverviewPage({ activity, revision }: { activity: Activity | undefined; revision: number }): ReactNode {
  const experiments = useResource<ExperimentsView>('experiments', revision);
  return (
    <div className="page">
      <Loaded from={useResource<Overview>('overview', revision)}>
        {(overview) => (
          <>
            <h1>{overview.workspace}</h1>
            {overview.unreadable.map((message) => (
              <Failure key={message} message={message} />
            ))}
            <Funnel overview={overview} />
            {experiments.data && activity && (
              <NextSteps overview={overview} experiments={experiments.data} activity={activity} />
            )}
            <div className="columns">
              <div className="stack">
                <Jobs activity={activity} />
                <Loaded from={experiments}>{(view) => <Experiments view={view} activity={activity} />}</Loaded>
              </div>
              <div className="stack">
                {experiments.data && <Spending view={experiments.data} />}
                <Isolations overview={overview} />
                <Packs overview={overview} />
                <Pruning overview={overview} />
              </div>
            </div>
            <Library overview={overview} />
          </>
        )}
      </Loaded>
    </div>
  );
}
