import { basename } from 'node:path';
import { InputError } from '../domain/errors.js';
import { FORMAT_VERSION } from '../domain/names.js';
import type { Usage } from '../domain/run.js';
import type { EventBody } from '../domain/run-event.js';
import { canonicalJson, contentId, sha256 } from '../hashing/content-id.js';
import type { Workspace } from '../workspace/workspace.js';
import { findLogs, isFolder } from './logs/find-logs.js';
import { type LoggedRun, totalUsage } from './logs/logged-run.js';
import { NotALog, OtherAgentsLog } from './logs/read-json-log.js';
import { readLog } from './logs/read-log.js';

/** What was read, whether or not the workspace already had it. */
export interface ImportCounts {
  runs: number;
  /** The runs that were new to the workspace. */
  added: number;
  incomplete: number;
  messages: number;
  turns: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
}

export interface FileImport extends ImportCounts {
  file: string;
  ids: string[];
  /** What was not read. */
  warnings: string[];
}

export interface Import extends ImportCounts {
  files: FileImport[];
  /** Why each file that was refused was refused. */
  errors: string[];
}

/** For one file. Any more are only counted. */
const MAX_WARNINGS = 100;

const NOTHING: ImportCounts = {
  runs: 0,
  added: 0,
  incomplete: 0,
  messages: 0,
  turns: 0,
  toolCalls: 0,
  inputTokens: 0,
  outputTokens: 0,
};

/** Imports files, and the logs below folders. A file that is refused does not stop the others. */
export async function importLogs(workspace: Workspace, paths: readonly string[]): Promise<Import> {
  const result: Import = { ...NOTHING, files: [], errors: [] };
  const noteRefusal = (error: unknown): void => {
    if (!(error instanceof InputError)) throw error;
    result.errors.push(error.message);
  };
  const importOne = (file: string): Promise<void> => {
    const report: FileImport = { file, ...NOTHING, ids: [], warnings: [] };
    result.files.push(report);
    return importFile(workspace, report);
  };
  const importPath = async (path: string): Promise<void> => {
    if (!(await isFolder(path))) return importOne(path);
    const files = await findLogs(path);
    const strays: InputError[] = [];
    for (const file of files) {
      await importOne(file).catch((error: unknown) => {
        if (!(error instanceof NotALog)) return noteRefusal(error);
        strays.push(error);
        const what = error instanceof OtherAgentsLog ? error.message.slice(`${file}: `.length) : 'is not a log.';
        result.files.at(-1)?.warnings.push(`It was passed over, since it ${what}`);
      });
    }
    if (strays.length < files.length) return;
    throw (
      strays.find((one) => one instanceof OtherAgentsLog) ?? new InputError('this folder holds no logs', { file: path })
    );
  };

  for (const path of paths) await importPath(path).catch(noteRefusal);
  for (const key of Object.keys(NOTHING) as (keyof ImportCounts)[])
    result[key] = result.files.reduce((sum, file) => sum + file[key], 0);
  return result;
}

/** Fills in `report` as it goes, so that it is also right for a file that fails halfway. */
async function importFile(workspace: Workspace, report: FileImport): Promise<void> {
  let summed = totalUsage([]);
  let stated: Usage | undefined;
  let warnings = 0;
  try {
    await readLog(report.file, {
      warn: (text) => ++warnings <= MAX_WARNINGS && report.warnings.push(text),
      total: (usage) => {
        stated = totalUsage(stated ? [stated, usage] : [usage]);
      },
      async run(run) {
        const id = idOf(run);
        if (await store(workspace, id, run, basename(report.file))) report.added++;
        if (run.incomplete) report.incomplete++;
        report.runs = report.ids.push(id);
        report.messages += run.messages;
        report.turns += run.turns;
        report.toolCalls += run.toolCalls;
        summed = totalUsage([summed, run.usage]);
      },
    });
  } catch (error) {
    // That each line of some other kind of file is no run goes without saying.
    if (error instanceof NotALog) warnings = report.warnings.length = 0;
    throw error;
  } finally {
    if (warnings > MAX_WARNINGS) report.warnings.push(`It has ${warnings - MAX_WARNINGS} more warnings.`);
    report.inputTokens = (stated ?? summed).inputTokens;
    report.outputTokens = (stated ?? summed).outputTokens;
  }
  if (report.runs === 0) report.warnings.push('It holds no runs.');
}

/** Leaves out the version of the log's format, so that a converted log gives the same ids. */
function idOf({ events, source: { version, ...source }, ...facts }: LoggedRun): string {
  return contentId('import', { ...facts, source, events: events.map((event) => sha256(canonicalJson(event))) });
}

/** The record is written last, so an interrupted import leaves no run with half a trajectory. */
async function store({ imports, trajectories }: Workspace, id: string, run: LoggedRun, file: string): Promise<boolean> {
  if (imports.has(id)) return false;
  const { events, source, ...facts } = run;
  const { stated = '', meaning } = run.outcome;
  const importedAt = new Date().toISOString();
  const startedAt = run.startedAt ?? importedAt;
  const start: EventBody = { type: 'start', turn: 0, formatVersion: FORMAT_VERSION, id, actor: run.actor, startedAt };
  const end: EventBody[] = meaning
    ? [{ type: 'end', turn: run.turns, outcome: meaning, reason: `The source states: ${stated}.` }]
    : [];

  using trajectory = trajectories.begin(id);
  for (const [seq, event] of [start, ...events, ...end].entries()) trajectory.append({ seq, atMs: 0, ...event });
  const { attempt } = trajectory;
  return await imports.commit({
    formatVersion: FORMAT_VERSION,
    id,
    attempt,
    source: { ...source, file },
    ...facts,
    importedAt,
  });
}
