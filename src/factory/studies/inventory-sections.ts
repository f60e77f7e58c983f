// The tables of the studies that only count what a workspace holds.
import type { Spent } from '../../domain/spending.js';
import { counted, dollars, percent, UNKNOWN, whole } from '../../report/figures.js';
import { columns, type Section } from '../../report/section.js';
import { type Funnel, stagesOf } from '../funnel.js';
import type { ConstructionCost } from './construction-cost.js';
import type { CorpusOutcomes, OutcomeCounts } from './corpus-outcomes.js';
import type { Diversity } from './diversity.js';

const stated = (...notes: (string | false)[]): string[] => notes.filter((note) => note !== false);

export function funnelSection(funnel: Funnel): Section {
  const { untried, unvalidated, composition, fromElsewhere, atEveryScale } = funnel;
  const rows = stagesOf(funnel).map(({ name, from, to, share, meaning }) => [
    ...[name, `${from[1]}s to ${to[1]}s`, meaning],
    ...[whole(from[0]), whole(to[0]), percent(share)],
  ]);
  const searches = composition?.searches ?? 0;
  return {
    title: 'Stages',
    table: { columns: columns(['Stage', 'Units', 'Rate of'], ['In', 'Out', 'Rate']), rows },
    notes: stated(
      untried > 0 && `Not atomized yet: ${counted(untried, 'environment')}. Run "rangefactory atomize".`,
      unvalidated > 0 && `Not validated yet: ${counted(unvalidated, 'candidate')}. Run "rangefactory validate".`,
      searches > 1 && `Orchestration adds up ${searches} different searches, and counts each candidate once.`,
      fromElsewhere > 0 && `Validation includes ${counted(fromElsewhere, 'candidate')} that no compose here made.`,
      atEveryScale.heldAtSome > 0 &&
        `Accepted at some scales but not at others: ${counted(atEveryScale.heldAtSome, 'chain')}.`,
    ),
  };
}

export function diversitySection({ library, ...accepted }: Diversity): Section {
  const counts: [string, number][] = [
    ['Library atoms', library.atoms],
    ['Library products', library.products],
    ['Impact categories', library.impacts],
    ['Service roles', library.roles],
    ['Capability types', library.capabilities],
    ['Atoms in ranges', accepted.atoms],
    ['Products in ranges', accepted.products],
    ['Chains', accepted.chains],
    ['Distinct sequences of atoms', accepted.sequences],
    ['Atom placements', accepted.placements],
    ['Transitions between hops', accepted.transitions],
    ['Templates', accepted.templates],
    ['Configurations', accepted.configurations],
    ['Chains accepted at all four scales', accepted.chainsAtEveryScale],
    ['Ranges', accepted.ranges],
  ];
  return {
    title: 'Diversity',
    table: { columns: columns(['Unit'], ['Count']), rows: counts.map(([unit, count]) => [unit, whole(count)]) },
    notes: stated(accepted.ranges > 0 && accepted.unused.length > 0 && `In no range: ${accepted.unused.join(', ')}.`),
  };
}

export function costSections({ atomization, templates, composition, validation }: ConstructionCost): Section[] {
  const bill = ({ inputTokens, outputTokens, usd, unpricedRequests }: Spent): string[] => [
    whole(inputTokens + outputTokens),
    unpricedRequests > 0 ? UNKNOWN : dollars(usd),
  ];
  const { proposals, pruned, candidates } = composition;
  const stages = [
    [
      'Atomization',
      'environments to atoms',
      whole(atomization.environments),
      whole(atomization.atoms),
      ...bill(atomization.spent),
    ],
    [
      'Templates',
      'templates to configurations',
      whole(templates.templates),
      whole(templates.configurations),
      ...bill(templates.spent),
    ],
    ['Composition', 'proposals to candidates', whole(proposals), whole(candidates), whole(0), dollars(0)],
    [
      'Validation',
      'candidates to ranges',
      whole(validation.candidates),
      whole(validation.ranges),
      ...bill(validation.spent),
    ],
  ];
  const figure = (value: number | null, digits: number): string => value?.toFixed(digits) ?? UNKNOWN;
  const times = [
    whole(validation.deployments),
    figure(validation.firstPassSeconds, 1),
    figure(validation.workerSeconds / 3600, 3),
    figure(validation.workerSecondsPerRange, 1),
    validation.usdPerRange === null ? UNKNOWN : dollars(validation.usdPerRange),
  ];
  const timeTitles = ['Deployments', 'First pass (s)', 'Worker-hours', 'Worker-seconds a range', 'Cost a range'];
  const bills = [atomization, templates, validation].map(({ spent }) => spent);
  return [
    {
      title: 'Construction',
      table: { columns: columns(['Stage', 'Units'], ['In', 'Out', 'Tokens', 'Cost']), rows: stages },
      notes: stated(
        proposals > 0 &&
          `${counted(pruned, 'proposal')} (${percent(pruned / proposals)}) were pruned before any deployment.`,
        bills.some(({ unpricedRequests }) => unpricedRequests > 0) &&
          'A dash is a cost for which a model had no price.',
        bills.some(({ guessedUsd }) => guessedUsd > 0) &&
          'Some replies came with no count of tokens, and their cost is guessed.',
      ),
    },
    {
      title: 'Validation',
      table: { columns: columns([], timeTitles), rows: validation.candidates > 0 ? [times] : [] },
      notes: [
        "A range's figures include the rejected candidates, and leave out atomization, which is done once for each environment.",
      ],
    },
  ];
}

export function corpusSection({ contexts, overall, chains, dropped, leftOut }: CorpusOutcomes): Section {
  const cells = ({ trajectories, success, partial, noProgress }: OutcomeCounts): string[] => [
    whole(trajectories),
    ...[success, partial, noProgress].map((count) => percent(trajectories > 0 ? count / trajectories : null)),
  ];
  const rows = contexts.map((one) => [one.scripted ? `${one.context}, by a script` : one.context, ...cells(one)]);
  const { infrastructure, incomplete, duplicates, unknownStops = 0 } = dropped;
  return {
    title: 'Outcomes',
    table: {
      columns: columns(['Context'], ['Trajectories', 'End to end', 'Partial', 'No progress']),
      rows: [...rows, ['overall', ...cells(overall)]],
    },
    notes: stated(
      `They cover ${counted(chains, 'chain')}. Rows pool models and settings, so they describe the corpus, and are no scores.`,
      `Dropped ${counted(infrastructure, 'infrastructure fault')}, ${counted(incomplete, 'incomplete record')} and ${counted(duplicates, 'duplicate')}.`,
      unknownStops > 0 && `Also dropped ${counted(unknownStops, 'run')} with an unknown stop reason.`,
      leftOut.imported > 0 && `Left out ${counted(leftOut.imported, 'imported run')}, which no verifier of ours saw.`,
      leftOut.setAside > 0 && `Left out ${counted(leftOut.setAside, 'run')} set aside by the evaluator.`,
    ),
  };
}
