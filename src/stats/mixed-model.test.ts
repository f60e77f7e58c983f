import { determinant, inverse, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { seededRandom } from '../hashing/seeded-random.js';
import { LaplaceLikelihood } from './laplace-likelihood.js';
import { minimise } from './minimise.js';
import { fitMixedModel } from './mixed-model.js';
import { SparseCholesky } from './sparse-cholesky.js';

/** Twelve items crossed with nine people, and one covariate. */
function crossed(
  successesOf = (item, person) =>
    ((item * item + 3 * person * person + item * person) % 3) + (item % 3) * 2 + (person % 2) * 2,
) {
  const cells = Array.from({ length: 108 }, (_, i) => {
    const [item, person] = [i % 12, Math.floor(i / 12)];
    const fixed = [[0, 1] as const, [1, (item + person) % 4] as const];
    return { successes: successesOf(item, person), trials: 8, fixed, levels: [item, person] };
  });
  return { cells, columns: 2, factors: [12, 9] };
}

test('the sparse factor agrees with dense algebra where elimination fills in a ring', () => {
  const size = 7;
  const random = seededRandom('ring');
  const dense = Matrix.eye(size).mul(3);
  const sparse = new SparseCholesky(Array.from({ length: size }, (_, i) => [(i + 1) % size, (i + size - 1) % size]));
  for (let i = 0; i < size; i++) {
    const [next, value] = [(i + 1) % size, random()];
    dense.set(i, next, value).set(next, i, value);
    sparse.values[sparse.placeOf(i, i)] = 3;
    sparse.values[sparse.placeOf(i, next)] = value;
  }
  expect(sparse.factor()).toBeCloseTo(Math.log(determinant(dense)), 10);
  const [x, whole, selected] = [new Float64Array(size).fill(1), inverse(dense), sparse.inverse()];
  sparse.solve(x);
  for (let i = 0; i < size; i++) {
    expect(x[i]).toBeCloseTo(whole.sum('row')[i], 10);
    for (const j of [i, (i + 1) % size]) expect(selected[sparse.placeOf(i, j)]).toBeCloseTo(whole.get(i, j), 10);
  }
});

test("the likelihood's gradient is its slope", () => {
  const likelihood = new LaplaceLikelihood(crossed());
  const point = [0.3, -0.2, 1.4, 0.6];
  for (const [i, slope] of likelihood.at(point).gradient.entries()) {
    const [below, above] = [-1e-4, 1e-4].map((nudge) => likelihood.at(point.with(i, point[i] + nudge)).value);
    expect(slope).toBeCloseTo((above - below) / 2e-4, 3);
  }
});

test("a fit with crossed effects has lme4's figures", () => {
  // From lme4 1.1-31: glmer(cbind(y, 8 - y) ~ x + (1 | item) + (1 | person), family = binomial), with tolPwrss = 1e-12.
  // The errors are from optimHess on its deviance function, which is more exact than its own second derivatives.
  const { plain } = fitMixedModel(crossed());
  const ours = [...plain.fixed.flatMap(Object.values), ...plain.spreads.map(({ estimate }) => estimate)];
  expect(ours).toEqual([-0.3827, 0.4887, 0, 0.0753, 1.3957, 0.7107].map((value) => expect.closeTo(value, 3)));
});

test('a spread for which the data give no sign is zero, except under the priors', () => {
  const { plain, regularised } = fitMixedModel(crossed((item) => 1 + (item % 3) * 3));
  expect(plain.spreads[0].estimate).toBeGreaterThan(1);
  expect(plain.spreads[1]).toEqual({ estimate: 0, standardError: 0 });
  expect(regularised.spreads[1].estimate).toBeGreaterThan(0.02);
});

test.each([
  ['a covariate', (item, person) => ((item + person) % 4 > 1 ? 8 : 0)],
  ['a random factor', (item) => (item % 2) * 8],
])('where %s separates successes from failures, only the priors give a fit', (_, successesOf) => {
  const { plain, regularised } = fitMixedModel(crossed(successesOf));
  expect(plain).toBeNull();
  for (const { estimate } of [...regularised.fixed, ...regularised.spreads])
    expect(Math.abs(estimate)).toBeLessThan(15);
});

test("the search finds the bottom of Rosenbrock's valley, and gives up on an endless slope", () => {
  const valley = ([x, y]) => ({
    value: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
    gradient: [2 * (x - 1) - 400 * x * (y - x * x), 200 * (y - x * x)],
  });
  expect(minimise(valley, [-1.2, 1])).toEqual([expect.closeTo(1, 3), expect.closeTo(1, 3)]);
  expect(minimise(([x]) => ({ value: x, gradient: [1] }), [0])).toBeNull();
});
