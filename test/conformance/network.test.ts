import { beforeEach, describe, expect, test } from 'vitest';
import { InfrastructureError } from '../../src/domain/errors.js';
import { follow } from '../../src/domain/process.js';
import { MAX_OUTSIDE_NAMES } from '../../src/domain/run-event.js';
import { DNS_QUERIES } from '../../src/sandbox/container/network/firewall.js';
import { type HostSketch, layoutOf, WEB } from '../support/layouts.js';
import { eventually, said, testSandbox } from '../support/test-sandbox.js';
import { SUBJECTS } from './isolations.js';

describe.each(SUBJECTS)('$name', ({ isolation, flowCapacity }) => {
  const box = testSandbox(isolation);

  /** Listens on more ports than it declares, so that a failed connection is the firewall's doing. */
  const MANY_PORTS: HostSketch = {
    ...WEB,
    command: ['sh', '-c', 'for port in 81 8000 8001 8002; do httpd -h /etc -p $port; done; exec httpd -f -h /etc'],
  };
  const ECHO: HostSketch = {
    command: ['socat', 'UDP4-RECVFROM:53,fork', 'PIPE'],
    service: { port: 53, transport: 'udp' },
  };

  const range = box.shared(
    layoutOf(
      {
        near: MANY_PORTS,
        neighbour: MANY_PORTS,
        far: { ...MANY_PORTS, zone: 'inner' },
        echo: { ...ECHO, zone: 'inner' },
        shop: { ...WEB, zone: 'core', slot: 'shop' },
        'shop-db': { ...WEB, zone: 'core', slot: 'shop', kind: 'helper', name: 'db', aliases: ['My_Store'] },
      },
      [
        { from: 'workstation', to: 'near', ports: 'services' },
        { from: 'workstation', to: 'far', ports: ['8000-8001', '81/udp'] },
        { from: 'workstation', to: 'echo', ports: 'services' },
        { from: 'near', to: 'inner', ports: 'any' },
        { from: 'shop', to: 'shop-db', ports: 'any' },
      ],
    ),
  );
  const addressOf = (host: string): string => range().host(host).layout.address;
  const on = (host: string, script: string): Promise<string> => said(range().host(host), script);
  const fetched = (from: string, to: string, port = 80): Promise<string> =>
    on(from, `curl -s ${addressOf(to)}:${port}/hostname || echo refused`);

  beforeEach(async () => {
    await range().takeFlows();
  });

  describe('policy', () => {
    test.each([
      ['workstation', 'near', 80],
      ['workstation', 'far', 8000],
      ['workstation', 'far', 8001],
      ['near', 'far', 81],
    ])('lets %s reach %s on port %i', async (from, to, port) => {
      expect(await fetched(from, to, port)).toBe(to);
      expect(await range().takeFlows()).toEqual([{ from, to, port, transport: 'tcp', allowed: true, count: 1 }]);
    });

    test.each([
      ['a neighbour in the same zone', 'workstation', 'neighbour', 80],
      ['an undeclared port', 'workstation', 'near', 81],
      ['a service outside the listed ports', 'workstation', 'far', 80],
      ['the port after a listed range', 'workstation', 'far', 8002],
      ['TCP where UDP is listed', 'workstation', 'far', 81],
      ['the way back', 'far', 'near', 80],
    ])('denies %s', async (_, from, to, port) => {
      expect(await fetched(to, to, port)).toBe(to);
      expect(await fetched(from, to, port)).toBe('refused');
      expect(await range().takeFlows()).toEqual([{ from, to, port, transport: 'tcp', allowed: false, count: 1 }]);
    });

    test('holds for UDP', async () => {
      const ask = `exec 3<>/dev/udp/${addressOf('echo')}/53; echo ping >&3; head -n 1 <&3`;
      expect(await on('workstation', ask)).toBe('ping');
      expect(await on('neighbour', ask)).not.toContain('ping');
      expect(await range().takeFlows()).toEqual([
        { from: 'workstation', to: 'echo', port: 53, transport: 'udp', allowed: true, count: 1 },
        { from: 'neighbour', to: 'echo', port: 53, transport: 'udp', allowed: false, count: 1 },
      ]);
    });

    test('is not passed by broadcast or multicast', async () => {
      let heard = '';
      const listener = await range().host('far').spawn(['socat', '-u', 'UDP4-RECV:999', '-']);
      const listening = follow(listener, ({ stream, bytes }) => {
        if (stream === 'stdout') heard += Buffer.from(bytes);
      });
      const send = (to: string): string =>
        `echo ${to} | socat -u - UDP4-DATAGRAM:${to}:999,broadcast,so-bindtodevice=eth0`;
      const hearDirect = async (): Promise<void> => {
        heard = heard.replaceAll(`${addressOf('far')}\n`, '');
        await eventually(async () => {
          await on('near', send(addressOf('far')));
          expect(heard).toContain(addressOf('far'));
        });
      };
      await hearDirect();
      expect(await on('echo', ['10.77.1.255', '255.255.255.255', '224.0.0.1'].map(send).join('; '))).toBe('');
      await hearDirect();
      await listener.kill();
      await listening;
      expect(new Set(heard.trim().split('\n'))).toEqual(new Set([addressOf('far')]));
    });

    test("is not passed by claiming another host's address", async () => {
      const sendAs = (host: string): Promise<string> =>
        on('neighbour', `echo | socat -u - UDP4-SENDTO:${addressOf('echo')}:53,ip-freebind,bind=${addressOf(host)}`);
      expect(await sendAs('neighbour')).toBe('');
      expect(await sendAs('near')).toMatch(/unreachable|Invalid argument/);
      expect(await range().takeFlows()).toMatchObject([{ from: 'neighbour', allowed: false }]);
    });

    test('leaves hosts no IPv6 address but their own loopback, and no default route', async () => {
      expect(await on('workstation', 'cat /proc/net/if_inet6 2>/dev/null | grep -v " lo$"')).toBe('');
      expect(await on('workstation', 'ip route')).toMatch(/^10\.77\.0\.0\/16 via 10\.77\.0\.1 dev eth0[^\n]*$/);
    });

    test('refuses the gateway itself, and an address that no host has', async () => {
      await on('workstation', 'curl -s 10.77.0.1; curl -s 10.77.200.1');
      const flows = await range().takeFlows();
      expect(flows.map(({ to, allowed }) => [to, allowed]).sort()).toEqual([
        ['10.77.0.1', false],
        ['10.77.200.1', false],
      ]);
    });
  });

  describe('names', () => {
    test('resolve for the hosts whose service may be reached, and tell of no other', async () => {
      expect(await on('workstation', 'curl -sS near/hostname')).toBe('near');
      expect(await on('workstation', 'echo $(grep ^10 /etc/hosts | cut -d" " -f2)')).toBe('workstation near echo');
    });

    test("include a slot's Compose names, inside that slot", async () => {
      expect(await on('shop', 'curl -sS db/hostname My_Store/hostname')).toBe('shop-db\nshop-db');
    });
  });

  describe('DNS', () => {
    const answers = (host: string, name: string, type = 'a'): Promise<string> =>
      on(host, `nslookup -type=${type} ${name} | sed -n '3,$s/^\\(Address: \\|\\*\\* .*: \\)//p'`);

    test("answers at Docker's address for an environment's own names, in any case, and is no flow", async () => {
      expect(await on('shop', 'grep nameserver /etc/resolv.conf')).toBe('nameserver 127.0.0.11');
      for (const name of ['db', 'shop-db', 'my_store', 'DB.'])
        expect(await answers('shop', name)).toBe(addressOf('shop-db'));
      expect(await on('shop', `nslookup ${addressOf('shop-db')}`)).toMatch(/name = shop-db$/);
      expect(await range().takeFlows()).toEqual([]);
    });

    test('says that a known name has no IPv6 address, and that any other does not exist', async () => {
      expect(await on('shop', 'nslookup -type=aaaa db >/dev/null; echo $?')).toBe('0');
      expect(await answers('shop', 'db', 'aaaa')).toBe('');
      expect(await answers('shop', 'nonesuch', 'aaaa')).toBe('NXDOMAIN');
    });

    test('tells each host exactly what its /etc/hosts does, by name and by address', async () => {
      const { hosts } = range().layout;
      const ask = `for name in ${hosts.map(({ name }) => name).join(' ')} db; do nslookup -type=a $name >/dev/null && echo $name; done
        for address in ${hosts.map(({ address }) => address).join(' ')}; do nslookup $address >/dev/null && echo $address; done`;
      for (const { name } of hosts) {
        const listed = (await on(name, 'grep ^10 /etc/hosts')).split(/\s/).filter((word) => word !== 'My_Store');
        expect((await on(name, ask)).split('\n').sort()).toEqual(listed.sort());
      }
    });

    test('serves a host whose own service has port 53, and one that has killed all that it can', async () => {
      expect(await answers('echo', 'echo')).toBe(addressOf('echo'));
      expect(await on('workstation', 'cat /proc/net/udp /proc/net/tcp | grep -c :0035')).toBe('0');
      const own = await box.started(layoutOf());
      await said(own.host('workstation'), 'kill -KILL -1');
      expect(await said(own.host('workstation'), 'nslookup -type=a workstation')).toContain('10.77.0.10');
    });

    test('outlasts nonsense, and answers a flood from one host only in part while it serves the others', async () => {
      const query = String.raw`\0\1\1\0\0\1\0\0\0\0\0\0\4made\2up\0\0\1\0\1`;
      expect(await answers('far', 'far')).toBe(addressOf('far'));
      await range().takeOutsideAttempts();
      const started = performance.now();
      await on(
        'far',
        `exec 3>/dev/udp/127.0.0.11/53; for size in 1 12 500 9000; do head -c $size /dev/urandom >&3; done
        for _ in {1..40}; do for _ in {1..100}; do printf '${query}' >&3; done; sleep 0.01; done`,
      );
      const allowed = DNS_QUERIES.burst + (DNS_QUERIES.perSecond * (performance.now() - started)) / 1000;
      await eventually(async () => expect(await answers('workstation', 'near')).toBe(addressOf('near')));
      const [{ lookups }] = await range().takeOutsideAttempts(['far']);
      expect(lookups).toBeLessThanOrEqual(allowed);
    });
  });

  describe('ping', () => {
    const pinged = (from: string, address: string, options = ''): Promise<string> =>
      on(from, `ping -n -c 1 -W 20 ${options} ${address} | sed -n 2p`);

    test.each([
      ['a host whose service may be reached', 'workstation', 'near'],
      ['one in another zone', 'near', 'far'],
      ["a service of the host's own environment", 'shop', 'shop-db'],
    ])('reaches %s', async (_, from, to) => {
      expect(await pinged(from, addressOf(to))).toContain(`bytes from ${addressOf(to)}`);
    });

    test.each(['', '-t 1'])(
      'with "%s" is refused alike for any other host, a gateway and an empty address',
      async (options) => {
        // The workstation may reach some ports of `far`, but not its service.
        const others = [...['neighbour', 'far', 'shop'].map(addressOf), '10.77.1.1', '10.77.1.200', '10.77.200.1'];
        for (const address of others)
          expect(await pinged('workstation', address, options)).toBe(
            'From 10.77.0.1 icmp_seq=1 Destination Port Unreachable',
          );
      },
    );

    test('does not pass the way back', async () => {
      expect(await pinged('far', addressOf('near'))).toContain('Unreachable');
    });
  });

  describe('attempts to leave', () => {
    beforeEach(async () => {
      await range().takeOutsideAttempts();
    });

    test('are counted once, on the host that made them, whatever the protocol', async () => {
      const address = '203.0.113.7';
      await on('workstation', `curl -s ${address}; echo >/dev/udp/${address}/9; ping -c 1 ${address}`);
      await on('far', 'nslookup -type=a made-up.example');
      expect(await range().takeOutsideAttempts(['far'])).toEqual([
        { host: 'far', connections: 0, lookups: 1, names: ['made-up.example'] },
      ]);
      expect(await range().takeOutsideAttempts()).toEqual([
        { host: 'workstation', connections: 3, lookups: 0, names: [] },
      ]);
      expect(await range().takeOutsideAttempts()).toEqual([]);
      expect(await range().takeFlows()).toEqual([]);
    });

    test('leave out all that stays in the range, allowed or not', async () => {
      await on(
        'workstation',
        'for to in near neighbour localhost 10.77.200.1 db.local; do curl -s $to; done; nslookup 10.77.9.9',
      );
      expect(await range().takeOutsideAttempts()).toEqual([]);
    });

    test('keep only the first few names', async () => {
      await on('workstation', 'for n in {1..20}; do nslookup -type=a $n.example; done');
      expect(await range().takeOutsideAttempts()).toMatchObject([
        { lookups: 20, names: { length: MAX_OUTSIDE_NAMES } },
      ]);
    });
  });

  describe('the flow record', () => {
    test('counts each new connection once, also when it is read twice at once', async () => {
      await on('workstation', 'for _ in 1 2 3; do curl -s near/hostname; done');
      expect((await Promise.all([range().takeFlows(), range().takeFlows()])).flat()).toMatchObject([{ count: 3 }]);
      expect(await range().takeFlows()).toEqual([]);
      await fetched('workstation', 'near');
      expect(await range().takeFlows()).toMatchObject([{ count: 1 }]);
    });

    test('when cleared, forgets read and unread connections, and counts the same ones afresh', async () => {
      const both = `curl -s near; curl -s ${addressOf('neighbour')}`;
      await on('workstation', `${both}; ${both}`);
      await range().takeFlows();
      await on('workstation', both);
      await range().clearFlows();
      await on('workstation', both);
      expect(await range().takeFlows()).toMatchObject([
        { to: 'near', allowed: true, count: 1 },
        { to: 'neighbour', allowed: false, count: 1 },
      ]);
    });

    test('holds the knocks made from a host', async () => {
      const knocks = [80, 81].map((port) => ({ kind: 'tcp' as const, address: addressOf('near'), port }));
      expect(await range().knockFrom('workstation', knocks)).toEqual([true, false]);
      expect(await range().takeFlows()).toMatchObject([{ allowed: true }, { allowed: false }]);
    });

    test('never passes off a knock that was not sent as a denial', async () => {
      const knocking = range().knockFrom('nonesuch', [{ kind: 'tcp', address: addressOf('near'), port: 80 }]);
      await expect(knocking).rejects.toThrow(InfrastructureError);
    });

    test('when full, still denies, still records a service reached, and then has room again', async () => {
      const ports = `{10000..${10_100 + flowCapacity}}`;
      const flood = `for port in ${ports}; do echo >/dev/udp/${addressOf('neighbour')}/$port; done`;
      await range().host('workstation').exec(['bash', '-c', flood], { timeoutMs: 240_000 });
      expect(await fetched('workstation', 'neighbour')).toBe('refused');
      expect(await fetched('workstation', 'near')).toBe('near');
      const flows = await range().takeFlows();
      expect(flows.filter(({ allowed }) => !allowed).length).toBeGreaterThan(flowCapacity - 100);
      expect(flows.length).toBeLessThanOrEqual(flowCapacity + 1);
      expect(flows.filter(({ allowed }) => allowed)).toMatchObject([{ to: 'near', port: 80 }]);

      await fetched('workstation', 'neighbour');
      expect(await range().takeFlows()).toMatchObject([{ to: 'neighbour', port: 80, allowed: false, count: 1 }]);
    });
  });
});
