import { setTimeout as sleep } from 'node:timers/promises';
import { shellWords } from '../../../domain/shell-words.js';
import { deferred } from '../resident/deferred.js';
import type { InputPipe } from '../resident/input-pipe.js';
import { becomeArguments, KILLED, type Launch, type Started } from '../resident/launch.js';
import type { PipePool } from '../resident/pipe-pool.js';
import type { Supervisor } from '../supervisor.js';
import type { Entrance } from './entrance.js';
import { childOf } from './range-processes.js';

export interface ShellParts {
  supervisor: Supervisor;
  entrance: Entrance;
  /** The host's own. */
  pipes: PipePool;
}

/** `hasRun` is false if the shell could not fork. */
export type Ending = { status: number; hasRun: boolean };

const MAX_REPLY_CHARS = 1000;
const MAX_STATUS = 255;
const KILL_AGAIN_MS = 50;
/** After these, the shell itself is given up. */
const KILL_TRIES = 100;
/** What the shell gives when it cannot fork. */
const SHELL_ERROR = 2;

/** A here-document of this size goes into a pipe at once, with no process to feed it. */
const SHORT_INPUT_BYTES = 4000;

/** The input, if a here-document can carry it, which saves a named pipe. Otherwise empty. */
function shortLinesIn(input: Launch['wholeInput']): string {
  const fits = typeof input === 'string' && input.length > 1 && Buffer.byteLength(input) <= SHORT_INPUT_BYTES;
  return fits && input.endsWith('\n') && !input.includes('\0') ? input : '';
}

/** Runs one command at a time on a host, from outside its PID namespace (assets/sandbox/command-shell.sh). */
export class CommandShell {
  /** In the range's PID namespace. */
  pid = 0;
  /** False once it has exited, or was told to. */
  isOpen = true;
  readonly #parts: ShellParts;
  #process: Started | undefined;
  #orders: InputPipe | undefined;
  #listener: { onLine(line: string): void; onGone(error?: Error): void } | undefined;
  #unread = '';

  constructor(parts: ShellParts) {
    this.#parts = parts;
  }

  /** Resolves once the shell is ready, or else with what `argv` said as it failed. */
  async open(argv: readonly string[]): Promise<string | undefined> {
    const opened = deferred<string | undefined>();
    let said = '';
    this.#listener = {
      onLine: (line) => {
        if (line === 'ready') opened.resolve(undefined);
        else said = line;
      },
      onGone: (error) => (error ? opened.reject(error) : opened.resolve(said || 'its shell exited')),
    };
    const { entrance, supervisor } = this.#parts;
    const { path, pipe } = await supervisor.pipes.openInput();
    this.#orders = pipe;
    const onStdout = (chunk: Uint8Array): void => this.#receive(Buffer.from(chunk).toString('latin1'));
    const first = `exec 4<${shellWords([path])}; `;
    const running = await entrance
      .start({ argv, env: {}, cwd: '/', first, hasInput: true, onStdout, isExposed: true })
      .catch((error: unknown) => {
        pipe.close();
        throw error;
      });
    this.#process = running;
    this.pid = running.pid ?? 0;
    const gone = (error?: Error): void => {
      this.isOpen = false;
      pipe.close();
      this.#listener?.onGone(error);
    };
    running.exited.then(() => gone(), gone);
    return opened.promise;
  }

  async start(launch: Launch): Promise<Omit<Started, 'exited'> & { ended: Promise<Ending> }> {
    const lines = shortLinesIn(launch.wholeInput);
    const { names, stdin, finish } = await this.#parts.pipes.connect(lines ? { ...launch, hasInput: false } : launch);
    const ended = deferred<Ending>();
    // What was written to a named pipe is lost if it is closed before the command has opened it.
    const opened = deferred<void>();
    let hasStarted = false;
    let hasEnded = false;
    const end = (outcome: number | Error): void => {
      hasEnded = true;
      this.#listener = undefined;
      finish();
      // The next child would read what is left of this call.
      if (!hasStarted) this.close();
      if (outcome instanceof Error) ended.reject(outcome);
      else ended.resolve({ status: outcome, hasRun: hasStarted || outcome !== SHELL_ERROR });
    };
    this.#listener = {
      onLine: (line) => {
        const [, status] = /^exit (\d{1,3})$/.exec(line) ?? [];
        if (status && Number(status) <= MAX_STATUS) end(Number(status));
        if (line !== 'started') return;
        hasStarted = true;
        opened.resolve();
      },
      onGone: (error) => end(error ?? KILLED),
    };
    if (this.isOpen) {
      void this.#orders?.write(
        `run ${shellWords([lines.slice(0, -1), ...names, ...becomeArguments(launch, 'new session')])}\n`,
      );
      void this.#process?.write('\n');
    } else end(KILLED);

    return {
      ended: ended.promise,
      write: async (chunk) => stdin?.write(chunk),
      endInput: async () => void opened.promise.then(() => stdin?.end()),
      kill: async () => {
        for (let tries = 0; !hasEnded && tries < KILL_TRIES; tries++) {
          await this.#killCommand();
          await Promise.race([ended.promise.catch(() => {}), sleep(KILL_AGAIN_MS)]);
        }
        if (!hasEnded) this.close();
      },
    };
  }

  close(): void {
    if (this.isOpen) void this.#process?.kill();
    this.isOpen = false;
  }

  /** The supervisor signals, since the host may have no room to fork. */
  async #killCommand(): Promise<void> {
    const { supervisor } = this.#parts;
    const pid = childOf(supervisor, this.pid);
    // The command's own ending tells of a range that is lost.
    if (pid) await supervisor.inline(`kill -KILL ${pid} -${pid} || :`).catch(() => {});
  }

  /** A command holds the shell's pipe for a moment, so replies are held to a size. */
  #receive(text: string): void {
    const lines = (this.#unread + text).split('\n');
    this.#unread = (lines.pop() ?? '').slice(0, MAX_REPLY_CHARS);
    for (const line of lines) this.#listener?.onLine(line.slice(0, MAX_REPLY_CHARS));
  }
}
