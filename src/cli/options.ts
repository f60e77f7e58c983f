import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Session } from '../app/session.js';
import type { IsolationName } from '../domain/isolation.js';

export interface GlobalOptions {
  C: string;
  json?: boolean;
}

export interface DeployOptions extends GlobalOptions {
  isolation?: IsolationName;
}

/** Loads a command's code only when it runs, which keeps `--help` quick. It is handed its options, then its arguments. */
export function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (session: Session, options: never, ...args: never[]) => Promise<void>>>,
  name: Name,
): (this: Command) => Promise<void> {
  return async function () {
    const [{ Session }, { TerminalProgress }, { recordedIfLong }, commands] = await Promise.all([
      import('../app/session.js'),
      import('./progress/terminal-progress.js'),
      import('./long-commands.js'),
      load(),
    ]);
    const options = this.optsWithGlobals<GlobalOptions>();
    const session = new Session(options.C, { env: process.env, progress: new TerminalProgress(), subject: 'Options' });
    await recordedIfLong(this, session, (own) =>
      commands[name](own, options as never, ...(this.processedArgs as never[])),
    );
  };
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
  };
}

export function positiveNumber(text: string): number {
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

/** A comma-separated list. The option may also be repeated. */
export function listOf(choices?: readonly string[]): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => {
    const items = text.split(',').map((item) => item.trim());
    const unknown = items.find((item) => item === '' || (choices && !choices.includes(item)));
    if (unknown !== undefined)
      throw new InvalidArgumentError(
        choices ? `"${unknown}" is not one of ${choices.join(', ')}.` : 'A name is empty.',
      );
    return [...new Set([...earlier, ...items])];
  };
}

/** An option that may be repeated, and whose values may hold commas. */
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** The options with which `report` and `export` choose runs. */
export function withRunChoice(command: Command): Command {
  return command
    .option('--experiment <name>', 'only these: repeat it, or put commas between names (default: all)', repeated)
    .option('--model <m>', 'only runs of these models, given likewise', repeated)
    .option('--level <l>', 'only runs at these levels', repeated)
    .option('--template <t>', 'only runs on ranges of these templates', repeated);
}

/** `WHAT=NAME`, which may be repeated. The last sign divides them, since a group's label may hold one. */
export function namePairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, what, name] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
  if (!what || !name) throw new InvalidArgumentError('It must be WHAT=NAME, as in "openai/model-a=Model A".');
  if (Object.hasOwn(earlier, what)) throw new InvalidArgumentError(`"${what}" already has a name.`);
  return { ...earlier, [what]: name };
}

export function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
}

export const SCALE_NAMES = ['none', 'low', 'medium', 'high'];

/** Its command hands `saveTables` its sections. */
export const tablesOption = (): Option =>
  new Option('--tables <folder>', 'also write each table there, as CSV, Markdown and LaTeX');

export const jobsOption = (): Option =>
  new Option(
    '-j, --jobs <n>',
    'how many ranges to run at once (default: as many as memory and processor allow)',
  ).argParser(wholeNumber(1));
