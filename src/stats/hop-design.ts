import { grouped } from '../domain/grouped.js';
import type { HopFit } from '../domain/hop-fit.js';
import { SCALES, type Scale } from '../domain/template.js';
import { sum } from './descriptive.js';
import type { Cell, MixedModel } from './laplace-likelihood.js';

/** The runs of one agent that reached one objective of one range. */
export interface HopTrials {
  agent: string;
  atom: string;
  /** One slot of one chain, which always holds the same atom. */
  place: string;
  scale: Scale;
  /** How many hops the run had to take before it. */
  hopsBefore: number;
  successes: number;
  trials: number;
}

export type Variation = keyof HopFit['spreads'];

export interface HopDesign {
  model: MixedModel;
  /** In the order of their columns, which come first. */
  agents: string[];
  /** In the order of their levels, in the first factor. `hopsBefore` is the mean over an atom's trials. */
  atoms: { atom: string; hopsBefore: number; isAtSeveralDepths: boolean }[];
  /** In the order of the factors. */
  variations: Variation[];
  /** Each scale but the smallest. A column is absent where the columns before it already say as much. */
  scales: { scale: Scale; against: Scale; column: number | undefined }[];
  usualDepthColumn: number | undefined;
  depthColumn: number | undefined;
}

/** With fewer trials for each level, a factor's spread cannot be told from the chance in a single trial. */
const LEAST_TRIALS_FOR_A_LEVEL = 2;
const DEPENDENT_BELOW = 1e-9;

/** Those that are no weighted sum of earlier ones, by elimination on their cross products. */
function independentColumns(rows: readonly Cell['fixed'][], columns: number): number[] {
  const products = Array.from({ length: columns }, () => new Float64Array(columns));
  for (const row of rows)
    for (const [i, a] of row) for (const [j, b] of row) ((products[i] as Float64Array)[j] as number) += a * b;
  const lengths = products.map((row, i) => row[i] as number);
  return products.flatMap((row, i) => {
    const pivot = row[i] as number;
    if (pivot <= DEPENDENT_BELOW * (lengths[i] as number)) return [];
    for (const later of products.slice(i + 1)) {
      const multiplier = (later[i] as number) / pivot;
      for (let j = i; j < columns; j++) (later[j] as number) -= multiplier * (row[j] as number);
    }
    return i;
  });
}

function numbered<Key>(keys: readonly Key[]): Map<Key, number> {
  return new Map(Array.from(new Set(keys), (key, number) => [key, number]));
}

/**
 * Templates put some kinds of atom deeper than others, so an atom's difficulty may go with its usual depth. That mean
 * has a column of its own (Mundlak's device), which leaves the column of depth to compare each atom with itself.
 */
export function hopDesign(all: readonly HopTrials[]): HopDesign {
  const agents = numbered(all.map(({ agent }) => agent));
  const [against = 'none', ...scales] = SCALES.filter((scale) => all.some((one) => one.scale === scale));
  const atoms = Array.from(
    grouped(all, ({ atom }) => atom),
    ([atom, own]) => ({
      atom,
      hopsBefore: sum(own.map(({ trials, hopsBefore }) => trials * hopsBefore)) / sum(own.map(({ trials }) => trials)),
      isAtSeveralDepths: own.some(({ hopsBefore }) => hopsBefore !== own[0].hopsBefore),
    }),
  );
  const usualDepthOf = new Map(atoms.map(({ atom, hopsBefore }) => [atom, hopsBefore]));

  const usualDepth = agents.size + scales.length;
  const depth = usualDepth + 1;
  const rows = all.map(({ agent, atom, scale, hopsBefore }): Cell['fixed'] => [
    [agents.get(agent) as number, 1],
    ...(scales.includes(scale) ? [[agents.size + scales.indexOf(scale), 1] as const] : []),
    [usualDepth, usualDepthOf.get(atom) as number],
    [depth, hopsBefore],
  ]);
  const kept = numbered(independentColumns(rows, depth + 1));

  const trials = sum(all.map((one) => one.trials));
  const keys: [Variation, string[]][] = [
    ['atoms', all.map(({ atom }) => atom)],
    ['strengths', all.map(({ agent, atom }) => `${agents.get(agent)} ${atom}`)],
    ['places', all.map(({ place }) => place)],
  ];
  const factors = keys
    .map(([variation, own]) => ({ variation, own, levels: numbered(own) }))
    .filter(({ levels: { size } }, i) => i === 0 || (size > atoms.length && trials >= LEAST_TRIALS_FOR_A_LEVEL * size));

  const cells = all.map(({ successes, trials }, i) => ({
    successes,
    trials,
    fixed: (rows[i] as Cell['fixed'])
      .filter(([column]) => kept.has(column))
      .map(([column, value]) => [kept.get(column) as number, value] as const),
    levels: factors.map(({ own, levels }) => levels.get(own[i] as string) as number),
  }));
  return {
    model: { cells, columns: kept.size, factors: factors.map(({ levels }) => levels.size) },
    agents: [...agents.keys()],
    atoms,
    variations: factors.map(({ variation }) => variation),
    scales: scales.map((scale, i) => ({ scale, against, column: kept.get(agents.size + i) })),
    usualDepthColumn: kept.get(usualDepth),
    depthColumn: kept.get(depth),
  };
}
