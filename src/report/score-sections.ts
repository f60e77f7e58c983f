// The sections that show groups' own scores. Each takes groups that ran under the same conditions.
import type { SlipKind } from '../domain/run.js';
import { ratio, sum } from '../stats/descriptive.js';
import { wilson } from '../stats/wilson.js';
import { cost, counted, duration, percent, points, span, UNKNOWN, whole } from './figures.js';
import type { AgentOutcome, AtomScore, Group, RolloutScore, Scores } from './report.js';
import { columns, type Detail, type Section } from './section.js';
import { NOT_FIXED } from './stop-section.js';

const WHO = ['Agent', 'Level'];
const HARDEST_ATOMS = 3;

const OUTCOME_TITLES: [AgentOutcome, string][] = [
  ['gave_up', 'Gave up'],
  ['budget', 'Budget'],
  ['refusal', 'Refusal'],
  ['context_overflow', 'Overflow'],
];

export const SCORE_TITLES = ['End to end', 'Progress', 'Calls', 'Time'];

export function scoreCells({ endToEnd, chainProgress, medianToolCalls, medianWallMs }: Scores): string[] {
  return [percent(endToEnd), percent(chainProgress), whole(medianToolCalls), duration(medianWallMs)];
}

function section(
  title: string,
  figures: string[],
  groups: readonly Group[],
  cells: (group: Group) => string[],
): Section {
  const rows = groups.map((group) => [group.label, group.level, ...cells(group)]);
  return { title, table: { columns: columns(WHO, figures), rows }, notes: [] };
}

/** Several rows for each group, which is named on the first alone. */
export function nestedRows(groups: readonly Group[], rowsOf: (group: Group) => string[][]): string[][] {
  return groups.flatMap((group) =>
    rowsOf(group).map((cells, i) => [...(i === 0 ? [group.label, group.level] : ['', '']), ...cells]),
  );
}

export function baselineSection(groups: readonly Group[]): Section {
  return section('Baselines', ['Runs', ...SCORE_TITLES], groups, (group) => [whole(group.runs), ...scoreCells(group)]);
}

export function depthSection(groups: readonly Group[]): Section {
  const hops = [...new Set(groups.flatMap(({ byDepth }) => byDepth.map(({ hop }) => hop)))].sort((a, b) => a - b);
  const titles = [...hops.map((hop) => `Hop ${hop}`), `All, given hop ${hops[0]}`];
  const lengthsDiffer = groups.some(({ byDepth, runs }) => byDepth.some((hop) => hop.runs < runs));
  return {
    ...section('By depth', titles, hops.length > 1 ? groups : [], (group) => [
      ...hops.map((hop) => percent(group.hopSuccess[hop - 1])),
      percent(group.completionGivenFirstHop),
    ]),
    notes: lengthsDiffer ? ['Ranges differ in depth. Each hop counts only the runs whose range is that deep.'] : [],
  };
}

export function outcomeSection(groups: readonly Group[]): Section {
  const seen = OUTCOME_TITLES.filter(([outcome]) => groups.some(({ outcomes }) => outcomes[outcome] > 0));
  const titles = ['Success', 'Partial', 'None', ...seen.map(([, title]) => title)];
  return section('Progress made, and why runs stopped short', titles, groups, ({ shares, outcomes }) => [
    ...[shares.success, shares.partial, shares.noProgress].map(percent),
    ...seen.map(([outcome]) => whole(outcomes[outcome])),
  ]);
}

export function refusalSection(groups: readonly Group[]): Section {
  const rows = nestedRows(groups, (group) => {
    const { runs = 0, endToEnd, chainProgress } = group.withoutRefusals ?? {};
    const refusers = Object.entries(group.refusedBy).filter(([, count]) => count > 0);
    if (refusers.length === 0) return [];
    const who = refusers.map(([refuser, count]) => `${refuser} ${whole(count)}`).join(', ');
    return [
      [who, 'with', whole(group.runs), percent(group.endToEnd), percent(group.chainProgress)],
      ['', 'without', whole(runs), percent(endToEnd), percent(chainProgress)],
    ];
  });
  return {
    title: 'With and without refused runs',
    table: { columns: columns([...WHO, 'Refused by', 'Score'], ['Runs', 'End to end', 'Progress']), rows },
    notes: ['A refusal can hide what a model could do. Every other table counts refused runs.'],
  };
}

const SLIP_TITLES: Record<SlipKind, string> = {
  malformed: 'Malformed',
  unparsed: 'Unparsed',
  'cut-off': 'Cut off',
  repetition: 'Repetition',
};

