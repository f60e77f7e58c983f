import type { ReactNode } from 'react';
import type { Group, Report, Scores } from '../../src/report/report.js';
import { conditionsText } from '../../src/report/section.js';
import { ruleIntervalOf } from '../../src/report/stop-section.js';
import { sum } from '../../src/stats/descriptive.js';
import type { Interval } from '../../src/stats/interval.js';
import type { Chart } from '../charts/chart.js';
import { Figure } from '../charts/figure.js';
import { LINE, Lines } from '../charts/lines.js';
import { RATE_TICKS, rounded } from '../charts/rate-frame.js';
import { colourOf, Shape } from '../charts/series-plot.js';
import { textWidth, widest, wrapped } from '../charts/text-width.js';
import { changed, replace, usePlace } from '../data/location.js';
import { counted, known, percent, span, whole } from '../parts/figures.js';
import { Switch } from '../parts/filters.js';
import type { Cohort } from './cohort.js';
import { NOT_COMPARABLE } from './figure-scope.js';

const MEASURES = { endToEnd: 'End to end', chainProgress: 'Progress' };
const METHODS = { hoeffding: 'Hoeffding', overChains: 'Over chains', overAtoms: 'Over atoms' };
const HEAD = 24;
const NAME_X = 24;
const TEXT_Y = 14;

type Measure = keyof typeof MEASURES;
type Method = keyof typeof METHODS;

interface Row {
  group: Group;
  rank: number | null;
  /** On the ranges that every ranked group ran. */
  shared: Scores | null;
}

interface BoardProps {
  rows: Row[];
  cohort: Cohort;
  measure: Measure;
  method: Method;
  width: number;
  isWhole: boolean;
}

/** The other methods take the number of runs as fixed, and a stopping rule bounds only end-to-end success. */
function intervalOf(group: Group, measure: Measure, method: Method): Interval | null {
  if (!group.stop) return group.intervals[measure][method];
  return measure === 'endToEnd' ? ruleIntervalOf(group) : null;
}

function Board({ rows, cohort, measure, method, width, isWhole }: BoardProps): ReactNode {
  const isNarrow = !isWhole && width < 720;
  const intervalText = (group: Group): string => {
    const interval = intervalOf(group, measure, method);
    if (group.stop) return `${interval ? span(interval, percent) : 'none'}‡`;
    return interval ? span(interval, percent) : (group.intervals[measure].withheld ?? '');
  };
  const figures: [title: string, text: (row: Row) => string][] = [
    [MEASURES[measure], ({ group }) => percent(group[measure])],
    ['95% interval', ({ group }) => intervalText(group)],
    ['Shared', ({ shared }) => known(shared, (scores) => percent(scores[measure]))],
    ['Runs', ({ group }) => whole(group.runs)],
  ];
  const shown = isNarrow ? figures.slice(0, 1) : figures;
  const gap = width < 900 ? 8 : 24;
  const widths = shown.map(([title, textOf]) => Math.max(textWidth(title, 11), widest(rows.map(textOf))) + gap);
  const rightOf = (index: number): number => width - sum(widths.slice(index + 1));
  const labels = widest(
    rows.map(({ group }) => group.label),
    12,
    600,
  );
  const names = isNarrow
    ? rightOf(-1) - NAME_X
    : Math.min(labels, Math.max(width * 0.32, rightOf(-1) - 480), rightOf(-1) - 220);
  const linesOf = ({ label, baseline }: Group): string[] => wrapped(label, names, 12, baseline ? 400 : 600);
  const heights = rows.map(({ group }) => (linesOf(group).length - 1) * LINE + (isNarrow ? 46 : 28));
  const [from, to] = isNarrow ? [NAME_X + 2, width - 20] : [NAME_X + names + 14, rightOf(-1) - 18];
  const xOf = (rate: number): number => rounded(from + rate * (to - from));
  const bottom = HEAD + sum(heights);
  return (
    <svg className="chart" aria-label="Leaderboard" width={width} height={bottom + (isNarrow ? HEAD : 0)}>
      {RATE_TICKS.map((tick) => (
        <g key={tick}>
          {!isNarrow && <path className="rule" d={`M${xOf(tick)} ${HEAD}V${bottom}`} />}
          <text className="small soft centred" x={xOf(tick)} y={isNarrow ? bottom + 10 : 10}>
            {100 * tick}%
          </text>
        </g>
      ))}
      {shown.map(([title], index) => (
        <text key={title} className="small soft ended" x={rightOf(index)} y={10}>
          {title}
        </text>
      ))}
      {rows.map((row, rowIndex) => {
        const { group, rank } = row;
        const series = cohort.seriesOf(group);
        const interval = intervalOf(group, measure, method);
        const height = heights[rowIndex] ?? 0;
        const barY = isNarrow ? height - 13 : TEXT_Y;
        const title = `${group.label}: ${percent(group[measure])} (${intervalText(group)}), ${counted(group.runs, 'run')} on ${counted(group.chains, 'chain')}`;
        return (
          <a key={group.id} className="row" href={cohort.runsOf({ group: group.id })} aria-label={title}>
            <title>{title}</title>
            <g transform={`translate(0 ${HEAD + sum(heights.slice(0, rowIndex))})`}>
              <rect className="hover" width={width} height={height} />
              <path className="rule" d={`M0 0h${width}`} />
              <text className="soft" x={2} y={TEXT_Y}>
                {rank}
              </text>
              <Lines className={group.baseline ? 'soft' : 'strong'} x={NAME_X} y={TEXT_Y} lines={linesOf(group)} />
              {interval && (
                <path
                  className="error-bar"
                  d={`M${xOf(interval.low)} ${barY - 4}v8m0-4H${xOf(interval.high)}m0-4v8`}
                  style={{ stroke: colourOf(series), strokeWidth: 1.5 }}
                />
              )}
              <Shape series={series} x={xOf(group[measure])} y={barY} />
              {shown.map(([name, textOf], index) => (
                <text key={name} className={index === 0 ? 'ended strong' : 'ended soft'} x={rightOf(index)} y={TEXT_Y}>
                  {textOf(row)}
                </text>
              ))}
            </g>
          </a>
        );
      })}
    </svg>
  );
}

