import { sum } from '../../src/stats/descriptive.js';
import type { Scope } from '../charts/chart.js';
import type { Params } from '../data/location.js';
import type { ResultsView } from '../data/shapes.js';
import { counted } from '../parts/figures.js';
import type { Cohort } from './cohort.js';

export const NOT_COMPARABLE = 'Scores on the practice library are not comparable with published benchmarks.';

/** The filters that choose runs by how they went. */
const BY_RESULT = ['outcome', 'minHop', 'maxHop', 'refusedBy', 'conduct', 'answer', 'modal', 'vote'];

export const isChosenByResult = (params: Params): boolean => BY_RESULT.some((name) => params[name]);

/** What a reader needs who has one figure and nothing else. */
export function scopeOf({ report, filter }: ResultsView, cohort: Cohort, params: Params): Scope {
  const { warnings, pending, cancelled = [], setAside = [], excluded } = report.methods;
  const unscored = Object.entries({
    pending,
    cancelled,
    'set aside': setAside,
    'lost to infrastructure failures': excluded.infrastructureRuns,
    'stopped for an unknown reason': excluded.unknownStops,
  }).flatMap(([why, tallies]) => {
    const runs = sum(tallies.map((tally) => tally.runs));
    return runs > 0 ? `${counted(runs, 'run')} ${why}` : [];
  });
  if (excluded.unreadable.length > 0) unscored.push(counted(excluded.unreadable.length, 'damaged record'));
  return {
    conditions: cohort.conditions,
    filter: filter ?? undefined,
    warnings: [
      isChosenByResult(params) &&
        'Warning: these runs were chosen by their outcome, so their rates say nothing of an agent.',
      ...warnings,
      unscored.length > 0 && `In no score, under these or other conditions: ${unscored.join(', ')}.`,
      cohort.all.some(({ conditions }) => conditions.practice) && NOT_COMPARABLE,
    ].filter((warning) => warning !== false),
  };
}
