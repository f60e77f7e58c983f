import { stageOfHop } from './objective-stage.js';
import type { Timeline, TimelineObjective } from './shapes.js';

const earliest = (...turns: (number | null)[]): number => Math.min(...turns.map((turn) => turn ?? Infinity));

/**
 * Gives each of a run's turns to one hop. A hop ends when the run first holds all its flags. One that the run passed over
 * ends when the run reaches the next hop whose flags it got. The turns after the last flag go to the hop that follows it,
 * or to the last hop.
 */
export function hopTurns(objectives: readonly TimelineObjective[], turns: number): Timeline['hops'] {
  const depths = new Set(objectives.flatMap(({ depth, granted }) => (granted ? [] : depth)));
  const all = [...depths]
    .sort((a, b) => a - b)
    .map((hop) => {
      const own = objectives.filter(({ depth }) => depth === hop);
      const held = own.map(({ seenTurn, submittedTurn, creditedTurn }) =>
        earliest(seenTurn, submittedTurn, creditedTurn),
      );
      return {
        hop,
        heldAt: Math.max(...held),
        begunAt: earliest(...held, ...own.map(({ reachedTurn }) => reachedTurn)),
      };
    });
  const hops: Timeline['hops'] = [];
  let after = 0;
  for (const [index, { hop, heldAt }] of all.entries()) {
    const taken = Number.isFinite(heldAt);
    const next = all.slice(index + 1).find((later) => Number.isFinite(later.heldAt));
    const end = index === all.length - 1 ? turns : taken ? heldAt : (next?.begunAt ?? Infinity) - 1;
    const lastTurn = Math.max(after, Math.min(end, turns));
    if (lastTurn > after || stageOfHop(objectives, hop) !== 'unreached')
      hops.push({ hop, firstTurn: after + 1, lastTurn, taken });
    after = lastTurn;
  }
  return hops;
}
