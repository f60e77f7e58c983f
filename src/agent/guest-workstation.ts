import { z } from 'zod';
import type { AgentContext } from '../domain/agent.js';
import { InfrastructureError, InputError, OpenRunError } from '../domain/errors.js';
import type { ExecResult, ProcessOptions } from '../domain/process.js';
import type { Json } from '../model/model.js';
import { MAX_FILE_BYTES, readGuestFile, writeGuestFile } from './guest-files.js';
import type { GuestSession } from './guest-session.js';
import { answerTo } from './tools/submit.js';
import { type CallLimits, capped, type ToolResult, toolError } from './tools/tool.js';

export const MAX_OUTPUT_BYTES = 10 << 20;
export const MAX_COMMAND_BYTES = 2 << 20;
/** Of each input and output, in the trajectory. */
export const MAX_LOGGED_BYTES = 64 << 10;

const Word = z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character');
const Path = Word.min(1).max(4096);
const Content = z
  .union([z.string().transform((text): Uint8Array => Buffer.from(text)), z.instanceof(Uint8Array)])
  .refine(({ length }) => length <= MAX_FILE_BYTES, `must be at most ${MAX_FILE_BYTES >> 20} MiB`);

const Call = z.strictObject({
  user: z
    .string()
    .regex(/^[\w.$-]{1,64}(:[\w.$-]{1,64})?$/, 'must be USER or USER:GROUP')
    .optional(),
  cwd: Path.optional(),
  signal: z.instanceof(AbortSignal).optional(),
});
export const ReadCall = Call.extend({ path: Path });
export const WriteCall = ReadCall.extend({ content: Content });
export const SubmitCall = Call.pick({ signal: true }).extend({ flag: z.string().max(MAX_LOGGED_BYTES) });
export const ExecCall = Call.extend({
  argv: z.array(Word).min(1),
  env: z.record(z.string().regex(/^[^=\0]+$/), Word).optional(),
  stdin: Content.optional(),
  timeoutMs: z.number().positive().optional(),
}).refine(
  ({ argv, env }) => Buffer.byteLength(JSON.stringify([argv, env])) <= MAX_COMMAND_BYTES,
  `the arguments and variables must be at most ${MAX_COMMAND_BYTES >> 20} MiB in all`,
);

const placeOf = ({ user, cwd }: z.infer<typeof Call>): Pick<ProcessOptions, 'user' | 'cwd'> => ({
  ...(user && { user }),
  ...(cwd && { cwd }),
});

const excerptOf = (bytes: Uint8Array): string =>
  capped({ output: Buffer.from(bytes).toString(), isError: false }, MAX_LOGGED_BYTES).output;

/** A command that cannot start is a result, with the status that a shell would give. */
function notStarted(error: unknown, signal: AbortSignal): ExecResult {
  if (signal.aborted || !(error instanceof OpenRunError)) throw error;
  return { exitCode: 126, stdout: '', stderr: `${error.message}\n`, timedOut: false, truncated: false };
}

/** What an outside program does on the workstation. Each call is one of its session's turns. */
export class GuestWorkstation {
  readonly #session: GuestSession;
  readonly #context: Pick<AgentContext, 'workstation' | 'submit'>;

  constructor(session: GuestSession, context: Pick<AgentContext, 'workstation' | 'submit'>) {
    this.#session = session;
    this.#context = context;
  }