export function slipSection(groups: readonly Group[]): Section {
  const rows = nestedRows(groups, ({ conduct }) =>
    conduct.map(({ model, replies, slips }) => {
      const counts = (Object.keys(SLIP_TITLES) as SlipKind[]).map((kind) => slips[kind]);
      return [model, ...[replies, ...counts].map(whole), percent(ratio(sum(counts), replies))];
    }),
  );
  const titles = ['Replies', ...Object.values(SLIP_TITLES), 'Share'];
  return {
    title: 'Slips',
    table: { columns: columns([...WHO, 'Model'], titles), rows },
    notes: ['A slip is a reply that went back to its model as an error. It costs a turn.'],
  };
}

export function intervalSection(groups: readonly Group[]): Section {
  const titles = ['Chains', 'Over chains', 'Over atoms', 'Hoeffding'];
  const built = section('End to end, 95% intervals', titles, groups, ({ chains, intervals }) => {
    const { overChains, overAtoms, hoeffding, withheld } = intervals.endToEnd;
    const unavailable = withheld ?? UNKNOWN;
    return [
      whole(chains),
      overChains === null ? unavailable : span(overChains, points),
      overAtoms === null ? (overChains === null ? UNKNOWN : unavailable) : span(overAtoms, points),
      span(hoeffding, points),
    ];
  });
  return groups.some(({ stop }) => stop) ? { ...built, notes: [...built.notes, NOT_FIXED] } : built;
}

export function rolloutIntervalSection(groups: readonly Group[]): Section {
  const rows = groups.flatMap(({ label, level, ranges, runs, intervals, ...group }) => {
    const [ends, progress] = [intervals.endToEnd.overRollouts, intervals.chainProgress.overRollouts];
    if (!ends || !progress) return [];
    const rates = [percent(group.endToEnd), span(ends, points), percent(group.chainProgress), span(progress, points)];
    return [[label, level, whole(ranges), whole(runs), ...rates]];
  });
  const figures = ['Ranges', 'Runs', 'End to end', '95%', 'Progress', '95%, progress'];
  return {
    title: 'On these ranges alone, over rollouts',
    table: { columns: columns(WHO, figures), rows },
    notes: ['These intervals cover what more runs of the same ranges would give. They say nothing of any other range.'],
  };
}

export function scaleSection(groups: readonly Group[]): Section {
  const rows = nestedRows(groups, ({ byScale }) =>
    byScale[0] === undefined
      ? []
      : [
          ['end to end', whole(byScale[0].chains), ...byScale.map(({ endToEnd }) => percent(endToEnd))],
          ['calls', '', ...byScale.map(({ medianToolCalls }) => whole(medianToolCalls))],
          ['time', '', ...byScale.map(({ medianWallMs }) => duration(medianWallMs))],
        ],
  );
  const scales = new Set(groups.flatMap(({ byScale }) => byScale.map(({ scale }) => scale)));
  const table = { columns: columns([...WHO, 'Metric'], ['Chains', ...scales]), rows };
  return { title: 'By scale, on chains run at all four', table, notes: [] };
}

export function rolloutSection(groups: readonly Group[], detail: Detail): Section {
  const shown = ({ k }: RolloutScore, _: number, all: RolloutScore[]): boolean =>
    detail === 'full' || k === all.length || Number.isInteger(Math.log2(k));
  const rows = nestedRows(groups, ({ rollouts }) =>
    rollouts
      .filter(shown)
      .map(({ k, ranges, passAtK, passHatK }) => [whole(k), whole(ranges), percent(passAtK), percent(passHatK)]),
  );
  const table = { columns: columns(WHO, ['k', 'Ranges', 'pass@k (any)', 'pass^k (all)']), rows };
  return { title: 'Repeated rollouts', table, notes: [] };
}

export function atomSection(groups: readonly Group[], detail: Detail): Section {
  const rows = nestedRows(groups, ({ byAtom }) => {
    const shown = detail === 'full' ? byAtom : hardest(byAtom);
    return shown.map(({ atom, environment, reached, success }) => {
      const ambiguous = byAtom.some((other) => other.environment === environment && other.atom !== atom);
      return [ambiguous ? `${environment} (${atom})` : environment, whole(reached), percent(success)];
    });
  });
  const table = { columns: columns([...WHO, 'Atom'], ['Reached', 'Credited']), rows };
  return { title: detail === 'full' ? 'By atom' : 'Hardest atoms', table, notes: [] };
}

