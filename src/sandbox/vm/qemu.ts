import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { InfrastructureError, messageOf, orUndefined, present } from '../../domain/errors.js';
import { SteadyTimer } from '../../input/stalls.js';
import { printableLines } from '../../text/printable.js';
import type { Machine } from '../container/machine.js';
import { RangeCgroup } from '../container/range-cgroup.js';
import { program } from '../programs.js';
import { type Guest, openGuestFile, vmScript } from './guest-files.js';
import { GUEST_LIMITS } from './guest-link.js';
import { FD, type Machinery, qemuArguments } from './qemu-arguments.js';
import { KVM_DEVICE, type VmSettings } from './settings.js';

/** For QEMU's own use, beyond the guest's memory. */
const OVERHEAD = { memoryMb: 768, processes: 256 };
const PROGRAM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib64'];
const KEPT_CHARACTERS = 2000;
const CGROUP = 'qemu';
/** Its stream closes a moment before its exit is known. */
const EXIT_MS = 2000;

export interface QemuOptions extends Pick<Machinery, 'start' | 'programBytes'> {
  machine: Machine;
  settings: VmSettings;
  guest: Guest;
  /** The files of the images' disks. */
  images: readonly string[];
  /** To resume, the file of the saved state. To save, the socket that takes it. */
  state?: string;
}

/**
 * One QEMU. It is never root, has private namespaces with no network and no file of the user's, and is killed when this
 * process dies. It gets its disks as descriptors that are open for reading.
 */
export class Qemu implements AsyncDisposable {
  readonly #child: ChildProcess;
  readonly #cgroup: RangeCgroup;
  readonly #gone: Promise<unknown>;
  #said = '';
  #stopped: Promise<void> | undefined;

  private constructor({ machine, settings, guest, images, state, ...machinery }: QemuOptions) {
    const busybox = program('busybox');
    const { uid, gid } = machine.ids;
    const groups = settings.kvmGid === undefined ? '--clear-groups' : `--groups=${settings.kvmGid}`;
    const unprivileged = process.getuid?.() === 0 ? [`--reuid=${uid}`, `--regid=${gid}`, groups] : [];
    const awaitCgroup = [busybox, 'sh', '-c', 'echo >&3 && read -r _ <&3 && exec "$@"', 'sh'];
    const namespaces = ['--user', '--map-root-user', '--net', '--mount', '--pid', '--ipc', '--uts', '--cgroup'];
    const devices = ['/dev/null', ...(settings.accelerator === 'kvm' ? [KVM_DEVICE] : [])];
    const jail = [busybox, 'sh', '-c', vmScript('jail'), 'sh', program('setpriv')];
    const isSaving = machinery.start === 'save';
    const [cwd, socket] = isSaving && state ? [dirname(state), basename(state)] : ['/', ''];
    const argv = [
      ...[...unprivileged, '--pdeathsig=KILL', ...awaitCgroup],
      ...[program('unshare'), ...namespaces, '--fork', '--kill-child', '--mount-proc'],
      ...[...jail, PROGRAM_FOLDERS.filter(existsSync).join(' '), devices.join(' '), socket],
      ...[
        program('qemu-system-x86_64'),
        ...qemuArguments({ ...settings, ...machinery, imageCount: images.length, idCount: machine.ids.count }),
      ],
    ];
    const files: number[] = [];
    const held = (fd: number): number => files[files.push(fd) - 1] as number;
    try {
      const stdio = [
        ...(['ignore', isSaving ? 'pipe' : 'ignore', 'pipe', 'pipe', isSaving ? 'pipe' : 'ignore'] as const),
        held(openGuestFile(guest, 'kernel')),
        held(openGuestFile(guest, 'initrd')),
        state && !isSaving ? held(openSync(state, 'r')) : ('ignore' as const),
        held(openGuestFile(guest, 'root.squashfs')),
        ...images.map((path) => held(openSync(path, 'r'))),
      ];
      this.#cgroup = new RangeCgroup(machine.cgroups);
      this.#child = spawn(program('setpriv'), argv, { cwd, env: { LC_ALL: 'C' }, detached: true, stdio });
    } finally {
      for (const fd of files) closeSync(fd);
    }
    const keep = (text: unknown): void => {
      this.#said = (this.#said + text).slice(-KEPT_CHARACTERS);
    };
    for (const stream of this.#child.stdio ?? []) stream?.on('error', () => {});
    const { stdout, stderr } = this.#child;
    for (const stream of [stdout, stderr]) stream?.on('data', keep);
    this.#gone = Promise.all([once(this.#child, 'exit'), stderr && once(stderr, 'close')]).catch((error) =>
      keep(messageOf(error)),
    );
  }

  static async start(options: QemuOptions): Promise<Qemu> {
    const qemu = new Qemu(options);
    try {
      await qemu.signOfLife();
      qemu.#cgroup.add(CGROUP, { ...OVERHEAD, memoryMb: options.settings.memoryMb + OVERHEAD.memoryMb });
      await qemu.#cgroup.join(CGROUP, qemu.#pid);
      qemu.stream.write('\n');
      await qemu.signOfLife();
      qemu.stream.write('\n');
      return qemu;
    } catch (error) {
      await qemu.stop();
      throw error;
    }
  }

  get stream(): Duplex {
    return this.#child.stdio[FD.stream] as Duplex;
  }

  get monitor(): Duplex {
    return this.#child.stdio[FD.monitor] as Duplex;
  }

  /** Waits for one byte on the stream. */
  async signOfLife(): Promise<void> {
    const { graceMs } = GUEST_LIMITS;
    const timer = new SteadyTimer(() => {
      this.#said += `\nIt gave no sign of life within ${graceMs / 1000} s.`;
      void this.stop();
    }, graceMs);
    const byte = async (): Promise<boolean> => {
      while (this.stream.read(1) === null) {
        if (this.stream.readableEnded) return false;
        await once(this.stream, 'readable');
      }
      return true;
    };
    const isAlive = await Promise.race([byte(), this.#gone.then(() => false)]).catch(() => false);
    timer.clear();
    if (!isAlive) throw new InfrastructureError(`Could not start a VM. ${await this.lastWords()}`.trim());
  }

  /** Stops it, and gives the end of what it printed. If that is nothing, says how it ended by itself. */
  async lastWords(): Promise<string> {
    if (!this.#stopped) await Promise.race([this.#gone, sleep(EXIT_MS, undefined, { ref: false })]);
    const { exitCode, signalCode } = this.#child;
    const ending = this.#stopped ? null : (signalCode ?? exitCode);
    await this.stop();
    const said = printableLines(this.#said.replaceAll('\r', '').trim());
    if (said || ending === null) return said;
    return ending === 0 ? 'Its guest crashed or shut down.' : `QEMU ended with ${ending}.`;
  }

  /** What the machine's own kernel says of QEMU's network. */
  findBreaches(): string[] {
    if (readlinkSync(`/proc/${this.#pid}/ns/net`) === readlinkSync('/proc/self/ns/net'))
      return ["the VM's QEMU shares the machine's network"];
    const routes = orUndefined(() => readFileSync(`/proc/${this.#pid}/net/fib_trie`, 'utf8'));
    return routes?.includes('|--') ? ["the VM's QEMU has a route"] : [];
  }

  get #pid(): number {
    return present(this.#child.pid, "QEMU's process id");
  }

  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      this.#child.kill('SIGKILL');
      await this.#gone;
      for (const stream of this.#child.stdio ?? []) stream?.destroy();
      await this.#cgroup.remove();
    })();
    return this.#stopped;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
