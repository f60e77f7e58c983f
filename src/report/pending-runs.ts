import { grouped } from '../domain/grouped.js';
import { type OnDamage, passingOver } from '../workspace/damage.js';
import type { Workspace } from '../workspace/workspace.js';
import { storedSequences } from './stopping.js';

export interface UnrecordedRuns {
  pending: string[];
  cancelled: string[];
}

/** For each experiment that has a plan, the ids of its planned runs that have no record and that no stopping rule spares. */
export function unrecordedRuns(workspace: Workspace, onDamage?: OnDamage): Map<string, UnrecordedRuns> {
  const done = new Set(workspace.runs.ids());
  const cancelledIn = (name: string): Set<string> => {
    try {
      return new Set(workspace.controls.of(name).cancelled);
    } catch (error) {
      if (!onDamage) throw error;
      return new Set(passingOver((damage) => onDamage(damage, `controls of ${name}`))(error));
    }
  };
  return new Map(
    Array.from(
      grouped(workspace.plans.all(onDamage), ({ experiment }) => experiment),
      ([name, plans]) => {
        const spared = new Set(storedSequences(workspace, plans).flatMap((sequence) => sequence.spared));
        const ids = [...new Set(plans.flatMap(({ runs }) => runs))].filter((id) => !done.has(id) && !spared.has(id));
        const off = cancelledIn(name);
        return [name, { pending: ids.filter((id) => !off.has(id)), cancelled: ids.filter((id) => off.has(id)) }];
      },
    ),
  );
}

/** For each experiment, how many of its planned runs have no outcome and are still expected. */
export function pendingRuns(workspace: Workspace, onDamage?: OnDamage): Record<string, number> {
  return Object.fromEntries(
    [...unrecordedRuns(workspace, onDamage)].map(([name, { pending }]) => [name, pending.length]),
  );
}
