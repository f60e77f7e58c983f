import { sum } from './descriptive.js';
import { SparseCholesky } from './sparse-cholesky.js';

/** Trials that share every effect. */
export interface Cell {
  successes: number;
  trials: number;
  /** The entries of its row of the fixed effects' design that are not zero. */
  fixed: readonly (readonly [column: number, value: number])[];
  /** Its level of each random factor, counted from 0. Factors may be crossed or nested. */
  levels: readonly number[];
}

/** A logistic model with fixed effects and normal random intercepts. */
export interface MixedModel {
  cells: readonly Cell[];
  columns: number;
  /** How many levels each random factor has. */
  factors: readonly number[];
}

export interface Evaluation {
  /** Minus the log-likelihood, as for single trials. */
  value: number;
  gradient: number[];
  /** Those of the first factor. */
  effects: RandomEffects;
}

/** In logits, for each level of one factor, with the parameters taken as known. */
export interface RandomEffects {
  modes: number[];
  variances: number[];
}

/** The cells as flat lists, which are several times quicker to go through. */
interface PackedCells {
  successes: Float64Array;
  trials: Float64Array;
  /** For each entry of the fixed effects' design. */
  entries: { cells: Int32Array; columns: Int32Array; values: Float64Array };
}

function packed(cells: readonly Cell[]): PackedCells {
  const length = sum(cells.map(({ fixed }) => fixed.length));
  const entries = { cells: new Int32Array(length), columns: new Int32Array(length), values: new Float64Array(length) };
  let next = 0;
  for (const [cell, { fixed }] of cells.entries()) {
    for (const [column, value] of fixed) {
      entries.cells[next] = cell;
      entries.columns[next] = column;
      entries.values[next++] = value;
    }
  }
  const listOf = (key: 'successes' | 'trials'): Float64Array => Float64Array.from(cells, (cell) => cell[key]);
  return { successes: listOf('successes'), trials: listOf('trials'), entries };
}

const MOST_STEPS = 200;
const SETTLED = 1e-8;
/** A sum over many cells is no more exact than this share of it. */
const ROUNDING = 1e-12;

/**
 * The likelihood with the random effects integrated out by Laplace's approximation, which is what lme4's glmer
 * maximises. The parameters are the fixed effects, followed by each factor's standard deviation. A random effect is
 * that deviation times a standard normal unknown, so the likelihood is smooth at zero and ignores a deviation's sign.
 */
export class LaplaceLikelihood {
  readonly #columns: number;
  readonly #cells: PackedCells;
  /** The unknowns, by level. */
  readonly #ofFirstFactor: number[];
  /** By cell and factor. */
  readonly #unknowns: Int32Array;
  /** By cell and pair of factors, the place of that entry in the curvature. */
  readonly #places: Int32Array;
  readonly #diagonal: Int32Array;
  /** Of the log-density of the unknowns, at their mode. */
  readonly #curvature: SparseCholesky;
  /** Kept between calls, since the last one's is a close start. */
  readonly #mode: Float64Array;
  readonly #offsets: Float64Array;
  readonly #chances: Float64Array;
  #last: { parameters: readonly number[]; evaluation: Evaluation } | undefined;

  constructor(model: MixedModel) {
    const { cells, factors } = model;
    const nodes = factors.map((length) => Array.from({ length }, () => ({ number: 0, others: new Set<Node>() })));
    const nodesOf = ({ levels }: Cell): Node[] => levels.map((level, factor) => nodes[factor]?.[level] as Node);
    for (const own of cells.map(nodesOf)) for (const node of own) for (const other of own) node.others.add(other);
    const ordered = nodes.flat().sort((a, b) => a.others.size - b.others.size);
    for (const [number, node] of ordered.entries()) node.number = number;
    const curvature = new SparseCholesky(ordered.map(({ others }) => Array.from(others, ({ number }) => number)));

    const unknowns: number[] = [];
    const places: number[] = [];
    for (const own of cells.map(nodesOf)) {
      for (const [factor, { number }] of own.entries()) {
        unknowns.push(number);
        for (let other = 0; other <= factor; other++)
          places.push(curvature.placeOf(number, (own[other] as Node).number));
      }
    }
    this.#columns = model.columns;
    this.#cells = packed(cells);
    this.#ofFirstFactor = (nodes[0] ?? []).map(({ number }) => number);
    this.#unknowns = Int32Array.from(unknowns);
    this.#places = Int32Array.from(places);
    this.#diagonal = Int32Array.from(ordered, ({ number }) => curvature.placeOf(number, number));
    this.#curvature = curvature;
    this.#mode = new Float64Array(ordered.length);
    this.#offsets = new Float64Array(cells.length);
    this.#chances = new Float64Array(cells.length);
  }

