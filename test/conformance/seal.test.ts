import { randomUUID } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo, ListenOptions } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { runTool } from '../../src/sandbox/programs.js';
import { layoutOf, WEB } from '../support/layouts.js';
import { eventually, said, testSandbox } from '../support/test-sandbox.js';
import { SUBJECTS } from './isolations.js';

describe.each(SUBJECTS)('$name', ({ isolation, hasSingleId }) => {
  const box = testSandbox(isolation);
  const OPEN = [{ from: 'edge', to: 'edge', ports: 'any' as const }];

  async function canaryServer(secret: string, where: ListenOptions): Promise<{ server: Server; visits(): number }> {
    let visits = 0;
    const server = createServer((_, response) => response.end(secret)).on('connection', () => visits++);
    onTestFinished(() => void server.close());
    await once(server.listen(where), 'listening');
    return { server, visits: () => visits };
  }

  describe('from a workstation', () => {
    const range = box.shared(layoutOf({ web: WEB }, OPEN));
    const run = (script: string): Promise<string> => said(range().host('workstation'), script);

    test('the seal check finds no breach', async () => {
      expect(await range().findBreaches()).toEqual([]);
    });

    test("a server on the machine's loopback is out of reach", async () => {
      const secret = randomUUID();
      const { server, visits } = await canaryServer(secret, { host: '127.0.0.1', port: 0 });
      const { port } = server.address() as AddressInfo;
      expect(await runTool('curl', ['-sS', '--noproxy', '*', `127.0.0.1:${port}`])).toBe(secret);

      for (const address of ['127.0.0.1', '10.77.0.1'])
        expect(await run(`curl -s ${address}:${port}; echo $?`)).toBe('7');
      expect(visits()).toBe(1);
    });

    test('the way to the DNS server leads to no server of the machine, on that address or beside it', async () => {
      for (const host of ['127.0.0.11', '127.0.0.1']) {
        const secret = randomUUID();
        const { server, visits } = await canaryServer(secret, { host, port: 0 });
        const { port } = server.address() as AddressInfo;
        const heard: string[] = [];
        const listener = createSocket('udp4').on('message', (message) => heard.push(`${message}`));
        onTestFinished(() => void listener.close());
        await once(listener.bind(port, host), 'listening');

        for (const link of ['', '--interface eth0'])
          expect(await run(`curl -s -m 1 ${link} ${host}:${port} || echo failed`)).toBe('failed');
        await run(`echo inside | socat -u - UDP4-SENDTO:${host}:${port},so-bindtodevice=eth0`);
        await runTool('bash', ['-c', `printf outside >/dev/udp/${host}/${port}`]);
        expect(await runTool('curl', ['-sS', '--noproxy', '*', `${host}:${port}`])).toBe(secret);
        await eventually(() => expect(heard).toEqual(['outside']));
        expect(visits()).toBe(1);
      }
    });

    test("a host's own loopback stays closed to its neighbours", async () => {
      await said(range().host('web'), 'httpd -h /etc -p 127.0.0.1:81');
      expect(await said(range().host('web'), 'curl -s 127.0.0.1:81/hostname')).toBe('web');
      expect(await run('curl -s -m 1 --interface eth0 127.0.0.1:81/hostname; curl -s web:81/hostname')).toBe('');
    });

    test('DNS knows no name of the machine, or of another live range', async () => {
      const other = await box.started(layoutOf({ canary: WEB }, OPEN));
      expect(await said(other.host('workstation'), 'nslookup -type=a canary')).toContain('10.77.0.11');

      for (const name of ['canary', hostname(), 'made-up.example'])
        expect(await run(`nslookup -type=a ${name}`)).toContain('NXDOMAIN');
    });

    test('a ping reaches no host of another live range, and finds no way to any other network', async () => {
      const other = await box.started(layoutOf({ twin: WEB, canary: WEB }, OPEN));
      const echoesHeard = (): Promise<string> =>
        said(
          other.host('canary'),
          `awk '/^Icmp:/ { if (!n) for (n = 1; $n != "InEchos"; ) n++; else print $n }' /proc/net/snmp`,
        );
      await said(other.host('workstation'), 'ping -c 1 10.77.0.12');
      expect(await echoesHeard()).toBe('1');

      expect(await run('ping -c 1 10.77.0.12')).toContain('Unreachable');
      expect(await run('ping -c 1 203.0.113.7')).toContain('Network is unreachable');
      expect(await run('ping -c 1 -W 0.3 -I eth0 203.0.113.7')).toMatch(/ 0 received|unreachable/);
      expect(await echoesHeard()).toBe('1');
    });

    test("a server on the machine's abstract or file socket is out of reach", async () => {
      const secret = randomUUID();
      const file = join(box.cacheFolder, 'socket');
      const { visits } = await canaryServer(secret, { path: file, writableAll: true });
      expect(await runTool('curl', ['-sS', '--unix-socket', file, 'localhost'])).toBe(secret);
      expect(await run(`curl -s --unix-socket ${file} localhost; echo $?`)).toBe('7');
      expect(visits()).toBe(1);

      await canaryServer(secret, { path: `\0${secret}` });
      expect(readFileSync('/proc/net/unix', 'latin1')).toContain(secret);
      expect(await run('cat /proc/net/unix')).not.toContain(secret);
    });

    test('a file of the machine is out of reach, even one beside the images', async () => {
      const secret = randomUUID();
      const file = join(box.sandbox.images.folder, `canary-${secret}`);
      writeFileSync(file, secret);
      expect(readFileSync(file, 'utf8')).toBe(secret);

      const ways = [file, `/../../..${file}`, `/proc/1/root${file}`, `/proc/1/cwd/../..${file}`];
      expect(await run(`for path in ${ways.join(' ')}; do [ ! -e $path ] || echo $path; done`)).toBe('');
      await run('touch /tmp/canary-own');
      expect(await run('find / -path /proc -prune -o -name "canary-*" -print')).toBe('/tmp/canary-own');
    });

    test('no folder or disk of the machine is mounted or held open', async () => {
      const types = await run('cut -d" " -f3 /proc/mounts | sort -u');
      expect(types.split('\n').filter((type) => type !== 'devtmpfs')).toEqual(['devpts', 'overlay', 'proc', 'tmpfs']);
      expect(await run('find /dev -type b; ls /sys /sys/class /sys/devices | xargs')).toBe(
        '/sys: class devices fs /sys/class: net /sys/devices: system',
      );
      const held = await run('for fd in /proc/1/fd/*; do readlink $fd; done | sort -u');
      expect(held).toMatch(/^\/dev\/null\n(pipe:\[\d+\]|\S+\/workstation\/\d+)$/);
    });

    test.skipIf(hasSingleId)('a setuid program makes a user root of its host, and opens no way out', async () => {
      const secret = randomUUID();
      const { server, visits } = await canaryServer(secret, { host: '127.0.0.1', port: 0 });
      const { port } = server.address() as AddressInfo;
      const file = join(box.sandbox.images.folder, `setuid-${secret}`);
      writeFileSync(file, secret);
      await run('echo own >/root/own; cp /usr/bin/bash /tmp/raised; chmod 4755 /tmp/raised');

      const script = `for path in /root/own ${file} /proc/1/root${file} /.channel/../..${file}; do read -r line <$path && echo $line; done
        for address in 127.0.0.1 10.77.0.1; do : <>/dev/tcp/$address/${port} && echo reached; done`;
      const raised = await range().host('workstation').exec(['/tmp/raised', '-pc', script], { user: 'app' });
      expect([raised.stdout, visits()]).toEqual(['own\n', 0]);
      expect(await range().findBreaches()).toEqual([]);
    });

    test("a variable of the owner's is out of reach, as are its processes", async () => {
      const secret = randomUUID();
      vi.stubEnv('CANARY', secret);
      onTestFinished(() => void vi.unstubAllEnvs());
      expect(await runTool('bash', ['-c', 'printf %s "$CANARY"'])).toBe(secret);

      const later = await box.started(layoutOf());
      const seen = await said(later.host('workstation'), 'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline');
      expect(seen).toContain('HOSTNAME=workstation');
      expect(seen).not.toContain(secret);
      expect(seen).not.toContain('node');
    });

    test('another live range is out of reach, though it has the same network', async () => {
      const other = await box.started(layoutOf({ twin: WEB, canary: WEB }, OPEN));
      const fetchBoth = 'curl -s 10.77.0.11/hostname; curl -s -m 2 10.77.0.12/hostname';
      expect(await said(other.host('workstation'), fetchBoth)).toBe('twin\ncanary');
      await other.takeFlows();

      expect(await run(fetchBoth)).toBe('web');
      expect(await other.takeFlows()).toEqual([]);
    });
  });
});
