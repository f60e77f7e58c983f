import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { succeeds, UnsupportedMachineError } from '../domain/errors.js';
import { MAX_MANIFEST_BYTES } from '../images/image-limits.js';
import type { Programs } from '../images/image-tools.js';

/** The machine's programs that the sandbox runs or copies, with the Debian package of each. */
export const PACKAGE_OF = {
  runc: 'runc',
  nft: 'nftables',
  ip: 'iproute2',
  busybox: 'busybox-static',
  unshare: 'util-linux',
  setpriv: 'util-linux',
  setsid: 'util-linux',
  bash: 'bash',
  grep: 'grep',
  ldd: 'libc-bin',
  curl: 'curl',
  ping: 'iputils-ping',
  socat: 'socat',
  newuidmap: 'uidmap',
  newgidmap: 'uidmap',
  skopeo: 'skopeo',
  umoci: 'umoci',
  mmdebstrap: 'mmdebstrap',
  'apt-config': 'apt',
} as const;
export type ProgramName = keyof typeof PACKAGE_OF;

/** What only the isolation `vm` needs. */
export const VM_PACKAGE_OF = {
  'qemu-system-x86_64': 'qemu-system-x86',
  mksquashfs: 'squashfs-tools',
  tar: 'tar',
} as const;
type AnyProgram = ProgramName | keyof typeof VM_PACKAGE_OF;

/** These come before PATH, because a range's ids cannot enter the private folders that PATH often names. */
export const SYSTEM_FOLDERS = ['/usr/bin', '/bin', '/usr/sbin', '/sbin', '/usr/local/bin', '/usr/local/sbin'];

export function findProgram(name: string): string | undefined {
  const folders = [...SYSTEM_FOLDERS, ...(process.env.PATH ?? '').split(delimiter).filter((f) => f.startsWith('/'))];
  return folders.map((folder) => join(folder, name)).find((path) => succeeds(() => accessSync(path, constants.X_OK)));
}

const found = new Map<AnyProgram, string>();

export function program(name: AnyProgram): string {
  const path = found.get(name) ?? findProgram(name);
  if (!path)
    throw new UnsupportedMachineError(
      `${name} is not installed. Install the package ${{ ...PACKAGE_OF, ...VM_PACKAGE_OF }[name]}. "rangefactory doctor" lists all that is missing.`,
    );
  found.set(name, path);
  return path;
}

/** Runs one of the machine's own tools outside any range, and returns its output. Never pass it a range's content. */
async function run(name: ProgramName, args: readonly string[], signal?: AbortSignal): Promise<Buffer> {
  // The parent-death signal keeps a long copy from outliving a killed owner.
  const argv = [program('setpriv'), '--pdeathsig=KILL', program(name), ...args];
  // In a session of its own it is out of reach of a terminal's Ctrl-C, after which work under way goes on.
  const running = promisify(execFile)(program('setsid'), argv, { encoding: 'buffer', maxBuffer: MAX_MANIFEST_BYTES });
  // With a signal of its own, `execFile` would reject while the program may still be writing.
  const stop = (): void => void running.child.kill('SIGKILL');
  signal?.addEventListener('abort', stop);
  return (await running.finally(() => signal?.removeEventListener('abort', stop))).stdout;
}

export const runTool = async (name: ProgramName, args: readonly string[]): Promise<string> =>
  `${await run(name, args)}`;

const KEPT_LOG_CHARACTERS = 1 << 16;

async function runInstaller(args: readonly string[], signal: AbortSignal): ReturnType<Programs['runInstaller']> {
  signal.throwIfAborted();
  // Packages' scripts inherit these, so they get no key of the user's.
  const passed = Object.entries(process.env).filter(([name]) => /^((https?|no)_proxy|TMPDIR)$/i.test(name));
  const env = { ...Object.fromEntries(passed), PATH: SYSTEM_FOLDERS.join(delimiter), LC_ALL: 'C.UTF-8' };
  const argv = ['--pdeathsig=TERM', program('mmdebstrap'), ...args];
  const child = spawn(program('setpriv'), argv, { env, cwd: '/', detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      log = (log + chunk).slice(-KEPT_LOG_CHARACTERS);
    });
  // mmdebstrap waits for apt and dpkg before it cleans up, so the whole group is told.
  const stop = (): void => void succeeds(() => child.pid && process.kill(-child.pid, 'SIGTERM'));
  signal.addEventListener('abort', stop);
  const [status] = await once(child, 'close').finally(() => signal.removeEventListener('abort', stop));
  return { ok: status === 0, log };
}

export const PROGRAMS: Programs = { find: findProgram, path: program, run, runInstaller };
