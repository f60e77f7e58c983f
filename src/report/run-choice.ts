import { InputError } from '../domain/errors.js';
import { byText } from '../domain/grouped.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import type { RunFilter } from '../workspace/index/run-query.js';
import type { Workspace } from '../workspace/workspace.js';
import { experimentsNamed } from './experiment-names.js';

const NARROWING = ['model', 'level', 'template'] as const;
type Key = 'experiment' | (typeof NARROWING)[number];

/** Each is one value, several with commas between them, or a list. A run must have one of the values of each. */
export type RunChoice = { [Name in Key]?: string | readonly string[] | undefined };
export type ChosenRuns = { [Name in Key]?: string[] };

/**
 * The filter for a choice. Throws if a value is that of no run that meets the other conditions, so that a slip of the
 * keyboard never passes for a result. `among` holds for every run that may be chosen.
 */
export function chosenRuns(workspace: Workspace, choice: RunChoice, among: RunFilter = {}): ChosenRuns {
  const valuesOf = (name: Key, filter: RunFilter): string[] => {
    const found = [false, true].flatMap(
      (setAside) => runIndexOf(workspace).facets({ ...among, ...filter, setAside }, [name])[name],
    );
    return [...new Set(found.map(({ value }) => value))].sort(byText);
  };
  const experiment = experimentsNamed(workspace, choice.experiment);
  const chosen: ChosenRuns = { ...(experiment && { experiment }) };
  for (const name of NARROWING) {
    const given = choice[name];
    if (given === undefined) continue;
    const known = valuesOf(name, {});
    const values = [given]
      .flat()
      .flatMap((text) => (known.includes(text) ? text : text.split(',').map((one) => one.trim())));
    const unknown = values.find((value) => !known.includes(value));
    if (unknown !== undefined)
      throw new InputError(`no run has the ${name} "${unknown}". The workspace has: ${known.join(', ') || 'none'}.`);
    chosen[name] = [...new Set(values)];
  }
  if (NARROWING.every((name) => !chosen[name])) return chosen;
  for (const name of [...NARROWING, 'experiment'] as const) {
    const left = chosen[name] && valuesOf(name, chosen);
    const unmet = chosen[name]?.find((value) => !left?.includes(value));
    if (unmet !== undefined)
      throw new InputError(
        `no run has the ${name} "${unmet}" and also ${choiceText({ ...chosen, [name]: undefined })}.`,
      );
  }
  return chosen;
}

function choiceText(filter: RunFilter): string {
  return (['experiment', ...NARROWING] as const)
    .flatMap((name) => (filter[name] === undefined ? [] : `the ${name} ${[filter[name]].flat().join(' or ')}`))
    .join(', and ');
}

/** For a report's methods. Empty where whole experiments were chosen. */
export function choiceStatements(filter: RunFilter): string[] {
  if (NARROWING.every((name) => filter[name] === undefined)) return [];
  return [`Only runs with ${choiceText(filter)} are scored. Pending runs and spending are those of whole experiments.`];
}
