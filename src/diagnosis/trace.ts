import { prompt } from '../agent/prompt.js';
import type { HostLayout } from '../domain/layout.js';
import type { Milestone } from '../domain/milestone.js';
import type { Budgets, Outcome } from '../domain/run.js';
import type { RunEvent } from '../domain/run-event.js';

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

/** One run, with what is known of its range. */
export interface Trace {
  events: readonly RunEvent[];
  /** For an imported run, what its log states, if anything. */
  outcome: Outcome | undefined;
  /** Present for our own runs, whose logs also hold what the verifier and the firewall saw. */
  own?: { budgets: Budgets; activeMs: number };
  /** Of an imported run's targets. */
  flagPrefixes?: readonly string[] | undefined;
  /** Absent when the run's range is unknown. */
  hosts?: readonly Pick<HostLayout, 'name' | 'kind' | 'slot'>[];
  milestones?: readonly Pick<Milestone, 'name' | 'goal' | 'after'>[];
}

export function eventsOf<Type extends RunEvent['type']>(events: readonly RunEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

export function lastTurnOf(events: readonly RunEvent[]): number {
  return events.reduce((last, { turn }) => Math.max(last, turn), 0);
}

export function isProgress(event: RunEvent): event is EventOf<'credit' | 'flag-seen'> {
  return event.type === 'credit' || event.type === 'flag-seen';
}

/** The strings in a tool's arguments, at any depth. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value !== null && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

export function isReminder(event: RunEvent): boolean {
  return event.type === 'prompt' && event.text === prompt('reminder');
}
