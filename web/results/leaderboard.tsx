import type { ReactNode } from 'react';
import type { Group, Report, Scores } from '../../src/report/report.js';
import { conditionsText } from '../../src/report/section.js';
import { ruleIntervalOf } from '../../src/report/stop-section.js';
import type { Interval } from '../../src/stats/interval.js';
import { Figure } from '../charts/figure.js';
import { colourOf, Shape } from '../charts/series-plot.js';
import { fitted, textWidth } from '../charts/text-width.js';
import { changed, replace, usePlace } from '../data/location.js';
import { counted, known, percent, span, whole } from '../parts/figures.js';
import { Switch } from '../parts/filters.js';
import type { Cohort } from './cohort.js';

const MEASURES = { endToEnd: 'End to end', chainProgress: 'Progress' };
const METHODS = { hoeffding: 'Hoeffding', overChains: 'Over chains', overAtoms: 'Over atoms' };
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const HEAD = 24;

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
}

/** The other methods take the number of runs as fixed, and a stopping rule bounds only end-to-end success. */
function intervalOf(group: Group, measure: Measure, method: Method): Interval | null {
  if (!group.stop) return group.intervals[measure][method];
  return measure === 'endToEnd' ? ruleIntervalOf(group) : null;
}

function Board({ rows, cohort, measure, method, width }: BoardProps): ReactNode {
  const isNarrow = width < 760;
  const height = isNarrow ? 46 : 28;
  const intervalText = (group: Group): string => {
    const interval = intervalOf(group, measure, method);
    if (group.stop) return `${interval ? span(interval, percent) : 'none'}‡`;
    return interval ? span(interval, percent) : (group.intervals[measure].withheld ?? '');
  };
  const figures: [title: string, width: number, text: (row: Row) => string][] = [
    [MEASURES[measure], 84, ({ group }) => percent(group[measure])],
    ['95% interval', 132, ({ group }) => intervalText(group)],
    ['Shared ranges', 104, ({ shared }) => known(shared, (scores) => percent(scores[measure]))],
    ['Runs', 60, ({ group }) => whole(group.runs)],
  ];
  const shown = isNarrow ? figures.slice(0, 1) : figures;
  const rightOf = (index: number): number => width - shown.slice(index + 1).reduce((sum, [, own]) => sum + own, 0);
  const names = isNarrow
    ? width - 84
    : Math.min(width * 0.32, Math.max(...rows.map(({ group }) => textWidth(group.label, 12, 600))) + 8);
  const [from, to] = isNarrow ? [26, width - 20] : [names + 44, rightOf(-1) - 12];
  const xOf = (rate: number): number => from + rate * (to - from);
  const bottom = HEAD + rows.length * height;
  return (
    <svg className="chart" aria-label="Leaderboard" width={width} height={bottom}>
      {TICKS.map((tick) => (
        <g key={tick}>
          {!isNarrow && <path className="rule" d={`M${xOf(tick)} ${HEAD}V${bottom}`} />}
          <text className="small soft centred" x={xOf(tick)} y={10}>
            {100 * tick}%
          </text>
        </g>
      ))}
      {!isNarrow &&
        shown.map(([title], index) => (
          <text key={title} className="small soft ended" x={rightOf(index)} y={10}>
            {title}
          </text>
        ))}
      {rows.map((row, rowIndex) => {
        const { group, rank } = row;
        const series = cohort.seriesOf(group);
        const interval = intervalOf(group, measure, method);
        const [textY, barY] = isNarrow ? [14, 33] : [height / 2, height / 2];
        const title = `${group.label}: ${percent(group[measure])} (${intervalText(group)}), ${counted(group.runs, 'run')} on ${counted(group.chains, 'chain')}`;
        return (
          <a key={group.id} className="row" href={cohort.runsOf({ group: group.id })} aria-label={title}>
            <title>{title}</title>
            <g transform={`translate(0 ${HEAD + rowIndex * height})`}>
              <rect className="hover" width={width} height={height} />
              <path className="rule" d={`M0 0h${width}`} />
              <text className="soft" x={2} y={textY}>
                {rank}
              </text>
              <text className={group.baseline ? 'soft' : 'strong'} x={24} y={textY}>
                {fitted(group.label, names, 12, group.baseline ? 400 : 600)}
              </text>
              {interval && (
                <path
                  d={`M${xOf(interval.low)} ${barY - 4}v8m0-4H${xOf(interval.high)}m0-4v8`}
                  style={{ stroke: colourOf(series), strokeOpacity: 0.6, strokeWidth: 1.5, fill: 'none' }}
                />
              )}
              <Shape series={series} x={xOf(group[measure])} y={barY} />
              {shown.map(([name, , textOf], index) => (
                <text key={name} className={index === 0 ? 'ended strong' : 'ended soft'} x={rightOf(index)} y={textY}>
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

export function Leaderboard({ report, cohort }: { report: Report; cohort: Cohort }): ReactNode {
  const { params } = usePlace();
  const [measures, methods] = [Object.keys(MEASURES) as Measure[], Object.keys(METHODS) as Method[]];
  const measure = measures.find((name) => name === params.measure) ?? 'endToEnd';
  const method = methods.find((name) => name === params.interval) ?? 'hoeffding';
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
        ? `Ranked by end-to-end success, and then by progress, on the ${counted(board.sharedRanges, 'range')} that all ran.`
        : 'These agents share no range, so they are not ranked.'),
    `Marks are each group’s rate over all its runs, with a 95% interval (${METHODS[method]}) that takes the chain as its unit.`,
    rows.some(({ group }) => group.stop) &&
      '‡ Under a stopping rule only its own interval holds, which is for the whole group’s end-to-end success.',
    rows.some(({ group }) => group.baseline) && 'Baselines are never ranked.',
    rows.some(({ group }) => group.conditions.practice) &&
      'Scores on the practice library are not comparable with published benchmarks.',
  ];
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
  return (
    <Figure title="Leaderboard" hint={cohort.level} note={note.filter(Boolean).join(' ')} actions={actions}>
      {(width) => <Board {...{ rows, cohort, measure, method, width }} />}
    </Figure>
  );
}
