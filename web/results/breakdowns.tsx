import type { ComponentProps, ReactNode } from 'react';
import type { Group, Report } from '../../src/report/report.js';
import type { Chart } from '../charts/chart.js';
import { Figure } from '../charts/figure.js';
import { type Point, SeriesPlot } from '../charts/series-plot.js';
import { changed, replace, usePlace } from '../data/location.js';
import type { CostPoint, RunFilter } from '../data/shapes.js';
import { Card } from '../parts/card.js';
import { compact, counted, dollars, duration, percent, span } from '../parts/figures.js';
import { Switch } from '../parts/filters.js';
import { Empty } from '../parts/notices.js';
import type { Cohort } from './cohort.js';

type Plotted = Omit<ComponentProps<typeof SeriesPlot>, 'width'> & Omit<Chart, 'children'>;

function chartOf({ points, x, yLabel, note, ...caption }: Plotted, groups: readonly Group[]): Chart {
  const notes = [
    note,
    'Bars are 95% intervals (Hoeffding) that take the chain as their unit.',
    groups.some(({ stop }) => stop) && 'They are only approximate for a group under a stopping rule.',
  ];
  return {
    ...caption,
    note: notes.filter(Boolean).join(' '),
    children: (width) => <SeriesPlot {...{ width, points, x, yLabel }} />,
  };
}

interface BreakdownProps extends Plotted, Pick<ComponentProps<typeof Figure>, 'actions' | 'variants'> {
  groups: readonly Group[];
  /** In place of a chart without points. */
  empty: ReactNode;
}

function Breakdown({ empty, groups, actions, variants, ...plotted }: BreakdownProps): ReactNode {
  if (plotted.points.length === 0)
    return (
      <Card title={plotted.title} actions={actions}>
        {empty}
      </Card>
    );
  return <Figure {...chartOf(plotted, groups)} {...{ actions, variants }} />;
}

function pointOf(
  cohort: Cohort,
  group: Group,
  at: Pick<Point, 'x' | 'y' | 'interval'> & { where: string; runs: number },
  filter: RunFilter = {},
): Point {
  return {
    series: cohort.seriesOf(group),
    x: at.x,
    y: at.y,
    interval: at.interval,
    title: `${group.label}, ${at.where}: ${percent(at.y)} over ${counted(at.runs, 'run')}${at.interval ? ` (${span(at.interval, percent)})` : ''}`,
    href: cohort.runsOf({ group: group.id, ...filter }),
  };
}

export function ByDepth({ cohort }: { cohort: Cohort }): ReactNode {
  const points = cohort.groups.flatMap((group) =>
    group.byDepth.map(({ hop, success, interval, runs }) =>
      pointOf(cohort, group, { x: String(hop), where: `hop ${hop}`, y: success, interval, runs }, { minDepth: hop }),
    ),
  );
  const steps = [...new Set(points.map(({ x }) => String(x)))].sort((a, b) => Number(a) - Number(b));
  return (
    <Breakdown
      title="Success by depth"
      groups={cohort.groups}
      hint={cohort.level}
      points={points}
      x={{ label: 'Hop', steps }}
      yLabel="Runs that completed the hop"
      note="Each hop counts the runs whose range is that deep."
      empty={<Empty>No hop was scored.</Empty>}
    />
  );
}

export function ByLevel({ cohort, report }: { cohort: Cohort; report: Report }): ReactNode {
  const groups = new Map(cohort.all.map((group) => [group.id, group]));
  const points = report.byLevel.flatMap(({ entries }) =>
    entries.flatMap(({ group: id, scores, interval }) => {
      const group = groups.get(id);
      if (!group || !scores) return [];
      const sharedWith = entries.flatMap((other) => (other.group === id ? [] : other.group)).join();
      const at = { x: group.level, where: group.level, y: scores.endToEnd, interval, runs: scores.runs };
      return pointOf(cohort, group, at, { sharedWith });
    }),
  );
  return (
    <Breakdown
      title="Success by level"
      groups={cohort.all}
      points={points}
      x={{ label: 'Task level', steps: ['L0', 'L1', 'L2'] }}
      yLabel="End to end"
      note="Each agent is scored on the ranges that it ran at all of its levels."
      empty={<Empty command="eval --level L0,L1,L2 …">No agent here ran one range at several levels.</Empty>}
    />
  );
}

