import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Mount } from '../src/domain/service.js';
import { chooseIdMap } from '../src/sandbox/container/id-map.js';
import { container, containerUnder } from '../src/sandbox/container/isolation.js';
import { runc } from '../src/sandbox/container/runtime.js';
import { layoutOf } from './support/layouts.js';
import { fileEntry, said, testSandbox } from './support/test-sandbox.js';

const PERL = '/usr/bin/perl';

/** The base image has no program that makes a chosen system call, so the machine's Perl is copied in. */
function perlMounts(): Mount[] {
  const libraries = execFileSync('ldd', [PERL], { encoding: 'utf8' }).match(/\/\S+(?= \(0x)/g) ?? [];
  return [PERL, ...libraries].map((path) => ({
    source: path,
    target: path,
    readOnly: true,
    entries: [fileEntry('', readFileSync(path), true)],
  }));
}

describe.each([
  { name: 'the fastest runtime here', isolation: container },
  { name: 'runc', isolation: containerUnder(runc) },
])('under $name', ({ isolation }) => {
  const box = testSandbox(isolation);
  const range = box.shared(layoutOf({ workstation: { mounts: perlMounts() }, service: {} }));
  const run = (script: string): Promise<string> => said(range().host('workstation'), script);

  const [EPERM, ENOSYS, EAFNOSUPPORT] = [1, 38, 97];
  const CALLS =
    process.arch === 'arm64'
      ? { clone: 220, unshare: 97, socket: 198, ptrace: 117, setns: 268, setxattr: 5 }
      : { clone: 56, unshare: 272, socket: 41, ptrace: 101, setns: 308, setxattr: 188 };
  const CLONE_NEWUSER = 0x10000000;
  const CLONE3 = 435;
  const IO_URING_SETUP = 425;

  /** Prints the call's error number, or 0. A child that the call made leaves at once. */
  const calling = (...args: (number | string)[]): string[] => [
    PERL,
    '-e',
    `$result = syscall(${args.join(', ')}); exit if $result == 0 && ${args[0]} == ${CALLS.clone}; print $result < 0 ? $! + 0 : 0`,
  ];

  describe('the system call filter', () => {
    test.each([
      ['a user namespace by unshare', [CALLS.unshare, CLONE_NEWUSER], EPERM],
      ['a user namespace by clone', [CALLS.clone, CLONE_NEWUSER | 17, 0, 0, 0, 0], EPERM],
      ['clone3, whose flags it cannot read', [CLONE3, 0, 0], ENOSYS],
      ['entering a namespace', [CALLS.setns, -1, 0], EPERM],
      ['tracing', [CALLS.ptrace, 2, 0, 0, 0], EPERM],
      ['a packet socket', [CALLS.socket, 17, 2, 0], EAFNOSUPPORT],
      ['a socket family hidden under high bits', [CALLS.socket, '(1 << 32) + 17', 2, 0], EAFNOSUPPORT],
    ])('refuses %s, which the kernel would not', async (_, args, errno) => {
      expect(await range().supervisor.must('call without the filter', calling(...args))).not.toBe(String(errno));
      expect(
        (
          await range()
            .host('workstation')
            .exec(calling(...args))
        ).stdout,
      ).toBe(String(errno));
    });

    test('refuses io_uring', async () => {
      expect(
        (
          await range()
            .host('workstation')
            .exec(calling(IO_URING_SETUP, 0, 0))
        ).stdout,
      ).toBe(String(ENOSYS));
    });

    test('refuses vsock, and every other socket family but Unix, IP and netlink', async () => {
      const families = `print join " ", grep { !socket(S, $_, 2, 0) && $! == ${EAFNOSUPPORT} ? 0 : $_ != 10 } 0..64`;
      expect((await range().host('workstation').exec([PERL, '-e', families])).stdout).toBe('1 2 16');
    });
  });

  describe("a host's root", () => {
    test.each([
      'ip address add 10.77.0.99/24 dev eth0',
      'ip link set eth0 down',
      'ip route add default via 10.77.0.1',
      'ip neigh flush dev eth0 nud permanent',
      'echo 1 >/proc/sys/net/ipv4/ip_nonlocal_bind',
      'mount -t tmpfs tmpfs /tmp',
      'umount /.channel',
      'mknod /tmp/device c 1 3',
      'hostname other',
      'busybox ping -c 1 127.0.0.1',
      'echo >/.channel/busybox',
      'chmod 0 /proc/self/fd/1',
      'nsenter -n/proc/self/ns/net true',
    ])('cannot run: %s', async (command) => {
      expect(await run(command)).toMatch(/not permitted|permission denied|read-only|Text file busy/i);
    });

    test('has the same few capabilities and the same filter as the service', async () => {
      const status = 'grep -hE "^(Cap(Inh|Eff|Bnd|Amb)|NoNewPrivs|Seccomp):" /proc/1/status /proc/self/status';
      const lines = await said(range().host('service'), `${status} | sort | uniq -c`);
      expect(lines.split('\n').map((line) => line.trim().replace(/\s+0*(?=\w)/g, ' '))).toEqual([
        '2 CapAmb: 0',
        '2 CapBnd: 800405fb',
        '2 CapEff: 800405fb',
        '2 CapInh: 0',
        '2 NoNewPrivs: 0',
        '2 Seccomp: 2',
      ]);
    });

    test("inherits none of the runtime's tuning, and no socket of the range's", async () => {
      expect(await run('cat /proc/self/timerslack_ns; grep -c GOMAXPROCS /proc/1/environ')).toBe('50000\n0');
      expect(await run('for fd in /proc/1/fd/*; do readlink $fd; done | sort -u | grep -c socket')).toBe('0');
    });

    test("sees no other host's processes, and not the machine's keys or boot options", async () => {
      expect(await run('pidof sleep; cat /proc/keys /proc/cmdline 2>/dev/null')).toBe('');
    });
  });

  describe.skipIf(chooseIdMap().count === 1)('with root or subordinate ids, a user who is raised', () => {
    const [NET_BIND_SERVICE, NET_ADMIN, NET_RAW, SYS_ADMIN] = [10, 12, 13, 21].map((bit) => 1 << bit);
    const SHOW = 'open F, "/proc/self/status"; print map /^CapPrm:\\s0*(\\w+)/, <F>';
    const asApp = async (perl: string, script: string): Promise<string> =>
      (await range().host('workstation').exec([perl, '-e', script], { user: 'app', mergeOutput: true })).stdout;

    test("by setuid has a host's capabilities and its filter, and no more", async () => {
      await run(`cp ${PERL} /tmp/setuid; chmod 4755 /tmp/setuid`);
      expect(await asApp('/tmp/setuid', SHOW)).toBe('800405fb');
      expect(await asApp('/tmp/setuid', `syscall(${CALLS.unshare}, ${CLONE_NEWUSER}); print $! + 0`)).toBe(
        String(EPERM),
      );
      expect(await asApp('/tmp/setuid', 'socket(S, 2, 3, 1); print $! + 0')).toBe(String(EPERM));
    });

    test("by a file's capabilities gets only those that a host has", async () => {
      const value = `pack("V5", 0x02000000, ${NET_BIND_SERVICE | NET_ADMIN | NET_RAW | SYS_ADMIN}, 0, 0, 0)`;
      const grant = `@text = ("/tmp/capable", "security.capability", ${value}); print syscall(${CALLS.setxattr}, @text, 20, 0)`;
      expect(await run(`cp ${PERL} /tmp/capable; ${PERL} -e '${grant}'`)).toBe('0');
      expect(await asApp('/tmp/capable', SHOW)).toBe(NET_BIND_SERVICE.toString(16));
    });
  });
});
