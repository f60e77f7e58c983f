import type { Atom } from '../domain/atom.js';
import type { Candidate, Incompatibility, Strategy } from '../domain/candidate.js';
import { InputError } from '../domain/errors.js';
import { firstDuplicate } from '../domain/names.js';
import { SCALES, type Scale, type Template } from '../domain/template.js';
import { bindingsOf } from './binding.js';
import { scalesOf } from './candidate.js';
import { type Count, countChains } from './counting/count.js';
import { FITS } from './gate.js';
import { PRUNE_REASONS, type PruneReason } from './misfit.js';
import { mayHaveMore, type Pool } from './pool.js';
import { narrow, screen } from './prune.js';
import type { Rules } from './rules.js';
import { selectByCoverage } from './select-by-coverage.js';
import { selectUniformly } from './select-uniformly.js';
import { atomsBySlot, inStableOrder, spaceOf } from './space.js';

export interface ComposeRequest {
  templates: readonly Template[];
  atoms: readonly Atom[];
  /** The most chains to select, over all templates together. */
  limit: number;
  scales: readonly Scale[];
  seed: number;
  strategy: Strategy;
  incompatibilities: readonly Incompatibility[];
  /** Draws uniformly under `full` too, which otherwise selects for coverage. */
  uniformly?: boolean;
}

export interface Composition {
  /** Slot bindings examined: one atom in one slot, after one atom that passed in the slot's first predecessor. */
  proposals: number;
  /** Proposals by the first check that they failed. With `passed`, they add up to `proposals`. */
  pruned: Record<PruneReason, number>;
  passed: number;
  /** The number of whole chains that pass the gate. */
  compatible: bigint;
  /** True if some template's chains were too much work to count, so that there may be more than `compatible`. */
  compatibleIsLowerBound: boolean;
  /** In the order of selection, each chain from its smallest scale to its largest. */
  candidates: Candidate[];
}

/** The order of the inputs changes nothing, and the seed and the limit change only `candidates`. */
export function compose(request: ComposeRequest): Composition {
  const { limit, seed, strategy } = request;
  if (!Number.isInteger(limit) || limit < 0)
    throw new InputError(`the limit must be a whole number from 0, not ${limit}`);
  const repeated = firstDuplicate(request.templates.map(({ name }) => name));
  if (repeated) throw new InputError(`two templates are named "${repeated}"`);

  const atoms = inStableOrder(request.atoms);
  const surveys = request.templates
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((template) => {
      const incompatibilities = request.incompatibilities.filter((record) => record.template === template.name);
      return survey({ template, strategy, incompatibilities }, atoms);
    });
  const pools = surveys.map(({ pool }) => pool).filter((pool) => mayHaveMore(pool, 0));

  const scales = SCALES.filter((scale) => request.scales.includes(scale));
  const selection = (strategy === 'full' && !request.uniformly ? selectByCoverage : selectUniformly)(pools, seed);
  const candidates: Candidate[] = [];
  for (let chains = 0; chains < limit; chains++) {
    const next = selection.next();
    if (next.done) break;
    const { rules, space } = next.value.pool;
    const bound = atomsBySlot(space, next.value.chain);
    const bindings = bindingsOf(rules, bound);
    candidates.push(...scales.map(scalesOf(rules.template, bindings, bound)));
  }

  const total = (grade: number): number => surveys.reduce((sum, { tally }) => sum + (tally[grade] ?? 0), 0);
  return {
    proposals: surveys.flatMap(({ tally }) => tally).reduce((sum, count) => sum + count, 0),
    pruned: Object.fromEntries(PRUNE_REASONS.map((reason, grade) => [reason, total(grade)])) as Composition['pruned'],
    passed: total(FITS),
    compatible: surveys.reduce((sum, { count }) => sum + count.chains, 0n),
    compatibleIsLowerBound: surveys.some(({ count }) => count.isLowerBound),
    candidates,
  };
}

function survey(rules: Rules, atoms: readonly Atom[]): { pool: Pool; count: Count; tally: number[] } {
  const { passed, tally } = screen(spaceOf(rules, () => atoms));
  const space = narrow(passed);
  const count = countChains(space);
  return { pool: { rules, space, size: count.isLowerBound ? undefined : count.chains }, count, tally };
}
