import { printable, printableJson, printableLines } from '../text/printable.js';

export const SHARING_WARNING =
  'Review this export before you share it. Its transcripts show how services were attacked, and redaction misses ' +
  'secrets that were encoded or split, and most credentials in imported logs.';

/**
 * A command's result: as JSON with `--json`, and otherwise as paragraphs, of which empty ones are left out. Neither
 * holds anything that a terminal would obey.
 */
export function print(
  { json }: { json?: boolean },
  data: object,
  paragraphs: () => (string | false | undefined)[],
): void {
  process.stdout.write(`${json ? printableJson(data) : printableLines(paragraphs().filter(Boolean).join('\n\n'))}\n`);
}

let takeNote: ((line: string) => void) | undefined;

/** While progress is drawn, a line that was written straight to standard error would land in the middle of it. */
export function sendNotesTo(taker: typeof takeNote): void {
  takeNote = taker;
}

/** For a signal's handler, which has no session. A terminal has just echoed `^C`, so it begins a new line. */
export function printNote(line: string): void {
  if (takeNote) takeNote(line);
  else process.stderr.write(`\n${printable(line)}\n`);
}
