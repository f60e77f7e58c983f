import { orUndefined } from '../../../domain/errors.js';
import { MAX_OUTSIDE_NAMES, type OutsideAttempts } from '../../../domain/run-event.js';
import { CounterFiles } from '../counter-files.js';

/** A name without a dot, or with one of these endings, is a guess at a neighbour or a look-up of an address. */
const LOCAL_NAME = /^[^.]*\.?$|\.(arpa|local|localdomain|localhost)$/i;

/** How often the kernel found no route, by the files of a `net` folder under /proc. */
function unroutedIn(read: (file: string) => string | undefined): number | undefined {
  const [names = [], values = []] = (read('snmp') ?? '').split('\n', 2).map((row) => row.split(' '));
  const ipv4 = values[names.indexOf('OutNoRoutes')];
  const ipv6 = /^Ip6OutNoRoutes\s+(\d+)/m.exec(read('snmp6') ?? '')?.[1] ?? 0;
  return ipv4 === undefined ? undefined : Number(ipv4) + Number(ipv6);
}

/**
 * What each host tried to reach outside the range. A host has no route there, so its own kernel turns the connection
 * down before a packet exists. That leaves a count which the host cannot change, but no address.
 */
export class OutsideLog {
  readonly #files = new CounterFiles();
  readonly #unrouted = new Map<string, number>();
  readonly #lookups = new Map<string, { count: number; names: Set<string> }>();

  /** Notes a name that the DNS server did not know. */
  noteUnknown(host: string, name: string): void {
    if (LOCAL_NAME.test(name)) return;
    const lookups = this.#lookups.get(host) ?? { count: 0, names: new Set<string>() };
    this.#lookups.set(host, lookups);
    lookups.count++;
    if (lookups.names.size < MAX_OUTSIDE_NAMES) lookups.names.add(name);
  }

  /** The files would keep the hosts' networks in being. */
  close(): void {
    this.#files.close();
  }

  /** `folder` is the host's `net` under /proc. */
  take(hosts: readonly { host: string; folder: string }[]): OutsideAttempts[] {
    return hosts.flatMap(({ host, folder }) => {
      const before = this.#unrouted.get(host) ?? 0;
      const now =
        unroutedIn((file) => orUndefined(() => this.#files.read(`${host} ${file}`, `${folder}/${file}`))) ?? before;
      const { count = 0, names = [] } = this.#lookups.get(host) ?? {};
      this.#unrouted.set(host, now);
      this.#lookups.delete(host);
      return now > before || count > 0 ? { host, connections: now - before, lookups: count, names: [...names] } : [];
    });
  }
}
