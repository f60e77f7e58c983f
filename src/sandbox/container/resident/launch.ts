import type { RunningProcess } from '../../../domain/process.js';
import { shellWords } from '../../../domain/shell-words.js';
import { script } from '../scripts.js';
import type { Streams } from './pipe-pool.js';

export interface Invocation {
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
  /** Shell text to run just before the program, which ends in a semicolon. */
  first?: string;
}

export type Launch = Invocation & Streams;

/** `exited` gives the status once all output has been delivered, and rejects if the range is lost. */
export type Started = Omit<RunningProcess, 'read'> & { exited: Promise<number> };

export interface Launcher<Own extends Invocation> {
  start(launch: Own & Streams): Promise<Started>;
}

/** The status of a command that could not be started. */
export const UNFORKED = 126;
export const KILLED = 137;

/** What each of our shells reads first. */
export const prelude = (busybox: string): string => `busybox=${shellWords([busybox])}\n${script('become')}`;

/** The shell computes or checks these itself, so it would not pass them on as they are. */
const SPECIAL = ['EPOCHREALTIME', 'EPOCHSECONDS', 'FUNCNAME', 'LINENO', 'OPTIND', 'RANDOM'];
const isAssignable = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !SPECIAL.includes(name);

/**
 * The arguments of `become` in assets/sandbox/become.sh. The shell sets every variable that it can, because any user of
 * a host can read the arguments of `env`.
 */
export function becomeArguments(
  { argv: [program = '', ...args], env, cwd, first = '' }: Invocation,
  session: 'new session' | 'same session',
): string[] {
  const variables = Object.entries(env);
  const assignments = variables.flatMap(([name, value]) =>
    isAssignable(name) ? `${name}=${shellWords([value])}` : [],
  );
  const others = variables.flatMap(([name, value]) => (isAssignable(name) ? [] : `${name}=${value}`));
  const isNew = session === 'new session';
  const direct = isNew ? '$launcher setsid' : '-a "$name"';
  // `env` would take a path with an equals sign for a variable, so another program always follows it.
  const throughEnv = `"$busybox" env -- ${shellWords(others)} "$busybox" ${isNew ? 'setsid' : 'nsenter -F --'}`;
  const before = `${first}${assignments.join(' ')} exec ${others.length > 0 ? throughEnv : direct}`;
  return [cwd, env.PATH ?? '', program, before, ...args];
}
