import { z } from 'zod';
import type { StatedOutcome } from '../../domain/imported-run.js';
import type { Outcome } from '../../domain/run.js';
import { ApiMessage, factsOf, StatedUsage, Tokens, unquoted } from './api-message.js';
import { addMessage } from './chat-messages.js';
import { Cost, ifValid, Label, listOf, maybe, shaped } from './log-fields.js';
import type { LoggedRun, LogSink } from './logged-run.js';
import { addMiniMessages, isMiniMessage } from './mini-swe-agent.js';
import { asChatMessages } from './response-items.js';
import { Transcript } from './transcript.js';

const MessageLog = z.object({
  messages: maybe(z.array(z.unknown()).transform(asChatMessages).pipe(z.array(ApiMessage))),
  history: listOf(ApiMessage),
  trajectory: listOf(
    z.object({ action: maybe(z.string()), observation: maybe(z.string()), response: maybe(z.string()) }),
  ),
  trajectory_format: ifValid(Label),
  id: ifValid(Label),
  instance_id: ifValid(Label),
  model: ifValid(Label),
  usage: StatedUsage.optional(),
  info: ifValid(
    z.object({
      exit_status: ifValid(Label),
      config: ifValid(z.object({ model: z.object({ model_name: Label }) })),
      model_stats: ifValid(
        z.object({
          tokens_sent: ifValid(Tokens),
          tokens_received: ifValid(Tokens),
          instance_cost: ifValid(z.preprocess(unquoted, Cost)),
        }),
      ),
    }),
  ),
});
type MessageLog = z.infer<typeof MessageLog>;

/** `submitted` has no entry: it says that a patch was handed in, and not whether it was right. */
const EXIT_MEANINGS: [RegExp, Outcome][] = [
  [/exit_cost|exit_total_execution_time|LimitsExceeded|TimeExceeded/, 'budget'],
  [/exit_context|ContextWindowExceeded/, 'context_overflow'],
  [/exit_forfeit/, 'gave_up'],
  [/ContentPolicyViolation/, 'refusal'],
  [/exit_api|exit_environment_error/, 'infrastructure'],
  [/(RateLimit|Authentication|APIConnection|ServiceUnavailable|InternalServer)Error/, 'infrastructure'],
];

/** A status can be an error's own text, and an outcome is exported where transcripts are not. */
const PLAIN_STATUS = /^(?:Uncaught )?[A-Za-z_]{1,40}(?: \([a-z_]{1,40}\))?$/;

function outcomeOf(status: string | undefined): StatedOutcome {
  const stated = !status || PLAIN_STATUS.test(status) ? status : 'other';
  return { verified: false, stated, meaning: EXIT_MEANINGS.find(([words]) => words.test(status ?? ''))?.[1] };
}

export const isMessageLog = ({ messages, history, trajectory }: Record<string, unknown>): boolean =>
  Array.isArray(messages) || [history, trajectory].some((list) => Array.isArray(list) && list.length > 0);

/** Reads OpenAI-style messages, and the trajectories of SWE-agent and mini-swe-agent, which are built on them. */
export function readMessageLog(document: unknown, sink?: Pick<LogSink, 'warn'>): LoggedRun {
  const log = shaped(MessageLog, document, 'a valid message log');
  const messages = log.messages ?? log.history;
  const { config, model_stats: stats } = log.info ?? {};
  const isMini =
    log.trajectory_format?.startsWith('mini-swe-agent') ||
    (log.messages && (stats !== undefined || messages.some(isMiniMessage)));
  const agent = isMini ? 'mini-swe-agent' : log.messages ? undefined : 'swe-agent';
  const model = log.model ?? config?.model.model_name;
  const exit = messages.findLast(({ role }) => role === 'exit');
  const status = log.info?.exit_status || exit?.extra?.exit_status || undefined;
  // From version 2, mini-swe-agent saves its file after every step.
  const isUnfinished = log.trajectory_format === 'mini-swe-agent-1.1' && !exit && !status;

  const transcript = new Transcript(model);
  if (isMini) addMiniMessages(transcript, messages);
  else for (const message of messages) addMessage(transcript, message, factsOf(message));
  addLaterSteps(transcript, log.trajectory);

  const usages = [log.usage, ...messages.flatMap(({ usage, extra }) => [usage, extra?.response?.usage])];
  if (usages.includes(null))
    sink?.warn(`A count of tokens in ${log.id ?? log.instance_id ?? 'one run'} could not be read, and was left out.`);
  const read = transcript.finish();
  const usage = log.usage ?? read.usage;
  return {
    ...read,
    source: { format: agent ? 'swe-agent' : 'messages', version: log.trajectory_format, run: log.id },
    task: log.instance_id,
    model,
    agent,
    actor: 'external',
    outcome: outcomeOf(status),
    messages: messages.length,
    ...(isUnfinished && { incomplete: 'The run had not ended when its log was saved.' }),
    usage: {
      ...usage,
      inputTokens: stats?.tokens_sent ?? usage.inputTokens,
      outputTokens: stats?.tokens_received ?? usage.outputTokens,
      costUsd: stats?.instance_cost,
    },
  };
}

/** SWE-agent's history stops before the last action or its result. Its list of steps has them. */
function addLaterSteps(transcript: Transcript, steps: MessageLog['trajectory']): void {
  const current = steps[transcript.turn - 1]?.observation;
  if (transcript.awaitsCommand && current !== undefined) transcript.result({ output: current });
  for (const { response = '', action, observation } of steps.slice(transcript.turn)) {
    transcript.reply({ text: response, calls: [], command: action?.trim() });
    if (observation !== undefined) transcript.result({ output: observation });
  }
}
