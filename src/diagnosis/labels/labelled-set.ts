import { prompt } from '../../agent/prompt.js';
import { InputError } from '../../domain/errors.js';
import { FORMAT_VERSION, firstDuplicate } from '../../domain/names.js';
import { WrittenQuestion } from '../../domain/question.js';
import { type LabelledRun, readLabelledRuns } from '../../exchange/logs/read-labelled-runs.js';
import { contentId } from '../../hashing/content-id.js';
import { parseSettings } from '../../input/parse-settings.js';
import type { StoredRun } from '../../workspace/stored-runs.js';
import type { Label } from './label-file.js';
import { labellingOf, plain } from './labelling.js';

/** Other people's runs and labels, with the question whose answers are held against those labels. */
export interface LabelledSet {
  question: WrittenQuestion;
  cases: { name: string; step: number; run: StoredRun; label: Label }[];
}

/**
 * It is never stored, so that it enters no export and is sent to no later judge. Its id comes from its content, so its
 * judgments, and a refusal, are found again.
 */
function unstoredRun({ run: { events, ...facts } }: LabelledRun): StoredRun {
  const id = contentId('labelled', events);
  const { task, agent, model, actor, turns, toolCalls, usage } = facts;
  const source = { ...facts.source, file: 'labelled runs' };
  return {
    ...{ id, origin: 'imported', task, agent, model, actor, turns, toolCalls, usage, outcome: undefined },
    record: { ...facts, formatVersion: FORMAT_VERSION, id, attempt: 1, source, importedAt: new Date().toISOString() },
    async *events() {
      for (const [seq, event] of events.entries()) yield { seq, atMs: 0, ...event };
    },
  };
}

/** The data names its categories without defining them, and so does this question. */
function rootFailureAmong(categories: readonly string[]): WrittenQuestion {
  const choices = Object.fromEntries(categories.map((category) => [category, null]));
  const [question, turn] = [prompt('judges/root-failure'), prompt('judges/root-failure-turn')];
  return parseSettings(WrittenQuestion, { name: 'root-failure', question, choices, turn }, "The labels' categories");
}

/** `own` takes the place of the bundled question. It must offer each labelled category, and ask for a turn. */
export async function readLabelledSet(folder: string, own?: WrittenQuestion): Promise<LabelledSet> {
  const { runs, categories } = await readLabelledRuns(folder);
  const question = own ?? rootFailureAmong(categories);
  if (question.turn === undefined) throw new InputError(`the question "${question.name}" needs the key "turn"`);
  const { read } = labellingOf(question);
  const cases = runs.map((one) => {
    const value = read(plain(one.category));
    if (value === undefined) throw new InputError(`the question "${question.name}" needs the choice "${one.category}"`);
    return { name: one.name, step: one.step, run: unstoredRun(one), label: { value, turn: one.turn } };
  });
  const twice = firstDuplicate(cases.map(({ run }) => run.id));
  if (twice) throw new InputError('holds the same run under two names', { file: folder });
  return { question, cases };
}
