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

/** What Inspect lists of a sample without opening it. The scorer's name says whether our verifier gave the score. */
export function inspectSummary(row: CorpusRow): Record<string, unknown> {
  const score = { value: row.outcome === 'success' ? 'C' : 'I', explanation: row.outcome };
  return {
    id: row.id,
    epoch: 1,
    uuid: row.id,
    input: row.task ?? row.id,
    target: '',
    // Inspect would count a score in its own metrics.
    scores: (row.setAside === undefined ? row.outcome : undefined) && { [row.verified ? 'verified' : 'stated']: score },
    model_usage: { [row.model ?? NO_MODEL]: inspectUsage(row) },
    started_at: row.startedAt,
    total_time: row.wallMs && row.wallMs / 1000,
    working_time: row.activeMs && row.activeMs / 1000,
  };
}

/** `createdAt` dates the events of a run whose start is unknown, since Inspect demands a time. */
export function inspectSample(row: CorpusRow, { events = [], ...given }: RunText, createdAt: string): object {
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
    ...inspectSummary(row),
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

const STOP_REASONS = new Map([
  ['stop', 'stop'],
  ['length', 'max_tokens'],
  ['tool-calls', 'tool_calls'],
  ['content-filter', 'content_filter'],
]);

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
      choices: [{ message, stop_reason: STOP_REASONS.get(reply.finishReason) ?? 'unknown' }],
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
