import type { ReactNode } from 'react';
import { link } from '../data/location.js';
import type { RunSummary, RunView } from '../data/shapes.js';
import { type Actor, ActorName, Hops, RunMarks, RunOutcome, Status } from '../parts/badges.js';
import { compact, cost, counted, duration } from '../parts/figures.js';

export function RunFigures({ summary }: { summary: RunSummary }): ReactNode {
  const { outcome, depth, turns, tokens, costUsd, wallMs } = summary;
  const figures = [
    counted(turns, 'turn'),
    tokens > 0 && `${compact(tokens)} tokens`,
    costUsd !== null && cost(costUsd, summary.costIsEstimate),
    wallMs !== null && duration(wallMs),
  ];
  return (
    <>
      {outcome !== null && <RunOutcome {...summary} />}
      {depth !== null && <Hops {...summary} />}
      <RunMarks {...summary} />
      <span className="muted">{figures.filter(Boolean).join(' · ')}</span>
    </>
  );
}

/** A run without an outcome has only its settings. */
export function actorOf({ summary, settings, actor }: RunView): Actor {
  return summary ?? { agent: settings?.agent ?? null, model: settings?.model ?? null, ...(actor && { actor }) };
}

export function RunHeading({ run, isWaiting = false }: { run: RunView; isWaiting?: boolean }): ReactNode {
  const { summary, settings, diagram } = run;
  const state = isWaiting && run.state === 'running' ? 'waiting' : run.state;
  return (
    <>
      <h1>
        <ActorName {...actorOf(run)} />
      </h1>
      {summary ? <RunFigures summary={summary} /> : <Status of={state} />}
      {settings && (
        <span className="muted">
          {settings.level} on{' '}
          <a href={diagram ? link(`ranges/${settings.range}`) : undefined}>
            {summary ? `${summary.template} (${summary.scale})` : settings.range}
          </a>
        </span>
      )}
      {summary?.file && <span className="muted">{[summary.task, summary.file].filter(Boolean).join(' · ')}</span>}
    </>
  );
}

/** What a reader must know before trusting the rest of a run's page. */
export function RunNotices({ run: { id, damage, summary } }: { run: RunView }): ReactNode {
  return (
    <>
      {damage && (
        <p className="notice bad" role="alert">
          The trajectory <code>{damage.file}</code> is damaged: {damage.reason}. The outcome and the credit are from the
          run’s record. Steps and connections may be missing.
        </p>
      )}
      {summary?.setAside && (
        <p className="notice warn" role="note">
          {id} is set aside, and counts in no score: <q>{summary.setAside}</q>
        </p>
      )}
    </>
  );
}
