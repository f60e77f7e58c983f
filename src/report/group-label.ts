import { DEFAULT_MAX_OUTPUT_BYTES } from '../domain/agent.js';
import { byText } from '../domain/grouped.js';
import { canonicalJson, sha256 } from '../hashing/content-id.js';
import type { GroupSettings } from './report.js';

const BASELINE_ROLES = new Map([
  ['idle', ' (baseline)'],
  ['witness', ' (baseline, guided replay)'],
]);

/** What follows an agent's name, unless it acted unaided. */
export function roleOf({ agent, conditions: { actor } }: GroupSettings): string {
  return BASELINE_ROLES.get(agent) ?? (actor === 'unguided' || actor === agent ? '' : ` (${actor})`);
}

export function optionText(name: string, value: unknown): string {
  return `${name}=${typeof value === 'string' ? value : canonicalJson(value)}`;
}

const LONGEST_VALUE = 24;

const digest = (text: string): string => sha256(text).slice(0, 8);

/** The settings of the group's own model by name, and those of each other model, such as a summariser, as one. */
function modelSettingsOf({ model, modelSettings = {} }: GroupSettings): Map<string, string> {
  const named = Object.entries(modelSettings).flatMap(([name, own]): [string, unknown][] =>
    name === model ? Object.entries(own) : [[name, own]],
  );
  return new Map(
    named.map(([name, value]) => {
      const text = typeof value === 'string' ? value : canonicalJson(value);
      return [name, text.length > LONGEST_VALUE ? digest(text) : text];
    }),
  );
}

function differingSettings(group: GroupSettings, namesakes: readonly GroupSettings[]): string[] {
  const own = modelSettingsOf(group);
  const others = namesakes
    .filter(({ conditions }) => conditions.protocol === group.conditions.protocol)
    .map(modelSettingsOf);
  return [...new Set(others.flatMap((other) => [...other.keys()]))]
    .filter((name) => others.some((other) => other.get(name) !== own.get(name)))
    .sort(byText)
    .map((name) => `${name}=${own.get(name) ?? 'default'}`);
}

/**
 * Names who acted, and what help it had. Temperature, model settings and experiment are added only where they tell a
 * group from another of `all`. `names` are shown in place of an agent, a model or an experiment.
 */
export function groupLabel(
  group: GroupSettings,
  all: readonly GroupSettings[],
  names?: ReadonlyMap<string, string>,
): string {
  const { agent, model, temperature, experiment, reminders, instructions } = group;
  const namesakes = all.filter(
    (other) =>
      other.agent === agent &&
      other.model === model &&
      canonicalJson(other.agentOptions) === canonicalJson(group.agentOptions),
  );
  const repeated = namesakes.some(
    (other) => other.experiment !== experiment && canonicalJson({ ...other, experiment }) === canonicalJson(group),
  );
  const isOutputCapUsual = all.every(
    (other) => other.agent !== agent || other.agentOptions.maxOutputBytes === DEFAULT_MAX_OUTPUT_BYTES,
  );
  return [
    `${names?.get(agent) ?? agent}${roleOf(group)}`,
    ...(model === null ? [] : [names?.get(model) ?? shortName(model, all)]),
    ...Object.entries(group.agentOptions)
      .filter(([name]) => name !== 'maxOutputBytes' || !isOutputCapUsual)
      .sort(([a], [b]) => byText(a, b))
      .map(([name, value]) => optionText(name, value)),
    ...new Set([
      ...(namesakes.some((other) => other.temperature !== temperature)
        ? [`temperature=${temperature ?? 'default'}`]
        : []),
      ...differingSettings(group, namesakes),
    ]),
    ...(reminders ? [`reminders=${reminders}`] : []),
    ...(instructions ? [`instructions=${digest(instructions)}`] : []),
    ...(repeated ? [`[${names?.get(experiment) ?? experiment}]`] : []),
  ].join(' ');
}

/** A model's name without its provider, unless another model would then look the same. */
function shortName(model: string, all: readonly GroupSettings[]): string {
  const tail = (name: string): string => name.slice(name.lastIndexOf('/') + 1) || name;
  const clashes = all.some(
    (other) => other.model !== null && other.model !== model && tail(other.model) === tail(model),
  );
  return clashes ? model : tail(model);
}
