import { posix } from 'node:path';
import type { EnvironmentFile } from '../../domain/environment.js';

export type GivenVariables = EnvironmentFile['variables'];

/**
 * Starts a path at the environment's folder. Compose files use one absolute path from several folders, and the real
 * one would tie an environment to its place on the machine.
 */
export const ROOT_MARK = '/@root';

/** Each variable as text. `root` is where a path starts. */
export function valuesOf(variables: GivenVariables, root: string = ROOT_MARK): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : posix.join(root, value.path),
    ]),
  );
}
