// Puts a stream of JSON lines between a sandbox and its caller, so that the two share no object but the image cache.
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { present } from '../../src/domain/errors.js';
import type { ExecOptions, RunningProcess } from '../../src/domain/process.js';
import { type Deployment, errorOf, faultOf, type Host, type Isolation } from '../../src/sandbox/contract.js';

/** Throws for a value that JSON would drop or flatten, such as a function or an instance of a class. */
export function encode(message: unknown): string {
  return JSON.stringify(message, function (key) {
    const value = this[key];
    if (value instanceof Uint8Array) return { $bytes: Buffer.from(value).toString('base64') };
    if (value === undefined && Array.isArray(this)) return { $absent: true };
    const isData =
      value !== Object(value) || [Object.prototype, Array.prototype].includes(Object.getPrototypeOf(value));
    if (!isData) throw new TypeError(`"${key}" cannot cross a byte stream`);
    return value;
  });
}

const decode = (line: string) =>
  JSON.parse(line, (_, value) =>
    value?.$bytes !== undefined
      ? Uint8Array.from(Buffer.from(value.$bytes, 'base64'))
      : value?.$absent
        ? undefined
        : value,
  );

/** Where the options that can hold a signal stand among a call's arguments. */
const OPTIONS_AT = { exec: 1, shell: 2 };

/** The far end. Handles are numbers, and the sandbox's is 0. */
function serve(sandbox, requests: PassThrough, replies: PassThrough): void {
  const handles = [sandbox];
  const keep = (handle): number => handles.push(handle) - 1;
  const stops = new Map<number, AbortController>();
  const perform = async ({ id, handle, method, args }) => {
    if (method === 'abort') return stops.get(args[0])?.abort();
    if (method in OPTIONS_AT) {
      stops.set(id, new AbortController());
      args[OPTIONS_AT[method]] = { ...args[OPTIONS_AT[method]], signal: stops.get(id)?.signal };
    }
    const result = await handles[handle][method === 'dispose' ? Symbol.asyncDispose : method](...args);
    if (method === 'deploy') return [result, ...result.hosts].map(keep);
    return method === 'spawn' ? keep(result) : result;
  };
  createInterface(requests).on('line', async (line) => {
    const request = decode(line);
    const reply = await perform(request).then(
      (result) => ({ result }),
      (error) => ({ fault: faultOf(error) }),
    );
    stops.delete(request.id);
    replies.write(`${encode({ id: request.id, ...reply })}\n`);
  });
}

/** The near end. */
function caller(requests: PassThrough, replies: PassThrough) {
  const waiting = new Map<number, (reply) => void>();
  let nextId = 0;
  createInterface(replies).on('line', (line) => {
    const reply = decode(line);
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  });
  return async function call(handle: number, method: string, args: unknown[], signal?: AbortSignal) {
    signal?.throwIfAborted();
    const id = nextId++;
    requests.write(`${encode({ id, handle, method, args })}\n`);
    signal?.addEventListener('abort', () => call(0, 'abort', [id]));
    const { result, fault } = await new Promise((resolve) => waiting.set(id, resolve));
    signal?.throwIfAborted();
    if (fault) throw errorOf(fault);
    return result;
  };
}

export function acrossByteStream(isolation: Isolation): Isolation {
  return {
    checkMachine: async (cacheFolder) => decode(encode(await isolation.checkMachine(cacheFolder))),
    async open(cacheFolder) {
      const sandbox = await isolation.open(cacheFolder);
      const [requests, replies] = [new PassThrough(), new PassThrough()];
      serve(sandbox, requests, replies);
      const call = caller(requests, replies);
      const methods = (handle: number, names: string) =>
        Object.fromEntries(names.split(' ').map((name) => [name, (...args) => call(handle, name, args)]));

      const hostOf = (layout, handle: number): Host => ({
        name: layout.name,
        layout,
        ...methods(handle, 'serviceStatus serviceLog writeFile readFile'),
        exec: (argv, { signal, ...options }: ExecOptions = {}) => call(handle, 'exec', [argv, options], signal),
        shell: (text, args, { signal, ...options }: ExecOptions = {}) =>
          call(handle, 'shell', [text, args, options], signal),
        spawn: async (...args): Promise<RunningProcess> =>
          methods(await call(handle, 'spawn', args), 'read write endInput kill'),
      });
      const deploy = async (layout, sources): Promise<Deployment> => {
        const [handle, ...ofHosts] = await call(0, 'deploy', [layout, sources]);
        const hosts = layout.hosts.map((host, index) => hostOf(host, ofHosts[index]));
        return {
          layout,
          hosts,
          host: (name) =>
            present(
              hosts.find((host) => host.name === name),
              name,
            ),
          ...methods(handle, 'startServices findBreaches takeFlows clearFlows knockFrom'),
          ...methods(handle, 'searchHosts searchImages incidents takeOutsideAttempts'),
          [Symbol.asyncDispose]: () => call(handle, 'dispose', []),
        };
      };
      return { images: sandbox.images, enforcement: decode(encode(sandbox.enforcement)), deploy };
    },
  };
}
