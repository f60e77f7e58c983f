import type { ReactNode } from 'react';
import { link, queryOf } from '../data/location.js';
import type { RunPage } from '../data/shapes.js';
import { useResource } from '../data/use-resource.js';
import { ActorName, Hops, RunOutcome } from '../parts/badges.js';
import { Failure, Loaded } from '../parts/notices.js';

/** The other runs on a range, furthest first, each a link to the two side by side. */
export function Rivals({ id, range }: { id: string; range: string }): ReactNode {
  return (
    <Loaded from={useResource<RunPage>(`runs${queryOf({ range, sort: 'progress', limit: 50 })}`)}>
      {({ items, total, unreadable }) => (
        <div>
          {items
            .filter((other) => other.id !== id)
            .map((other) => (
              <a className="hit line" key={other.id} href={link('compare', { a: id, b: other.id })}>
                <Hops {...other} /> <ActorName {...other} /> <span className="muted">{other.level}</span>{' '}
                <RunOutcome {...other} />
              </a>
            ))}
          {items.every((other) => other.id === id) && (
            <p className="entry muted">No other run has finished on this range.</p>
          )}
          {unreadable.map((message) => (
            <Failure key={message} message={`A run that may be on this range is left out. ${message}`} />
          ))}
          {total > items.length && (
            <p className="entry">
              <a href={link('runs', { range })}>All runs on this range</a>
            </p>
          )}
        </div>
      )}
    </Loaded>
  );
}
