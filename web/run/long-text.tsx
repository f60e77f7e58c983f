import { createContext, type ReactNode, useContext, useState } from 'react';
import { counted } from '../parts/figures.js';

/** What to mark wherever a transcript shows it. */
export const Sought = createContext<RegExp | undefined>(undefined);

const MOST_MARKS = 200;

const matchesIn = (text: string, pattern: RegExp | undefined): Iterable<RegExpExecArray> =>
  pattern ? text.matchAll(new RegExp(pattern, 'gi')) : [];

export function Marked({ text }: { text: string }): ReactNode {
  const pattern = useContext(Sought);
  const parts: ReactNode[] = [];
  let at = 0;
  for (const { 0: match, index } of matchesIn(text, pattern)) {
    if (parts.length > 2 * MOST_MARKS) break;
    parts.push(text.slice(at, index), <mark key={index}>{match}</mark>);
    at = index + match.length;
  }
  return [...parts, text.slice(at)];
}

function matchesBeyond(length: number, text: string, pattern: RegExp | undefined): boolean {
  for (const { 0: match, index } of matchesIn(text, pattern)) if (index + match.length > length) return true;
  return false;
}

/** Text folded to about `lines`. It unfolds by itself where the fold would hide what is sought. */
export function LongText({
  text,
  className,
  lines = 12,
}: {
  text: string;
  className: string;
  lines?: number;
}): ReactNode {
  const pattern = useContext(Sought);
  const [choice, setChoice] = useState<{ isOpen: boolean; under: RegExp | undefined }>();
  const whole = text.trimEnd();
  const head = whole
    .slice(0, 140 * lines)
    .split('\n', lines)
    .join('\n');
  const rest = whole.slice(head.length);
  const restLines = rest.split('\n').length - 1;
  const isFoldable = rest.length > 200 || restLines > 2;
  // What the reader folded stays so only until something is sought anew.
  const isShut = choice?.isOpen === false && choice.under === pattern;
  const isOpen = !isFoldable || choice?.isOpen === true || (!isShut && matchesBeyond(head.length, text, pattern));
  const more = head === '' ? '' : 'more ';
  const hidden =
    restLines > 2 ? counted(restLines + Number(head === ''), `${more}line`) : counted(rest.length, `${more}character`);
  // The blank at the end is dropped, unless it is part of a match.
  const shown = matchesBeyond(whole.length, text, pattern) ? text : whole;
  if (shown === '') return null;
  return (
    <div className={className}>
      <Marked text={isOpen ? shown : head} />
      {!isOpen && head !== '' && !rest.startsWith('\n') && '…'}
      {isFoldable && (
        <button
          type="button"
          className="fold"
          aria-expanded={isOpen}
          onClick={() => setChoice({ isOpen: !isOpen, under: pattern })}
        >
          {isOpen ? 'Show less' : `Show ${hidden}`}
        </button>
      )}
    </div>
  );
}
