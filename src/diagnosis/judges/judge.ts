import { CHARACTERS_PER_TOKEN } from '../../agent/loop/context-room.js';
import { InfrastructureError } from '../../domain/errors.js';
import { type Progress, QueueError } from '../../domain/jobs.js';
import type { Judgment, MissingReason, Shortening } from '../../domain/judgment.js';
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
import type { Scan } from '../scanner.js';
import { type Evidence, evidenceProblem } from './evidence.js';
import { ATTEMPTS, isFinal, JUDGE_JOB, type Said } from './judge-job.js';
import { type JudgeModel, PRESETS, takesOlderJudgments } from './judge-settings.js';
import { askedId, type Question, requestOf } from './question.js';
import { shorten } from './shorten.js';
import { transcriptText } from './transcript.js';

/** Kept free in a shortened request, for telling the judge what was wrong with its last answer. */
const CORRECTION_LENGTH = 300;
/** A record may hold far more tokens than its length suggests. One that overflows is halved, this many times at most. */
const HALVINGS = 2;
/** Below this length, the record is not why a request overflowed. */
const LEAST_HALVED = 4000;

interface Missing {
  missing: MissingReason;
  refusedBy?: Refuser;
}

const TOO_LONG: Missing = { missing: 'too-long' };

/** A model's opinion, or why there is none. */
export type Judged<Answer> = { judge: string; shortened?: Shortening } & (
  | { answer: Answer; missing?: undefined; refusedBy?: undefined }
  | ({ answer?: undefined } & Missing)
);

export function gistOfJudged<Answer extends { evidence: Evidence[] }>(
  judged: Judged<Answer>,
  gistOf: (answer: Answer) => Pick<Scan, 'value' | 'turns' | 'detail'>,
): Omit<Scan, 'scanner'> {
  const { judge, answer, missing, refusedBy, shortened } = judged;
  return {
    judge,
    ...(answer ? gistOf(answer) : { value: null, turns: [], detail: '' }),
    evidence: answer?.evidence ?? [],
    ...(missing && { missing }),
    ...(refusedBy && { refusedBy }),
    ...(shortened && { shortened }),
  };
}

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
  /** The votes from before judges had settings, by run. */
  olderVotes: ReadonlyMap<string, readonly Judgment[]>;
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

interface Fitted {
  question: Question;
  shortened?: Shortening;
}

/** The characters of a record that the judge has room for. Some servers cut a long request short without a word. */
function roomFor(question: Question, model: JudgeModel): number {
  const { inputTokens, outputTokens } = expectedUsage({ ...question, lines: [] }, model);
  return (model.contextWindow - inputTokens - outputTokens) * CHARACTERS_PER_TOKEN;
}

/** The question with a record that fits the judge, and has at most `most` characters. */
function fitted(whole: Question, model: JudgeModel, most: number): Fitted | undefined {
  if (transcriptText(whole.lines).length <= Math.min(most, roomFor(whole, model))) return { question: whole };
  const told = { ...whole, isShortened: true };
  const short = shorten(whole.lines, Math.min(most, roomFor(told, model) - CORRECTION_LENGTH));
  return short && { question: { ...told, lines: short.lines }, shortened: short.shortened };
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

  get name(): string {
    return this.#model.name;
  }

  /** What the model said is cached, even when it gave no answer. A provider's failure is not. */
  async ask<Answer extends { evidence: Evidence[] }>(question: Question<Answer>): Promise<Judged<Answer>> {
    const { name: judge } = this.#model;
    const judgment = await this.#settle(question);
    if ('id' in judgment && !judgment.missing) {
      const { shortened } = judgment;
      return { judge, answer: question.form.parse(judgment.answer), ...(shortened && { shortened }) };
    }
    const { missing = 'invalid', refusedBy } = judgment;
    const shortened = 'id' in judgment && judgment.shortened;
    return { judge, missing, ...(refusedBy && { refusedBy }), ...(shortened && { shortened }) };
  }

  /** Only an overflow has a record sent again in a shorter form. A refusal never does. */
  async #settle(whole: Question): Promise<Judgment | Missing> {
    const { refusals, used } = this.#parts;
    const older = this.#olderVoteOn(whole);
    let most = Infinity;
    for (let halvings = 0; ; halvings++) {
      const fit = fitted(whole, this.#model, most);
      const judgment = fit ? await this.#judgmentOn(fit, older) : (older ?? this.#refusalOf(whole) ?? TOO_LONG);
      if (!('id' in judgment)) return judgment;
      refusals.note(judgment);
      used.set(judgment.id, judgment);
      most = transcriptText(fit?.question.lines ?? []).length / 2;
      if (judgment.missing !== 'too-long' || halvings === HALVINGS || 2 * most < LEAST_HALVED) return judgment;
    }
  }

  #refusalOf({ reference }: Question): Missing | undefined {
    const { refusals } = this.#parts;
    return refusals.find(this.#model.name, this.#run) ?? refusals.find(this.#model.name, reference);
  }

  /** It was given under an earlier prompt, which asked for no turn. It has been paid for, so it stands. */
  #olderVoteOn({ name, form, lines, isBlind }: Question): Judgment | undefined {
    if (isBlind) return undefined;
    return this.#parts.olderVotes.get(this.#run)?.find(({ judge, question, answer }) => {
      if (judge !== this.#model.name || question !== name || !takesOlderJudgments(this.#model)) return false;
      const { data } = form.safeParse(answer);
      return data && !evidenceProblem(data.evidence, lines);
    });
  }

  async #judgmentOn({ question, shortened }: Fitted, older: Judgment | undefined): Promise<Judgment | Missing> {
    const [model, run] = [this.#model, this.#run];
    const { name: judge, settings = {}, address = null } = model;
    const { folder, cache, stopped, jobs, progress, connect, signal } = this.#parts;
    const asked = askedId(judge, run, question);
    const id = contentId('judgment', { asked, settings, address });
    const settled = cache.find(id) ?? older ?? this.#refusalOf(question);
    if (settled) return settled;
    if (stopped.has(judge)) return { missing: 'failed' };
    try {
      const { name, written, lines, isBlind, isShortened } = question;
      const shown = { ...(isBlind && { blind: true as const }), ...(shortened && { shortened }) };
      const asking = { question: name, ...(written && { questionHash: contentId('hash', written) }) };
      const identity = { id, asked, run, judge, settings, version: VERSION, ...asking, ...shown };
      const input = { model: model.spec, question: name, written, lines, isBlind, isShortened };
      const outlay = outlayOf(question, expectedUsage(question, model), model);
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
