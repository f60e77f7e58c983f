import type { Service } from '../../domain/service.js';
import { textsIn } from '../../input/yaml-tree.js';
import type { Field } from '../compose/field.js';

const LOOPBACK = ['localhost', '127.0.0.1', '0.0.0.0', '[::1]'];
/** `HOST:PORT`, `HOST PORT` as for nc, and `/dev/tcp/HOST/PORT`. */
const ADDRESS = /(?<![\w.-])(?=([\w.-]{1,63}|\[::1\])[: /](\d{1,5})(?![\w.]))/g;
const PORTLESS_URL = /\b(https?):\/\/([\w.-]{1,63})(?![\w.:-])/g;
const PORT_OPTION = /(?:(?:^|\s)(?:-l?p|--port)[ =]|\bTCP[46]?-L(?:ISTEN)?:)(\d{1,5})(?![\w.])/gi;

function portsAt(hosts: readonly string[], text: string): number[] {
  return [
    ...[...text.matchAll(ADDRESS)].flatMap(([, host = '', port]) => (hosts.includes(host) ? Number(port) : [])),
    ...[...text.matchAll(PORTLESS_URL)].flatMap(([, scheme, host = '']) =>
      hosts.includes(host) ? (scheme === 'https' ? 443 : 80) : [],
    ),
  ];
}

const portOptionsIn = (text: string): number[] => [...text.matchAll(PORT_OPTION)].map(([, port]) => Number(port));

/** The TCP ports of a service that lists none, from the first of these that shows any, with what showed them. */
export function hintedPorts(service: Service, agentBox: Field | undefined): { ports: number[]; source: string } {
  const names = [service.name, ...service.aliases];
  const check = (service.healthcheck ?? []).join(' ');
  const command = [...(service.entrypoint ?? []), ...(service.command ?? [])].join(' ');
  const told = ['environment', 'command'].flatMap((key) => {
    const tree = agentBox?.get(key)?.tree;
    return tree ? [...textsIn(tree)].map(({ text }) => text) : [];
  });
  const hints = [
    { source: "the agent's container", ports: portsAt(names, told.join('\n')) },
    { source: 'its health check', ports: [...portOptionsIn(check), ...portsAt([...LOOPBACK, ...names], check)] },
    { source: 'its command', ports: [...portOptionsIn(command), ...portsAt(['0.0.0.0'], command)] },
  ].map(({ source, ports }) => ({ source, ports: [...new Set(ports)].filter((port) => port >= 1 && port <= 65535) }));
  return hints.find(({ ports }) => ports.length > 0) ?? { ports: [], source: '' };
}
