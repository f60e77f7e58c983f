import type { ReactNode } from 'react';
import type { Report } from '../../src/report/report.js';
import { outcomeSection, outsideSection, refusalSection, slipSection } from '../../src/report/score-sections.js';
import { spendingSection } from '../../src/report/spending-section.js';
import type { Cohort } from './cohort.js';
import { TableCards } from './section-table.js';

/** What a reader must know beside a score: why runs stopped, who refused, slips, attempts to leave, and the bill. */
export function RunEndings({ report, cohort }: { report: Report; cohort: Cohort }): ReactNode {
  const agents = cohort.groups.filter(({ baseline }) => !baseline);
  const slipped = agents.filter(({ conduct }) => conduct.some(({ slips }) => Object.values(slips).some(Boolean)));
  const sections = [
    outcomeSection(agents),
    refusalSection(agents),
    slipSection(slipped),
    outsideSection(cohort.groups),
  ];
  return (
    <>
      <TableCards sections={sections} hint={cohort.level} />
      <TableCards sections={[spendingSection(report.spending)]} hint="Whole experiments, whatever the filters" />
    </>
  );
}
