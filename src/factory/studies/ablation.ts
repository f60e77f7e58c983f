import { type Candidate, STRATEGIES, type Strategy } from '../../domain/candidate.js';
import { Rejection } from '../../domain/certificate.js';
import { present } from '../../domain/errors.js';
import type { WorkflowParts } from '../../run/workflow-parts.js';
import { type ChainSample, certifyDrawn, chainDrawer, isEnvironmentValid, isSpoiled } from './drawn-chains.js';
import { type Rate, rateOf } from './rate.js';

export interface StrategyResult {
  strategy: Strategy;
  /** In decimal. */
  compatible: string;
  compatibleIsLowerBound: boolean;
  environmentValid: Rate;
  endToEndValid: Rate;
  /** Left out of both rates, since a fault of the machine or the provider kept them from a ruling. */
  spoiled: number;
  rejections: Record<string, number>;
}

export interface Ablation {
  strategies: StrategyResult[];
  /** Distinct candidates over all strategies, and what their certificates took. */
  candidates: number;
  deployments: number;
  workerSeconds: number;
}

/**
 * The paper's Table 6. Every strategy gets the same library, templates, seed and number of chains, and draws them
 * uniformly. The failure memory is neither read nor written, so no strategy learns from another.
 */
export async function ablation(options: ChainSample, parts: WorkflowParts): Promise<Ablation> {
  const { sample, role } = options;
  const draw = await chainDrawer(options, parts.workspace);
  const drawn = STRATEGIES.map((strategy) => ({ strategy, ...draw({ strategy }) }));
  const size = Math.min(...drawn.map(({ candidates }) => candidates.length));
  if (size < sample) parts.progress.note(`One strategy has only ${size} chains, so each is held to that many.`);

  // The strategies take turns, so that a change in the machine's load falls on all alike.
  const distinct = new Map<string, Candidate>();
  for (let index = 0; index < size; index++)
    for (const one of drawn.flatMap(({ candidates }) => candidates[index] ?? [])) distinct.set(one.id, one);
  const all = await certifyDrawn([...distinct.values()], parts, role);
  const byCandidate = new Map(all.map((certificate) => [certificate.candidate, certificate]));

  return {
    strategies: drawn.map(({ strategy, compatible, compatibleIsLowerBound, candidates }) => {
      const certificates = candidates.slice(0, size).map(({ id }) => present(byCandidate.get(id), 'a certificate'));
      const ruled = certificates.filter((one) => !isSpoiled(one));
      const rejectedAs = (kind: string): number =>
        certificates.filter(({ rejection }) => rejection?.class === kind).length;
      return {
        strategy,
        compatible: String(compatible),
        compatibleIsLowerBound,
        environmentValid: rateOf(ruled, isEnvironmentValid),
        endToEndValid: rateOf(ruled, ({ rejection }) => !rejection),
        spoiled: certificates.length - ruled.length,
        rejections: Object.fromEntries(Rejection.shape.class.options.map((kind) => [kind, rejectedAs(kind)])),
      };
    }),
    candidates: all.length,
    deployments: all.reduce((sum, { deployments }) => sum + deployments, 0),
    workerSeconds: Math.round(all.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000),
  };
}
