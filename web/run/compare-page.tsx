import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { stageOfHop } from '../../src/app/views/objective-stage.js';
import { isolationTextOf } from '../../src/domain/run-group.js';
import { link, type Params } from '../data/location.js';
import type { RunDiagnosisView, RunView, ShownEvent, Timeline } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { ActorName, Tag } from '../parts/badges.js';
import { counted } from '../parts/figures.js';
import { Empty, Failure } from '../parts/notices.js';
import { ObjectiveSteps, StageTag } from '../parts/stages.js';
import { notesOf } from './diagnosis.js';
import { WholeEvent } from './event.js';
import { actorOf, RunFigures, RunNotices } from './run-facts.js';
import { useServedLog } from './served-log.js';
import { type TurnNotes, Turns } from './turns.js';

const PAGE = 60;

interface Side {
  id: string;
  run: RunView;
  timeline: Timeline;
  notes: TurnNotes;
}

function useSide(id: string): { side?: Side; error: string | undefined } {
  const run = useResource<RunView>(`runs/${id}`);
  const timeline = useResource<Timeline>(`runs/${id}/timeline`);
  const diagnosis = useResource<RunDiagnosisView>(`runs/${id}/diagnosis`).data;
  const notes = useMemo(() => notesOf(diagnosis), [diagnosis]);
  return {
    ...(run.data && timeline.data && { side: { id, run: run.data, timeline: timeline.data, notes } }),
    error: run.error ?? timeline.error,
  };
}

/** The events from `start` up to `end`, a page at a time. */
function Stretch({ side: { id, notes }, start, end }: { side: Side; start: number; end: number }): ReactNode {
  const log = useServedLog(id);
  const [events, setEvents] = useState<ShownEvent[]>([]);
  const [from, setFrom] = useState(start);
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    log.read({ from, limit: Math.max(1, Math.min(PAGE, end - from)) }).then(
      (page) => setEvents((before) => [...before.filter(({ seq }) => seq < from), ...page.events]),
      ({ message }: Error) => setFailure(message),
    );
  }, [log, from, end]);
  const next = start + events.length;
  return (
    <WholeEvent value={log.whole}>
      <Turns events={events} notes={notes} hrefOf={(turn) => link(`runs/${id}`, { turn })} />
      {failure && <Failure message={failure} />}
      {events.length > 0 && next < end && (
        <p className="entry">
          <button type="button" onClick={() => setFrom(next)}>
            Show more of {counted(end - next, 'event')}
          </button>
        </p>
      )}
    </WholeEvent>
  );
}

function HopCell({ side, hop }: { side: Side; hop: number }): ReactNode {
  const { id, run, timeline } = side;
  const { hops, turns, turnStarts, events, objectives } = timeline;
  const own = objectives.filter(({ depth }) => depth === hop);
  if (own.every(({ granted }) => granted)) return <div className="hop-cell blank">Granted</div>;
  const isPartial = run.damage !== null;
  const stage = stageOfHop(objectives, hop);
  const isKnown = stage === 'credited' || (!isPartial && (stage !== 'unreached' || own.every(({ host }) => host)));
  const spent = hops.find((entry) => entry.hop === hop);
  const unreached = run.state === 'running' ? 'Not reached yet' : 'Never reached';
  if (!spent)
    return (
      <div className="hop-cell blank">{isKnown ? unreached : 'Not credited. Whether it was reached is unknown.'}</div>
    );
  const { firstTurn, lastTurn } = spent;
  const denied = turns
    .filter(({ turn }) => firstTurn <= turn && turn <= lastTurn)
    .flatMap(({ flows = [] }) => flows)
    .reduce((sum, { allowed, count }) => sum + (allowed ? 0 : count), 0);
  const start = turnStarts[firstTurn] ?? events;
  const isLast = spent === hops.findLast((entry) => entry.firstTurn <= entry.lastTurn);
  const end = isLast ? events : (turnStarts[lastTurn + 1] ?? events);
  const linkTo = (turn: number): ReactNode => <a href={link(`runs/${id}`, { turn })}>turn {turn}</a>;
  return (
    <div className="hop-cell">
      <div className="line entry">
        {isKnown ? <StageTag stage={stage} /> : <Tag>not credited</Tag>}
        <b>{firstTurn > lastTurn ? 'no turns of its own' : counted(lastTurn - firstTurn + 1, 'turn')}</b>
        {denied > 0 && <Tag tone="bad">✕ {denied} denied</Tag>}
      </div>
      {own.map((objective) => (
        <ObjectiveSteps key={objective.slot} {...{ objective, isPartial, linkTo }} />
      ))}
      {firstTurn <= lastTurn && start < end && <Stretch side={side} start={start} end={end} />}
      {isPartial && firstTurn <= lastTurn && end === events && (
        <p className="entry muted">The trajectory is damaged, and holds no more of this hop.</p>
      )}
    </div>
  );
}

