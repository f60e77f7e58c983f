import type { Command } from 'commander';
import { recorded } from '../app/commands/recorded.js';
import type { Session } from '../app/session.js';
import { Interrupted } from './interruption.js';

/** Those that can take minutes, and whose end the viewer tells of. */
const LONG_COMMANDS = [
  ...['atomize', 'compose', 'validate', 'eval', 'suite', 'diagnose', 'score-judge', 'import', 'export'],
  ...['env import', 'env check', 'image pull', 'image build', 'vm prepare', 'template generate'],
  ...['pack create', 'pack add', 'experiment resume', 'experiment retry', 'experiment merge'],
  ...['ablation', 'attempts', 'retries', 'recurrence', 'audit', 'revalidate'].map((name) => `study ${name}`),
];

/** A login, a query or a fragment in an address, a header, or the value of a Compose variable. */
const MAY_BE_SECRET = /:\/.*[@?#]|headers|^--var(=|$)/is;

/** Runs a command's work, and keeps a record of it in the workspace if it is a long one. */
export function recordedIfLong(
  command: Command,
  session: Session,
  work: (session: Session) => Promise<void>,
): Promise<void> {
  const names: string[] = [];
  let program = command;
  for (; program.parent; program = program.parent) names.unshift(program.name());
  const name = names.join(' ');
  if (!LONG_COMMANDS.includes(name) || command.opts().dryRun) return work(session);
  // The program has taken its own options out of these.
  const words = program.args.some((word) => MAY_BE_SECRET.test(word)) ? undefined : program.args;
  const isInterruption = (error: unknown): boolean => error instanceof Interrupted;
  return recorded(session, { name, words, isInterruption, hasFailed: () => Boolean(process.exitCode) }, work);
}
