// A shell in which the manual's commands run as a reader would type them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cacheFolder } from '../../src/app/machine.js';
import { BIN, BRIEF } from './ranges.js';

const PRELUDE = 'set -eo pipefail; rangefactory() { "$NODE" "$BRIEF" "$BIN" "$@" $ADDED; }';

/** It starts in its own home, remembers its folder, and has no API key. */
export class ReaderShell {
  readonly #home: string;
  #folder: string;

  constructor(home: string) {
    this.#home = home;
    this.#folder = home;
  }

  /** Throws unless it succeeds. `added` goes after rangefactory's arguments. A server is stopped once it gives its address. */
  async run(command: string, { added = '', isServer = false } = {}): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.#home, RANGEFACTORY_CACHE: cacheFolder() };
    const child = spawn('bash', ['-c', `${PRELUDE}\n${command}\npwd >&3`], {
      cwd: this.#folder,
      env: { ...env, NODE: process.execPath, BRIEF, BIN, ADDED: added },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    const said = ['', '', '', ''];
    let wasStopped = false;
    for (const descriptor of [1, 2, 3]) {
      child.stdio[descriptor]?.on('data', (data) => {
        said[descriptor] += data;
        if (!isServer || wasStopped || !said[1]?.includes('http://127.0.0.1:')) return;
        wasStopped = true;
        process.kill(-(child.pid as number), 'SIGTERM');
      });
    }
    const [status] = await once(child, 'close');
    const [, stdout = '', stderr, folder] = said;
    if (isServer ? !wasStopped : status !== 0)
      throw new Error(`"${command}" exited with ${status}:\n${stdout}${stderr}`);
    this.#folder = folder?.trim() || this.#folder;
    return stdout;
  }
}
