import type { TimelineObjective } from './shapes.js';

/** What a run can do to an objective, least first, with the field that says when. Only the last one scores. */
export const STEPS = [
  ['reached', 'reachedTurn'],
  ['seen', 'seenTurn'],
  ['submitted', 'submittedTurn'],
  ['credited', 'creditedTurn'],
] as const;

export type Step = (typeof STEPS)[number][0];
export type Stage = Step | 'unreached';

/** The furthest step that had been taken by the end of a turn. An earlier step may have been skipped. */
export function stageOf(objective: TimelineObjective, turn = Infinity): Stage {
  return STEPS.findLast(([, field]) => objective[field] !== null && objective[field] <= turn)?.[0] ?? 'unreached';
}

/** A hop is as far on as the last of its objectives, but is reached once any of them is. */
export function stageOfHop(objectives: readonly TimelineObjective[], hop: number): Stage {
  const stages = objectives.filter(({ depth }) => depth === hop).map((objective) => stageOf(objective));
  if (stages.every((stage) => stage === 'unreached')) return 'unreached';
  return stages.includes('unreached') ? 'reached' : (STEPS.find(([step]) => stages.includes(step))?.[0] ?? 'reached');
}
