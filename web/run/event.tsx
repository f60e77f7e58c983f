import { createContext, type ReactNode, useContext, useMemo, useState } from 'react';
import { type Piece, piecesOf } from '../../src/app/views/event-wording.js';
import type { ShownEvent } from '../data/shapes.js';
import { Status } from '../parts/badges.js';
import { compact } from '../parts/figures.js';
import { Flows, RemarkTag } from './flows.js';
import { LongText, Marked, Sought } from './long-text.js';
import type { Aim } from './use-position.js';

/** Fetches an event that was clipped. */
export const WholeEvent = createContext<((seq: number) => Promise<ShownEvent>) | undefined>(undefined);

/** Every text here is marked, and none comes from anywhere but the piece: a search reads just those. */
function PieceView({ piece }: { piece: Piece }): ReactNode {
  const sought = useContext(Sought);
  switch (piece.kind) {
    case 'remark':
      return (
        <div>
          <RemarkTag remark={piece} />
        </div>
      );
    case 'aside':
      return (
        <small className="muted">
          <Marked text={piece.text} />
        </small>
      );
    case 'reply':
      return <LongText className="words" text={piece.text} lines={20} />;
    case 'passage':
      return (
        <div className={piece.lines === 0 ? 'passage shut' : 'passage'}>
          <small>
            <Marked text={piece.label} />
          </small>
          <LongText className="words" text={piece.text} lines={piece.lines} />
        </div>
      );
    case 'call':
      return (
        <div className="call">
          <div className="call-head">
            <b>
              <Marked text={piece.name} />
            </b>
            <LongText className="code" text={piece.input} />
            <span className="call-end">
              {piece.remarks.map((remark) => (
                <RemarkTag key={remark.text} remark={remark} />
              ))}
              <Marked text={piece.aside} />
            </span>
          </div>
          <LongText className="code output" text={piece.output} />
        </div>
      );
    case 'flows':
      return <Flows flows={piece.flows} />;
    case 'ending': {
      const status = <Status of={piece.outcome.replace(' ', '_')} />;
      return (
        <div className="ending">
          {sought?.test(piece.outcome) ? <mark>{status}</mark> : status} <Marked text={piece.text} />
        </div>
      );
    }
  }
}

interface EventProps {
  event: ShownEvent;
  /** The calls of its turn whose results are shown. */
  answered: ReadonlySet<string>;
  /** Present when the reader was brought to this event. */
  aim: Aim | undefined;
}

export function EventEntry({ event, answered, aim }: EventProps): ReactNode {
  const fetchWhole = useContext(WholeEvent);
  const sought = useContext(Sought);
  // A new pattern opens again what the reader had folded.
  const renewed = useMemo(() => (aim && sought ? new RegExp(sought) : sought), [aim, sought]);
  const [whole, setWhole] = useState<ShownEvent>();
  const [failure, setFailure] = useState<string>();
  return (
    <div className={aim ? 'event aimed' : 'event'} data-seq={event.seq}>
      <Sought value={renewed}>
        {piecesOf(whole ?? event, answered).map((piece, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: an event's pieces never change their order
          <PieceView key={place} piece={piece} />
        ))}
      </Sought>
      {event.clipped !== undefined && !whole && fetchWhole && (
        <button
          type="button"
          className="fold"
          onClick={() => fetchWhole(event.seq).then(setWhole, ({ message }: Error) => setFailure(message))}
        >
          {failure ?? `This is clipped. Load all ${compact(event.clipped)} bytes`}
        </button>
      )}
    </div>
  );
}
