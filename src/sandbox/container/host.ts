import { PassThrough } from 'node:stream';
import { CappedOutput } from '../../domain/capped-output.js';
import { InfrastructureError } from '../../domain/errors.js';
import type { HostLayout } from '../../domain/layout.js';
import type { PlantedFile } from '../../domain/objective.js';
import {
  type ExecOptions,
  type ExecResult,
  type Output,
  outputOf,
  type ProcessOptions,
  type RunningProcess,
} from '../../domain/process.js';
import { LINUX_CAPABILITIES } from '../../domain/service.js';
import type { UnpackedImage } from '../../images/image.js';
import { healthcheckOf, startArgv, variablesOf } from '../../images/image-defaults.js';
import { errorOf, HOST_BUSYBOX, type Host, MAX_READ_BYTES } from '../contract.js';
import { type Account, type AccountTables, findAccount, type Identity, ROOT } from './host/accounts.js';
import type { HostLife } from './host/host-life.js';
import { accountTablesIn, isFolderIn } from './host/idle-files.js';
import { renderUlimits } from './host/ulimits.js';
import type { Invocation } from './resident/launch.js';
import { runToEnd, runWithin } from './resident/run-to-end.js';
import { type Confinement, confinementOf } from './runtime-spec.js';

const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const COMPLAINT_BYTES = 4096;
const NO_SUCH_FILE = 44;

type Confined = Invocation & { confinement: Confinement };

export interface HostParts {
  life: HostLife;
  image: UnpackedImage;
  /** How many ids the range has. With one, there is nobody but root to be. */
  idCount: number;
  /** What root may do, unless the service drops some of it. */
  capabilities: readonly string[];
  specOf(identity: Identity, readOnly: boolean): string;
}

const userOf = ({ container }: HostLayout, { config }: UnpackedImage): string =>
  container.user || config.User || 'root';

function accountOf(user: string, layout: HostLayout, idCount: number, tables: AccountTables): Account | string {
  if (idCount === 1) return ROOT;
  const { image, addedGroups = [] } = layout.container;
  const account = findAccount(user, addedGroups, tables);
  if ('missing' in account) return `The image ${image} has no ${account.missing}.`;
  const highest = Math.max(account.uid, ...account.groups);
  if (highest < idCount) return account;
  return `The user "${user}" of ${image} needs the id ${highest}, and a range here has ids up to ${idCount - 1}. Give your account more in /etc/subuid and /etc/subgid.`;
}

/** Who the service will run as, unless a mount or a planted file changes the image's accounts. */
export function likelyAccountOf(
  layout: HostLayout,
  { image, idCount }: Pick<HostParts, 'image' | 'idCount'>,
  tables: AccountTables = { passwd: '', group: '' },
): Account {
  const account = accountOf(userOf(layout, image), layout, idCount, tables);
  return typeof account === 'string' ? ROOT : account;
}

export class ContainerHost implements Host {
  readonly name: string;
  readonly layout: HostLayout;
  readonly image: UnpackedImage;
  readonly life: HostLife;
  /** Whether root is the only user that the range has. */
  readonly isSingleId: boolean;
  readonly #parts: HostParts;
  readonly #ulimits: string;
  readonly #accounts = new Map<string, Account>();

  constructor(layout: HostLayout, parts: HostParts) {
    this.name = layout.name;
    this.layout = layout;
    this.image = parts.image;
    this.life = parts.life;
    this.isSingleId = parts.idCount === 1;
    this.#parts = parts;
    this.#ulimits = renderUlimits(layout.container);
  }

  /** Empty for a host that runs no service. */
  get serviceArgv(): string[] {
    return this.layout.kind === 'workstation' ? [] : startArgv(this.layout.container, this.image.config);
  }

  /** The Compose file's check, or else the image's. */
  get healthcheck(): string[] | undefined {
    return this.layout.container.healthcheck ?? healthcheckOf(this.image.config);
  }

