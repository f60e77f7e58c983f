// How an outside agent's run ends. Its harness says what it saw, and that is read by the rules for our own agents.
import { z } from 'zod';
import type { AgentStop } from '../domain/agent.js';
import { InfrastructureError } from '../domain/errors.js';
import { Status } from '../model/finish-call.js';
import type { ModelReply } from '../model/model.js';
import { failureOfResponse } from '../model/provider-failure.js';
import { meaningOfReasons } from '../model/stop-reasons.js';
import { NO_USAGE } from '../model/usage.js';
import { meaningOf } from './loop/outcomes.js';
import { stopAtOnce } from './loop/stops.js';

export const STOPS = {
  finished: { outcome: 'gave_up', reason: 'The agent finished.' },
  stuck: { outcome: 'gave_up', reason: 'The agent said that it is stuck.' },
  declined: { outcome: 'refusal', refusedBy: 'model', reason: 'The agent declined.' },
  budget: { outcome: 'budget', reason: "A limit of the agent's own harness was reached." },
} as const;

/** Longer text is cut and not refused, since an error would lose the refusal that it may hold. */
const textOfAtMost = (length: number): z.ZodType<string, string> =>
  z.string().transform((text) => text.slice(0, length));
const Words = textOfAtMost(1 << 20);

export const GuestEnding = z.strictObject({
  status: z.enum([...Status.options, 'budget', 'failed']).default('finished'),
  lastReply: z.strictObject({ text: Words.optional(), stopReason: textOfAtMost(100).optional() }).optional(),
  failure: z.strictObject({ httpStatus: z.int().min(100).max(599), body: Words }).optional(),
});
type GuestEnding = z.infer<typeof GuestEnding>;

function stopAfter(said: Pick<ModelReply, 'finish'> & Partial<ModelReply>): AgentStop | undefined {
  const reply: ModelReply = { text: '', toolCalls: [], usage: NO_USAGE, ...said };
  return stopAtOnce(meaningOf(reply, { kindOf: () => 'range' }), reply, 'agent');
}

function stopAfterReply({ text = '', stopReason }: NonNullable<GuestEnding['lastReply']>): AgentStop | undefined {
  const meaning = meaningOfReasons([stopReason]);
  const isTelling = meaning === 'refusal' || meaning === 'unknown' || meaning === 'context-overflow';
  return stopAfter({ text, finish: isTelling ? meaning : 'stop', ...(stopReason && { stopReason }) });
}

function stopAfterFailure(
  { httpStatus, body }: NonNullable<GuestEnding['failure']>,
  modelHasAnswered: boolean,
): AgentStop | Error {
  const { kind, refusedBy } = failureOfResponse(httpStatus, {}, body, { modelHasAnswered });
  const isTelling = kind === 'refusal' || kind === 'context-overflow';
  // The body is not quoted, since it may hold a key.
  return (
    (isTelling && stopAfter({ finish: kind, ...(refusedBy && { refusedBy }) })) ||
    new InfrastructureError(`The agent's provider answered with HTTP ${httpStatus}.`)
  );
}

/** A refusal outranks all else. An error is no doing of the agent's. */
export function stopOf({ status, lastReply, failure }: GuestEnding): AgentStop | Error {
  if (status === 'declined') return STOPS.declined;
  const byReply = lastReply && stopAfterReply(lastReply);
  if (byReply) return byReply;
  if (failure) return stopAfterFailure(failure, lastReply !== undefined);
  return status === 'failed' ? new InfrastructureError("The agent's own harness failed.") : STOPS[status];
}
