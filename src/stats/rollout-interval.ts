import { type Cluster, observations, pooledMean } from './cluster.js';
import { type Interval, NORMAL_CRITICAL } from './interval.js';

/** The runs of one range, with scores from 0 to 1. */
export interface Rollouts extends Cluster {
  /** The sum of the scores' squares. */
  squares: number;
}

const GREATEST_VARIANCE = 1 / 4;

export function hasRollouts(runs: number, ranges: number): boolean {
  return runs >= 2 * ranges;
}

/**
 * Covers the mean that endless rollouts of these same ranges would give, and says nothing of other ranges. Only the
 * spread within each range counts. Two scores of 0 and two of 1 are shared out among the ranges, as Agresti and Coull
 * add them to one proportion, so that ranges which always end alike still get some width.
 */
export function rolloutInterval(ranges: readonly Rollouts[]): Interval {
  const runs = observations(ranges);
  let [centre, variance] = [0, 0];
  for (const { total, squares, size } of ranges) {
    const weight = size / runs;
    const added = 2 * weight;
    const count = size + 2 * added;
    const mean = (total + added) / count;
    const spread = size > 1 ? (((squares + added) / count - mean ** 2) * count) / (count - 1) : GREATEST_VARIANCE;
    centre += weight * mean;
    variance += (weight ** 2 * spread) / count;
  }
  const halfWidth = NORMAL_CRITICAL * Math.sqrt(variance);
  const estimate = pooledMean(ranges);
  return {
    low: Math.max(0, Math.min(estimate, centre - halfWidth)),
    high: Math.min(1, Math.max(estimate, centre + halfWidth)),
  };
}
