// What is particular to the `container` isolation. What every isolation owes is in conformance/.
import { existsSync, mkdirSync, rmdirSync, statSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { InfrastructureError } from '../src/domain/errors.js';
import { container } from '../src/sandbox/container/isolation.js';
import { isAtLeast, KERNEL_THAT_REMOVES_FOLDERS } from '../src/sandbox/container/judge-machine.js';
import { program } from '../src/sandbox/programs.js';
import { ownedName } from '../src/workspace/owner-tag.js';
import { layoutOf, WEB } from './support/layouts.js';
import { cannotSwitchUser } from './support/ordinary-user.js';
import { CGROUP_FOLDERS, cgroupsOf, MARK, rangeOwners } from './support/range-owners.js';
import { bash, eventually, said, testSandbox } from './support/test-sandbox.js';

const box = testSandbox(container);
const { startOwner, openMarked } = rangeOwners(box, { name: 'container', isolation: container });

describe('in a running range', () => {
  const range = box.shared(
    layoutOf({ near: WEB, far: { ...WEB, zone: 'inner' }, helper: { zone: 'inner', kind: 'helper' } }),
  );
  const run = (script: string): Promise<string> => said(range().host('workstation'), script);

  test("root is not the machine's root", async () => {
    await bash(range().host('workstation'), 'touch /tmp/by-root');
    const { uid, gid } = statSync(
      range().supervisor.pathFromOutside('/run/range/hosts/workstation/disk/upper/tmp/by-root'),
    );
    expect(await run('id -u; stat -c %u /tmp/by-root')).toBe('0\n0');
    expect([uid, gid]).not.toContain(0);
  });

  test('every bridge port is isolated, so that no frame passes between neighbours', async () => {
    const listing = await range().supervisor.must('list the ports', [
      program('ip'),
      ...'-json -details link show type veth'.split(' '),
    ]);
    const ports: { linkinfo: { info_slave_data: { isolated: boolean } } }[] = JSON.parse(listing);
    expect(ports.map(({ linkinfo }) => linkinfo.info_slave_data.isolated)).toEqual(range().hosts.map(() => true));
  });

  test("one of the image's folders can be removed and made anew, unless doctor warns of the kernel", async () => {
    const outcome = await run('rm -r /usr/local && mkdir /usr/local && ls -A /usr/local && echo empty');
    expect(outcome).toMatch(
      isAtLeast(release(), KERNEL_THAT_REMOVES_FOLDERS) ? /^empty$/ : /^empty$|Input\/output error$/,
    );
  });
});

describe('the seal check', () => {
  /** Changes the network as only the supervisor can. `outside` is an empty namespace that the test makes. */
  async function breachesAfter(...commands: string[]): Promise<string[]> {
    const range = await box.started(layoutOf({ web: WEB }));
    expect(await range.findBreaches()).toEqual([]);
    await range.supervisor.must('break the seal', [program('ip'), '-batch', '-'], {
      stdin: `netns add outside\n${commands.join('\n')}\n`,
    });
    return range.findBreaches();
  }

  test('fails for a link from the gateway to another namespace', async () => {
    expect(await breachesAfter('link add leak type veth peer name far netns outside')).toEqual([
      'the gateway has the interface leak, which leads to no host of the range',
    ]);
  });

  test('fails for a link from a host to another namespace', async () => {
    expect(await breachesAfter('link add leak netns web type veth peer name far netns outside')).toEqual([
      'web has the interface leak',
    ]);
  });

  test("fails when a host's own link is led to another namespace", async () => {
    expect(await breachesAfter('link set port1 netns outside')).toEqual([
      'the link of web does not end at the gateway',
    ]);
  });

  test("fails for a link to another namespace that has taken a host's port name", async () => {
    expect(await breachesAfter('link del port1', 'link add port1 type veth peer name far netns outside')).toEqual([
      'the gateway has the interface port1, which leads to no host of the range',
    ]);
  });

  test.each(['main', 'local'])("fails for another route in a host's %s table", async (table) => {
    await using range = await box.deploy(layoutOf({ web: WEB }));
    const route = ['route', 'add', '203.0.113.0/24', 'dev', 'eth0', 'table', table];
    const enter = [program('busybox'), 'nsenter', '-F', '-n/run/netns/web'];
    await range.supervisor.must('break the seal', [...enter, program('ip'), ...route]);
    expect(await range.findBreaches()).toEqual(['web has a route besides the one to the range']);
  });

  test('fails for a default route', async () => {
    expect(await breachesAfter('route add default via 10.77.0.11')).toEqual(['the gateway has a route to default']);
  });
});

describe.skipIf(cannotSwitchUser && CGROUP_FOLDERS.length === 0)('with root or a delegated cgroup, the sweep', () => {
  test("removes a dead owner's cgroups, and neither a live owner's nor a stranger's", async () => {
    await openMarked();
    const kept = [ownedName(), `stranger-${MARK}`].map((name) => join(CGROUP_FOLDERS[0] as string, name));
    for (const folder of kept) {
      mkdirSync(folder);
      onTestFinished(() => rmdirSync(folder));
    }
    const owner = startOwner('sleep 600');
    await owner.reach('running');
    await container.open(box.cacheFolder);
    expect(cgroupsOf(owner.pid)).toHaveLength(CGROUP_FOLDERS.length);

    await owner.kill();
    await eventually(async () => {
      await container.open(box.cacheFolder);
      expect(cgroupsOf(owner.pid)).toEqual([]);
    });
    expect(kept.filter(existsSync)).toEqual(kept);
  });
});

test('teardown follows the death of the supervisor, and calls then fail as infrastructure', async () => {
  const range = await box.started(layoutOf());
  const running = await range.host('workstation').spawn(['sleep', '600']);
  process.kill(range.supervisor.pid, 'SIGKILL');
  await expect(running.read()).rejects.toThrow(InfrastructureError);
  await expect(range.takeFlows()).rejects.toThrow(InfrastructureError);
  await expect(range.incidents()).rejects.toThrow(InfrastructureError);
});
