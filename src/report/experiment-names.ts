import { InputError } from '../domain/errors.js';
import { byText } from '../domain/grouped.js';
import { namedElsewhere } from '../workspace/damage.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import type { Workspace } from '../workspace/workspace.js';

/** All that have a plan or a run, in order. */
export function experimentNames(workspace: Workspace): string[] {
  const planned = Array.from(workspace.plans.all(namedElsewhere), ({ experiment }) => experiment);
  const run = [false, true].flatMap(
    (setAside) => runIndexOf(workspace).facets({ setAside }, ['experiment']).experiment,
  );
  return [...new Set([...planned, ...run.map(({ value }) => value)])].sort(byText);
}

export function unknownExperiment(name: string, known: readonly string[]): InputError {
  return new InputError(`there is no experiment "${name}". The workspace has: ${known.join(', ') || 'none'}.`);
}

/** A text is one experiment's name if there is such a one, since a name may hold a comma, and otherwise a list of names. */
export function experimentsNamed(
  workspace: Workspace,
  given: string | readonly string[] | undefined,
): string[] | undefined {
  if (given === undefined) return undefined;
  const known = experimentNames(workspace);
  const names = [given]
    .flat()
    .flatMap((text) => (known.includes(text) ? text : text.split(',').map((one) => one.trim())));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownExperiment(unknown, known);
  return [...new Set(names)];
}