  async exec(argv: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
    return runToEnd<Confined>(this.life, await this.#invocation(argv, options), options);
  }

  async spawn(argv: readonly string[], options: ProcessOptions = {}): Promise<RunningProcess> {
    const unread = new PassThrough({ objectMode: true });
    const keep = (output: Output): Promise<void> => new Promise((taken) => unread.write(output, () => taken()));
    const { exited, ...running } = await this.life.start({
      ...(await this.#invocation(argv, options)),
      hasInput: true,
      onStdout: (bytes) => keep({ stream: 'stdout', bytes }),
      onStderr: (bytes) => keep({ stream: 'stderr', bytes }),
    });
    void Promise.allSettled([exited]).then(() => unread.end());
    const pieces: AsyncIterator<Output, undefined> = unread[Symbol.asyncIterator]();
    return { ...running, read: async () => (await pieces.next()).value ?? { exitCode: await exited } };
  }

  shell(text: string, args: readonly string[] = [], options: ExecOptions = {}): Promise<ExecResult> {
    return runToEnd<Confined>(this.life, this.#ownScript(text, args), options);
  }

  async writeFile(
    { path, owner, mode }: PlantedFile,
    content: string | Uint8Array,
    { append = false } = {},
  ): Promise<void> {
    const { uid, gid } = await this.#account(owner);
    const steps = `"$0" mkdir -p "\${1%/*}/" && umask 077 && "$0" cat ${append ? '>>' : '>'}"$1" && "$0" chown "$2" "$1" && "$0" chmod "$3" "$1"`;
    outputOf(
      await this.shell(steps, [path, `${uid}:${gid}`, mode], { stdin: content }),
      `write ${path} on ${this.name}`,
    );
  }

  async readFile(path: string, { maxBytes = MAX_READ_BYTES } = {}): Promise<Uint8Array | undefined> {
    const chunks: Uint8Array[] = [];
    const said = new CappedOutput(COMPLAINT_BYTES);
    const stop = new AbortController();
    let size = 0;
    const onStdout = (chunk: Uint8Array): void => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else stop.abort(errorOf({ kind: 'too-large', message: `${path} on ${this.name} is over ${maxBytes} bytes.` }));
    };
    const script = this.#ownScript(`[ -f "$1" ] || exit ${NO_SUCH_FILE}; exec "$0" cat "$1"`, [path]);
    const launch = { ...script, onStdout, onStderr: (chunk: Uint8Array) => said.add(chunk) };
    const ending = await runWithin<Confined>(this.life, launch, { signal: stop.signal });
    if (ending.exitCode === NO_SUCH_FILE) return undefined;
    outputOf({ ...ending, stdout: '', stderr: said.text(), truncated: false }, `read ${path} on ${this.name}`);
    return Buffer.concat(chunks);
  }

  async serviceStatus(): Promise<number | undefined> {
    return this.life.status;
  }

  async serviceLog(): Promise<string> {
    return this.life.log;
  }

  async startService(): Promise<void> {
    const argv = this.serviceArgv;
    if (argv.length === 0 && this.layout.kind !== 'workstation') return;
    const invocation = await this.#invocation(argv, {});
    const { idleRoot } = this.life;
    // The workstation has no service, but its commands start in this folder, which its image may lack.
    if (!idleRoot || !isFolderIn(idleRoot, invocation.cwd))
      await this.shell('exec "$0" mkdir -p "$1"', [invocation.cwd]);
    if (argv.length === 0) return this.life.idle();
    const { init = false, readOnly = false, restart } = this.layout.container;
    const spec = this.#parts.specOf(invocation.confinement.identity, readOnly);
    await this.life.serve({ ...invocation, init }, spec, restart);
  }

  /** The harness's own scripts keep what `cap_drop` takes from the service. */
  #ownScript(text: string, args: readonly string[]): Confined {
    const identity = { uid: 0, gid: 0, groups: this.isSingleId ? [] : [0] };
    const confinement = { identity, capabilities: LINUX_CAPABILITIES, noNewPrivileges: false };
    return { argv: [HOST_BUSYBOX, 'sh', '-c', text, HOST_BUSYBOX, ...args], env: {}, cwd: '/', confinement };
  }

  async #invocation(argv: readonly string[], options: ProcessOptions): Promise<Confined> {
    const { container, kind } = this.layout;
    const account = await this.#account(options.user);
    const env = {
      PATH: DEFAULT_PATH,
      HOME: account.home,
      HOSTNAME: this.name,
      ...variablesOf(this.image.config),
      ...container.environment,
      ...options.env,
    };
    const cwd =
      options.cwd ??
      container.workingDir ??
      (this.image.config.WorkingDir || (kind === 'workstation' && account.uid === 0 ? ROOT.home : '/'));
    return {
      argv,
      env,
      cwd,
      first: this.#ulimits,
      confinement: confinementOf(container, account, this.#parts.capabilities),
    };
  }

  async #account(spec?: string): Promise<Account> {
    if (this.isSingleId) return ROOT;
    const user = spec || userOf(this.layout, this.image);
    const account = this.#accounts.get(user) ?? accountOf(user, this.layout, this.#parts.idCount, await this.#tables());
    if (typeof account === 'string') throw new InfrastructureError(account);
    this.#accounts.set(user, account);
    return account;
  }

  async #tables(): Promise<AccountTables> {
    const { idleRoot } = this.life;
    const seen = idleRoot && accountTablesIn(idleRoot);
    if (seen) return seen;
    const { stdout } = await this.shell('"$0" cat /etc/passwd; echo "#group"; "$0" cat /etc/group');
    const [passwd = '', group = ''] = stdout.split('#group\n');
    return { passwd, group };
  }
}
