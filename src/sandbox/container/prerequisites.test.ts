import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { testSandbox } from '../../../test/support/test-sandbox.js';
import type { MachineReport } from '../contract.js';
import { PACKAGE_OF } from '../programs.js';
import { subordinateSpan } from './id-map.js';
import { container } from './isolation.js';
import { APPLETS, judgeMachine } from './judge-machine.js';
import type { MachineFacts } from './machine-facts.js';

const HEALTHY: MachineFacts = {
  kernel: '6.8.0-31-generic',
  user: { name: 'ada', isRoot: false },
  programs: Object.fromEntries(Object.keys(PACKAGE_OF).map((name) => [name, `/usr/bin/${name}`])),
  isBusyboxStatic: true,
  applets: APPLETS,
  settings: { 'user.max_user_namespaces': '15000' },
  namespaceRefusal: undefined,
  procMasks: [],
  hasSubordinateIds: true,
  idCount: 65_536,
  cgroups: { version: 'v2', folders: { memory: '/cgroup', pids: '/cgroup' } },
};
const ROOT = { user: { name: 'root', isRoot: true } };
const REFUSED = { namespaceRefusal: 'unshare: Operation not permitted' };
const APPARMOR = { settings: { 'kernel.apparmor_restrict_unprivileged_userns': '1' } };
const without = (name: string): Partial<MachineFacts> => ({ programs: { ...HEALTHY.programs, [name]: undefined } });
const failures = (change: Partial<MachineFacts>) => judgeMachine({ ...HEALTHY, ...change }).filter(({ ok }) => !ok);

describe('judging a machine', () => {
  test.each<[string, Partial<MachineFacts>]>([
    ['a healthy one', {}],
    ['the oldest kernel that lacks nothing', { kernel: '6.6' }],
    ['a later major version', { kernel: '10.0.1-microsoft-standard-WSL2' }],
    ['a restriction that this user is exempt from', APPARMOR],
    ['root without newuidmap', { ...ROOT, ...without('newuidmap'), hasSubordinateIds: false }],
  ])('passes %s, with no fix', (_, change) => {
    expect(judgeMachine({ ...HEALTHY, ...change }).filter(({ ok, fix }) => !ok || fix)).toEqual([]);
  });

  test.each<[string, boolean, RegExp, Partial<MachineFacts>]>([
    ['kernel', true, /5\.10\.0.*5\.11 or later/, { kernel: '5.10.0-28-amd64' }],
    ['kernel', true, /4\.19/, { kernel: '4.19.0' }],
    ['removable folders', false, /6\.6 or later/, { kernel: '5.11' }],
    ['removable folders', false, /6\.1\.0.*input\/output error/, { kernel: '6.1.0-18-amd64' }],
    ['runc', true, /install runc/, without('runc')],
    ['nft', true, /install nftables/, without('nft')],
    ['busybox', true, /not installed.*busybox-static/, without('busybox')],
    ['busybox', true, /not static.*busybox-static/, { isBusyboxStatic: false }],
    ['busybox', true, /without nsenter/, { applets: APPLETS.filter((name) => name !== 'nsenter') }],
    ['skopeo', false, /images cannot be used.*install skopeo/, without('skopeo')],
    ['mmdebstrap', false, /cannot be built.*install mmdebstrap/, without('mmdebstrap')],
    ['umoci', false, /install umoci/, without('umoci')],
    ['user namespaces', true, /max_user_namespaces=\d/, { ...REFUSED, settings: { 'user.max_user_namespaces': '0' } }],
    ['user namespaces', true, /userns_clone=1/, { ...REFUSED, settings: { 'kernel.unprivileged_userns_clone': '0' } }],
    ['user namespaces', true, /AppArmor.*restrict_unprivileged_userns=0/, { ...REFUSED, ...APPARMOR }],
    ['user namespaces', true, /not permitted.*in a VM/, { ...REFUSED, ...APPARMOR, ...ROOT }],
    ['subordinate ids', false, /nginx and sshd.*usermod .* ada$/, { idCount: 1, hasSubordinateIds: false }],
    ['subordinate ids', false, /nginx and sshd.*install uidmap\)\.$/, { idCount: 1, ...without('newgidmap') }],
    ['subordinate ids', true, /Run as an ordinary user/, { ...ROOT, idCount: 0 }],
    ['memory cap', false, /systemd-run/, { cgroups: { version: 'v2', folders: { pids: '/cgroup' } } }],
    [
      'process cap',
      false,
      /pids controller, or/,
      { ...ROOT, cgroups: { version: 'v1', folders: { memory: '/cgroup' } } },
    ],
  ])('fails only "%s" (required: %s) with %s', (name, required, advice, change) => {
    const [failure, ...others] = failures(change);
    expect(others).toEqual([]);
    expect(failure).toMatchObject({ name, required });
    expect(`${failure?.detail} ${failure?.fix}`).toMatch(advice);
  });
});

