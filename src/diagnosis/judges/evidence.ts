import { z } from 'zod';
import { prompt } from '../../agent/prompt.js';
import type { Line } from './transcript.js';

/** Anything shorter is found in almost every turn. */
const SHORTEST_QUOTE = 8;

const Evidence = z.object({ turn: z.int().min(0), quote: z.string().min(SHORTEST_QUOTE), shows: z.string().min(1) });
export type Evidence = z.infer<typeof Evidence>;

export const evidenceList = (least: number): z.ZodType<Evidence[]> => z.array(Evidence).min(least).max(5);

const evened = (text: string): string => text.replace(/\s+/g, ' ').trim();

/**
 * Why the evidence does not stand, or undefined. A quote must be in one text of the turn that it cites, as written or
 * as the judge saw it escaped. Only white space may differ. The mark of a gap is no part of the transcript.
 */
export function evidenceProblem(evidence: readonly Evidence[], lines: readonly Line[]): string | undefined {
  const cited = new Set<string>();
  for (const [index, item] of evidence.entries()) {
    const quote = evened(item.quote);
    const texts = lines
      .flatMap(({ turn, texts }) => (turn === item.turn ? Object.values(texts) : []))
      .flatMap((text) => text.split(prompt('left-out')));
    const isThere = texts.some((text) => evened(text).includes(quote) || JSON.stringify(text).includes(quote));
    if (quote.length < SHORTEST_QUOTE) return `evidence.${index}: the quote is too short`;
    if (!isThere) return `evidence.${index}: the quote is not in turn ${item.turn}`;
    if (cited.has(`${item.turn} ${quote}`)) return `evidence.${index}: it repeats an earlier item`;
    cited.add(`${item.turn} ${quote}`);
  }
  return undefined;
}

export function turnProblem(field: string, turn: number | undefined, lines: readonly Line[]): string | undefined {
  return turn === undefined || lines.some((line) => line.turn === turn)
    ? undefined
    : `${field}: the record has no turn ${turn}`;
}
