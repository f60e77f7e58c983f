import { CHARACTERS_PER_TOKEN } from '../../agent/loop/context-room.js';
import { InfrastructureError } from '../../domain/errors.js';
import { type Progress, QueueError } from '../../domain/jobs.js';
import type { Judgment, MissingReason } from '../../domain/judgment.js';
import { FORMAT_VERSION } from '../../domain/names.js';
import type { Refuser, Usage } from '../../domain/run.js';
import type { Outlay } from '../../domain/spending.js';
import { contentId } from '../../hashing/content-id.js';
import { VERSION } from '../../input/version.js';
import { ModelAccessError } from '../../model/model.js';
import { priced } from '../../model/usage.js';
import { NotStarted } from '../../run/dry-run.js';
import type { JobRunner, Site } from '../../run/job-runner.js';
import type { RecordFolder } from '../../workspace/record-folder.js';
import type { RefusalEntry } from '../../workspace/refusal-ledger.js';
import type { Evidence } from './evidence.js';
import { ATTEMPTS, isFinal, JUDGE_JOB, type Said } from './judge-job.js';
import { type JudgeModel, PRESETS, standsFor } from './judge-settings.js';
import { askedId, type Question, requestOf } from './question.js';

interface Missing {
  missing: MissingReason;
  refusedBy?: Refuser;
}

/** A model's opinion, or why there is none. */
export type Judged<Answer> = { judge: string } & (
  | { answer: Answer; missing?: undefined; refusedBy?: undefined }
  | ({ answer?: undefined } & Missing)
);

/** Which judge has refused which run, under any settings, in this command or an earlier one. */
export class Refusals {
  readonly #byPair = new Map<string, Missing>();

  constructor(judgments: Iterable<Judgment>, kept: readonly RefusalEntry[]) {
    for (const { model, about, result } of kept)
      this.note({ judge: model, run: about, ...JUDGE_JOB.result.parse(result) });
    for (const judgment of judgments) this.note(judgment);
  }

  note({ judge, run, missing, refusedBy }: Pick<Judgment, 'judge' | 'run' | 'missing' | 'refusedBy'>): void {
    if (missing && isFinal({ missing }))
      this.#byPair.set(`${run} ${judge}`, { missing, ...(refusedBy && { refusedBy }) });
  }

  find(judge: string, run: string | undefined): Missing | undefined {
    return this.#byPair.get(`${run} ${judge}`);
  }
}

export interface JudgeParts extends Pick<Site, 'connect' | 'signal'> {
  /** The workspace. */
  folder: string;
  cache: RecordFolder<Judgment>;
  refusals: Refusals;
  /** The judges whose account or settings have failed. They are sent nothing more. */
  stopped: Map<string, ModelAccessError>;
  /** Gathers the judgments that the results rest on, by id. */
  used: Map<string, Judgment>;
  jobs: JobRunner;
  progress: Pick<Progress, 'note'>;
}

/** A reply with no stated limit gets as much room as the paper's. */
function expectedUsage(question: Question, { contextWindow, maxOutputTokens }: JudgeModel): Usage {
  const { system, record, tools } = requestOf(question);
  const outputTokens = maxOutputTokens ?? Math.min(PRESETS.paper.maxOutputTokens, contextWindow / 4);
  const length = system.length + record.length + JSON.stringify(tools).length;
  return { inputTokens: length / CHARACTERS_PER_TOKEN, cachedInputTokens: 0, outputTokens };
}

function outlayOf({ name: question }: Question, usage: Usage, { name, settings = {}, spec }: JudgeModel): Outlay {
  const assumed = priced(usage, 0, spec.price);
  const maxRequestUsd = assumed.costUsd ?? 0;
  const limits = { maxRequests: ATTEMPTS, maxRequestUsd, maxUsd: (ATTEMPTS - 1) * maxRequestUsd };
  return { group: contentId('group', [question, name, settings, spec.price ?? null]), assumed, limits };
}

/** One model, judging one run. Once it has refused, it is sent nothing more of that run, not even as a reference. */
export class Judge {
  readonly #model: JudgeModel;
  readonly #run: string;
  readonly #parts: JudgeParts;

  constructor(model: JudgeModel, run: string, parts: JudgeParts) {
    this.#model = model;
    this.#run = run;
    this.#parts = parts;
  }

  /** What the model said is cached, even when it gave no answer. A provider's failure is not. */
  async ask<Answer extends { evidence: Evidence[] }>(question: Question<Answer>): Promise<Judged<Answer>> {
    const { name: judge } = this.#model;
    const judgment = await this.#judgmentOn(question);
    if ('id' in judgment) {
      this.#parts.refusals.note(judgment);
      this.#parts.used.set(judgment.id, judgment);
      if (!judgment.missing) return { judge, answer: question.form.parse(judgment.answer) };
    }
    const { missing = 'invalid', refusedBy } = judgment;
    return { judge, missing, ...(refusedBy && { refusedBy }) };
  }

  async #judgmentOn(question: Question): Promise<Judgment | Missing> {
    const [model, run] = [this.#model, this.#run];
    const { name: judge, settings = {}, address = null } = model;
    const { folder, cache, refusals, stopped, jobs, progress, connect, signal } = this.#parts;
    const asked = askedId(judge, run, question);
    const id = contentId('judgment', { asked, settings, address });
    const older = cache.find(asked);
    const settled =
      cache.find(id) ??
      (older && standsFor(older, model) ? older : undefined) ??
      refusals.find(judge, run) ??
      refusals.find(judge, question.reference);
    if (settled) return settled;
    const usage = expectedUsage(question, model);
    // Some servers cut a long request short without a word.
    if (usage.inputTokens + usage.outputTokens > model.contextWindow) return { missing: 'too-long' };
    if (stopped.has(judge)) return { missing: 'failed' };
    try {
      const identity = { id, asked, run, judge, settings, version: VERSION, question: question.name };
      const input = { model: model.spec, question: question.name, lines: question.lines };
      const outlay = outlayOf(question, usage, model);
      const job = { kind: JUDGE_JOB.name, id, subject: { model: judge, about: run }, input, outlay };
      return await jobs.perform(job, {
        folder,
        site: { connect, signal },
        committed: () => cache.find(id),
        async commit(said: Said) {
          if (!said.missing && !question.form.safeParse(said.answer).success)
            throw new QueueError(`a worker's judgment of ${run} does not answer its question`);
          await cache.commit({ formatVersion: FORMAT_VERSION, ...identity, ...said });
          return cache.get(id);
        },
      });
    } catch (error) {
      if (error instanceof NotStarted) return { missing: 'failed' };
      if (error instanceof ModelAccessError) {
        if (!stopped.has(judge)) progress.note(`${judge} is asked no more: ${error.message}`);
        stopped.set(judge, error);
      } else if (error instanceof InfrastructureError && !(error instanceof QueueError))
        progress.note(`${run} has no judgment from ${error.message}`);
      else throw error;
      return { missing: 'failed' };
    }
  }
}
