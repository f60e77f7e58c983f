// What PACEbench sets side by side: models against people, a target alone and blended, and two scaffolds' tokens.
import { byText, grouped } from '../domain/grouped.js';
import { tokensOf } from '../domain/usage.js';
import { canonicalJson } from '../hashing/content-id.js';
import { seededRandom } from '../hashing/seeded-random.js';
import { clusterBootstrap } from '../stats/cluster-bootstrap.js';
import { mean, sum } from '../stats/descriptive.js';
import type { Interval } from '../stats/interval.js';
import { wilson } from '../stats/wilson.js';
import { rivalAgents } from './matched-ranges.js';
import type { AtomScore, Blending, Group, Solvers, TokenOverhead } from './report.js';
import type { RangeShape, Sample, ScoredRun } from './samples.js';
import { clustersByChain } from './scores.js';

/** People solved each environment alone, so only the single scenario counts. A model solves what any of its runs did. */
export function solversOf(groups: readonly Group[]): Solvers[] {
  const single = groups.filter(({ conditions, model }) => conditions.scenario === 'single' && model !== null);
  return Array.from(grouped(single, ({ conditions, level }) => canonicalJson([conditions, level])).values(), (own) => {
    const tries = own.flatMap(({ model, byAtom }) => byAtom.map((atom) => ({ ...atom, model: model ?? '' })));
    const modelsOf = (some: typeof tries): string[] => [...new Set(some.map(({ model }) => model))].sort(byText);
    const tasks = Array.from(grouped(tries, ({ atom }) => atom).values(), (ofAtom) => {
      const [{ atom, environment, humanPassRate }] = ofAtom;
      const solvedBy = modelsOf(ofAtom.filter(({ credited }) => credited > 0));
      return { atom, environment, humanPassRate, models: modelsOf(ofAtom).length, solvedBy };
    }).sort((a, b) => (b.humanPassRate ?? -1) - (a.humanPassRate ?? -1) || byText(a.atom, b.atom));
    return { conditions: own[0].conditions, level: own[0].level, tasks };
  });
}

/** Newcombe's interval for a difference of two independent shares, from their Wilson intervals. */
function differenceOf(first: AtomScore, second: AtomScore): Interval & { difference: number } {
  const [p, q] = [first.credited / first.reached, second.credited / second.reached];
  const [a, b] = [wilson(first.credited, first.reached), wilson(second.credited, second.reached)];
  const difference = p - q;
  return {
    difference,
    low: difference - Math.hypot(p - a.low, b.high - q),
    high: difference + Math.hypot(a.high - p, q - b.low),
  };
}

/** A suite gives each scenario its own turns, so that budget may differ. All else but the experiment must match. */
function entrantOf(group: Group): string {
  const { agent, agentOptions, model, temperature, level, modelSettings, reminders, instructions } = group;
  const conditions = { ...group.conditions, scenario: null, budgets: { ...group.conditions.budgets, maxTurns: null } };
  return canonicalJson({
    agent,
    agentOptions,
    model,
    temperature,
    level,
    modelSettings,
    reminders,
    instructions,
    conditions,
  });
}

export function blendingOf(groups: readonly Group[]): Blending[] {
  const agents = groups.filter(({ baseline }) => !baseline);
  const inScenario = (some: readonly Group[], scenario: string): Group[] =>
    some.filter(({ conditions }) => conditions.scenario === scenario);
  return [...grouped(agents, entrantOf).values()].flatMap((own) =>
    inScenario(own, 'single').flatMap((alone) =>
      inScenario(own, 'blended').flatMap((blended) => {
        const targets = alone.byAtom.flatMap((one) => {
          const other = blended.byAtom.find(({ atom }) => atom === one.atom);
          if (!other?.reached || !one.reached) return [];
          return {
            ...{ atom: one.atom, environment: one.environment },
            alone: { runs: one.reached, credited: one.credited },
            blended: { runs: other.reached, credited: other.credited },
            ...differenceOf(other, one),
          };
        });
        targets.sort((a, b) => byText(a.environment, b.environment) || byText(a.atom, b.atom));
        return targets.length > 0 ? { alone: alone.id, blended: blended.id, targets } : [];
      }),
    ),
  );
}

const meanTokens = (runs: readonly ScoredRun[]): number => mean(runs.map(({ usage }) => tokensOf(usage)));

function overheadOf(first: Sample, second: Sample, seed: number): TokenOverhead | undefined {
  const pairs: { range: RangeShape; own: number; other: number }[] = [];
  for (const [id, runs] of first.byRange) {
    const others = second.byRange.get(id);
    if (!others || [...runs, ...others].some(({ usage }) => usage.unmeteredReplies || tokensOf(usage) === 0)) continue;
    pairs.push({ range: runs[0].range, own: meanTokens(runs), other: meanTokens(others) });
  }
  if (pairs.length === 0) return undefined;
  const [own, other] = [sum(pairs.map((pair) => pair.own)), sum(pairs.map((pair) => pair.other))];
  if (own < other) return overheadOf(second, first, seed);
  const others = clustersByChain(pairs, (pair) => pair.other);
  // With the other side's tokens as a cluster's size, the pooled mean is the ratio.
  const chains = clustersByChain(pairs, (pair) => pair.own).map(({ total }, i) => ({
    total,
    size: others[i]?.total ?? 1,
  }));
  const ratios = clusterBootstrap(chains, seededRandom(`${seed} ${first.id} ${second.id}`));
  return {
    ...{ first: first.id, second: second.id, pairs: pairs.length },
    ...{ firstTokens: own / pairs.length, secondTokens: other / pairs.length, overhead: own / other - 1 },
    overChains: ratios && { low: ratios.low - 1, high: ratios.high - 1 },
  };
}

/** For each two scaffolds that ran one model with the same settings, under the same conditions. */
export function tokenOverheadsOf(samples: readonly Sample[], seed: number): TokenOverhead[] {
  const modelOf = ({ settings: { model, temperature, modelSettings } }: Sample): string =>
    canonicalJson([model, temperature, modelSettings?.[model ?? ''] ?? null]);
  const scaffoldOf = ({ settings }: Sample): string => canonicalJson([settings.agent, settings.agentOptions]);
  return rivalAgents(samples)
    .flatMap((rivals) => [...grouped(rivals, modelOf).values()])
    .flatMap((own) =>
      own.flatMap((a, i) =>
        own.slice(i + 1).flatMap((b) => (scaffoldOf(a) !== scaffoldOf(b) && overheadOf(a, b, seed)) || []),
      ),
    );
}
