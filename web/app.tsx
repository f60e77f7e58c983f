// The viewer, as `rangefactory view` serves it.
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { IsOffline } from './data/connection.js';
import { link, type Place, usePlace } from './data/location.js';
import { type LiveActivity, useActivity } from './data/use-activity.js';
import { ConnectionStatus } from './overview/connection-status.js';
import { OverviewPage } from './overview/overview-page.js';
import { Empty } from './parts/notices.js';
import { Shell } from './parts/shell.js';
import { RangePage } from './ranges/range-page.js';
import { RangesPage } from './ranges/ranges-page.js';
import { ResultsPage } from './results/results-page.js';
import { ComparePage } from './run/compare-page.js';
import { RunPage } from './run/run-page.js';
import { DamagedRuns } from './runs/damaged-runs.js';
import { RunsPage } from './runs/runs-page.js';

const TABS = { '': 'Overview', ranges: 'Ranges', runs: 'Runs', results: 'Results' };

function pageAt({ path: [section = '', name], params }: Place, { activity, revision }: LiveActivity): ReactNode {
  const id = name && encodeURIComponent(name);
  switch (section) {
    case '':
      return <OverviewPage activity={activity} revision={revision} />;
    case 'ranges':
      return id ? <RangePage id={id} revision={revision} /> : <RangesPage params={params} revision={revision} />;
    case 'runs':
      return id ? (
        <RunPage id={id} activity={activity} revision={revision} />
      ) : (
        <RunsPage params={params} revision={revision} />
      );
    case 'compare':
      return <ComparePage key={`${params.a} ${params.b}`} params={params} />;
    case 'results':
      return <ResultsPage params={params} revision={revision} />;
    default:
      return (
        <Empty>
          There is no such view. <a href={link('')}>Go to the overview</a>
        </Empty>
      );
  }
}

function App(): ReactNode {
  const place = usePlace();
  const live = useActivity();
  const [section = '', name] = place.path;
  const isOfSingleRuns = section === 'compare' || (section === 'runs' && name !== undefined);
  return (
    <IsOffline value={live.isOffline}>
      <Shell
        tabs={TABS}
        current={section === 'compare' ? 'runs' : section}
        view={place.path.join('/')}
        status={<ConnectionStatus live={live} />}
      >
        {!isOfSingleRuns && <DamagedRuns revision={live.revision} />}
        {pageAt(place, live)}
      </Shell>
    </IsOffline>
  );
}

createRoot(document.getElementById('root') ?? document.body).render(<App />);
