import { program } from '../programs.js';

/** runc does one thing at a time, and is quicker without threads that look for work. */
export const RUNTIME_ENVIRONMENT = { GOMAXPROCS: '1' };

/** Runs a bundle's container. Without `--detach`, the command lasts as long as the container, and has its exit status. */
export function runCommand(bundle: string, id: string, options: readonly string[]): string[] {
  return [
    program('runc'),
    '--root',
    '/run/runtime',
    '--rootless=true',
    'run',
    '--no-new-keyring',
    '--bundle',
    bundle,
    ...options,
    id,
  ];
}
