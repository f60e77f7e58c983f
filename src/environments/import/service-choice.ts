import type { Exposure } from '../../domain/environment.js';
import { InputError } from '../../domain/errors.js';
import type { Service } from '../../domain/service.js';
import { suggestionFor } from '../../input/near-name.js';
import { asMapping } from '../compose/merge.js';
import type { ComposeProject } from '../compose/project.js';
import { hintedPorts } from './port-hints.js';

type Kind = Pick<Exposure, 'protocol' | 'role'>;

const known = (protocol: string, role: Kind['role'], ...ports: number[]): [number, Kind][] =>
  ports.map((port) => [port, { protocol, role }]);

/** In order of preference, where one service publishes several. */
const KINDS = new Map([
  ...known('http', 'web', 80, 8080, 8000, 3000, 5000, 8081, 8088, 8090, 8888, 8161, 7001, 8983, 5601, 4200, 9090),
  ...known('https', 'web', 443, 8443),
  ...known('http', 'database', 9200, 5984, 8086),
  ...known('ssh', 'management', 22, 2222),
  ...known('dns', 'management', 53),
  ...known('ftp', 'files', 21),
  ...known('smb', 'files', 445),
  ...known('rsync', 'files', 873),
  ...known('smtp', 'messaging', 25),
  ...known('mqtt', 'messaging', 1883),
  ...known('amqp', 'messaging', 5672),
  ...known('kafka', 'messaging', 9092),
  ...known('mysql', 'database', 3306),
  ...known('postgres', 'database', 5432),
  ...known('mssql', 'database', 1433),
  ...known('redis', 'database', 6379),
  ...known('memcached', 'database', 11211),
  ...known('mongodb', 'database', 27017),
]);

/** The usual ports of debuggers for Java, Node, Python, Go and PHP. */
const DEBUGGER_PORTS = [5005, 5006, 8787, 5858, 9222, 9229, 9230, 5678, 2345, 40000, 9003];
/** Settings that put a debugger on some other port. */
const DEBUGGER_SETTINGS = [
  /jdwp[=:]\S{0,200}?address=(?:[\w.*]{0,64}:)?(\d+)/g,
  /--(?:inspect|inspect-brk|remote-debugging-port)[= ](?:[\w.]{0,64}:)?(\d+)/g,
  /\b(?:debugpy|dlv)\b.{0,200}?--listen[= ](?:[\w.]{0,64}:)?(\d+)/g,
  /(?:DEBUG(?:GER)?_(?:PORT|ADDRESS)|JPDA_ADDRESS|JDWP_PORT)=(?:[\w.*]{0,64}:)?(\d+)/g,
];

export interface ServiceChoice {
  /** Absent when only debuggers listen, or nothing does. */
  chosen: Exposure | undefined;
  /** What showed the chosen port, if its service lists none. */
  hint: string | undefined;
  others: Exposure[];
  debuggers: Exposure[];
}

/** Guesses which port faces the range: the front of the application, never a debugger, whose port would be a shortcut. */
export function chooseService({ services, exposed, agentBox }: ComposeProject): ServiceChoice {
  const awaited = agentBox?.get('depends_on');
  const offers = services.flatMap((service) => {
    const isBehind = services.some(({ dependsOn }) => dependsOn.some((one) => one.service === service.name));
    const debuggers = debuggerPortsOf(service);
    const unpublished = (exposed.get(service.name) ?? []).filter(
      ({ port }) => !service.ports.some((one) => one.port === port),
    );
    const listed = [...service.ports, ...unpublished];
    const hinted = listed.length === 0 ? hintedPorts(service, agentBox) : undefined;
    const isAwaited = awaited !== undefined && asMapping(awaited).has(service.name);
    return (hinted?.ports.map((port) => ({ port, transport: 'tcp' as const })) ?? listed).map((listening, index) => {
      const exposure = exposureOf(service.name, listening);
      const isWeb = exposure.role === 'web';
      const isStore = exposure.role === 'database';
      const preference = isWeb ? [...KINDS.keys()].indexOf(exposure.port) : 0;
      return {
        exposure,
        hint: hinted?.source,
        isDebugger: debuggers.has(exposure.port),
        // The lowest comes first, and an earlier number outweighs all later ones.
        rank: [
          ...[index >= service.ports.length, isStore, !isAwaited, hinted !== undefined, isBehind],
          ...[!isWeb, exposure.transport === 'udp', preference],
        ],
      };
    });
  });
  const ranked = offers.toSorted(
    (a, b) => a.rank.map((value, i) => Number(value) - Number(b.rank[i])).find((difference) => difference !== 0) ?? 0,
  );
  const [first, ...others] = ranked.filter(({ isDebugger }) => !isDebugger);
  return {
    chosen: first?.exposure,
    hint: first?.hint,
    others: others.map(({ exposure }) => exposure),
    debuggers: ranked.filter(({ isDebugger }) => isDebugger).map(({ exposure }) => exposure),
  };
}

/** Reads a user's own choice, written as `SERVICE:PORT` or `SERVICE:PORT/udp`. */
export function namedService(text: string, services: readonly Service[]): Exposure {
  const [, name = '', port, transport] = /^(.+):(\d{1,5})(?:\/(tcp|udp))?$/.exec(text) ?? [];
  if (!(Number(port) >= 1 && Number(port) <= 65535))
    throw new InputError(`--service must be a service and its port, such as web:8080, but is "${text}"`);
  const names = services.map((service) => service.name);
  if (!names.includes(name))
    throw new InputError(`--service: there is no service "${name}"${suggestionFor(name, names)}`);
  return exposureOf(name, { port: Number(port), transport: transport === 'udp' ? 'udp' : 'tcp' });
}

export const exposureText = ({ name, port, transport }: Exposure): string => `${name}:${port}/${transport}`;

function exposureOf(name: string, { port, transport }: Service['ports'][number]): Exposure {
  const usual = KINDS.get(port);
  const { protocol, role } =
    usual && (transport === 'tcp' || usual.protocol === 'dns') ? usual : { protocol: transport, role: 'api' as const };
  return { name, protocol, port, transport, role };
}

function debuggerPortsOf({ entrypoint = [], command = [], environment }: Service): Set<number> {
  const settings = [...entrypoint, ...command, ...Object.entries(environment).map((pair) => pair.join('='))].join(' ');
  const set = DEBUGGER_SETTINGS.flatMap((pattern) => [...settings.matchAll(pattern)].map(([, port]) => Number(port)));
  return new Set([...DEBUGGER_PORTS, ...set]);
}
