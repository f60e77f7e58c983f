import { join } from 'node:path';
import { z } from 'zod';
import { FORMAT_VERSION, FormatVersion, RecordId } from '../domain/names.js';
import { contentId } from '../hashing/content-id.js';
import { OWNER_ONLY } from './atomic-file.js';
import { isPresent, whilePresent } from './folder-lock.js';
import { RecordFolder } from './record-folder.js';

const Control = z.strictObject({
  formatVersion: FormatVersion,
  id: RecordId,
  experiment: z.string(),
  /** It stands until a command starts on the experiment. */
  order: z.enum(['pause', 'cancel']).optional(),
  /** Planned runs that are no longer expected. */
  cancelled: z.array(RecordId),
});
type Control = z.infer<typeof Control>;
export type Standing = Pick<Control, 'order' | 'cancelled'>;

const StoredRequest = z.strictObject({
  formatVersion: FormatVersion,
  /** The plan's. */
  id: RecordId,
  /** Experiments, as a file would hold them, whose runs are the plan's. */
  parts: z.array(z.json()),
  createdAt: z.iso.datetime(),
});

const idOf = (experiment: string): string => contentId('experiment', experiment);

/** How commands on one experiment know of each other, and what lets a later one go on with its plans. */
export class ExperimentControls {
  readonly #folder: string;
  readonly orders: RecordFolder<Control>;
  /** They say where keys are sent, so they are for their owner alone, and are never taken from another workspace. */
  readonly requests: RecordFolder<z.infer<typeof StoredRequest>>;

  constructor(folder: string) {
    this.#folder = folder;
    this.orders = new RecordFolder(join(folder, 'controls'), Control);
    this.requests = new RecordFolder(join(folder, 'requests'), StoredRequest, { mode: OWNER_ONLY });
  }

  of(experiment: string): Standing {
    const { order, cancelled = [] } = this.orders.find(idOf(experiment)) ?? {};
    return { order, cancelled };
  }

  /** Call it within `plans.exclusively`. */
  put(experiment: string, standing: Standing): Promise<void> {
    const id = idOf(experiment);
    if (!standing.order && standing.cancelled.length === 0) return this.orders.remove(id);
    return this.orders.put({ formatVersion: FORMAT_VERSION, id, experiment, ...standing });
  }

  /** Whether a command on this machine is running it. */
  isRunning(experiment: string): boolean {
    return isPresent({ folder: this.#folder, name: idOf(experiment) });
  }

  /** Makes `isRunning` true until the result is disposed of, or this process dies. */
  markRunning(experiment: string): Promise<Disposable> {
    return whilePresent({ folder: this.#folder, name: idOf(experiment) });
  }
}
