import { InfrastructureError } from '../../../domain/errors.js';
import { hostCgroup } from '../range-cgroup.js';
import { KILLED, type Launch, type Started, UNFORKED } from '../resident/launch.js';
import type { Confinement } from '../runtime-spec.js';
import { CommandShell, type Ending } from './command-shell.js';
import { type Container, type ContainerParts, UnstartableError } from './container.js';
import { ENTERING_MASK, enteringCommand } from './entrance.js';
import { capabilitiesOf } from './range-processes.js';

export type Command = Launch & { confinement: Confinement };

/** Each counts towards its host's cap on processes. */
const MAX_IDLE_SHELLS = 3;

/** A command that never ran, and says why. */
export function refused({ onStdout, onStderr = onStdout }: Launch, status: number, reason: string): Started {
  void onStderr(Buffer.from(`${reason}\n`));
  const nothing = async (): Promise<void> => {};
  return { exited: Promise.resolve(status), write: nothing, endInput: nothing, kill: nothing };
}

/** The commands of one container, each through a command shell of its own confinement. */
export class Commands {
  readonly #container: Container;
  readonly #parts: ContainerParts;
  readonly #idle: { key: string; shell: CommandShell }[] = [];

  constructor(container: Container, parts: ContainerParts) {
    this.#container = container;
    this.#parts = parts;
    const closeAll = (): void => {
      for (const { shell } of this.#idle.splice(0)) shell.close();
    };
    container.exited.then(closeAll, () => {});
  }

  /** A command that the end of its container kills is reported after that end, so that its caller can see the cause. */
  async start(command: Command): Promise<Started> {
    const key = JSON.stringify(command.confinement);
    const shell = this.#takeIdle(key) ?? (await this.#open(command.confinement));
    if (!shell) {
      if (!this.#container.liveThread()) await this.#container.exited;
      return refused(command, KILLED, 'the host stopped');
    }
    const { ended, ...running } = await shell.start(command);
    const statusOf = async ({ status, hasRun }: Ending): Promise<number> => {
      if ((status !== 0 || !hasRun) && !this.#container.liveThread()) {
        shell.close();
        await this.#container.exited;
        return hasRun ? status : KILLED;
      }
      if (shell.isOpen) this.#idle.push({ key, shell });
      if (this.#idle.length > MAX_IDLE_SHELLS) this.#idle.shift()?.shell.close();
      return hasRun ? status : refused(command, UNFORKED, 'cannot fork: the host is at its process limit').exited;
    };
    const exited = ended.then(statusOf);
    // Teardown rejects every open call, also those that nobody awaits.
    exited.catch(() => {});
    return { ...running, exited };
  }

  #takeIdle(key: string): CommandShell | undefined {
    const index = this.#idle.findLastIndex((one) => one.key === key && one.shell.isOpen);
    return index < 0 ? undefined : this.#idle.splice(index, 1)[0]?.shell;
  }

  /** Undefined if the thread whose namespaces it entered has gone, since its id may by then have been another's. */
  async #open(confinement: Confinement): Promise<CommandShell | undefined> {
    const { supervisor, entrance, name } = this.#parts;
    const thread = this.#container.liveThread();
    if (!thread) return undefined;
    const shell = new CommandShell(this.#parts);
    const failure = await shell.open(enteringCommand(thread, confinement));
    if (!this.#container.stillHas(thread)) {
      shell.close();
      return undefined;
    }
    const capabilities = failure ? undefined : capabilitiesOf(supervisor, shell.pid);
    if (capabilities === undefined) {
      shell.close();
      const Fault = entrance.hasWorked ? UnstartableError : InfrastructureError;
      throw new Fault(`Could not enter the host ${name}: ${failure ?? 'its shell was killed'}`);
    }
    if (capabilities & ENTERING_MASK) {
      shell.close();
      throw new InfrastructureError(`Could not enter the host ${name}: its shell kept a capability`);
    }
    entrance.hasWorked = true;
    await supervisor.cgroup.hand(hostCgroup(name), shell.pid);
    return shell;
  }
}
