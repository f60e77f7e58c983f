import { resolve } from 'node:path';
import { type GivenVariables, valuesOf } from './given-variables.js';
import type { ComposeProject } from './project.js';

const quoted = (word: string): string => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Each image that the project builds, with a shell command that makes it under the name that a range looks for. */
export function buildCommandsOf(
  { name, files, services, built }: ComposeProject,
  folder: string,
  variables: GivenVariables = {},
): [string, string][] {
  const settings = Object.entries(valuesOf(variables, resolve(folder))).map(([key, text]) => `${key}=${quoted(text)}`);
  const compose = ['docker', 'compose', '-p', name, ...files.flatMap((file) => ['-f', resolve(folder, file)])];
  return services
    .filter((service) => built.includes(service.name))
    .map((service) => [service.image, [...settings, ...[...compose, 'build', service.name].map(quoted)].join(' ')]);
}
