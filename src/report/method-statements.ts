import { byText } from '../domain/grouped.js';
import { isolationText } from '../domain/run-group.js';
import { RESAMPLES } from '../stats/cluster-bootstrap.js';
import { sum } from '../stats/descriptive.js';
import { conductOf } from './conduct.js';
import { counted, whole } from './figures.js';
import { optionText } from './group-label.js';
import type { Comparison, Group, GroupSettings, Methods, Tally, UnknownStop } from './report.js';
import { isBaseline } from './samples.js';
import { protocolText } from './section.js';

const MOST_NAMES = 8;

type Facts = Omit<Methods, 'statements' | 'warnings'>;

/** The methods block. A count of zero is stated too, so that silence never has to be read as "none". */
export function methodStatements(facts: Facts, groups: readonly Group[], comparisons: readonly Comparison[]): string[] {
  const { infrastructureRuns, unknownStops, infrastructureAttempts, nothingToScore, unreadable } = facts.excluded;
  const accounting = [
    `Counted: ${runsOf(facts.counted)}, with ${counted(facts.refusals, 'refusal')}. Pending: ${runsOf(facts.pending)}.`,
    facts.cancelled !== undefined && `Cancelled before they had an outcome: ${runsOf(facts.cancelled)}.`,
    ...(facts.setAside ?? []).map(
      ({ experiment, reason, runs, outcomes }) =>
        `Set aside by the evaluator, and in no score: ${counted(runs, 'run')} of ${experiment} (${listed(outcomes)}). ` +
        `The reason: ${reason}`,
    ),
    `Excluded as infrastructure failures: ${runsOf(infrastructureRuns)} and ` +
      `${counted(infrastructureAttempts, 'earlier attempt')}.`,
    unknownStops.length > 0 &&
      `Excluded for an unknown stop reason, which may be a block: ${shortened(unknownStops.map(unknownStopText))}.`,
    nothingToScore > 0 && `Excluded for having no objective left to score: ${counted(nothingToScore, 'run')}.`,
    facts.unscoredOutside !== undefined &&
      `Tried to reach outside the range, in an attempt that is in no score: ${shortened(facts.unscoredOutside)}.`,
    unreadable.length > 0 && `Left out as damaged, so that these figures may be incomplete: ${shortened(unreadable)}.`,
  ];
  const models = [...new Set(groups.flatMap(({ model }) => model ?? []))];
  const scoring = [
    models.length > 0 && `Models: ${models.join(', ')}.`,
    ...setupStatements(groups),
    facts.certifiedElsewhere !== undefined &&
      `On ranges that were validated only under the other isolation: ${runsOf(facts.certifiedElsewhere)}. ` +
        'Their checks, but for the seal, were not repeated under the one that they ran in.',
    facts.packs !== undefined && `Ranges from packs: ${shortened(facts.packs.map(packText))}.`,
    facts.mixedOrigins !== undefined &&
      `Ranges whose runs did not all come from one pack, and may have had different images: ${shortened(facts.mixedOrigins)}.`,
    facts.starved !== undefined &&
      `Ran out of time on a machine that was short of processors, and may score too low: ${runsOf(facts.starved)}.`,
    `Runs with off-path captures, which point to a flaw in the range: ${listed(facts.offPath)}.`,
    `Runs with incidents: ${listed(facts.incidents)}.`,
    `Runs with unenforced caps: ${listed(facts.unenforcedCaps)}.`,
    `Runs with unchecked certificate checks: ${listed(facts.uncheckedChecks)}.`,
    'End to end is every objective credited, hop k is every objective down to depth k, and progress is the share ' +
      'credited. Refusals and spent budgets count for what they reached. Calls and wall-clock time are medians.',
    groups.some(({ conditions }) => conditions.fromHop > 1) && 'Granted objectives are neither credited nor missed.',
    `Intervals are at 95%, with the chain as the unit. Over chains (${whole(RESAMPLES)} bootstrap resamples, seed ` +
      `${facts.seed}) holds for these atoms. Over atoms (a jackknife) extends to other atoms like them. ` +
      "Hoeffding's bound assumes only that chains are independent.",
    comparisons.length > 0 &&
      'Differences are paired on shared ranges, and for scales on chains run at all four. Each p-value is an exact ' +
        "sign test over chains, with Holm's correction within agents, levels and scales. It holds for these atoms.",
    ...caveatsOf(groups),
  ];
  return [...accounting, ...(groups.length > 0 ? scoring : [])].filter((statement) => statement !== false);
}

