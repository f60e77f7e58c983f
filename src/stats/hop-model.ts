import type { DepthFinding, HopEffect, HopFit, WhyUnfitted } from '../domain/hop-fit.js';
import { mean } from './descriptive.js';
import { type HopDesign, type HopTrials, hopDesign, type Variation } from './hop-design.js';
import { type Interval, NORMAL_CRITICAL } from './interval.js';
import { type Estimated, fitMixedModel, type MixedFit } from './mixed-model.js';
import { studentCritical } from './student-t.js';

export const LEAST_ATOMS = 3;
/** In logits for each hop. At even odds it is about five points. */
export const NEGLIGIBLE_COST = 0.2;

function findingOf({ low, high }: Interval): DepthFinding {
  if (low > 0) return 'costs';
  if (high < 0) return 'helps';
  return Math.max(-low, high) < NEGLIGIBLE_COST ? 'negligible' : 'unclear';
}

/** Its limits come from the fit in which no spread is zero. The upper one is taken on the logarithmic scale. */
function spreadOf({ estimate }: Estimated, regularised: Estimated): HopEffect {
  const factor = Math.exp((NORMAL_CRITICAL * regularised.standardError) / regularised.estimate);
  return {
    estimate,
    low: Math.min(estimate, Math.max(0, regularised.estimate - NORMAL_CRITICAL * regularised.standardError)),
    high: Math.max(estimate, regularised.estimate * factor),
  };
}

/** The part of the atoms' spread that goes with their usual depth, and so is not in their random effects. */
function spreadByDepth({ atoms, usualDepthColumn }: HopDesign, { fixed }: MixedFit): Estimated {
  const slope = usualDepthColumn === undefined ? undefined : fixed[usualDepthColumn];
  if (!slope) return { estimate: 0, standardError: 0 };
  const middle = mean(atoms.map(({ hopsBefore }) => hopsBefore));
  const deviation = Math.sqrt(mean(atoms.map(({ hopsBefore }) => (hopsBefore - middle) ** 2)));
  const estimate = Math.abs(slope.estimate) * deviation;
  return {
    estimate,
    standardError: Math.hypot(slope.standardError * deviation, estimate / Math.sqrt(2 * atoms.length)),
  };
}

/** In the order of the factors. */
function wholeSpreads(design: HopDesign, fit: MixedFit): Estimated[] {
  const parts = [spreadByDepth(design, fit), ...fit.spreads.slice(0, 1)];
  const estimate = Math.hypot(...parts.map((part) => part.estimate));
  const standardError = Math.hypot(...parts.map((part) => part.estimate * part.standardError)) / (estimate || 1);
  return fit.spreads.with(0, { estimate, standardError });
}

/**
 * Each interval spans those of both fits. Maximum likelihood alone often puts a small spread at zero, and would then
 * claim to know that all atoms are alike.
 */
function summarised(design: HopDesign, best: MixedFit, regularised: MixedFit): Omit<HopFit, 'method'> {
  const { agents, atoms, scales, variations, depthColumn, usualDepthColumn, model } = design;
  const effectOf = (
    terms: readonly (readonly [column: number | undefined, weight: number])[],
    { sign, level, isOverAtoms }: { sign: 1 | -1; level?: number; isOverAtoms?: true },
  ): HopEffect => {
    const weights = new Array<number>(model.columns).fill(0);
    for (const [column, weight] of terms) if (column !== undefined) weights[column] = weight;
    const limits = [best, regularised].flatMap((fit) => {
      const { estimate, standardError } = fit.predict(weights, level);
      const halfWidth = isOverAtoms
        ? studentCritical(atoms.length - 1) *
          Math.hypot(standardError, spreadByDepth(design, fit).estimate / Math.sqrt(atoms.length))
        : NORMAL_CRITICAL * standardError;
      return [sign * estimate - halfWidth, sign * estimate + halfWidth];
    });
    const estimate = sign * best.predict(weights, level).estimate;
    return { estimate, low: Math.min(...limits), high: Math.max(...limits) };
  };
  const costOf = (column: number | undefined): HopEffect | null =>
    column === undefined ? null : effectOf([[column, 1]], { sign: -1 });
  const spread = (variation: Variation): HopEffect | null => {
    const [own, other] = [best, regularised].map((fit) => wholeSpreads(design, fit)[variations.indexOf(variation)]);
    return own && other ? spreadOf(own, other) : null;
  };

  const cost = costOf(depthColumn);
  const isOneDepth = atoms.every(({ hopsBefore }) => hopsBefore === 0);
  const usualDepth = mean(atoms.map(({ hopsBefore }) => hopsBefore));
  const averageAgent = agents.map((_, column) => [column, 1 / agents.length] as const);
  const areScalesApart = scales.every(({ column }) => column !== undefined);
  return {
    depth: {
      finding: cost ? findingOf(cost) : isOneDepth ? 'one-depth' : 'confounded',
      cost,
      atomsAtSeveralDepths: atoms.filter(({ isAtSeveralDepths }) => isAtSeveralDepths).length,
    },
    agents: agents.map((agent, column) => ({
      agent,
      ability: effectOf(
        [
          [column, 1],
          [usualDepthColumn, usualDepth],
        ],
        { sign: 1, isOverAtoms: true },
      ),
    })),
    scales: scales.map(({ column, ...names }) => ({ ...names, cost: areScalesApart ? costOf(column) : null })),
    atoms: atoms
      .map(({ atom, hopsBefore }, level) => ({
        atom,
        difficulty: effectOf([...averageAgent, [usualDepthColumn, hopsBefore]], { sign: -1, level }),
      }))
      .sort((a, b) => b.difficulty.estimate - a.difficulty.estimate),
    spreads: { atoms: spread('atoms'), strengths: spread('strengths'), places: spread('places') },
  };
}

/** Success at a hop, among the runs that reached it. docs/hop-difficulty.md has the model. It draws nothing at random. */
export function fitHops(all: readonly HopTrials[]): HopFit | WhyUnfitted {
  if (all.every(({ successes }) => successes === 0)) return 'no hop was taken';
  if (all.every(({ successes, trials }) => successes === trials)) return 'every hop was taken';
  const design = hopDesign(all);
  if (design.atoms.length < LEAST_ATOMS) return 'too few atoms';
  const fits = fitMixedModel(design.model);
  if (!fits) return 'the fit did not converge';
  const { plain, regularised } = fits;
  return {
    method: plain ? 'maximum likelihood' : 'regularised',
    ...summarised(design, plain ?? regularised, regularised),
  };
}
