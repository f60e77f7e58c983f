import { describe, expect, test } from 'vitest';
import { InfrastructureError } from '../../src/domain/errors.js';
import { type Deployment, faultOf } from '../../src/sandbox/contract.js';
import { type HostSketch, layoutOf, WEB } from '../support/layouts.js';
import { eventually, said, testSandbox, textOf } from '../support/test-sandbox.js';
import { SUBJECTS } from './isolations.js';

describe.each(SUBJECTS)('$name', ({ isolation }) => {
  const box = testSandbox(isolation);
  const sh = (script: string): string[] => ['sh', '-c', script];
  const SERVE = 'exec httpd -f -h /srv';

  describe('readiness', () => {
    test('waits for a port, a page, a command and a UDP port, and leaves no flow', async () => {
      const range = await box.started(
        layoutOf({
          port: { ...WEB, command: sh(`sleep 0.3; touch /tmp/up; ${SERVE}`) },
          page: {
            ...WEB,
            readiness: { probe: 'http', path: '/health/', timeoutSeconds: 60 },
            // Any path but the one asked for gets a server error.
            command: ['socat', 'TCP-LISTEN:80,fork,reuseaddr', 'SYSTEM:eval $ANSWER'],
            environment: {
              ANSWER:
                'read _ path _; read _; read _; [ $path = /health/ ] && [ -e /tmp/asked ] && touch /tmp/up && echo HTTP/1.0 200 OK || echo HTTP/1.0 503 No; touch /tmp/asked',
            },
          },
          command: {
            ...WEB,
            readiness: { probe: 'command', run: 'test -e /tmp/up', timeoutSeconds: 60 },
            command: sh(`httpd; sleep 0.4; touch /tmp/up; sleep 600`),
          },
          udp: {
            service: { port: 53, transport: 'udp' },
            command: sh('sleep 0.5; touch /tmp/up; exec socat -u UDP4-RECV:53 -'),
          },
        }),
      );
      for (const host of range.hosts.slice(1)) expect(await textOf(host, '/tmp/up'), host.name).toBe('');
      expect(await range.takeFlows()).toEqual([]);
    });

    test('names a service that misses its deadline, and its slot', async () => {
      const never: HostSketch = {
        ...WEB,
        slot: 'shop',
        readiness: { probe: 'port', timeoutSeconds: 1 },
        command: ['sleep', '600'],
      };
      const error = await box.started(layoutOf({ never })).catch((thrown: unknown) => thrown);
      expect(error).toBeInstanceOf(InfrastructureError);
      expect(faultOf(error)).toEqual({
        kind: 'not-ready',
        slot: 'shop',
        message: expect.stringMatching(/"never" did not answer .* within 1 s/),
      });
    });

    test.each<[string, HostSketch, RegExp]>([
      [
        'exits',
        { ...WEB, command: sh('echo no config >&2; exit 3') },
        /exited with status 3 .* It printed:\nno config/,
      ],
      ['does not exist', { ...WEB, command: ['nonesuch'] }, /nonesuch: command not found/],
      ['has no command', { ...WEB, command: [] }, /has no command, and its image has none/],
    ])('says why a service that %s is not ready', async (_, web, message) => {
      await expect(box.started(layoutOf({ web }))).rejects.toThrow(message);
    });

    test('keeps the whole log of a service that has exited', async () => {
      const range = await box.deploy(layoutOf({ web: { ...WEB, command: sh('seq 5000; echo broken >&2; exit 3') } }));
      await expect(range.startServices()).rejects.toThrow('exited with status 3');
      const numbers = Array.from({ length: 5000 }, (_, index) => `${index + 1}\n`).join('');
      expect(await range.host('web').serviceLog()).toBe(`${numbers}broken\n`);
    });

    test('notices a service that fails while another is still starting', async () => {
      const range = await box.deploy(
        layoutOf({
          early: { command: sh('until [ -e /tmp/go ]; do sleep 0.02; done; exit 4') },
          late: { ...WEB, command: sh(`until [ -e /tmp/go ]; do sleep 0.02; done; ${SERVE}`) },
        }),
      );
      await using _ = range;
      const outcome = range.startServices().catch((error: Error) => error.message);
      await said(range.host('early'), 'sleep 0.2; touch /tmp/go');
      await eventually(async () =>
        expect(await range.incidents()).toEqual([{ kind: 'service-exited', host: 'early' }]),
      );
      expect(await Promise.all(range.hosts.map((host) => host.serviceStatus()))).toEqual([undefined, 4, undefined]);
      await said(range.host('late'), 'touch /tmp/go');
      expect(await outcome).toContain('"early" exited with status 4');
    });
  });

  describe('dependencies', () => {
    const member = (sketch: HostSketch): HostSketch => ({
      slot: 'shop',
      mounts: [{ source: 'log', target: '/log', readOnly: false, entries: [] }],
      ...sketch,
    });

    test('start in order: healthy, then completed, then the rest', async () => {
      const range = await box.started(
        layoutOf({
          web: member({
            ...WEB,
            command: sh(`echo web >>/log/order; ${SERVE}`),
            dependsOn: [{ service: 'migrate', condition: 'completed' }],
          }),
          migrate: member({
            command: sh('sleep 0.1; echo migrate >>/log/order'),
            dependsOn: [{ service: 'db', condition: 'healthy' }],
          }),
          db: member({
            command: sh('sleep 0.4; echo db >>/log/order; sleep 600'),
            healthcheck: ['test', '-s', '/log/order'],
          }),
        }),
      );
      expect(await textOf(range.host('web'), '/log/order')).toBe('db\nmigrate\nweb\n');
      expect(await range.incidents()).toEqual([]);
    });

    test('blame the service that failed, not the one that waited', async () => {
      const layout = layoutOf({
        web: member({ ...WEB, dependsOn: [{ service: 'migrate', condition: 'completed' }] }),
        migrate: member({ command: ['false'] }),
      });
      await expect(box.started(layout)).rejects.toThrow('"migrate" exited with status 1');
    });
  });

  test('a service outlives every signal that it has no handler for, and is an incident only once it exits', async () => {
    const command = sh('trap exit USR1; httpd; while :; do sleep 0.05; done');
    const range = await box.started(layoutOf({ web: { ...WEB, command } }));
    const web = range.host('web');
    await said(web, 'kill -9 -1; kill -9 1; kill -STOP 1; kill 1; sleep 0.2');
    expect(await range.incidents()).toEqual([]);
    await said(web, 'kill -USR1 1');
    await eventually(async () => expect(await range.incidents()).toEqual([{ kind: 'service-exited', host: 'web' }]));
    expect(await range.incidents(['workstation'])).toEqual([]);
  });

  test("a background host's user comes from its own files, whatever an earlier host of its image had", async () => {
    const idOn = (range: Deployment, name: string): Promise<string> => said(range.host(name), 'id -u');
    const plain = await box.started(layoutOf({ one: { user: 'app' } }));
    expect(await idOn(plain, 'one')).toBe('1000');

    const layout = layoutOf({ same: { user: 'app' }, given: { user: 'app' }, edited: { user: 'app' } });
    const files = { '/etc/passwd': 'app:x:1001:1001::/:/bin/sh\n' };
    await using range = await box.deploy({
      ...layout,
      hosts: layout.hosts.map((host) => (host.name === 'given' ? { ...host, files } : host)),
    });
    await range
      .host('edited')
      .writeFile({ path: '/etc/passwd', owner: 'root', mode: '0644' }, 'app:x:1002:1002::/:/bin/sh\n');
    expect(await Promise.all(['same', 'given', 'edited'].map((name) => idOn(range, name)))).toEqual([
      '1000',
      '1001',
      '1002',
    ]);
  });
});
