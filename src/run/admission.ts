import type { Hold, Limits } from '../domain/spending.js';
import type { GroupCosts, SpendingTally } from '../workspace/spending-tally.js';

/** Sums of prices are not exact, and six runs of $0.10 must fit under $0.60. */
const ROUNDING_USD = 1e-9;

/** The most that a job can cost. */
function ceilingUsd({ maxRequests, maxRequestUsd, maxUsd = Infinity }: Limits, { requestUsd = 0 }: GroupCosts): number {
  const eachUsd = Math.max(maxRequestUsd, requestUsd);
  return Math.min(maxUsd + eachUsd, maxRequests * eachUsd);
}

/** What a job has yet to spend, if it costs `expectedUsd` in all. */
const restUsd = ({ job, fromUsd }: Hold, expectedUsd: number, tally: SpendingTally): number =>
  Math.max(0, fromUsd + expectedUsd - (tally.byJob.get(job)?.usd ?? 0));

/**
 * What jobs are still expected to spend. Each is taken to cost as much as the dearest of its group so far. That is
 * trusted for only as many at a time as have been done, since cheap jobs end first. The others count at their ceiling.
 */
function owedUsd(holds: readonly Hold[], tally: SpendingTally): number {
  const seen = new Map<string, number>();
  let sum = 0;
  for (const hold of holds) {
    const costs = tally.costsOf(hold.group);
    const before = seen.get(hold.group) ?? 0;
    seen.set(hold.group, before + 1);
    const expectedUsd = Math.max(costs.dearestUsd, before < costs.whole.jobs ? 0 : ceilingUsd(hold.limits, costs));
    sum += restUsd(hold, expectedUsd, tally);
  }
  return sum;
}

interface CapState {
  /** What is unspent of the cap. */
  leftUsd: number;
  holds: readonly Hold[];
  /** Its model is down. It keeps only the room that it is expected to need, since an outage may last the night. */
  isParked(hold: Hold): boolean;
  tally: SpendingTally;
}

/** Whether a job may start, so that it and those under way can be expected to finish. */
export function admission(wanted: Hold, { leftUsd, holds, isParked, tally }: CapState): 'start' | 'wait' | 'never' {
  // Another command has it, and this one will only wait for the result.
  if (holds.some(({ job }) => job === wanted.job)) return 'start';
  const dearestUsd = ({ group }: Hold): number => tally.costsOf(group).dearestUsd;
  const active = holds.filter((hold) => !isParked(hold));
  // A server may count more tokens than the stated window, so a reply is awaited before a ceiling is believed.
  const isUnbounded = ({ group, limits }: Hold): boolean =>
    limits.maxUsd === undefined && tally.costsOf(group).requestUsd === undefined;
  if (active.some(isUnbounded)) return 'wait';
  const parkedUsd = holds.filter(isParked).reduce((sum, hold) => sum + restUsd(hold, dearestUsd(hold), tally), 0);
  const neededUsd = active.length === 0 ? dearestUsd(wanted) : owedUsd([...active, wanted], tally);
  if (leftUsd > parkedUsd && parkedUsd + neededUsd <= leftUsd + ROUNDING_USD) return 'start';
  return holds.length === 0 ? 'never' : 'wait';
}
