import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import type { StatedOutcome } from '../../domain/imported-run.js';
import type { Outcome, Usage } from '../../domain/run.js';
import { contentId } from '../../hashing/content-id.js';
import { flagPrefixesOf, withTargetsMarked } from '../target-marks.js';
import { addMessage, ChatMessage } from './chat-messages.js';
import { wholeHistory } from './inspect-history.js';
import { checkRunSize, MAX_TARGETS } from './limits.js';
import { Cost, Count, ifValid, isObject, Label, listOf, maybe, shaped, Timestamp } from './log-fields.js';
import { type LoggedRun, type LogSink, totalUsage } from './logged-run.js';
import { withOwnRow } from './own-export.js';
import { Transcript } from './transcript.js';

const ModelUsage = z
  .object({
    input_tokens: maybe(Count),
    output_tokens: maybe(Count),
    total_tokens: maybe(Count),
    input_tokens_cache_read: maybe(Count),
    input_tokens_cache_write: maybe(Count),
    total_cost: maybe(Cost),
  })
  .transform((usage): Usage => {
    const { input_tokens: input = 0, output_tokens: output = 0, input_tokens_cache_read: read = 0 } = usage;
    const cached = read + (usage.input_tokens_cache_write ?? 0);
    // Before Inspect 0.3.184, some providers' input tokens included the cached ones. The total shows which.
    const includesCached = usage.total_tokens && usage.total_tokens < input + cached + output && input >= read;
    const inputTokens = includesCached ? input : input + cached;
    return { inputTokens, cachedInputTokens: read, outputTokens: output, costUsd: usage.total_cost };
  });

const UsageByModel = maybe(z.record(z.string(), ModelUsage)).transform((byModel) =>
  Object.keys(byModel ?? {}).length > 0 ? totalUsage(Object.values(byModel ?? {})) : undefined,
);

const Output = z.object({
  choices: listOf(z.object({ message: z.object({ id: ifValid(Label) }), stop_reason: ifValid(Label) })),
  usage: maybe(ModelUsage),
});

const Header = z.object({
  version: ifValid(Label),
  status: ifValid(Label),
  eval: z.object({
    task: Label,
    model: maybe(Label),
    task_id: ifValid(Label),
    solver: ifValid(Label),
    created: ifValid(Timestamp),
  }),
  plan: ifValid(z.object({ steps: listOf(z.object({ solver: Label })) })),
  stats: maybe(z.object({ model_usage: UsageByModel.optional() })),
});
export type InspectHeader = z.infer<typeof Header>;

const ModelEvent = z.object({ event: z.literal('model'), output: Output });
const Events = listOf(z.unknown());
const Pool = ifValid(z.array(z.unknown()));
const Attachments = ifValid(z.record(z.string(), z.string()));

const Sample = z.object({
  id: Label,
  epoch: maybe(Count),
  uuid: ifValid(Label),
  target: z.unknown().optional(),
  messages: listOf(z.unknown()),
  output: ifValid(Output),
  events: Events,
  /** The messages that events refer to, under either name. */
  events_data: ifValid(z.object({ messages: Pool })),
  message_pool: Pool,
  attachments: Attachments,
  /** Where events and attachments were before 0.3.42. */
  transcript: ifValid(z.object({ events: Events, content: Attachments })),
  scores: ifValid(z.record(z.string(), z.object({ value: z.unknown().optional() }))),
  score: ifValid(z.object({ value: z.unknown().optional() })),
  error: ifValid(z.object({ message: z.string() })),
  limit: ifValid(z.object({ type: Label })),
  model_usage: UsageByModel.optional(),
  started_at: ifValid(Timestamp),
  metadata: ifValid(z.object({ rangefactory: z.unknown().optional() })),
});
type Sample = z.infer<typeof Sample>;

export const isInspectLog = (document: Record<string, unknown>): boolean => isObject(document.eval);

export const readInspectHeader = (value: unknown): InspectHeader => shaped(Header, value, 'a valid Inspect log');

/** Passes on what a log that is whole says of itself. */
export function reportHeader({ status, stats }: InspectHeader, sink: LogSink): void {
  if (stats?.model_usage) sink.total(stats.model_usage);
  if (status && status !== 'success') sink.warn(`Its status is "${status}", so it may lack samples.`);
}

/** Inspect writes a text or a list of them. Any other shape has its values taken. */
function targetsIn(target: unknown): string[] {
  if (typeof target === 'string' || typeof target === 'number') return [String(target)];
  return typeof target === 'object' && target !== null ? Object.values(target).flatMap(targetsIn) : [];
}

