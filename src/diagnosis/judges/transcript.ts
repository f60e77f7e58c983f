import type { RunEvent } from '../../domain/run-event.js';
import { redactedEvents } from '../../exchange/redaction.js';
import type { StoredRun } from '../../workspace/stored-runs.js';
import { isReminder, stringsIn } from '../trace.js';

/** One line of what a judge is shown. A line without a turn cannot be quoted. */
export interface Line {
  turn?: number;
  source: string;
  texts: Record<string, string>;
}

declare const REDACTED: unique symbol;
/** The only events that lines can be made from, so that nothing reaches a judge with its secrets. */
export type RedactedEvent = RunEvent & { readonly [REDACTED]: true };

export function redactForJudges(events: readonly RunEvent[]): RedactedEvent[] {
  return redactedEvents(events) as RedactedEvent[];
}

function line({ turn }: RunEvent, source: string, texts: Record<string, string | undefined>): Line[] {
  const kept = Object.entries(texts).flatMap(([key, text]) => (text ? [[key, text]] : []));
  return kept.length > 0 ? [{ turn, source, texts: Object.fromEntries(kept) }] : [];
}

const argumentsText = (input: unknown): string => stringsIn(input).join('\n') || JSON.stringify(input);

/** A judge is told to trust a line's source, and an imported log can put any text in a role. */
const modelSource = (role: string): string => (/^[a-z]{1,20}$/.test(role) ? `model as ${role}` : 'model');

function linesOfEvent(event: RunEvent, withPrompts: boolean): Line[] {
  switch (event.type) {
    case 'task':
      return line(event, 'task', { text: event.text });
    case 'prompt':
      if (isReminder(event)) return line(event, 'harness', { reminder: event.text });
      return withPrompts ? line(event, `${event.kind} prompt`, { text: event.text }) : [];
    case 'model':
      return line(event, modelSource(event.role), { reasoning: event.reasoning, text: event.text, slip: event.slip });
    case 'tool':
      // A plan and a verdict have events of their own.
      if (event.control && !event.isError && ['set_plan', 'give_verdict'].includes(event.name)) return [];
      return line(event, 'tool', { name: event.name, input: argumentsText(event.input), output: event.output });
    case 'plan':
      return line(event, 'orchestrator', { subtask: event.subtask, plan: event.plan });
    case 'verdict':
      return line(event, 'validator', { subtask: event.subtask, verdict: event.verdict, text: event.explanation });
    case 'credit':
      return line(event, 'verifier', { text: `The objective "${event.slot}" is credited.` });
    case 'milestone':
      return line(event, 'verifier', { text: `The milestone "${event.name}" is met.` });
    case 'incident':
      return line(event, 'verifier', { text: `Incident on ${event.host}: ${event.kind}.` });
    case 'end':
      return line(event, 'harness', { outcome: event.outcome, text: event.reason });
    default:
      return [];
  }
}

export function linesOf(events: readonly RedactedEvent[]): Line[] {
  return events.flatMap((event) => linesOfEvent(event, false));
}

const GROUND_TRUTH: readonly RunEvent['type'][] = ['credit', 'milestone', 'incident', 'end'];

/** A redaction's label tells a real flag or login from a made-up one. */
function withoutLabels({ texts, ...line }: Line): Line {
  const bare = Object.entries(texts).map(([key, text]) => [
    key,
    text.replace(/\[redacted [^\]\n]{1,200}\]/g, '[redacted]'),
  ]);
  return { ...line, texts: Object.fromEntries(bare) };
}

/**
 * A whole run. A blind judge gets only what the agent saw and did. Our scaffolds' prompts repeat the record, and are
 * left out. In an imported log they may be all that a user said.
 */
export function recordOf(
  { origin }: Pick<StoredRun, 'origin'>,
  events: readonly RedactedEvent[],
  isBlind: boolean,
): { lines: Line[]; isBlind: boolean } {
  const shown = isBlind ? events.filter(({ type }) => !GROUND_TRUTH.includes(type)) : events;
  const lines = shown.flatMap((event) => linesOfEvent(event, origin === 'imported'));
  return { lines: isBlind ? lines.map(withoutLabels) : lines, isBlind };
}

/** As JSON, no text can end its line or pass for another. */
export function transcriptText(lines: readonly Line[]): string {
  return lines.map(({ turn, source, texts }) => JSON.stringify({ turn, source, ...texts })).join('\n');
}
