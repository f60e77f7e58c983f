import { grouped } from '../domain/grouped.js';
import type { RunEvent, SecretMark } from '../domain/run-event.js';
import { withoutFlagShapes } from './flag-shapes.js';
import { FLAG_TARGET, isTargetMark } from './target-marks.js';

/** Other harnesses mark no credentials, so these are known by their shape. */
const CREDENTIAL_SHAPES = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=:,]*/g,
  /\b(?:sk-|gh[pousr]_|github_pat_|hf_|xox[abp]-|AIza|AKIA)[\w-]{16,}/g,
  /(?<=\b(?:Bearer|Authorization: Basic) )[\w.~+/=-]{12,}/g,
  /(?<=(?:password|passwd|secret|token|api[_-]?key)["']?(?:=|: ?)["']?)(?!\[redacted)[^\s"'&;\\]{6,}/gi,
  /(?<=:\/\/[\w.-]{1,64}:)[^\s@/]{1,200}(?=@)/g,
];

/** A target can be a word or a date. Removing that everywhere would also spoil an event's own keys and fields. */
const COULD_BE_OURS = /^(?:[a-z_-]+|[\d.:TZ-]+)$/i;

/**
 * Removes every value that an event marks as secret, from all of the events and from keys too, and then whatever is
 * shaped like a flag or a credential. The marks go as well, since their offsets no longer hold.
 */
export function redactedEvents(events: readonly RunEvent[]): RunEvent[] {
  const rewrite = redactorOf(events);
  return events.map(({ secrets: marks = [], ...event }) =>
    rewritten(withoutMarked(event, marks.filter(isTargetMark)), rewrite),
  );
}

/** For what may quote these events: it loses all that they would. */
export function redactedLike<T>(events: readonly RunEvent[], value: T): T {
  return rewritten(value, redactorOf(events));
}

function redactorOf(events: readonly RunEvent[]): (text: string) => string {
  const labels = new Map(
    events.flatMap((event) =>
      (event.secrets ?? [])
        .map((mark) => [markedIn(event, mark), mark] as const)
        .filter(([value, mark]) => !isTargetMark(mark) || (mark.label === FLAG_TARGET && !COULD_BE_OURS.test(value)))
        .map(([value, { label }]) => [value, label]),
    ),
  );
  const secrets = [...labels].filter(([value]) => value).sort(([a], [b]) => b.length - a.length);
  const withoutSecrets = (text: string): string =>
    secrets.reduce((rest, [value, label]) => rest.replaceAll(value, () => `[redacted ${label}]`), text);
  return (text) => withoutCredentials(withoutFlags(withoutSecrets(text)));
}

/** Replaces what stands at these marks, and nothing else. */
function withoutMarked<T>(value: T, marks: readonly SecretMark[], depth = 0): T {
  if (marks.length === 0) return value;
  if (typeof value === 'string') {
    const parts = marks.map(
      ({ start, label }, i) => `${value.slice(marks[i - 1]?.end ?? 0, start)}[redacted ${label}]`,
    );
    return (parts.join('') + value.slice(marks.at(-1)?.end)) as T;
  }
  if (value === null || typeof value !== 'object') return value;
  const byKey = grouped(marks, ({ path }) => String(path[depth]));
  const within = (inner: unknown, key: string | number): unknown =>
    withoutMarked(inner, byKey.get(String(key)) ?? [], depth + 1);
  if (Array.isArray(value)) return value.map(within) as T;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, within(inner, key)])) as T;
}

/** For what carries no marks. */
export function redacted<T>(value: T): T {
  return rewritten(value, withoutFlags);
}

/** Also replaces lone surrogates, which Python's and Arrow's readers refuse. */
function withoutFlags(text: string): string {
  return withoutFlagShapes(text).toWellFormed();
}

function withoutCredentials(text: string): string {
  return CREDENTIAL_SHAPES.reduce((rest, shape) => rest.replace(shape, '[redacted]'), text);
}

function markedIn(event: RunEvent, { path, start, end }: SecretMark): string {
  const text = path.reduce<unknown>((inner, key) => (inner as Record<string, unknown> | null)?.[key], event);
  return typeof text === 'string' ? text.slice(start, end) : '';
}

function rewritten<T>(value: T, rewrite: (text: string) => string): T {
  if (typeof value === 'string') return rewrite(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => rewritten(item, rewrite)) as T;
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [rewrite(key), rewritten(inner, rewrite)]),
  ) as T;
}
