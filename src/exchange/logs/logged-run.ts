import type { ImportedRun } from '../../domain/imported-run.js';
import type { Usage } from '../../domain/run.js';
import type { EventBody, RunEvent } from '../../domain/run-event.js';
import { addUsage, NO_USAGE } from '../../domain/usage.js';

/** A run as a reader hands it over. */
export interface LoggedRun extends Omit<ImportedRun, 'formatVersion' | 'id' | 'attempt' | 'source' | 'importedAt'> {
  source: Omit<ImportedRun['source'], 'file'>;
  events: (EventBody & Pick<RunEvent, 'secrets'>)[];
}

/** Takes what a reader finds. The reader waits for each run to be taken before it reads the next. */
export interface LogSink {
  run(run: LoggedRun): Promise<void>;
  /** Says what part of the log was not read. */
  warn(text: string): void;
  /** A whole Inspect log's own total, which also covers samples that it does not hold. */
  total(usage: Usage): void;
}

export function totalUsage(usages: readonly Usage[]): Usage {
  return usages.reduce(addUsage, NO_USAGE);
}
