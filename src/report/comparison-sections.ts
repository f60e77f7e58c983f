// The sections that set groups against each other.
import type { Interval } from '../stats/interval.js';
import { counted, percent, points, pValue, signedPoints, span, UNKNOWN, whole } from './figures.js';
import type { Comparison, Group, Leaderboard, Matched } from './report.js';
import { SCORE_TITLES, scoreCells } from './score-sections.js';
import { columns, type Detail, type Section } from './section.js';
import { ruleIntervalOf } from './stop-section.js';

export type GroupById = (id: string) => Group;

const MOST_COMPARISONS = 20;

const COMPARISON_TITLES: Record<Comparison['kind'], string> = {
  agents: 'Agent against agent',
  levels: 'Level against level',
  scales: 'Scale high against none',
};

function intervalCell(group: Group): string {
  if (group.stop) {
    const interval = ruleIntervalOf(group);
    return `${interval ? span(interval, points) : UNKNOWN}‡`;
  }
  const { overChains, hoeffding } = group.intervals.endToEnd;
  return overChains === null ? `${span(hoeffding, points)}†` : span(overChains, points);
}

export function leaderboardSection(board: Leaderboard, groupById: GroupById): Section {
  const entries = board.entries.map((entry) => ({ ...entry, own: groupById(entry.group) }));
  const differ = entries.some(
    ({ own, scores }) => own.ranges !== board.sharedRanges || percent(own.endToEnd) !== percent(scores?.endToEnd),
  );
  const showShared = differ && entries.length > 1 && board.sharedRanges > 0;
  const rows = entries.map(({ rank, own, scores }) => {
    return [
      rank === null ? UNKNOWN : whole(rank),
      own.label,
      ...(showShared ? [percent(scores?.endToEnd)] : []),
      whole(own.runs),
      ...scoreCells(own).toSpliced(1, 0, intervalCell(own)),
    ];
  });
  const reasons = new Set(
    entries
      .filter(({ own }) => !own.stop)
      .map(({ own }) => own.intervals.endToEnd)
      .filter(({ overChains }) => overChains === null)
      .map(({ withheld }) => withheld),
  );
  const figures = [...(showShared ? ['Shared'] : []), 'Runs', ...SCORE_TITLES.toSpliced(1, 0, '95%, chains')];
  return {
    title: `Leaderboard at ${board.level}`,
    table: { columns: columns(['#', 'Agent'], figures), rows },
    notes: [
      showShared &&
        `Ranked by Shared: end to end on the ${counted(board.sharedRanges, 'range')} that all ran. ` +
          "Other columns cover each agent's own runs.",
      board.sharedRanges === 0 && 'Not ranked: no range was run by all of them.',
      reasons.size > 0 && `† Hoeffding's bound, in place of a bootstrap: ${[...reasons].join('; ')}.`,
      entries.some(({ own }) => own.stop) &&
        "‡ The stopping rule's interval, in place of a bootstrap. A part of a group has none.",
    ].filter((note) => note !== false),
  };
}

export function levelSection(byLevel: readonly Matched[], groupById: GroupById): Section {
  const rows = byLevel.flatMap(({ entries, sharedRanges }) =>
    entries.flatMap(({ group, scores }) => {
      const { label, level } = groupById(group);
      return scores === null ? [] : [[label, level, whole(sharedRanges), ...scoreCells(scores)]];
    }),
  );
  const table = { columns: columns(['Agent', 'Level'], ['Ranges', ...SCORE_TITLES]), rows };
  return { title: 'By level, on shared ranges', table, notes: [] };
}

export function comparisonSection(
  kind: Comparison['kind'],
  comparisons: readonly Comparison[],
  groupById: GroupById,
  detail: Detail,
): Section {
  const all = comparisons.filter((comparison) => comparison.kind === kind);
  const full = detail === 'full';
  const shown = full ? all : all.slice(0, MOST_COMPARISONS);
  const interval = (value: Interval | null): string => (value === null ? UNKNOWN : span(value, signedPoints));
  const rows = shown.map((comparison) => {
    const [first, second] = [groupById(comparison.first), groupById(comparison.second)];
    const { overChains, overAtoms, hoeffding } = comparison;
    return [
      kind === 'levels' && first.label !== second.label ? `${first.label} vs ${second.label}` : first.label,
      ...(kind === 'agents' ? [second.label] : []),
      first.level === second.level ? first.level : `${first.level} vs ${second.level}`,
      signedPoints(comparison.difference),
      interval(overChains),
      ...(full ? [interval(overAtoms), interval(hoeffding), whole(comparison.pairs)] : []),
      `${comparison.wins}–${comparison.losses}`,
      `${pValue(comparison.adjustedP)}${comparison.significant ? '*' : ' '}`,
    ];
  });
  const figures = [
    'Points',
    '95%, chains',
    ...(full ? ['95%, atoms', 'Hoeffding', 'Pairs'] : []),
    'Won–lost',
    'Holm p',
  ];
  return {
    title: `${COMPARISON_TITLES[kind]}, end to end`,
    table: { columns: columns(['Agent', ...(kind === 'agents' ? ['Against'] : []), 'Level'], figures), rows },
    notes: [
      shown.some(({ significant }) => significant) && 'A star marks a difference that is significant at 5%.',
      shown.some(({ first, second }) => groupById(first).stop ?? groupById(second).stop) &&
        'Intervals and p-values take the number of runs as fixed, so they are only approximate under a stopping rule.',
      shown.some(({ overChains }) => overChains === null) &&
        'No interval where chains are too few, or all differ alike.',
      shown.length < all.length && `Markdown and JSON reports have ${whole(all.length - shown.length)} more.`,
    ].filter((note) => note !== false),
  };
}
