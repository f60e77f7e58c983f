import type { ImportedRun } from '../../domain/imported-run.js';
import type { RunRecord } from '../../domain/run.js';
import { isDamage } from '../../workspace/damage.js';
import { type EventLog, logFileOf } from '../../workspace/event-log.js';
import type { DamagedFile } from './shapes.js';

async function faultOf(record: RunRecord | ImportedRun, log: EventLog): Promise<string | undefined> {
  const last = log.length > 0 ? await log.event(log.length - 1) : undefined;
  if (!last) return 'it holds no whole event';
  if (last.seq >= log.length) return 'it lacks some of its lines';
  const mustEnd = 'settings' in record || record.outcome.meaning !== undefined;
  const isWhole = last.type === 'end' || (!mustEnd && !log.endsMidLine && last.turn >= record.turns);
  return isWhole ? undefined : `it is cut short, at turn ${last.turn} of ${record.turns}`;
}

/** What is wrong with a finished run's trajectory, as far as its last line shows. A bad line elsewhere fails its reader. */
export async function logDamage(
  record: RunRecord | ImportedRun,
  log: EventLog | undefined,
): Promise<DamagedFile | null> {
  const file = logFileOf(record.id, record.attempt);
  try {
    const reason = log ? await faultOf(record, log) : 'it is missing';
    return reason === undefined ? null : { file, reason };
  } catch (error) {
    if (!isDamage(error)) throw error;
    return { file, reason: 'its last line cannot be read' };
  }
}
