// What runs a host's commands, when the host has been wrecked, or has got hold of a pipe.
import { describe, expect, test } from 'vitest';
import { follow } from '../src/domain/process.js';
import { layoutOf } from './support/layouts.js';
import { cannotSwitchUser } from './support/ordinary-user.js';
import { bash, said, testSandbox } from './support/test-sandbox.js';

const box = testSandbox();

describe("a command shell's replies", () => {
  /** Starts a command, and finds its shell from the range's own namespace. */
  async function shellOfCommand() {
    const range = await box.started(layoutOf());
    const outside = async (script) => (await range.supervisor.exec(['sh', '-c', script])).stdout.trim();
    const running = await range.host('workstation').spawn(['sh', '-c', 'echo; read -r _; exit 3', 'marked']);
    await running.read();
    const child = 'grep -lz "^marked$" /proc/[0-9]*/cmdline | cut -d/ -f3';
    return { outside, running, shell: await outside(`sed -n "s/^PPid:.//p" /proc/$(${child})/status`) };
  }

  test('come through a pipe that serves nothing else afterwards, since its commands have held it', async () => {
    const { outside, running, shell } = await shellOfCommand();
    const pipe = await outside(`readlink /proc/${shell}/fd/3`);
    expect(pipe).toMatch(/\.pipes\/\d+$/);
    await running.write('\n');
    await follow(running);
    await outside(`kill -9 ${shell}; while [ -e /proc/${shell} ]; do sleep 0.02; done`);
    const later = await Promise.all(Array.from({ length: 20 }, () => outside('ls -l /proc/$$/fd')));
    const pipes = later.join('\n').match(/\S+\.pipes\/\d+/g);
    expect(pipes.length).toBeGreaterThanOrEqual(40);
    expect(pipes).not.toContain(pipe);
  });

  test("give no status that a process cannot have, which a VM's link would take for a breach", async () => {
    const { outside, running, shell } = await shellOfCommand();
    await outside(`echo exit 999 >/proc/${shell}/fd/3`);
    await running.write('\n');
    expect(await follow(running)).toBe(3);
  });
});

describe.skipIf(cannotSwitchUser)('a command is a result, and no infrastructure failure, on a host', () => {
  test('whose root has shut its user out', async () => {
    const host = (await box.started(layoutOf({ shut: { user: 'app' } }))).host('shut');
    await bash(host, 'chmod 0 /dev', { user: 'root' });
    expect(await host.exec(['true'])).toMatchObject({ exitCode: 126, stderr: expect.stringContaining('/dev/null') });
    await bash(host, 'chmod 755 /dev', { user: 'root' });
    expect(await said(host, 'echo back')).toBe('back');
  });

  test('whose memory is full of files, so that each of its processes is killed in turn', async () => {
    const range = await box.started(layoutOf({ full: { shmBytes: 64 << 20, limits: { memoryMb: 16, diskMb: 2 } } }));
    const host = range.host('full');
    const statuses = [];
    for (let round = 0; round < 15; round++) {
      const [, ...results] = await Promise.all([
        range.takeOutsideAttempts(),
        host.shell('echo 0 >/proc/self/oom_score_adj; exec "$0" cat /dev/zero >>/dev/shm/fill'),
        ...[1, 2, 3].map(() => bash(host, 'true')),
      ]);
      console.log(JSON.stringify(results.map((r) => [r.exitCode, r.stderr])));
      statuses.push(...results.map(({ exitCode }) => exitCode));
    }
    expect(statuses).toContain(137);
    expect(await range.incidents()).toContainEqual({ kind: 'memory-cap', host: 'full' });
  });
});
