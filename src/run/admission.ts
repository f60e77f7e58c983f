import type { Hold, Limits } from '../domain/spending.js';
import type { GroupCosts, SpendingTally } from '../workspace/spending-tally.js';

/** Sums of prices are not exact, and six runs of $0.10 must fit under $0.60. */
const ROUNDING_USD = 1e-9;

/** The most that a job can cost. A server may count more tokens than the stated window, so a reply is awaited first. */
function ceilingUsd({ maxRequests, maxRequestUsd, maxUsd = Infinity }: Limits, { requestUsd }: GroupCosts): number {
  const eachUsd = Math.max(maxRequestUsd, requestUsd ?? 0);
  return Math.min(maxUsd + eachUsd, requestUsd === undefined ? Infinity : maxRequests * eachUsd);
}

/**
 * What jobs are still expected to spend. Each is taken to cost as much as the dearest of its group so far. That is
 * trusted for only as many at a time as have been done, since cheap jobs end first. The others count at their ceiling.
 */
function owedUsd(holds: readonly Hold[], tally: SpendingTally): number {
  const seen = new Map<string, number>();
  let sum = 0;
  for (const { job, group, fromUsd, limits } of holds) {
    const costs = tally.costsOf(group);
    const before = seen.get(group) ?? 0;
    seen.set(group, before + 1);
    const expectedUsd = Math.max(costs.dearestUsd, before < costs.whole.jobs ? 0 : ceilingUsd(limits, costs));
    sum += Math.max(0, fromUsd + expectedUsd - (tally.byJob.get(job)?.usd ?? 0));
  }
  return sum;
}

/** Whether a job may start with `leftUsd` of the cap unspent, so that it and those under way can be expected to finish. */
export function admission(
  wanted: Hold,
  { leftUsd, holds, tally }: { leftUsd: number; holds: readonly Hold[]; tally: SpendingTally },
): 'start' | 'wait' | 'never' {
  // Another command has it, and this one will only wait for the result.
  if (holds.some(({ job }) => job === wanted.job)) return 'start';
  const fits = (usd: number): boolean => leftUsd > 0 && usd <= leftUsd + ROUNDING_USD;
  if (holds.length === 0) return fits(tally.costsOf(wanted.group).dearestUsd) ? 'start' : 'never';
  return fits(owedUsd([...holds, wanted], tally)) ? 'start' : 'wait';
}
