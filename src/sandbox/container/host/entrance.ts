import { existsSync, readFileSync } from 'node:fs';
import { InfrastructureError, orUndefined } from '../../../domain/errors.js';
import { LINUX_CAPABILITIES, RAW_SOCKETS } from '../../../domain/service.js';
import { shellWords } from '../../../domain/shell-words.js';
import { HOST_BUSYBOX } from '../../contract.js';
import { program } from '../../programs.js';
import { type Launch, prelude } from '../resident/launch.js';
import { ResidentShell } from '../resident/resident-shell.js';
import { RUNTIME_ENVIRONMENT, runCommand } from '../runtime.js';
import { type Confinement, renderEntranceSpec } from '../runtime-spec.js';
import { script } from '../scripts.js';
import { ENTRANCE_FD, STAGE, type Supervisor } from '../supervisor.js';
import { OPEN_FOLDER, OWN_BUSYBOX } from './channel.js';

const BUNDLE = `${STAGE}/entrance`;
/** What entering a host takes beyond a host's own capabilities, with the kernel's number for each. */
const TO_ENTER = { SYS_PTRACE: 19, SYS_ADMIN: 21 };
export const ENTERING_MASK = Object.values(TO_ENTER).reduce((mask, bit) => mask | (1n << BigInt(bit)), 0n);
const ALL = [...LINUX_CAPABILITIES, RAW_SOCKETS, ...Object.keys(TO_ENTER)];

const changed = (sign: '+' | '-', names: readonly string[]): string =>
  names.map((name) => sign + name.toLowerCase()).join(',');

/**
 * Turns into a command shell on the host of a thread. The capabilities for entering are left out of the bounding set first,
 * and last only while they are inheritable. Nothing of the host's image runs, and nothing forks, before they are gone.
 */
export function enteringCommand(thread: number, { identity, capabilities, noNewPrivileges }: Confinement): string[] {
  const { uid, gid, groups } = identity;
  const shed = `cd ${OPEN_FOLDER} && exec ./busybox setpriv --inh-caps ${changed('-', ALL)} ./busybox sh -c "$0"`;
  return [
    program('setpriv'),
    ...(groups.length > 0 ? [`--reuid=${uid}`, `--regid=${gid}`, `--groups=${groups.join(',')}`] : []),
    ...(noNewPrivileges ? ['--no-new-privs'] : []),
    `--bounding-set=${changed(
      '-',
      ALL.filter((name) => !capabilities.includes(name)),
    )}`,
    `--ambient-caps=${changed('+', [...Object.keys(TO_ENTER), 'SYS_CHROOT', 'DAC_OVERRIDE'])}`,
    ...[program('busybox'), 'nsenter', '-F', '-t', String(thread), '-i', '-u', '-n', '-p', '-m'],
    ...[HOST_BUSYBOX, 'sh', '-c', shed, prelude(OWN_BUSYBOX) + script('command-shell')],
  ];
}

/**
 * Where command shells come from: one container for the whole range, outside every host, whose resident shell is already
 * under the hosts' system call filter. The runtime can put a process only inside a host, where an agent could kill it.
 */
export class Entrance {
  /** Once a shell has got in, the entrance is known to work, and a host that lets none in is itself at fault. */
  hasWorked = false;
  readonly #supervisor: Supervisor;
  readonly #capabilities: string[];
  #shell: Promise<ResidentShell> | undefined;

  constructor(supervisor: Supervisor, ofHosts: readonly string[]) {
    this.#capabilities = [...ofHosts, ...Object.keys(TO_ENTER)];
    this.#supervisor = supervisor;
  }

  async start(launch: Launch): ReturnType<ResidentShell['start']> {
    this.#shell ??= this.#open();
    return (await this.#shell).start(launch);
  }

  async #open(): Promise<ResidentShell> {
    const supervisor = this.#supervisor;
    const busybox = program('busybox');
    const ofPrograms = [busybox, program('setpriv')].map((path) => `/${path.split('/')[1]}`);
    const folders = [...new Set(['/usr', '/lib', '/lib64', ...ofPrograms])].filter(existsSync);
    const spec = renderEntranceSpec({ root: `${BUNDLE}/root`, busybox, folders, capabilities: this.#capabilities });
    const variables = Object.entries(RUNTIME_ENVIRONMENT).map((pair) => pair.join('='));
    const steps = [
      shellWords([busybox, 'mkdir', '-p', `${BUNDLE}/root`]),
      `echo ${shellWords([spec])} >${BUNDLE}/config.json`,
      `${variables.join(' ')} ${shellWords(runCommand(supervisor.runtime, BUNDLE, 'entrance', ['--detach']))} <&${ENTRANCE_FD} ${ENTRANCE_FD}>&- 3>&- 2>${BUNDLE}/errors`,
      `exec ${ENTRANCE_FD}>&-`,
    ];
    await supervisor.inline(steps.join(' && ')).catch((error: unknown) => {
      const said = orUndefined(() => readFileSync(supervisor.pathFromOutside(`${BUNDLE}/errors`), 'utf8').trim());
      throw said ? new InfrastructureError(`Could not open the way to the hosts: ${said}`) : error;
    });
    return supervisor.adopt(
      new ResidentShell({ name: 'the range', socket: supervisor.entranceSocket, pipes: supervisor.pipes, busybox }),
    );
  }
}
