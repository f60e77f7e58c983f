import type { z } from 'zod';
import { ImportedRun } from '../../domain/imported-run.js';
import { RunRecord } from '../../domain/run.js';
import type { ReportedRun } from '../../domain/run-group.js';
import { isDamage, type OnDamage } from '../damage.js';
import { isUnchanged, lookAt, stampOf } from '../file-stamp.js';
import { readRecord } from '../record-folder.js';
import { NewerFormatError } from '../stored-json.js';
import type { Workspace } from '../workspace.js';
import { bulkRunSchema, WORTH_COMPILING } from './bulk-schema.js';
import { compactRuns } from './compact-runs.js';
import {
  FACETS,
  type Facet,
  type FacetValue,
  matching,
  pageOf,
  type Row,
  type RunFilter,
  type RunPage,
  type RunQuery,
  tallyOf,
} from './run-query.js';
import { importedSummary, type Origin, ownSummary } from './run-summary.js';

/** An edit in place does not show on its folder, so every file is looked at again after this long. */
const SWEEP_AFTER_MS = 10_000;

export type Facets<Names extends Facet = Facet> = { [Name in Names]: { value: FacetValue<Name>; runs: number }[] };

export interface IndexOptions {
  /** With this, only `recheck` finds a change to a finished run, so that no question has to wait for that search. */
  isRecheckedByCaller?: boolean | undefined;
}

type StampedRow = Row & { stamp: string };

interface Sweep {
  folderStamp: string;
  atMs: number;
  rows: Map<string, StampedRow>;
  unreadable: { id: string; file: string; error: Error }[];
  /** Of the folder of runs that are set aside, when the rows were last marked. */
  marksStamp?: string;
}

/**
 * Keeps a workspace's runs in memory, so that each record is read once. The records stay the truth: every method
 * first catches up with them. Answers share the index's objects, so change none.
 */
export class RunIndex {
  readonly #workspace: Workspace;
  readonly #isRecheckedByCaller: boolean;
  readonly #sweeps = new Map<Origin, Sweep>();
  readonly #compact = compactRuns();
  #revision = 0;

  constructor(workspace: Workspace, { isRecheckedByCaller = false }: IndexOptions = {}) {
    this.#workspace = workspace;
    this.#isRecheckedByCaller = isRecheckedByCaller;
  }

  /** One page of our runs and the imported ones. */
  list(query: RunQuery = {}): RunPage {
    const sweeps = this.#catchUp();
    const rows = matching(rowsOf(sweeps), query.filter ?? {});
    const unreadable = sweeps.flatMap((sweep) => sweep.unreadable.map(({ error }) => error.message));
    return { runs: pageOf(rows, query), total: rows.length, unreadable };
  }

