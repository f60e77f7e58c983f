import { type ReactNode, useContext } from 'react';
import { IsInFile } from './chart.js';
import { fitted, widest } from './text-width.js';

export interface MatrixCell {
  text: string;
  /** From 0 to 1. The text says the same. */
  shade: number;
  title: string;
  href: string;
  isRinged?: boolean;
}

interface Heading {
  key: string;
  label: string;
  href?: string;
  title?: string;
}

export interface MatrixProps {
  label: string;
  width: number;
  columns: Heading[];
  /** A cell that is null stays blank. */
  rows: (Heading & { cells: (MatrixCell | null)[]; remark?: string })[];
  hue: 'accent' | 'warm';
  leastCell?: number;
}

const ROW = 24;
const LEAST_CELL = 30;
const USUAL_CELL = 76;
/** Room for the longest baseline's label, which must never lose the word that says so. */
const LEAST_LABEL = 210;
const LONGEST_HEADING = 170;
const FEWEST_IN_A_BAND = 8;

/** The room for the rows' labels, their remarks, and the columns' headings. A file shortens none of them. */
function marginsOf(
  { width, columns, rows }: MatrixProps,
  isInFile: boolean,
): Record<'left' | 'right' | 'headingWidth', number> {
  const [labels, headings] = [
    widest(rows.map(({ label }) => label)),
    widest(
      columns.map(({ label }) => label),
      11,
    ),
  ];
  return {
    left: (isInFile ? labels : Math.min(labels, Math.max(LEAST_LABEL, width * 0.4))) + 10,
    right:
      widest(
        rows.map(({ remark = '' }) => remark),
        11,
      ) + 8,
    headingWidth: isInFile ? headings : Math.min(LONGEST_HEADING, headings),
  };
}

/** On the page, a matrix that is too wide scrolls. In a file, its columns go on in further bands. */
export function Matrix(props: MatrixProps): ReactNode {
  const { width, columns, rows, leastCell = LEAST_CELL } = props;
  const isInFile = useContext(IsInFile);
  const margins = marginsOf(props, isInFile);
  const room = width - margins.left - Math.max(margins.right, margins.headingWidth * Math.SQRT1_2);
  const most = isInFile ? Math.max(FEWEST_IN_A_BAND, Math.floor(room / leastCell)) : columns.length;
  const bands = Math.ceil(columns.length / most) || 1;
  const size = Math.ceil(columns.length / bands);
  return Array.from({ length: bands }, (_, band) => band * size).map((first) => (
    <Band
      key={first}
      {...{ ...props, ...margins, size }}
      columns={columns.slice(first, first + size)}
      rows={rows.map((row) => ({ ...row, cells: row.cells.slice(first, first + size) }))}
    />
  ));
}

/** `size` is the number of columns in a full band, so that all bands have cells of one width. */
function Band(props: MatrixProps & ReturnType<typeof marginsOf> & { size: number }): ReactNode {
  const { label, width, columns, rows, hue, leastCell = LEAST_CELL, left, right, headingWidth, size } = props;
  const room = (width - left - right - 1) / size;
  const isSlanted = headingWidth + 4 > Math.max(leastCell, room);
  const slantedCell = Math.min(USUAL_CELL, room - (headingWidth * Math.SQRT1_2) / size);
  const cell = Math.floor(
    Math.max(leastCell, isSlanted ? slantedCell : Math.min(room, Math.max(USUAL_CELL, headingWidth + 12))),
  );
  const slant = Math.ceil(headingWidth * Math.SQRT1_2);
  const top = isSlanted ? slant + 16 : 20;
  const end = left + cell * columns.length;
  return (
    <svg
      className={`chart matrix ${hue}`}
      aria-label={label}
      width={end + Math.max(right, isSlanted ? slant - cell / 2 : 0)}
      height={top + ROW * rows.length}
    >
      {columns.map((column, index) => (
        <a key={column.key} href={column.href}>
          <title>{column.title ?? column.label}</title>
          <text
            className={isSlanted ? 'small soft' : 'small soft centred'}
            transform={`translate(${left + (index + 0.5) * cell} ${top - 9}) rotate(${isSlanted ? -45 : 0})`}
          >
            {fitted(column.label, headingWidth, 11)}
          </text>
        </a>
      ))}
      {rows.map((row, rowIndex) => (
        <g key={row.key} transform={`translate(0 ${top + rowIndex * ROW})`}>
          <a href={row.href}>
            <title>{row.title ?? row.label}</title>
            <text y={ROW / 2}>{fitted(row.label, left - 10)}</text>
          </a>
          {columns.map(({ key }, index) => {
            const entry = row.cells[index];
            const box = { x: left + index * cell + 1, y: 1, width: cell - 2, height: ROW - 2, rx: 3 };
            if (!entry) return <rect key={key} className="blank" {...box} />;
            return (
              <a key={key} className="mark" href={entry.href} aria-label={entry.title}>
                <title>{entry.title}</title>
                <rect
                  className={entry.isRinged ? 'cell ringed' : 'cell'}
                  fillOpacity={(0.08 + 0.52 * entry.shade).toFixed(3)}
                  {...box}
                />
                <text
                  className={entry.isRinged ? 'small centred strong' : 'small centred'}
                  x={box.x + box.width / 2}
                  y={ROW / 2}
                >
                  {entry.text}
                </text>
              </a>
            );
          })}
          {row.remark && (
            <text className="small soft" x={end + 8} y={ROW / 2}>
              {row.remark}
            </text>
          )}
        </g>
      ))}
    </svg>
  );
}
