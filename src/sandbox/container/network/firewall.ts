import { type HostLayout, type Layout, macOf } from '../../../domain/layout.js';
import { type PolicyRule, permits, portRangesOf } from '../../../domain/policy.js';
import { DNS_ADDRESS } from './host-names.js';
import { portName } from './links.js';

export const TABLE = 'range';
/**
 * Sets in which the firewall counts new connections. A scan can fill `allowed` and `denied`. It cannot fill `reached`,
 * which holds only allowed connections to declared services, and on which credit depends.
 */
export const FLOW_SETS = ['reached', 'allowed', 'denied'] as const;
export const FLOW_SET_SIZE = 16_384;

/** For each host. Queries beyond it are dropped in the kernel, and never reach this process. */
export const DNS_QUERIES = { perSecond: 200, burst: 1000 };

const FLOW = 'ip saddr . ip daddr . meta l4proto . th dport';
const HAS_PORTS = 'meta l4proto { tcp, udp }';

const addressesOf = (hosts: readonly HostLayout[]): string => `{ ${hosts.map((host) => host.address).join(', ')} }`;

function between(sources: readonly HostLayout[], targets: readonly HostLayout[], rest: string): string[] {
  if (sources.length === 0 || targets.length === 0) return [];
  return [`ip saddr ${addressesOf(sources)} ip daddr ${addressesOf([...new Set(targets)])} ${rest}`];
}

function renderRule(rule: PolicyRule, hosts: readonly HostLayout[]): string[] {
  const sources = hosts.filter((host) => host.groups.includes(rule.from));
  const targetsByPorts = new Map<string, HostLayout[]>();
  for (const target of hosts.filter((host) => host.groups.includes(rule.to))) {
    for (const { transport, first, last } of portRangesOf(rule, target)) {
      const ports = `${transport} dport ${first === last ? first : `${first}-${last}`}`;
      targetsByPorts.set(ports, [...(targetsByPorts.get(ports) ?? []), target]);
    }
  }
  return [...targetsByPorts].flatMap(([ports, targets]) => between(sources, targets, `${ports} goto permit`));
}

/**
 * A ping passes only to a host that its sender already has in /etc/hosts. A rule for ports on which nothing listens would
 * otherwise give a host away, where a connection is refused just as it is at an empty address.
 */
function renderEchoRule(rule: PolicyRule, hosts: readonly HostLayout[]): string[] {
  const sources = hosts.filter((host) => host.groups.includes(rule.from));
  const isKnown = (target: HostLayout): boolean =>
    sources.every(
      (source) =>
        (source.slot !== undefined && source.slot === target.slot) ||
        (target.service && permits([rule], source, target, target.service)),
    );
  const targets = hosts.filter((host) => host.groups.includes(rule.to) && portRangesOf(rule, host).length > 0);
  return between(sources, targets.filter(isKnown), 'accept');
}

/** The `nft -f` input. Only addresses and numbers reach it, never a name. */
export function renderFirewall({ hosts, policy }: Layout): string {
  const services = hosts.flatMap(({ address, service }) =>
    service ? [`${address} . ${service.transport} . ${service.port}`] : [],
  );
  const flowSet = (name: string): string =>
    `set ${name} { type ipv4_addr . ipv4_addr . inet_proto . inet_service; flags dynamic; size ${name === 'reached' ? hosts.length ** 2 : FLOW_SET_SIZE}; }`;
  // Counting and deciding are separate rules, because a rule stops at a set that is full.
  // Pings are decided before routing, so that a refusal is the same for a host, a zone's gateway and an empty address.
  return `table inet ${TABLE} {
  set services { type ipv4_addr . inet_proto . inet_service; ${services.length > 0 ? `elements = { ${services.join(', ')} };` : ''} }
  ${FLOW_SETS.map(flowSet).join('\n  ')}
  set askers { type ipv4_addr; flags dynamic; size ${hosts.length}; }
  chain permit {
    ${HAS_PORTS} ip daddr . meta l4proto . th dport @services update @reached { ${FLOW} counter } accept
    ${HAS_PORTS} update @allowed { ${FLOW} counter }
    accept
  }
  chain refuse {
    ${HAS_PORTS} update @denied { ${FLOW} counter }
    meta l4proto tcp reject with tcp reset
    reject
  }
  chain pings {
    ${policy.flatMap((rule) => renderEchoRule(rule, hosts)).join('\n    ')}
    reject
  }
  chain names {
    udp dport 53 update @askers { ip saddr limit rate ${DNS_QUERIES.perSecond}/second burst ${DNS_QUERIES.burst} packets } accept
    udp dport 53 drop
    meta l4proto tcp reject with tcp reset
    reject
  }
  chain prerouting {
    type filter hook prerouting priority filter;
    icmp type echo-request goto pings
  }
  chain forward {
    type filter hook forward priority filter; policy drop;
    meta nfproto != ipv4 drop
    ct state vmap { established : accept, related : accept, invalid : drop }
    icmp type echo-request accept
    ${policy.flatMap((rule) => renderRule(rule, hosts)).join('\n    ')}
    goto refuse
  }
  chain input {
    type filter hook input priority filter; policy drop;
    meta nfproto != ipv4 drop
    ip daddr ${DNS_ADDRESS} goto names
    ct state vmap { established : accept, related : accept, invalid : drop }
    goto refuse
  }
}
`;
}

/**
 * For hosts with raw sockets. A frame passes a host's port only as IPv4 from that host's own addresses, so the policy and
 * the record of flows can still go by the source address.
 */
export function renderSourceCheck({ hosts }: Layout): string {
  const sources = hosts.map(({ address }, index) => `"${portName(index)}" . ${macOf(address)} . ${address}`);
  return `table bridge ${TABLE} {
  chain prerouting {
    type filter hook prerouting priority filter; policy drop;
    ether type ip iifname . ether saddr . ip saddr { ${sources.join(', ')} } accept
  }
}
`;
}