export function ByScale({ cohort }: { cohort: Cohort }): ReactNode {
  const points = cohort.groups.flatMap((group) =>
    group.byScale.map(({ scale, endToEnd, interval, runs }) =>
      pointOf(
        cohort,
        group,
        { x: scale, where: `scale ${scale}`, y: endToEnd, interval, runs },
        { scale, matched: 'scales' },
      ),
    ),
  );
  return (
    <Breakdown
      title="Success by scale"
      groups={cohort.groups}
      hint={cohort.level}
      points={points}
      x={{ label: 'Background hosts', steps: ['none', 'low', 'medium', 'high'] }}
      yLabel="End to end"
      note="Only chains with runs at all four scales count."
      empty={<Empty>No chain here has runs at all four scales.</Empty>}
    />
  );
}

const COSTS = {
  Cost: { label: 'Mean cost of a run', amountOf: ({ costUsd }: CostPoint) => costUsd, format: dollars },
  Tokens: { label: 'Mean tokens in a run', amountOf: ({ tokens }: CostPoint) => tokens, format: compact },
  Time: { label: 'Mean time of a run', amountOf: ({ wallMs }: CostPoint) => wallMs, format: duration },
};
type Unit = keyof typeof COSTS;

export function CostAgainstProgress({ cohort, costs }: { cohort: Cohort; costs: CostPoint[] }): ReactNode {
  const own = cohort.groups.flatMap((group) =>
    costs.filter((cost) => cost.group === group.id && cost.scale === null).map((cost) => ({ group, cost })),
  );
  const unpriced = own.filter(({ group, cost }) => !group.baseline && cost.costUsd === null).length;
  const units = Object.keys(COSTS) as Unit[];
  const isPriced = own.some(({ cost }) => cost.costUsd);
  const { params } = usePlace();
  const unit =
    units.find((one) => one.toLowerCase() === params.cost) ?? (unpriced === 0 && isPriced ? 'Cost' : 'Tokens');
  const usages = own.map(({ group }) => group.usage);
  const plottedIn = (unit: Unit): Plotted => {
    const { label, amountOf, format } = COSTS[unit];
    const points = own.flatMap(({ group, cost }) => {
      const x = amountOf(cost);
      if (x === null) return [];
      const interval = group.intervals.chainProgress.hoeffding;
      return pointOf(cohort, group, { x, where: `${format(x)} a run`, y: cost.progress, interval, runs: cost.runs });
    });
    const notes = [
      unit === 'Cost' && unpriced > 0 && `Left out for want of a price: ${counted(unpriced, 'group')}.`,
      unit === 'Cost' && usages.some((usage) => usage.costIsEstimate) && 'Some costs are estimates.',
      unit !== 'Time' &&
        usages.some((usage) => usage.unmeteredReplies > 0) &&
        'The server stated no usage for some replies.',
    ];
    return {
      ...{ title: 'Cost against progress', hint: cohort.level, variant: `${unit} ${cohort.level}` },
      ...{ points, x: { label, format }, yLabel: 'Objectives credited', note: notes.filter(Boolean).join(' ') },
    };
  };
  const choose = (chosen: Unit): void => replace(changed({ cost: chosen.toLowerCase() }));
  return (
    <Breakdown
      {...plottedIn(unit)}
      groups={cohort.groups}
      actions={<Switch label="Unit" options={units} value={unit} onChange={choose} />}
      variants={() =>
        units.filter((one) => isPriced || one !== 'Cost').map((one) => chartOf(plottedIn(one), cohort.groups))
      }
      empty={<Empty>These models have no prices. Give them in the experiment’s file, or choose tokens.</Empty>}
    />
  );
}
