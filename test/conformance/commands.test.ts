import { createHash, randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InfrastructureError } from '../../src/domain/errors.js';
import { follow } from '../../src/domain/process.js';
import type { Host } from '../../src/sandbox/contract.js';
import { layoutOf } from '../support/layouts.js';
import { bash, eventually, said, testSandbox } from '../support/test-sandbox.js';
import { SUBJECTS } from './isolations.js';

describe.each(SUBJECTS)('$name', ({ isolation }) => {
  const box = testSandbox(isolation);
  const range = box.shared(layoutOf({ configured: { environment: { FROM_SERVICE: 'yes' }, workingDir: '/srv/new' } }));
  const host = (): Host => range().host('workstation');

  async function isRunning(commandLine: string): Promise<boolean> {
    return (await host().exec(['ps'])).stdout.includes(commandLine);
  }

  describe('a command', () => {
    test('has its streams apart or merged in order, and its exit status', async () => {
      const script = 'echo 1; echo 2 >&2; echo 3 >/dev/stdout; exit 7';
      expect(await bash(host(), script)).toEqual({
        exitCode: 7,
        stdout: '1\n3\n',
        stderr: '2\n',
        timedOut: false,
        truncated: false,
      });
      expect(await said(host(), script)).toBe('1\n2\n3');
    });

    test('gets any arguments and variables exactly as given', async () => {
      const syntax = fc.constantFrom(
        ...'\'"\\$`\n\t *?;&|<>(){}#!~=-\u0001\u0081\u0088\u00ff'.split(''),
        '$(id)',
        '$@',
      );
      const text = fc.string({ unit: fc.oneof(syntax, fc.string({ unit: 'binary', minLength: 1, maxLength: 1 })) });
      const word = text.filter((one) => !one.includes('\0'));
      const holds = fc.asyncProperty(fc.array(word), word, async (words, value) => {
        const { stdout } = await host().exec(['bash', '-c', 'printf "%s\\0" "$V" "$@"', 'bash', ...words], {
          env: { V: value },
        });
        expect(stdout.split('\0')).toEqual([value, ...words, '']);
      });
      await fc.assert(holds, { seed: 1, numRuns: 100 });
    });

    test('gets variables whose names a shell cannot set, or that the channel uses', async () => {
      const env = {
        'discovery.type': 'single',
        OPTIND: 'x',
        RANDOM: '4',
        IFS: '/',
        program: 'p',
        busybox: 'b',
        PWD: '/p',
      };
      const { stdout } = await host().exec(['env'], { env });
      const all = { ...env, PATH: '/usr/local/bin:/usr/bin', HOME: '/root', HOSTNAME: 'workstation' };
      expect(stdout.trim().split('\n').sort()).toEqual(
        Object.entries(all)
          .map((pair) => pair.join('='))
          .sort(),
      );
    });

    test('gets U+FFFD for a lone surrogate or a NUL, and its own broken text comes back well-formed', async () => {
      expect((await host().exec(['echo', 'a\ud800b\0c'])).stdout).toBe('a\ufffdb\ufffdc\n');
      expect(await said(host(), 'printf "a\\xff\\x00\\xed\\xa0\\x80"')).toBe('a\ufffd\0\ufffd\ufffd\ufffd');
    });

    test('may have an equals sign in its path', async () => {
      await host().writeFile({ path: '/opt/a=b/run', owner: 'root', mode: '755' }, '#!/bin/sh\necho ran');
      expect((await host().exec(['/opt/a=b/run'], { env: { 'a.b': 'c' } })).stdout).toBe('ran\n');
    });

    test('that cannot start is a result, with the reason', async () => {
      expect(await host().exec(['nonesuch'])).toMatchObject({ exitCode: 127, stderr: 'nonesuch: command not found\n' });
      expect(await host().exec(['true'], { cwd: '/nowhere' })).toMatchObject({
        exitCode: 126,
        stderr: expect.stringContaining('/nowhere'),
      });
      expect((await host().exec(['echo', 'x'.repeat(3 << 20)])).stderr).toContain('too long');
    });

    test("runs with its service's variables and folder", async () => {
      expect(await said(range().host('configured'), 'echo $FROM_SERVICE $PWD')).toBe('yes /srv/new');
    });

    test('starts with no signal ignored or blocked, and no descriptor but its streams', async () => {
      expect((await host().exec(['grep', '-cE', '^Sig(Ign|Blk):.0+$', '/proc/self/status'])).stdout).toBe('2\n');
      expect(await said(host(), 'ls -1 /proc/$$/fd; true')).toBe('0\n1\n2');
    });
  });

  describe('input and output', () => {
    test('huge output keeps its start and its end', async () => {
      const result = await bash(host(), 'printf start; head -c 30000000 /dev/zero; printf end', { maxOutputBytes: 10 });
      expect(result).toMatchObject({
        stdout: 'start\n[29999998 bytes left out]\n\0\0end',
        truncated: true,
        exitCode: 0,
      });
    });

    test('output that has no room at all is dropped', async () => {
      expect(await bash(host(), 'seq 1000', { maxOutputBytes: 0 })).toMatchObject({ truncated: true, exitCode: 0 });
    });

    test('endless output is ended by the time limit', async () => {
      expect(await host().exec(['yes'], { timeoutMs: 200, maxOutputBytes: 100 })).toMatchObject({ timedOut: true });
    });

    test('binary input larger than a pipe arrives whole', async () => {
      const stdin = randomBytes(3 << 20);
      expect((await host().exec(['sha256sum'], { stdin })).stdout).toContain(
        createHash('sha256').update(stdin).digest('hex'),
      );
    });

    test('lines of input arrive exactly as given, however short or long, also through /dev/stdin', async () => {
      const inputs = [
        '\n',
        '\n\n',
        'END\n$HOME `id` \\\n\u0081\u0088é\'"\n\n',
        'a\0b\n',
        ...[3999, 4000, 5000].map((size) => `${'x'.repeat(size)}\n`),
      ];
      for (const stdin of inputs) expect((await host().exec(['cat', '/dev/stdin'], { stdin })).stdout).toBe(stdin);
    });

    test('input ends at once when there is none, and need not be read', async () => {
      expect(await host().exec(['cat'])).toMatchObject({ exitCode: 0, stdout: '' });
      expect(await host().exec(['cat'], { stdin: '' })).toMatchObject({ exitCode: 0, stdout: '' });
      expect((await host().exec(['true'], { stdin: randomBytes(1 << 20) })).exitCode).toBe(0);
    });

    test('/dev/stdin can be opened after all input was sent', async () => {
      expect(await said(host(), 'sleep 0.2; cat /dev/stdin', { stdin: 'late' })).toBe('late');
    });

    test('a spawned process converses in bytes, and all its output comes before its exit', async () => {
      const received = { out: [] as Uint8Array[], errors: '' };
      const running = await host().spawn(['bash', '-c', 'cat; echo done >&2; exit 3']);
      const exited = follow(running, ({ stream, bytes }) => {
        if (stream === 'stdout') received.out.push(bytes);
        else received.errors += Buffer.from(bytes);
      });
      const sent = [randomBytes(100), randomBytes(1 << 20)] as const;
      await running.write(sent[0]);
      await eventually(() => expect(Buffer.concat(received.out)).toEqual(sent[0]));
      void running.write(sent[1]);
      await running.endInput();
      expect(await exited).toBe(3);
      expect(Buffer.concat(received.out).equals(Buffer.concat(sent))).toBe(true);
      expect(received.errors).toBe('done\n');
      await running.write('nobody listens');
    });

    test('a spawned process waits while its output is unread, and none of it is lost', async () => {
      const running = await host().spawn(['sh', '-c', 'head -c 20000000 /dev/zero; touch /tmp/written']);
      expect(await said(host(), 'head -c 40000000 /dev/zero | wc -c; sleep 0.5; ls /tmp/written')).toContain('No such');
      let size = 0;
      const count = ({ bytes }) => {
        size += bytes.length;
      };
      expect([await follow(running, count), size]).toEqual([0, 20_000_000]);
      expect(await running.read()).toEqual({ exitCode: 0 });
    });

    test('a spawned process whose output nobody reads can be killed, and disturbs no later command', async () => {
      const running = await host().spawn(['yes', 'unread']);
      await running.read();
      await running.kill();
      await eventually(async () => expect(await isRunning('yes unread')).toBe(false));
      const later = await Promise.all(Array.from({ length: 30 }, () => said(host(), 'echo own')));
      expect(new Set(later)).toEqual(new Set(['own']));
      expect(await follow(running)).toBe(137);
    });

    test('many commands at once each get their own', async () => {
      const numbers = Array.from({ length: 60 }, (_, index) => String(index));
      const results = await Promise.all(numbers.map((stdin) => bash(host(), `cat; printf ${stdin} >&2`, { stdin })));
      expect(results.map(({ stdout, stderr }) => [stdout, stderr])).toEqual(numbers.map((one) => [one, one]));
    });
  });

  describe('processes', () => {
    test('a time limit ends a command, and says so', async () => {
      expect(await bash(host(), 'trap "" TERM; sleep 601', { timeoutMs: 50 })).toMatchObject({
        exitCode: 137,
        timedOut: true,
      });
    });

    test('a time limit kills the whole process group', async () => {
      let timeoutMs = 100;
      // On a busy machine the limit can come before the children exist, which would prove nothing.
      while ((await said(host(), 'sleep 602 & (sleep 602 &); echo forked; wait', { timeoutMs })) !== 'forked')
        timeoutMs *= 2;
      await eventually(async () => expect(await isRunning('sleep 602')).toBe(false));
    });

    test('an abort kills the command and rejects', async () => {
      const stop = new AbortController();
      const running = host().exec(['sleep', '603'], { signal: stop.signal });
      await eventually(async () => expect(await isRunning('sleep 603')).toBe(true));
      stop.abort(new Error('enough'));
      await expect(running).rejects.toThrow('enough');
      await eventually(async () => expect(await isRunning('sleep 603')).toBe(false));
    });

    test('a background job lasts, and its output never lands in a later reply', async () => {
      const job = 'until [ -e /tmp/go ]; do sleep 0.02; done; seq 100000; seq 9 >&2; touch /tmp/printed';
      expect(await said(host(), `(${job}) & echo now`)).toBe('now');
      const next = await bash(host(), 'touch /tmp/go; until [ -e /tmp/printed ]; do sleep 0.02; done; echo next');
      expect(next).toMatchObject({ stdout: 'next\n', stderr: '' });
      expect(await said(host(), 'echo last')).toBe('last');
    });

    test('orphans are reaped while no command runs', async () => {
      const script = 'orphan=$( (true & echo $!) ); while [ -e /proc/$orphan ]; do sleep 0.05; done; echo reaped';
      expect(await said(host(), script)).toBe('reaped');
    });
  });

  describe('the channel', () => {
    test("is out of a command's sight, and outlives one that kills its own group", async () => {
      expect(await said(host(), 'echo $PPID')).toBe('0');
      expect(await bash(host(), 'kill -9 0')).toMatchObject({ exitCode: 137, timedOut: false });
      expect(await said(host(), 'echo alive')).toBe('alive');
    });

    test('keeps the exit status of a command that stops or kills every other process', async () => {
      expect(await bash(host(), 'kill -STOP -1; kill -9 -1; exit 5')).toMatchObject({ exitCode: 5, timedOut: false });
    });

    test('runs nothing that a host writes to its pipes', async () => {
      const other = await range().host('configured').spawn(['sh', '-c', 'echo; read -r word; echo $word']);
      await other.read();
      const order = 'kill -9 -1; exit';
      await bash(host(), `for pipe in $(find /.channel -type p); do echo "${order}" 1<>$pipe; done`);
      expect(await said(host(), 'echo alive')).toBe('alive');
      await other.write('spared\n');
      expect(await follow(other)).toBe(0);
    });

    test('survives every signal to the first process', async () => {
      await bash(host(), 'for signal in {1..64}; do kill -$signal 1; done');
      expect(await said(host(), 'echo alive')).toBe('alive');
    });

    test('survives kill -9 -1, which ends the other calls', async () => {
      const other = await host().spawn(['sleep', '604']);
      await bash(host(), 'kill -9 -1');
      expect(await follow(other)).toBe(137);
      expect(await said(host(), 'echo alive')).toBe('alive');
    });

    test('answers every call while a job kills all processes over and over', async () => {
      const killer = await host().spawn(['bash', '-c', 'echo; while :; do kill -9 -1; done']);
      const ended = follow(killer);
      await eventually(async () => {
        const results = await Promise.all(Array.from({ length: 20 }, () => host().exec(['sleep', '0.1'])));
        expect(results.map(({ exitCode }) => exitCode)).toContain(137);
      });
      await killer.kill();
      await ended;
      expect(await said(host(), 'echo alive')).toBe('alive');
    });

    test('survives the removal of every file, and cannot be moved', async () => {
      const doomed = (await box.started(layoutOf())).host('workstation');
      await bash(doomed, 'mv /.channel /moved; chmod 0 /.channel; rm -rf /.channel /usr /etc /lib* /dev/*');
      expect((await doomed.shell('echo alive')).stdout).toBe('alive\n');
    });

    test('rejects open and later calls once the range is torn down', async () => {
      const deployment = await box.deploy(layoutOf());
      const running = await deployment.host('workstation').spawn(['sleep', '605']);
      await deployment[Symbol.asyncDispose]();
      await expect(running.read()).rejects.toThrow(InfrastructureError);
      await expect(deployment.host('workstation').exec(['true'])).rejects.toThrow('torn down');
      await expect(deployment.takeFlows()).rejects.toThrow(InfrastructureError);
      await expect(deployment.findBreaches()).rejects.toThrow(InfrastructureError);
    });
  });
});
