// Failed runs with people's labels, in the two JSON files that the AgentRx project publishes for tau-bench.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import { grouped } from '../../domain/grouped.js';
import { blame, MIB } from '../../input/regular-file.js';
import { readTextFile } from '../../input/text-file.js';
import { isObject, Label, shaped } from './log-fields.js';
import type { LoggedRun } from './logged-run.js';
import { readMessageLog } from './read-message-log.js';

export const MAX_LABELLED_BYTES = 64 * MIB;
export const MAX_LABELLED_FILES = 20;

const Runs = z.array(z.object({ task_id: Label, traj: z.array(z.looseObject({ role: z.string() })).min(1) }));
const Labels = z.array(
  z.object({
    trajectory_id: Label,
    failures: z.array(z.object({ failure_id: Label, step_number: z.int().min(1), failure_category: z.string() })),
    root_cause: z.object({ failure_id: Label }),
  }),
);

export interface LabelledRun {
  /** What the data calls it. */
  name: string;
  run: LoggedRun;
  /** Of the failure that is labelled as the root cause. A step is a message, and counts from 1. */
  category: string;
  step: number;
  /** The turn that holds the step: a reply of the agent, with what its tools or its user answered. */
  turn: number;
}

interface JsonFile {
  file: string;
  value: unknown;
}

/** Errors in `read` name the file. */
function within<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof SyntaxError) throw new InputError(`is not valid JSON: ${error.message}`, { file });
    throw error instanceof InputError ? new InputError(error.message, { file }) : error;
  }
}

async function jsonFilesIn(folder: string): Promise<JsonFile[]> {
  const names = (await readdir(folder).catch(blame(folder))).filter((name) => /^[^.].*\.json$/i.test(name));
  if (names.length > MAX_LABELLED_FILES)
    throw new InputError(`holds more than the limit of ${MAX_LABELLED_FILES} JSON files`, { file: folder });
  const files: JsonFile[] = [];
  for (const file of names.sort().map((name) => join(folder, name))) {
    const text = await readTextFile(file, MAX_LABELLED_BYTES);
    files.push({ file, value: within(file, () => JSON.parse(text)) });
  }
  return files;
}

function listWith(key: string, what: string, files: readonly JsonFile[], folder: string): JsonFile {
  const [found, ...others] = files.filter(({ value }) => Array.isArray(value) && isObject(value[0]) && key in value[0]);
  if (found && others.length === 0) return found;
  throw new InputError(`needs exactly one JSON file of ${what}: a list whose entries have "${key}"`, { file: folder });
}

/** The files are told by their shape. `categories` are all that the labels use, root causes or not. */
export async function readLabelledRuns(folder: string): Promise<{ runs: LabelledRun[]; categories: string[] }> {
  const files = await jsonFilesIn(folder);
  const [runFile, labelFile] = [
    listWith('traj', 'runs', files, folder),
    listWith('trajectory_id', 'labels', files, folder),
  ];
  const logs = within(runFile.file, () => shaped(Runs, runFile.value, 'a list of runs'));
  const labels = within(labelFile.file, () => shaped(Labels, labelFile.value, 'a list of labels'));
  const logsOf = grouped(logs, ({ task_id: id }) => id);
  const seen = new Set<string>();
  const runs = labels.map(({ trajectory_id: name, failures, root_cause: root }): LabelledRun => {
    const fault = (cause: string): InputError =>
      new InputError(`the label of ${name} ${cause}`, { file: labelFile.file });
    const [log, ...others] = logsOf.get(name) ?? [];
    const failure = failures.find(({ failure_id: id }) => id === root.failure_id);
    if (seen.has(name)) throw fault('is given twice');
    if (!log || others.length > 0) throw fault(`fits ${log ? 'several runs' : 'no run'}`);
    if (!failure) throw fault('has a root cause that is not among its failures');
    const { step_number: step, failure_category: category } = failure;
    if (step > log.traj.length) throw fault(`names step ${step}, but the run has ${log.traj.length}`);
    seen.add(name);
    const read = (messages: unknown[]): LoggedRun => within(runFile.file, () => readMessageLog({ id: name, messages }));
    const turn = log.traj.slice(0, step).filter(({ role }) => role === 'assistant').length;
    return { name, run: read(log.traj), category: category.trim(), step, turn };
  });
  const categories = labels.flatMap(({ failures }) =>
    failures.map(({ failure_category: category }) => category.trim()),
  );
  return { runs, categories: [...new Set(categories)].sort() };
}
