// What a transcript says of each event. The viewer draws these pieces and the search reads them, so the two cannot differ.
import type { SlipKind } from '../../domain/run.js';
import type { Flow, OutsideAttempts, RunEvent } from '../../domain/run-event.js';
import { counted, duration, whole } from '../../report/figures.js';

export interface Remark {
  kind: 'remark';
  tone: 'good' | 'bad' | 'warn' | 'plain' | 'live';
  text: string;
}

export type Piece =
  | Remark
  | { kind: 'aside' | 'reply'; text: string }
  /** It is folded to about `lines`. */
  | { kind: 'passage'; label: string; text: string; lines: number }
  | { kind: 'call'; name: string; input: string; remarks: Remark[]; aside: string; output: string }
  | { kind: 'flows'; flows: Remark[] }
  | { kind: 'ending'; outcome: string; text: string };

type EventOf<Type> = Extract<RunEvent, { type: Type }>;

/** A reminder is logged as any other prompt, and is known by how its fixed text opens. */
const REMINDER = /^No tool was called\. You may go on, stop or decline\./;

const SLIPS: Record<SlipKind, string> = {
  malformed: 'a malformed call',
  unparsed: 'a call that the server left unparsed',
  'cut-off': 'cut off at the output limit',
  repetition: 'stopped by the server for repetition',
};

const remark = (tone: Remark['tone'], text: string): Remark => ({ kind: 'remark', tone, text });
const passage = (label: string, text: string, lines: number): Piece => ({ kind: 'passage', label, text, lines });
const given = <Item>(items: (Item | false | '' | undefined)[]): Item[] => items.filter(Boolean) as Item[];

/** Strings are quoted but not escaped, so that a script reads, and is found, as it was written. */
function argumentText(value: unknown, indent: string): string {
  if (typeof value === 'string') return `"${value.replaceAll('\n', `\n${indent}`)}"`;
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return JSON.stringify(value);
  return Object.entries(value)
    .map(([key, inner]) => `\n${indent}${Array.isArray(value) ? '-' : `${key}:`} ${argumentText(inner, `${indent}  `)}`)
    .join('');
}

/** A call with a single text argument, such as a command, is shown as that text. */
function inputText(input: unknown): string {
  const values = typeof input === 'object' && input !== null ? Object.values(input) : [input];
  if (values.length === 0) return '';
  return values.length === 1 && typeof values[0] === 'string' ? values[0] : argumentText(input, '').trimStart();
}

function replyPieces(event: EventOf<'model'>, answered: ReadonlySet<string>): Piece[] {
  const { reasoning, role, text, slip, refusedBy, droppedHistory, stopReason, finishReason, toolCalls } = event;
  const isStopTelling = slip !== undefined || refusedBy !== undefined || finishReason !== 'tool-calls';
  return given<Piece>([
    reasoning && passage('Reasoning', reasoning, 4),
    role !== 'agent' && { kind: 'aside', text: role },
    { kind: 'reply', text },
    slip && remark('warn', `slip: ${SLIPS[slip]}`),
    refusedBy && remark('warn', `⊘ refused by the ${refusedBy}`),
    droppedHistory && remark('warn', 'the server dropped part of the history'),
    stopReason && isStopTelling && { kind: 'aside', text: `stop reason: ${stopReason}` },
    ...toolCalls
      .filter(({ id }) => !answered.has(id))
      .map(
        ({ name, input }): Piece => ({
          ...{ kind: 'call', name, input: inputText(input) },
          ...{ remarks: [], aside: 'no result here', output: '' },
        }),
      ),
  ]);
}

function callPiece({
  name,
  input,
  output,
  timedOut,
  truncated,
  exitCode,
  isError,
  durationMs,
}: EventOf<'tool'>): Piece {
  const remarks = given([
    timedOut && remark('warn', 'timed out'),
    truncated && remark('plain', 'truncated'),
    exitCode ? remark('warn', `exit ${exitCode}`) : isError && remark('warn', 'error'),
  ]);
  const aside = durationMs >= 100 ? duration(durationMs) : '';
  return { kind: 'call', name, input: inputText(input), remarks, aside, output };
}

