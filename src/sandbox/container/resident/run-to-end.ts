import { CappedOutput } from '../../../domain/capped-output.js';
import type { ExecOptions, ExecResult } from '../../../domain/process.js';
import { SteadyTimer } from '../../../input/stalls.js';
import type { Receiver } from './output-pipe.js';
import type { Launch, ResidentShell } from './resident-shell.js';

export type Invocation = Pick<Launch, 'argv' | 'env' | 'cwd' | 'uid' | 'gid'>;

export async function runToEnd(
  resident: ResidentShell,
  invocation: Invocation,
  options: ExecOptions,
): Promise<ExecResult> {
  const { maxOutputBytes = 1 << 20, mergeOutput = false } = options;
  const [stdout, stderr] = [new CappedOutput(maxOutputBytes), new CappedOutput(maxOutputBytes)];
  const onStdout: Receiver = (chunk) => stdout.add(chunk);
  const onStderr: Receiver | undefined = mergeOutput ? undefined : (chunk) => stderr.add(chunk);
  const ending = await runWithin(resident, { ...invocation, onStdout, onStderr }, options);
  return { ...ending, stdout: stdout.text(), stderr: stderr.text(), truncated: stdout.truncated || stderr.truncated };
}

/** Gives a command its input, and kills it at its time limit or on an abort. */
export async function runWithin(
  resident: ResidentShell,
  launch: Omit<Launch, 'hasInput'>,
  { stdin, timeoutMs = 60_000, signal }: ExecOptions,
): Promise<Pick<ExecResult, 'exitCode' | 'timedOut'>> {
  signal?.throwIfAborted();
  const running = await resident.start({ ...launch, hasInput: stdin !== undefined });
  let timedOut = false;
  const expire = (): void => {
    timedOut = true;
    void running.kill();
  };
  const timer = new SteadyTimer(expire, timeoutMs);
  signal?.addEventListener('abort', running.kill);
  try {
    if (signal?.aborted) void running.kill();
    if (stdin !== undefined) {
      void running.write(stdin);
      void running.endInput();
    }
    const exitCode = await running.exited;
    signal?.throwIfAborted();
    return { exitCode, timedOut };
  } finally {
    timer.clear();
    signal?.removeEventListener('abort', running.kill);
  }
}
