import { join } from 'node:path';
import { InfrastructureError, messageOf } from '../../../domain/errors.js';
import { InputPipe } from './input-pipe.js';
import { OutputPipe, type Receiver } from './output-pipe.js';

/** The pipes that a folder must hold at first. */
export const FIRST_PIPES = ['0', '1', '2'];
const BATCH = 32;

export interface Streams {
  hasInput: boolean;
  /** All the input, where it is known at the start. A launcher that passes it on itself ignores what is then written. */
  wholeInput?: string | Uint8Array | undefined;
  onStdout: Receiver;
  /** When absent, standard error goes to standard output. */
  onStderr?: Receiver | undefined;
  /** A process of a host could get hold of the output's pipe and keep it, so that pipe serves nothing else. */
  isExposed?: boolean;
}

/** This process's ends of one command's pipes. */
export interface Connection {
  /** Of the input, which is empty if there is none, the output and the errors. */
  names: [string, string, string];
  stdin: InputPipe | undefined;
  /** Call it once the command has exited. */
  finish(): void;
}

/** A folder of named pipes. Each command gets its own, so that no other command's output can land in its reply. */
export class PipePool {
  /** As the range's own namespace sees it. */
  readonly folder: string;
  readonly #fromOutside: string;
  readonly #make: (names: string[]) => Promise<void>;
  readonly #free = [...FIRST_PIPES];
  readonly #open = new Set<OutputPipe>();
  #made = FIRST_PIPES.length;
  #isClosed = false;
  #refill: Promise<void> | undefined;

  constructor(folder: string, fromOutside: string, make: (names: string[]) => Promise<void>) {
    this.folder = folder;
    this.#fromOutside = fromOutside;
    this.#make = make;
  }

  /** An input pipe is never reused: a background job could still be reading it. */
  async connect({ hasInput, onStdout, onStderr, isExposed = false }: Streams): Promise<Connection> {
    const input = hasInput ? await this.#take() : '';
    const output = await this.#take();
    const errors = onStderr ? await this.#take() : output;
    return this.#opening(() => {
      const readers = [this.#read(output, onStdout, !isExposed), ...(onStderr ? [this.#read(errors, onStderr)] : [])];
      const stdin = input ? new InputPipe(join(this.#fromOutside, input)) : undefined;
      const finish = (): void => {
        for (const reader of readers) reader.finish();
        stdin?.close();
      };
      return { names: [input, output, errors], stdin, finish };
    });
  }

  /** A pipe to write to, which the caller closes. */
  async openInput(): Promise<{ path: string; pipe: InputPipe }> {
    const name = await this.#take();
    return this.#opening(() => ({
      path: `${this.folder}/${name}`,
      pipe: new InputPipe(join(this.#fromOutside, name)),
    }));
  }

  close(): void {
    this.#isClosed = true;
    for (const pipe of this.#open) pipe.close();
  }

  #opening<T>(open: () => T): T {
    try {
      if (this.#isClosed) throw new Error('it was torn down');
      return open();
    } catch (error) {
      throw new InfrastructureError(`Cannot reach the range: ${messageOf(error)}.`);
    }
  }

  async #take(): Promise<string> {
    for (;;) {
      const name = this.#free.pop();
      if (name !== undefined) return name;
      this.#refill ??= this.#makeBatch().finally(() => {
        this.#refill = undefined;
      });
      await this.#refill;
    }
  }

  #read(name: string, onData: Receiver, isReused = true): { finish(): void } {
    // A pipe is free once its command has exited and its last writer has gone, in either order.
    let pending = 2;
    const release = (): void => {
      if (--pending > 0) return;
      this.#open.delete(pipe);
      if (isReused) this.#free.push(name);
    };
    const pipe = new OutputPipe(join(this.#fromOutside, name), onData, release);
    this.#open.add(pipe);
    return {
      finish: () => {
        pipe.finish();
        release();
      },
    };
  }

  async #makeBatch(): Promise<void> {
    const names = Array.from({ length: BATCH }, () => String(this.#made++));
    await this.#make(names);
    this.#free.push(...names);
  }
}
