import { counted } from '../figures.js';
import type { Group } from '../report.js';

const INTERVAL_SCOPES: Record<Group['curves']['interval'], string> = {
  overChains: 'over chains, and cover more chains from these atoms',
  overRollouts: 'over rollouts, and cover more runs of these same ranges, but no other range',
  hoeffding: "Hoeffding's bound, since there are few chains, and few runs of each range",
};

const nameOf = ({ label, level }: Group): string => `${label} at ${level}`;

/** What must be said wherever these groups' curves are shown. */
export function curveNotes(groups: readonly Group[]): string[] {
  const scopes = Object.entries(INTERVAL_SCOPES).flatMap(([method, scope]) => {
    const own = groups.filter(({ curves }) => curves.interval === method);
    if (own.length === 0) return [];
    return `Intervals${own.length < groups.length ? ` of ${own.map(nameOf).join(', ')}` : ''} are ${scope}.`;
  });
  return [
    'A point is the mean progress, had each run been stopped at that amount. Its 95% interval holds for that point alone.',
    ...scopes,
    ...(groups.some(({ stop }) => stop)
      ? ['They take the number of runs as fixed, so they are only approximate under a stopping rule.']
      : []),
    ...groups
      .filter(({ curves }) => curves.unplacedRuns > 0)
      .map(
        (group) =>
          `In ${counted(group.curves.unplacedRuns, 'run')} of ${nameOf(group)}, what had been spent at a credit is not on record, so it counts at the run's end.`,
      ),
    ...groups
      .filter(({ usage }) => usage.unmeteredReplies > 0)
      .map((group) => `The token curve of ${nameOf(group)} rises too early, since some replies were unmetered.`),
  ];
}
