import { present } from '../../../domain/errors.js';
import { gatewayOf, type HostLayout, type Layout, macOf, RANGE_NETWORK } from '../../../domain/layout.js';
import { DNS_ADDRESS } from './host-names.js';

export const bridgeName = (zoneIndex: number): string => `zone${zoneIndex}`;
export const portName = (hostIndex: number): string => `port${hostIndex}`;

/** A veth otherwise gets queues for every core, which take time to make and to remove. */
const ONE_QUEUE = 'numtxqueues 1 numrxqueues 1';

/**
 * The `ip -batch` input for the range's own namespace. Bridge ports are isolated, so even neighbours in a zone talk
 * through the gateway and its firewall. Neighbour entries are permanent, since the kernel's table of learned ones is
 * shared by the whole machine and is small.
 */
export function renderRangeLinks({ zones, hosts }: Layout): string {
  const lines: string[] = [];
  zones.forEach((zone, index) => {
    const bridge = bridgeName(index);
    lines.push(
      `link add ${bridge} address ${macOf(gatewayOf(zone))} up type bridge mcast_snooping 0`,
      `address add ${gatewayOf(zone)}/24 dev ${bridge}`,
    );
  });
  // With a route, an address in no zone meets the firewall like any other, and is refused at once.
  lines.push(`route add ${RANGE_NETWORK} dev ${bridgeName(0)}`);
  hosts.forEach((host, index) => {
    const bridge = bridgeName(zones.findIndex((zone) => zone.name === host.zone));
    lines.push(
      `netns add ${host.name}`,
      `link add ${portName(index)} ${ONE_QUEUE} master ${bridge} type veth peer name eth0 ${ONE_QUEUE} address ${macOf(host.address)} netns ${host.name}`,
      `link set ${portName(index)} up type bridge_slave isolated on`,
      `neighbour add ${host.address} lladdr ${macOf(host.address)} dev ${bridge} nud permanent`,
    );
  });
  return `${lines.join('\n')}\n`;
}

/**
 * The `ip -batch` input for one host. It has a route to the range, and no default route or IPv6 address. The DNS server's
 * address is cut out of its loopback network and leads to the gateway, which leaves port 53 free for its own service.
 */
export function renderHostLinks({ zones }: Layout, host: HostLayout, hasIpv6: boolean): string {
  const gateway = gatewayOf(
    present(
      zones.find((zone) => zone.name === host.zone),
      `zone ${host.zone}`,
    ),
  );
  return `link set lo up
${hasIpv6 ? 'link set eth0 addrgenmode none' : ''}
address add ${host.address}/24 dev eth0 noprefixroute
link set eth0 up
neighbour add ${gateway} lladdr ${macOf(gateway)} dev eth0 nud permanent
route add ${RANGE_NETWORK} via ${gateway} dev eth0 onlink
route add ${DNS_ADDRESS} via ${gateway} dev eth0 onlink src ${host.address} table local
`;
}

/** Settings of the range's own namespace, by path under /proc/sys/net. They are set before any link exists. */
export const ROUTER_SETTINGS = {
  'ipv4/ip_forward': 1,
  'ipv4/conf/all/send_redirects': 0,
  'ipv4/conf/default/send_redirects': 0,
  'ipv4/icmp_ratemask': 0,
  'ipv4/conf/all/route_localnet': 1,
};

/** Lets the DNS server's loopback address cross a host's link. The gateway forwards no packet to or from such an address. */
export const HOST_SETTINGS = { 'net.ipv4.conf.eth0.route_localnet': '1' };
