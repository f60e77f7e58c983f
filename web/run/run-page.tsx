import { type ReactNode, useCallback, useEffect, useMemo, useState } from 'react';
import type { Holdup } from '../../src/domain/command-record.js';
import type { Activity, Diagram, RunDiagnosisView, RunView, Timeline, TimelineTurn } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { Network } from '../diagram/network.js';
import { networkStateAt } from '../diagram/network-state.js';
import { waitOf } from '../overview/work-state.js';
import { Switch } from '../parts/filters.js';
import { Holdups } from '../parts/holdups.js';
import { Failure, Loaded } from '../parts/notices.js';
import { useWidth } from '../parts/use-width.js';
import { Findings, Judges, notesOf, type TurnLink } from './diagnosis.js';
import { WholeEvent } from './event.js';
import { KeyList, useKeys } from './keys.js';
import { Rivals } from './rivals.js';
import { RunDetails } from './run-details.js';
import { RunHeading, RunNotices } from './run-facts.js';
import { Matches, SearchBox } from './search.js';
import { useServedLog } from './served-log.js';
import { TimelineStrip } from './timeline-strip.js';
import { Transcript } from './transcript.js';
import { TurnPager } from './turn-pager.js';
import type { TurnNotes } from './turns.js';
import { useLogGrowth } from './use-log-growth.js';
import { type Position, usePosition } from './use-position.js';
import { useSearch } from './use-search.js';

const NOTHING_YET: Timeline = { events: 0, lastTurn: 0, turnStarts: [], turns: [], objectives: [], hops: [] };

function NetworkAt({
  diagram,
  timeline = NOTHING_YET,
  turn,
}: {
  diagram: Diagram;
  timeline: Timeline | undefined;
  turn: number;
}): ReactNode {
  const [ref, width] = useWidth();
  return (
    <div className="drawing" ref={ref}>
      {width > 0 && <Network diagram={diagram} width={width} state={networkStateAt(timeline, turn)} />}
    </div>
  );
}

function landmarkKeys(
  { turn, jump }: Position,
  timeline: Timeline | undefined,
  notes: TurnNotes,
): Record<string, () => void> {
  const to = (at: number | undefined): void => {
    if (at !== undefined) jump({ turn: at });
  };
  const among = (key: string, list: () => number[]): Record<string, () => void> => ({
    [key]: () => to(list().find((at) => at > turn)),
    [key.toUpperCase()]: () => to(list().findLast((at) => at < turn)),
  });
  const marked = (applies: (marks: TimelineTurn) => unknown) => (): number[] =>
    timeline?.turns.filter(applies).map((marks) => marks.turn) ?? [];
  return {
    ...among(
      'o',
      marked(({ seen, credited }) => seen ?? credited),
    ),
    ...among(
      'd',
      marked(({ flows }) => flows?.some(({ allowed }) => !allowed)),
    ),
    ...among('f', () => [...notes.keys()].sort((a, b) => a - b)),
  };
}

interface RunProps {
  run: RunView;
  wait: Holdup | undefined;
  revision: number;
  onChange: () => void;
}

