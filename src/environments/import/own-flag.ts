import type { z } from 'zod';
import { VariableName } from '../../domain/names.js';
import type { ObjectiveAdapter } from '../../domain/objective.js';
import type { Service } from '../../domain/service.js';
import type { Field } from '../compose/field.js';
import { asMapping } from '../compose/merge.js';
import type { ComposeProject } from '../compose/project.js';

const FLAG_VARIABLE = /^(\w*CTF_?|CHALLENGE_)?FLAG$/i;
const FLAG_TEXT = /(flag|ctf|htb)\{[^{}\s]{1,200}\}/i;
const FLAG_FILE = /\/flag(\.txt)?$/i;

type Objective = z.input<typeof ObjectiveAdapter>;

/** Where a project keeps a fixed flag. `objective` would put a fresh one there, if anything can. */
interface Place {
  key: string;
  what: string;
  objective?: Objective;
}

const settingsOf = (field: Field | undefined): [string, Field][] => (field ? asMapping(field).entries() : []);

function isFlag(name: string, value: string): boolean {
  return FLAG_VARIABLE.test(name) || FLAG_TEXT.test(value) || (/flag/i.test(name) && /^\w+\{.+\}$/.test(value));
}

function placesIn(service: Service, definition: Field, isFront: boolean): Place[] {
  const { key } = definition;
  const where = isFront ? {} : { service: service.name };
  // A variable that is listed without a value was meant to come from the machine.
  const names = [
    ...Object.keys(service.environment),
    ...settingsOf(definition.get('environment')).map(([name]) => name),
  ];
  const variables = [...new Set(names)]
    .filter((name) => isFlag(name, service.environment[name] ?? ''))
    .map((variable): Place => {
      const value = service.environment[variable] ?? '';
      // A flag inside a longer text cannot be replaced without losing the rest.
      const isWhole = FLAG_VARIABLE.test(variable) || /^\w+\{[^{}]+\}$/.test(value);
      const canPlant = isWhole && VariableName.safeParse(variable).success;
      const objective: Objective = { adapter: 'env', ...where, variable };
      return { key: `${key}.environment`, what: variable, ...(canPlant && { objective }) };
    });
  const files = service.mounts.flatMap(({ target, readOnly, entries }) =>
    entries.flatMap((entry): Place[] => {
      const path = entry.path ? `${target}/${entry.path}` : target;
      if (entry.kind !== 'file' || !FLAG_FILE.test(path)) return [];
      const objective: Objective = { adapter: 'file', ...where, path, mode: '0644' };
      return [{ key: `${key}.volumes`, what: path, ...((!readOnly || !entry.path) && { objective }) }];
    }),
  );
  const build = definition.get('build');
  const built = settingsOf(build?.tree.kind === 'map' ? build.get('args') : undefined)
    .filter(([name, value]) => isFlag(name, value.isEmpty ? '' : value.text()))
    .map(([name]) => ({ key: `${key}.build.args`, what: `${name}, which is built into the image,` }));
  const command = [...(service.entrypoint ?? []), ...(service.command ?? [])].join(' ');
  const spelt = FLAG_TEXT.test(command) ? [{ key: `${key}.command`, what: 'a text in it' }] : [];
  return [...variables, ...files, ...built, ...spelt];
}

/**
 * The objective that puts a fresh flag where the project keeps a fixed one, since that is where its opening leads.
 * Every fixed flag gets a note, which never holds its value.
 */
export function objectiveForOwnFlag(
  { services, definitions }: ComposeProject,
  front: string,
  note: (key: string, reason: string) => void,
): Objective | undefined {
  const places = services
    .toSorted((a, b) => Number(b.name === front) - Number(a.name === front))
    .flatMap((service) => {
      const definition = definitions.get(service.name);
      return definition ? placesIn(service, definition, service.name === front) : [];
    });
  const chosen = places.find(({ objective }) => objective);
  for (const place of places) {
    const fate =
      place === chosen
        ? 'the objective replaces it with a fresh one in each deployment'
        : 'it stays, and earns nothing; remove it, or point the objective there';
    note(place.key, `${place.what} looks like a fixed flag: ${fate}`);
  }
  return chosen?.objective;
}
