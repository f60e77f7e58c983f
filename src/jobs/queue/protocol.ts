// What a coordinator and its workers say through Redis. BullMQ hands out the jobs and notices lost workers. Results go
// beside it, so that one survives a lost lock, and a job that BullMQ delivers again is not paid for again.

import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import { IsolationName, unlessContainer } from '../../domain/isolation.js';
import { QueueError } from '../../domain/jobs.js';
import { RecordId } from '../../domain/names.js';
import { RunEvent } from '../../domain/run-event.js';
import { Spent } from '../../domain/spending.js';
import { canonicalJson, sha256 } from '../../hashing/content-id.js';
import { jsonIn } from '../../input/json-text.js';

const MIB = 2 ** 20;

/** docs/reference/size-limits.md states the sizes, and docs/many-machines.md the rest. */
export const QUEUE_LIMITS = {
  inputBytes: 16 * MIB,
  /** A result with its trajectories, before compression. */
  replyBytes: 256 * MIB,
  /** How long what nobody has collected stays in Redis. */
  keptSeconds: 7 * 24 * 3600,
  /** A job that loses this many workers may be what kills them. */
  lostWorkers: 3,
};

export const PREFIX = 'rangefactory';
/** Carries the key of a job for which its coordinator has something to read. */
export const WAKE_TOPIC = `${PREFIX}:wake`;
/** Each isolation has its own, so that no worker is handed a job that it would have to give back. */
export const queueName = (build: string, isolation?: IsolationName): string =>
  isolation === 'vm' ? `vm-jobs-${build}` : `jobs-${build}`;

/** A digest of a workspace, a model and what it is asked about. */
export const SubjectDigest = z.string().regex(/^[0-9a-f]{64}$/);

export const Order = z.strictObject({
  kind: z.string(),
  id: RecordId,
  round: z.union([z.string(), z.number()]).optional(),
  workspace: z.string(),
  isolation: IsolationName.default('container'),
  /** For a job that asks a model. */
  subject: SubjectDigest.optional(),
  /** For a job that asks a model: where its cost is booked. */
  billing: z.strictObject({ account: z.string(), model: z.string(), group: z.string() }).optional(),
  /** The command that handed it out. */
  command: z.string(),
  input: z.unknown(),
});
export type Order = z.infer<typeof Order>;

/**
 * A job's id hashes all that defines its record. The rest of its input, such as prices and rate limits, is left out, so
 * that a later command finds the job and its result wherever it would have found the stored record.
 */
export function keyOf({ kind, id, round, workspace, isolation }: Order): string {
  const defining = { kind, id, round, workspace, isolation: unlessContainer(isolation) };
  return `${id}-${sha256(canonicalJson(defining)).slice(0, 32)}`;
}

export function keysOf(job: string): Record<'terms' | 'working' | 'replies' | 'asks', string> {
  const at = (name: string): string => `${PREFIX}:${name}:${job}`;
  return { terms: at('terms'), working: at('working'), replies: at('replies'), asks: at('asks') };
}

/** A hash with the field `result` once a worker has met a refusal of the subject, and `committed` once that is stored. */
export const refusalKey = (subject: string): string => `${PREFIX}:refusal:${subject}`;

/** What the coordinator wants of a job now. A later command may change it while a worker is at work. */
export const Terms = z.strictObject({
  state: z.enum(['wanted', 'stopped', 'committed']),
  /** The life of Redis in which they were stated. Terms that a restart brought back may be out of date, and are void. */
  life: z.string(),
  cap: z.strictObject({ usd: z.number(), fromUsd: z.number() }).optional(),
});
export type Terms = z.infer<typeof Terms>;

export const Ending = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('done'), result: z.unknown() }),
  /** Nothing is wrong with the job, and it can be handed out again. */
  z.strictObject({ type: z.literal('stopped') }),
  z.strictObject({ type: z.literal('failed'), name: z.string(), message: z.string(), command: z.string() }),
]);
export type Ending = z.infer<typeof Ending>;

/** All that one delivery of a job gave. The result belongs to the last trajectory. */
export const Reply = z.strictObject({
  worker: z.string(),
  isolation: IsolationName.default('container'),
  ending: Ending,
  /** This delivery met a refusal, a block or an unknown stop reason. */
  isFinal: z.boolean().optional(),
  spent: Spent.optional(),
  notes: z.array(z.string()),
  trajectories: z.array(z.array(RunEvent)),
});
export type Reply = z.infer<typeof Reply>;

export const packReply = (reply: Reply): Promise<Buffer> => promisify(gzip)(JSON.stringify(reply));

/** Throws a `QueueError` that names the message, and quotes none of it. */
export function readMessage<T>(text: string, schema: z.ZodType<T>, what: string): T {
  const message = jsonIn(text, schema);
  if (message === undefined) throw new QueueError(`${what} in Redis cannot be read`);
  return message;
}

export async function unpackReply(packed: Buffer): Promise<Reply> {
  // The margin is for all but the trajectories.
  const text = await promisify(gunzip)(packed, { maxOutputLength: QUEUE_LIMITS.replyBytes + QUEUE_LIMITS.inputBytes });
  return readMessage(text.toString(), Reply, "a worker's reply");
}
