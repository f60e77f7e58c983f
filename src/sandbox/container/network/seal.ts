import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { z } from 'zod';
import { InfrastructureError } from '../../../domain/errors.js';
import { type Layout, RANGE_NETWORK } from '../../../domain/layout.js';
import { jsonIn } from '../../../input/json-text.js';
import { program } from '../../programs.js';
import type { Supervisor } from '../supervisor.js';
import { DNS_ADDRESS } from './host-names.js';
import { bridgeName, portName } from './links.js';

const Links = z.array(z.object({ ifname: z.string(), link_netnsid: z.number().optional() }));
const Namespaces = z.array(z.object({ name: z.string(), id: z.number().optional() }));
const Routes = z.array(z.object({ dst: z.string(), gateway: z.string().optional() }));

/** The kernel puts these in every namespace once their module is loaded. They have no address and lead nowhere. */
const FALLBACK_TUNNELS = ['tunl0', 'sit0', 'ip6tnl0', 'gre0', 'gretap0', 'erspan0', 'ip6gre0', 'ip_vti0', 'ip6_vti0'];
const isExpectedEverywhere = (name: string): boolean => name === 'lo' || FALLBACK_TUNNELS.includes(name);

/** Asks the kernel for every interface and route of a deployment, and describes each that could lead out. */
export async function findBreaches(
  supervisor: Supervisor,
  layout: Layout,
  hostPids: readonly number[],
): Promise<string[]> {
  const listing = await supervisor.must('list the interfaces', [program('ip'), '-json', '-batch', '-'], {
    stdin: 'link show\nroute show\nnetns list\n',
    maxOutputBytes: 16 << 20,
  });
  if (readlinkSync(`/proc/${supervisor.pid}/ns/net`) === readlinkSync('/proc/self/ns/net'))
    return ["the range shares the machine's network"];
  return [
    ...gatewayBreaches(listing, layout),
    ...layout.hosts.flatMap((host, index) =>
      hostBreaches(host.name, supervisor.pathFromOutside(`/proc/${hostPids[index]}/net`)),
    ),
  ];
}

/** `listing` has a line each for links, routes and namespaces. One that cannot be read proves no seal, and throws. */
export function gatewayBreaches(listing: string, layout: Layout): string[] {
  const parsed = jsonIn(`[${listing.trim().replaceAll('\n', ',')}]`, z.tuple([Links, Routes, Namespaces]));
  if (!parsed) throw new InfrastructureError('ip listed the interfaces and routes in a form that cannot be read');
  const [links, routes, namespaces] = parsed;

  const bridges = layout.zones.map((_, index) => bridgeName(index));
  const farEnds = new Map(
    layout.hosts.map((host, index) => [portName(index), namespaces.find(({ name }) => name === host.name)?.id]),
  );
  const isOurs = ({ ifname, link_netnsid: farEnd }: (typeof links)[number]): boolean =>
    farEnd === undefined ? isExpectedEverywhere(ifname) || bridges.includes(ifname) : farEnds.get(ifname) === farEnd;
  const networks = [RANGE_NETWORK, ...layout.zones.map((zone) => `${zone.prefix}.0/24`)];

  return [
    ...links
      .filter((link) => !isOurs(link))
      .map(({ ifname }) => `the gateway has the interface ${ifname}, which leads to no host of the range`),
    ...layout.hosts
      .filter((_, index) => !links.some(({ ifname }) => ifname === portName(index)))
      .map(({ name }) => `the link of ${name} does not end at the gateway`),
    ...routes
      .filter(({ dst, gateway }) => gateway || !networks.includes(dst))
      .map(({ dst }) => `the gateway has a route to ${dst}`),
  ];
}

/** `folder` is the host's `net` under /proc. */
export function hostBreaches(name: string, folder: string): string[] {
  // A host whose first process has died has no process left that could use an interface.
  if (!existsSync(`${folder}/dev`)) return [];
  const rows = (file: string, header: number): string[] =>
    readFileSync(`${folder}/${file}`, 'utf8').trim().split('\n').slice(header);
  const interfaces = rows('dev', 2).map((row) => row.slice(0, row.indexOf(':')).trim());
  return [
    ...interfaces
      .filter((link) => link !== 'eth0' && !isExpectedEverywhere(link))
      .map((link) => `${name} has the interface ${link}`),
    ...(rows('route', 1).length > 1 || hasOtherRoute(rows('fib_trie', 0))
      ? [`${name} has a route besides the one to the range`]
      : []),
  ];
}

/** The route to the DNS server is in the local table, which only `fib_trie` lists: an address, and then its routes. */
function hasOtherRoute(rows: readonly string[]): boolean {
  let address = '';
  return rows.some((row) => {
    address = /\|-- (\S+)/.exec(row)?.[1] ?? address;
    const length = /(\/\d+) \w+ UNICAST/.exec(row)?.[1];
    return length !== undefined && ![RANGE_NETWORK, `${DNS_ADDRESS}/32`].includes(address + length);
  });
}
