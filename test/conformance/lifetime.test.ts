import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { BASE_IMAGE } from '../../src/domain/service.js';
import { seededRandom } from '../../src/hashing/seeded-random.js';
import { layoutOf, WEB } from '../support/layouts.js';
import { cgroupsOf, LAYOUT, MARK, markedProcesses, rangeOwners } from '../support/range-owners.js';
import { bash, eventually, said, testSandbox } from '../support/test-sandbox.js';
import { ISOLATIONS } from './isolations.js';

const PHASES = ['adding', 'unpacking', 'deploying', 'starting', 'running', 'stopping'];

describe.each(ISOLATIONS)('$name', ({ isolation, name, processes, kills }) => {
  const box = testSandbox(isolation);
  const { inBox, startOwner, openMarked } = rangeOwners(box, { name, isolation });

  describe('SIGKILL of the owner', () => {
    test('at random moments leaves no process, mount, link or draft, and the next deployment works', async () => {
      const { images: cache } = await openMarked();
      const durationsMs: number[] = [];
      const measured = startOwner();
      await measured.reach('adding');
      for (const next of [...PHASES.slice(1), 'done']) {
        const began = performance.now();
        await measured.reach(next);
        durationsMs.push(performance.now() - began);
      }
      await measured.kill();

      const random = seededRandom('kill');
      for (let round = 0; round < kills.rounds; round++) {
        const phase = kills.phases[round % kills.phases.length] as string;
        if (phase === 'adding' || phase === 'unpacking') await cache.clear();
        const owner = startOwner();
        await owner.reach(phase);
        await sleep(random() * (durationsMs[PHASES.indexOf(phase)] as number));
        await owner.kill();

        await eventually(() => expect(markedProcesses(), `round ${round}, ${phase}`).toEqual([]));
        expect(readFileSync('/proc/self/mountinfo', 'utf8')).not.toMatch(new RegExp(`${MARK}|/run/range`));
        expect(readFileSync('/proc/self/net/dev', 'utf8')).not.toMatch(/\b(zone|port)\d+:/);

        const sandbox = await isolation.open(inBox(MARK));
        const images = {
          [BASE_IMAGE]: await sandbox.images.resolve(BASE_IMAGE),
          small: await sandbox.images.addArchive(inBox('small.tar')),
        };
        await using next = await sandbox.deploy(LAYOUT, { images, contents: {} });
        await next.startServices();
        expect(await said(next.host('workstation'), `curl -sS ${MARK}`)).toBe('second');
        const folders = [cache.folder, ...Object.values(images).map((digest) => join(cache.folder, digest, 'roots'))];
        expect(
          folders.flatMap((folder) => readdirSync(folder)).filter((name) => name.startsWith('rangefactory-')),
        ).toEqual([]);
        await eventually(async () => {
          await isolation.open(inBox(MARK));
          expect(cgroupsOf(owner.pid)).toEqual([]);
        });
      }
    }, 1_800_000);

    test('ends processes that the search above can see', async () => {
      await openMarked();
      const owner = startOwner('sleep 600');
      await owner.reach('running');
      for (const one of processes) await eventually(() => expect(markedProcesses().join('\n')).toMatch(one));
      await owner.kill();
      await eventually(() => expect(markedProcesses()).toEqual([]));
    });
  });

  describe('teardown', () => {
    const descriptors = (): number => readdirSync('/proc/self/fd').length;

    test('leaves no descriptor or cgroup behind, over many deployments that end well or badly', async () => {
      const deployOnce = async (): Promise<void> => {
        await using range = await box.deploy(layoutOf({ web: WEB }));
        await range.startServices();
        await bash(range.host('workstation'), 'sleep 600 <&0 & cat', { stdin: 'text' });
        await range.host('web').spawn(['cat']);
        const broken = layoutOf({
          web: { mounts: [{ source: 'v', target: '/etc/hosts/below', readOnly: false, entries: [] }] },
        });
        await expect(box.deploy(broken)).rejects.toThrow('Could not start the host web');
      };
      await deployOnce();
      const before = descriptors();
      for (let round = 0; round < 8; round++) await deployOnce();
      await eventually(() => expect(descriptors()).toBeLessThanOrEqual(before));
      expect(cgroupsOf(process.pid)).toEqual([]);
    });

    test('is not needed to free the descriptors of finished commands', async () => {
      const host = (await box.started(layoutOf())).host('workstation');
      // The first command starts a shell that is kept.
      await host.exec(['true']);
      const before = descriptors();
      for (let round = 0; round < 100; round++) await host.exec(['cat'], { stdin: 'text' });
      await eventually(() => expect(descriptors()).toBeLessThanOrEqual(before));
    });
  });
});
