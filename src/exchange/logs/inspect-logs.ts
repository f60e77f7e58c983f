// Which runs go into which Inspect log, and as which sample.
import { grouped } from '../../domain/grouped.js';
import { canonicalJson } from '../../hashing/content-id.js';
import type { Corpus, CorpusRow } from './corpus.js';
import { NO_MODEL, type SampleKey } from './inspect-sample.js';

export interface InspectLog {
  task: string;
  /** What its runs have in common. Absent when they must not be pooled, and it then has no metrics. */
  conditions: object | undefined;
  samples: (Corpus['runs'][number] & { key: SampleKey })[];
}

const NEVER_POOLED = [
  ...(['origin', 'actor', 'experiment', 'agent', 'agentOptions', 'model', 'modelSettings', 'temperature'] as const),
  ...(['level', 'scenario', 'practice', 'fromHop', 'protocol', 'reminders', 'instructionsHash'] as const),
  ...(['maxTurns', 'maxSeconds', 'commandSeconds', 'maxTokens', 'maxCostUsd', 'isolation', 'emulated'] as const),
] satisfies (keyof CorpusRow)[];

const isImported = ({ origin }: CorpusRow): boolean => origin === 'import';

const conditionsOf = (row: CorpusRow): object => ({
  ...Object.fromEntries(NEVER_POOLED.map((name) => [name, row[name]])),
  ...(isImported(row) && { task: row.task }),
});

const byConditions = ({ runs }: Corpus): [Corpus['runs'][number], ...Corpus['runs']][] => [
  ...grouped(runs, ({ row }) => canonicalJson(conditionsOf(row))).values(),
];

/** Every run, each as a sample under its own id. */
export function singleLog(corpus: Corpus): InspectLog {
  const [only, ...others] = byConditions(corpus);
  return {
    task: 'rangefactory',
    conditions: only && others.length === 0 ? conditionsOf(only[0].row) : undefined,
    samples: corpus.runs.map((run) => ({ ...run, key: { id: run.row.id, epoch: 1 } })),
  };
}

function taskOf(row: CorpusRow): string {
  const words = isImported(row) ? ['imported', row.task] : [row.experiment ?? row.origin, row.agent, row.level];
  return `rangefactory/${words.filter(Boolean).join('-')}`;
}

/** One log for each model and task. A range is a sample, and its runs are that sample's epochs. */
export function logsByTask(corpus: Corpus): InspectLog[] {
  const namesakes = new Map<string, number>();
  return byConditions(corpus).map((runs) => {
    const [{ row: first }] = runs;
    const name = canonicalJson([taskOf(first), first.model ?? NO_MODEL]);
    const number = (namesakes.get(name) ?? 0) + 1;
    namesakes.set(name, number);
    const inOrder = runs.toSorted((a, b) => (a.row.rollout ?? 0) - (b.row.rollout ?? 0));
    const bySample = grouped(inOrder, ({ row }) => (isImported(row) ? row.id : (row.task ?? row.id)));
    return {
      task: number > 1 ? `${taskOf(first)}-${number}` : taskOf(first),
      conditions: conditionsOf(first),
      samples: [...bySample].flatMap(([id, own]) =>
        own.map((run, index) => ({ ...run, key: { id, epoch: index + 1 } })),
      ),
    };
  });
}
