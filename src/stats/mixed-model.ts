import { Matrix } from 'ml-matrix';
import { sum } from './descriptive.js';
import { LaplaceLikelihood, type MixedModel, type RandomEffects } from './laplace-likelihood.js';
import { inverseOf, minimise, type Objective, slopesOf } from './minimise.js';

export interface Estimated {
  estimate: number;
  standardError: number;
}

export interface MixedFit {
  fixed: Estimated[];
  /** Each factor's standard deviation. One that is 0 makes the fit singular, and has no error. */
  spreads: Estimated[];
  logLikelihood: number;
  /** Those of the first factor. */
  effects: RandomEffects;
  /**
   * A weighted sum of the fixed effects, plus the random effect of one level of the first factor if that is given.
   * The error allows for the parameters being estimates, by the delta method.
   */
  predict(weights: readonly number[], level?: number): Estimated;
}

export interface MixedFits {
  /** By maximum likelihood. Null where there is no finite maximum, as when a column separates successes from failures. */
  plain: MixedFit | null;
  /** Under weak priors, which keep every effect finite and every spread above zero. */
  regularised: MixedFit;
}

/** In logits: the scale of the normal prior on each fixed effect, and of the Rayleigh prior on each spread. */
export const PRIOR_SCALE = 3;

const SINGULAR_BELOW = 0.01;
/** In logits. A spread or an error beyond these is on its way to infinity, or to an artefact of the approximation. */
const RUNAWAY = { spread: 6, error: 20 };

function withPriors(objective: Objective, columns: number): Objective {
  return (point) => {
    const spreads = point.slice(columns);
    const { value, gradient } = objective(point);
    return {
      value: value + sum(point.map((one) => (one / PRIOR_SCALE) ** 2 / 2)) - sum(spreads.map(Math.log)),
      gradient: point.map((one, i) => (gradient[i] as number) + one / PRIOR_SCALE ** 2 - (i < columns ? 0 : 1 / one)),
    };
  };
}

/** Searches over the logarithms of the spreads, so that no step reaches zero. It starts with every spread at 1. */
function minimiseWithPositiveSpreads(objective: Objective, { columns, factors }: MixedModel): number[] | null {
  const pointOf = (logs: readonly number[]): number[] => logs.map((one, i) => (i < columns ? one : Math.exp(one)));
  const found = minimise(
    (logs) => {
      const point = pointOf(logs);
      const { value, gradient } = objective(point);
      return { value, gradient: gradient.map((slope, i) => (i < columns ? slope : slope * (point[i] as number))) };
    },
    new Array<number>(columns + factors.length).fill(0),
  );
  return found && pointOf(found);
}

type Fitted = MixedFit & { parameters: number[]; covariance: Matrix };

function fitAt(found: number[], objective: Objective, likelihood: LaplaceLikelihood, columns: number): Fitted | null {
  const parameters = found.map((one, i) => (i < columns ? one : Math.abs(one)));
  const size = parameters.length;
  const { value, effects } = likelihood.at(parameters);
  const slopes = slopesOf((point) => [...objective(point).gradient, ...likelihood.at(point).effects.modes], parameters);
  const isZero = (i: number): boolean => i >= columns && (parameters[i] as number) < SINGULAR_BELOW;
  const curvature = slopes.map((row, i) =>
    row.slice(0, size).map((entry, j) => (isZero(i) || isZero(j) ? Number(i === j) : entry)),
  );
  const covariance = inverseOf(new Matrix(curvature));
  if (!covariance) return null;
  const estimates = parameters.map((estimate, i) =>
    isZero(i) ? { estimate: 0, standardError: 0 } : { estimate, standardError: Math.sqrt(covariance.get(i, i)) },
  );
  return {
    ...{ parameters, covariance, effects },
    fixed: estimates.slice(0, columns),
    spreads: estimates.slice(columns),
    logLikelihood: -value,
    predict(weights, level) {
      const ofLevel = (values: readonly number[], from = 0): number =>
        level === undefined ? 0 : (values[from + level] as number);
      const slope = Matrix.columnVector(
        slopes.map((row, i) => (isZero(i) ? 0 : (weights[i] ?? 0) + ofLevel(row, size))),
      );
      return {
        estimate: sum(weights.map((weight, i) => weight * (parameters[i] as number))) + ofLevel(effects.modes),
        standardError: Math.sqrt(slope.dot(covariance.mmul(slope)) + ofLevel(effects.variances)),
      };
    },
  };
}

/**
 * The model needs at least one random factor, and fixed columns that are independent of each other. Null if the search
 * does not converge even under the priors.
 */
export function fitMixedModel(model: MixedModel): MixedFits | null {
  const likelihood = new LaplaceLikelihood(model);
  const bare: Objective = (point) => likelihood.at(point);
  const penalised = withPriors(bare, model.columns);
  const fitted = (found: number[] | null, objective: Objective): Fitted | null =>
    found && fitAt(found, objective, likelihood, model.columns);
  const regularised = fitted(minimiseWithPositiveSpreads(penalised, model), penalised);
  if (!regularised) return null;
  const plain = fitted(minimise(bare, regularised.parameters, regularised.covariance), bare);
  const isBounded =
    plain?.fixed.every(({ standardError }) => standardError < RUNAWAY.error) &&
    plain.spreads.every(({ estimate }) => estimate < RUNAWAY.spread);
  return { plain: isBounded ? plain : null, regularised };
}
