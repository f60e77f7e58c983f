import type { Usage } from '../../domain/run.js';
import type { CorpusRow, RunText } from './corpus.js';
import { type AgentStep, argumentsOf, resultNote, stepsOf, timeAfter } from './steps.js';

/** Inspect's name for the absence of a model. */
export const NO_MODEL = 'none/none';

/** Inspect's input tokens exclude the cached ones. */
export function inspectUsage({
  inputTokens,
  cachedInputTokens,
  outputTokens,
  reasoningTokens,
  costUsd,
}: Usage): object {
  return {
    input_tokens: Math.max(0, inputTokens - cachedInputTokens),
    input_tokens_cache_read: cachedInputTokens,
    output_tokens: outputTokens,
    reasoning_tokens: reasoningTokens,
    total_tokens: inputTokens + outputTokens,
    total_cost: costUsd,
  };
}

export interface SampleKey {
  id: string;
  epoch: number;
}

type Scores = Record<string, { value: 'C' | 'I' | number; explanation?: string }>;

/** The first scorer's name says whether our verifier gave it. A run that is set aside has none: Inspect would count it. */
export function inspectScores({ outcome, verified, progress, setAside }: CorpusRow): Scores | undefined {
  if (outcome === undefined || setAside !== undefined) return undefined;
  return {
    [verified ? 'verified' : 'stated']: { value: outcome === 'success' ? 'C' : 'I', explanation: outcome },
    ...(progress !== undefined && { progress: { value: progress } }),
  };
}

/** What Inspect lists of a sample without opening it. */
export function inspectSummary(row: CorpusRow, key: SampleKey): Record<string, unknown> {
  return {
    ...key,
    uuid: row.id,
    input: row.task ?? row.id,
    target: '',
    scores: inspectScores(row),
    model_usage: { [row.model ?? NO_MODEL]: inspectUsage(row) },
    started_at: row.startedAt,
    total_time: row.wallMs && row.wallMs / 1000,
    working_time: row.activeMs && row.activeMs / 1000,
  };
}

/** `createdAt` dates the events of a run whose start is unknown, since Inspect demands a time. */
export function inspectSample(
  row: CorpusRow,
  key: SampleKey,
  { events = [], ...given }: RunText,
  createdAt: string,
): object {
  const messages: object[] = [];
  const inspectEvents: object[] = [];
  let sent = 0;
  for (const step of stepsOf(events)) {
    const id = `${row.id}-${messages.length}`;
    const metadata = { rangefactory: step.note };
    if (step.source !== 'agent') {
      messages.push({ id, role: step.source, content: step.text, metadata });
      continue;
    }
    const message = { id, ...assistantMessage(step), metadata };
    const timestamp = timeAfter(row.startedAt ?? createdAt, step.atMs);
    // Only what is new since the last reply is repeated as input, which keeps a log linear in its length.
    const happened = eventsOf(step, message, messages.slice(sent));
    inspectEvents.push(...happened.map((event) => ({ timestamp, working_start: step.atMs / 1000, ...event })));
    sent = messages.push(message);
    for (const result of step.results) {
      messages.push({
        id: `${row.id}-${messages.length}`,
        role: 'tool',
        tool_call_id: result.callId,
        function: result.name,
        content: result.output,
        metadata: { rangefactory: { result: resultNote(result) } },
      });
    }
  }
  return {
    ...inspectSummary(row, key),
    output: finalOutput(row),
    input: events.find((event) => event.type === 'task')?.text ?? row.task ?? row.id,
    metadata: { rangefactory: { ...row, ...given } },
    messages,
    events: inspectEvents,
  };
}

function assistantMessage({ reply, calls }: AgentStep): object {
  const { text = '', reasoning, model } = reply ?? {};
  const toolCalls = calls.map((call) => ({
    id: call.id,
    function: call.name,
    arguments: argumentsOf(call),
    type: 'function',
  }));
  return {
    role: 'assistant',
    model,
    content: reasoning
      ? [
          { type: 'reasoning', reasoning },
          { type: 'text', text },
        ]
      : text,
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };
}

const STOP_REASONS = new Map<string, string>([
  ['stop', 'stop'],
  ['length', 'max_tokens'],
  ['tool-calls', 'tool_calls'],
  ['content-filter', 'content_filter'],
  ['refusal', 'content_filter'],
  ['context-overflow', 'model_length'],
  // An imported Inspect log has Inspect's own words.
  ...['max_tokens', 'tool_calls', 'content_filter', 'model_length'].map((word) => [word, word] as const),
]);

const LAST_STOP_REASONS = new Map<CorpusRow['outcome'], string>([
  ['refusal', 'content_filter'],
  ['context_overflow', 'model_length'],
]);

/** A request that was blocked or too long has no reply, and a run may be exported without its replies. */
function finalOutput({ outcome, model = NO_MODEL }: CorpusRow): object | undefined {
  const reason = LAST_STOP_REASONS.get(outcome);
  return reason
    ? { model, choices: [{ message: { role: 'assistant', content: '' }, stop_reason: reason }] }
    : undefined;
}

const stopReasonOf = ({ refusedBy, finishReason }: NonNullable<AgentStep['reply']>): string =>
  refusedBy ? 'content_filter' : (STOP_REASONS.get(finishReason) ?? 'unknown');

function eventsOf({ reply, results }: AgentStep, message: object, input: object[]): object[] {
  const asked = reply && {
    event: 'model',
    model: reply.model,
    role: reply.role,
    input,
    tools: [],
    tool_choice: 'auto',
    config: {},
    output: {
      model: reply.model,
      choices: [{ message, stop_reason: stopReasonOf(reply) }],
      usage: inspectUsage(reply.usage),
    },
    working_time: reply.durationMs / 1000,
  };
  const ran = results.map(({ callId: id, name, input: given, output, durationMs }) => ({
    event: 'tool',
    type: 'function',
    id,
    function: name,
    arguments: argumentsOf({ id, name, input: given }),
    result: output,
    working_time: durationMs / 1000,
  }));
  return asked ? [asked, ...ran] : ran;
}
