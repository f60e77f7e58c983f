import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { jobKinds } from '../../src/app/job-kinds.js';
import { cacheFolder } from '../../src/app/machine.js';
import { localPool } from '../../src/jobs/local-pool.js';
import { container } from '../../src/sandbox/container/isolation.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { scratchFolder } from './scratch-folders.js';

export const BIN = fileURLToPath(new URL('../../bin/rangefactory.js', import.meta.url));

/** In a command of a second or two, the optimising compiler costs more than it saves. The guides run without this. */
export const BRIEF = '--no-opt';

export const poolOf = (concurrency, signal?) => localPool(jobKinds, concurrency, signal);

/** An empty workspace, with the real sandbox and no progress output. */
export async function workflowParts() {
  return {
    workspace: await Workspace.create(scratchFolder()),
    sandbox: await container.open(cacheFolder()),
    jobs: poolOf(2),
    progress: { begin() {}, advance() {}, note() {} },
  };
}

/** Writes files under a folder. An object becomes YAML. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === 'string' ? content : stringify(content), { mode: 0o755 });
  }
}

/** Runs the built program in a workspace. `json` is its parsed output, where `--json` was given. */
export function cli(folder, args, { input = '', env = {} } = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [BRIEF, BIN, '-C', folder, ...args], options, (error, stdout, stderr) =>
      resolve({
        status: error?.code ?? 0,
        stdout,
        stderr,
        json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined,
      }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}
