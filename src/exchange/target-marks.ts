// A sample's target is the answer that its log is scored by. It is marked like our own secrets, whatever its shape.
import type { EventBody, RunEvent, SecretMark } from '../domain/run-event.js';

/** For a target that is long or odd enough to be taken for a flag wherever it stands. */
export const FLAG_TARGET = 'flag:target';
/** For one such as `B` or `yes`, which is marked only as a whole word. */
const SHORT_TARGET = 'target';

const SHORTEST_FLAG = 8;
/** Beyond this many in one string, a single mark covers them all. */
const MAX_MARKS = 1000;
const TEXT_FIELDS = ['text', 'reasoning', 'toolCalls', 'input', 'output'];
const BRACED = /^([\w.-]{1,40})\{(.+)\}$/s;
const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

type Span = Omit<SecretMark, 'path'>;
type Marked = EventBody & Pick<RunEvent, 'secrets'>;

export const isTargetMark = ({ label }: SecretMark): boolean => label === FLAG_TARGET || label === SHORT_TARGET;

/** Such as `SEKAI`, of `SEKAI{…}`. */
export function flagPrefixesOf(targets: readonly string[]): string[] {
  return [...new Set(targets.flatMap((target) => BRACED.exec(target.trim())?.[1] ?? []))];
}

/** Scorers mostly ignore case. Only ASCII is folded, which keeps every offset. */
const folded = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** Each as it is written, as it stands within JSON, and without its braces. */
function formsOf(targets: readonly string[]): string[] {
  const forms = targets.flatMap((given) => {
    const target = given.trim();
    const inside = BRACED.exec(target)?.[2] ?? '';
    return [target, JSON.stringify(target).slice(1, -1), inside.length >= SHORTEST_FLAG ? inside : ''];
  });
  return [...new Set(forms)].filter(Boolean);
}

function spansIn(text: string, forms: readonly string[]): Span[] {
  const lower = folded(text);
  const found: Span[] = [];
  for (const form of forms) {
    const isFlag = form.length >= SHORTEST_FLAG || BRACED.test(form);
    // The answer `A` is not the word "a".
    const [within, wanted] = form.length > 2 ? [lower, folded(form)] : [text, form];
    for (let start = within.indexOf(wanted); start >= 0; start = within.indexOf(wanted, start + form.length)) {
      const end = start + form.length;
      if (isFlag || !WORD_CHARACTER.test(text.charAt(start - 1) + text.charAt(end)))
        found.push({ start, end, label: isFlag ? FLAG_TARGET : SHORT_TARGET });
    }
  }
  const apart: Span[] = [];
  for (const span of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = apart.at(-1);
    if (last && (span.start < last.end || apart.length >= MAX_MARKS)) last.end = Math.max(last.end, span.end);
    else apart.push(span);
  }
  return apart;
}

function marksIn(value: unknown, path: SecretMark['path'], forms: readonly string[]): SecretMark[] {
  if (typeof value === 'string') return spansIn(value, forms).map((span) => ({ path, ...span }));
  if (value === null || typeof value !== 'object') return [];
  // A call's id and name pair it with its result.
  const isCall = path.length === 2 && path[0] === 'toolCalls';
  return Object.entries(value).flatMap(([key, inner]) =>
    isCall && key !== 'input' ? [] : marksIn(inner, [...path, Array.isArray(value) ? Number(key) : key], forms),
  );
}

/** The marks of one string are in order, and do not overlap. */
export function withTargetsMarked(events: readonly EventBody[], targets: readonly string[]): Marked[] {
  const forms = formsOf(targets);
  return events.map((event) => {
    const fields = forms.length > 0 ? Object.entries(event).filter(([key]) => TEXT_FIELDS.includes(key)) : [];
    const secrets = marksIn(Object.fromEntries(fields), [], forms);
    return secrets.length > 0 ? { ...event, secrets } : event;
  });
}
