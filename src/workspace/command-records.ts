import { hostname } from 'node:os';
import { join } from 'node:path';
import { CommandRecord } from '../domain/command-record.js';
import { orUndefined } from '../domain/errors.js';
import { byText } from '../domain/grouped.js';
import { contentId } from '../hashing/content-id.js';
import { OWNER_ONLY } from './atomic-file.js';
import { namedElsewhere, type OnDamage } from './damage.js';
import { isAbandoned, isInSight, ownedName } from './owner-tag.js';
import { RecordFolder } from './record-folder.js';

const MOST_KEPT = 50;

/** `unknown`: it has not said that it ended, and its process is where this one cannot look. */
export type CommandState = CommandRecord['state'] | 'unknown';
export type KnownCommand = Omit<CommandRecord, 'state'> & { state: CommandState };

const thisMachine = (): string => contentId('machine', hostname());

export const thisProcess = (): CommandRecord['owner'] =>
  orUndefined(() => ({ machine: thisMachine(), tag: ownedName(), pid: process.pid }));

export const isUnderWay = ({ state }: { state: CommandState }): boolean => state === 'running' || state === 'waiting';

/** The latest long commands. No result rests on these, so they are not waited for on the disk. */
export class CommandRecords {
  readonly records: RecordFolder<CommandRecord>;

  constructor({ folder }: { folder: string }) {
    this.records = new RecordFolder(join(folder, 'commands'), CommandRecord, { mode: OWNER_ONLY, durable: false });
  }

  /** Newest first, each in the state that it is really in. */
  all(onDamage: OnDamage): KnownCommand[] {
    return Array.from(this.records.all(onDamage), (record) => this.#checked(record)).sort((a, b) =>
      byText(b.startedAt, a.startedAt),
    );
  }

  /** Keeps the latest, and all that are under way. */
  async prune(): Promise<void> {
    if (this.records.ids().length <= MOST_KEPT) return;
    for (const old of this.all(namedElsewhere).slice(MOST_KEPT))
      if (!isUnderWay(old)) await this.records.remove(old.id);
  }

  #checked(record: CommandRecord): KnownCommand {
    if (!isUnderWay(record)) return record;
    const { owner } = record;
    if (owner?.machine !== thisMachine() || !isInSight(owner.tag)) return { ...record, state: 'unknown' };
    if (!isAbandoned(owner.tag)) return record;
    // It may have ended in good order since it was read.
    const last = orUndefined(() => this.records.find(record.id)) ?? record;
    return isUnderWay(last) ? { ...last, state: 'interrupted', holdups: [], message: undefined } : last;
  }
}