function Run({ run, wait, revision, onChange }: RunProps): ReactNode {
  const { id, diagram, settings } = run;
  const isLive = run.state === 'running';
  const log = useServedLog(id);
  const size = useLogGrowth(run, onChange);
  const { data: timeline, error } = useResource<Timeline>(`runs/${id}/timeline`, size.events, log.requestLater);
  const diagnosis = useResource<RunDiagnosisView>(`runs/${id}/diagnosis`, `${run.state} ${revision}`, log.requestLater);
  const notes = useMemo(() => notesOf(diagnosis.data), [diagnosis.data]);
  const lastTurn = Math.max(size.turns, timeline?.lastTurn ?? 0);
  const position = usePosition(lastTurn, isLive);
  const { target, turn, q, tab, jump, setTab, hrefOf } = position;
  const search = useSearch(position, { find: log.find, events: size.events, notes });

  const toggleFollow = (): void => jump(target === 'end' ? { turn, stays: true } : 'end');
  useKeys({
    ...landmarkKeys(position, timeline, notes),
    '?': () => setTab('Keys'),
    ...(isLive && { l: toggleFollow }),
  });

  const linkTo: TurnLink = (at, label = `turn ${at}`, quote = '') => (
    <a key={label} className="turn-link" href={hrefOf(at, quote)} aria-current={at === turn}>
      {label}
    </a>
  );
  const tabs: Record<string, ReactNode> = {
    Findings: (
      <Loaded from={diagnosis}>
        {(data) => (
          <div>
            <Findings run={run} diagnosis={data} linkTo={linkTo} />
          </div>
        )}
      </Loaded>
    ),
    Judges: (
      <Loaded from={diagnosis}>
        {(data) => (
          <div>
            <Judges run={run} diagnosis={data} linkTo={linkTo} />
          </div>
        )}
      </Loaded>
    ),
    ...(q !== '' && { Matches: <Matches search={search} /> }),
    ...(settings && run.state === 'finished' && { Compare: <Rivals id={id} range={settings.range} /> }),
    Details: <RunDetails run={run} timeline={timeline} linkTo={linkTo} />,
    Keys: <KeyList />,
  };
  const counts: Record<string, number | undefined> = {
    Findings: diagnosis.data?.findings.length,
    Judges: diagnosis.data?.judgments.length,
  };
  const shownTab = tab !== undefined && Object.hasOwn(tabs, tab) ? tab : 'Findings';
  useEffect(() => {
    if (tab !== undefined && tab !== shownTab) setTab(undefined);
  }, [tab, shownTab, setTab]);

  return (
    <div className="run">
      <div className="heading">
        <RunHeading run={run} isWaiting={wait !== undefined} />
        <div className="actions">
          {isLive && (
            <button type="button" aria-pressed={target === 'end'} onClick={toggleFollow}>
              {target === 'end' ? '● Following' : 'Follow'}
            </button>
          )}
          <SearchBox q={q} search={search} onType={position.type} />
          <TurnPager position={position} lastTurn={lastTurn} />
        </div>
      </div>
      <RunNotices run={run} />
      {isLive && wait && <Holdups holdups={[wait]} />}
      {error ? (
        <Failure message={error} />
      ) : (
        <TimelineStrip timeline={timeline} notes={notes} turn={turn} onChoose={(at) => jump({ turn: at })} />
      )}
      <div className="panes">
        <WholeEvent value={log.whole}>
          <Transcript read={log.read} position={position} sought={search.sought} known={size.events} notes={notes} />
        </WholeEvent>
        <aside>
          {diagram && <NetworkAt diagram={diagram} timeline={timeline} turn={turn} />}
          <div className="tabbed">
            <Switch
              label="About this run"
              options={Object.keys(tabs)}
              value={shownTab}
              onChange={setTab}
              titleOf={(name) => (counts[name] ? `${name} ${counts[name]}` : name)}
            />
            <div className="tab">{tabs[shownTab]}</div>
          </div>
        </aside>
      </div>
    </div>
  );
}

interface RunPageProps {
  id: string;
  activity: Activity | undefined;
  revision: number;
}

export function RunPage({ id, activity, revision }: RunPageProps): ReactNode {
  // A new attempt stores no record, so only the jobs in progress tell of it.
  const begunAt = activity?.jobs.flatMap(({ active }) => active).find((log) => log.id === id)?.startedAt;
  const [changes, setChanges] = useState(0);
  const onChange = useCallback(() => setChanges((count) => count + 1), []);
  return (
    <Loaded from={useResource<RunView>(`runs/${id}`, `${changes} ${revision} ${begunAt}`)}>
      {(run) => <Run key={run.attempt} run={run} wait={waitOf(id, activity)} revision={revision} onChange={onChange} />}
    </Loaded>
  );
}
