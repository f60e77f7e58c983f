import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import yazl from 'yazl';
import { grouped } from '../../domain/grouped.js';
import { contentId } from '../../hashing/content-id.js';
import { mean } from '../../stats/descriptive.js';
import type { Corpus } from './corpus.js';
import { type InspectLog, logsByTask, singleLog } from './inspect-logs.js';
import { inspectSample, inspectScores, inspectSummary, inspectUsage, NO_MODEL } from './inspect-sample.js';
import { totalUsage } from './logged-run.js';

const metricOf = (scorer: string): string => (scorer === 'progress' ? 'mean' : 'accuracy');

/** As Inspect works them out: the mean over samples of each one's mean over its epochs. */
function scoresOf({ samples }: InspectLog): { name: string; [field: string]: unknown }[] {
  const given = samples.flatMap(({ row, key }) =>
    Object.entries(inspectScores(row) ?? {}).map(([scorer, { value }]) => ({
      scorer,
      sample: key.id,
      value: typeof value === 'number' ? value : Number(value === 'C'),
    })),
  );
  const sampleCount = new Set(samples.map(({ key }) => key.id)).size;
  return [...grouped(given, ({ scorer }) => scorer)].map(([name, scores]) => {
    const means = [...grouped(scores, ({ sample }) => sample).values()].map((own) =>
      mean(own.map(({ value }) => value)),
    );
    return {
      ...{ name, scorer: name, scored_samples: means.length, unscored_samples: sampleCount - means.length },
      metrics: { [metricOf(name)]: { name: metricOf(name), value: mean(means) } },
    };
  });
}

const idOf = ({ samples }: InspectLog, { profile }: Corpus): string =>
  contentId('corpus', { ids: samples.map(({ row }) => row.id), profile });

function headerOf(log: InspectLog, corpus: Corpus): Record<string, unknown> {
  const { profile, createdAt } = corpus;
  const { task, conditions, samples } = log;
  const id = idOf(log, corpus);
  const ids = [...new Set(samples.map(({ key }) => key.id))];
  const byModel = grouped(
    samples.map(({ row }) => row),
    ({ model }) => model ?? NO_MODEL,
  );
  const [model = NO_MODEL, ...others] = byModel.keys();
  const scores = conditions ? scoresOf(log) : [];
  return {
    version: 2,
    status: 'success',
    eval: {
      ...{ eval_id: id, run_id: id, task_id: id, created: createdAt, task, task_args: conditions },
      dataset: { samples: ids.length, sample_ids: ids },
      model: others.length > 0 ? 'rangefactory/several' : model,
      config: { epochs: samples.reduce((most, { key }) => Math.max(most, key.epoch), 1) },
      scorers: scores.map(({ name }) => ({ name, metrics: [{ name: `inspect_ai/${metricOf(name)}` }] })),
      metadata: { profile },
    },
    plan: { name: 'plan', steps: [] },
    results: { total_samples: samples.length, completed_samples: samples.length, scores },
    stats: {
      started_at: createdAt,
      completed_at: createdAt,
      model_usage: Object.fromEntries([...byModel].map(([name, rows]) => [name, inspectUsage(totalUsage(rows))])),
    },
  };
}

export async function writeInspectJson(corpus: Corpus, file: string): Promise<void> {
  const log = singleLog(corpus);
  await pipeline(async function* () {
    yield `${JSON.stringify(headerOf(log, corpus)).slice(0, -1)},"samples":[`;
    for (const [index, { row, key, text }] of log.samples.entries())
      yield `${index > 0 ? ',' : ''}\n${JSON.stringify(inspectSample(row, key, await text(), corpus.createdAt))}`;
    yield '\n]}\n';
  }, createWriteStream(file));
}

async function writeArchive(log: InspectLog, corpus: Corpus, file: string, mode: number): Promise<void> {
  const zip = new yazl.ZipFile();
  const add = (name: string, value: unknown): void => zip.addBuffer(Buffer.from(JSON.stringify(value)), name);
  const fill = async (): Promise<void> => {
    try {
      add('header.json', headerOf(log, corpus));
      add(
        'summaries.json',
        log.samples.map(({ row, key }) => ({ ...inspectSummary(row, key), completed: true })),
      );
      for (const { row, key, text } of log.samples)
        add(`samples/${key.id}_epoch_${key.epoch}.json`, inspectSample(row, key, await text(), corpus.createdAt));
    } finally {
      zip.end();
    }
  };
  // Both are awaited to their end, so that nothing is still being written when a failed draft is removed.
  const ends = await Promise.allSettled([fill(), pipeline(zip.outputStream, createWriteStream(file, { mode }))]);
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
}

export function writeInspectArchive(corpus: Corpus, file: string, mode: number): Promise<void> {
  return writeArchive(singleLog(corpus), corpus, file, mode);
}

/** Several logs are named as Inspect names its own: TIME_TASK_ID.eval. */
export async function writeInspectFolder(corpus: Corpus, folder: string, mode: number): Promise<void> {
  const logs = corpus.runs.length > 0 ? logsByTask(corpus) : [singleLog(corpus)];
  const time = `${corpus.createdAt.slice(0, 19).replaceAll(':', '-')}+00-00`;
  for (const log of logs) {
    const task = log.task.replace(/[^A-Za-z0-9]+/g, '-').slice(0, 120);
    const name = logs.length > 1 ? `${time}_${task}_${idOf(log, corpus)}` : 'rangefactory';
    await writeArchive(log, corpus, join(folder, `${name}.eval`), mode);
  }
}
