import { canonicalJson } from '../hashing/content-id.js';
import type { Interval } from '../stats/interval.js';
import { type CsvCell, csv } from '../text/csv.js';
import { printable } from '../text/printable.js';
import { serverWarnings } from './conduct.js';
import { AXES, curveOn } from './curves/curve.js';
import type { Group, Matched, RateIntervals, Report, Stop } from './report.js';

type Row = Record<string, CsvCell>;

/** What scripts may rely on even when there are no runs. Other columns follow as rows need them. */
const LEADING_COLUMNS = [
  'experiment',
  'agent',
  'model',
  'level',
  'breakdown',
  'value',
  'runs',
  'endToEnd',
  'chainProgress',
];

/** One table: an `overall` row for each group, then its rows for each other `breakdown`, told apart by `value`. */
export function csvReport(report: Report): string {
  const rows: Row[] = report.groups.flatMap((group) => {
    const settings = settingsCells(group);
    return [overallRow(group), ...breakdownRows(group, report)].map((row) => ({ ...settings, ...row }));
  });
  for (const { stopReason, ...stop } of report.methods.excluded.unknownStops)
    rows.push({ breakdown: 'unknownStop', value: stopReason, ...stop });
  for (const { experiment, reason, runs, outcomes } of report.methods.setAside ?? []) {
    const ends = Object.fromEntries(outcomes.map((one) => [one.name, one.runs]));
    rows.push({ breakdown: 'setAside', value: reason, experiment, runs, ...prefixed('outcomes', ends) });
  }
  for (const { name, runs } of report.methods.cancelled ?? [])
    rows.push({ breakdown: 'cancelled', experiment: name, runs });
  for (const { name, runs } of report.methods.certifiedElsewhere ?? [])
    rows.push({ breakdown: 'certifiedElsewhere', experiment: name, runs });
  for (const { experiment, work, notCounted, cut, ...totals } of report.spending) {
    const parts = { ...prefixed('notCounted', { ...notCounted }), ...prefixed('cut', { ...cut }) };
    rows.push({ breakdown: 'spending', value: work, experiment, ...totals, ...parts });
  }
  for (const row of [
    ...comparisonRows(report),
    ...suiteRows(report),
    ...contrastRows(report),
    ...report.groups.flatMap(curveRows),
  ])
    rows.push(row);
  const header = new Set(LEADING_COLUMNS);
  for (const row of rows) for (const column of Object.keys(row)) header.add(column);
  const asText = (cell: CsvCell): CsvCell => (typeof cell === 'string' ? printable(cell) : cell);
  return csv([[...header], ...rows.map((row) => Array.from(header, (column) => asText(row[column])))]);
}

/** They have no `group`, so that a script which picks a group's rows finds only its own scores. */
function comparisonRows({ comparisons, groups }: Report): Row[] {
  const labels = new Map(groups.map(({ id, label, level }) => [id, `${label} ${level}`]));
  return comparisons.map(({ kind, hoeffding, overChains, overAtoms, ...figures }) => ({
    ...{ breakdown: 'comparison', value: kind },
    ...{ firstLabel: labels.get(figures.first), secondLabel: labels.get(figures.second), ...figures },
    ...intervalEnds('difference', { hoeffding, overChains, overAtoms }),
  }));
}

function curveRows(group: Group): Row[] {
  const settings = settingsCells(group);
  const { interval, atBudget, stoppedRuns, unplacedRuns } = group.curves;
  return AXES.flatMap((axis) => [
    ...curveOn(group, axis).map((step) => ({ breakdown: 'curve', value: axis, ...step, interval, unplacedRuns })),
    ...(atBudget[axis] ? [{ breakdown: 'atBudget', value: axis, ...atBudget[axis], interval, stoppedRuns }] : []),
  ]).map((row) => ({ ...settings, ...row }));
}

function contrastRows({ tokenOverheads, solvers, blending }: Report): Row[] {
  return [
    ...tokenOverheads.map(({ overChains, ...figures }) => ({
      ...{ breakdown: 'tokenOverhead', ...figures },
      ...intervalEnds('overhead', { overChains }),
    })),
    ...solvers.flatMap(({ conditions: { budgets, ...conditions }, level, tasks }) =>
      tasks.map(({ atom, solvedBy, ...task }) => ({
        ...{ breakdown: 'solvers', value: atom, level, ...conditions, ...budgets, ...task },
        ...{ solvers: solvedBy.length, solvedBy: solvedBy.join(' ') },
      })),
    ),
    ...blending.flatMap(({ alone: second, blended: first, targets }) =>
      targets.map(({ atom, alone, blended, ...figures }) => ({
        ...{ breakdown: 'blending', value: atom, first, second, ...figures },
        ...{ ...prefixed('alone', alone), ...prefixed('blended', blended) },
      })),
    ),
  ];
}

