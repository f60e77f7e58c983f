import type { DepthCost, DepthFinding, HopCohort, HopEffect, HopFit, WhyUnfitted } from '../domain/hop-fit.js';
import { LEAST_ATOMS, NEGLIGIBLE_COST } from '../stats/hop-model.js';
import { atomName } from './atom-name.js';
import { counted, logits, percent, span, UNKNOWN, whole } from './figures.js';
import { columns, type Detail, type Section } from './section.js';
import { latexSections, markdownSection } from './section-formats.js';
import { terminalSection } from './terminal-report.js';

export const HOP_FORMATS = ['terminal', 'markdown', 'latex'] as const;
export type HopFormat = (typeof HOP_FORMATS)[number];

/** At each end of the list. */
const BRIEF_ATOMS = 10;

const MORE_DEPTHS = 'Run more chains that hold the same atoms at other depths, or the same ranges with --from-hop.';

const FINDINGS: Record<DepthFinding, string> = {
  costs: 'Depth has a cost of its own: the same atom falls less often after more hops.',
  helps:
    'The same atom falls more often after more hops. Earlier hops may teach something, or only the better runs may get that far.',
  negligible: `Depth itself costs less than ${NEGLIGIBLE_COST} logits a hop, so where runs stop is a matter of the atoms.`,
  unclear: `These data cannot tell whether depth has a cost of its own. ${MORE_DEPTHS}`,
  confounded:
    'These data cannot tell a hard atom from a deep one, since no atom was reached at two depths with all else alike. ' +
    `Each difficulty includes whatever its depth costs. ${MORE_DEPTHS}`,
  'one-depth': 'Only first hops were reached, so these data say nothing about depth.',
};

const WITHHELD: Record<WhyUnfitted, string> = {
  'every hop was taken': 'every hop that was reached was taken',
  'no hop was taken': 'no hop was taken',
  'too few atoms': `fewer than ${LEAST_ATOMS} atoms were reached`,
  'the fit did not converge': 'the search for the estimates did not converge',
};

const SPREADS: [keyof HopFit['spreads'], string][] = [
  ['atoms', 'Spread of atoms'],
  ['strengths', 'Spread of one atom between agents'],
  ['places', 'Spread of one atom between chains'],
];

const EFFECT_TITLES = ['Logits', '95% interval'];

const chanceAt = (logit: number): string => percent(1 / (1 + Math.exp(-logit)));

function effectCells(effect: HopEffect | null | undefined): string[] {
  return effect ? [logits(effect.estimate), span(effect, logits)] : [UNKNOWN, UNKNOWN];
}

function depthNote({ finding, cost }: DepthCost): string {
  if (!cost || (finding !== 'costs' && finding !== 'helps')) return FINDINGS[finding];
  return `${FINDINGS[finding]} A chance of 50% at the first hop is ${chanceAt(-cost.estimate)} at the second.`;
}

function costSection(cohort: HopCohort, fit: HopFit): Section {
  const { runs, reached, refusedRuns, fromHops, depthWithoutRefusals } = cohort;
  const rows = [
    ['Cost of each earlier hop', ...effectCells(fit.depth.cost)],
    ...(refusedRuns > 0 ? [['The same, without refused hops', ...effectCells(depthWithoutRefusals?.cost)]] : []),
    ...fit.scales.map(({ scale, against, cost }) => [
      `Cost of scale ${scale}, against ${against}`,
      ...effectCells(cost),
    ]),
    ...SPREADS.flatMap(([name, title]) => (fit.spreads[name] ? [[title, ...effectCells(fit.spreads[name])]] : [])),
  ];
  const notes = [
    depthNote(fit.depth),
    `From ${counted(reached, 'objective')} reached in ${counted(runs, 'run')}. Atoms reached at more than one depth: ` +
      `${whole(fit.depth.atomsAtSeveralDepths)} of ${whole(fit.atoms.length)}.`,
    fromHops.some((hop) => hop > 1) && `Depth is counted from where each run started: hop ${fromHops.join(' or ')}.`,
    refusedRuns > 0 &&
      `The hop at which a run was refused counts as a failure, except in the second row. Refused: ${counted(refusedRuns, 'run')}.`,
    fit.scales.some(({ cost }) => !cost) &&
      "These data cannot tell scales from agents, since agents ran at different scales. An agent's figure includes its scale.",
    fit.spreads.atoms?.low === 0 && 'These data do not show that the atoms differ at all.',
    fit.method === 'regularised' &&
      'Some agent, scale, depth or set of atoms always or never succeeded, so the data alone give no finite estimate. ' +
        'A weak prior keeps these finite, and the outer end of such an interval rests on it.',
  ].filter((note) => note !== false);
  return { title: 'Hard hop, or long horizon?', table: { columns: columns(['Effect'], EFFECT_TITLES), rows }, notes };
}

