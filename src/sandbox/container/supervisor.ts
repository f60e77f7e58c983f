import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { InfrastructureError, messageOf, present, UnsupportedMachineError } from '../../domain/errors.js';
import { type ExecOptions, type ExecResult, outputOf } from '../../domain/process.js';
import { shellWords } from '../../domain/shell-words.js';
import { program, SYSTEM_FOLDERS } from '../programs.js';
import { applyIdMap } from './id-map.js';
import type { Machine } from './machine.js';
import { RangeCgroup, SUPERVISOR_CGROUP } from './range-cgroup.js';
import type { Invocation, Launch } from './resident/launch.js';
import { FIRST_PIPES, PipePool } from './resident/pipe-pool.js';
import { ResidentShell } from './resident/resident-shell.js';
import { runToEnd } from './resident/run-to-end.js';
import type { Runtime } from './runtime.js';

/** Paths inside the range's own mount namespace, on a private /run. */
export const STAGE = '/run/range';
export const IMAGES = `${STAGE}/images`;
/** Holds a folder of pipes for each host, and one for the supervisor. */
export const WRITABLE_CHANNELS = `${STAGE}/channels-writable`;
/** The same, read-only, so that no process of a host can change a pipe that it holds. */
export const CHANNELS = `${STAGE}/channels`;
/** Hosts get this copy, so that no file of the machine is mounted in one. No host's name starts with a dot. */
export const BUSYBOX_COPY = `${WRITABLE_CHANNELS}/.busybox`;
const PIPES = '.pipes';

/** The supervisor's end of the entrance's socket. The resident shell closes it for its commands. */
export const ENTRANCE_FD = 5;
export const ENVIRONMENT = { PATH: SYSTEM_FOLDERS.join(':'), LC_ALL: 'C' };

export interface SupervisorOptions {
  machine: Machine;
  /** The image cache. It appears at `IMAGES`. */
  imageFolder: string;
}

/**
 * The first process of a private user, network, mount and PID namespace. The kernel removes all that it started
 * when it exits, and it exits when this process dies: its resident shell closes, and it has a parent-death signal too.
 */
export class Supervisor {
  readonly cgroup: RangeCgroup;
  readonly runtime: Runtime;
  readonly #child: ChildProcess;
  readonly #gone: Promise<unknown>;
  readonly #adopted: { close(): void }[] = [];
  #pipes: PipePool | undefined;
  #resident: ResidentShell | undefined;
  #complaints = '';
  #stopped: Promise<void> | undefined;