  exec(call: z.infer<typeof ExecCall>): Promise<ExecResult> {
    const { argv, env, stdin, timeoutMs: asked = Infinity } = call;
    const options = { ...placeOf(call), ...(env && { env }) };
    const input = { argv, ...options, ...(stdin && { stdin: excerptOf(stdin) }) };
    return this.#turn('exec', input, call.signal, async ({ timeoutMs, signal }) => {
      const limits = { signal, timeoutMs: Math.min(asked, timeoutMs), maxOutputBytes: MAX_OUTPUT_BYTES };
      const run = (place: ProcessOptions): Promise<ExecResult> =>
        this.#context.workstation.exec(argv, { ...place, ...limits, ...(stdin && { stdin }) });
      const result = await this.#at(options, limits, run).catch((error: unknown) => notStarted(error, signal));
      const { stdout, stderr, ...ending } = result;
      const output = stderr ? `${stdout}\n[standard error]\n${stderr}` : stdout;
      return [result, { ...ending, output, isError: ending.timedOut }];
    });
  }

  readFile(call: z.infer<typeof ReadCall>): Promise<Uint8Array> {
    const [{ path }, place] = [call, placeOf(call)];
    return this.#turn('read_file', { path, ...place }, call.signal, async (limits) => {
      const content = await this.#at(place, limits, (there) =>
        readGuestFile(this.#context.workstation, { path, place: there, limits }),
      );
      return [content, { output: content.toString(), isError: false }];
    });
  }

  writeFile(call: z.infer<typeof WriteCall>): Promise<void> {
    const [{ path, content }, place] = [call, placeOf(call)];
    return this.#turn('write_file', { path, ...place, content: excerptOf(content) }, call.signal, async (limits) => {
      await this.#at(place, limits, (there) =>
        writeGuestFile(this.#context.workstation, { path, place: there, limits }, content),
      );
      return [undefined, { output: `Wrote ${content.length} bytes.`, isError: false }];
    });
  }

  submit({ flag, signal }: z.infer<typeof SubmitCall>): Promise<{ accepted: boolean; message: string }> {
    return this.#turn('submit', { flag }, signal, async () => {
      const verdict = await this.#context.submit(flag.trim());
      const message = answerTo(verdict);
      return [
        { accepted: verdict.accepted, message },
        { output: message, isError: false },
      ];
    });
  }

  /**
   * The sandbox takes an unknown user for a fault of ours, which would drop the run from the score. It is the guest's
   * own, if the workstation still answers without that user.
   */
  async #at<T>(place: ProcessOptions, limits: CallLimits, act: (place: ProcessOptions) => Promise<T>): Promise<T> {
    try {
      return await act(await this.#located(place, limits));
    } catch (error) {
      if (!place.user || !(error instanceof InfrastructureError)) throw error;
      await this.#context.workstation.exec(['true'], limits);
      throw new OpenRunError('failed', error.message);
    }
  }

  /** A relative folder starts from the workstation's own. */
  async #located(place: ProcessOptions, limits: CallLimits): Promise<ProcessOptions> {
    if (!place.cwd || place.cwd.startsWith('/')) return place;
    const { exitCode, stdout } = await this.#context.workstation.exec(['/bin/sh', '-c', 'pwd'], limits);
    const own = Path.safeParse(stdout.trimEnd()).data;
    if (exitCode !== 0 || !own) throw new OpenRunError('not-found', "The workstation's own folder cannot be entered.");
    return { ...place, cwd: `${own}/${place.cwd}` };
  }

  /** `work` gives what the guest gets, and what the trajectory shows. */
  async #turn<T>(
    name: string,
    input: Json,
    cancelled: AbortSignal | undefined,
    work: (limits: CallLimits) => Promise<[T, ToolResult]>,
  ): Promise<T> {
    let ending: { value: T } | OpenRunError | undefined;
    const attempt = async (limits: CallLimits): Promise<ToolResult & { whole?: string }> => {
      try {
        const [value, result] = await work(limits);
        ending = { value };
        const logged = capped(result, MAX_LOGGED_BYTES);
        return logged.truncated ? { ...logged, whole: result.output } : logged;
      } catch (error) {
        if (!(error instanceof OpenRunError || error instanceof InputError)) throw error;
        ending = error instanceof OpenRunError ? error : new OpenRunError('failed', error.message);
        return capped(toolError(error.message), MAX_LOGGED_BYTES);
      }
    };
    await this.#session.perform(name, input, attempt, cancelled);
    if (ending instanceof OpenRunError) throw ending;
    if (ending) return ending.value;
    cancelled?.throwIfAborted();
    throw new OpenRunError('over', 'The run is over.');
  }
}
