// Finds what a transcript shows. It does no I/O of its own, so the HTML report runs it in the browser.
import type { RunEvent } from '../../domain/run-event.js';
import { speltOut } from '../../text/spelt-out.js';
import type { EventLog } from '../../workspace/event-log.js';
import { answeredIn, piecesOf, textsOf } from './event-wording.js';
import type { SearchQuery, SearchResult } from './shapes.js';

const CONTEXT = 60;

type Excerpt = Pick<SearchResult['hits'][number], 'before' | 'match' | 'after'>;
type Events = AsyncIterable<RunEvent> | Iterable<RunEvent>;

/** Plain text in any case. White space stands for any white space, since a page wraps and indents its text. */
export function patternOf(text: string): RegExp {
  const literal = speltOut(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  // A repetition at the start would take quadratic time on a long blank.
  return new RegExp(
    literal.replace(/\s+/g, (_, at) => (at === 0 ? '\\s' : '\\s+')),
    'i',
  );
}

/** The first match in any of the texts. */
export function excerptOf(texts: readonly string[], pattern: RegExp): Excerpt | undefined {
  for (const text of texts) {
    const found = pattern.exec(text);
    if (!found) continue;
    const [start, end] = [found.index, found.index + found[0].length];
    return {
      before: text.slice(Math.max(0, start - CONTEXT), start).toWellFormed(),
      match: found[0].replace(/\s{60,}/g, ' '),
      after: text.slice(end, end + CONTEXT).toWellFormed(),
    };
  }
  return undefined;
}

/** As a transcript groups them: an event that names an earlier turn stays where it was logged. */
async function* turnsOf(events: Events): AsyncGenerator<[RunEvent, ...RunEvent[]]> {
  let turn: [RunEvent, ...RunEvent[]] | undefined;
  for await (const event of events) {
    if (turn && event.turn <= turn[0].turn) turn.push(event);
    else {
      if (turn) yield turn;
      turn = [event];
    }
  }
  if (turn) yield turn;
}

/** `events` are those from `from` on, spelt out as a page has them. */
export async function searchEvents(events: Events, { q, from, limit }: Required<SearchQuery>): Promise<SearchResult> {
  const pattern = patternOf(q);
  const hits: SearchResult['hits'] = [];
  let resume = from;
  for await (const turn of turnsOf(events)) {
    const answered = answeredIn(turn);
    resume = turn[0].seq;
    for (const event of turn) {
      const excerpt = excerptOf(piecesOf(event, answered).flatMap(textsOf), pattern);
      if (!excerpt) continue;
      if (hits.length === limit) return { hits, next: event.seq, resume };
      hits.push({ seq: event.seq, turn: turn[0].turn, type: event.type, ...excerpt });
    }
  }
  return { hits, next: null, resume };
}

export function searchLog(log: EventLog, query: Required<SearchQuery>, signal: AbortSignal): Promise<SearchResult> {
  async function* events(): AsyncGenerator<RunEvent> {
    for await (const lines of log.batches(query.from)) {
      signal.throwIfAborted();
      for (const line of lines) yield { ...speltOut(log.parse(line)), seq: line.seq };
    }
  }
  return searchEvents(events(), query);
}
