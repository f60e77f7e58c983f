// Tells JSON Lines from other JSON, and splits it, so that a fault in one line cannot reach into the next.
import { MAX_RUN_SIZE } from './limits.js';

const LINES_PROBED = 20;

export interface Line {
  number: number;
  /** Undefined for a line that is longer than a run may be. */
  text: string | undefined;
  isLast: boolean;
}

/** The first and the last mark of each of the first lines that have any. Lines may be too long to hold. */
async function edgesOf(chunks: AsyncIterable<string>): Promise<string[]> {
  const edges: string[] = [];
  let edge = '';
  for await (const chunk of chunks) {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0 && edge) edges.push(edge);
      if (index > 0) edge = '';
      const text = piece.replace(/^\xEF\xBB\xBF/, '').trim();
      if (text) edge = edge || text.length > 1 ? (edge || text).charAt(0) + text.slice(-1) : text;
    }
    if (edges.length > LINES_PROBED) return edges.slice(0, LINES_PROBED + 1);
  }
  return edge ? [...edges, edge] : edges;
}

/** Within one document, a comma or a bracket stands on each side of a line that holds a whole value. */
export async function isJsonLines(chunks: AsyncIterable<string>): Promise<boolean> {
  const edges = await edgesOf(chunks);
  if (edges.length < 2 || edges[0] === '{' || edges[0] === '[') return false;
  return edges.slice(0, LINES_PROBED).some((edge, index) => {
    const next = edges[index + 1];
    const standsAlone = next === undefined ? !/[,:[]$/.test(edges[index - 1] ?? '') : !/^[,}\]]/.test(next);
    return (edge === '{}' || edge === '[]') && standsAlone;
  });
}

async function* everyLine(chunks: AsyncIterable<string>): AsyncGenerator<string | undefined> {
  let text: string | undefined = '';
  for await (const chunk of chunks) {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0) yield text;
      if (index > 0) text = '';
      text = text === undefined || text.length + piece.length > MAX_RUN_SIZE ? undefined : text + piece;
    }
  }
  yield text;
}

/** Those that are not blank. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<Line> {
  let held: Line | undefined;
  let number = 0;
  for await (const text of everyLine(chunks)) {
    number++;
    if (text?.trim() === '') continue;
    if (held) yield held;
    held = { number, text, isLast: false };
  }
  if (held) yield { ...held, isLast: true };
}
