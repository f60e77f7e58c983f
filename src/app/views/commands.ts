import { commandLine } from '../../text/command-line.js';
import { isUnderWay, type KnownCommand } from '../../workspace/command-records.js';
import type { CommandView } from './shapes.js';

/** Whether a later command took up the same work or experiment, or all work of its kind. */
function isOvertaken({ name, words, experiment }: KnownCommand, later: readonly KnownCommand[]): boolean {
  return later.some((other) => {
    if (words && other.words?.join('\0') === words.join('\0')) return true;
    if (experiment !== undefined) return other.experiment === experiment;
    const isWhole = words ? other.words?.join(' ') === name : other.name === name;
    return isWhole && (other.state === 'done' || isUnderWay(other));
  });
}

/** Takes and gives them newest first. */
export function commandViews(commands: readonly KnownCommand[]): CommandView[] {
  return commands.map((command, index) => {
    const { id, name, state, words, experiment = null, step = null, holdups, message = null } = command;
    const isCutShort = state === 'interrupted' || state === 'failed' || state === 'stopped';
    return {
      ...{ id, name, state, experiment, step, holdups, message },
      line: words ? commandLine(words) : null,
      isUnfinished: isCutShort && !isOvertaken(command, commands.slice(0, index)),
      startedAt: command.startedAt,
      endedAt: command.endedAt ?? null,
    };
  });
}
