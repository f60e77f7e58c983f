// A chart as a file. It reads nothing of the page, so the viewer and `report --figures` write the same bytes.
import { DomUtils, parseDocument } from 'htmlparser2';
import type { ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { printable } from '../../src/text/printable.js';
import { slugOf } from '../../src/text/slug.js';
import type { FigureFile } from '../data/shapes.js';
import { type Chart, IsInFile, type Scope } from './chart.js';
import { inlinePaint, type SvgElement } from './inline-paint.js';
import { wrapped } from './text-width.js';

/** At the width of a page's text, this sets labels at about 7 points. */
const WIDTH = 720;
const LEAST_WIDTH = 480;
const MARGIN = 12;
const GAP = 8;
const FONTS = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif";
/** Text keeps the escapes that React gave it. */
const XML = { xmlMode: true, decodeEntities: false };
/** No XML file may hold these, even as references. */
const NOT_XML = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

interface Block {
  markup: string;
  width: number;
  height: number;
}

function blockOf(drawing: SvgElement): Block {
  inlinePaint(drawing);
  const { width, height, ...paint } = drawing.attribs;
  for (const tip of DomUtils.getElementsByTagName('title', drawing)) DomUtils.removeElement(tip);
  for (const anchor of DomUtils.getElementsByTagName('a', drawing)) anchor.name = 'g';
  // Some editors misplace one `svg` within another, so it stays one only where it scales its content.
  if (!paint.viewBox) Object.assign(drawing, { name: 'g', attribs: paint });
  return { markup: DomUtils.getOuterHTML(drawing, XML), width: Number(width), height: Number(height) };
}

function blocksOf(drawn: ReactNode): Block[] {
  const markup = renderToStaticMarkup(<IsInFile value={true}>{drawn}</IsInFile>);
  return DomUtils.getElementsByTagName('svg', parseDocument(markup, XML))
    .filter((svg) => DomUtils.getAttributeValue(svg, 'class')?.split(' ').includes('chart'))
    .map(blockOf);
}

interface Paragraph {
  text: string | false | null | undefined;
  size?: number;
  weight?: number;
  colour?: 'text' | 'soft' | 'warn';
}

function Paragraphs({ paragraphs, width }: { paragraphs: Paragraph[]; width: number }): ReactNode {
  let bottom = 0;
  const lines = paragraphs.flatMap(({ text, size = 11, weight = 400, colour = 'soft' }) =>
    (text ? wrapped(text, width, size, weight) : []).map((line) => {
      bottom += size + 5;
      return (
        <text key={bottom} y={bottom - size / 2 - 3} fontSize={size} fontWeight={weight} fill={`var(--${colour})`}>
          {line}
        </text>
      );
    }),
  );
  return (
    bottom > 0 && (
      <svg className="chart" aria-label="Caption" width={width} height={bottom}>
        {lines}
      </svg>
    )
  );
}

function svgOf(title: string, blocks: Block[], innerWidth: number): string {
  let top = MARGIN;
  const placed = blocks.map(({ markup, height }) => {
    const group = `<g transform="translate(${MARGIN} ${top})">${markup}</g>`;
    top += Math.ceil(height) + GAP;
    return group;
  });
  const [width, height] = [innerWidth + 2 * MARGIN, top - GAP + MARGIN];
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="${FONTS}">`,
    renderToStaticMarkup(<title>{title}</title>),
    `<rect width="${width}" height="${height}" fill="#ffffff"/>`,
    ...placed,
    '</svg>',
  ];
  return lines.map((line) => `${line.replace(NOT_XML, '\ufffd')}\n`).join('');
}

export function figureFile(chart: Chart, scope: Scope): FigureFile {
  const { hint, note, variant = hint ?? '', conditions = scope.conditions } = chart;
  const title = hint ? `${chart.title} · ${hint}` : chart.title;
  const above = [
    conditions && `Conditions: ${conditions}.`,
    scope.filter && `Only runs with ${printable(scope.filter)}.`,
  ];
  const warnings = conditions === null ? [] : (scope.warnings ?? []).filter((warning) => !note?.includes(warning));

  const drawings = blocksOf(chart.children(WIDTH, true));
  const drawnWidth = Math.ceil(Math.max(0, ...drawings.map(({ width }) => width)));
  const width = Math.max(LEAST_WIDTH, drawnWidth);
  const written = (...paragraphs: Paragraph[]): Block[] => blocksOf(<Paragraphs {...{ paragraphs, width }} />);
  const blocks = [
    ...written({ text: title, size: 14, weight: 600, colour: 'text' }, ...above.map((text) => ({ text }))),
    ...drawings,
    ...written({ text: note }, ...warnings.map((text): Paragraph => ({ text, colour: 'warn' }))),
  ];
  return {
    name: slugOf(`${chart.title} ${variant}`),
    title,
    caption: [...above, note, ...warnings].flatMap((text) => text || []),
    svg: svgOf(title, blocks, width),
    plainSvg: svgOf(title, drawings, drawnWidth),
    widthShare: Math.min(1, (drawnWidth + 2 * MARGIN) / (WIDTH + 2 * MARGIN)),
  };
}
