import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { counted, whole } from '../parts/figures.js';
import { Failure } from '../parts/notices.js';
import { useKeys } from './keys.js';
import type { Search } from './use-search.js';

const LISTED = 100;
const LONGEST_TEXT = 1000;

interface BoxProps {
  q: string;
  search: Search;
  onType: (q: string) => void;
}

function tallyOf({ matches, error, here, isAtMatch }: Search): string {
  if (error !== undefined) return 'failed';
  if (!matches) return '…';
  return isAtMatch ? `match ${whole(here + 1)} of ${whole(matches.length)}` : `${whole(matches.length)} found`;
}

export function SearchBox({ q, search, onType }: BoxProps): ReactNode {
  const box = useRef<HTMLInputElement>(null);
  const { step, matches } = search;
  useKeys({ n: () => step(1), N: () => step(-1), '/': () => box.current?.select() });
  return (
    <>
      {q !== '' && (
        <span className="pager">
          <output aria-label="Matches">{tallyOf(search)}</output>
          <button type="button" aria-label="Previous match" disabled={!matches?.length} onClick={() => step(-1)}>
            ↑
          </button>
          <button type="button" aria-label="Next match" disabled={!matches?.length} onClick={() => step(1)}>
            ↓
          </button>
        </span>
      )}
      <input
        ref={box}
        type="search"
        aria-label="Search this run"
        placeholder="Search this run  /"
        maxLength={LONGEST_TEXT}
        value={q}
        onChange={({ target }) => onType(target.value)}
        onKeyDown={(event) => {
          if (event.key === 'Enter') step(event.shiftKey ? -1 : 1);
          if (event.key !== 'Escape') return;
          // A browser would empty the box, and leave `n` nothing to find.
          event.preventDefault();
          event.currentTarget.blur();
        }}
      />
    </>
  );
}

/** The matches around the reader's place. */
export function Matches({ search: { matches, error, here, isAtMatch, show } }: { search: Search }): ReactNode {
  const nearest = Math.max(0, Math.min(here, (matches?.length ?? 0) - 1));
  const [paged, setPaged] = useState<{ nearest: number; start: number }>();
  if (paged && (paged.nearest !== nearest || !matches)) setPaged(undefined);
  const start = paged?.start ?? nearest - (nearest % LISTED);
  const list = useRef<HTMLDivElement>(null);
  const hasMatches = matches !== undefined;
  useLayoutEffect(() => {
    const tab = list.current?.parentElement;
    if (!hasMatches || !tab) return;
    const row = tab.querySelectorAll<HTMLElement>('.hit')[nearest - start];
    if (!row) tab.scrollTop = 0;
    else if (row.offsetTop < tab.scrollTop || row.offsetTop + row.offsetHeight > tab.scrollTop + tab.clientHeight)
      tab.scrollTop = row.offsetTop - tab.clientHeight / 3;
  }, [hasMatches, nearest, start]);

  if (error !== undefined) return <Failure message={error} />;
  if (!matches) return <p className="entry muted">Searching…</p>;
  const notes = matches.filter(({ seq }) => seq === 'notes').length;
  const pageButton = (to: number, label: string): ReactNode => (
    <p className="entry">
      <button type="button" onClick={() => setPaged({ nearest, start: to })}>
        {label}
      </button>
    </p>
  );
  return (
    <div ref={list}>
      <p className="entry muted">
        Found in {counted(matches.length - notes, 'event')}
        {notes > 0 && ` and ${counted(notes, 'note')}`}.
      </p>
      {start > 0 && pageButton(start - LISTED, `${whole(start)} earlier`)}
      {matches.slice(start, start + LISTED).map((match, index) => (
        <button
          type="button"
          className="hit"
          key={`${match.turn} ${match.seq}`}
          aria-current={isAtMatch && start + index === here}
          onClick={() => show(match)}
        >
          <small>
            turn {whole(match.turn)} · {match.type}
          </small>
          <span>
            {match.before}
            <mark>{match.match}</mark>
            {match.after}
          </span>
        </button>
      ))}
      {start + LISTED < matches.length && pageButton(start + LISTED, `${whole(matches.length - start - LISTED)} later`)}
    </div>
  );
}
