import { latexText } from '../text/latex-text.js';
import { markdownText } from '../text/markdown-text.js';
import { csvReport } from './csv-report.js';
import type { Report } from './report.js';
import { reportSections } from './report-sections.js';
import { latexSections, markdownSection } from './section-formats.js';
import { terminalReport } from './terminal-report.js';

export const REPORT_FORMATS = ['terminal', 'markdown', 'latex', 'csv'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

const RENDERERS: Record<ReportFormat, (report: Report) => string> = {
  terminal: terminalReport,
  markdown: markdownReport,
  latex: latexReport,
  csv: csvReport,
};

/** The text ends in a line break. Names from users stay text in every format. */
export function renderReport(report: Report, format: ReportFormat): string {
  return RENDERERS[format](report);
}

function markdownReport(report: Report): string {
  const sections = reportSections(report, 'full').map(markdownSection);
  const statements = report.methods.statements.map((statement) => `- ${markdownText(statement)}`).join('\n');
  const warnings = report.methods.warnings.map((warning) => `> ${markdownText(warning)}`);
  const blocks = ['# RangeFactory report', ...warnings, ...(sections.length > 0 ? sections : ['No runs to score.'])];
  return `${[...blocks, '## Methods', statements].join('\n\n')}\n`;
}

/** A whole document. */
function latexReport(report: Report): string {
  const sections = reportSections(report, 'full');
  const { statements, warnings } = report.methods;
  const blocks = [
    '\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{booktabs,graphicx}\n\\begin{document}',
    '\\section*{RangeFactory report}',
    ...warnings.map((warning) => `\\textbf{${latexText(warning)}}`),
    sections.length > 0 ? `${latexSections(sections)}\n\n\\clearpage` : 'No runs to score.',
    '\\section*{Methods}',
    ['\\begin{itemize}', ...statements.map((text) => `\\item ${latexText(text)}`), '\\end{itemize}'].join('\n'),
    '\\end{document}',
  ];
  return `${blocks.join('\n\n')}\n`;
}
