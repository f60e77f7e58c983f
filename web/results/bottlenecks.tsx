import type { ReactNode } from 'react';
import { Figure } from '../charts/figure.js';
import { Matrix } from '../charts/matrix.js';
import { link } from '../data/location.js';
import type { Resource } from '../data/resource.js';
import type { Bottlenecks } from '../data/shapes.js';
import { withoutProvider } from '../parts/badges.js';
import { Card } from '../parts/card.js';
import { counted, percent, whole } from '../parts/figures.js';
import { Empty, Loaded } from '../parts/notices.js';
import { usePage } from '../parts/use-page.js';
import type { Cohort } from './cohort.js';

export function BottleneckMap({
  bottlenecks,
  cohort,
}: {
  bottlenecks: Resource<Bottlenecks>;
  cohort: Cohort;
}): ReactNode {
  const { maps = [], omitted = 0 } = bottlenecks.data ?? {};
  const own = maps.filter(({ groups }) => cohort.groups.some(({ id }) => groups.includes(id)));
  const [[map], pager] = usePage(own, 1, 'map');
  const unread = omitted > 0 && `${counted(omitted, 'more set')} of runs went unread: narrow the filter to reach them.`;
  if (!map)
    return (
      <Card title="Bottlenecks" hint={cohort.level}>
        <Loaded from={bottlenecks}>
          {() => (
            <Empty command="eval --agent react --model A,B">
              A heat map needs two models whose runs differ in nothing else. {unread}
            </Empty>
          )}
        </Loaded>
      </Card>
    );
  const { stages, peak, filter } = map;
  // An experiment can hold one agent twice, with other options, and only the group tells those runs apart.
  const runsOf = (model: string): string => {
    const [group, ...others] = cohort.groups.filter((one) => one.model === model && map.groups.includes(one.id));
    return link('runs', { ...filter, model, ...(group && others.length === 0 && { group: group.id }) });
  };
  const rows = map.rows.map(({ model, cells }) => ({
    key: model,
    label: withoutProvider(model),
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
    unread,
  ];
  return (
    <Figure
      title="Bottlenecks"
      hint={`${map.setting} · ${map.range}`}
      actions={pager}
      note={note.filter(Boolean).join(' ')}
    >
      {(width) => (
        <Matrix
          label="Bottleneck heat map"
          hue="warm"
          width={width}
          rows={rows}
          columns={stages.map(({ name }) => ({ key: name, label: name }))}
        />
      )}
    </Figure>
  );
}
