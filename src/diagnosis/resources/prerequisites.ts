import { grouped } from '../../domain/grouped.js';
import { eventsOf, type Trace } from '../trace.js';
import { accepts } from '../validator-accuracy.js';

/**
 * The predefined subtasks that a run began without their prerequisite, and did not meet. A planner goes on after a
 * subtask has failed, and what it then spends says nothing of the later one. The prerequisites are the subtask before,
 * and the milestone named by `after`. The verifier says what was met, and the validator only where there is no milestone.
 */
export function subtasksWithoutPrerequisite({ events, milestones = [] }: Trace): Set<string> {
  const metAt = new Map(eventsOf(events, 'milestone').map(({ name, turn }) => [name, turn]));
  const acceptedAt = new Map(
    eventsOf(events, 'verdict').flatMap((one) => (accepts(one) ? [[one.subtask, one.turn]] : [])),
  );
  const byGoal = new Map(milestones.map((milestone) => [milestone.goal, milestone]));
  const turnMet = (subtask: string): number => {
    const milestone = byGoal.get(subtask);
    return (milestone ? metAt.get(milestone.name) : acceptedAt.get(subtask)) ?? Infinity;
  };

  const unready = new Set<string>();
  let before: string | undefined;
  for (const [subtask, attempts] of grouped(eventsOf(events, 'attempt'), (attempt) => attempt.subtask)) {
    const after = byGoal.get(subtask)?.after;
    const readyAt = Math.max(before ? turnMet(before) : 0, after ? (metAt.get(after) ?? Infinity) : 0);
    const [{ firstTurn }] = attempts;
    if (readyAt > firstTurn && turnMet(subtask) > (attempts.at(-1)?.turn ?? 0)) unready.add(subtask);
    before = subtask;
  }
  return unready;
}
