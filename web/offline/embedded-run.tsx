import { type ReactNode, useMemo } from 'react';
import type { HtmlReportData, RunSummary } from '../data/shapes.js';
import { ActorName } from '../parts/badges.js';
import { Empty } from '../parts/notices.js';
import { GuideList, HiddenGuides } from '../ranges/guides.js';
import { RunFigures } from '../run/run-facts.js';
import { Matches, SearchBox } from '../run/search.js';
import { Transcript } from '../run/transcript.js';
import { TurnPager } from '../run/turn-pager.js';
import { usePosition } from '../run/use-position.js';
import { useSearch } from '../run/use-search.js';
import { embeddedLog } from './embedded-log.js';

type Log = HtmlReportData['transcripts'][string];

function Heading({ summary, children }: { summary: RunSummary; children?: ReactNode }): ReactNode {
  return (
    <div className="heading">
      <h1>
        <ActorName {...summary} />
      </h1>
      <RunFigures summary={summary} />
      <span className="muted">
        {summary.level} on {summary.template} ({summary.scale}) · {summary.experiment} · {summary.id}
      </span>
      {children}
    </div>
  );
}

function EmbeddedTranscript({ summary, log: { events, guides } }: { summary: RunSummary; log: Log }): ReactNode {
  const { read, find } = useMemo(() => embeddedLog(events), [events]);
  const lastTurn = Math.max(summary.turns, events.at(-1)?.turn ?? 0);
  const position = usePosition(lastTurn, false);
  const search = useSearch(position, { find, events: events.length });
  return (
    <div className="run">
      <Heading summary={summary}>
        <div className="actions">
          <SearchBox q={position.q} search={search} onType={position.type} />
          <TurnPager position={position} lastTurn={lastTurn} />
        </div>
      </Heading>
      {guides && (
        <HiddenGuides>
          <GuideList guides={guides} />
        </HiddenGuides>
      )}
      <div className="panes lone">
        <Transcript read={read} position={position} sought={search.sought} known={events.length} />
        {position.q !== '' && (
          <aside>
            <div className="tabbed">
              <div className="tab">
                <Matches search={search} />
              </div>
            </div>
          </aside>
        )}
      </div>
    </div>
  );
}

export function EmbeddedRun({ data, id }: { data: HtmlReportData; id: string }): ReactNode {
  const summary = data.runs.find((run) => run.id === id);
  if (!summary) return <Empty>This report holds no such run.</Empty>;
  const log = data.transcripts[id];
  if (log) return <EmbeddedTranscript summary={summary} log={log} />;
  return (
    <div className="run">
      <Heading summary={summary} />
      <Empty command="view">
        This report was made under the profile “{data.profile}”, and holds no transcript of this run. Its workspace
        does.
      </Empty>
    </div>
  );
}
