// The figures of `report --figures`. This runs in Node: it renders the Results page, and keeps each of its charts.
import { renderToStaticMarkup } from 'react-dom/server';
import { speltOut } from '../src/text/spelt-out.js';
import { type Chart, ChartCollector, type Scope } from './charts/chart.js';
import { figureFile } from './charts/figure-file.js';
import type { Params } from './data/location.js';
import type { FigureFile, ResultsData } from './data/shapes.js';
import { cohortOf } from './results/cohort.js';
import { Results } from './results/results.js';

/** Every set of conditions, at each of its levels. */
function addressesOf({ results: { report } }: ResultsData): Params[] {
  return (cohortOf(report, {})?.choices ?? []).flatMap((conditions) =>
    (cohortOf(report, { conditions })?.levels ?? []).map((at) => ({ conditions, at })),
  );
}

export function drawFigures(given: ResultsData): FigureFile[] {
  const data = speltOut(given);
  const charts: [Chart, Scope][] = [];
  for (const params of addressesOf(data))
    renderToStaticMarkup(
      <ChartCollector value={(chart, scope) => charts.push([chart, scope])}>
        <Results
          results={data.results}
          bottlenecks={{ data: data.bottlenecks }}
          hops={{ data: data.hops }}
          params={params}
        />
      </ChartCollector>,
    );
  // A chart of all levels is on the page of each.
  const files = charts.map(([chart, scope]) => figureFile(chart, scope));
  return [...new Map(files.map((file) => [file.svg, file])).values()];
}
