// Decides where each experiment and run of another workspace belongs in ours. It writes nothing, and looks at no score.
import type { ExperimentPlan } from '../../domain/experiment-plan.js';
import { byText, grouped } from '../../domain/grouped.js';
import { isFinished, type RunRecord } from '../../domain/run.js';
import { frozenConflict, runIdOf } from '../../evaluation/plan.js';
import { contentId } from '../../hashing/content-id.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Source } from './source.js';

export interface PlacedRun {
  theirs: RunRecord;
  /** Its id and experiment here. */
  id: string;
  experiment: string;
  /** The id that its settings have here. */
  cell: string;
  /** `second`: its cell has another play already. `superseded`: it is an infrastructure failure, and its cell is taken. */
  fate: 'new' | 'second' | 'present' | 'superseded';
}

export interface Placement {
  renamed: { from: string; to: string; setting: string }[];
  nameOf(experiment: string): string;
  /** By their id there. */
  runs: Map<string, PlacedRun>;
  plans: ExperimentPlan[];
}

const NAME_ROOM = 88;

/** The same for every copy of one play, wherever it has been merged since. */
const playOf = ({ id, playedAs = id, startedAt }: RunRecord): string => `${playedAs} ${startedAt}`;

/** An experiment whose frozen settings differ from its namesake's takes the first of NAME.merged-1, -2… that agrees. */
function renamings(theirs: readonly ExperimentPlan[], ours: readonly ExperimentPlan[]): Placement['renamed'] {
  const byName: Map<string, ExperimentPlan[]> = grouped(ours, ({ experiment }) => experiment);
  const incoming = [...grouped(theirs, ({ experiment }) => experiment)].sort(([a], [b]) => byText(a, b));
  return incoming.flatMap(([from, plans]) => {
    const conflictUnder = (name: string): string | undefined =>
      (byName.get(name) ?? []).flatMap((one) =>
        plans.flatMap(({ frozen }) => frozenConflict(frozen, one.frozen)?.setting ?? []),
      )[0];
    const setting = conflictUnder(from);
    let to = from;
    for (let n = 1; conflictUnder(to) !== undefined; n++) to = `${[...from].slice(0, NAME_ROOM).join('')}.merged-${n}`;
    byName.set(to, [...(byName.get(to) ?? []), ...plans]);
    return setting === undefined ? [] : { from, to, setting };
  });
}

function placeRuns(source: Source, ours: Workspace, nameOf: Placement['nameOf']): Placement['runs'] {
  const plays = new Map<string, Pick<PlacedRun, 'id' | 'experiment'>>();
  const hasOutcome = new Map<string, boolean>();
  const note = (run: RunRecord, id: string, experiment: string): void => {
    plays.set(playOf(run), { id, experiment });
    hasOutcome.set(id, isFinished(run));
  };
  for (const run of ours.runs.all()) note(run, run.id, run.settings.experiment);

  const place = (theirs: RunRecord): PlacedRun => {
    const experiment = nameOf(theirs.settings.experiment);
    const cell = runIdOf({ ...theirs.settings, experiment });
    const copy = plays.get(playOf(theirs));
    if (copy) return { theirs, cell, ...copy, fate: 'present' };
    if (hasOutcome.has(cell) && !isFinished(theirs)) return { theirs, cell, id: cell, experiment, fate: 'superseded' };
    const id = hasOutcome.get(cell) ? contentId('run', playOf(theirs)) : cell;
    note(theirs, id, experiment);
    return { theirs, cell, id, experiment, fate: id === cell ? 'new' : 'second' };
  };
  const isSecondThere = ({ id, settings }: RunRecord): number => Number(id !== runIdOf(settings));
  const inOrder = source.runs.toSorted((a, b) => isSecondThere(a) - isSecondThere(b));
  return new Map(inOrder.map((run) => [run.id, place(run)]));
}

export function placementOf(source: Source, ours: Workspace): Placement {
  const renamed = renamings(source.plans, [...ours.plans.all()]);
  const nameOf = (experiment: string): string => renamed.find(({ from }) => from === experiment)?.to ?? experiment;
  const runs = placeRuns(source, ours, nameOf);
  const plans = source.plans.flatMap((plan) => {
    const experiment = nameOf(plan.experiment);
    // A pending run's id is a hash of settings that are not stored, the name among them, so it cannot be renamed.
    const ids = plan.runs.flatMap((id) => {
      const run = runs.get(id);
      if (!run) return experiment === plan.experiment ? id : [];
      return run.experiment === experiment ? run.cell : [];
    });
    const cellsOf = (chain: readonly string[]): string[] => chain.map((id) => runs.get(id)?.cell ?? id);
    const stopping = plan.stopping && {
      stopping: { ...plan.stopping, sequences: plan.stopping.sequences.map((chains) => chains.map(cellsOf)) },
    };
    const id = contentId('plan', [experiment, ids]);
    return ids.length > 0 ? { ...plan, id, experiment, runs: ids, ...stopping } : [];
  });
  return { renamed, nameOf, runs, plans };
}
