import { type ReactNode, useMemo } from 'react';
import { FigureScope } from '../charts/chart.js';
import { changed, go, link, type Params } from '../data/location.js';
import type { Resource } from '../data/resource.js';
import type { Bottlenecks, HopsView, ResultsView } from '../data/shapes.js';
import { Card } from '../parts/card.js';
import { Switch } from '../parts/filters.js';
import { AdviceLink, Empty } from '../parts/notices.js';
import { runFilterIn } from '../runs/run-filter.js';
import { BottleneckMap } from './bottlenecks.js';
import { ByDepth, ByLevel, ByScale, CostAgainstProgress } from './breakdowns.js';
import { type Cohort, cohortOf } from './cohort.js';
import { isChosenByResult, scopeOf } from './figure-scope.js';
import { HopModel } from './hop-model.js';
import { Leaderboard } from './leaderboard.js';
import { PanelVotesChart } from './panel-votes.js';
import { ProgressCurves } from './progress-curves.js';
import { RunEndings } from './run-endings.js';
import { FoldedTable, TableCards } from './section-table.js';
import { TaskGrid } from './task-grid.js';

function CohortChoice({ cohort: { choices, conditions, levels, level } }: { cohort: Cohort }): ReactNode {
  return (
    <div className="filters">
      {levels.length > 1 && (
        <Switch label="Level shown" options={levels} value={level} onChange={(at) => go(changed({ at }))} />
      )}
      {choices.length === 1 ? (
        <span className="muted">{conditions}</span>
      ) : (
        <>
          <select
            aria-label="Conditions"
            className="long"
            value={conditions}
            onChange={({ target }) => go(changed({ conditions: target.value }))}
          >
            {choices.map((text) => (
              <option key={text}>{text}</option>
            ))}
          </select>
          <span className="muted">Runs under different conditions are never compared.</span>
        </>
      )}
    </div>
  );
}

interface ResultsProps {
  results: ResultsView;
  bottlenecks: Resource<Bottlenecks>;
  /** Undefined until the reader asks, where the runs are very many. */
  hops: Resource<HopsView> | undefined;
  params: Params;
  isServed?: boolean;
}

export function Results({ results, bottlenecks, hops, params, isServed = false }: ResultsProps): ReactNode {
  const { report, sections } = results;
  const cohort = useMemo(() => cohortOf(report, params), [report, params]);
  const methods = (
    <Card title="Methods">
      <ul className="methods">
        {report.methods.statements.map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </Card>
  );
  const answers = <TableCards sections={results.answers} hint="model-labelled" />;
  if (!cohort)
    return (
      <FigureScope value={{ filter: results.filter ?? undefined }}>
        <div className="card">
          {Object.keys(runFilterIn(params)).length > 0 ? (
            <Empty>
              No scored run matches these filters. <a href={link('results')}>Clear them</a>
            </Empty>
          ) : (
            <Empty>
              There is nothing to score yet. Imported runs and infrastructure failures are never scored.{' '}
              {isServed && <AdviceLink />}
            </Empty>
          )}
        </div>
        {results.panels.length > 0 && <PanelVotesChart results={results} params={params} />}
        {answers}
        {results.runs > 0 && methods}
      </FigureScope>
    );
  return (
    <FigureScope value={scopeOf(results, cohort, params)}>
      {isChosenByResult(params) && (
        <p className="notice">These runs were chosen by their outcome, so their rates say nothing of an agent.</p>
      )}
      {report.methods.warnings.map((warning) => (
        <p key={warning} className="notice">
          {warning}
        </p>
      ))}
      <CohortChoice cohort={cohort} />
      <Leaderboard report={report} cohort={cohort} />
      <div className="columns even">
        <ByDepth cohort={cohort} />
        <ByLevel cohort={cohort} report={report} />
        <ByScale cohort={cohort} />
        <CostAgainstProgress cohort={cohort} costs={results.costs} />
      </div>
      <ProgressCurves cohort={cohort} />
      <RunEndings report={report} cohort={cohort} />
      <TaskGrid grid={results.grid} cohort={cohort} />
      <HopModel hops={hops} cohort={cohort} params={params} />
      <BottleneckMap bottlenecks={bottlenecks} cohort={cohort} />
      <PanelVotesChart results={results} cohort={cohort} params={params} />
      {answers}
      <Card title="Tables" hint="As the report command prints them">
        <div>
          {sections.map((section) => (
            <FoldedTable key={`${section.title} ${section.subtitle}`} section={section} />
          ))}
        </div>
      </Card>
      {methods}
    </FigureScope>
  );
}
