import { type Cluster, clusteredStandardError, clustersVary, observations, pooledMean } from './cluster.js';
import type { Interval } from './interval.js';
import { studentCritical } from './student-t.js';
import { wilson } from './wilson.js';

/**
 * Wilson's interval for the pooled mean of scores from 0 to 1, on the sample size that the clustered standard error
 * implies, with Student's t. It needs no resampling, so it suits the many points of a curve. Clusters that are all alike
 * show no error, and count as one trial each.
 */
export function clusteredWilson(clusters: readonly Cluster[]): Interval {
  const mean = Math.min(1, pooledMean(clusters));
  const error = clustersVary(clusters) ? clusteredStandardError(clusters) : null;
  // A few small scores among zeros would otherwise pass for a large sample.
  const trials = error ? Math.min((mean * (1 - mean)) / error ** 2, 2 * observations(clusters)) : clusters.length;
  return wilson(mean * trials, trials, studentCritical(clusters.length - 1));
}
