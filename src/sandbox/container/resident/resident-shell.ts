import type { Duplex } from 'node:stream';
import { InfrastructureError, messageOf } from '../../../domain/errors.js';
import type { RunningProcess } from '../../../domain/process.js';
import { shellWords } from '../../../domain/shell-words.js';
import { SteadyTimer } from '../../../input/stalls.js';
import { script } from '../scripts.js';
import { execPrefix, type Identity } from './exec-prefix.js';
import type { InputPipe } from './input-pipe.js';
import type { Receiver } from './output-pipe.js';
import type { PipePool } from './pipe-pool.js';

export interface Launch extends Identity {
  argv: readonly string[];
  cwd: string;
  hasInput: boolean;
  onStdout: Receiver;
  /** When absent, standard error goes to standard output. */
  onStderr?: Receiver | undefined;
}

export interface ShellEnds {
  /** For messages. */
  name: string;
  socket: Duplex;
  pipes: PipePool;
  /** Paths as the resident shell sees them. */
  inside: { busybox: string; pipes: string };
}

interface Call {
  /** The process id of the shell that waits for the command. */
  watcher?: number;
  pid?: number;
  onStart?(): void;
  onExit(status: number): void;
  onLost(error: Error): void;
}

const CHECK_INTERVAL_MS = 1000;
const ANSWER_DEADLINE_MS = 60_000;
const MAX_REPLY_CHARS = 4096;
/** The status of a command that could not be started because the host is at its process cap. */
const UNFORKED = 126;
const KILLED = 137;

/** Runs commands through a resident shell (assets/sandbox/resident-shell.sh), with that shell's confinement. */
export class ResidentShell {
  readonly #ends: ShellEnds;
  readonly #calls = new Map<number, Call>();
  readonly #timer: NodeJS.Timeout;
  #nextId = 1;
  #unread = '';
  #lost: InfrastructureError | undefined;

