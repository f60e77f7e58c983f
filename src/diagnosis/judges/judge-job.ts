import { z } from 'zod';
import { prompt } from '../../agent/prompt.js';
import type { JobKind } from '../../domain/jobs.js';
import { Judgment } from '../../domain/judgment.js';
import { WrittenQuestion } from '../../domain/question.js';
import type { Model } from '../../model/model.js';
import { ModelSpec } from '../../model/model-spec.js';
import { addUsage, NO_USAGE } from '../../model/usage.js';
import { type Form, requestOf } from './question.js';
import { readReply } from './read-reply.js';

export const ATTEMPTS = 3;

const JudgeInput = z.strictObject({
  model: ModelSpec,
  question: z.string(),
  written: WrittenQuestion.optional(),
  isBlind: z.boolean().optional(),
  isShortened: z.boolean().optional(),
  /** Already redacted. */
  lines: z
    .array(z.strictObject({ turn: z.int().optional(), source: z.string(), texts: z.record(z.string(), z.string()) }))
    .readonly(),
});

export const Said = Judgment.pick({
  ...{ attempts: true, slips: true, usage: true, stopReason: true, servedModel: true },
  ...{ answer: true, missing: true, refusedBy: true },
} as const);
export type Said = z.infer<typeof Said>;

/** True for a refusal, and for what could be one. */
export function isFinal({ missing }: Pick<Judgment, 'missing'>): boolean {
  return missing === 'refusal' || missing === 'no-answer' || missing === 'unknown-stop';
}

/** One question to one model. Only a slip is asked for again. */
export const JUDGE_JOB: JobKind<z.infer<typeof JudgeInput>, Said, { model: Model; form: Form; signal: AbortSignal }> = {
  name: 'judge',
  input: JudgeInput,
  result: Said,
  async work({ lines, isBlind, isShortened }, { model, form, signal }, keep) {
    const question = { ...form, lines, isBlind, isShortened };
    const { system, record, tools } = requestOf(question);
    const slips: Judgment['slips'] = {};
    let usage = NO_USAGE;
    let correction = '';
    for (let attempts = 1; ; attempts++) {
      const reply = await model.generate({
        system: system + correction,
        messages: [{ role: 'user', text: record }],
        tools,
        signal,
        onWait: () => {},
        canBeAskedLater: true,
      });
      usage = addUsage(usage, reply.usage);
      const said = { attempts, slips, usage, stopReason: reply.stopReason, servedModel: reply.servedModel };
      const reading = readReply(reply, question);
      if ('missing' in reading && isFinal(reading)) keep({ ...said, ...reading });
      if (!('slip' in reading)) return { ...said, ...reading };
      slips[reading.slip] = (slips[reading.slip] ?? 0) + 1;
      if (attempts === ATTEMPTS) return { ...said, missing: 'invalid' };
      const values = { problem: reading.problem, attempt: `${attempts + 1}`, attempts: `${ATTEMPTS}` };
      correction = `\n\n${prompt('judges/malformed', values)}`;
    }
  },
};