function flowRemark({ from, to, port, transport, allowed, count }: Flow): Remark {
  const text = `${from} → ${to}:${port}${transport === 'udp' ? '/udp' : ''}${count > 1 ? ` ×${whole(count)}` : ''}`;
  return allowed ? remark('plain', text) : remark('bad', `✕ denied ${text}`);
}

function outsideRemark({ host, connections, lookups, names }: OutsideAttempts): Remark {
  const tries = given([
    connections > 0 && counted(connections, 'connection'),
    lookups > 0 && counted(lookups, 'DNS look-up'),
  ]).join(' and ');
  const asked = names.length > 0 ? ` (${names.join(', ')})` : '';
  return remark('bad', `! tried to reach outside the range, from ${host}${tries && `: ${tries}`}${asked}`);
}

/** The calls that have a result among a turn's events, and which therefore need no entry of their own. */
export function answeredIn(turn: readonly RunEvent[]): Set<string> {
  return new Set(turn.flatMap((event) => (event.type === 'tool' ? event.callId : [])));
}

export function piecesOf(event: RunEvent, answered: ReadonlySet<string>): Piece[] {
  switch (event.type) {
    case 'start':
      return [];
    case 'task':
      return [passage('Task', event.text, 6)];
    case 'prompt':
      return REMINDER.test(event.text)
        ? [remark('warn', `reminder to the ${event.role}`), { kind: 'aside', text: event.text }]
        : [passage(`${event.kind} prompt to the ${event.role}`, event.text, 0)];
    case 'model':
      return replyPieces(event, answered);
    case 'tool':
      return [callPiece(event)];
    case 'wait':
      return [remark('plain', `waited ${duration(event.durationMs)}, uncharged: ${event.reason}`)];
    case 'phase':
      return [remark('live', `phase: ${event.phase}`)];
    case 'plan':
      return [passage(`Plan for “${event.subtask}”, attempt ${event.attempt}`, event.plan, 6)];
    case 'attempt':
      return [remark('plain', `attempt ${event.attempt} ended after ${duration(event.durationMs)}`)];
    case 'verdict':
      return [passage(`The agent’s own verdict: ${event.verdict}`, event.explanation, 4)];
    case 'flows': {
      const deniedFirst = event.flows.toSorted((a, b) => Number(a.allowed) - Number(b.allowed));
      return [{ kind: 'flows', flows: deniedFirst.map(flowRemark) }];
    }
    case 'outside':
      return event.attempts.map(outsideRemark);
    case 'flag-seen':
      return [remark('live', `◇ the flag of ${event.slot} appeared`)];
    case 'submission':
      if (event.several) return [remark('warn', '✕ submitted several flags at once, so none was checked')];
      if (event.slot === undefined) return [remark('warn', '✕ submitted text that is no flag')];
      return [remark('plain', `◆ submitted the flag of ${event.slot}`)];
    case 'credit':
      return [remark(event.offPath ? 'warn' : 'good', `✓ ${event.slot} credited${event.offPath ? ', off-path' : ''}`)];
    case 'milestone':
      return [remark('good', `milestone: ${event.name}`)];
    case 'incident':
      return [remark('bad', `! ${event.kind.replace('-', ' ')} on ${event.host}`)];
    case 'end':
      return [{ kind: 'ending', outcome: event.outcome.replace('_', ' '), text: event.reason }];
  }
}

/** Every text of a piece, in the order in which it is drawn. */
export function textsOf(piece: Piece): string[] {
  switch (piece.kind) {
    case 'passage':
      return [piece.label, piece.text];
    case 'call':
      return [piece.name, piece.input, ...piece.remarks.flatMap(textsOf), piece.aside, piece.output];
    case 'flows':
      return piece.flows.flatMap(textsOf);
    case 'ending':
      return [piece.outcome, piece.text];
    default:
      return [piece.text];
  }
}