test('a subordinate range is the first of the user that is large enough and does not hold root', () => {
  const lines = ['bob:100000:65536', 'ada:200000:1000', 'ada:0:65536', '', '1000:300000:65536', 'ada:400000:65536'];
  expect(subordinateSpan(lines, ['ada', '1000'])).toMatchObject({ start: 300_000 });
  expect(subordinateSpan(lines, ['eve'])).toBeUndefined();
});

describe('checking this machine', () => {
  const box = testSandbox();

  test('ends with a trial deployment that works', async () => {
    const { ok, checks } = await container.checkMachine(box.cacheFolder);
    expect(checks.at(-1)).toMatchObject({ name: 'trial deployment', ok: true, fix: '' });
    expect(ok).toBe(true);
  });

  test('reports a trial that fails, with its cause', async () => {
    const file = join(box.cacheFolder, 'a-file');
    writeFileSync(file, '');
    const { ok, checks } = await container.checkMachine(file);
    expect(checks.at(-1)).toMatchObject({
      ok: false,
      detail: expect.stringContaining('ENOTDIR'),
      fix: expect.stringContaining(file),
    });
    expect(ok).toBe(false);
  });

  test('names user namespaces where there can be none, and refuses to deploy', () => {
    const script = `import { container } from './dist/sandbox/container/isolation.js';
      import { deployTrial } from './dist/sandbox/trial-deployment.js';
      const refusal = await container.open(process.argv[1]).then(deployTrial).catch((error) => error.name);
      console.log(JSON.stringify({ ...(await container.checkMachine(process.argv[1])), refusal }));`;
    // The limit is lowered inside a namespace of the test's own, so the machine's stays as it is.
    const limited = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"';
    const unshare = ['--map-user=1000', '--map-group=1000', '--keep-caps', 'sh', '-c', limited, 'sh'];
    const node = [process.execPath, '--input-type=module', '-e', script, join(box.cacheFolder, 'limited')];
    const report: MachineReport = JSON.parse(execFileSync('unshare', [...unshare, ...node], { encoding: 'utf8' }));
    expect(report).toMatchObject({ ok: false, refusal: 'UnsupportedMachineError' });
    expect(report.checks.filter(({ ok, required }) => required && !ok)).toMatchObject([
      { name: 'user namespaces', fix: expect.stringContaining('max_user_namespaces') },
      { name: 'trial deployment', detail: 'not tried' },
    ]);
  });

  test('names a masked /proc, under which no range can be deployed', () => {
    const script = `import { container } from './dist/sandbox/container/isolation.js';
      import { deployTrial } from './dist/sandbox/trial-deployment.js';
      const deploys = await container.open(process.argv[1]).then(deployTrial).then(() => true, () => false);
      console.log(JSON.stringify({ ...(await container.checkMachine(process.argv[1])), deploys }));`;
    const masked = ['--mount', 'sh', '-c', 'busybox mount -o bind /dev/null /proc/version && exec "$@"', 'sh'];
    const asRoot = process.getuid() === 0 ? [] : ['--map-user=1000', '--map-group=1000', '--keep-caps'];
    const node = [process.execPath, '--input-type=module', '-e', script, box.cacheFolder];
    const report = JSON.parse(execFileSync('unshare', [...asRoot, ...masked, ...node], { encoding: 'utf8' }));
    expect(report).toMatchObject({ ok: false, deploys: false });
    expect(report.checks.filter(({ ok, required }) => required && !ok)).toMatchObject([
      {
        detail: expect.stringMatching(/masked.*container.*\/proc\/version/),
        fix: expect.stringContaining('systempaths=unconfined'),
      },
      { name: 'trial deployment', detail: 'not tried' },
    ]);
  });

  test.each(['darwin', 'win32'])('sends a user of %s to a Linux VM', async (platform) => {
    vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
    onTestFinished(() => void vi.restoreAllMocks());
    expect(await container.checkMachine('unused')).toMatchObject({
      ok: false,
      checks: [{ name: 'platform', fix: expect.stringContaining('Linux VM') }],
    });
  });
});
