import { z } from 'zod';
import { REPORT_FORMATS, type ReportFormat, renderReport } from '../report/render-report.js';
import type { Report } from '../report/report.js';
import { reportSections } from '../report/report-sections.js';
import type { Section } from '../report/section.js';
import { workspaceReport } from '../report/workspace-report.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import { RunChoice } from './requests.js';
import type { Session } from './session.js';
import { writeTableFiles } from './table-files.js';

const DisplayNames = z
  .record(z.string(), z.string().trim().min(1).max(200))
  .transform((names) => new Map(Object.entries(names)));
const ReportRequest = z.strictObject({ ...RunChoice, names: DisplayNames.optional(), seed: z.int().min(0).optional() });
const Rendering = z.strictObject({ format: z.enum(REPORT_FORMATS) });
const Writing = z.strictObject({ folder: z.string().min(1) });

export interface WorkspaceReport {
  data: Report;
  /** The request, once checked. */
  choice: z.output<typeof ReportRequest>;
  sections(): Section[];
  render(how: { format: ReportFormat }): string;
  writeTables(where: { folder: string }): Promise<string[]>;
  writeFigures(where: { folder: string }): Promise<string[]>;
}

export async function report(session: Session, given: unknown): Promise<WorkspaceReport> {
  const { workspace, note: onWarning } = session;
  const choice = session.check(ReportRequest, given, 'report');
  // A program may have edited a record in place since its last report.
  runIndexOf(workspace).expire();
  const data = await workspaceReport(workspace, { ...choice, onWarning });
  const sections = (): Section[] => reportSections(data, 'full');
  return {
    data,
    choice,
    sections,
    render: (how) => renderReport(data, session.check(Rendering, how, 'render').format),
    writeTables: async (where) =>
      writeTableFiles(session.check(Writing, where, 'writeTables').folder, 'report', sections()),
    async writeFigures(where) {
      const { folder } = session.check(Writing, where, 'writeFigures');
      const { writeFigureFiles } = await import('./figure-files.js');
      return writeFigureFiles(session, { ...choice, seed: data.methods.seed, folder });
    },
  };
}
