import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { InputError } from '../src/domain/errors.js';
import { BASE_IMAGE } from '../src/domain/service.js';
import { chooseIdMap } from '../src/sandbox/container/id-map.js';
import { container } from '../src/sandbox/container/isolation.js';
import { busyboxLayer, dockerArchiveOf, layeredImage } from './support/layered-image.js';
import { layoutOf, WEB } from './support/layouts.js';
import { cannotSwitchUser } from './support/ordinary-user.js';
import { smallImage } from './support/small-image.js';
import { said, testSandbox, textOf } from './support/test-sandbox.js';

const box = testSandbox();
const archive = (): string => join(box.cacheFolder, 'a:small image.tar');
beforeAll(async () => {
  writeFileSync(archive(), await smallImage());
  await box.sandbox.images.name('small', await box.sandbox.images.addArchive(archive()));
});

describe('an OCI archive', () => {
  const small = { ...WEB, image: 'small', command: undefined };
  const range = box.shared(layoutOf({ web: small }, [{ from: 'workstation', to: 'web', ports: 'services' }]));
  const onWeb = async (script: string, user?: string): Promise<string> =>
    (
      await range()
        .host('web')
        .exec(['sh', '-c', script], { mergeOutput: true, ...(user && { user }) })
    ).stdout.trim();

  test('runs its own command, with its later layers over its earlier ones', async () => {
    expect(await said(range().host('workstation'), 'curl -sS web')).toBe('second');
    expect(await onWeb('echo * $PWD $MOTTO')).toBe('index.html /srv a=b');
  });

  test('leaves no device node on the machine', () => {
    const find = (...tests: string[]): string =>
      execFileSync('find', [box.cacheFolder, '!', '-readable', '-prune', '-o', ...tests, '-print'], {
        encoding: 'utf8',
      });
    expect(find('-name', 'index.html')).not.toBe('');
    expect(find('-type', 'c')).toBe('');
  });

  describe.skipIf(cannotSwitchUser && chooseIdMap().count === 1)('with root or subordinate ids', () => {
    test('runs as its user, with its groups and no capability', async () => {
      expect(await onWeb('busybox id -u; busybox id -G; echo $HOME; busybox grep CapEff /proc/self/status')).toMatch(
        /^33\n33 50\n\/srv\nCapEff:\s0+$/,
      );
      expect(await onWeb('busybox ps')).toMatch(/ web +\S*busybox httpd -f/);
    });

    test('runs a command as any user of the image, or by number', async () => {
      const id = 'echo $(busybox id -u):$(busybox id -g) >/dev/stdout';
      expect(await Promise.all(['root', 'web:staff', '7', '7:8'].map((user) => onWeb(id, user)))).toEqual([
        '0:0',
        '33:50',
        '7:0',
        '7:8',
      ]);
      await expect(onWeb(id, 'nonesuch')).rejects.toThrow('has no user "nonesuch"');
    });

    test("keeps its user out of the channel and of root's files", async () => {
      await range().host('web').writeFile({ path: '/opt/secret', owner: 'root', mode: '600' }, 'secret');
      const attempts = await onWeb('busybox ls /.channel/pipes; busybox cat /opt/secret; /.channel/busybox true');
      expect(attempts.match(/Permission denied/g)).toHaveLength(3);
    });
  });
});

describe('a Docker archive', () => {
  async function add(config, more) {
    const file = join(box.cacheFolder, 'docker.tar');
    writeFileSync(file, await dockerArchiveOf(layeredImage([await busyboxLayer()], config, more)));
    return box.sandbox.images.addArchive(file);
  }

  test('keeps its HEALTHCHECK, which holds back only what waits for it, and opens no port by EXPOSE', async () => {
    const config = { Healthcheck: { Test: ['CMD-SHELL', 'test -s /log/order'] }, ExposedPorts: { '81/tcp': {} } };
    const history = [{ created_by: 'COPY . /' }, { created_by: 'HEALTHCHECK &{…}', empty_layer: true }];
    await box.sandbox.images.name('checked', await add(config, { history }));
    const shop = { slot: 'shop', mounts: [{ source: 'log', target: '/log', readOnly: false, entries: [] }] };
    const serve = 'busybox httpd -p 81 -h /srv; exec busybox httpd -f -h /srv';
    const range = await box.started(
      layoutOf(
        {
          web: {
            ...WEB,
            ...shop,
            image: 'checked',
            command: ['sh', '-c', `echo web >>/log/order; ${serve}`],
            dependsOn: [{ service: 'db', condition: 'healthy' }],
          },
          db: { ...shop, image: 'checked', command: ['sh', '-c', 'sleep 0.5; echo db >>/log/order; sleep 600'] },
          unwatched: { image: 'checked', command: ['sleep', '600'] },
        },
        [{ from: 'workstation', to: 'web', ports: 'services' }],
      ),
    );
    expect(await textOf(range.host('web'), '/log/order')).toBe('db\nweb\n');
    await said(range.host('workstation'), 'curl -s 10.77.0.11:80; curl -s 10.77.0.11:81');
    expect((await range.takeFlows()).map(({ port, allowed }) => [port, allowed]).sort()).toEqual([
      [80, true],
      [81, false],
    ]);
  });

  test('is refused when it is made for another platform', async () => {
    await expect(add({}, { architecture: 'mips' })).rejects.toThrow('is made for linux/mips');
  });
});

describe('the image cache', () => {
  test('refuses what is not an image, by name, and keeps no draft', async () => {
    const file = join(box.cacheFolder, 'notes.tar');
    writeFileSync(file, 'not an archive');
    await expect(box.sandbox.images.addArchive(file)).rejects.toThrow(`${file}: not an OCI or Docker archive`);
    await expect(box.sandbox.images.addArchive(`${file}.missing`)).rejects.toThrow('no such file');
    await expect(box.sandbox.images.resolve('nginx:1')).rejects.toThrow(InputError);
    expect(readdirSync(box.sandbox.images.folder).filter((name) => name.startsWith('rangefactory-'))).toEqual([]);
  });

  test('is private, can be filled by several commands at once, and can be emptied', async () => {
    const folder = join(box.cacheFolder, 'contested');
    const [first, ...others] = await Promise.all([
      container.open(folder),
      container.open(folder),
      container.open(folder),
    ]);
    const unpacked = await Promise.all(
      [first, ...others].map(async ({ images }) => images.unpacked(await images.resolve(BASE_IMAGE))),
    );
    const digest = await box.sandbox.images.resolve(BASE_IMAGE);
    expect(unpacked.map((image) => image.digest)).toEqual([digest, digest, digest]);
    expect(readdirSync(join(first.images.folder, digest, 'roots'))).toHaveLength(1);
    expect(statSync(join(folder, 'store')).mode & 0o777).toBe(0o700);

    await first.images.clear();
    expect(readdirSync(first.images.folder)).toEqual([]);
    await expect(first.images.unpacked(digest)).rejects.toThrow('no longer in the cache');
  });
});