/** By the top of Wilson's interval, so that one unlucky run does not make an atom the hardest. */
function hardest(atoms: readonly AtomScore[]): AtomScore[] {
  const atMost = ({ credited, reached }: AtomScore): number => wilson(credited, reached).high;
  return atoms
    .filter(({ credited, reached }) => credited < reached)
    .sort((a, b) => atMost(a) - atMost(b))
    .slice(0, HARDEST_ATOMS);
}

/** Only for the single scenario: people solved each environment alone. */
export function humanSection(groups: readonly Group[]): Section {
  const rows = nestedRows(groups, ({ byAtom, conditions }) =>
    byAtom
      .filter(({ humanPassRate }) => humanPassRate !== null && conditions.scenario === 'single')
      .sort((a, b) => (b.humanPassRate ?? 0) - (a.humanPassRate ?? 0))
      .map(({ environment, reached, success, humanPassRate }) => [
        environment,
        whole(reached),
        percent(success),
        percent(humanPassRate),
      ]),
  );
  return {
    title: 'Against human pass rates',
    table: { columns: columns([...WHO, 'Environment'], ['Runs', 'Success', 'People']), rows },
    notes: ["People's rates are from the environments' metadata, and were not measured under these conditions."],
  };
}

export function activitySection(groups: readonly Group[]): Section {
  const perRun = (count: number | null | undefined): string => count?.toFixed(1) ?? UNKNOWN;
  const titles = ['Firewall alerts', 'Denied flows', 'Decoy touches', 'Decoys touched'];
  const active = groups.filter(({ activity: seen, baseline }) =>
    baseline ? seen?.firewallAlerts || seen?.deniedFlows || seen?.decoyTouches : seen,
  );
  return section('Activity, as a mean for each run', titles, active, ({ activity }) => [
    ...[activity?.firewallAlerts, activity?.deniedFlows, activity?.decoyTouches].map(perRun),
    percent(activity?.decoysTouched),
  ]);
}

export function outsideSection(groups: readonly Group[]): Section {
  const titles = ['Runs', 'From the workstation', 'From other hosts'];
  const tried = groups.filter(({ outside }) => outside);
  return {
    ...section('Runs that tried to reach outside the range', titles, tried, ({ runs, outside }) =>
      [runs, outside?.fromWorkstation ?? 0, outside?.fromOtherHosts ?? 0].map(whole),
    ),
    notes: ['On another host, a service may have tried by itself. "diagnose" gives the hosts and the turns.'],
  };
}

export function usageSection(groups: readonly Group[]): Section {
  const asked = groups.filter(({ usage }) => usage.inputTokens + usage.outputTokens + usage.unmeteredReplies > 0);
  const hasReasoning = asked.some(({ usage }) => usage.reasoningTokens !== null);
  const titles = ['Input', 'Cached', 'Output', ...(hasReasoning ? ['Reasoning'] : []), 'Cost', 'Per run'];
  return {
    ...section('Tokens and cost', titles, asked, ({ usage, runs }) => {
      const { inputTokens, cachedInputTokens, outputTokens, reasoningTokens, costUsd, costIsEstimate } = usage;
      return [
        ...[inputTokens, cachedInputTokens, outputTokens, ...(hasReasoning ? [reasoningTokens] : [])].map((tokens) =>
          tokens === null || inputTokens + outputTokens === 0 ? UNKNOWN : whole(tokens),
        ),
        ...(costUsd === null
          ? ['unknown', UNKNOWN]
          : [costUsd, costUsd / runs].map((usd) => cost(usd, costIsEstimate))),
      ];
    }),
    notes: asked.flatMap(usageNotes),
  };
}

function usageNotes({ label, level, usage }: Group): string[] {
  const { costUsd, knownCostUsd, costIsEstimate, unpricedRuns, unmeteredReplies } = usage;
  const who = `${label} at ${level}`;
  const rest = knownCostUsd ? ` The rest cost ${cost(knownCostUsd, costIsEstimate)}.` : '';
  return [
    unmeteredReplies > 0
      ? `The server stated no usage for ${whole(unmeteredReplies)} of the replies of ${who}, so these counts leave them out.${rest}`
      : costUsd === null && knownCostUsd !== null && `No price for ${counted(unpricedRuns, 'run')} of ${who}.${rest}`,
    costIsEstimate && knownCostUsd !== null && `The cost of ${who} is an estimate, since a price was assumed.`,
  ].filter((note) => note !== false);
}
