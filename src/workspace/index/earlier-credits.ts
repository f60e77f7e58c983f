// Records of format 1 do not say what had been spent at each credit, but their trajectories do.
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { CreditTally } from '../../domain/credit-tally.js';
import { orUndefined } from '../../domain/errors.js';
import type { Credit } from '../../domain/run.js';
import type { RunEvent } from '../../domain/run-event.js';
import { isCounted, type ReportedRun } from '../../domain/run-group.js';
import { tokensOf } from '../../domain/usage.js';
import { replaceFile } from '../atomic-file.js';
import { storedText } from '../stored-file.js';
import type { Workspace } from '../workspace.js';

/** Fewer trajectories are read again at each report, which leaves a small workspace as it is. */
export const WORTH_CACHING = 200;
const READS_BETWEEN_PAUSES = 100;

const Row = z.tuple([z.int().min(0), z.number().min(0), z.number().min(0), z.number().min(0)]);
const Rows = z.array(Row);
const Cache = z.array(z.tuple([z.string(), Rows]));
type Rows = z.infer<typeof Rows>;

const TYPE = /^\{"seq":\d+,"atMs":[\d.]+,"type":"([a-z-]+)"/;

/** A run that was removed and played again has the same id, and other totals. */
const keyOf = ({ id, attempt, usage, wallMs }: ReportedRun): string => `${id} ${attempt} ${tokensOf(usage)} ${wallMs}`;

const creditCount = ({ objectives }: ReportedRun): number =>
  objectives.reduce((count, { credited, granted }) => count + Number(credited && !granted), 0);

/** Checks the figures and not each event, which is many times quicker, and stops at the last credit. */
function rowsIn(lines: readonly string[], count: number): Rows | undefined {
  const tally = new CreditTally();
  for (const line of lines) {
    if (tally.credits.length === count) break;
    const type = TYPE.exec(line)?.[1];
    if (type === undefined || CreditTally.TYPES.has(type)) tally.add(JSON.parse(line) as RunEvent);
  }
  const rows = tally.credits.map(({ turn, tokens, knownCostUsd, activeMs }) => [turn, tokens, knownCostUsd, activeMs]);
  return rows.length === count ? Rows.parse(rows) : undefined;
}

const creditsOf = (rows: Rows): Credit[] =>
  rows.map(([turn, tokens, knownCostUsd, activeMs]) => ({ turn, tokens, knownCostUsd, activeMs }));

const known = new WeakMap<Workspace, Map<string, Rows>>();

/**
 * Gives the credits of any of these runs: its record's, or else its trajectory's, or undefined if that cannot be read.
 * What was read is kept in a cache, which may be removed, damaged or impossible to write with no harm but time.
 */
export async function creditReader(
  workspace: Workspace,
  runs: readonly ReportedRun[],
): Promise<(run: ReportedRun) => Credit[] | undefined> {
  const earlier = runs.filter((run) => !run.credits && run.progress > 0 && isCounted(run));
  if (earlier.length === 0) return ({ credits }) => credits;
  const file = join(workspace.folder, '.cache', 'credits.json');
  const cache = known.get(workspace) ?? new Map(orUndefined(() => Cache.parse(JSON.parse(storedText(file)))));
  known.set(workspace, cache);

  let added = 0;
  for (const run of earlier.filter((one) => !cache.has(keyOf(one)))) {
    const rows = orUndefined(() => rowsIn(workspace.trajectories.lines(run.id, run.attempt), creditCount(run)));
    if (!rows) continue;
    cache.set(keyOf(run), rows);
    if (++added % READS_BETWEEN_PAUSES === 0) await setImmediate();
  }
  if (added >= WORTH_CACHING)
    await replaceFile(file, JSON.stringify([...cache]), { mode: 0o644, durable: false }).catch(() => {});
  return (run) => {
    const rows = run.credits || run.progress === 0 ? undefined : cache.get(keyOf(run));
    return rows ? creditsOf(rows) : run.credits;
  };
}
