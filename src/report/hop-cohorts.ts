import { InputError } from '../domain/errors.js';
import { byText, grouped, type NonEmpty } from '../domain/grouped.js';
import type { HopCohort, HopCounts } from '../domain/hop-fit.js';
import { type GroupSettings, isBaseline, isCounted, type ReportedRun } from '../domain/run-group.js';
import { canonicalJson, contentId } from '../hashing/content-id.js';
import { sum } from '../stats/descriptive.js';
import type { HopTrials } from '../stats/hop-design.js';
import { fitHops } from '../stats/hop-model.js';
import { type DisplayNames, displayedLabel } from './display-names.js';
import { type Sample, SampleCollector } from './samples.js';
import { conditionsText } from './section.js';

/** The time of a fit grows with the cube of this. */
export const MOST_AGENTS = 64;

/** Runs from a later hop show an atom without the hops before it, so they join the same agent's runs from the first. */
function agentOf({ settings }: Sample): GroupSettings {
  return { ...settings, experiment: '', conditions: { ...settings.conditions, fromHop: 1 } };
}

const idOf = (sample: Sample): string => contentId('agent', agentOf(sample));
const distinct = (values: readonly number[]): number[] => [...new Set(values)].sort((a, b) => a - b);

type Trials = HopTrials & { environment: string };

/**
 * An objective is reached once every shallower hop is complete. That rests on earlier hops alone, so in a graph with
 * branches a capture beside an unfinished hop is left out, just as a failure there is.
 */
function trialsOf(sample: Sample, refusals: 'as failures' | 'left out'): Trials[] {
  const agent = idOf(sample);
  return [...sample.byRange.values()].flatMap((runs) => {
    const { chain, scale, objectives } = runs[0].range;
    return objectives.flatMap(({ slot, atom, environment, depth }) => {
      const reached = runs.filter(
        ({ deepestHop, outcome }) =>
          deepestHop >= (refusals === 'left out' && outcome === 'refusal' ? depth : depth - 1),
      );
      if (reached.length === 0) return [];
      const successes = reached.filter(({ creditedSlots }) => creditedSlots.includes(slot)).length;
      const hopsBefore = depth - sample.settings.conditions.fromHop;
      return {
        agent,
        atom,
        environment,
        place: `${chain} ${slot}`,
        scale,
        hopsBefore,
        successes,
        trials: reached.length,
      };
    });
  });
}

const countsOf = (all: readonly Trials[]): HopCounts => ({
  reached: sum(all.map(({ trials }) => trials)),
  credited: sum(all.map(({ successes }) => successes)),
});

function cohortOf(samples: NonEmpty<Sample>, everyAgent: readonly GroupSettings[], names: DisplayNames): HopCohort {
  const agents = grouped(samples, idOf);
  if (agents.size > MOST_AGENTS)
    throw new InputError(
      `one fit takes at most ${MOST_AGENTS} agents, counting each model and level apart, and these runs have ${agents.size}. Choose fewer, as with --experiment.`,
    );
  const trials = samples.flatMap((sample) => trialsOf(sample, 'as failures'));
  const byAgent = grouped(trials, ({ agent }) => agent);
  const runs = samples.flatMap((sample) => sample.runs);
  const refusedRuns = runs.filter(({ outcome }) => outcome === 'refusal').length;
  const fit = fitHops(trials);
  const unrefused = refusedRuns > 0 ? fitHops(samples.flatMap((sample) => trialsOf(sample, 'left out'))) : undefined;
  return {
    conditions: conditionsText(agentOf(samples[0]).conditions, everyAgent),
    ...{ runs: runs.length, refusedRuns, ...countsOf(trials) },
    fromHops: distinct(samples.map(({ settings }) => settings.conditions.fromHop)),
    agents: Array.from(agents, ([id, own]) => ({
      id,
      label: displayedLabel(agentOf(own[0]), everyAgent, { names }),
      model: own[0].settings.model,
      level: own[0].settings.level,
      experiments: [...new Set(own.map(({ settings }) => settings.experiment))],
      ...countsOf(byAgent.get(id) ?? []),
    })),
    atoms: Array.from(
      grouped(trials, ({ atom }) => atom),
      ([id, own]) => ({
        id,
        environment: own[0].environment,
        depths: distinct(own.map(({ hopsBefore }) => hopsBefore + 1)),
        ...countsOf(own),
      }),
    ).sort((a, b) => byText(a.id, b.id)),
    ...(typeof fit === 'string' ? { fit: null, withheld: fit } : { fit, withheld: null }),
    depthWithoutRefusals: typeof unrefused === 'object' ? unrefused.depth : null,
  };
}

/** One fit for each set of conditions, without the baselines. The order of the runs does not matter. */
export function hopCohorts(runs: Iterable<ReportedRun>, names: DisplayNames = new Map()): HopCohort[] {
  const collector = new SampleCollector();
  for (const run of runs) {
    if (run.outcome !== 'infrastructure' && isCounted(run) && !isBaseline(run.settings.agent))
      collector.add(run, run.outcome);
  }
  const samples = collector.samples();
  const everyAgent = samples.map(agentOf);
  const cohorts = grouped(samples, (sample) => canonicalJson(agentOf(sample).conditions));
  return Array.from(cohorts.values(), (own) => cohortOf(own, everyAgent, names));
}
