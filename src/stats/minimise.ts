import { CholeskyDecomposition, Matrix } from 'ml-matrix';

/** A smooth function. Its value is infinite where it is not defined. */
export type Objective = (point: readonly number[]) => { value: number; gradient: number[] };

const MOST_STEPS = 200;
const MOST_HALVINGS = 30;
const LONGEST_STEP = 2;
/** The fall that a full step promises, below which the search is over. */
const SETTLED = 1e-8;
const NUDGE = 1e-4;

/** The derivative of a list of values along each coordinate, as one row for each coordinate. */
export function slopesOf(valuesAt: (point: readonly number[]) => number[], point: readonly number[]): number[][] {
  const here = valuesAt(point);
  return point.map((coordinate, i) =>
    valuesAt(point.with(i, coordinate + NUDGE)).map((value, j) => (value - (here[j] as number)) / NUDGE),
  );
}

/** Null unless the matrix, which is first made symmetric, is positive definite. */
export function inverseOf(curvature: Matrix): Matrix | null {
  const symmetric = Matrix.add(curvature, curvature.transpose()).div(2);
  const factored = new CholeskyDecomposition(symmetric);
  return factored.isPositiveDefinite() ? factored.solve(Matrix.eye(curvature.rows)) : null;
}

/** Where the function is not convex, the diagonal is raised until it is. */
function firstMetric(objective: Objective, point: readonly number[]): Matrix {
  const curvature = new Matrix(slopesOf((near) => objective(near).gradient, point));
  for (let ridge = 0.01; ridge < 1e9; ridge *= 4) {
    const metric = inverseOf(Matrix.eye(point.length).mul(ridge).add(curvature));
    if (metric) return metric;
  }
  return Matrix.eye(point.length);
}

/**
 * A local minimum by the BFGS method, or null if the search did not settle. `metric` is a guess at the inverse of the
 * second derivatives, which spares measuring them.
 */
export function minimise(objective: Objective, start: readonly number[], metric?: Matrix): number[] | null {
  let inverse = metric ?? firstMetric(objective, start);
  let point = Matrix.columnVector([...start]);
  let here = objective(start);
  for (let count = 0; count < MOST_STEPS; count++) {
    const gradient = Matrix.columnVector(here.gradient);
    const step = inverse.mmul(gradient).mul(-1);
    if (-step.dot(gradient) < SETTLED) return point.to1DArray();
    step.mul(Math.min(1, LONGEST_STEP / Matrix.abs(step).max()));
    let there = objective(Matrix.add(point, step).to1DArray());
    for (let halvings = 0; !(there.value <= here.value + 1e-4 * step.dot(gradient)); halvings++) {
      // What is left to gain may be less than the rounding of a large sum.
      if (-step.dot(gradient) < SETTLED && halvings < MOST_HALVINGS / 2) return point.to1DArray();
      if (halvings === MOST_HALVINGS) return null;
      there = objective(Matrix.add(point, step.div(2)).to1DArray());
    }
    const turn = Matrix.columnVector(there.gradient).sub(gradient);
    const bend = step.dot(turn);
    if (bend > 0) {
      const keep = Matrix.eye(start.length).sub(step.mmul(turn.transpose()).div(bend));
      inverse = keep.mmul(inverse).mmul(keep.transpose()).add(step.mmul(step.transpose()).div(bend));
    } else inverse = Matrix.mul(inverse, 2);
    point = Matrix.add(point, step);
    here = there;
  }
  return null;
}
