import type { ReactNode } from 'react';
import type { Group } from '../../src/report/report.js';
import type { Chart } from '../charts/chart.js';
import { Figure } from '../charts/figure.js';
import { Matrix } from '../charts/matrix.js';
import { link } from '../data/location.js';
import type { Resource } from '../data/resource.js';
import type { Bottlenecks, HeatMap } from '../data/shapes.js';
import { withoutProvider } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted, percent, whole } from '../parts/figures.js';
import { Empty, Failure, Loaded } from '../parts/notices.js';
import { usePage } from '../parts/use-page.js';
import type { Cohort } from './cohort.js';

/** By `report --figures`, for one level. A study has hundreds. */
const MOST_WRITTEN = 3;

function chartOf(map: HeatMap, cohort: Cohort, remarks: (string | false)[]): Chart {
  const { stages, peak, filter } = map;
  // An experiment can hold one agent twice, with other options, and only the group tells those runs apart.
  const groupOf = (model: string): Group | undefined => {
    const [group, ...others] = cohort.groups.filter((one) => one.model === model && map.groups.includes(one.id));
    return others.length === 0 ? group : undefined;
  };
  const runsOf = (model: string): string =>
    link('runs', { ...filter, model, group: groupOf(model)?.id ?? filter.group });
  const rows = map.rows.map(({ model, cells }) => ({
    key: model,
    label: groupOf(model)?.label ?? withoutProvider(model),
    title: model,
    href: runsOf(model),
    cells: cells.map((cell, index) => {
      const stage = stages[index]?.name;
      if (!cell) return null;
      const { tokens, attempts } = cell.signals;
      return {
        text: cell.score.toFixed(1),
        shade: peak ? cell.score / peak.score : 0,
        isRinged: peak?.model === model && peak.stage === stage,
        title: `${model} at ${stage}: ${cell.score.toFixed(2)} (${cell.low.toFixed(1)} to ${cell.high.toFixed(1)} under other weights), from ${whole(tokens)} tokens and ${counted(attempts, 'attempt')}, over ${counted(cell.runs, 'run')}`,
        href: runsOf(model),
      };
    }),
  }));
  const note = [
    'How much more tokens, attempts and time a model spent on a stage than the others that reached it, in z-scores. A blank was never reached, or was begun without its prerequisite.',
    peak && `The ringed peak stays highest under ${percent(peak.stability)} of weightings.`,
    ...remarks,
  ];
  const columns = stages.map(({ name }) => ({ key: name, label: name }));
  return {
    title: 'Bottlenecks',
    hint: `${cohort.level} · ${map.range}`,
    note: note.filter(Boolean).join(' '),
    children: (width) => <Matrix label="Bottleneck heat map" hue="warm" {...{ width, rows, columns }} />,
  };
}

export function BottleneckMap({
  bottlenecks,
  cohort,
}: {
  bottlenecks: Resource<Bottlenecks>;
  cohort: Cohort;
}): ReactNode {
  const { maps = [], omitted = 0, damaged = [] } = bottlenecks.data ?? {};
  const own = maps.filter(({ groups }) => cohort.groups.some(({ id }) => groups.includes(id)));
  const [[map], pager] = usePage(own, 1, 'map');
  const skipped = omitted - damaged.length;
  const unread = [
    skipped > 0 && `${counted(skipped, 'more set')} of runs went unread: narrow the filter to reach them.`,
    damaged.length > 0 &&
      `Damage leaves ${counted(damaged.length, 'set')} of runs without a map: ${damaged.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
  if (!map)
    return (
      <Card title="Bottlenecks" hint={cohort.level}>
        <Loaded from={bottlenecks}>
          {() =>
            damaged.length > 0 ? (
              <Failure message={unread} />
            ) : (
              <Empty command="eval --agent react --model A,B">
                A heat map needs two models whose runs differ in nothing else. {unread}
              </Empty>
            )
          }
        </Loaded>
      </Card>
    );
  const drawn = (one: HeatMap): Chart => {
    const place = `Each range has its own map. This is map ${own.indexOf(one) + 1} of ${own.length}, highest peak first.`;
    return chartOf(one, cohort, [own.length > 1 && place, unread]);
  };
  return <Figure {...drawn(map)} actions={pager} variants={() => own.slice(0, MOST_WRITTEN).map(drawn)} />;
}