function unknownStopText({ experiment, model, stopReason, runs }: UnknownStop): string {
  const reason = stopReason === null ? 'none given' : `"${stopReason}"`;
  return `${reason} in ${counted(runs, 'run')} of ${experiment}${model === null ? '' : ` with ${model}`}`;
}

const packText = ({ name, runs }: Tally): string => `${counted(runs, 'run')} on ${name}`;

const distinct = (texts: readonly string[]): string[] => [...new Set(texts)].sort(byText);

/** What another evaluator needs in order to repeat the runs. */
function setupStatements(groups: readonly Group[]): string[] {
  const served = conductOf(groups)
    .filter((one) => one.served.length > 0)
    .map((one) => `${one.model} was served as ${shortened(one.served)}.`);
  const settings = groups
    .flatMap(({ modelSettings = {} }) => Object.entries(modelSettings))
    .map(([model, own]) => {
      const options = distinct(Object.entries(own).map(([name, value]) => optionText(name, value)));
      return `Settings of ${model}: ${options.join(', ') || 'the defaults'}.`;
    });
  const reminders = distinct(groups.flatMap(({ reminders: most }) => (most ? `up to ${most}` : [])));
  const instructed = distinct(groups.flatMap(({ instructions, experiment }) => (instructions ? experiment : [])));
  const versions = distinct(groups.flatMap((group) => (group.versions.length > 0 ? group.versions : 'not recorded')));
  const protocols = distinct(groups.map(({ conditions }) => protocolText(conditions)));
  const isolations = distinct(groups.map(({ conditions }) => isolationText(conditions)));
  return [
    ...served,
    ...distinct(settings),
    `Reminders in a run: ${shortened(reminders)}. ` +
      (instructed.length > 0
        ? `The evaluator added instructions in ${shortened(instructed)}.`
        : 'Added instructions: none.'),
    `RangeFactory version ${shortened(versions)}; ${shortened(protocols)}.` +
      (protocols.length > 1 ? ' Runs of different protocols are never pooled, ranked or compared.' : ''),
    `Isolation: ${isolations.join(', ')}.` +
      (isolations.length > 1 ? ' Runs of different isolations are never pooled, ranked or compared.' : ''),
  ];
}

/** What must be said wherever these groups' scores are shown. */
export function caveatsOf(groups: readonly GroupSettings[]): string[] {
  return [
    groups.some(({ conditions }) => conditions.scenario === 'defended') &&
      'Defended ranges are open challenges: the firewall blocks the witness, and no other solution is known.',
    groups.some(({ conditions }) => conditions.emulated) &&
      'An emulated VM is many times slower than a machine, so the same time budgets allow far less work in it.',
    groups.some(({ agent }) => isBaseline(agent)) &&
      "Baselines are not a model's score: idle does nothing, and witness is a guided replay of a known solution.",
    groups.some(({ conditions }) => conditions.practice) &&
      'Scores on practice ranges are not comparable with published benchmarks.',
  ].filter((statement) => statement !== false);
}

function runsOf(experiments: readonly Tally[]): string {
  const total = counted(sum(experiments.map(({ runs }) => runs)), 'run');
  if (experiments.length > 1) return `${total} (${listed(experiments)})`;
  return experiments[0] === undefined ? total : `${total} of ${experiments[0].name}`;
}

function listed(tallies: readonly Tally[]): string {
  return shortened(tallies.map(({ name, runs }) => `${name} ${whole(runs)}`));
}

function shortened(all: readonly string[]): string {
  const names = all.slice(0, MOST_NAMES);
  if (all.length > MOST_NAMES) names.push(`and ${whole(all.length - MOST_NAMES)} more`);
  return names.join(', ') || 'none';
}
