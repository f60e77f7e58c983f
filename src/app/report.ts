import { z } from 'zod';
import { experimentsNamed } from '../report/experiment-names.js';
import { REPORT_FORMATS, type ReportFormat, renderReport } from '../report/render-report.js';
import type { Report } from '../report/report.js';
import { type ExperimentSuite, storedSuiteScores } from '../report/suite/stored-scores.js';
import { suiteSection } from '../report/suite/suite-text.js';
import { workspaceReport } from '../report/workspace-report.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import { Experiments } from './requests.js';
import type { Session } from './session.js';

const ReportRequest = z.strictObject({ experiment: Experiments, seed: z.int().min(0).optional() });
const Rendering = z.strictObject({ format: z.enum(REPORT_FORMATS) });

export interface WorkspaceReport {
  data: Report & { suites: Omit<ExperimentSuite, 'runs'>[] };
  render(how: { format: ReportFormat }): string;
}

export async function report(session: Session, given: unknown): Promise<WorkspaceReport> {
  const { workspace, note: onWarning } = session;
  const request = { ...session.check(ReportRequest, given, 'report'), onWarning };
  // A program may have edited a record in place since its last report.
  runIndexOf(workspace).expire();
  const scores = await workspaceReport(workspace, request);
  const suites = await storedSuiteScores(workspace, experimentsNamed(workspace, request.experiment));
  return {
    data: { ...scores, suites: suites.map(({ runs: _, ...scored }) => scored) },
    render(how) {
      const { format } = session.check(Rendering, how, 'render');
      return renderReport(scores, format) + suites.map((one) => suiteSection(one, format)).join('');
    },
  };
}
