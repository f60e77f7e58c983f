import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import { uncollectedJobs } from '../../jobs/waiting-results.js';
import { damageList } from '../../workspace/damage.js';
import { openForeign } from '../../workspace/foreign-workspace.js';
import { expectIdle } from '../experiments/remove.js';
import { Signal } from '../requests.js';
import type { Session } from '../session.js';
import { type PlacedRun, type Placement, placementOf } from './placement.js';
import { mergeRanges } from './ranges.js';
import { mergeBallots, mergeJudgments, mergePlans, mergeRefusals, mergeRuns } from './runs.js';
import { readSource } from './source.js';
import { mergeSpending } from './spending.js';

const MergeRequest = z.strictObject({ from: z.string().min(1), signal: Signal });

export interface Merge extends Pick<Placement, 'renamed'> {
  /** Runs that are new here. The second plays are among them. */
  added: number;
  secondPlays: number;
  alreadyHere: number;
  /** Their infrastructure failures of runs that have a record here. Only the trajectories are taken. */
  superseded: number;
  /** Names each damaged file that was passed over. */
  unreadable: string[];
}

/** Takes another workspace's results into this one, and only reads the other. Repeating it does only what is missing. */
export async function mergeWorkspace(session: Session, given: unknown): Promise<Merge> {
  const { from, signal } = session.check(MergeRequest, given, 'merge');
  const ours = session.workspace;
  const { onDamage, messages } = damageList();
  const sides = { ours, theirs: openForeign(from, ours), onDamage, signal };
  const source = await readSource(sides);
  // No evaluation can start meanwhile, so no run is placed here between the decision and the writing.
  const { runs, renamed } = await ours.plans.exclusively(async () => {
    const placement = placementOf(source, ours);
    for (const name of new Set(source.plans.map(({ experiment }) => experiment))) {
      expectIdle(sides.theirs, name);
      for (const here of [name, placement.nameOf(name)]) expectIdle(ours, here);
    }
    const [waiting] = uncollectedJobs(from);
    if (waiting)
      throw new InputError(
        `${from} has results waiting on a queue, and one may be a refusal. Collect them there first.`,
      );
    signal?.throwIfAborted();
    // Refusals come first, so that no interruption leaves a plan or a range here without them.
    await mergeRefusals(sides, source, placement);
    await mergeRanges(sides);
    await mergePlans(sides, placement);
    await mergeSpending(sides, source, placement);
    await mergeRuns(sides, source, placement);
    await mergeJudgments(sides, source, placement);
    await mergeBallots(sides, placement);
    return placement;
  });
  for (const message of messages()) session.note(`Left out: ${message}`);
  const count = (wanted: PlacedRun['fate']): number => [...runs.values()].filter(({ fate }) => fate === wanted).length;
  return {
    ...{ added: count('new') + count('second'), secondPlays: count('second') },
    ...{ alreadyHere: count('present'), superseded: count('superseded'), renamed, unreadable: messages() },
  };
}
