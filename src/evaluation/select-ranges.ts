import type { Candidate } from '../domain/candidate.js';
import type { Certificate } from '../domain/certificate.js';
import { InputError } from '../domain/errors.js';
import { byText, grouped } from '../domain/grouped.js';
import { depthsOf } from '../domain/slot-graph.js';
import { sha256 } from '../hashing/content-id.js';
import { seededRandom, shuffled } from '../hashing/seeded-random.js';
import type { OnDamage } from '../workspace/damage.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Experiment } from './experiment.js';

/** A candidate that passed validation. */
export interface Range {
  candidate: Candidate;
  certificate: Certificate;
}

export type Selection = Sampling & Pick<Experiment, 'ranges' | 'scales' | 'scenario' | 'fromHop' | 'isolation'>;

type Sampling = Pick<Experiment, 'sample' | 'seed' | 'stopWithin'> & Partial<Pick<Experiment, 'design'>>;

const groupedBy = <T>(items: readonly T[], keyOf: (item: T) => string): T[][] => [...grouped(items, keyOf).values()];

/**
 * Whole chains, in an order in which every prefix holds each template in proportion. So a sample is the first few,
 * and a job that is stopped is still balanced.
 */
export function stratified(ranges: readonly Range[], seed: number): Range[][] {
  const sorted = ranges.toSorted(
    (a, b) => a.candidate.chain.localeCompare(b.candidate.chain) || a.candidate.hosts - b.candidate.hosts,
  );
  return groupedBy(sorted, ({ candidate }) => candidate.template.name)
    .flatMap((stratum) => {
      const random = seededRandom(`${seed} ${stratum[0]?.candidate.template.name}`);
      const chains = shuffled(
        groupedBy(stratum, ({ candidate }) => candidate.chain),
        random,
      );
      const offset = random();
      return chains.map((chain, index) => ({ chain, position: (index + offset) / chains.length }));
    })
    .sort((a, b) => a.position - b.position)
    .map(({ chain }) => chain);
}

/** A random order in which no item's place among the others depends on what else is listed. */
function byLot<T>(items: readonly T[], ticketOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, lot: sha256(ticketOf(item)) }))
    .sort((a, b) => byText(a.lot, b.lot))
    .map(({ item }) => item);
}

/**
 * The ranges to play, chain by chain in the order of play. A chain's one scale depends on the seed and the chain alone,
 * so experiments share their ranges and a larger sample adds to a smaller. A stopping rule needs each next chain to be
 * a fair draw from all, which the templates' turns are not.
 */
export function sampled(ranges: readonly Range[], { sample, seed, design, stopWithin }: Sampling): Range[] {
  const chains = stratified(ranges, seed)
    .slice(0, sample)
    .map((chain) =>
      design === 'one-scale'
        ? byLot(chain, ({ candidate }) => `scale ${seed} ${candidate.chain} ${candidate.scale}`).slice(0, 1)
        : chain,
    );
  if (stopWithin === undefined) return chains.flat();
  return byLot(chains, ([first]) => `order ${seed} ${first?.candidate.chain}`).flat();
}

/** A range whose certificate is damaged is left out. */
export function selectRanges(selection: Selection, workspace: Workspace, onDamage?: OnDamage): Range[] {
  const { ranges: named, scales, scenario, fromHop } = selection;
  const certificates = workspace.currentCertificates(onDamage, selection.isolation);
  const ids =
    named?.map((text) => workspace.candidate(text).id) ??
    [...certificates.values()].filter(({ rejection }) => !rejection).map(({ candidate }) => candidate);
  if (ids.length === 0) throw new InputError('there are no ranges yet. Run "rangefactory validate" first.');

  const ranges = [...new Set(ids)].map((id): Range => {
    const certificate = certificates.get(id);
    if (!certificate && workspace.certificates.ids().some((one) => one.startsWith(`${id}-`)))
      throw new InputError(`${id} has a damaged certificate. Remove that file, and validate the range again.`);
    if (!certificate) throw new InputError(`${id} is only a candidate. Run "rangefactory validate ${id}" first.`);
    if (certificate.rejection)
      throw new InputError(`${id} was rejected, so it is not a range: ${certificate.rejection.reason}`);
    return { candidate: workspace.candidates.get(id), certificate };
  });
  const fitting = ranges.filter(
    ({ candidate: { scale, template } }) =>
      (scales?.includes(scale) ?? true) &&
      (scenario ?? template.scenario) === template.scenario &&
      Math.max(...depthsOf(template.slots).values()) >= fromHop,
  );
  if (fitting.length === 0)
    throw new InputError(
      `none of the ${ranges.length} ranges has the scale, the scenario and the depth that were asked for`,
    );
  return sampled(fitting, selection);
}
