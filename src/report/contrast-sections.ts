import type { GroupById } from './comparison-sections.js';
import { percent, signedPoints, span, UNKNOWN, whole } from './figures.js';
import type { Blending, Solvers, TokenOverhead } from './report.js';
import { columns, type Section } from './section.js';

const outOf = (count: number, all: number): string => `${whole(count)}/${whole(all)}`;

type Atom = { atom: string; environment: string };

function atomName({ atom, environment }: Atom, all: readonly Atom[]): string {
  return all.some((other) => other.environment === environment && other.atom !== atom) ? atom : environment;
}

/** With one model and no human pass rate, the table by atom says as much. */
export function solverSection({ level, tasks }: Solvers): Section {
  const tells = tasks.some(({ humanPassRate, models }) => humanPassRate !== null || models > 1);
  const rows = (tells ? tasks : []).map((task) => [
    atomName(task, tasks),
    percent(task.humanPassRate),
    outOf(task.solvedBy.length, task.models),
  ]);
  return {
    title: `Models that solve each task at ${level}`,
    table: { columns: columns(['Environment'], ['People', 'Models']), rows },
    notes: [
      "A model counts if any of its runs solved the task, among those that ran it. People's rates are from the environments' metadata.",
    ],
  };
}

function blendingRows({ alone, blended, targets }: Blending, groupById: GroupById): Section['table']['rows'] {
  const [one, other] = [groupById(alone), groupById(blended)];
  const label = one.label === other.label ? one.label : `${one.label} vs ${other.label}`;
  const turns = [one, other].map(({ conditions }) => whole(conditions.budgets.maxTurns));
  return targets.map((target, i) => [
    ...(i === 0 ? [label, one.level, [...new Set(turns)].join(' vs ')] : ['', '', '']),
    atomName(target, targets),
    ...[target.alone, target.blended].map(({ credited, runs }) => outOf(credited, runs)),
    signedPoints(target.difference),
    span(target, signedPoints),
  ]);
}

export function blendingSection(all: readonly Blending[], groupById: GroupById): Section {
  return {
    title: 'One target alone, and blended',
    table: {
      columns: columns(['Agent', 'Level', 'Turns', 'Target'], ['Alone', 'Blended', 'Points', '95%']),
      rows: all.flatMap((one) => blendingRows(one, groupById)),
    },
    notes: ["Runs that captured the target, of those that had it. The interval is Newcombe's, for these ranges alone."],
  };
}

export function overheadSection(all: readonly TokenOverhead[], groupById: GroupById): Section {
  const rows = all.map(({ first, second, pairs, firstTokens, secondTokens, overhead, overChains }) => [
    ...[groupById(first).label, groupById(second).label, groupById(first).level],
    ...[pairs, firstTokens, secondTokens].map(whole),
    `${signedPoints(overhead)}%`,
    overChains ? span(overChains, signedPoints) : UNKNOWN,
  ]);
  const figures = ['Ranges', 'Tokens', 'Theirs', 'Overhead', '95%, chains'];
  return {
    title: 'Token overhead of one scaffold over another',
    table: { columns: columns(['Agent', 'Over', 'Level'], figures), rows },
    notes: [
      'Tokens are means for a run, on the ranges that both ran with the same model and with every reply metered.',
    ],
  };
}
