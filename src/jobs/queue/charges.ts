// How workers' spending reaches a workspace. A worker leaves a charge in Redis for each request. Any command of the
// workspace books it, and then deletes it and states the ledger's total in one step.
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { Play } from '../../domain/spending.js';
import { jsonIn } from '../../input/json-text.js';
import { answersOf } from './connection.js';
import { PREFIX, QUEUE_LIMITS } from './protocol.js';

export const Charge = z.strictObject({
  account: z.string(),
  /** Of this request alone. */
  usd: z.number(),
  /** Its delivery's running total, so that a charge that is booked twice counts once. */
  play: Play.pick({ id: true, job: true, model: true, group: true, spent: true }),
});
export type Charge = z.infer<typeof Charge>;

/** A hash of the charges that no command has booked yet. */
export const chargesKey = (workspace: string): string => `${PREFIX}:charges:${workspace}`;
const bookedKey = (workspace: string): string => `${PREFIX}:booked:${workspace}`;

/** By field. One that only another build can read is left for that build. */
function readable(fields: Record<string, string>): Map<string, Charge> {
  return new Map(
    Object.entries(fields).flatMap(([field, text]) => {
      const charge = jsonIn(text, Charge);
      return charge ? [[field, charge]] : [];
    }),
  );
}

export async function unbookedCharges(redis: Redis, workspace: string): Promise<Map<string, Charge>> {
  return readable(await redis.hgetall(chargesKey(workspace)));
}

/** `totals` are the ledger's, by account, with the charges in `fields` among them. */
export async function markBooked(
  redis: Redis,
  workspace: string,
  { fields, totals }: { fields: string[]; totals: Map<string, number> },
): Promise<void> {
  const key = bookedKey(workspace);
  await answersOf(() => {
    const stated = redis.multi().hset(key, totals).expire(key, QUEUE_LIMITS.keptSeconds);
    return fields.length > 0 ? stated.hdel(chargesKey(workspace), ...fields) : stated;
  });
}

/** Together, these are all that an account has spent, on any machine. */
export async function spentOn(
  redis: Redis,
  { workspace, account }: { workspace: string; account: string },
): Promise<{ bookedUsd: number; unbookedUsd: number }> {
  const [booked, fields] = await answersOf(() =>
    redis.multi().hget(bookedKey(workspace), account).hgetall(chargesKey(workspace)),
  );
  const charges = [...readable(fields as Record<string, string>).values()].filter((one) => one.account === account);
  return { bookedUsd: Number(booked), unbookedUsd: charges.reduce((sum, { usd }) => sum + usd, 0) };
}