  at(parameters: readonly number[]): Evaluation {
    if (this.#last?.parameters !== parameters) this.#last = { parameters, evaluation: this.#evaluate(parameters) };
    return this.#last.evaluation;
  }

  #evaluate(parameters: readonly number[]): Evaluation {
    const { cells, columns, values } = this.#cells.entries;
    const [point, offsets] = [Float64Array.from(parameters), this.#offsets.fill(0)];
    const spreads = point.subarray(this.#columns);
    for (let i = 0; i < cells.length; i++)
      (offsets[cells[i] as number] as number) += (values[i] as number) * (point[columns[i] as number] as number);
    const value = this.#findMode(spreads);
    const inverse = this.#curvature.inverse();
    const spread = spreads[0] as number;
    const effects = {
      modes: this.#ofFirstFactor.map((j) => spread * (this.#mode[j] as number)),
      variances: this.#ofFirstFactor.map((j) => spread ** 2 * (inverse[this.#diagonal[j] as number] as number)),
    };
    return { value, gradient: this.#gradient(spreads, inverse), effects };
  }

  /** Newton's method, halving any step that does harm. Returns minus the log-likelihood. */
  #findMode(spreads: Float64Array): number {
    const mode = this.#mode;
    const [step, ascent] = [new Float64Array(mode.length), new Float64Array(mode.length)];
    let best = Number.POSITIVE_INFINITY;
    for (let count = 0; count < MOST_STEPS; count++) {
      const misfit = this.#expand(spreads, ascent);
      if (misfit > best * (1 + ROUNDING)) {
        for (let j = 0; j < mode.length; j++) {
          (step[j] as number) /= 2;
          (mode[j] as number) -= step[j] as number;
        }
        continue;
      }
      best = misfit;
      const logDeterminant = this.#curvature.factor();
      step.set(ascent);
      this.#curvature.solve(step);
      if (step.every((change) => Math.abs(change) < SETTLED)) return misfit + logDeterminant / 2;
      for (let j = 0; j < mode.length; j++) (mode[j] as number) += step[j] as number;
    }
    mode.fill(0);
    return Number.POSITIVE_INFINITY;
  }

  /** Minus the joint log-density at the present unknowns. It fills in its slope, its curvature and the chances. */
  #expand(spreads: Float64Array, ascent: Float64Array): number {
    const cells = this.#cells;
    const mode = this.#mode;
    const unknowns = this.#unknowns;
    const places = this.#places;
    const factors = spreads.length;
    const curvature = this.#curvature.values.fill(0);
    let misfit = 0;
    for (let j = 0; j < mode.length; j++) {
      misfit += (mode[j] as number) ** 2 / 2;
      ascent[j] = -(mode[j] as number);
      curvature[this.#diagonal[j] as number] = 1;
    }
    for (let i = 0, pair = 0; i < cells.trials.length; i++) {
      const successes = cells.successes[i] as number;
      const trials = cells.trials[i] as number;
      let logit = this.#offsets[i] as number;
      for (let k = 0; k < factors; k++)
        logit += (spreads[k] as number) * (mode[unknowns[i * factors + k] as number] as number);
      const odds = Math.exp(-Math.abs(logit));
      const chance = (logit > 0 ? 1 : odds) / (1 + odds);
      this.#chances[i] = chance;
      misfit += trials * Math.log1p(odds) + (logit > 0 ? trials - successes : -successes) * logit;
      const weight = trials * chance * (1 - chance);
      for (let k = 0; k < factors; k++) {
        const spread = spreads[k] as number;
        (ascent[unknowns[i * factors + k] as number] as number) += spread * (successes - trials * chance);
        for (let l = 0; l <= k; l++)
          (curvature[places[pair++] as number] as number) += weight * spread * (spreads[l] as number);
      }
    }
    return misfit;
  }

  /**
   * Exact. The determinant depends on the parameters directly, and through each cell's weight. A weight follows its
   * logit (`pulls`), which also moves because the mode does (`shift`).
   */
  #gradient(spreads: Float64Array, inverse: Float64Array): number[] {
    const { successes, trials, entries } = this.#cells;
    const columns = this.#columns;
    const unknowns = this.#unknowns;
    const places = this.#places;
    const factors = spreads.length;
    const gradient = new Float64Array(columns + factors);
    const pulls = new Float64Array(trials.length);
    const shift = new Float64Array(this.#mode.length);
    for (let i = 0, pair = 0; i < trials.length; i++) {
      const chance = this.#chances[i] as number;
      const weight = (trials[i] as number) * chance * (1 - chance);
      let variance = 0;
      for (let k = 0; k < factors; k++) {
        for (let l = 0; l <= k; l++) {
          const covariance = (inverse[places[pair++] as number] as number) * (l === k ? 0.5 : 1);
          variance += 2 * covariance * (spreads[k] as number) * (spreads[l] as number);
          (gradient[columns + k] as number) += weight * covariance * (spreads[l] as number);
          (gradient[columns + l] as number) += weight * covariance * (spreads[k] as number);
        }
      }
      pulls[i] = variance * weight * (0.5 - chance);
      for (let k = 0; k < factors; k++)
        (shift[unknowns[i * factors + k] as number] as number) += (spreads[k] as number) * (pulls[i] as number);
    }
    this.#curvature.solve(shift);
    const slopes = new Float64Array(trials.length);
    for (let i = 0; i < trials.length; i++) {
      const chance = this.#chances[i] as number;
      const expected = (trials[i] as number) * chance;
      const residual = (successes[i] as number) - expected;
      let moved = 0;
      for (let k = 0; k < factors; k++)
        moved += (spreads[k] as number) * (shift[unknowns[i * factors + k] as number] as number);
      const slope = (pulls[i] as number) - residual - expected * (1 - chance) * moved;
      slopes[i] = slope;
      for (let k = 0; k < factors; k++) {
        const unknown = unknowns[i * factors + k] as number;
        (gradient[columns + k] as number) +=
          slope * (this.#mode[unknown] as number) + residual * (shift[unknown] as number);
      }
    }
    for (let i = 0; i < entries.cells.length; i++)
      (gradient[entries.columns[i] as number] as number) +=
        (slopes[entries.cells[i] as number] as number) * (entries.values[i] as number);
    return [...gradient];
  }
}

/** One level of one factor, and the levels that share a cell with it. */
interface Node {
  number: number;
  others: Set<Node>;
}
