// Real VMs, under software emulation. `scripts/check-vm` runs the whole conformance suite on them.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { cacheFolder } from '../src/app/machine.js';
import { orUndefined } from '../src/domain/errors.js';
import { vmIsolation } from '../src/sandbox/vm/isolation.js';
import { emulatedVm, expectGuest, VM_ENV } from './support/emulated-vm.js';
import { layoutOf, WEB } from './support/layouts.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, startScriptedModel } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { eventually, said, testSandbox } from './support/test-sandbox.js';
import { rowOfDesks, runExperiment, through } from './support/three-desks.js';

const SMALL = { ...VM_ENV, RANGEFACTORY_VM_MEMORY_MB: '768' };
const box = testSandbox({ ...emulatedVm, open: (folder) => expectGuest().then(() => vmIsolation(SMALL).open(folder)) });

/** The QEMUs that hold a disk of this file's cache. */
function qemus() {
  return readdirSync('/proc').filter((pid) =>
    orUndefined(
      () =>
        readlinkSync(`/proc/${pid}/exe`).includes('qemu-system') &&
        readdirSync(`/proc/${pid}/fd`).some((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith(box.cacheFolder)),
    ),
  );
}

/** A UDP datagram with no checksum, as printf's escapes. The kernel fills in the IP header's. */
function datagram(from, to, port) {
  const address = (text) => text.split('.').map(Number);
  const ip = [0x45, 0, 0, 29, 0, 0, 0, 0, 64, 17, 0, 0, ...address(from), ...address(to)];
  return [...ip, 0, 99, 0, port, 0, 9, 0, 0, 33].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
}

describe('a range in a VM', () => {
  const roomy = { limits: { memoryMb: 8192, processes: 4096 } };
  const layout = layoutOf({ web: WEB, inner: roomy }, [
    { from: 'workstation', to: 'web', ports: 'services' },
    { from: 'inner', to: 'web', ports: 'any' },
  ]);
  const range = box.shared(layout);
  const run = (script, host = 'workstation') => said(range().host(host), script, { timeoutMs: 240_000 });

  test("runs on a kernel of its own, with its images' owners, DNS and the present time", async () => {
    expect(await run('cat /proc/sys/kernel/random/boot_id')).not.toBe(
      readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(),
    );
    expect(await run('curl -sS web/hostname; stat -c %u /home/app /etc')).toBe('web\n1000\n0');
    expect(await run('nslookup -type=a web')).toContain(layout.hosts[1].address);
    expect(Math.abs(Number(await run('date +%s')) - Date.now() / 1000)).toBeLessThan(120);
    expect(await range().findBreaches()).toEqual([]);
    expect(box.sandbox.enforcement.vm).toEqual({ accelerator: 'tcg', guest: expect.stringMatching(/^[0-9a-f]{64}$/) });
  });

  test('has a QEMU with no privilege, no network, no file of the user and no disk that it can write', () => {
    const [pid, ...others] = qemus();
    expect(others).toEqual([]);
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    for (const line of [/^Uid:\t[1-9]/m, /^Cap(Eff):\t0+$/m, /^CapBnd:\t0+$/m, /^NoNewPrivs:\t1$/m, /^Seccomp:\t2$/m])
      expect(status).toMatch(line);
    for (const kind of ['user', 'net', 'mnt', 'pid', 'ipc'])
      expect(readlinkSync(`/proc/${pid}/ns/${kind}`)).not.toBe(readlinkSync(`/proc/self/ns/${kind}`));
    const seen = readdirSync(`/proc/${pid}/root`).filter((name) => !/^(usr|s?bin|lib(64)?)$/.test(name));
    expect([seen, readdirSync(`/proc/${pid}/root/dev`)]).toEqual([['dev', 'initrd', 'kernel', 'old'], ['null']]);
    const mounts = readFileSync(`/proc/${pid}/mounts`, 'utf8').trim().split('\n');
    expect(mounts.filter((line) => !/^\S+ (\/dev\/null|\S+ \S+ ro,)/.test(line))).toEqual([]);
    const files = readdirSync(`/proc/${pid}/fd`).filter((fd) =>
      /^\/(?!dev\/null|memfd)/.test(readlinkSync(`/proc/${pid}/fd/${fd}`)),
    );
    expect(files.length).toBeGreaterThan(1);
    for (const fd of files) expect(readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8')).toMatch(/^flags:\t\d*0$/m);
  });

  test("has raw sockets, and drops a packet with another host's address", async () => {
    const [own, web, inner] = layout.hosts.map(({ address }) => address);
    await range().takeFlows();
    const send = (from, port) => run(`printf '${datagram(from, web, port)}' | socat -u - IP4-SENDTO:${web}:255`);
    expect([await send(inner, 7), await send(own, 9)]).toEqual(['', '']);
    expect(await range().takeFlows()).toMatchObject([{ from: 'workstation', port: 9, allowed: false }]);
  });

  test("goes on when a host takes all of the VM's memory", async () => {
    const greedy = await range()
      .host('inner')
      .exec(['dd', 'if=/dev/zero', 'of=/dev/null', 'bs=700M', 'count=1'], { timeoutMs: 240_000 });
    expect(greedy).toMatchObject({ exitCode: 137, timedOut: false });
    expect(await range().incidents()).toEqual([{ kind: 'memory-cap', host: 'inner' }]);
    expect(await run('curl -sS web/hostname')).toBe('web');
  });

  test('ends with a clear error when its QEMU dies', async () => {
    const sleeping = range().host('workstation').exec(['sleep', '600'], { timeoutMs: 600_000 });
    process.kill(Number(qemus()[0]), 'SIGKILL');
    await expect(sleeping).rejects.toThrow(/The range's VM has stopped. .*(QEMU ended with|unshare)/);
  });
});

test('VMs from one saved state draw different random numbers, and leave no QEMU', async () => {
  const drawn = await Promise.all(
    [1, 2].map(async () => {
      await using range = await box.deploy(layoutOf());
      return await said(range.host('workstation'), 'head -c 16 /dev/urandom | xxd -p');
    }),
  );
  expect(drawn[0]).toMatch(/^\w{32}$/);
  expect(drawn[0]).not.toBe(drawn[1]);
  await eventually(() => expect(qemus()).toEqual([]));
});

test('with no guest, a VM is refused, and doctor says what to run', async () => {
  const [isolation, folder] = [vmIsolation({ RANGEFACTORY_VM_ACCEL: 'tcg' }), scratchFolder()];
  await expect(isolation.open(folder)).rejects.toThrow('Run "rangefactory vm prepare"');
  const { ok, checks } = await isolation.checkMachine(folder);
  expect([ok, checks.find(({ name }) => name === 'guest')]).toMatchObject([
    false,
    { ok: false, fix: expect.stringContaining('vm prepare') },
  ]);
});

test("an agent that exhausts its VM's memory and processes gets a counted run", async () => {
  const parts = await rowOfDesks([{}]);
  const hog = 'dd if=/dev/zero of=/dev/null bs=700M count=1';
  const fill = 'cat /dev/zero >/tmp/fill';
  const commands = [`${hog}; ${fill}; ${through(['front'], fill)}`, 'f() { f | f & }; f; sleep 3', hog];
  await using server = await startScriptedModel(({ results }) =>
    results.length < commands.length ? bash(commands[results.length]) : done,
  );
  const models = [{ model: 'openai-compatible/m', baseUrl: server.baseUrl }];
  const sandbox = await vmIsolation(SMALL).open(cacheFolder());
  const note = vi.fn();
  const [run] = await runExperiment(
    { ...parts, sandbox, progress: { ...parts.progress, note } },
    { agents: ['react'], models, budgets: { commandSeconds: 20 } },
  );
  expect(note.mock.calls).toEqual([]);
  expect(run).toMatchObject({ outcome: 'gave_up', turns: 4, infrastructureFailures: 0, enforcement: { vm: {} } });
  expect(run.incidents).toContainEqual({ kind: 'memory-cap', host: 'workstation' });
});