  /** The ids of all runs that meet the filter, in order. */
  ids(filter: RunFilter = {}): string[] {
    const rows = matching(rowsOf(this.#catchUp()), filter);
    return rows.map(({ summary }) => summary.id).sort();
  }

  /** The values that each filter has, in order, among the runs that meet the other filters. */
  facets<Names extends Facet = Facet>(filter: RunFilter = {}, names?: readonly Names[]): Facets<Names> {
    const rows = rowsOf(this.#catchUp());
    const facets = FACETS.filter((name) => names?.includes(name as Names) ?? true);
    const met = matching(rows, filter);
    const among = (name: Facet): Row[] =>
      filter[name] === undefined ? met : matching(rows, { ...filter, [name]: undefined });
    return Object.fromEntries(facets.map((name) => [name, tallyOf(among(name), name)])) as Facets<Names>;
  }

  /** The records that could not be read, and so are in no answer. */
  unreadable(): { file: string; error: Error }[] {
    return this.#catchUp().flatMap(({ unreadable }) => unreadable);
  }

  /** How many those were at the last look. It reads nothing. */
  get unreadableCount(): number {
    return [...this.#sweeps.values()].reduce((sum, { unreadable }) => sum + unreadable.length, 0);
  }

  /** Our own runs that meet the filter. A score must not silently lack a run, so damage throws without `onDamage`. */
  reported(filter: RunFilter = {}, onDamage?: OnDamage): ReportedRun[] {
    const sweep = this.#own();
    for (const { id, error } of sweep.unreadable) {
      if (!onDamage || !isDamage(error)) throw error;
      onDamage(error, id);
    }
    return matching(rowsOf([sweep]), filter).flatMap(({ reported }) => reported ?? []);
  }

  /** The runs that would meet the filter, had they not been set aside. */
  setAside(filter: RunFilter = {}): (ReportedRun & { reason: string })[] {
    return matching(rowsOf([this.#own()]), { ...filter, setAside: true }).flatMap(({ reported, setAside: reason }) =>
      reported && reason !== undefined ? { ...reported, reason } : [],
    );
  }

  /** Grows whenever a run is added, changed or removed, so that what was computed from the index can be kept till then. */
  revision(): number {
    this.#catchUp();
    return this.#revision;
  }

  /** Has the next question look at every record's file. */
  expire(): void {
    for (const sweep of this.#sweeps.values()) sweep.atMs = Number.NEGATIVE_INFINITY;
  }

  /** Looks at every record's file now. */
  recheck(): void {
    this.expire();
    this.#catchUp();
  }

  #catchUp(): Sweep[] {
    return [this.#sweep('imported'), this.#own()];
  }

  #own(): Sweep {
    const sweep = this.#sweep('own');
    const { setAside } = this.#workspace;
    const stamp = stampOf(setAside.marks.folder);
    if (isUnchanged(sweep.marksStamp, stamp)) return sweep;
    const marked = new Set(setAside.marks.ids());
    for (const [id, row] of sweep.rows) {
      const reason = marked.has(id) ? setAside.reasonFor(row.summary) : undefined;
      if (reason === row.setAside) continue;
      row.setAside = reason;
      this.#revision++;
    }
    sweep.marksStamp = stamp;
    return sweep;
  }

  #sweep(origin: Origin): Sweep {
    const records = origin === 'own' ? this.#workspace.runs : this.#workspace.imports;
    const last = this.#sweeps.get(origin);
    const folderStamp = stampOf(records.folder);
    const sweepAfterMs = this.#isRecheckedByCaller ? Number.POSITIVE_INFINITY : SWEEP_AFTER_MS;
    const isRecent = last && Math.abs(Date.now() - last.atMs) < sweepAfterMs;
    if (isRecent && isUnchanged(last.folderStamp, folderStamp) && last.unreadable.length === 0) return last;

    const rows = new Map<string, StampedRow>();
    const unread: string[] = [];
    for (const id of records.ids()) {
      const row = last?.rows.get(id);
      // No command replaces a record, except that of an infrastructure failure.
      const isTrusted = isRecent && this.#isRecheckedByCaller && row?.summary.outcome !== 'infrastructure';
      if (row && isUnchanged(row.stamp, isTrusted ? row.stamp : stampOf(records.pathOf(id)))) rows.set(id, row);
      else unread.push(id);
    }
    this.#revision += (last?.rows.size ?? 0) - rows.size;

    const schema: z.ZodType<RunRecord | ImportedRun> =
      origin === 'imported' ? ImportedRun : unread.length < WORTH_COMPILING ? RunRecord : bulkRunSchema();
    const unreadable: Sweep['unreadable'] = [];
    for (const id of unread) {
      const file = records.pathOf(id);
      const { stamp, stats } = lookAt(file);
      try {
        const run = readRecord(file, schema, stats);
        if (!run) continue;
        const row = this.#rowOf(run, stamp);
        // The file's name is the id by which the record is found again, whatever it says inside.
        row.summary.id = id;
        rows.set(id, row);
        this.#revision++;
      } catch (error) {
        if (!(error instanceof NewerFormatError) && !isDamage(error)) throw error;
        unreadable.push({ id, file, error });
      }
    }
    const sweep = { folderStamp, atMs: Date.now(), rows, unreadable };
    this.#sweeps.set(origin, sweep);
    return sweep;
  }

  #rowOf(run: RunRecord | ImportedRun, stamp: string): StampedRow {
    if (!('settings' in run)) return { summary: importedSummary(run), stamp };
    const reported = this.#compact(run);
    return { summary: ownSummary(run, reported.group), reported, stamp };
  }
}

function rowsOf(sweeps: readonly Sweep[]): Row[] {
  return ([] as Row[]).concat(...sweeps.map(({ rows }) => [...rows.values()]));
}

const opened = new WeakMap<Workspace, RunIndex>();

/** One index for each `Workspace` object, so that a server's lists and reports share it. The first options hold. */
export function runIndexOf(workspace: Workspace, options?: IndexOptions): RunIndex {
  const index = opened.get(workspace) ?? new RunIndex(workspace, options);
  opened.set(workspace, index);
  return index;
}
