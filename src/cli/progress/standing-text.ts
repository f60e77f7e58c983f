// How an evaluation's standing reads, in a window of any size and as plain lines.
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { RunCounts, Standing } from '../../domain/jobs.js';
import { cost, dollars, UNKNOWN, whole } from '../../report/figures.js';
import { counted, printable } from '../../text/printable.js';
import type { Size } from './live-lines.js';

const GAP = '  ';
const SHORTEST_NAME = 12;
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

type Row = RunCounts & { model: string };

export function timeText(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (ms < 90_000) return `${Math.ceil(ms / 1000)} s`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** One line of at most that width, which a terminal shows and never obeys. */
export function clipped(text: string, width: number): string {
  const line = printable(text);
  if (stringWidth(line) <= width) return line;
  if (width < 3) return '…'.slice(0, Math.max(0, width));
  return `${wrapAnsi(line, width - 1, { hard: true, wordWrap: false, trim: false }).split('\n')[0]}…`;
}

const tokensOf = ({ spent }: Row): string => COMPACT.format(spent.inputTokens + spent.outputTokens);

function costOf({ spent }: Row): string {
  if (spent.unpricedRequests > 0) return spent.usd > 0 ? `over ${dollars(spent.usd)}` : 'no price';
  return cost(spent.usd, spent.guessedUsd > 0);
}

function outcomesOf({ outcomes }: Row): string {
  return Object.entries(outcomes)
    .sort(([a, many], [b, more]) => more - many || a.localeCompare(b))
    .map(([outcome, count]) => `${whole(count)} ${outcome}`)
    .join(', ');
}

/** A narrow window loses them from the end. */
const FIGURES: [title: string, cell: (row: Row) => string][] = [
  ['Done', ({ done }) => whole(done)],
  ['Running', ({ running }) => whole(running)],
  ['Waiting', ({ waiting }) => whole(waiting)],
  ['Cost', costOf],
  ['Tokens', tokensOf],
  ['Left', ({ leftMs }) => (leftMs === undefined ? UNKNOWN : timeText(leftMs))],
];

function phrasesOf(row: Row): string[] {
  const left = row.leftMs === undefined ? '' : `, ${timeText(row.leftMs)} left`;
  return [
    `${whole(row.done)} done, ${whole(row.running)} running, ${whole(row.waiting)} waiting`,
    `${costOf(row)}, ${tokensOf(row)} tokens${left}`,
    outcomesOf(row),
  ].filter(Boolean);
}

/** The end of a model's name tells it from the others of its provider. */
export const shortName = (model: string): string => model.slice(model.lastIndexOf('/') + 1);

function nameWithin(model: string, width: number): string {
  const name = printable(model);
  const fitted = clipped(stringWidth(name) > width ? shortName(name) : name, width);
  return fitted + ' '.repeat(Math.max(0, width - stringWidth(fitted)));
}

/** A header and a line for each row, with as many figures as fit. */
function tableOf(rows: readonly Row[], width: number): { lines: string[]; isWhole: boolean } {
  const longest = Math.max('Model'.length, ...rows.map(({ model }) => stringWidth(printable(model))));
  const columns = FIGURES.map(([title, cell]) => {
    const cells = [title, ...rows.map(cell)];
    return cells.map((text) => GAP + text.padStart(Math.max(...cells.map(({ length }) => length))));
  });
  const room = (): number => width - columns.reduce((sum, [title = '']) => sum + title.length, 0);
  while (columns.length > 1 && room() < Math.min(longest, SHORTEST_NAME)) columns.pop();
  const lines = ['Model', ...rows.map(({ model }) => model)].map(
    (name, at) => nameWithin(name, Math.min(longest, room())) + columns.map((cells) => cells[at]).join(''),
  );
  return { lines, isWhole: columns.length === FIGURES.length };
}

const totalRows = ({ models, total }: Standing): Row[] => (models.length > 1 ? [{ ...total, model: 'All' }] : []);

/** The fullest layout that fits. Where even a line for each model is too many, those at work come first. */
export function standingLines(standing: Standing, { columns, rows: height }: Size): string[] {
  const { models } = standing;
  const rows = [...models, ...totalRows(standing)];
  const table = tableOf(rows, columns);
  const outcomes = rows.map(outcomesOf);
  const beside = table.lines.map((line, at) => `${line}${GAP}${['Outcomes', ...outcomes][at]}`.trimEnd());
  const below = table.lines.flatMap((line, at) => (outcomes[at - 1] ? [line, GAP + outcomes[at - 1]] : [line]));
  const stacked = rows.flatMap((row) => [
    nameWithin(row.model, columns).trimEnd(),
    ...phrasesOf(row).map((phrase) => GAP + phrase),
  ]);
  const isWide = beside.every((line) => stringWidth(line) <= columns);
  const layouts = table.isWhole ? [isWide ? beside : below, beside] : [stacked, table.lines];
  const fitting = layouts.find(({ length }) => length <= height);
  if (fitting) return fitting;
  if (height < 3) return phrasesOf({ ...standing.total, model: '' }).slice(0, Math.max(0, height));
  const shown = models.toSorted((a, b) => Math.sign(b.running) - Math.sign(a.running)).slice(0, height - 3);
  const { lines } = tableOf([...shown, ...totalRows(standing)], columns);
  return lines.toSpliced(-1, 0, `and ${counted(models.length - shown.length, 'more model')}`);
}

export function capLines({ cap }: Standing): string[] {
  if (!cap) return [];
  const held = cap.heldRuns > 0 ? `, which holds back ${counted(cap.heldRuns, 'run')}` : '';
  return [`Spent ${dollars(cap.spentUsd)} of the cap of ${dollars(cap.limitUsd)}${held}`];
}

export function plainLines(standing: Standing): string[] {
  return [...standing.models, ...totalRows(standing)].map((row) => `${row.model}: ${phrasesOf(row).join('; ')}`);
}
