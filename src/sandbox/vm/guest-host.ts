import { z } from 'zod';
import type { HostLayout } from '../../domain/layout.js';
import { EXEC_DEFAULTS, type ExecOptions, type ExecResult, type RunningProcess } from '../../domain/process.js';
import { type Host, MAX_LOG_BYTES, MAX_READ_BYTES } from '../contract.js';
import type { Call, Expectation, GuestLink } from './guest-link.js';

/** JSON writes a control character as six. */
const JSON_GROWTH = 6;
/** For the line that says how much of an output was left out. */
const NOTE_CHARACTERS = 64;
const PIECE_BYTES = 1 << 20;

const textUpTo = (bytes: number): z.ZodString => z.string().max(bytes + NOTE_CHARACTERS);
const bytesUpTo = (most: number): z.ZodType<Uint8Array> =>
  z.instanceof(Uint8Array).refine(({ length }) => length <= most);
const orAbsent = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  schema.nullable().transform((value) => value ?? undefined);
const Status = z.int().min(-1).max(255);

const Piece = z.union([
  z.strictObject({ exitCode: Status }),
  z.strictObject({ stream: z.enum(['stdout', 'stderr']), bytes: bytesUpTo(PIECE_BYTES) }),
]);

function ofCommand({ signal, ...options }: ExecOptions): Expectation<ExecResult> {
  const { timeoutMs = EXEC_DEFAULTS.timeoutMs, maxOutputBytes = EXEC_DEFAULTS.maxOutputBytes } = options;
  const [stdout, stderr] = [textUpTo(maxOutputBytes), textUpTo(maxOutputBytes)];
  const reply = z.strictObject({ exitCode: Status, stdout, stderr, timedOut: z.boolean(), truncated: z.boolean() });
  return { reply, maxBytes: 2 * JSON_GROWTH * maxOutputBytes, workMs: timeoutMs, signal };
}

function guestProcess(link: GuestLink, id: number): RunningProcess {
  const call = (method: string, ...args: unknown[]): Call => ({ on: { process: id }, method, args });
  let end: { exitCode: number } | undefined;
  return {
    async read() {
      const piece = end ?? (await link.call(call('read'), { reply: Piece, maxBytes: PIECE_BYTES, workMs: Infinity }));
      if ('exitCode' in piece) end = piece;
      return piece;
    },
    write: (chunk) => link.tell(call('write', chunk), Infinity),
    endInput: () => link.tell(call('endInput'), Infinity),
    kill: () => link.tell(call('kill')),
  };
}

/** A host in a VM. Each reply is held to the shape and the size that its call allows. */
export function guestHost(link: GuestLink, layout: HostLayout, index: number): Host {
  const call = (method: string, ...args: unknown[]): Call => ({ on: { host: index }, method, args });
  const { timeoutMs: workMs } = EXEC_DEFAULTS;
  return {
    name: layout.name,
    layout,
    exec: (argv, options = {}) => link.call(call('exec', argv, { ...options, signal: undefined }), ofCommand(options)),
    shell: (text, args = [], options = {}) =>
      link.call(call('shell', text, args, { ...options, signal: undefined }), ofCommand(options)),
    async spawn(argv, options = {}) {
      const id = link.nextId;
      await link.call(call('spawn', argv, options), { reply: z.null(), workMs });
      return guestProcess(link, id);
    },
    async writeFile(file, content, options = {}) {
      await link.call(call('writeFile', file, content, options), { reply: z.null(), workMs });
    },
    readFile: (path, { maxBytes = MAX_READ_BYTES } = {}) =>
      link.call(call('readFile', path, { maxBytes }), { reply: orAbsent(bytesUpTo(maxBytes)), maxBytes, workMs }),
    serviceStatus: () => link.call(call('serviceStatus'), { reply: orAbsent(Status) }),
    serviceLog: () => link.call(call('serviceLog'), { reply: textUpTo(MAX_LOG_BYTES) }),
  };
}
