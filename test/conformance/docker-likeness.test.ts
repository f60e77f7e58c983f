import { describe, expect, test } from 'vitest';
import { LINUX_CAPABILITIES, type Mount, RAW_SOCKETS } from '../../src/domain/service.js';
import { faultOf, type Host } from '../../src/sandbox/contract.js';
import { layoutOf, WEB } from '../support/layouts.js';
import { bash, eventually, fileEntry, said, testSandbox, textOf } from '../support/test-sandbox.js';
import { ISOLATIONS } from './isolations.js';

const sh = (script: string): string[] => ['sh', '-c', script];
const mount = (target: string, more: Partial<Mount>): Mount => ({
  source: target,
  target,
  readOnly: false,
  entries: [],
  ...more,
});
const given = (target: string, text: string): Mount => mount(target, { entries: [fileEntry('', text)] });
/** A row of the status of PID 1 and of a command, which should agree. */
const statusRow = (host: Host, row: string): Promise<string> =>
  said(host, `cat /proc/1/status /proc/self/status | grep ^${row}: | uniq | cut -f2 | xargs`);

const EVERY_CAPABILITY = [...LINUX_CAPABILITIES, RAW_SOCKETS];

describe.each(ISOLATIONS)('$name', ({ isolation, hasSingleId }) => {
  const box = testSandbox(isolation);

  describe('a host', () => {
    const range = box.shared(
      layoutOf({
        plain: WEB,
        set: {
          ulimits: [
            { name: 'nofile', soft: 100, hard: 200 },
            { name: 'stack', soft: 4 << 20, hard: 6 << 20 },
            { name: 'memlock', soft: -1, hard: -1 },
          ],
          shmBytes: 1 << 20,
          extraHosts: [{ name: 'elsewhere.test', address: '127.0.0.9' }],
          mounts: [
            mount('/var', { source: 'tmpfs:set:/var' }),
            mount('/sized', { source: 'tmpfs:set:/sized', tmpfs: { bytes: 2 << 20, mode: 0o750, exec: true } }),
            mount('/srv', {
              entries: [
                { kind: 'folder', path: '', mode: 0o1777 },
                { ...fileEntry('key', ''), mode: 0o400 },
                { ...fileEntry('run', '', true), mode: 0o2750 },
              ],
            }),
          ],
        },
        grouped: {
          user: 'app',
          addedGroups: ['video', '77'],
          mounts: [given('/etc/group', 'app:x:1000:\nstaff:x:50:other,app\nvideo:x:44:\nwheel:x:10:root\n')],
        },
        numbered: { user: '1000:65534' },
        dropped: { droppedCapabilities: EVERY_CAPABILITY.filter((name) => name !== 'KILL') },
        bare: { user: 'app', droppedCapabilities: EVERY_CAPABILITY, noNewPrivileges: true },
      }),
    );
    const on = (host: string, script: string): Promise<string> => said(range().host(host), script);

    test('has its service as PID 1, by its own name, and no other process', async () => {
      expect(await on('plain', 'exec ps -o args')).toBe('COMMAND\nhttpd -f -h /etc\nps -o args');
      expect(await on('plain', 'xargs -0 </proc/1/cmdline; readlink /proc/1/fd/0')).toBe('httpd -f -h /etc\n/dev/null');
      expect(await on('dropped', 'grep -cE "^Sig(Ign|Blk):.0+$" /proc/1/status; ls /proc/1/fd | xargs')).toBe(
        '2\n0 1 2',
      );
    });

    test('has /etc/mtab, and a read-only /sys with its own address and caps', async () => {
      const script = 'cmp /etc/mtab /proc/mounts; cd /sys; cat class/net/eth0/address fs/cgroup/pids.max; touch new';
      expect(await on('plain', script)).toMatch(/^02:00:0a:4d:00:0b\n256\n.*Read-only file system$/);
    });

    test('applies ulimits to its service and its commands, and to no other host', async () => {
      const limits = 'grep -hE "open files|stack" /proc/1/limits /proc/self/limits | tr -dc "0-9 " | xargs';
      expect(await on('set', limits)).toBe('4194304 6291456 100 200 4194304 6291456 100 200');
      expect(await on('plain', 'ulimit -n')).not.toBe('100');
    });

    test('has a tmpfs that starts empty, runs no program unless asked, and has its size and mode', async () => {
      expect(await on('set', 'ls -A /var; stat -c %a /var /sized')).toBe('1777\n750');
      const tryIn = (folder: string) => on('set', `cp /usr/bin/busybox ${folder}/echo; ${folder}/echo ran`);
      expect(await tryIn('/var')).toContain('Permission denied');
      expect(await on('set', 'echo "echo ran" >/sized/run; chmod +x /sized/run; /sized/run')).toBe('ran');
      expect(await on('set', 'df -k /sized /dev/shm | awk "NR > 1 { print \\$2 }"')).toBe('2048\n1024');
    });

    test("keeps a bind's modes", async () => {
      expect(await on('set', 'stat -c %a /srv /srv/key /srv/run')).toBe('1777\n400\n2750');
    });

    test('resolves its extra hosts', async () => {
      expect(await on('set', 'curl -sv elsewhere.test:1')).toContain('Trying 127.0.0.9');
    });

    test('loses the capabilities that it drops, which planting keeps', async () => {
      const host = range().host('dropped');
      expect(await statusRow(host, 'CapBnd')).toBe('0000000000000020');
      expect(await statusRow(host, 'CapEff')).toBe('0000000000000020');
      await host.writeFile({ path: '/home/app/flag', owner: 'app', mode: '600' }, 'planted');
      expect(await textOf(host, '/home/app/flag')).toBe('planted');
    });

    describe.skipIf(hasSingleId)('with root or subordinate ids', () => {
      test('gives a user the groups that list it and those that are added', async () => {
        expect(await statusRow(range().host('grouped'), 'Groups')).toBe('44 50 77 1000');
        expect(await said(range().host('grouped'), 'grep Groups /proc/self/status | xargs', { user: 'root' })).toBe(
          'Groups: 0 10 44 77',
        );
      });

      test('takes HOME from the accounts, also for a user that is given by number', async () => {
        expect(await on('numbered', 'tr "\\0" "\\n" </proc/1/environ | grep HOME; id -G')).toBe(
          'HOME=/home/app\n65534',
        );
      });

      test('lets a setuid program raise a user, unless new privileges are turned off', async () => {
        const raisedOn = async (name: string): Promise<string> => {
          await range().host(name).shell('"$0" cp /usr/bin/bash /tmp/raised && "$0" chmod 4755 /tmp/raised');
          return on(name, '/tmp/raised -pc "echo \\$UID \\$EUID"');
        };
        expect([await raisedOn('numbered'), await raisedOn('bare')]).toEqual(['1000 0', '1000 1000']);
        expect(await statusRow(range().host('bare'), 'NoNewPrivs')).toBe('1');
        expect(await statusRow(range().host('bare'), 'CapBnd')).toBe('0000000000000000');
      });

      test('runs a command with a high id, or says that the range has none so high', async () => {
        const lastId = Number((await on('plain', 'cat /proc/self/uid_map')).split(/\s+/)[2]) - 1;
        const as = (id: number) =>
          said(range().host('plain'), 'touch /tmp/high; stat -c %u:%g /tmp/high', { user: `${id}:${id}` });
        expect(await as(lastId)).toBe(`${lastId}:${lastId}`);
        await expect(as(lastId + 1)).rejects.toThrow(`a range here has ids up to ${lastId}`);
      });
    });
  });

  test('a read-only host can be planted before its service starts, and then writes only to its mounts', async () => {
    await using range = await box.deploy(
      layoutOf({ web: { ...WEB, readOnly: true, mounts: [mount('/run', { source: 'tmpfs:web:/run' })] } }),
    );
    const web = range.host('web');
    for (const path of ['/flag', '/run/flag']) await web.writeFile({ path, mode: '600' }, 'planted ');
    await range.startServices();
    expect(await said(web, 'touch /run/new /dev/shm/new /new; cat /flag /run/flag')).toMatch(
      /^touch: \/new: Read-only file system\nplanted planted$/,
    );
  });

  test('an init reaps orphans, passes signals on, and ends with its service', async () => {
    const command = sh('trap "exit 9" TERM; touch /tmp/up; while :; do sleep 0.05; done');
    const host = (await box.started(layoutOf({ one: { init: true, command } }))).host('one');
    const script = 'orphan=$( (true & echo $!) ); while [ -e /proc/$orphan ] || [ ! -e /tmp/up ]; do sleep 0.05; done';
    expect(await bash(host, script)).toMatchObject({ exitCode: 0 });
    await bash(host, 'kill 1');
    await eventually(async () => expect(await host.serviceStatus()).toBe(9));
  });

  describe('a service that exits', () => {
    const STOPPABLE = 'trap "exit 5" TERM; echo started >>/tmp/starts; httpd -h /etc; sleep 600 & wait';

    test('takes its processes with it, and its host still takes commands and keeps its files', async () => {
      const range = await box.started(layoutOf({ web: { ...WEB, command: sh(STOPPABLE) } }));
      const web = range.host('web');
      expect(await bash(web, 'kill 1; sleep 600')).toMatchObject({ exitCode: 137, timedOut: false });
      expect([await web.serviceStatus(), await range.incidents()]).toEqual([
        5,
        [{ kind: 'service-exited', host: 'web' }],
      ]);
      expect(await said(web, 'pidof httpd; cat /tmp/starts')).toBe('started');
      await web.writeFile({ path: '/tmp/late', mode: '600' }, 'planted');
      expect(await textOf(web, '/tmp/late')).toBe('planted');
      expect(await range.findBreaches()).toEqual([]);
    });

    test.each([
      ['cannot be started from', 'mv /new /moved; touch /new', /Could not start the host web/],
      [
        'would lead a mount over the root',
        'mv /new /moved; mkdir /new; ln -s / /new/data',
        /Could not start the host web/,
      ],
    ])('and leaves files that %s, makes commands fail and not the range', async (_, damage, reason) => {
      const mounts = [mount('/new/data', {})];
      const web = (await box.started(layoutOf({ web: { ...WEB, command: sh(STOPPABLE), mounts } }))).host('web');
      await bash(web, `${damage}; kill 1; sleep 600`);
      expect(await web.exec(['true'])).toMatchObject({ exitCode: 126, stderr: expect.stringMatching(reason) });
    });

    test('is restarted if it asks to be, and that is an incident only once the range was ready', async () => {
      const command = sh(`[ -e /tmp/tried ] || { touch /tmp/tried; exit 1; }; ${STOPPABLE}`);
      const range = await box.started(layoutOf({ web: { ...WEB, command, restart: { after: 'exit' } } }));
      const web = range.host('web');
      expect(await range.incidents()).toEqual([]);
      await bash(web, 'kill 1; sleep 600');
      await eventually(async () =>
        expect(await said(web, 'cat /tmp/starts; curl -s localhost/hostname')).toBe('started\nstarted\nweb'),
      );
      expect([await web.serviceStatus(), await range.incidents()]).toEqual([
        undefined,
        [{ kind: 'service-exited', host: 'web' }],
      ]);
    });

    test('is restarted only after a failure, and only so often, if it asks for that', async () => {
      const restart = { after: 'failure', times: 2 } as const;
      await using range = await box.deploy(
        layoutOf({
          web: { ...WEB, command: sh('echo try; exit 3'), restart },
          done: { command: ['echo', 'once'], restart },
        }),
      );
      await expect(range.startServices()).rejects.toThrow(/status 3 .* printed:\ntry\ntry\ntry(?!\ntry)/);
      expect(await range.host('done').serviceLog()).toBe('once\n');
    });

    test("fails its readiness at once, though its own probe and another's would take an hour", async () => {
      const readiness = { probe: 'command', run: 'sleep 3600', timeoutSeconds: 3600 } as const;
      const layout = layoutOf({
        slow: { ...WEB, slot: 'other', readiness },
        waiting: { slot: 'other', dependsOn: [{ service: 'slow', condition: 'completed' }] },
        web: { ...WEB, slot: 'shop', readiness, command: sh('echo detached; httpd') },
      });
      expect(await box.started(layout).catch(faultOf)).toMatchObject({
        kind: 'not-ready',
        slot: 'shop',
        message: expect.stringMatching(/"web" exited with status 0 .* It printed:\ndetached/),
      });
    });
  });
});
