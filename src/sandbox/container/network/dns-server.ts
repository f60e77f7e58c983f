import type { Layout } from '../../../domain/layout.js';
import { shellWords } from '../../../domain/shell-words.js';
import { program } from '../../programs.js';
import type { Supervisor } from '../supervisor.js';
import { replyTo } from './dns-answers.js';
import { DNS_QUERIES } from './firewall.js';
import { GatewaySocket } from './gateway-socket.js';
import { DNS_ADDRESS, type NamedAddress, namesKnownTo } from './host-names.js';
import { OutsideLog } from './outside-log.js';

export interface DnsServer {
  listener: GatewaySocket;
  /** Is told each name that the server does not know. */
  outside: OutsideLog;
}

/** Tells each host what its /etc/hosts does. It has no other source, and so can forward nothing. */
export function serveNames(listener: GatewaySocket, layout: Layout): DnsServer {
  const outside = new OutsideLog();
  const hosts = new Map(layout.hosts.map((host) => [host.address, host]));
  const listsByHost = new Map<string, NamedAddress[][]>();

  listener.onMessage = (socket, message, { address, port }) => {
    const host = hosts.get(address);
    if (!host || port === 0) return;
    let lists = listsByHost.get(host.name);
    if (!lists) {
      const { own, reachable } = namesKnownTo(layout, host);
      lists = [own, reachable];
      listsByHost.set(host.name, lists);
    }
    const reply = replyTo(message, lists);
    if (!reply) return;
    if (reply.unknownName !== undefined) outside.noteUnknown(host.name, reply.unknownName);
    // A reply that cannot be sent is lost, as any datagram may be.
    if (socket.getSendQueueCount() < DNS_QUERIES.burst) socket.send(reply.bytes, port, address, () => {});
  };
  return { listener, outside };
}

export async function listenForNames(supervisor: Supervisor): Promise<GatewaySocket> {
  // The socket is bound without any of the range's capabilities.
  await supervisor.inline(
    `echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start && ${shellWords([program('ip'), 'link', 'set', 'lo', 'up'])}`,
  );
  const listener = new GatewaySocket(supervisor, DNS_ADDRESS, 53);
  await listener.bound();
  return listener;
}

/** Sends the first datagram from the gateway itself, so that no host waits for the start. It must come before the firewall. */
export async function wakeListener(listener: GatewaySocket, supervisor: Supervisor): Promise<void> {
  await supervisor.must('wake the DNS server', [program('bash'), '-c', `echo >/dev/udp/${DNS_ADDRESS}/53`]);
  await listener.opened();
}
