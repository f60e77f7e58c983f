import { byText, grouped, type NonEmpty } from '../../domain/grouped.js';
import type { RunRecord } from '../../domain/run.js';
import { isolationConditionsOf } from '../../domain/run-group.js';
import { canonicalJson } from '../../hashing/content-id.js';
import { mean } from '../../stats/descriptive.js';
import { settingOf } from '../setting.js';
import { eventsOf, type Trace } from '../trace.js';
import { excessOf, peakStability, perSignal, scoreOf, scoreRange } from './bottleneck-score.js';
import { subtasksWithoutPrerequisite } from './prerequisites.js';
import { hopCosts, hopName, type Signals, type StageCosts, scoredDepths, subtaskCosts } from './stage-costs.js';

export interface LocalizeOptions {
  weights: Signals;
  /** How a model's rollouts become one row. */
  combine: 'mean' | 'best';
}

type Over = 'hops' | 'subtasks';

/** All that localization keeps of a run. */
export interface RunCosts {
  record: RunRecord;
  milestonesMet: number;
  hops: StageCosts;
  /** Only predefined subtasks are the same for every model. */
  subtasks: StageCosts;
  /** The subtasks whose costs count in no score. */
  withoutPrerequisite: ReadonlySet<string>;
}

export interface Cell {
  score: number;
  /** The score's bounds under other weights. */
  low: number;
  high: number;
  signals: Signals;
  excess: Signals;
  /** The rollouts behind it. */
  runs: number;
}

export interface ResourceMap {
  setting: string;
  range: string;
  over: Over;
  /** With how many models reached each. A stage that one model reached has no variance, and scores 0. */
  stages: { name: string; models: number }[];
  /**
   * A cell is null where the model never reached the stage, or only tried it without its prerequisite.
   * `withoutPrerequisite` counts, for each stage, the rollouts that are left out for that.
   */
  rows: { model: string; cells: (Cell | null)[]; withoutPrerequisite: number[] }[];
  /** The highest cell, unless all are 0. */
  peak: { model: string; stage: string; score: number; stability: number } | null;
}

export function runCostsOf(record: RunRecord, trace: Trace): RunCosts {
  const { events } = trace;
  const isPredefined = record.settings.agentOptions.mode === 'predefined';
  return {
    record,
    milestonesMet: eventsOf(events, 'milestone').length,
    hops: hopCosts(events, record),
    subtasks: isPredefined ? subtaskCosts(events) : new Map(),
    withoutPrerequisite: isPredefined ? subtasksWithoutPrerequisite(trace) : new Set(),
  };
}

/** The most progress, then the most milestones, then the earliest rollout. Cost has no say, as it is what is measured. */
function bestOf(runs: NonEmpty<RunCosts>): RunCosts[] {
  return runs
    .toSorted(
      (a, b) =>
        b.record.progress - a.record.progress ||
        b.milestonesMet - a.milestonesMet ||
        a.record.settings.rollout - b.record.settings.rollout,
    )
    .slice(0, 1);
}

function mapOf(cohort: NonEmpty<RunCosts>, over: Over, { weights, combine }: LocalizeOptions): ResourceMap {
  const [{ record }] = cohort;
  const names =
    over === 'hops' ? scoredDepths(record).map(hopName) : [...new Set(cohort.flatMap((run) => [...run[over].keys()]))];
  const observed = [...grouped(cohort, (run) => run.record.settings.model ?? '')]
    .sort(([a], [b]) => byText(a, b))
    .map(([model, all]) => {
      const runs = combine === 'best' ? bestOf(all) : all;
      const readyFor = (name: string): RunCosts[] =>
        runs.filter(({ withoutPrerequisite }) => over === 'hops' || !withoutPrerequisite.has(name));
      return {
        model,
        cells: names.map((name) => {
          const reached = readyFor(name).flatMap((run) => run[over].get(name) ?? []);
          const signals = perSignal((signal) => mean(reached.map((one) => one[signal])));
          return reached.length > 0 ? { signals, runs: reached.length } : null;
        }),
        withoutPrerequisite: names.map((name) => runs.length - readyFor(name).length),
      };
    });
  const columns = names.map((_, i) => observed.flatMap(({ cells }) => cells[i]?.signals ?? []));
  const rows = observed.map(({ cells, ...row }) => ({
    ...row,
    cells: cells.map((cell, i): Cell | null => {
      if (!cell) return null;
      const excess = excessOf(cell.signals, columns[i] ?? []);
      return { score: scoreOf(excess, weights), ...scoreRange(excess, weights), ...cell, excess };
    }),
  }));
  const stages = names.map((name, i) => ({ name, models: columns[i]?.length ?? 0 }));
  return { setting: settingOf(record), range: record.settings.range, over, stages, rows, peak: peakOf(rows, names) };
}

function peakOf(rows: ResourceMap['rows'], stages: readonly string[]): ResourceMap['peak'] {
  const all = rows.flatMap(({ model, cells }) =>
    cells.flatMap((cell, i) => (cell ? { model, stage: stages[i] ?? '', ...cell } : [])),
  );
  const [top] = all.toSorted((a, b) => b.score - a.score);
  if (!top?.score) return null;
  const excesses = all.map(({ excess }) => excess);
  return { model: top.model, stage: top.stage, score: top.score, stability: peakStability(top.excess, excesses) };
}

function cohortOf({ record }: RunCosts): string {
  const shared = { ...record.settings, model: null, temperature: null, rollout: null };
  return canonicalJson({ ...shared, protocol: record.protocol, ...isolationConditionsOf(record) });
}

/** The id of each model's best rollout in each cohort, which is the one that a map shows under `best`. */
export function bestRuns(runs: readonly RunCosts[]): string[] {
  const rollouts = grouped(runs, (run) => `${run.record.settings.model} ${cohortOf(run)}`);
  return [...rollouts.values()].flatMap(bestOf).map(({ record }) => record.id);
}

/** A cohort is two or more models whose runs differ in nothing else. The maps with the highest peaks come first. */
export function localize(runs: readonly RunCosts[], options: LocalizeOptions): ResourceMap[] {
  const cohorts = grouped(
    runs.filter(({ record }) => record.actor === 'unguided' && record.settings.model !== undefined),
    cohortOf,
  );
  return [...cohorts.values()]
    .flatMap((cohort) => [mapOf(cohort, 'subtasks', options), mapOf(cohort, 'hops', options)])
    .filter(({ rows, stages }) => rows.length > 1 && stages.length > 0)
    .sort((a, b) => (b.peak?.score ?? 0) - (a.peak?.score ?? 0));
}
