import { commandLine } from '../text/command-line.js';
import { printable } from '../text/printable.js';

/** The program's name where advice gives a command that needs the workspace. */
const ADVISED =
  /(?<="|: |run )rangefactory(?= (?:atomize|compose|env|eval|experiment|explain|image pull|incompatibility|list|report|validate)\b)/g;

/** Puts the user's `-C` into the commands that a text advises, so that they can be pasted as they are. */
export function advice({ C }: { C?: string }, text: string): string {
  if (C === undefined || C === '.') return text;
  return text.replace(ADVISED, () => printable(commandLine(['rangefactory', '-C', C])));
}
