import { createRequire } from 'node:module';
import { latexText } from '../text/latex-text.js';
import { type FileKind, writeListedFiles } from './listed-files.js';
import type { Session } from './session.js';
import { type HtmlReportChoice, htmlReportData } from './views/html-report-data.js';
import type { FigureFile, ResultsData } from './views/shapes.js';

/** web/figures.tsx, as the build bundles it. */
const BUNDLE = '../../dist/web/figures.cjs';
type Bundle = { drawFigures(data: ResultsData): FigureFile[] };

function floatOf({ title, caption, widthShare }: FigureFile, name: string): string {
  return `% Needs \\usepackage{graphicx}, this folder in \\graphicspath, and:
% rsvg-convert -f pdf -o ${name}.pdf ${name}.plain.svg
\\begin{figure}[!htbp]
\\centering
\\includegraphics[width=${widthShare.toFixed(2)}\\linewidth,height=0.7\\textheight,keepaspectratio]{${name}}
\\caption[{${latexText(title)}}]{${latexText(`${title}. ${caption.join(' ')}`)}}
\\label{fig:${name}}
\\end{figure}
`;
}

const FIGURES: FileKind<FigureFile> = {
  noun: 'figure',
  // The word keeps a figure's LaTeX from taking the name of a table's, in a folder that holds both.
  titleOf: ({ name }) => `figure ${name}`,
  factsOf: ({ title, caption }) => ({ title, caption }),
  formats: { svg: ({ svg }) => svg, 'plain.svg': ({ plainSvg }) => plainSvg, tex: floatOf },
};

/** Figures are meant to be published, so they hold no more than the HTML report's least profile. Gives their paths. */
export async function writeFigureFiles(
  { workspace, note }: Session,
  { folder, ...choice }: Omit<HtmlReportChoice, 'profile'> & { folder: string },
): Promise<string[]> {
  const onDamage = ({ message }: Error): void => note(`Left out: ${message}`);
  const { runs: _runs, ...data } = await htmlReportData(workspace, { ...choice, profile: 'metrics' }, { onDamage });
  const { drawFigures }: Bundle = createRequire(import.meta.url)(BUNDLE);
  return writeListedFiles({ folder, command: 'report' }, FIGURES, drawFigures(data));
}