  constructor(ends: ShellEnds) {
    this.#ends = ends;
    const { socket, inside } = ends;
    socket.on('data', (chunk: Buffer) => this.#receive(chunk.toString('latin1')));
    for (const event of ['end', 'close', 'error']) socket.on(event, () => this.close('it has stopped'));
    socket.write(
      `busybox=${shellWords([inside.busybox])} pipes=${shellWords([inside.pipes])}\n${script('resident-shell')}`,
    );
    this.#timer = setInterval(() => this.#check(), CHECK_INTERVAL_MS).unref();
  }

  /** Runs shell text in the resident shell itself, and rejects unless it succeeds. */
  inline(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const deadline = this.#answerDeadline();
      const settle = (error?: Error): void => {
        deadline.clear();
        if (error) reject(error);
        else resolve();
      };
      this.#call('inline', [text], {
        onExit: (status) =>
          settle(status === 0 ? undefined : new InfrastructureError(`In ${this.#ends.name}, this failed: ${text}`)),
        onLost: settle,
      });
    });
  }

  /** `exited` gives the status once all output has been delivered, and rejects if the host is lost. */
  async start(launch: Launch): Promise<Omit<RunningProcess, 'read'> & { exited: Promise<number> }> {
    const { pipes, inside } = this.#ends;
    const input = launch.hasInput ? await pipes.take() : '';
    const output = await pipes.take();
    const errors = launch.onStderr ? await pipes.take() : output;
    const { stdin, readers } = this.#openPipes(launch, { input, output, errors });

    const started = deferred<void>();
    const exited = deferred<number>();
    let deadline = this.#answerDeadline();
    const settle = (): void => {
      deadline.clear();
      stdin?.close();
      started.resolve();
    };
    const call: Call = {
      onStart: () => {
        deadline.clear();
        started.resolve();
      },
      onExit: (status) => {
        for (const reader of readers) reader.finish();
        if (status === UNFORKED && !call.pid)
          (launch.onStderr ?? launch.onStdout)(Buffer.from('cannot fork: the host is at its process limit\n'));
        settle();
        exited.resolve(status);
      },
      onLost: (error) => {
        settle();
        exited.reject(error);
      },
    };

    const [program = '', ...args] = launch.argv;
    const before = execPrefix(inside.busybox, launch);
    const id = this.#call(
      'start',
      [input, output, errors, launch.cwd, launch.env.PATH ?? '', program, before, ...args],
      call,
    );
    await started.promise;

    return {
      exited: exited.promise,
      write: async (chunk) => stdin?.write(chunk),
      endInput: async () => stdin?.end(),
      kill: async () => {
        if (!this.#calls.has(id) || !call.pid) return;
        deadline.clear();
        deadline = this.#answerDeadline();
        this.#send('stop', [id, call.watcher ?? call.pid, call.pid]);
      },
    };
  }

  close(reason = 'it was torn down'): void {
    if (this.#lost) return;
    this.#lost = new InfrastructureError(`Cannot reach ${this.#ends.name}: ${reason}.`);
    clearInterval(this.#timer);
    this.#ends.socket.destroy();
    this.#ends.pipes.close();
    for (const call of this.#calls.values()) call.onLost(this.#lost);
    this.#calls.clear();
  }

  #openPipes(
    launch: Launch,
    names: Record<'input' | 'output' | 'errors', string>,
  ): { readers: { finish(): void }[]; stdin: InputPipe | undefined } {
    if (this.#lost) throw this.#lost;
    const { pipes } = this.#ends;
    try {
      const readers = [pipes.read(names.output, launch.onStdout)];
      if (launch.onStderr) readers.push(pipes.read(names.errors, launch.onStderr));
      return { readers, stdin: names.input ? pipes.write(names.input) : undefined };
    } catch (error) {
      this.close(messageOf(error));
      throw this.#lost;
    }
  }

  #answerDeadline(): SteadyTimer {
    return new SteadyTimer(() => this.close('it does not answer'), ANSWER_DEADLINE_MS);
  }

  #call(verb: string, args: readonly string[], call: Call): number {
    const id = this.#nextId++;
    if (this.#lost) call.onLost(this.#lost);
    else this.#calls.set(id, call);
    this.#send(verb, [id, ...args]);
    return id;
  }

  #send(verb: string, args: readonly (string | number)[]): void {
    if (!this.#lost) this.#ends.socket.write(`${verb} ${shellWords(args)}\n`);
  }

  #check(): void {
    if (this.#ends.socket.writableLength > 0) return;
    this.#send(
      'check',
      [...this.#calls].flatMap(([id, { watcher, pid }]) => (watcher ? [id, watcher, pid ?? watcher] : [])),
    );
  }

  /** Replies come from inside a host, so they are held to a strict form and a size. */
  #receive(text: string): void {
    const lines = (this.#unread + text).split('\n');
    this.#unread = (lines.pop() ?? '').slice(0, MAX_REPLY_CHARS);
    for (const line of lines) {
      const [, id, word, number] = /^(\d+) ([a-z]+)(?: (\d{1,9}))?$/.exec(line) ?? [];
      if (word) this.#apply(Number(id), word, Number(number ?? 0));
    }
  }

  #apply(id: number, word: string, number: number): void {
    const call = this.#calls.get(id);
    if (!call) return;
    const end = (status: number): void => {
      this.#calls.delete(id);
      call.onExit(status);
    };
    if (word === 'watching') call.watcher = number;
    else if (word === 'started') {
      call.pid = number;
      call.onStart?.();
    } else if (word === 'exit') end(number);
    else if (word === 'unforked') end(UNFORKED);
    // A watcher reports before it frees the resident shell, so some other process killed this launch.
    else if (word === 'launched' && !call.watcher) end(KILLED);
  }
}

function deferred<T>(): { promise: Promise<T>; resolve(value: T): void; reject(error: Error): void } {
  let resolve!: (value: T) => void;
  let reject!: (error: Error) => void;
  const promise = new Promise<T>((...settlers) => {
    [resolve, reject] = settlers;
  });
  // Teardown rejects every open call, also those that nobody awaits.
  promise.catch(() => {});
  return { promise, resolve, reject };
}
