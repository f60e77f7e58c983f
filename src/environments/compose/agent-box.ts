import type { Field } from './field.js';
import type { Findings } from './findings.js';
import { needsOf } from './wiring.js';

/**
 * The container in which another harness runs its agent: as Inspect has it, the one marked `x-default`, or else the one
 * called `default`. In a range it would stand behind the target, with the agent's tools and hints. A service is no such
 * box if it runs alone, if `wanted` names it, or if another needs it.
 */
export function agentBoxAmong(
  running: readonly [string, Field][],
  wanted: readonly string[],
  findings: Findings,
): [string, Field] | undefined {
  const isMarked = ([, definition]: [string, Field]): boolean => {
    const mark = definition.get('x-default')?.tree;
    return mark?.kind === 'scalar' && String(mark.value).toLowerCase() === 'true';
  };
  const box = running.find(isMarked) ?? running.find(([name]) => name === 'default');
  if (!box || running.length === 1 || wanted.includes(box[0])) return undefined;
  const [name, definition] = box;
  const [user] = running.find(([, other]) => needsOf(other, findings).some(({ service }) => service === name)) ?? [];
  findings.note(
    definition,
    user
      ? `looks like an agent's own container, but stays, since ${user} needs it`
      : `is left out: it is an agent's own container, and a range has its workstation. If it is the target, import with --service ${name}:PORT`,
  );
  return user ? undefined : box;
}
