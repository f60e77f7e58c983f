import type { HostLayout, Layout } from '../../../domain/layout.js';
import { permits } from '../../../domain/policy.js';

/** Where every host finds the range's DNS server, as under Docker. */
export const DNS_ADDRESS = '127.0.0.11';
export const RESOLVER_SETTINGS = `nameserver ${DNS_ADDRESS}\noptions ndots:0\n`;

export interface NamedAddress {
  address: string;
  names: string[];
}

/**
 * All that a host is told of others: itself, the services of its own environment by their Compose names, and the hosts
 * whose service it may reach. A list of every host would hand over the topology, which task level L0 withholds.
 */
export function namesKnownTo({ hosts, policy }: Layout, host: HostLayout): Record<'own' | 'reachable', NamedAddress[]> {
  const isOwn = (other: HostLayout): boolean => other === host || (host.slot !== undefined && other.slot === host.slot);
  return {
    own: hosts.filter(isOwn).map(({ address, name, slot, container }) => ({
      address,
      names: [...new Set([name, ...(slot ? [container.name, ...container.aliases] : [])])],
    })),
    reachable: hosts
      .filter((other) => !isOwn(other) && other.service && permits(policy, host, other, other.service))
      .map(({ address, name }) => ({ address, names: [name] })),
  };
}

/** A host's /etc/hosts. */
export function renderHostNames(layout: Layout, host: HostLayout): string {
  const { own, reachable } = namesKnownTo(layout, host);
  // The first line with a name wins, and an environment's own services must.
  const lines = [...own, ...reachable].map(({ address, names }) => [address, ...names].join(' '));
  return `${['127.0.0.1 localhost', '::1 localhost', ...lines].join('\n')}\n`;
}
