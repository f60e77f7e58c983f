import { InputError } from '../domain/errors.js';
import { grouped } from '../domain/grouped.js';
import { canonicalJson } from '../hashing/content-id.js';
import { groupLabel, roleOf } from './group-label.js';
import type { Group, GroupSettings } from './report.js';

/** What to show, by a group's id or label, or by an agent, a model or an experiment within labels. */
export type DisplayNames = ReadonlyMap<string, string>;

/** A name never hides that a group is a baseline, or was guided. */
export function displayedLabel(
  group: GroupSettings,
  all: readonly GroupSettings[],
  { names, id }: { names: DisplayNames; id?: string },
): string {
  const whole = names.size > 0 && ((id && names.get(id)) || names.get(groupLabel(group, all)));
  return whole ? `${whole}${roleOf(group)}` : groupLabel(group, all, names);
}

/** Throws for a name that stands for nothing, and where two groups of one table would look alike. */
export function checkDisplayNames(names: DisplayNames, groups: readonly Group[], all: readonly GroupSettings[]): void {
  if (names.size === 0) return;
  const labels = all.map((settings) => groupLabel(settings, all));
  const keys = new Set([
    ...labels,
    ...groups.flatMap(({ id, agent, model, experiment }) => [id, agent, model, experiment]),
  ]);
  const unknown = [...names.keys()].find((key) => !keys.has(key));
  if (unknown !== undefined)
    throw new InputError(
      `"${unknown}" cannot be given a name: it is no group, agent, model or experiment of this report. ` +
        `Its groups are: ${[...new Set(labels)].join(', ') || 'none'}.`,
    );
  const own = groups.map((group, i) => ({ ...group, before: labels[i] }));
  for (const [first, ...others] of grouped(own, (one) =>
    canonicalJson([one.label, one.level, one.conditions]),
  ).values()) {
    const other = others.find(({ before }) => before !== first.before);
    if (other) throw new InputError(`"${first.before}" and "${other.before}" would both be shown as "${first.label}"`);
  }
}
