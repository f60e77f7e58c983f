import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Workstation } from '../../domain/agent.js';
import { follow, type RunningProcess } from '../../domain/process.js';
import { prompt } from '../prompt.js';
import { SCREEN, TerminalScreen } from './terminal-screen.js';
import { type CallLimits, capped, defineTool, type Tool, toolError } from './tool.js';

/** A terminal's line holds no more. */
export const LONGEST_TEXT = 4095;
/** For one call. A program that prints more waits for the next, as its output is read only during calls. */
export const MAX_READ_BYTES = 1 << 20;
const PAUSE_MS = 500;

/**
 * Starts in the home folder, if the agent has left it there. Both programs give their command a pseudo-terminal: the
 * base image has socat, and any Debian has script.
 */
const OPEN_TERMINAL = `cd 2>/dev/null
export TERMINAL_START='stty rows ${SCREEN.rows} cols ${SCREEN.cols}
exec "$(command -v bash || echo sh)" -c "$TERMINAL_COMMAND"'
command -v socat >/dev/null && exec socat - 'SYSTEM:eval \\"$TERMINAL_START\\",pty,setsid,ctty,stderr'
command -v script >/dev/null && SHELL=/bin/sh exec script -qfc "$TERMINAL_START" /dev/null
printf 'There is no terminal, since the workstation has neither socat nor script.'`;

const Text = z.string().max(LONGEST_TEXT);
const TerminalInput = z.object({
  command: Text.refine((command) => !command.includes('\0'), 'must not hold a NUL character').optional(),
  type: Text.optional(),
  waitSeconds: z.number().min(0).optional(),
});

/** One program on a pseudo-terminal, and its screen. */
class TerminalProgram {
  readonly process: RunningProcess;
  readonly screen = new TerminalScreen();
  hasEnded = false;
  #reading: ReturnType<RunningProcess['read']> | undefined;

  constructor(process: RunningProcess) {
    this.process = process;
  }

  /** Takes output until the program pauses or ends, or the time is up. */
  async watch({ timeoutMs, signal }: CallLimits): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    for (let bytes = 0; !this.hasEnded && bytes < MAX_READ_BYTES; ) {
      const left = deadline - performance.now();
      const next = await this.#next(Math.max(0, bytes > 0 ? Math.min(PAUSE_MS, left) : left), signal);
      if (!next) return;
      if ('exitCode' in next) this.hasEnded = true;
      else {
        bytes += next.bytes.length;
        await this.screen.write(next.bytes);
      }
      if (left <= 0) return;
    }
  }

  /** Its unread output is dropped, which frees its pipes. A lost workstation shows in the next call of any tool. */
  async stop(): Promise<void> {
    if (this.hasEnded) return;
    this.hasEnded = true;
    await this.process.kill();
    Promise.resolve(this.#reading)
      .then(() => follow(this.process))
      .catch(() => undefined);
  }

  /** A read that outlasts its wait is kept for the next one. */
  async #next(waitMs: number, signal: AbortSignal): Promise<Awaited<ReturnType<RunningProcess['read']>> | undefined> {
    signal.throwIfAborted();
    this.#reading ??= this.process.read();
    const over = new AbortController();
    const waited = sleep(waitMs, undefined, { signal: AbortSignal.any([signal, over.signal]) }).catch(() => undefined);
    const next = await Promise.race([this.#reading, waited]).finally(() => over.abort());
    signal.throwIfAborted();
    if (next) this.#reading = undefined;
    return next;
  }
}

/** One terminal for a run. `close` ends its program. */
export function openTerminal(
  workstation: Workstation,
  maxOutputBytes: number,
): { tools: Tool[]; close(): Promise<void> } {
  let program: TerminalProgram | undefined;
  const close = async (): Promise<void> => program?.stop();
  const description = prompt('tools/terminal', { rows: String(SCREEN.rows), columns: String(SCREEN.cols) });

  const tool = defineTool({ name: 'terminal', description, input: TerminalInput }, async (input, limits) => {
    const { command, type, waitSeconds = 5 } = input;
    if (command !== undefined) {
      await close();
      const env = { TERM: 'vt220', TERMINAL_COMMAND: command };
      program = new TerminalProgram(await workstation.spawn(['sh', '-c', OPEN_TERMINAL], { env, cwd: '/' }));
    }
    if (!program) return toolError('No program has been started. Give a command.');
    // Waiting for this would hang on a program that reads nothing.
    if (type && !program.hasEnded) void program.process.write(type.replaceAll(/\r?\n/g, '\r'));
    await program.watch({ ...limits, timeoutMs: Math.min(waitSeconds * 1000, limits.timeoutMs) });
    const shown = capped({ output: program.screen.text() || '[the screen is empty]', isError: false }, maxOutputBytes);
    return program.hasEnded ? { ...shown, output: `${shown.output}\n[the program has ended]` } : shown;
  });
  return { tools: [tool], close };
}
