import { orUndefined } from '../../domain/errors.js';
import type { JobState, Progress, Retry, Standing } from '../../domain/jobs.js';
import { printable } from '../../text/printable.js';
import { sendNotesTo } from '../output.js';
import { LiveLines } from './live-lines.js';
import { RetryLog } from './retry-log.js';
import { capLines, clipped, plainLines, standingLines, timeText } from './standing-text.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 500;
const SUMMARY_MS = 60_000;

interface Step {
  name: string;
  total: number;
  done: number;
  startedAt: number;
  timer: NodeJS.Timeout;
}

function barOf({ name, total, done }: Step, leftMs: number | undefined, columns: number): string {
  const figures = `${done}/${total}${leftMs === undefined ? '' : `, about ${timeText(leftMs)} left`}`;
  const width = Math.min(BAR_WIDTH, columns - name.length - figures.length - 2);
  const filled = Math.round((width * done) / total);
  return width > 0 ? `${name} ${'█'.repeat(filled)}${'░'.repeat(width - filled)} ${figures}` : `${name} ${figures}`;
}

/** A line for each item, and how the whole stands: below them on a terminal, and elsewhere once a minute. */
export class TerminalProgress implements Progress {
  readonly #stream: NodeJS.WriteStream;
  readonly #live: LiveLines | undefined;
  readonly #hasColour: boolean;
  #retries = new RetryLog();
  #step: Step | undefined;
  #read: (() => Standing) | undefined;
  /** Reading costs a look at the ledger, so it is done by the clock and not for each note. */
  #standing: Standing | undefined;

  constructor(stream: NodeJS.WriteStream = process.stderr, env: NodeJS.ProcessEnv = process.env) {
    this.#stream = stream;
    this.#live = stream.isTTY && env.TERM !== 'dumb' ? new LiveLines(stream) : undefined;
    this.#hasColour = !env.NO_COLOR;
  }

  readonly note = (line: string, retry?: Retry): void => {
    if (!retry || this.#retries.add(retry)) this.#print([line]);
  };

  watch(read: () => Standing): void {
    this.#read = read;
  }

  begin(name: string, total: number): void {
    clearInterval(this.#step?.timer);
    const timer = setInterval(this.#refresh, this.#live ? REDRAW_MS : SUMMARY_MS).unref();
    this.#step = { name, total, done: 0, startedAt: Date.now(), timer };
    this.#stream.off('resize', this.#draw).on('resize', this.#draw);
    sendNotesTo(this.note);
    this.#look();
    this.note(`${name} ${total}`);
  }

  advance(line: string, state: JobState): void {
    // The command's last words tell of a stop once, for all its jobs.
    if (state === 'stopped' || !this.#step) return;
    const { total } = this.#step;
    this.note(`  [${String(++this.#step.done).padStart(String(total).length)}/${total}] ${line}`);
  }

  end(): void {
    clearInterval(this.#step?.timer);
    this.#stream.off('resize', this.#draw);
    sendNotesTo(undefined);
    this.#look();
    const summary = this.#step?.total ? this.#summary() : [];
    [this.#step, this.#read, this.#standing, this.#retries] = [undefined, undefined, undefined, new RetryLog()];
    this.#print(summary);
  }

  #look(): void {
    // What cannot be read is the command's to report, and must not end it from a timer.
    this.#standing = orUndefined(() => this.#read?.()) ?? this.#standing;
  }

  readonly #refresh = (): void => {
    this.#look();
    if (this.#live) this.#draw();
    else this.#print(this.#summary());
  };

  #summary(): string[] {
    const standing = this.#standing;
    const retries = this.#retries.totals();
    if (!standing) return retries;
    const columns = this.#live && this.#live.size.columns - 1;
    const lines = columns ? standingLines(standing, { columns, rows: Infinity }) : plainLines(standing);
    return [...lines, ...capLines(standing), ...retries];
  }

  #print(lines: readonly string[]): void {
    this.#live?.erase();
    if (lines.length > 0) this.#stream.write(`${lines.map(printable).join('\n')}\n`);
    this.#draw();
  }

  readonly #draw = (): void => {
    const [live, step, standing] = [this.#live, this.#step, this.#standing];
    if (!live || !step?.total) return;
    // The last column would wrap, and the last row holds the cursor.
    const [columns, rows] = [live.size.columns - 1, live.size.rows - 1];
    const pacedMs = step.done > 0 ? ((Date.now() - step.startedAt) / step.done) * (step.total - step.done) : undefined;
    const bar = barOf(step, standing ? standing.total.leftMs : pacedMs, columns);
    const cap = standing ? capLines(standing) : [];
    const throttled = standing?.models.flatMap(({ model, isThrottled }) => (isThrottled ? model : [])) ?? [];
    const waits = this.#retries.waits(throttled).slice(0, Math.ceil(rows / 4));
    const room = { columns, rows: rows - 1 - cap.length - waits.length };
    const lines = [bar, ...(standing ? standingLines(standing, room) : []), ...cap].map((line) =>
      clipped(line, columns),
    );
    const yellow = (line: string): string => (this.#hasColour ? `\x1b[33m${line}\x1b[39m` : line);
    live.draw([...lines, ...waits.map((line) => yellow(clipped(line, columns)))].slice(0, rows));
  };
}
