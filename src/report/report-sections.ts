import { grouped, type NonEmpty } from '../domain/grouped.js';
import { canonicalJson } from '../hashing/content-id.js';
import { comparisonSection, type GroupById, leaderboardSection, levelSection } from './comparison-sections.js';
import { blendingSection, overheadSection, solverSection } from './contrast-sections.js';
import { curveSections } from './curves/curve-sections.js';
import type { Group, Report } from './report.js';
import {
  activitySection,
  atomSection,
  baselineSection,
  depthSection,
  humanSection,
  intervalSection,
  outcomeSection,
  outsideSection,
  refusalSection,
  rolloutIntervalSection,
  rolloutSection,
  scaleSection,
  slipSection,
  usageSection,
} from './score-sections.js';
import { conditionsText, type Detail, type Section, taskText } from './section.js';
import { spendingSection } from './spending-section.js';
import { stopSection } from './stop-section.js';
import { suiteSections } from './suite/suite-sections.js';

/** The leaderboards, the baselines, then the details. No table mixes agents that ran under different conditions. */
export function reportSections(report: Report, detail: Detail): Section[] {
  const groups = new Map(report.groups.map((group) => [group.id, group]));
  const groupById: GroupById = (id) => {
    const group = groups.get(id);
    if (group === undefined) throw new Error(`The report names ${id}, which is not one of its groups`);
    return group;
  };
  const baselines = grouped(
    report.groups.filter(({ baseline }) => baseline),
    ({ conditions }) => taskText(conditions, report.groups),
  );
  const ranked = report.leaderboards.flatMap(({ entries }) => entries.map(({ group }) => groupById(group)));
  const cohorts = [...grouped(ranked, ({ conditions }) => canonicalJson(conditions)).values()];
  return [
    ...report.leaderboards.map((board) => ({
      ...leaderboardSection(board, groupById),
      subtitle: conditionsText(board.conditions, report.groups),
    })),
    ...Array.from(baselines, ([subtitle, members]) =>
      [baselineSection, stopSection, humanSection, activitySection, outsideSection].map((sectionOf) => ({
        ...sectionOf(members),
        subtitle,
      })),
    ).flat(),
    ...cohorts.flatMap((cohort) => {
      const subtitle = cohorts.length > 1 ? conditionsText(cohort[0].conditions, report.groups) : undefined;
      return cohortSections(report, cohort, groupById, detail).map((section) => ({ ...section, subtitle }));
    }),
    spendingSection(report.spending),
    ...report.suites.flatMap(suiteSections),
  ].filter(({ table }) => table.rows.length > 0);
}

function cohortSections(report: Report, cohort: NonEmpty<Group>, groupById: GroupById, detail: Detail): Section[] {
  const position = (id: string): number => cohort.findIndex((group) => group.id === id);
  const comparisons = report.comparisons
    .filter(({ first }) => position(first) >= 0)
    .sort((a, b) => position(a.first) - position(b.first) || position(a.second) - position(b.second));
  const byLevel = report.byLevel.filter(({ entries }) => entries.some(({ group }) => position(group) >= 0));
  return [
    depthSection(cohort),
    outcomeSection(cohort),
    refusalSection(cohort),
    outsideSection(cohort),
    slipSection(cohort),
    stopSection(cohort),
    intervalSection(cohort),
    rolloutIntervalSection(cohort),
    ...curveSections(cohort, detail),
    comparisonSection('agents', comparisons, groupById, detail),
    levelSection(byLevel, groupById),
    comparisonSection('levels', comparisons, groupById, detail),
    scaleSection(cohort),
    comparisonSection('scales', comparisons, groupById, detail),
    rolloutSection(cohort, detail),
    atomSection(cohort, detail),
    humanSection(cohort),
    ...report.solvers
      .filter(({ conditions }) => canonicalJson(conditions) === canonicalJson(cohort[0].conditions))
      .map(solverSection),
    blendingSection(
      report.blending.filter(({ blended }) => position(blended) >= 0),
      groupById,
    ),
    activitySection(cohort),
    usageSection(cohort),
    overheadSection(
      report.tokenOverheads.filter(({ first }) => position(first) >= 0),
      groupById,
    ),
  ];
}