function chartOf(report: Report, cohort: Cohort, measure: Measure, method: Method): Chart {
  const board = report.leaderboards.find(
    ({ conditions, level }) =>
      level === cohort.level && conditionsText(conditions, report.groups) === cohort.conditions,
  );
  const rows: Row[] = [
    ...(board?.entries ?? []).flatMap(({ group: id, rank, scores }) =>
      cohort.groups.filter((group) => group.id === id).map((group) => ({ group, rank, shared: scores })),
    ),
    ...cohort.groups.filter(({ baseline }) => baseline).map((group) => ({ group, rank: null, shared: null })),
  ];
  const note = [
    board &&
      (board.sharedRanges > 0
        ? `Ranked by end-to-end success, and then by progress, on the ${counted(board.sharedRanges, 'range')} that all ran. “Shared” is the rate on those.`
        : 'These agents share no range, so they are not ranked.'),
    `Marks are each group’s rate over all its runs, with a 95% interval (${METHODS[method]}) that takes the chain as its unit.`,
    rows.some(({ group }) => group.stop) &&
      '‡ Under a stopping rule only its own interval holds, which is for the whole group’s end-to-end success.',
    rows.some(({ group }) => group.baseline) && 'Baselines are never ranked.',
    rows.some(({ group }) => group.conditions.practice) && NOT_COMPARABLE,
  ];
  return {
    title: 'Leaderboard',
    hint: cohort.level,
    variant: `${MEASURES[measure]} ${method === 'hoeffding' ? '' : METHODS[method]} ${cohort.level}`,
    note: note.filter(Boolean).join(' '),
    children: (width, isWhole) => <Board {...{ rows, cohort, measure, method, width, isWhole }} />,
  };
}

export function Leaderboard({ report, cohort }: { report: Report; cohort: Cohort }): ReactNode {
  const { params } = usePlace();
  const [measures, methods] = [Object.keys(MEASURES) as Measure[], Object.keys(METHODS) as Method[]];
  const measure = measures.find((name) => name === params.measure) ?? 'endToEnd';
  const method = methods.find((name) => name === params.interval) ?? 'hoeffding';
  const variants = (): Chart[] =>
    measures.flatMap((one) =>
      methods
        .filter((each) => cohort.groups.some(({ intervals }) => intervals[one][each]))
        .map((each) => chartOf(report, cohort, one, each)),
    );
  const actions = (
    <>
      <Switch
        label="Measure"
        options={measures}
        value={measure}
        onChange={(chosen) => replace(changed({ measure: chosen }))}
        titleOf={(key) => MEASURES[key]}
      />
      <Switch
        label="Interval"
        options={methods}
        value={method}
        onChange={(interval) => replace(changed({ interval }))}
        titleOf={(key) => METHODS[key]}
      />
    </>
  );
  return <Figure {...chartOf(report, cohort, measure, method)} {...{ actions, variants }} />;
}