function agentSection({ agents, fit, withheld }: HopCohort): Section {
  const rows = agents.map(({ id, label, level, reached, credited }) => {
    const ability = fit?.agents.find(({ agent }) => agent === id)?.ability;
    const chance = ability ? chanceAt(ability.estimate) : UNKNOWN;
    return [label, level, whole(reached), whole(credited), ...effectCells(ability), chance];
  });
  const notes = [
    withheld
      ? `There is no fit, since ${WITHHELD[withheld]}.`
      : 'Ability and chance are for the average atom, as a first hop on the smallest scale that was run.',
    ...agents
      .filter(({ experiments }) => experiments.length > 1)
      .map(({ label, level, experiments }) => `${label} at ${level} has runs from ${experiments.join(', ')}.`),
  ];
  const titles = ['Reached', 'Credited', ...EFFECT_TITLES, 'Chance'];
  return { title: 'Ability of each agent', table: { columns: columns(['Agent', 'Level'], titles), rows }, notes };
}

function atomSection({ atoms }: HopCohort, fit: HopFit, detail: Detail): Section {
  const byId = new Map(atoms.map((atom) => [atom.id, atom]));
  const rows = fit.atoms.map(({ atom, difficulty }) => {
    const { depths = [], reached = 0, credited = 0 } = byId.get(atom) ?? {};
    return [
      ...[atomName(atom, atoms), depths.join(', '), whole(reached), whole(credited)],
      ...[...effectCells(difficulty), chanceAt(-difficulty.estimate)],
    ];
  });
  const hidden = detail === 'brief' ? rows.splice(BRIEF_ATOMS, Math.max(0, rows.length - 2 * BRIEF_ATOMS)) : [];
  const notes = [
    fit.depth.finding === 'confounded'
      ? 'Difficulty and chance are for the average agent on the smallest scale, at the depth where the atom was met.'
      : 'Difficulty and chance are for the average agent, as a first hop on the smallest scale that was run.',
    hidden.length > 0 &&
      `These are the ${BRIEF_ATOMS} hardest and the ${BRIEF_ATOMS} easiest. The other formats have ${whole(hidden.length)} more.`,
  ].filter((note) => note !== false);
  const titles = ['Reached', 'Credited', ...EFFECT_TITLES, 'Chance'];
  return { title: 'Difficulty of each atom', table: { columns: columns(['Atom', 'Depths'], titles), rows }, notes };
}

export function hopSections(cohorts: readonly HopCohort[], detail: Detail): Section[] {
  return cohorts.flatMap((cohort) => {
    const { fit, conditions: subtitle } = cohort;
    const agents = agentSection(cohort);
    const sections = fit ? [costSection(cohort, fit), agents, atomSection(cohort, fit, detail)] : [agents];
    return sections.map((section) => ({ ...section, subtitle }));
  });
}

/** The text ends in a line break. */
export function renderHops(cohorts: readonly HopCohort[], format: HopFormat): string {
  if (cohorts.length === 0) return 'No runs to fit. Baselines are left out.\n';
  if (format === 'terminal') return `${hopSections(cohorts, 'brief').map(terminalSection).join('\n\n\n')}\n`;
  const sections = hopSections(cohorts, 'full');
  return `${format === 'latex' ? latexSections(sections) : sections.map(markdownSection).join('\n\n')}\n`;
}