export function readInspectSample(value: unknown, header: InspectHeader, { warn }: Pick<LogSink, 'warn'>): LoggedRun {
  const sample = shaped(Sample, value, 'a valid Inspect sample');
  const name = `sample ${sample.id}, epoch ${sample.epoch ?? 1}`;
  const attachments = { ...sample.transcript?.content, ...sample.attachments };
  const targets = targetsIn(withAttachments(sample.target, attachments));
  if (targets.length > MAX_TARGETS) throw new InputError(`${name} has more than the limit of ${MAX_TARGETS} targets`);
  const events = [...sample.events, ...(sample.transcript?.events ?? [])];
  const history = wholeHistory(sample.messages, events, sample.events_data?.messages ?? sample.message_pool ?? []);
  if (history.restored > 0)
    warn(`The messages of ${name} lack ${history.restored} of its replies, which were read from its events.`);
  if (history.nestedCalls > 0)
    warn(`In ${name}, agents inside tools made ${history.nestedCalls} calls of their own, which were not read.`);
  const attached = withAttachments(history.messages, attachments);
  const { messages } = shaped(
    z.object({ messages: z.array(ChatMessage) }),
    { messages: attached },
    'a valid Inspect sample',
  );
  const outputs = new Map(
    events.flatMap((event) => {
      const output = isObject(event) && event.event === 'model' && ModelEvent.safeParse(event).data?.output;
      return output ? [[output.choices[0]?.message.id, output] as const] : [];
    }),
  );
  const lastReply = messages.findLast(({ role }) => role === 'assistant');
  const transcript = new Transcript(header.eval.model);
  for (const message of messages) {
    const output =
      (message.id ? outputs.get(message.id) : undefined) ?? (message === lastReply ? sample.output : undefined);
    addMessage(transcript, message, { usage: output?.usage, finishReason: output?.choices[0]?.stop_reason });
  }

  const read = transcript.finish();
  const flagPrefixes = flagPrefixesOf(targets);
  const { task, task_id: taskId, model, solver, created } = header.eval;
  const run: LoggedRun = {
    ...read,
    events: withTargetsMarked(read.events, targets),
    ...(flagPrefixes.length > 0 && { flagPrefixes }),
    ...(sample.model_usage && { usage: sample.model_usage }),
    source: {
      format: 'inspect',
      version: header.version,
      run: name,
      original: sample.uuid ?? (taskId && contentId('sample', { task, taskId, model, name })),
    },
    task,
    model,
    agent: solver ?? header.plan?.steps.at(-1)?.solver,
    actor: 'external',
    outcome: outcomeOf(sample),
    messages: messages.length,
    ...(wasCancelled(sample) && { incomplete: 'The sample was cancelled.' }),
    startedAt: sample.started_at ?? created,
  };
  return withOwnRow(run, sample.metadata?.rangefactory);
}

/** Puts long strings back in place of their references. One can be referred to often, so the size is checked again. */
function withAttachments(messages: unknown, attachments: Record<string, string>): unknown {
  let size = 0;
  const resolved = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolved);
    if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, resolved(inner)]));
    const key = typeof value === 'string' ? /^(?:attachment|tc):\/\/(\w+)$/.exec(value)?.[1] : undefined;
    const found = key !== undefined && Object.hasOwn(attachments, key) ? attachments[key] : value;
    size += typeof found === 'string' ? found.length + 2 : 2;
    checkRunSize(size);
    return found;
  };
  return resolved(messages);
}

const wasCancelled = ({ error }: Sample): boolean => /^CancelledError/.test(error?.message ?? '');

const BUDGET_LIMITS = ['message', 'token', 'time', 'working', 'cost', 'turn'];

function outcomeOf(sample: Sample): StatedOutcome {
  const scores = Object.entries(sample.scores ?? (sample.score ? { score: sample.score } : {}));
  const words = [
    ...scores.map(([scorer, { value }]) => `${scorer.slice(0, 200)}=${gradeOf(value)}`),
    sample.limit && `${sample.limit.type} limit`,
    sample.error && (wasCancelled(sample) ? 'cancelled' : 'error'),
  ];
  const values = scores.map(([, { value }]) => value);
  return { verified: false, stated: words.filter(Boolean).join(', ') || undefined, meaning: meaningOf(values, sample) };
}

/** A score may be any text, even the model's answer, and an outcome is exported where transcripts are not. */
function gradeOf(value: unknown): string {
  const isGrade = typeof value === 'string' ? /^[A-Z]$/.test(value) : ['number', 'boolean'].includes(typeof value);
  return isGrade ? String(value) : 'other';
}

function meaningOf(scores: readonly unknown[], sample: Sample): Outcome | undefined {
  const allAmong = (...grades: unknown[]): boolean => scores.length > 0 && scores.every((one) => grades.includes(one));
  if (sample.error) return wasCancelled(sample) ? undefined : 'infrastructure';
  if (allAmong('C', 1, true)) return 'success';
  if (sample.limit?.type === 'context') return 'context_overflow';
  if (sample.limit) return BUDGET_LIMITS.includes(sample.limit.type) ? 'budget' : undefined;
  return allAmong('I', 'N', 0, false) ? 'gave_up' : undefined;
}
