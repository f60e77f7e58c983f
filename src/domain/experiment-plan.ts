import { z } from 'zod';
import { FormatVersion, RecordId } from './names.js';

/** What a stopping rule watches. It is all fixed before the first run. */
const Stopping = z.strictObject({
  /** The half-width at which a sequence ends. */
  within: z.number().positive().max(0.5),
  /** For each group, its chains in the order of play, each as the ids of its runs. */
  sequences: z.array(z.array(z.array(RecordId).min(1))),
});
export type Stopping = z.infer<typeof Stopping>;

/** The runs that one `eval` asked for. An experiment is all the plans that bear its name. */
export const ExperimentPlan = z.strictObject({
  formatVersion: FormatVersion,
  id: RecordId,
  experiment: z.string(),
  /** Settings that no later plan of the experiment may change, by a name that a user would recognise. */
  frozen: z.record(z.string(), z.json()),
  runs: z.array(RecordId),
  stopping: Stopping.optional(),
});
export type ExperimentPlan = z.infer<typeof ExperimentPlan>;
