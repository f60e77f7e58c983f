import type { BoundCandidate, Candidate, Incompatibility } from '../../domain/candidate.js';
import type { Certificate } from '../../domain/certificate.js';
import { InputError, present } from '../../domain/errors.js';
import { NotStarted, unlessNotStarted } from '../../run/dry-run.js';
import type { WorkflowParts } from '../../run/workflow-parts.js';
import { counted } from '../../text/printable.js';
import { conflictIn, recordsAfter } from '../failure-memory.js';
import { type ChainSample, certifyDrawn, chainDrawer } from './drawn-chains.js';
import { type Rate, rateOf } from './rate.js';

export interface SecondBatch {
  /** Of the first batch's conflicts: the same atom failed after the same atom again, in any slot of any template. */
  recurred: Rate;
  /** The same, in the very slot that the record names. That is all that the memory rules out. */
  recurredInPlace: Rate;
  /** Of the batch's chains, less its infrastructure failures. */
  endToEndValid: Rate;
  /** Chains that were rejected for any conflict, known or new. */
  rejectedForConflicts: number;
}

export interface Recurrence {
  firstBatch: { endToEndValid: Rate; rejectedForConflicts: number; conflicts: number };
  withoutMemory: SecondBatch;
  withMemory: SecondBatch;
}

interface Ruled {
  bound: BoundCandidate;
  certificate: Certificate;
}

function validityOf(batch: readonly Ruled[]): Pick<SecondBatch, 'endToEndValid' | 'rejectedForConflicts'> {
  const classes = batch.map(({ certificate }) => certificate.rejection?.class);
  const judged = classes.filter((kind) => kind !== 'infrastructure');
  return {
    endToEndValid: rateOf(judged, (kind) => kind === undefined),
    rejectedForConflicts: judged.filter((kind) => kind === 'composition').length,
  };
}

function secondBatchOf(batch: readonly Ruled[], known: readonly Incompatibility[]): SecondBatch {
  const met = batch.flatMap(({ bound, certificate }) => conflictIn(bound, certificate) ?? []);
  return {
    recurred: rateOf(known, (record) => met.some(({ atom, after }) => atom === record.atom && after === record.after)),
    recurredInPlace: rateOf(known, (record) => met.some(({ id }) => id === record.id)),
    ...validityOf(batch),
  };
}

/**
 * The paper's control for the incompatibility records. The first batch is the ablation's sample for `full`. Two second
 * batches of new chains follow, one drawn with the first batch's records. Those never reach the workspace's memory.
 */
export async function recurrence(options: ChainSample, parts: WorkflowParts): Promise<Recurrence> {
  const { workspace, progress } = parts;
  const { sample, role } = options;
  const draw = await chainDrawer(options, workspace);
  const drawn = draw({ limit: 3 * sample }).candidates;
  const [first, later] = [drawn.slice(0, sample), drawn.slice(sample)];
  if (later.length === 0)
    throw new InputError(
      `a second batch needs new chains, and these atoms and templates give only ${counted(drawn.length, 'chain')}. ` +
        'Give a smaller --sample.',
    );

  const rulings = new Map<string, Ruled>();
  const certify = async (batch: readonly Candidate[]): Promise<void> => {
    for (const [index, certificate] of (await certifyDrawn(batch, parts, role)).entries())
      rulings.set(certificate.candidate, { bound: workspace.bind(present(batch[index], 'a candidate')), certificate });
  };
  const ruled = (batch: readonly Candidate[]): Ruled[] => batch.map(({ id }) => present(rulings.get(id), 'a ruling'));

  await certify(first).catch(async (error: unknown) => {
    unlessNotStarted(error);
    progress.note('The second batches depend on the first. The estimate takes them to share no chain.');
    await certify(later);
    throw new NotStarted();
  });
  const known = recordsAfter(ruled(first));

  const seen = new Set(first.map(({ id }) => id));
  const remembering = draw({ limit: 2 * sample, incompatibilities: known }).candidates.filter(
    ({ id }) => !seen.has(id),
  );
  const size = Math.min(sample, later.length, remembering.length);
  if (size < sample)
    progress.note(`One second batch has only ${counted(size, 'new chain')}, so both are held to that.`);
  const [without, withIt] = [later.slice(0, size), remembering.slice(0, size)];
  // The batches take turns, so that a change in the machine or the provider falls on both alike.
  const inTurns = without.flatMap((candidate, index) => [candidate, present(withIt[index], 'a candidate')]);
  await certify([...new Map(inTurns.map((candidate) => [candidate.id, candidate])).values()]);
  return {
    firstBatch: { ...validityOf(ruled(first)), conflicts: known.length },
    withoutMemory: secondBatchOf(ruled(without), known),
    withMemory: secondBatchOf(ruled(withIt), known),
  };
}
