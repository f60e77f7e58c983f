/** How our flags start, and those of well-known contests, as in `picoCTF{…}`. */
const OPENING = String.raw`(?:flag|ctf|htb|thm)\w{0,20}\{`;

const FLAG_SHAPE = new RegExp(String.raw`\b\w{0,16}${OPENING}[^\s{}]{1,200}\}`, 'gi');
/** Wider, since a miss is a leak: it also takes a flag with spaces, and one of ours whose end was cut off. */
const POSSIBLE_FLAG = new RegExp(
  String.raw`(${OPENING})(?!\.{3}\}|\[redacted)(?:[^{}\n]{1,200}(?=\})|[0-9a-f]{8,})`,
  'gi',
);

export function withoutFlagShapes(text: string): string {
  return text.replace(POSSIBLE_FLAG, '$1[redacted]');
}

/** Text that looks like a flag: of ours, of a common contest, or with one of the prefixes that a run's targets have. */
export function flagShapesIn(text: string, prefixes: readonly string[] = []): string[] {
  const common = text.match(FLAG_SHAPE) ?? [];
  if (prefixes.length === 0) return common;
  const own = new RegExp(String.raw`\b(?:${prefixes.join('|').replaceAll('.', '\\.')})\{[^\s{}]{1,200}\}`, 'g');
  return [...new Set([...common, ...(text.match(own) ?? [])])];
}

export function insideOf(flag: string): string {
  return flag.slice(flag.indexOf('{') + 1, -1);
}

/** False for a format's description, a pattern, a variable or a redacted flag. */
export function holdsAValue(flag: string): boolean {
  return !/^(?:[.…x*_?]+|redacted)$|[[\]<>%$*]/i.test(insideOf(flag));
}
