import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { InfrastructureError, orUndefined } from '../../../domain/errors.js';
import type { Layout } from '../../../domain/layout.js';
import { Transport } from '../../../domain/names.js';
import type { Flow } from '../../../domain/run-event.js';
import { jsonIn } from '../../../input/json-text.js';
import { program } from '../../programs.js';
import type { Supervisor } from '../supervisor.js';
import { FLOW_SET_SIZE, FLOW_SETS, TABLE } from './firewall.js';

/** An agent can fill the record, which an emulated VM is slow to list. That must not end its run. */
export const FLOW_READING_MS = 10 * 60_000;

const Protocol = z.union([
  Transport,
  z.literal(6).transform(() => 'tcp' as const),
  z.literal(17).transform(() => 'udp' as const),
]);
const Element = z.object({
  elem: z.object({
    val: z.object({ concat: z.tuple([z.string(), z.string(), Protocol, z.number()]) }),
    counter: z.object({ packets: z.number() }),
  }),
});
const Elements = z.array(Element);
const Listing = z.object({
  nftables: z.array(
    z.object({ set: z.object({ name: z.string(), elem: z.array(z.unknown()).default([]) }).optional() }),
  ),
});

function unreadable(): never {
  throw new InfrastructureError('nft listed the flow record in a form that cannot be read');
}

/** Reads the firewall's record of new connections. */
export class FlowLog {
  readonly #supervisor: Supervisor;
  readonly #names: Map<string, string>;
  readonly #counts = new Map(FLOW_SETS.map((name) => [name as string, new Map<string, number>()]));
  #packetsSeen = '';
  #turn: Promise<unknown> = Promise.resolve();

  constructor(supervisor: Supervisor, layout: Layout) {
    this.#supervisor = supervisor;
    this.#names = new Map(layout.hosts.map((host) => [host.address, host.name]));
  }

  /** The flows since the last call. It costs almost nothing when no packet has crossed the gateway. */
  take(): Promise<Flow[]> {
    return this.#inTurn(() => this.#read());
  }

  /** Empties the record, unread flows included. Each reading costs as much as the record holds. */
  clear(): Promise<void> {
    return this.#inTurn(async () => {
      const packets = this.#packetsReceived();
      await this.#nft('empty', [FLOW_SETS.map((name) => `flush set inet ${TABLE} ${name}`).join('; ')]);
      for (const counts of this.#counts.values()) counts.clear();
      this.#packetsSeen = packets;
    });
  }

  /** Counts are differences between readings, so readings must not overlap. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #read(): Promise<Flow[]> {
    const packets = this.#packetsReceived();
    if (packets !== '' && packets === this.#packetsSeen) return [];

    // To name a protocol, nft would read /etc/protocols again for each flow.
    const text = await this.#nft('read', ['--json', '--numeric-protocol', 'list', 'table', 'inet', TABLE]);
    const flows: Flow[] = [];
    for (const { set } of (jsonIn(text, Listing) ?? unreadable()).nftables) {
      const counts = set && this.#counts.get(set.name);
      if (!counts) continue;
      for (const { elem } of Elements.safeParse(set.elem).data ?? unreadable()) {
        const [from, to, transport, port] = elem.val.concat;
        const key = elem.val.concat.join(' ');
        const count = elem.counter.packets - (counts.get(key) ?? 0);
        counts.set(key, elem.counter.packets);
        if (count > 0)
          flows.push({
            from: this.#nameOf(from),
            to: this.#nameOf(to),
            port,
            transport,
            allowed: set.name !== 'denied',
            count,
          });
      }
      if (set.name !== 'reached' && counts.size > FLOW_SET_SIZE / 16) {
        await this.#nft('empty', ['flush', 'set', 'inet', TABLE, set.name]);
        counts.clear();
      }
    }
    this.#packetsSeen = packets;
    return flows;
  }

  /** Empty when it cannot be read. */
  #packetsReceived(): string {
    const counters = orUndefined(() => readFileSync(`/proc/${this.#supervisor.pid}/net/snmp`, 'utf8'));
    return /^Ip: \d+ \d+ (\d+)/m.exec(counters ?? '')?.[1] ?? '';
  }

  #nameOf(address: string): string {
    return this.#names.get(address) ?? address;
  }

  #nft(verb: string, args: string[]): Promise<string> {
    return this.#supervisor.must(`${verb} the flow record`, [program('nft'), ...args], {
      maxOutputBytes: 64 << 20,
      timeoutMs: FLOW_READING_MS,
    });
  }
}
