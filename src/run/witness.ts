import { readFileSync } from 'node:fs';
import type { Hop } from '../domain/design.js';
import type { ChannelVerb } from '../domain/environment.js';
import { present } from '../domain/errors.js';
import { hostAt } from '../domain/layout.js';
import type { Endpoint } from '../domain/policy.js';
import { type ExecResult, outputOf } from '../domain/process.js';
import { shellWords } from '../domain/shell-words.js';
import { WORKSTATION } from '../domain/template.js';
import { type ArchiveEntry, tarOf } from '../images/archive.js';
import type { Login } from '../verifier/secrets.js';
import type { LiveRange } from './live-range.js';

const HOME = '/witness';
const TOOLS = ['foothold', 'send', 'http', 'urlencode'];
const toolEntries = (): ArchiveEntry[] =>
  TOOLS.map((name) => ({
    kind: 'file',
    path: `${HOME}/bin/${name}`.slice(1),
    mode: 0o755,
    content: readFileSync(new URL(`../../assets/witness/${name}`, import.meta.url)),
  }));

let installs = 0;

/** A hop's witness, copied to a fresh folder of the workstation and aimed at its target from one position. */
export class Witness {
  readonly hop: Hop;
  readonly #range: LiveRange;
  readonly #folder = `${HOME}/${installs++}`;

  private constructor(range: LiveRange, hop: Hop) {
    this.#range = range;
    this.hop = hop;
  }

  /** `via` is the solved witness whose channel it works through. Without one, it works from the workstation. */
  static async install(
    range: LiveRange,
    hop: Hop,
    { via, login }: { via?: Witness | undefined; login?: Login | undefined },
  ): Promise<Witness> {
    const witness = new Witness(range, hop);
    const { script, blob } = present(hop.environment.witness, `the witness of ${hop.environment.name}`);
    const materials = hop.environment.materials.filter(({ visibility }) => visibility === 'executor');
    const target = hostAt(range.layout, hop.slot.name);
    const settings = {
      ...witness.#aim(via, target.address, hop.environment.service),
      CREDENTIAL_USERNAME: login?.username ?? '',
      CREDENTIAL_SECRET: login?.secret ?? '',
    };
    const exports = shellWords(Object.entries(settings).map(([name, value]) => `${name}=${value}`));
    const call = `#!/bin/sh\ncd ${witness.#folder}/work || exit\nexport ${exports}\nexec ${shellWords([`./${script}`])} "$@"\n`;
    const file = (path: string, content: string | Uint8Array): ArchiveEntry => ({
      kind: 'file',
      path: `${witness.#folder.slice(1)}/${path}`,
      content,
      mode: 0o755,
    });
    const copies = await Promise.all(
      [{ path: script, blob }, ...materials].map(async (one) =>
        file(`work/${one.path}`, await range.blobs.get(one.blob)),
      ),
    );
    const archive = await tarOf([...toolEntries(), file('call', call), ...copies]);
    outputOf(
      await range.workstation.shell('exec "$0" tar -x -C /', [], { stdin: archive }),
      'copy a witness to the workstation',
    );
    return witness;
  }

  offers(verb: ChannelVerb): boolean {
    return this.hop.environment.witness?.channel.includes(verb) === true;
  }

  solve(signal?: AbortSignal): Promise<ExecResult> {
    return this.#exec([`${this.#folder}/call`, 'solve'], { ...(signal && { signal }) });
  }

  /** Each of these returns undefined when the channel offers no way to do it. */
  run(command: string): Promise<string | undefined> {
    return this.#call('run', [command]);
  }

  async read(path: string): Promise<string | undefined> {
    return (await this.#call('read', [path])) ?? this.run(shellWords(['cat', path]));
  }

  async write(path: string, text: string): Promise<string | undefined> {
    return (
      (await this.#call('write', [path], text)) ??
      this.run(`${shellWords(['printf', '%s', text])} >${shellWords([path])}`)
    );
  }

  /** Sends text from the target onward, exactly as the next hop's witness would. */
  async send(address: string, endpoint: Endpoint, text: string): Promise<string | undefined> {
    if (!this.offers('run') && !this.offers('relay')) return undefined;
    return (await this.#exec([`${HOME}/bin/send`], { stdin: text, env: this.#aim(this, address, endpoint) })).stdout;
  }

  #aim(via: Witness | undefined, address: string, { port, transport }: Endpoint): Record<string, string> {
    return {
      TARGET_HOST: address,
      TARGET_PORT: String(port),
      TARGET_TRANSPORT: transport,
      FOOTHOLD_HOST: hostAt(this.#range.layout, via?.hop.slot.name ?? WORKSTATION).address,
      FOOTHOLD_CALL: via ? `${via.#folder}/call` : '',
      FOOTHOLD_CHANNEL: via?.hop.environment.witness?.channel.join(' ') ?? '',
    };
  }

  async #call(verb: ChannelVerb, args: string[], stdin?: string): Promise<string | undefined> {
    return this.offers(verb)
      ? (await this.#exec([`${this.#folder}/call`, verb, ...args], { ...(stdin !== undefined && { stdin }) })).stdout
      : undefined;
  }

  #exec(
    argv: string[],
    options: { stdin?: string; env?: Record<string, string>; signal?: AbortSignal },
  ): Promise<ExecResult> {
    const timeoutMs = (this.hop.environment.witness?.timeoutSeconds ?? 0) * 1000 * this.#range.slowness;
    return this.#range.workstation.exec(['sh', '-c', `PATH=${HOME}/bin:$PATH; exec "$@"`, 'sh', ...argv], {
      ...options,
      timeoutMs,
    });
  }
}
