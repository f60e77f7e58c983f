import { sum } from '../stats/descriptive.js';
import type { Interval } from '../stats/interval.js';
import { counted, percent, points, span, whole } from './figures.js';
import type { Group } from './report.js';
import { columns, type Section } from './section.js';

export const NOT_FIXED =
  'These take the number of runs as fixed, so they do not hold for a group under a stopping rule. Quote its own interval.';

/** What may stand beside the end-to-end rate of a group under a stopping rule. A part of such a group has none. */
export const ruleIntervalOf = ({ stop, runs }: Group): Interval | null => (stop?.runs === runs ? stop.interval : null);

export function stopSection(groups: readonly Group[]): Section {
  const rows = groups.flatMap(({ label, level, stop }) => {
    if (!stop) return [];
    const { within, isMet, chains, plannedChains, endToEnd, interval, sparedRuns } = stop;
    const target = `within ${points(within)}, ${isMet ? 'met' : 'not met'}`;
    const figures = [`${whole(chains)} of ${whole(plannedChains)}`, percent(endToEnd), span(interval, points)];
    return [[label, level, target, ...figures, whole(sparedRuns)]];
  });
  return {
    title: 'End to end, under the stopping rule',
    table: { columns: columns(['Agent', 'Level', 'Target'], ['Chains', 'Rate', '95% interval', 'Runs spared']), rows },
    notes: [
      'Quote this interval: it holds however often the results were looked at. It is for the whole group, whatever ' +
        'else narrows the report.',
    ],
  };
}

/** For the report's methods. */
export function stopStatements(groups: readonly Group[]): string[] {
  const stops = groups.flatMap(({ stop }) => stop ?? []);
  if (stops.length === 0) return [];
  return [
    `Under a stopping rule: ${counted(stops.length, 'group')}. Spared by it, and not pending: ` +
      `${counted(sum(stops.map(({ sparedRuns }) => sparedRuns)), 'run')}. Its interval is a confidence sequence over ` +
      'chains, and holds for these atoms. Every other interval and p-value takes the number of runs as fixed, and is ' +
      'only approximate for these groups.',
  ];
}
