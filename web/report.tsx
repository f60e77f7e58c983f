// The HTML report: the viewer's results and run list, over data embedded in the page.
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { speltOut } from '../src/text/spelt-out.js';
import { link, usePlace } from './data/location.js';
import type { HtmlReportData } from './data/shapes.js';
import { EmbeddedRun } from './offline/embedded-run.js';
import { embeddedFacets, embeddedPage } from './offline/embedded-runs.js';
import { counted, moment } from './parts/figures.js';
import { DamagedJudgments, LeftOut } from './parts/notices.js';
import { Shell } from './parts/shell.js';
import { Results } from './results/results.js';
import { runFilterIn } from './runs/run-filter.js';
import { RunList, runQueryIn } from './runs/run-list.js';

const TABS = { '': 'Results', runs: 'Runs' };
const data = speltOut(JSON.parse(document.getElementById('data')?.textContent ?? '') as HtmlReportData);
const damaged = (data.damaged ?? []).map((file) => ({ file }));

function Report(): ReactNode {
  const { path, params } = usePlace();
  const [section, id] = path;
  const isRuns = section === 'runs';
  return (
    <Shell
      tabs={TABS}
      current={isRuns ? 'runs' : ''}
      view={path.join('/')}
      status={
        <span className="muted minor">
          {moment(data.createdAt)} · profile {data.profile}
        </span>
      }
    >
      {!id && <LeftOut files={damaged} total={damaged.length} />}
      {!isRuns && <DamagedJudgments files={data.results.damagedJudgments} />}
      {isRuns && id && <EmbeddedRun data={data} id={id} />}
      {isRuns && !id && (
        <RunList
          page={{ data: embeddedPage(data, runQueryIn(params)) }}
          facets={embeddedFacets(data, runFilterIn(params))}
          params={params}
          isServed={false}
        />
      )}
      {!isRuns && (
        <div className="page">
          <div className="heading">
            <h1>{data.experiment ?? 'Results'}</h1>
            <a href={link('runs')}>{counted(data.runs.length, 'run')}</a>
          </div>
          <Results
            results={data.results}
            bottlenecks={{ data: data.bottlenecks }}
            hops={{ data: data.hops }}
            params={Object.fromEntries(Object.entries(params).filter(([name]) => !(name in runFilterIn(params))))}
          />
        </div>
      )}
    </Shell>
  );
}

createRoot(document.getElementById('root') ?? document.body).render(<Report />);
