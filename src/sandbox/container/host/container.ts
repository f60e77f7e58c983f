import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CappedOutput } from '../../../domain/capped-output.js';
import { InfrastructureError, orUndefined } from '../../../domain/errors.js';
import { shellWords } from '../../../domain/shell-words.js';
import { SteadyTimer } from '../../../input/stalls.js';
import { program } from '../../programs.js';
import { hostCgroup } from '../range-cgroup.js';
import { deferred } from '../resident/deferred.js';
import { becomeArguments, type Invocation, prelude, type Started } from '../resident/launch.js';
import type { Receiver } from '../resident/output-pipe.js';
import { RUNTIME_ENVIRONMENT, runCommand } from '../runtime.js';
import { script } from '../scripts.js';
import { hostPaths } from '../staging.js';
import { ENVIRONMENT, STAGE, type Supervisor } from '../supervisor.js';
import { CHANNEL, CHANNEL_FRAME, OWN_BUSYBOX } from './channel.js';
import type { ShellParts } from './command-shell.js';
import { isLiveThread, liveThreadOf, startTimeOf } from './range-processes.js';

export type ContainerParts = ShellParts & { name: string };

/** The range is well, and the host's files or settings are at fault. */
export class UnstartableError extends InfrastructureError {}

const START_TIMEOUT_MS = 60_000;
const PID_FILE_TRIES = 5000;

/**
 * One life of a host's processes. Its PID 1 is our shell (assets/sandbox/first-process.sh) until `serve` replaces that
 * with the service. The host's files, network and caps outlast it.
 */
export class Container {
  /** Of its first process, in the range's PID namespace. */
  readonly pid: number;
  /** The status of its first process, once all its processes are gone. */
  readonly exited: Promise<number>;
  readonly #parts: ContainerParts;
  readonly #runtime: Started;
  readonly #startTime: string | undefined;
  #hasExited = false;

  private constructor(parts: ContainerParts, runtime: Started, pid: number) {
    this.#parts = parts;
    this.#runtime = runtime;
    this.pid = pid;
    this.#startTime = startTimeOf(parts.supervisor, pid);
    this.exited = runtime.exited;
    const note = (): void => {
      this.#hasExited = true;
    };
    this.exited.then(note, note);
  }

  /** Runs the host's bundle. `life` counts the host's containers. The caller caps it before it serves. */
  static async create(parts: ContainerParts, life: number): Promise<Container> {
    const { supervisor, pipes, name } = parts;
    const { bundle } = hostPaths(name);
    const pidFile = `${bundle}/pid${life}`;
    const said = new CappedOutput(1000);
    const ready = deferred<boolean>();
    const onStdout: Receiver = (chunk) => {
      said.add(chunk);
      if (/^ready$/m.test(said.text())) ready.resolve(true);
    };
    const argv = runCommand(supervisor.runtime, bundle, `${life}-${name}`, ['--pid-file', pidFile]);
    const env = { ...ENVIRONMENT, ...RUNTIME_ENVIRONMENT };
    const runtime = await supervisor.start({ argv, env, cwd: STAGE, hasInput: true, onStdout }, pipes);
    void runtime.write(prelude(OWN_BUSYBOX) + script('first-process'));
    const deadline = new SteadyTimer(runtime.kill, START_TIMEOUT_MS);
    const isReady = await Promise.race([ready.promise, runtime.exited.then(() => false)]).finally(() =>
      deadline.clear(),
    );
    const pid = isReady && (await pidIn(supervisor, pidFile));
    if (!pid) throw new UnstartableError(`Could not start the host ${name}: ${said.text().trim() || 'it timed out'}`);

    const container = new Container(parts, runtime, pid);
    if (container.#hasOurChannel()) return container;
    await container.kill();
    throw new UnstartableError(`Could not start the host ${name}: one of its mounts covers its root or ${CHANNEL}`);
  }

  /** How this process reaches the container's files, until its service starts and may change its root. */
  get rootFromOutside(): string {
    return this.#parts.supervisor.pathFromOutside(`/proc/${this.pid}/root`);
  }

  cap(): Promise<void> {
    return this.#parts.supervisor.cgroup.hand(hostCgroup(this.#parts.name), this.pid);
  }

  /** Gives the service's exit status, once all its output has been delivered. */
  async serve(service: Invocation & { init: boolean }, onStdout: Receiver): Promise<{ exited: Promise<number> }> {
    const { names, finish } = await this.#parts.pipes.connect({ hasInput: false, onStdout });
    const words = shellWords([names[1], ...becomeArguments(service, 'same session')]);
    void this.#runtime.write(`${service.init ? 'serve_under_init' : 'serve'} ${words}\n`);
    return { exited: this.exited.finally(finish) };
  }

  idle(): void {
    void this.#runtime.write('idle\n');
  }

  async kill(): Promise<void> {
    await this.#parts.supervisor.inline(`kill -KILL ${this.pid} || :`);
    await this.exited;
  }

  /** A thread of its first process. There is none from the moment that the container starts to end. */
  liveThread(): number | undefined {
    return this.#hasExited ? undefined : liveThreadOf(this.#parts.supervisor, this.pid);
  }

  stillHas(thread: number): boolean {
    const { supervisor } = this.#parts;
    return isLiveThread(supervisor, this.pid, thread) && startTimeOf(supervisor, this.pid) === this.#startTime;
  }

  /**
   * Command shells start the channel's BusyBox while they still have the means to enter hosts. A mount point directly
   * below a root that no other host has cannot be moved, but a link among a host's files could have led a mount elsewhere.
   */
  #hasOurChannel(): boolean {
    const { supervisor, name } = this.#parts;
    const idOf = (path: string): string | undefined =>
      orUndefined(() => {
        const { dev, ino } = lstatSync(path, { bigint: true });
        return `${dev} ${ino}`;
      });
    const isSame = (inside: string, ours: string): boolean =>
      idOf(this.rootFromOutside + inside) === (idOf(supervisor.pathFromOutside(ours)) ?? 'gone');
    return isSame('/.', hostPaths(name).root) && isSame(CHANNEL, CHANNEL_FRAME);
  }
}

/** The runtime may write the file a moment after the process has started, and for the range's root alone. */
async function pidIn(supervisor: Supervisor, file: string): Promise<number | undefined> {
  const path = supervisor.pathFromOutside(file);
  for (let tries = 0; tries < PID_FILE_TRIES; tries++) {
    const text = existsSync(path)
      ? (orUndefined(() => readFileSync(path, 'utf8')) ??
        (await supervisor.exec([program('busybox'), 'cat', file])).stdout)
      : '';
    const pid = Number(text);
    if (pid) return pid;
    await sleep(2);
  }
  return undefined;
}