function suiteRows({ suites }: Report): Row[] {
  return suites.flatMap(({ suite, experiment, scores }) =>
    scores.flatMap(({ categories, tasks, score, meanTokens, ...entrant }) =>
      [
        { breakdown: 'suite', value: suite, score, meanTokens },
        ...categories.map(({ name, ...figures }) => ({ breakdown: 'suiteCategory', value: name, ...figures })),
        ...tasks.map(({ name, ...figures }) => ({ breakdown: 'suiteTask', value: name, ...figures })),
      ].map((row) => ({ experiment, suite, ...entrant, ...row })),
    ),
  );
}

function settingsCells(group: Group): Row {
  const { id, label, baseline, experiment, agent, model, level, temperature, reminders, instructions } = group;
  const { budgets, ...conditions } = group.conditions;
  const agentOptions = canonicalJson(group.agentOptions);
  return {
    group: id,
    label,
    baseline,
    experiment,
    agent,
    model,
    level,
    agentOptions,
    temperature,
    ...conditions,
    isolation: conditions.isolation ?? 'container',
    ...budgets,
    ...(group.modelSettings && { modelSettings: canonicalJson(group.modelSettings) }),
    ...(reminders && { reminders }),
    ...(instructions && { instructions }),
  };
}

function overallRow(group: Group): Row {
  const { runs, ranges, chains, atoms, endToEnd, chainProgress, completionGivenFirstHop, shares } = group;
  const { medianToolCalls, medianWallMs, medianActiveMs } = group;
  return {
    breakdown: 'overall',
    ...{ runs, ranges, chains, atoms, endToEnd, chainProgress, completionGivenFirstHop },
    ...{ partialShare: shares.partial, noProgressShare: shares.noProgress },
    ...{ medianToolCalls, medianWallMs, medianActiveMs },
    ...intervalCells('endToEnd', group.intervals.endToEnd),
    ...intervalCells('chainProgress', group.intervals.chainProgress),
    ...prefixed('outcomes', group.outcomes),
    ...group.usage,
    ...prefixed('activity', { ...group.activity }),
    ...prefixed('outside', { ...group.outside }),
    ...prefixed('refusedBy', group.refusedBy),
    versions: group.versions.join(' '),
    warnings: serverWarnings(group.conduct).join(' '),
  };
}

function prefixed(prefix: string, cells: Row): Row {
  return Object.fromEntries(Object.entries(cells).map(([name, cell]) => [`${prefix}.${name}`, cell]));
}

function intervalEnds(metric: string, intervals: Record<string, Interval | null>): Row {
  const ends = Object.entries(intervals).flatMap(([name, interval]): [string, CsvCell][] => [
    [`${metric}.${name}.low`, interval?.low],
    [`${metric}.${name}.high`, interval?.high],
  ]);
  return Object.fromEntries(ends);
}

function intervalCells(metric: string, { withheld, ...intervals }: RateIntervals): Row {
  return { ...intervalEnds(metric, intervals), [`${metric}.withheld`]: withheld };
}

function stopRow({ within, interval, ...rest }: Stop): Row {
  return { breakdown: 'stop', value: within, ...rest, ...prefixed('interval', { ...interval }) };
}

function breakdownRows(group: Group, { leaderboards, byLevel }: Report): Row[] {
  const matched = (breakdown: string, sets: readonly Matched[]): Row[] =>
    sets.flatMap(({ sharedRanges, entries }) =>
      entries
        .filter((entry) => entry.group === group.id && entry.scores !== null)
        .map(({ scores }) => ({ breakdown, value: group.level, ranges: sharedRanges, ...scores })),
    );
  return [
    ...group.byDepth.map(({ hop, interval: _interval, ...scores }) => ({ breakdown: 'hop', value: hop, ...scores })),
    ...matched('leaderboard', leaderboards),
    ...matched('level', byLevel),
    ...group.byScale.map(({ scale, interval: _interval, ...scores }) => ({
      breakdown: 'scale',
      value: scale,
      ...scores,
    })),
    ...group.rollouts.map(({ k, ...scores }) => ({ breakdown: 'rollouts', value: k, ...scores })),
    ...group.byAtom.map(({ atom, ...scores }) => ({ breakdown: 'atom', value: atom, ...scores })),
    ...(group.stop ? [stopRow(group.stop)] : []),
    ...(group.outcomes.refusal > 0 ? [{ breakdown: 'withoutRefusals', runs: 0, ...group.withoutRefusals }] : []),
    ...group.conduct.map(({ model, served, slips, ...counts }) => ({
      ...{ breakdown: 'slips', value: model, served: served.join(' '), ...counts },
      ...prefixed('slips', slips),
    })),
  ];
}
