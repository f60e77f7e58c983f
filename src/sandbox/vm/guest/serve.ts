import type { Readable } from 'node:stream';
import { present } from '../../../domain/errors.js';
import type { RunningProcess } from '../../../domain/process.js';
import { type Deployment, faultOf } from '../../contract.js';
import { frameOf, framesIn } from '../frames.js';
import type { Call } from '../guest-link.js';

type Methods = Record<string, (...args: unknown[]) => Promise<unknown>>;

/** Where the options stand among the arguments of a call that can be aborted. */
const OPTIONS_AT: Record<string, number> = { exec: 1, shell: 2 };

/** The guest's end of the stream. It carries out calls until the stream ends, and deploys one range at most. */
export async function serve<Order>(
  { input, send }: { input: Readable; send(frame: Buffer): void },
  deploy: (order: Order) => Promise<Deployment>,
): Promise<void> {
  let deployment: Deployment | undefined;
  const processes = new Map<number, RunningProcess>();
  const stops = new Map<number, AbortController>();
  const guest = {
    ping: async () => {},
    abort: async (id: number) => stops.get(id)?.abort(),
    async deploy(order: Order) {
      deployment = await deploy(order);
    },
  };
  const targetOf = (on: Call['on']): unknown => {
    if (on === 'guest') return guest;
    if (on === 'deployment') return deployment;
    return 'host' in on ? deployment?.hosts[on.host] : processes.get(on.process);
  };

  async function perform(id: number, { on, method, args: given }: Call): Promise<unknown> {
    const args = [...given];
    const optionsAt = OPTIONS_AT[method];
    if (optionsAt !== undefined) {
      const stop = new AbortController();
      stops.set(id, stop);
      args[optionsAt] = { ...(args[optionsAt] as object), signal: stop.signal };
    }
    const target = present(targetOf(on), `what "${method}" is asked of`) as Methods;
    const result = await present(target[method], `the call "${method}"`).apply(target, args);
    if (method !== 'spawn') return result;
    processes.set(id, result as RunningProcess);
  }

  try {
    for await (const { id, message } of framesIn(input, () => Infinity)) {
      void perform(id, message as Call)
        .then(
          (result) => ({ result: result ?? null }),
          (error) => ({ fault: faultOf(error) }),
        )
        .then((reply) => {
          stops.delete(id);
          send(frameOf(id, reply));
        });
    }
  } finally {
    await deployment?.[Symbol.asyncDispose]();
  }
}
