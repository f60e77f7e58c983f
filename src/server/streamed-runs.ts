import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { z } from 'zod';
import { expectOffered } from '../app/machine.js';
import { chooseRanges, type OpenRun, openRun } from '../app/open-run.js';
import type { Session } from '../app/session.js';
import { InputError, OpenRunError } from '../domain/errors.js';
import type { IsolationName } from '../domain/isolation.js';
import { parseSettings } from '../input/parse-settings.js';

export const MAX_OPEN_RUNS = 256;

/** The client names its run, so that it can abort one that is still being deployed. */
const Named = z.looseObject({ run: z.string().min(1).max(100), signal: z.never().optional() });

type Params = Record<string, unknown>;
type Entry = { stop: AbortController; opening: Promise<OpenRun>; opened?: OpenRun };

/** Node skips what is not base64, so only text that it would write the same way is taken. */
function bytesOf(text: unknown, name: string): Buffer {
  const bytes = typeof text === 'string' ? Buffer.from(text, 'base64') : undefined;
  if (!bytes || bytes.toString('base64') !== text) throw new InputError(`${name} must be base64, with padding`);
  return bytes;
}

const CALLS: Record<string, (run: OpenRun, params: Params, signal: AbortSignal) => Promise<object>> = {
  async describe(run, params) {
    run.describe(params);
    return {};
  },
  exec: (run, { stdin, ...rest }, signal) =>
    run.exec({ ...rest, signal, stdin: stdin === undefined || stdin === null ? undefined : bytesOf(stdin, 'stdin') }),
  async readFile(run, params, signal) {
    return { content: Buffer.from(await run.readFile({ ...params, signal })).toString('base64') };
  },
  async writeFile(run, params, signal) {
    await run.writeFile({ ...params, signal, content: bytesOf(params.content, 'content') });
    return {};
  },
  submit: (run, params, signal) => run.submit({ ...params, signal }),
  async finish(run, params) {
    const { id, outcome, reason, refusedBy, unknownStop, deepestHop, progress, turns } = await run.finish(params);
    return { id, outcome, reason, refusedBy, unknownStop, deepestHop, progress, turns };
  },
};

/** The runs that one client has open. Disposing of them aborts them all. */
export class StreamedRuns implements AsyncDisposable {
  readonly #session: Session;
  readonly #isolation: IsolationName | undefined;
  readonly #runs = new Map<string, Entry>();
  /** Ranges that all started at once would miss their deadlines to be ready. */
  readonly #deploying = pLimit(2 * availableParallelism());

  constructor(session: Session, isolation?: IsolationName) {
    this.#session = session;
    this.#isolation = isolation && session.workspace.isolationFor(isolation);
  }

  /** Undefined unless a run of that name is open. */
  isOver(name: unknown): boolean | undefined {
    return typeof name === 'string' ? this.#runs.get(name)?.opened?.guest.isOver : undefined;
  }

  async call(method: string, given: Params, signal: AbortSignal): Promise<object> {
    if (method === 'ranges') return { ranges: chooseRanges(this.#session, this.#isolated(given)) };
    const methods = ['open', ...Object.keys(CALLS), 'close'];
    if (!methods.includes(method))
      throw new InputError(`there is no method "${method}". The methods are: ranges, ${methods.join(', ')}, cancel`);
    const { run: name, ...params } = parseSettings(Named, given, method);
    if (method === 'open') return this.#open(name, this.#isolated(params), signal);
    const [call, entry] = [CALLS[method], this.#runs.get(name)];
    if (!call) return this.#close(name);
    if (!entry) throw new InputError(`no run named "${name}" is open`);
    return call(await entry.opening, params, signal);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#runs.keys()].map((name) => this.#close(name)));
  }

  #isolated(params: Params): Params {
    expectOffered(params.isolation, this.#isolation);
    return { ...params, isolation: this.#isolation ?? params.isolation };
  }

  async #open(name: string, params: Params, cancelled: AbortSignal): Promise<object> {
    if (this.#runs.has(name)) throw new InputError(`a run named "${name}" is already open`);
    if (this.#runs.size >= MAX_OPEN_RUNS) throw new InputError(`${MAX_OPEN_RUNS} runs are open, which is the limit`);
    const stop = new AbortController();
    cancelled.addEventListener('abort', () => stop.abort(cancelled.reason));
    const opening = this.#deploying(() => openRun(this.#session, { ...params, signal: stop.signal }));
    const entry: Entry = { stop, opening };
    this.#runs.set(name, entry);
    try {
      entry.opened = await opening;
      return { task: entry.opened.guest.task };
    } catch (error) {
      this.#runs.delete(name);
      throw error;
    }
  }

  /** Aborts the run unless it is over, and frees its name. */
  async #close(name: string): Promise<object> {
    const entry = this.#runs.get(name);
    entry?.stop.abort(new OpenRunError('over', 'The run was aborted.'));
    await (await entry?.opening.catch(() => undefined))?.abort();
    if (this.#runs.get(name) === entry) this.#runs.delete(name);
    return {};
  }
}
