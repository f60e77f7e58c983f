import { z } from 'zod';
import { FormatVersion, RecordId } from './names.js';

/** Why a model's work does not go on. It is `waiting` until the model answers, and `halted` until the command ends. */
export const Holdup = z.strictObject({ model: z.string(), kind: z.enum(['waiting', 'halted']), cause: z.string() });
export type Holdup = z.infer<typeof Holdup>;

/** What a long command last said of itself. One that was killed still says `running` or `waiting`. */
export const CommandRecord = z.strictObject({
  formatVersion: FormatVersion,
  id: RecordId,
  /** Such as `validate` or `study audit`. */
  name: z.string(),
  /** As they were typed, but for the workspace. Absent for a library's call, and where one may be a secret. */
  words: z.array(z.string()).optional(),
  /** Its process, where the system can tell one from a later one with the same number. */
  owner: z.strictObject({ machine: z.string(), tag: z.string(), pid: z.int() }).optional(),
  state: z.enum(['running', 'waiting', 'done', 'failed', 'stopped', 'interrupted']),
  experiment: z.string().optional(),
  /** The latest. Both counts include what earlier commands did. */
  step: z.strictObject({ title: z.string(), done: z.int(), total: z.int() }).optional(),
  holdups: z.array(Holdup),
  /** Why it failed or stopped. Otherwise the last thing that it remarked on, unless it has got further since. */
  message: z.string().optional(),
  startedAt: z.iso.datetime(),
  endedAt: z.iso.datetime().optional(),
});
export type CommandRecord = z.infer<typeof CommandRecord>;
