import type { Duplex } from 'node:stream';
import { InfrastructureError } from '../../../domain/errors.js';
import { shellWords } from '../../../domain/shell-words.js';
import { SteadyTimer } from '../../../input/stalls.js';
import { script } from '../scripts.js';
import { deferred } from './deferred.js';
import { becomeArguments, KILLED, type Launch, prelude, type Started, UNFORKED } from './launch.js';
import type { PipePool } from './pipe-pool.js';

export interface ShellEnds {
  /** For messages. */
  name: string;
  socket: Duplex;
  /** For the commands that bring none of their own. */
  pipes: PipePool;
  busybox: string;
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
    const { socket, busybox } = ends;
    socket.on('data', (chunk: Buffer) => this.#receive(chunk.toString('latin1')));
    for (const event of ['end', 'close', 'error']) socket.on(event, () => this.close('it has stopped'));
    socket.write(prelude(busybox) + script('resident-shell'));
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

  /** `pid` is the command's own, in the range's PID namespace. It is absent if the command could not be forked. */
  async start(launch: Launch, pipes = this.#ends.pipes): Promise<Started & { pid: number | undefined }> {
    if (this.#lost) throw this.#lost;
    const { names, stdin, finish } = await pipes.connect(launch);

    const started = deferred<void>();
    const exited = deferred<number>();
    let deadline = this.#answerDeadline();
    const settle = (): void => {
      deadline.clear();
      started.resolve();
    };
    const call: Call = {
      onStart: () => {
        deadline.clear();
        started.resolve();
      },
      onExit: (status) => {
        finish();
        settle();
        exited.resolve(status);
      },
      onLost: (error) => {
        stdin?.close();
        settle();
        exited.reject(error);
      },
    };

    const paths = names.map((name) => name && `${pipes.folder}/${name}`);
    const id = this.#call('start', [...paths, ...becomeArguments(launch, 'new session')], call);
    await started.promise;

    return {
      pid: call.pid,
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
