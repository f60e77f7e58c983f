// The runs that are ticked for comparison. They live in the address, so Back and a reload keep them.
import type { ReactNode } from 'react';
import { changed, link, type Params, replace } from '../data/location.js';
import type { RunSummary } from '../data/shapes.js';
import type { Column } from '../parts/table.js';

const tickedIn = ({ ticked = '' }: Params): string[] => ticked.split(',').filter(Boolean).slice(0, 2);

function tick(ids: string[], range: string | null): void {
  replace(changed({ ticked: ids.join(','), tickedOn: ids.length > 0 ? range : undefined }));
}

export function tickColumn(params: Params): Column<RunSummary> {
  const ticked = tickedIn(params);
  return {
    title: 'Compare',
    heading: <span className="unseen">Compare</span>,
    cell: ({ id, range }) => {
      const others = ticked.filter((other) => other !== id);
      const fits = range !== null && (others.length === 0 || (others.length === 1 && range === params.tickedOn));
      return (
        <input
          type="checkbox"
          aria-label={`Compare ${id}`}
          title="Tick two runs on one range to set them side by side"
          disabled={!fits}
          checked={others.length < ticked.length}
          onChange={({ target }) => tick(target.checked ? [...others, id] : others, range)}
        />
      );
    },
  };
}

export function Ticked({ params }: { params: Params }): ReactNode {
  const [a, b] = tickedIn(params);
  const { ticked, tickedOn } = params;
  return (
    a && (
      <div className="notice line floating">
        {b ? (
          <a className="button primary" href={link('compare', { a, b })}>
            Compare side by side
          </a>
        ) : (
          <span>
            Tick another run <a href={link('runs', { range: tickedOn, ticked, tickedOn })}>on the same range</a>.
          </span>
        )}
        <button type="button" onClick={() => tick([], null)}>
          Clear
        </button>
      </div>
    )
  );
}
