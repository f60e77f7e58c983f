// What the requests of several verbs have in common.

import { z } from 'zod';
import { IsolationName } from '../domain/isolation.js';

export const Signal = z.instanceof(AbortSignal, { error: 'must be an AbortSignal' }).optional();

/** The workflows read an empty list as "all". A program's list may be empty by accident, so it is refused. */
export const Names = z.array(z.string().min(1)).min(1, 'must not be empty. Leave it out for all').optional();

/** One name, several with commas between them, or a list. */
export const Experiments = z.union([z.string(), Names]).optional();

/** The runs of a report or an export. Each key is given as `Experiments` is. */
export const RunChoice = { experiment: Experiments, model: Experiments, level: Experiments, template: Experiments };

/** Where a verb's jobs are done, and what stops them. */
export const JobRequest = z.strictObject({
  jobs: z.int().positive().optional(),
  isolation: IsolationName.optional(),
  queue: z.string().optional(),
  queueCa: z.string().optional(),
  queueWait: z.number().positive().optional(),
  abandonQueue: z.string().optional(),
  signal: Signal,
  /** Once it fires no more jobs start, and those under way finish. */
  drain: Signal,
});
export type JobRequest = z.infer<typeof JobRequest>;
