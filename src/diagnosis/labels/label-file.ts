import { CsvError, parse } from 'csv-parse/sync';
import { InputError, type SourcePosition } from '../../domain/errors.js';
import { readTextFile } from '../../input/text-file.js';
import type { StoredRun } from '../../workspace/stored-runs.js';
import type { Labelling, ScanValue } from '../scanner.js';
import { runNamed } from '../select-runs.js';
import { plain } from './labelling.js';

export const MAX_LABEL_BYTES = 16 << 20;
export const MAX_LABEL_LINES = 200_000;
const DELIMITERS = [',', ';', '\t', '|'];
const COMMENT_OR_FENCE = /^(?:#|```)/;

export interface Label {
  value?: ScanValue | undefined;
  turn?: number | undefined;
}

/** By scanner, then by run. */
export type Labels = ReadonlyMap<string, ReadonlyMap<string, Label>>;

interface Row {
  cells: string[];
  line: number;
}

/** The header decides the delimiter. Spreadsheets may put a title or a `sep=` line above it. */
function rowsFromHeader(text: string, file: string, columns: readonly string[]): Row[] {
  const lines = text.trimEnd().split('\n', MAX_LABEL_LINES + 1);
  if (lines.length > MAX_LABEL_LINES)
    throw new InputError(`has more than the limit of ${MAX_LABEL_LINES.toLocaleString('en')} lines`, { file });
  for (const [index, header] of lines.entries()) {
    const delimiter = DELIMITERS.find((one) => {
      const titles = header.replaceAll('"', '').split(one).map(plain);
      return titles.includes('run') && columns.some((title) => titles.includes(title));
    });
    if (!delimiter) continue;
    const rows: Row[] = [];
    try {
      parse('\n'.repeat(index) + lines.slice(index).join('\n'), {
        delimiter,
        trim: true,
        skip_empty_lines: true,
        relax_quotes: true,
        relax_column_count: true,
        on_record: (cells, { lines: line }) => void rows.push({ cells: cells.map(plain), line }),
      });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      throw new InputError(`is not valid CSV: ${error.message}`, { file, line: (rows.at(-1)?.line ?? 0) + 1 });
    }
    return rows.filter(({ cells }) => cells.some(Boolean));
  }
  const hint = columns.includes('category') ? '' : '. A column "category" needs --judge, and "panel" in --assess';
  throw new InputError(`needs a header with the column "run" and one of: ${columns.join(', ')}${hint}`, {
    file,
    line: 1,
  });
}

function labelIn(cell: string, turn: string, { read, expected }: Labelling, position: SourcePosition): Label {
  const value = cell ? read(cell) : undefined;
  if (cell && value === undefined) throw new InputError(`"${cell}" is not ${expected}`, position);
  if (turn && !/^\d{1,9}$/.test(turn)) throw new InputError(`"${turn}" is not the number of a turn`, position);
  return { ...(cell && { value }), ...(turn && { turn: Number(turn) }) };
}

function idNamed(runs: readonly StoredRun[], text: string, position: SourcePosition): string {
  try {
    return runNamed(runs, text).id;
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message, position) : error;
  }
}

/** A user's own labels, for those of the scanners that have a column. An empty cell is not labelled yet. */
export async function readLabelFile(
  file: string,
  runs: readonly StoredRun[],
  scanners: readonly { name: string; labelling?: Labelling }[],
): Promise<Labels> {
  const known = scanners.flatMap(({ name, labelling }) => (labelling ? { name, ...labelling } : []));
  const titles = known.map(({ column }) => column);
  const [header, ...rows] = rowsFromHeader(await readTextFile(file, MAX_LABEL_BYTES), file, titles);
  const indexOf = (title: string): number => {
    const index = header?.cells.indexOf(title) ?? -1;
    if (header?.cells.lastIndexOf(title) !== index || (title === 'run' && index < 0))
      throw new InputError(`needs exactly one column "${title}"`, { file, line: header?.line });
    return index;
  };
  const runColumn = indexOf('run');
  const columns = known
    .filter(({ column }) => indexOf(column) >= 0)
    .map((one) => ({
      ...one,
      at: indexOf(one.column),
      turnAt: indexOf(one.turnColumn),
      byRun: new Map<string, Label>(),
    }));
  const ids = new Set(runs.map(({ id }) => id));
  for (const { cells, line } of rows) {
    const position = { file, line };
    const run = cells[runColumn] ?? '';
    const isHeader = run === 'run' && columns.every(({ at, column }) => cells[at] === column);
    if (isHeader || COMMENT_OR_FENCE.test(cells[0] ?? '')) continue;
    const id = ids.has(run) ? run : idNamed(runs, run, position);
    for (const column of columns) {
      const label = labelIn(cells[column.at] ?? '', cells[column.turnAt] ?? '', column, position);
      if (Object.keys(label).length === 0) continue;
      const earlier = column.byRun.get(id) ?? label;
      if (earlier.value !== label.value || earlier.turn !== label.turn)
        throw new InputError(`${id} is already labelled "${Object.values(earlier).join('" at turn "')}"`, position);
      column.byRun.set(id, label);
    }
  }
  const labelled = columns.filter(({ byRun }) => byRun.size > 0);
  if (labelled.length === 0) throw new InputError('labels no run', { file });
  return new Map(labelled.map(({ name, byRun }) => [name, byRun]));
}
