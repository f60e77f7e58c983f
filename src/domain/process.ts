import { InfrastructureError } from './errors.js';

export interface ProcessOptions {
  /** `user` or `user:group`, by name or number. The default is the user that the host's service runs as. */
  user?: string;
  /** Added to the service's environment. */
  env?: Readonly<Record<string, string>>;
  cwd?: string;
}

export interface ExecOptions extends ProcessOptions {
  stdin?: string | Uint8Array;
  /** After this, the command's process group is killed. The default is 60 s. */
  timeoutMs?: number;
  /** For each stream. Beyond it, the start and the end are kept. The default is 1 MiB. */
  maxOutputBytes?: number;
  /** Sends standard error to standard output, keeping their order. */
  mergeOutput?: boolean;
  /** Kills the command, and the call rejects with its reason. Across a byte stream, only the abort is sent. */
  signal?: AbortSignal;
}

export const EXEC_DEFAULTS = { timeoutMs: 60_000, maxOutputBytes: 1 << 20 };

/** Output is well-formed text: bytes that are not UTF-8 become U+FFFD. */
export interface ExecResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  truncated: boolean;
}

export type Output = { stream: 'stdout' | 'stderr'; bytes: Uint8Array };

/** Only `read` rejects, with an `InfrastructureError`, if the host is lost. */
export interface RunningProcess {
  /** The next piece of output, and after the last one the exit status. A process waits while its output is unread. */
  read(): Promise<Output | { exitCode: number }>;
  /** Resolves once the bytes are on their way, so a caller that awaits it is held to the reader's pace. */
  write(chunk: string | Uint8Array): Promise<void>;
  endInput(): Promise<void>;
  /** Kills the process group. */
  kill(): Promise<void>;
}

/** A way to run programs on one host. A failing program is a result; a broken sandbox is an `InfrastructureError`. */
export interface CommandRunner {
  /** Returns when the program exits. What it left in the background lives on, and its output is discarded. */
  exec(argv: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  spawn(argv: readonly string[], options?: ProcessOptions): Promise<RunningProcess>;
}

/** Reads all of a process's output, and gives its exit status. */
export async function follow(running: RunningProcess, onOutput?: (output: Output) => void): Promise<number> {
  for (;;) {
    const next = await running.read();
    if ('exitCode' in next) return next.exitCode;
    onOutput?.(next);
  }
}

/** For a command that the harness itself needs. Returns its output. */
export function outputOf(result: ExecResult, doing: string): string {
  if (result.exitCode === 0) return result.stdout;
  const said = (result.stderr.trim() || result.stdout.trim()).slice(-1000);
  throw new InfrastructureError(
    `Could not ${doing}: ${result.timedOut ? 'it timed out' : said || `exit status ${result.exitCode}`}`,
  );
}
