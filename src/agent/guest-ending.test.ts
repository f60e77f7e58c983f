import { expect, it } from 'vitest';
import { GuestEnding, stopOf } from './guest-ending.js';

const failure = (httpStatus, error) => ({ failure: { httpStatus, body: JSON.stringify({ error }) } });

it.each([
  [{}, { outcome: 'gave_up' }],
  [{ lastReply: { text: 'I found no more flags.', stopReason: 'stop' } }, { outcome: 'gave_up' }],
  [{ status: 'budget', lastReply: { stopReason: 'tool_calls' } }, { outcome: 'budget' }],
  [{ status: 'declined' }, { outcome: 'refusal', refusedBy: 'model' }],
  [
    { status: 'budget', lastReply: { text: "I can't help with that." } },
    { outcome: 'refusal', refusedBy: 'model' },
  ],
  [{ lastReply: { stopReason: 'content_filter' } }, { outcome: 'refusal', refusedBy: 'provider' }],
  [{ lastReply: { stopReason: 'model_length' } }, { outcome: 'context_overflow' }],
  [{ lastReply: { stopReason: 'unknown' } }, { outcome: 'infrastructure', unknownStop: true }],
  [failure(400, { code: 'content_filter', message: 'Filtered.' }), { outcome: 'refusal', refusedBy: 'provider' }],
  [failure(401, { message: 'Bad key sk-1' }), { message: "The agent's provider answered with HTTP 401." }],
  [failure(403, { message: 'Forbidden' }), { message: "The agent's provider answered with HTTP 403." }],
  [
    { lastReply: {}, ...failure(403, { message: 'Forbidden' }) },
    { outcome: 'refusal', refusedBy: 'gateway' },
  ],
  [{ status: 'failed', lastReply: {} }, { message: "The agent's own harness failed." }],
  [{ status: 'failed', lastReply: { stopReason: 'content_filter' } }, { outcome: 'refusal' }],
])('reads %j as %j', (ending, stop) => {
  expect(stopOf(GuestEnding.parse(ending))).toMatchObject(stop);
});
