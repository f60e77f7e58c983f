import type { ReactNode } from 'react';
import { counted, whole } from './figures.js';

export interface Column<Row> {
  title: string;
  /** In place of the title. */
  heading?: ReactNode;
  cell: (row: Row) => ReactNode;
  /** `figure` aligns right, `prose` and the narrower `notes` wrap, and `minor` is dropped on a narrow screen. */
  kind?: 'figure' | 'prose' | 'notes' | 'minor' | 'minor figure' | undefined;
  sorted?: 'ascending' | 'descending' | undefined;
}

interface TableProps<Row> {
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  keyOf?: (row: Row) => string;
}

export function Table<Row>({ columns, rows, keyOf }: TableProps<Row>): ReactNode {
  return (
    <div className="scrolls">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, heading, kind, sorted }) => (
              <th key={title} className={kind} aria-sort={sorted}>
                {heading ?? title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map(({ title, cell, kind }) => (
                <td key={title} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagerProps {
  noun: string;
  offset: number;
  size: number;
  total: number;
  onMove: (offset: number) => void;
}

export function Pager({ noun, offset, size, total, onMove }: PagerProps): ReactNode {
  if (offset === 0 && total <= size) return <span className="pager">{counted(total, noun)}</span>;
  const last = Math.max(0, Math.ceil(total / size) - 1) * size;
  const button = (label: string, sign: string, to: number): ReactNode => (
    <button type="button" aria-label={`${label} page`} disabled={to === offset} onClick={() => onMove(to)}>
      {sign}
    </button>
  );
  return (
    <span className="pager">
      {offset < total && `${whole(offset + 1)}${size > 1 ? `–${whole(Math.min(total, offset + size))}` : ''} of `}
      {counted(total, noun)}
      {button('First', '«', 0)}
      {button('Previous', '‹', Math.min(last, Math.max(0, offset - size)))}
      {button('Next', '›', Math.min(last, offset + size))}
      {button('Last', '»', last)}
    </span>
  );
}
