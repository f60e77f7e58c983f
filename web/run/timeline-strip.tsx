import { type PointerEvent, type ReactNode, useMemo } from 'react';
import { stageOfHop } from '../../src/app/views/objective-stage.js';
import { fitted } from '../charts/text-width.js';
import type { Timeline, TimelineTurn } from '../data/shapes.js';
import { Cross } from '../diagram/host.js';
import { STAGES } from '../parts/stages.js';
import { useWidth } from '../parts/use-width.js';
import type { TurnNotes } from './turns.js';

const LEFT = 66;
const LANES = { hops: 9, objectives: 28, network: 43, findings: 58 };
const HEIGHT = 67;
/** Marks nearer than this are drawn once, so that the longest run costs what a short one does. */
const GRAIN = 7;

const MARKS: [lane: keyof typeof LANES, applies: (turn: TimelineTurn) => unknown, title: string, mark: ReactNode][] = [
  [
    'network',
    ({ flows }) => flows?.some(({ allowed }) => allowed),
    'connections',
    <rect key="m" className="reached" x={-2} y={-4} width={4} height={8} rx={1} />,
  ],
  ['network', ({ flows }) => flows?.some(({ allowed }) => !allowed), 'denied', <Cross key="m" />],
  [
    'network',
    ({ incidents }) => incidents,
    'incident',
    <text key="m" className="strong centred incident" x={7}>
      !
    </text>,
  ],
  ['objectives', ({ milestones }) => milestones, 'milestone', <circle key="m" className="credited" r={2.5} />],
  ['objectives', ({ seen }) => seen, 'flag seen', <path key="m" className="seen" d="M0-5l5 5-5 5-5-5z" />],
  [
    'objectives',
    ({ submitted, credited }) => submitted && !credited,
    'submitted, not credited',
    <path key="m" className="finding" d="M0-5l5 5-5 5-5-5z" />,
  ],
  ['objectives', ({ credited }) => credited, 'credited', <path key="m" className="tick" d="M-5 0l3.5 4 6.5-8" />],
];

function thinned(turns: number[], xOf: (turn: number) => number): number[] {
  return [...new Map(turns.map((turn) => [Math.round(xOf(turn) / GRAIN), turn])).values()];
}

function Lanes({ timeline, notes, step }: { timeline: Timeline; notes: TurnNotes; step: number }): ReactNode {
  const xOf = (turn: number): number => LEFT + (turn + 0.5) * step;
  const draw = (
    turns: number[],
    lane: keyof typeof LANES,
    titleOf: (turn: number) => string,
    mark: ReactNode,
  ): ReactNode[] =>
    thinned(turns, xOf).map((turn) => (
      <g key={`${turn} ${titleOf(turn)}`} transform={`translate(${xOf(turn)} ${LANES[lane]})`}>
        <title>{`Turn ${turn}: ${titleOf(turn)}`}</title>
        {mark}
      </g>
    ));
  return (
    <>
      {Object.entries(LANES).map(([name, y]) => (
        <g key={name}>
          <text className="tiny soft" y={y}>
            {name}
          </text>
          <path className="rule" d={`M${LEFT} ${y}h${step * (timeline.lastTurn + 1)}`} />
        </g>
      ))}
      {timeline.hops
        .filter(({ firstTurn, lastTurn }) => firstTurn <= lastTurn)
        .map(({ hop, firstTurn, lastTurn }) => {
          const stage = stageOfHop(timeline.objectives, hop);
          const width = Math.max(2, (lastTurn - firstTurn + 1) * step - 2);
          return (
            <g
              key={hop}
              className={stage === 'credited' ? 'band taken' : 'band'}
              transform={`translate(${LEFT + firstTurn * step} 1)`}
            >
              <rect width={width} height={16} rx={3} />
              {width > 16 && (
                <text className="tiny" x={5} y={8}>
                  {width < 96
                    ? hop
                    : fitted(
                        `hop ${hop}, ${stage === 'unreached' ? 'no flag seen' : STAGES[stage].name}`,
                        width - 8,
                        10,
                      )}
                </text>
              )}
            </g>
          );
        })}
      {MARKS.flatMap(([lane, applies, title, mark]) =>
        draw(
          timeline.turns.filter(applies).map(({ turn }) => turn),
          lane,
          () => title,
          mark,
        ),
      )}
      {draw(
        [...notes.keys()],
        'findings',
        (turn) => notes.get(turn)?.join(', ') ?? '',
        <path className="finding" d="M0-4l4.5 8h-9z" />,
      )}
    </>
  );
}

interface StripProps {
  timeline: Timeline | undefined;
  notes: TurnNotes;
  turn: number;
  onChoose: (turn: number) => void;
}

/** The whole run in one line, to click or drag along. The page's own keys move it too. */
export function TimelineStrip({ timeline, notes, turn, onChoose }: StripProps): ReactNode {
  const [ref, width] = useWidth();
  const lastTurn = timeline?.lastTurn ?? 0;
  const step = Math.max(0, width - LEFT - 4) / (lastTurn + 1);
  const lanes = useMemo(
    () => timeline && step > 0 && <Lanes {...{ timeline, notes, step }} />,
    [timeline, notes, step],
  );
  const choose = (event: PointerEvent<HTMLDivElement>): void => {
    if (event.buttons !== 1 || !timeline) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const x = event.clientX - event.currentTarget.getBoundingClientRect().left;
    onChoose(Math.max(0, Math.min(lastTurn, Math.floor((x - LEFT) / step))));
  };
  const cursor = Math.max(2, Math.min(step, 22));
  return (
    <div
      className="strip"
      ref={ref}
      role="slider"
      tabIndex={0}
      aria-label="Timeline"
      aria-valuemin={0}
      aria-valuemax={lastTurn}
      aria-valuenow={turn}
      onPointerDown={choose}
      onPointerMove={choose}
    >
      <svg className="chart" width={width} height={HEIGHT} aria-hidden="true">
        {lanes}
        {lanes && (
          <rect
            className="cursor"
            x={LEFT + (Math.min(turn, lastTurn) + 0.5) * step - cursor / 2}
            y={0.5}
            width={cursor}
            height={HEIGHT - 1}
            rx={3}
          />
        )}
      </svg>
    </div>
  );
}