  private constructor({ machine, imageFolder }: SupervisorOptions) {
    const busybox = program('busybox');
    // A change of uid clears the parent-death signal, so one program does both, in that order.
    const becomeRoot = [
      program('setpriv'),
      '--reuid=0',
      '--regid=0',
      machine.ids.count > 1 ? '--clear-groups' : '--keep-groups',
      '--pdeathsig=KILL',
    ];
    const isolate = [
      program('unshare'),
      '--net',
      '--mount',
      '--pid',
      '--ipc',
      '--uts',
      '--cgroup',
      '--fork',
      '--mount-proc',
      '--kill-child',
    ];
    const awaitIdMap = [busybox, 'sh', '-c', 'exec <&3 3<&- && echo >&0 && read -r _ && exec "$@"', 'sh'];
    this.runtime = machine.runtime;
    this.cgroup = new RangeCgroup(machine.cgroups);
    this.#child = spawn(
      program('unshare'),
      ['--user', '--keep-caps', ...awaitIdMap, ...becomeRoot, ...isolate, busybox, 'sh', '-s'],
      {
        // The mapped ids cannot pass through a private folder, but they can mount the folder that they start in.
        cwd: imageFolder,
        env: ENVIRONMENT,
        detached: true,
        stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'ignore', 'pipe'],
      },
    );
    for (const stream of this.#child.stdio ?? []) stream?.on('error', () => {});
    this.#child.stderr?.on('data', (chunk: Buffer) => {
      this.#complaints = (this.#complaints + chunk).slice(-2000);
    });
    const { stderr } = this.#child;
    this.#gone = Promise.all([once(this.#child, 'exit'), stderr && once(stderr, 'close')]).catch((error: unknown) => {
      this.#complaints += messageOf(error);
    });
  }

  static async start(options: SupervisorOptions): Promise<Supervisor> {
    const supervisor = new Supervisor(options);
    try {
      await supervisor.#enter(options.machine);
      return supervisor;
    } catch (error) {
      await supervisor.stop();
      const cause = supervisor.#complaints.trim() || messageOf(error);
      const isRefused = /not permitted|Permission denied|EPERM|EACCES|No space left/.test(cause);
      const message = `Could not make a sealed namespace: ${cause}`;
      throw isRefused
        ? new UnsupportedMachineError(`${message}\nRun "rangefactory doctor" to see how to mend it.`)
        : new InfrastructureError(message);
    }
  }

  async #enter(machine: Machine): Promise<void> {
    const socket = this.#child.stdio[3] as Duplex;
    const isWaiting = await Promise.race([readOnce(socket), this.#gone.then(() => false)]);
    if (!isWaiting) throw new Error('unshare exited');
    this.cgroup.add(SUPERVISOR_CGROUP, { memoryMb: 4096, processes: 8192 });
    await Promise.all([applyIdMap(this.pid, machine.ids), this.cgroup.join(SUPERVISOR_CGROUP, this.pid)]);
    socket.write('\n');
    // The resident shell discards its standard error, which should still say why a step below failed.
    socket.write('exec 4>&2\n');

    const busybox = program('busybox');
    this.#resident = new ResidentShell({ name: 'the range', socket, pipes: this.pipes, busybox });
    const steps = [
      [busybox, 'mount', '-t', 'tmpfs', '-o', 'mode=755,size=256m', 'tmpfs', '/run'],
      // The runtime joins whatever cgroups it can write, which would take a host out of ours. It gets a view that it cannot.
      // The tmpfs lies between, because a file system cannot be mounted directly on itself.
      [busybox, 'mount', '-t', 'tmpfs', '-o', 'size=4k', 'tmpfs', '/sys/fs/cgroup'],
      [busybox, 'mount', '-t', 'cgroup2', 'cgroup2', '/sys/fs/cgroup'],
      [busybox, 'mount', '-o', 'remount,bind,ro', 'cgroup2', '/sys/fs/cgroup'],
      [busybox, 'mkdir', '-p', IMAGES, CHANNELS, `${WRITABLE_CHANNELS}/${PIPES}`],
      [busybox, 'mount', '-o', 'bind', WRITABLE_CHANNELS, CHANNELS],
      [busybox, 'mount', '-o', 'remount,bind,ro', WRITABLE_CHANNELS, CHANNELS],
      [busybox, 'mount', '-o', 'bind', '/proc/1/cwd', IMAGES],
      [busybox, 'cp', busybox, BUSYBOX_COPY],
      [busybox, 'mkfifo', '-m', '666', ...FIRST_PIPES.map((name) => `${WRITABLE_CHANNELS}/${PIPES}/${name}`)],
    ];
    await this.inline(`{ ${steps.map(shellWords).join(' && ')}; } 2>&4 && exec 4>&-`);
  }

  get pid(): number {
    return present(this.#child.pid, "the supervisor's process id");
  }

  /** How this process reaches a path of the range's mount namespace. */
  pathFromOutside(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }

  /** This process's end of the socket that is `ENTRANCE_FD` in the resident shell. */
  get entranceSocket(): Duplex {
    return (this.#child.stdio as unknown as Duplex[])[ENTRANCE_FD] as Duplex;
  }

  inline(text: string): Promise<void> {
    return this.#shell.inline(text);
  }

  /** The pipes of a folder below `CHANNELS`, which must hold the first ones. */
  pipesIn(folder: string): PipePool {
    const make = (names: string[]): Promise<void> => {
      const paths = names.map((name) => `${WRITABLE_CHANNELS}/${folder}/${name}`);
      return this.inline(shellWords([program('busybox'), 'mkfifo', '-m', '666', ...paths]));
    };
    return this.adopt(new PipePool(`${CHANNELS}/${folder}`, this.pathFromOutside(`${CHANNELS}/${folder}`), make));
  }

  /** The pipes that no host can see. */
  get pipes(): PipePool {
    this.#pipes ??= this.pipesIn(PIPES);
    return this.#pipes;
  }

  /** Closes a part when the range is stopped. */
  adopt<Part extends { close(): void }>(part: Part): Part {
    this.#adopted.push(part);
    return part;
  }

  /** Like `exec`, for a program that runs for long. */
  start(launch: Launch, pipes?: PipePool): ReturnType<ResidentShell['start']> {
    return this.#shell.start(launch, pipes);
  }

  get #shell(): ResidentShell {
    return present(this.#resident, "the supervisor's resident shell");
  }

  /** Runs one of the machine's programs as the range's root, outside every host. */
  exec(argv: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
    return runToEnd<Invocation>(this.#shell, { argv, env: ENVIRONMENT, cwd: options.cwd ?? STAGE }, options);
  }

  async must(doing: string, argv: readonly string[], options: ExecOptions = {}): Promise<string> {
    return outputOf(await this.exec(argv, options), doing);
  }

  /** Resolves once every process of the range is gone. */
  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      this.#resident?.close();
      for (const part of this.#adopted) part.close();
      this.#child.stdio?.[3]?.destroy();
      const impatience = setTimeout(() => this.#child.kill('SIGKILL'), 5000);
      await this.#gone;
      clearTimeout(impatience);
      await this.cgroup.remove();
      for (const stream of this.#child.stdio ?? []) stream?.destroy();
    })();
    return this.#stopped;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}

function readOnce(socket: Duplex): Promise<boolean> {
  return new Promise((resolve) => socket.once('data', () => resolve(true)));
}