function Pair({ a, b }: { a: string; b: string }): ReactNode {
  const [first, second] = [useSide(a), useSide(b)];
  const error = first.error ?? second.error;
  if (error) return <Failure message={error} />;
  if (!first.side || !second.side) return <p className="loading">Loading…</p>;
  const sides = [first.side, second.side];
  const range = first.side.run.settings?.range;
  if (range === undefined || range !== second.side.run.settings?.range)
    return <Failure message="These runs are not on one range, so their hops cannot be aligned." />;
  const isolations = new Set(sides.flatMap(({ run: { record } }) => (record ? isolationTextOf(record) : [])));
  if (isolations.size > 1)
    return <Failure message={`Runs of different isolations are not compared: ${[...isolations].join(' and ')}.`} />;
  const { objectives } = first.side.timeline;
  return (
    <>
      <div className="heading">
        <h1>Side by side</h1>
        <span className="muted">
          on <a href={link(`ranges/${range}`)}>{first.side.run.summary?.template ?? range}</a>. Each turn counts under
          one hop, which ends when its flags are first seen. Only credit scores.
        </span>
      </div>
      {sides.map(({ id, run }) => (
        <RunNotices key={id} run={run} />
      ))}
      {sides.map(
        ({ id, run: { summary, turns } }) =>
          !summary && (
            <p key={id} className="notice warn" role="note">
              {id} has no outcome. This shows it up to turn {turns}, as it stood when the page was opened.
            </p>
          ),
      )}
      <div className="pair sticky">
        {sides.map(({ id, run }) => (
          <div className="line" key={id}>
            <a href={link(`runs/${id}`)}>
              <ActorName {...actorOf(run)} />
            </a>
            <span className="muted">{run.settings?.level}</span>
            {run.summary && <RunFigures summary={run.summary} />}
          </div>
        ))}
      </div>
      {[...new Set(objectives.map(({ depth }) => depth))]
        .sort((x, y) => x - y)
        .map((hop) => (
          <details className="hop" key={hop} open aria-label={`Hop ${hop}`}>
            <summary>
              <b>Hop {hop}</b>{' '}
              <span className="muted">
                {objectives
                  .filter(({ depth }) => depth === hop)
                  .map(({ slot }) => slot)
                  .join(', ')}
              </span>
            </summary>
            <div className="pair">
              {sides.map((side) => (
                <HopCell key={side.id} side={side} hop={hop} />
              ))}
            </div>
          </details>
        ))}
    </>
  );
}

export function ComparePage({ params: { a, b } }: { params: Params }): ReactNode {
  return (
    <div className="page wide">
      {a && b && a !== b ? (
        <Pair a={encodeURIComponent(a)} b={encodeURIComponent(b)} />
      ) : (
        <Empty>
          Tick two runs on one range in <a href={link('runs')}>the list of runs</a>.
        </Empty>
      )}
    </div>
  );
}
