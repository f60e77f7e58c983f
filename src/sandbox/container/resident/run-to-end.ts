import { CappedOutput } from '../../../domain/capped-output.js';
import { EXEC_DEFAULTS, type ExecOptions, type ExecResult } from '../../../domain/process.js';
import { SteadyTimer } from '../../../input/stalls.js';
import type { Invocation, Launcher } from './launch.js';
import type { Receiver } from './output-pipe.js';
import type { Streams } from './pipe-pool.js';

export async function runToEnd<Own extends Invocation>(
  launcher: Launcher<Own>,
  invocation: Own,
  options: ExecOptions,
): Promise<ExecResult> {
  const { maxOutputBytes = EXEC_DEFAULTS.maxOutputBytes, mergeOutput = false } = options;
  const [stdout, stderr] = [new CappedOutput(maxOutputBytes), new CappedOutput(maxOutputBytes)];
  const onStdout: Receiver = (chunk) => stdout.add(chunk);
  const onStderr: Receiver | undefined = mergeOutput ? undefined : (chunk) => stderr.add(chunk);
  const ending = await runWithin<Own>(launcher, { ...invocation, onStdout, onStderr }, options);
  return { ...ending, stdout: stdout.text(), stderr: stderr.text(), truncated: stdout.truncated || stderr.truncated };
}

/** Gives a command its input, and kills it at its time limit or on an abort. */
export async function runWithin<Own extends Invocation>(
  launcher: Launcher<Own>,
  launch: Own & Omit<Streams, 'hasInput'>,
  { stdin, timeoutMs = EXEC_DEFAULTS.timeoutMs, signal }: ExecOptions,
): Promise<Pick<ExecResult, 'exitCode' | 'timedOut'>> {
  signal?.throwIfAborted();
  const running = await launcher.start({ ...launch, hasInput: stdin !== undefined, wholeInput: stdin });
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
