import { z } from 'zod';
import { FORMAT_VERSION, FormatVersion, RecordId } from '../domain/names.js';
import type { RunRecord } from '../domain/run.js';
import { isDamage } from './damage.js';
import { RecordFolder } from './record-folder.js';

const SetAsideMark = z.strictObject({
  formatVersion: FormatVersion,
  /** The run's. */
  id: RecordId,
  /** Of the play that was set aside. The mark says nothing of another play with that id. */
  startedAt: z.iso.datetime(),
  reason: z.string(),
});

type Play = { id: string; startedAt: string | null };

/** The runs that an evaluator has taken out of every score, each with the reason. Their records stay as they are. */
export class SetAsideRuns {
  readonly marks: RecordFolder<z.infer<typeof SetAsideMark>>;

  constructor(folder: string) {
    this.marks = new RecordFolder(folder, SetAsideMark);
  }

  /** Undefined for a run that is not set aside. A damaged mark still holds, so that its run does not come back unseen. */
  reasonFor({ id, startedAt }: Play): string | undefined {
    try {
      const mark = this.marks.find(id);
      return mark?.startedAt === startedAt ? mark.reason : undefined;
    } catch (error) {
      if (!isDamage(error)) throw error;
      return `The reason cannot be read from set-aside/${id}.json`;
    }
  }

  has(run: Play): boolean {
    return this.reasonFor(run) !== undefined;
  }

  add({ id, startedAt }: Pick<RunRecord, 'id' | 'startedAt'>, reason: string): Promise<void> {
    return this.marks.put({ formatVersion: FORMAT_VERSION, id, startedAt, reason });
  }
}
