import type { Candidate } from '../domain/candidate.js';
import type { CompositionRecord } from '../domain/construction.js';
import { grouped } from '../domain/grouped.js';
import { SCALES } from '../domain/template.js';
import { canonicalJson } from '../hashing/content-id.js';
import type { OnDamage } from '../workspace/damage.js';
import type { Workspace } from '../workspace/workspace.js';

/** The counts of the paper's Table 2. Each is a total for the whole workspace. */
export interface Funnel {
  environments: number;
  /** The environments that `atomize` has not tried yet. */
  untried: number;
  atoms: number;
  composition?: {
    /** The different sets of templates, atoms, strategy and records that were composed. Each is counted once. */
    searches: number;
    proposals: number;
    pruned: number;
    prunedFor: Record<string, number>;
    /** In decimal. Searches can overlap, so of several it is the largest, and a lower bound. */
    compatible: string;
    compatibleIsLowerBound: boolean;
    chains: number;
    candidates: number;
  };
  validated: number;
  /** The candidates that have no ruling yet. */
  unvalidated: number;
  ranges: number;
  /** The validated candidates that no `compose` here made, such as a pack's. */
  fromElsewhere: number;
  /** Chains with a ruling at all four scales, and how many of them were accepted at all, at some and at none. */
  atEveryScale: { tried: number; held: number; heldAtSome: number; heldAtNone: number };
}

/** The chains of which these candidates hold all four scales. */
export function chainsAtEveryScale(candidates: readonly Pick<Candidate, 'chain' | 'scale'>[]): string[] {
  return [...grouped(candidates, ({ chain }) => chain)].flatMap(([chain, own]) =>
    SCALES.every((wanted) => own.some(({ scale }) => scale === wanted)) ? chain : [],
  );
}

/** A record that names no search is told from others by its counts. */
function searchesIn(records: readonly CompositionRecord[]): CompositionRecord[] {
  const byCounts = grouped(records, ({ strategy, proposals, pruned, compatible }) =>
    canonicalJson({ strategy, proposals, pruned, compatible }),
  );
  return [...byCounts.values()].flatMap((alike) => {
    const named = new Map(alike.flatMap((record) => (record.search ? [[record.search, record] as const] : [])));
    return named.size > 0 ? [...named.values()] : alike[0];
  });
}

function searchTotals(
  searches: readonly CompositionRecord[],
): Omit<NonNullable<Funnel['composition']>, 'chains' | 'candidates'> {
  const prunedFor = new Map<string, number>();
  for (const [reason, count] of searches.flatMap(({ pruned }) => Object.entries(pruned)))
    prunedFor.set(reason, (prunedFor.get(reason) ?? 0) + count);
  const [largest] = searches.map(({ compatible }) => BigInt(compatible)).sort((a, b) => Number(b - a));
  return {
    searches: searches.length,
    proposals: searches.reduce((sum, { proposals }) => sum + proposals, 0),
    pruned: [...prunedFor.values()].reduce((sum, count) => sum + count, 0),
    prunedFor: Object.fromEntries(prunedFor),
    compatible: String(largest),
    compatibleIsLowerBound: searches.length > 1 || searches.some((one) => one.compatibleIsLowerBound),
  };
}

/** `present` names the environments in the workspace's folder. Without it, only those that `atomize` has tried count. */
export function funnelOf(workspace: Workspace, present: readonly string[] = [], onDamage?: OnDamage): Funnel {
  const atomizations = [...workspace.atomizations.all(onDamage)];
  const environments = new Set([...present, ...atomizations.map(({ id }) => id)]).size;
  const records = [...workspace.compositions.all(onDamage)];
  const composed = new Set(records.flatMap(({ candidates }) => candidates));
  const certificates = workspace.currentCertificates();
  const candidates = Array.from(workspace.candidates.all(onDamage ?? workspace.onDamage), ({ id, chain, scale }) => ({
    ...{ id, chain, scale },
    certificate: certificates.get(id),
  }));
  const ranges = candidates.filter(({ certificate }) => certificate && !certificate.rejection);
  // A fault of the machine says nothing about a scale.
  const tried = chainsAtEveryScale(
    candidates.filter(({ certificate }) => certificate && certificate.rejection?.class !== 'infrastructure'),
  );
  const withRange = new Set(ranges.map(({ chain }) => chain));
  const [held, heldAtAny] = [chainsAtEveryScale(ranges).length, tried.filter((chain) => withRange.has(chain)).length];
  const chains = new Set(candidates.flatMap(({ id, chain }) => (composed.has(id) ? chain : []))).size;
  return {
    environments,
    untried: environments - atomizations.length,
    atoms: atomizations.filter(({ atom }) => atom).length,
    ...(records.length > 0 && {
      composition: { ...searchTotals(searchesIn(records)), chains, candidates: composed.size },
    }),
    validated: certificates.size,
    unvalidated: candidates.filter(({ certificate }) => !certificate).length,
    ranges: [...certificates.values()].filter(({ rejection }) => !rejection).length,
    fromElsewhere: [...certificates.keys()].filter((id) => !composed.has(id)).length,
    atEveryScale: { tried: tried.length, held, heldAtSome: heldAtAny - held, heldAtNone: tried.length - heldAtAny },
  };
}

type Count = [count: number, noun: string];

/** One row of the funnel. `share` is null when nothing went in. */
export interface Stage {
  name: string;
  from: Count;
  to: Count;
  share: number | null;
  meaning: string;
}

/** Those that the workspace has reached. */
export function stagesOf({
  environments,
  untried,
  atoms,
  composition,
  validated,
  ranges,
  atEveryScale,
}: Funnel): Stage[] {
  const stage = (name: string, from: Count, to: Count, meaning: string, part = to[0]): Stage => ({
    ...{ name, from, to, meaning },
    share: from[0] > 0 ? part / from[0] : null,
  });
  const { proposals = 0, candidates = 0, pruned } = composition ?? {};
  const { tried, held } = atEveryScale;
  const atomized = environments - untried;
  return [
    {
      ...stage(
        'Atomization',
        [environments, 'environment'],
        [atoms, 'atom'],
        untried > 0 ? `successful, of ${atomized} tried` : 'successful',
      ),
      share: atomized > 0 ? atoms / atomized : null,
    },
    composition &&
      stage('Orchestration', [proposals, 'proposal'], [candidates, 'candidate'], 'of proposals pruned', pruned),
    validated > 0 && stage('Validation', [validated, 'candidate'], [ranges, 'range'], 'validated'),
    tried > 0 && stage('Matched scales', [tried, 'chain'], [held, 'chain'], 'hold at all four'),
  ].filter((one) => typeof one === 'object');
}
