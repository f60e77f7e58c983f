/**
 * L·D·Lᵀ for symmetric positive definite matrices that share one pattern of zeros. Unknowns are eliminated in the
 * order of their numbers, so number first those with the fewest neighbours.
 */
export class SparseCholesky {
  /** The lower triangle, at the places that `placeOf` gives. `factor` overwrites it with L and D. */
  readonly values: Float64Array;
  readonly #size: number;
  /** Where each column begins, with its diagonal. Its other rows follow in order. */
  readonly #starts: Int32Array;
  readonly #rows: Int32Array;

  /** For each unknown, the others with which it shares an entry. */
  constructor(neighbours: readonly Iterable<number>[]) {
    const below = neighbours.map((others, column) => new Set([...others].filter((row) => row > column)));
    const columns = below.map((own, column) => {
      const rows = [...own].sort((a, b) => a - b);
      // Eliminating an unknown joins its remaining neighbours to each other.
      for (const row of rows.slice(1)) below[rows[0] as number]?.add(row);
      return [column, ...rows];
    });
    this.#size = columns.length;
    this.#rows = Int32Array.from(columns.flat());
    this.#starts = new Int32Array(columns.length + 1);
    for (const [i, { length }] of columns.entries()) this.#starts[i + 1] = (this.#starts[i] as number) + length;
    this.values = new Float64Array(this.#rows.length);
  }

  /** The two must be neighbours, or the same. */
  placeOf(one: number, other: number): number {
    return this.#rows.indexOf(Math.max(one, other), this.#starts[Math.min(one, other)]);
  }

  /** Returns the logarithm of the determinant. */
  factor(): number {
    const [values, rows, starts] = [this.values, this.#rows, this.#starts];
    let logDeterminant = 0;
    for (let column = 0; column < this.#size; column++) {
      const end = starts[column + 1] as number;
      const pivot = values[starts[column] as number] as number;
      logDeterminant += Math.log(pivot);
      for (let a = (starts[column] as number) + 1; a < end; a++) {
        const multiplier = (values[a] as number) / pivot;
        let place = starts[rows[a] as number] as number;
        for (let b = a; b < end; b++) {
          while (rows[place] !== rows[b]) place++;
          (values[place] as number) -= multiplier * (values[b] as number);
        }
        values[a] = multiplier;
      }
    }
    return logDeterminant;
  }

  /** After `factor`. The solution replaces `x`. */
  solve(x: Float64Array): void {
    const [values, rows, starts] = [this.values, this.#rows, this.#starts];
    for (let column = 0; column < this.#size; column++) {
      for (let a = (starts[column] as number) + 1; a < (starts[column + 1] as number); a++)
        (x[rows[a] as number] as number) -= (values[a] as number) * (x[column] as number);
      (x[column] as number) /= values[starts[column] as number] as number;
    }
    for (let column = this.#size - 1; column >= 0; column--) {
      for (let a = (starts[column] as number) + 1; a < (starts[column + 1] as number); a++)
        (x[column] as number) -= (values[a] as number) * (x[rows[a] as number] as number);
    }
  }

  /** After `factor`: the entries of the inverse that have a place in the pattern, by Takahashi's recurrence. */
  inverse(): Float64Array {
    const [values, rows, starts] = [this.values, this.#rows, this.#starts];
    const inverse = new Float64Array(values.length);
    for (let column = this.#size - 1; column >= 0; column--) {
      const diagonal = starts[column] as number;
      const end = starts[column + 1] as number;
      inverse[diagonal] = 1 / (values[diagonal] as number);
      for (let a = diagonal + 1; a < end; a++) {
        let place = starts[rows[a] as number] as number;
        for (let b = a; b < end; b++) {
          while (rows[place] !== rows[b]) place++;
          (inverse[a] as number) -= (values[b] as number) * (inverse[place] as number);
          if (b > a) (inverse[b] as number) -= (values[a] as number) * (inverse[place] as number);
        }
        (inverse[diagonal] as number) -= (values[a] as number) * (inverse[a] as number);
      }
    }
    return inverse;
  }
}
