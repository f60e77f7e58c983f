import { clipped } from '../../agent/loop/context-room.js';
import { prompt } from '../../agent/prompt.js';
import type { Shortening } from '../../domain/judgment.js';
import { type Line, transcriptText } from './transcript.js';

/** No tool's output is cut below this many characters. Past that, whole turns go. */
const LEAST_OUTPUT = 80;
/** What was asked, said and typed gets this many times the room of what a tool printed. */
const OWN_WORDS_SHARE = 3;

export interface Shortened {
  lines: readonly Line[];
  shortened: Shortening;
}

const roomOf = (key: string, outputRoom: number): number => outputRoom * (key === 'output' ? 1 : OWN_WORDS_SHARE);

function withTextsCut(lines: readonly Line[], outputRoom: number): Line[] {
  return lines.map((line) => ({
    ...line,
    texts: Object.fromEntries(
      Object.entries(line.texts).map(([key, text]) => [key, clipped(text, roomOf(key, outputRoom))]),
    ),
  }));
}

/** A note stands in their place. What the verifier saw in them stays, since it is short and nothing else tells it. */
function withoutTurns(lines: readonly Line[], omitted: readonly number[]): Line[] {
  const turns = new Set<number | undefined>(omitted);
  const start = lines.findIndex(({ turn }) => turns.has(turn));
  return lines.flatMap((line, index) => {
    const kept = turns.has(line.turn) && line.source !== 'verifier' ? [] : [line];
    if (index !== start) return kept;
    const note = prompt('judges/turns-left-out', { first: `${omitted[0]}`, last: `${omitted.at(-1)}` });
    return [{ source: 'harness', texts: { note } }, ...kept];
  });
}

/** The greatest number from `least` to `most` that fits, or undefined when not even `least` does. */
function greatest(least: number, most: number, fits: (value: number) => boolean): number | undefined {
  if (least > most || !fits(least)) return undefined;
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

const turnsOf = (lines: readonly Line[]): number[] =>
  [...new Set(lines.flatMap(({ turn }) => turn ?? []))].sort((a, b) => a - b);

/**
 * Fits a record into `room` characters. The longest texts lose their middles first, all to one length. If that is not
 * enough, the middle turns go too. Undefined when the task with the first and the last turn is still too long.
 */
export function shorten(whole: readonly Line[], room: number): Shortened | undefined {
  const fits = (lines: readonly Line[]): boolean => transcriptText(lines).length <= room;
  const result = (outputRoom: number, omittedTurns: number[]): Shortened => {
    const kept = withoutTurns(whole, omittedTurns);
    const lines = withTextsCut(kept, outputRoom);
    const isCut = ({ texts }: Line): boolean =>
      Object.entries(texts).some(([key, text]) => text.length > roomOf(key, outputRoom));
    const sizes = { characters: transcriptText(whole).length, shown: transcriptText(lines).length };
    return { lines, shortened: { ...sizes, cutTurns: turnsOf(kept.filter(isCut)), omittedTurns } };
  };

  const outputRoom = greatest(LEAST_OUTPUT, Math.floor(room), (length) => fits(withTextsCut(whole, length)));
  if (outputRoom !== undefined) return result(outputRoom, []);
  const cut = withTextsCut(whole, LEAST_OUTPUT);
  const turns = turnsOf(whole).filter((turn) => turn > 0);
  const middle = (kept: number): number[] => turns.slice(Math.floor(kept / 2), -Math.ceil(kept / 2));
  const kept = greatest(2, turns.length - 1, (count) => fits(withoutTurns(cut, middle(count))));
  return kept === undefined ? undefined : result(LEAST_OUTPUT, middle(kept));
}
