import { z } from 'zod';
import { present } from '../../domain/errors.js';
import type { Layout } from '../../domain/layout.js';
import { Incident } from '../../domain/run.js';
import { Flow, OutsideAttempts } from '../../domain/run-event.js';
import { FLOW_READING_MS } from '../container/network/flow-log.js';
import type { Deployment, Host } from '../contract.js';
import { guestHost } from './guest-host.js';
import { type GuestLink, listOf } from './guest-link.js';

/** For starting hosts and services, and for searching them. */
export const LONG_WORK_MS = 20 * 60_000;
const KNOCK_MS = 60_000;
const Line = z.string().max(8192);

/** What is answered on this side of the stream, since it needs no word from the guest. */
export type OutsideParts = Pick<Deployment, 'searchImages' | 'findBreaches' | typeof Symbol.asyncDispose>;

/** A range that a guest has deployed. A reply may name no host but the layout's. */
export function guestDeployment(link: GuestLink, layout: Layout, outside: OutsideParts): Deployment {
  const hosts = layout.hosts.map((host, index) => guestHost(link, host, index));
  const ask = <Result>(method: string, args: unknown[], reply: z.ZodType<Result>, workMs = 0): Promise<Result> =>
    link.call({ on: 'deployment', method, args }, { reply, workMs });
  const HostName = z.string().refine((name) => hosts.some((host) => host.name === name));
  // A connection can be made to an address at which there is no host.
  const End = z.union([HostName, z.ipv4()]);
  const flow = Flow.extend({ from: End, to: End, count: z.int().min(0) });
  const Names = listOf(OutsideAttempts.shape.names.element).pipe(OutsideAttempts.shape.names);
  const attempts = listOf(OutsideAttempts.extend({ host: HostName, names: Names })).refine(
    ({ length }) => length <= hosts.length,
  );
  const readyMs = 1000 * Math.max(...layout.hosts.map(({ readiness }) => readiness?.timeoutSeconds ?? 0));
  return {
    ...outside,
    layout,
    hosts,
    host: (name): Host =>
      present(
        hosts.find((host) => host.name === name),
        `the host ${name}`,
      ),
    startServices: async () => void (await ask('startServices', [], z.null(), LONG_WORK_MS + readyMs)),
    findBreaches: async () => [...(await ask('findBreaches', [], listOf(Line))), ...(await outside.findBreaches())],
    takeFlows: () => ask('takeFlows', [], listOf(flow), FLOW_READING_MS),
    clearFlows: async () => void (await ask('clearFlows', [], z.null())),
    takeOutsideAttempts: (names) => ask('takeOutsideAttempts', names ? [names] : [], attempts),
    knockFrom(host, knocks) {
      const answers = listOf(z.boolean()).refine(({ length }) => length === knocks.length);
      return ask('knockFrom', [host, knocks], answers, KNOCK_MS);
    },
    searchHosts(texts) {
      const text = z.string().refine((one) => texts.includes(one));
      return ask('searchHosts', [texts], listOf(z.strictObject({ host: HostName, place: Line, text })), LONG_WORK_MS);
    },
    incidents: (names) => ask('incidents', names ? [names] : [], listOf(Incident.extend({ host: HostName }))),
  };
}
