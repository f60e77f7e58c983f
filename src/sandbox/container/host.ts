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
import { sha256 } from '../../hashing/content-id.js';
import type { UnpackedImage } from '../../images/image.js';
import { healthcheckOf, startArgv, variablesOf } from '../../images/image-defaults.js';
import { errorOf, HOST_BUSYBOX, type Host, MAX_LOG_BYTES, MAX_READ_BYTES } from '../contract.js';
import { type Account, findAccount, ROOT } from './accounts.js';
import type { ResidentShell } from './resident/resident-shell.js';
import { type Invocation, runToEnd, runWithin } from './resident/run-to-end.js';

const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const LOG_BYTES = 4096;
const NO_SUCH_FILE = 44;

function ownScript(text: string, args: readonly string[]): Invocation {
  return { argv: [HOST_BUSYBOX, 'sh', '-c', text, HOST_BUSYBOX, ...args], env: {}, cwd: '/', ...ROOT };
}

export interface HostParts {
  resident: ResidentShell;
  image: UnpackedImage;
  isSingleId: boolean;
  /** What earlier hosts found in the same files. It is shared between deployments. */
  knownAccounts: Map<string, Account>;
}

export class ContainerHost implements Host {
  readonly name: string;
  readonly layout: HostLayout;
  readonly image: UnpackedImage;
  /** The service's, once it has exited. */
  exitStatus: number | undefined;
  /** Whether root is the only user that the range has. */
  readonly isSingleId: boolean;
  readonly #resident: ResidentShell;
  readonly #log = new CappedOutput(MAX_LOG_BYTES);
  readonly #accounts = new Map<string, Account>();
  readonly #knownAccounts: Map<string, Account>;
  /** Names the files of a background host, until a command runs that could change them. */
  #filesId: string | undefined;

  constructor(layout: HostLayout, parts: HostParts) {
    this.name = layout.name;
    this.layout = layout;
    this.#resident = parts.resident;
    this.image = parts.image;
    this.#knownAccounts = parts.knownAccounts;
    if (layout.kind === 'background' && layout.container.mounts.length === 0)
      this.#filesId = sha256(JSON.stringify([parts.image.digest, layout.files]));
    this.isSingleId = parts.isSingleId;
  }

  /** The end of what the service has printed. */
  get log(): string {
    return this.#log.text().slice(-LOG_BYTES);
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
    return runToEnd(this.#resident, await this.#invocation(argv, options), options);
  }

  async spawn(argv: readonly string[], options: ProcessOptions = {}): Promise<RunningProcess> {
    const unread = new PassThrough({ objectMode: true });
    const keep = (output: Output): Promise<void> => new Promise((taken) => unread.write(output, () => taken()));
    const { exited, ...running } = await this.#resident.start({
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
    this.#filesId = undefined;
    return runToEnd(this.#resident, ownScript(text, args), options);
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
    const said = new CappedOutput(LOG_BYTES);
    const stop = new AbortController();
    let size = 0;
    const onStdout = (chunk: Uint8Array): void => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else stop.abort(errorOf({ kind: 'too-large', message: `${path} on ${this.name} is over ${maxBytes} bytes.` }));
    };
    const script = ownScript(`[ -f "$1" ] || exit ${NO_SUCH_FILE}; exec "$0" cat "$1"`, [path]);
    const launch = { ...script, onStdout, onStderr: (chunk: Uint8Array) => said.add(chunk) };
    const ending = await runWithin(this.#resident, launch, { signal: stop.signal });
    if (ending.exitCode === NO_SUCH_FILE) return undefined;
    outputOf({ ...ending, stdout: '', stderr: said.text(), truncated: false }, `read ${path} on ${this.name}`);
    return Buffer.concat(chunks);
  }

  async serviceStatus(): Promise<number | undefined> {
    return this.exitStatus;
  }

  async serviceLog(): Promise<string> {
    return this.#log.text();
  }

  async startService(): Promise<void> {
    const argv = this.serviceArgv;
    if (argv.length === 0 && this.layout.kind !== 'workstation') return;
    const invocation = await this.#invocation(argv, {});
    // The workstation has no service, but its commands start in this folder, which its image may lack.
    if (invocation.cwd !== '/') await this.shell('exec "$0" mkdir -p "$1"', [invocation.cwd]);
    if (argv.length === 0) return;
    const running = await this.#resident.start({
      ...invocation,
      hasInput: false,
      onStdout: (chunk) => this.#log.add(chunk),
    });
    const note = (status: number): void => {
      this.exitStatus = status;
    };
    running.exited.then(note, () => note(137));
  }

  close(): void {
    this.#resident.close();
  }

  async #invocation(argv: readonly string[], options: ProcessOptions): Promise<Invocation> {
    const { container, kind } = this.layout;
    const { uid, gid, home } = await this.#account(options.user);
    this.#filesId = undefined;
    const env = {
      PATH: DEFAULT_PATH,
      HOME: home,
      HOSTNAME: this.name,
      ...variablesOf(this.image.config),
      ...container.environment,
      ...options.env,
    };
    const cwd =
      options.cwd ??
      container.workingDir ??
      (this.image.config.WorkingDir || (kind === 'workstation' && uid === 0 ? ROOT.home : '/'));
    return { argv, env, cwd, uid, gid };
  }

  /** With a single id there is nobody but root to be. */
  async #account(spec = this.layout.container.user ?? this.image.config.User): Promise<Account> {
    if (!spec || spec === 'root' || this.isSingleId) return ROOT;
    const key = this.#filesId && `${this.#filesId} ${spec}`;
    const account = this.#accounts.get(spec) || (key && this.#knownAccounts.get(key)) || (await this.#lookUp(spec));
    this.#accounts.set(spec, account);
    if (key) this.#knownAccounts.set(key, account);
    return account;
  }

  async #lookUp(spec: string): Promise<Account> {
    const tables = /^\d+:\d+$/.test(spec)
      ? ''
      : (await this.shell('"$0" cat /etc/passwd; echo "#group"; "$0" cat /etc/group')).stdout;
    const [passwd = '', groups = ''] = tables.split('#group\n');
    const account = findAccount(spec, passwd, groups);
    if (!account) throw new InfrastructureError(`The image ${this.layout.container.image} has no user "${spec}".`);
    return account;
  }
}
