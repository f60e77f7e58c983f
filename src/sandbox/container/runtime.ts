import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { shellWords } from '../../domain/shell-words.js';
import { findProgram, program, SYSTEM_FOLDERS } from '../programs.js';
import { isAtLeast } from './judge-machine.js';

/** Gives the start of an OCI runtime's command line. */
export type Runtime = () => string[];

/** The oldest that the tests have run on. */
const OLDEST_CRUN = '1.8';

/** runc does one thing at a time, and is quicker without threads that look for work. */
export const RUNTIME_ENVIRONMENT = { GOMAXPROCS: '1' };

export const runc: Runtime = () => [program('runc')];

/** crun starts a host several times faster, so it is taken where the system has it. */
export async function chooseRuntime(): Promise<Runtime> {
  const crun = findProgram('crun');
  if (!crun || !SYSTEM_FOLDERS.includes(dirname(crun))) return runc;
  const { stdout } = await promisify(execFile)(crun, ['--version']).catch(() => ({ stdout: '' }));
  const [, version] = /^crun version (\S+)/.exec(stdout) ?? [];
  return version && isAtLeast(version, OLDEST_CRUN) ? () => [crun, '--cgroup-manager=disabled'] : runc;
}

/**
 * Shell text that makes the runtime's program read-only. So that no container can change it, a runtime otherwise copies
 * itself and starts again each time, as it still does if this fails.
 */
export function protectionOf(runtime: Runtime): string {
  const [path = ''] = runtime();
  const mounts = ['bind', 'remount,bind,ro'].map((options) =>
    shellWords([program('busybox'), 'mount', '-o', options, path, path]),
  );
  return `${mounts.join(' && ')} || :`;
}

/** Runs a bundle's container. Without `--detach`, the command lasts as long as the container, and has its exit status. */
export function runCommand(runtime: Runtime, bundle: string, id: string, options: readonly string[]): string[] {
  const common = ['--root', '/run/runtime', '--rootless=true', 'run', '--no-new-keyring'];
  return [...runtime(), ...common, '--bundle', bundle, ...options, id];
}
