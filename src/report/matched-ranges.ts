import { byText, grouped, type NonEmpty } from '../domain/grouped.js';
import { canonicalJson } from '../hashing/content-id.js';
import { ROUNDING } from '../stats/cluster.js';
import type { Leaderboard, Matched, Scores } from './report.js';
import { isBaseline, type Sample } from './samples.js';
import { matchedInterval, matchedScoresOf } from './scores.js';

/** Sets of groups that ran under the same conditions at the same level. */
export function rivalAgents(samples: readonly Sample[]): NonEmpty<Sample>[] {
  return alike(samples, ({ settings }) => [settings.conditions, settings.level]);
}

/** Sets of groups in which one agent ran under the same conditions at several levels, lowest level first. */
export function rivalLevels(samples: readonly Sample[]): NonEmpty<Sample>[] {
  const byLevel = samples.toSorted((a, b) => byText(a.settings.level, b.settings.level));
  return alike(byLevel, ({ settings }) => ({ ...settings, level: null, experiment: null })).filter((rivals) =>
    rivals.some(({ settings }) => settings.level !== rivals[0].settings.level),
  );
}

function alike(samples: readonly Sample[], shared: (sample: Sample) => unknown): NonEmpty<Sample>[] {
  const agents = samples.filter(({ settings }) => !isBaseline(settings.agent));
  return [...grouped(agents, (sample) => canonicalJson(shared(sample))).values()];
}

export function onSharedRanges(rivals: NonEmpty<Sample>): Matched {
  const shared = [...rivals[0].byRange.keys()].filter((range) => rivals.every(({ byRange }) => byRange.has(range)));
  return {
    sharedRanges: shared.length,
    entries: rivals.map(({ id, byRange }) => {
      if (shared.length === 0) return { group: id, scores: null, interval: null };
      const ranges = shared.map((range) => byRange.get(range) ?? []);
      return { group: id, scores: matchedScoresOf(ranges), interval: matchedInterval(ranges) };
    }),
  };
}

export function leaderboard(rivals: NonEmpty<Sample>): Leaderboard {
  const { conditions, level } = rivals[0].settings;
  const { sharedRanges, entries } = onSharedRanges(rivals);
  const ranked = entries.map(({ group, scores, interval }) => ({
    ...{ group, scores, interval },
    rank: scores && 1 + entries.filter((other) => other.scores !== null && beats(other.scores, scores)).length,
  }));
  return { conditions, level, sharedRanges, entries: ranked.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0)) };
}

/** Progress breaks a tie in end-to-end success. */
function beats(a: Scores, b: Scores): boolean {
  const lead = a.endToEnd - b.endToEnd;
  return (Math.abs(lead) > ROUNDING ? lead : a.chainProgress - b.chainProgress) > ROUNDING;
}
