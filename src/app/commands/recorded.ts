// Keeps a long command's state in its workspace, so that the viewer can tell of it, also once its process is gone.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandRecord } from '../../domain/command-record.js';
import { InputError, messageOf, orUndefined, StoppedError } from '../../domain/errors.js';
import type { Progress } from '../../domain/jobs.js';
import { FORMAT_VERSION } from '../../domain/names.js';
import { writeFaultOf } from '../../input/write-fault.js';
import { CommandRecords, thisProcess } from '../../workspace/command-records.js';
import { Workspace } from '../../workspace/workspace.js';
import type { Session } from '../session.js';
import { FollowedProgress } from './followed-progress.js';

const LOOK_MS = 1000;
const REST_MS = 100;
const LONGEST_MESSAGE = 2000;

type Ending = Pick<CommandRecord, 'state' | 'message'>;

interface Described extends Pick<CommandRecord, 'name' | 'words'> {
  /** Whether an error is the user's own stop. */
  isInterruption(error: unknown): boolean;
  /** For a command that can fail without throwing. */
  hasFailed?(): boolean;
}

/** A record that cannot be written never costs the work that it tells of. */
class Recorder {
  readonly progress: FollowedProgress;
  readonly #commands: CommandRecords;
  readonly #head: Pick<CommandRecord, 'formatVersion' | 'id' | 'name' | 'words' | 'owner' | 'startedAt'>;
  readonly #timer = setInterval(() => this.#saveSoon(), LOOK_MS).unref();
  readonly #over = new AbortController();
  #writes: Promise<unknown> = Promise.resolve();
  #isQueued = false;
  #written = '';

  constructor(workspace: Workspace, { name, words }: Described, shown: Progress) {
    this.progress = new FollowedProgress(shown, () => this.#saveSoon());
    this.#commands = new CommandRecords(workspace);
    const [id, startedAt] = [`command-${randomBytes(6).toString('hex')}`, new Date().toISOString()];
    this.#head = { formatVersion: FORMAT_VERSION, id, name, words, owner: thisProcess(), startedAt };
  }

  async begin(): Promise<void> {
    await this.#save();
    await this.#commands.prune().catch(() => {});
  }

  /** With no ending, or where it cannot be written, the record is removed: left as it is, it would tell of a kill. */
  async end(ending: Ending | undefined): Promise<void> {
    clearInterval(this.#timer);
    this.#over.abort();
    await this.#writes;
    const isSaved = ending && (await this.#save({ ...ending, holdups: [], endedAt: new Date().toISOString() }));
    if (!isSaved) await this.#commands.records.remove(this.#head.id).catch(() => {});
  }

  #saveSoon(): void {
    const { signal } = this.#over;
    if (this.#isQueued || signal.aborted) return;
    this.#isQueued = true;
    this.#writes = this.#writes.then(async () => {
      this.#isQueued = false;
      await this.#save();
      await sleep(REST_MS, undefined, { signal }).catch(() => {});
    });
  }

  async #save(last?: Partial<CommandRecord>): Promise<boolean> {
    const record = { ...this.#head, ...this.progress.position(), ...last };
    const text = JSON.stringify(record);
    try {
      const message = record.message?.slice(0, LONGEST_MESSAGE);
      if (text !== this.#written) await this.#commands.records.put({ ...record, message });
      this.#written = text;
      return true;
    } catch {
      return false;
    }
  }
}

function endingOf(error: unknown, { isInterruption }: Described): Ending {
  if (isInterruption(error) || (error instanceof Error && error.cause && isInterruption(error.cause)))
    return { state: 'interrupted', message: undefined };
  const isOrdered = error instanceof StoppedError || (error instanceof Error && error.name === 'SpendingCapError');
  return { state: isOrdered ? 'stopped' : 'failed', message: writeFaultOf(error) ?? messageOf(error) };
}

/** Bad input that is refused before any step leaves no record. Nor does a command outside a workspace. */
export async function recorded<T>(
  session: Session,
  command: Described,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const workspace = orUndefined(() => Workspace.find(session.folder));
  if (!workspace) return work(session);
  const recorder = new Recorder(workspace, command, session.surroundings.progress);
  const { progress } = recorder;
  await recorder.begin();
  let result: T;
  try {
    result = await work(session.with({ progress }));
  } catch (error) {
    const isRefused = error instanceof InputError && !progress.position().step;
    await recorder.end(isRefused ? undefined : endingOf(error, command));
    throw error;
  }
  await recorder.end({ state: command.hasFailed?.() ? 'failed' : 'done' });
  return result;
}
