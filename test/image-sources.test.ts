import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pack } from 'tar-stream';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { tarOf } from '../src/images/archive.js';
import { fetchImage } from '../src/images/fetch-image.js';
import { IMAGE_LIMITS } from '../src/images/image-limits.js';
import { isOnLoopback } from '../src/images/registry.js';
import { ARCHITECTURE, dockerArchiveOf, fileAt, layeredImage, noteImage } from './support/layered-image.js';
import { fakeDockerDaemon, type LoopbackRegistry, loopbackRegistry, ownEngines } from './support/loopback-registry.js';
import { scratchFolder } from './support/scratch-folders.js';
import { testSandbox } from './support/test-sandbox.js';

const GIB = 2 ** 30;
const own = testSandbox();
let registry: LoopbackRegistry;
let engines: string;

beforeEach(async () => {
  registry = await loopbackRegistry();
  engines = scratchFolder();
  for (const [name, value] of Object.entries(ownEngines(engines))) vi.stubEnv(name, value);
});
afterEach(() => void vi.unstubAllEnvs());

const pull = (reference: string, limits = IMAGE_LIMITS) =>
  fetchImage(registry.nameOf(reference), own.sandbox.images, { sources: ['registry'], limits });
const blobRequests = (): string[] => registry.requests.filter((path) => path.includes('/blobs/'));

describe('a registry', () => {
  it("gives this machine's image of an index, and names the platforms of one that has none", async () => {
    const [ours, theirs] = [await noteImage('ours'), await noteImage('theirs')];
    const foreign = { ...registry.push('app:a', theirs), platform: { os: 'linux', architecture: 'mips' } };
    const native = { ...registry.push('app:b', ours), platform: { os: 'linux', architecture: ARCHITECTURE } };
    const index = { schemaVersion: 2, mediaType: 'application/vnd.oci.image.index.v1+json' };
    registry.pushManifest('app:both', { ...index, ...{ manifests: [foreign, native] } });
    registry.pushManifest('app:other', { ...index, ...{ manifests: [foreign] } });
    expect((await pull('app:both')).digest).toBe(ours.digest);
    await expect(pull('app:other')).rejects.toThrow(`not made for linux/${ARCHITECTURE}, only for linux/mips`);
  });

  it("keeps the health check of an image in Docker's format, which conversion drops", async () => {
    const Healthcheck = { Test: ['CMD', 'true'] };
    const history = [{ created_by: 'COPY . /' }, { created_by: 'HEALTHCHECK &{…}', empty_layer: true }];
    const image = layeredImage([await tarOf([fileAt('note', '')])], { Healthcheck }, { history });
    image.manifest.mediaType = 'application/vnd.docker.distribution.manifest.v2+json';
    image.manifest.config.mediaType = 'application/vnd.docker.container.image.v1+json';
    image.manifest.layers[0].mediaType = 'application/vnd.docker.image.rootfs.diff.tar.gzip';
    registry.push('app:1', image);
    const { digest } = await pull('app:1');
    expect((await own.sandbox.images.unpacked(digest)).config).toEqual({ Healthcheck });
  });

  it('follows the digest of a name that also has a tag', async () => {
    const old = await noteImage('old');
    const { digest } = registry.push('app:1', old);
    registry.push('app:1', await noteImage('new'));
    expect((await pull(`app:1@${digest}`)).digest).toBe(old.digest);
  });

  it('is not believed when a layer differs from its digest', async () => {
    const image = await noteImage('honest');
    registry.push('app:1', image);
    const [swapped] = (await noteImage('swapped')).blobs.values();
    registry.blobs.set(image.manifest.layers[0]?.digest ?? '', swapped ?? Buffer.alloc(0));
    await expect(pull('app:1')).rejects.toThrow(/digest did not match/i);
    expect(own.sandbox.images.has(image.digest)).toBe(false);
  });

  it('may answer without TLS only on loopback', () => {
    expect(['localhost:5000/a', '127.0.0.1/a', '[::1]:5000/a'].every(isOnLoopback)).toBe(true);
    expect(['localhost', 'localhost.test/a', '127.0.0.1.test/a', 'a/localhost/b'].some(isOnLoopback)).toBe(false);
  });

  it('has its zstd layers stored as gzip, which can be unpacked', async () => {
    const layout = join(engines, 'zstd');
    writeFileSync(join(engines, 'plain.tar'), await dockerArchiveOf(await noteImage('packed with zstd')));
    const how = ['--insecure-policy', 'copy', '--quiet', '--dest-compress-format', 'zstd'];
    execFileSync('skopeo', [...how, `docker-archive:${engines}/plain.tar`, `oci:${layout}:a`]);
    const blobs = join(layout, 'blobs/sha256');
    for (const name of readdirSync(blobs)) registry.blobs.set(`sha256:${name}`, readFileSync(join(blobs, name)));
    const { digest } = JSON.parse(readFileSync(join(layout, 'index.json'), 'utf8')).manifests[0];
    const manifest = JSON.parse(String(registry.blobs.get(digest)));
    expect(manifest.layers[0].mediaType).toMatch(/zstd$/);
    registry.pushManifest('app:zstd', { mediaType: 'application/vnd.oci.image.manifest.v1+json', ...manifest });

    const { images } = own.sandbox;
    const { root } = await images.unpacked((await pull('app:zstd')).digest);
    expect(readFileSync(join(images.folder, root, 'note'), 'utf8')).toBe('packed with zstd');
  });
});

describe("an engine's store", () => {
  it('is asked before the registry, for a Docker daemon', async () => {
    const name = registry.nameOf('app');
    await fakeDockerDaemon(engines, new Map([[`${name}:latest`, await dockerArchiveOf(await noteImage('docker'))]]));
    const { images } = own.sandbox;
    const { source, digest } = await fetchImage(name, images, { sources: ['podman', 'docker', 'registry'] });
    expect(source).toBe('docker');
    expect(registry.requests).toEqual([]);
    expect(readFileSync(join(images.folder, (await images.unpacked(digest)).root, 'note'), 'utf8')).toBe('docker');
  });

  it.skipIf(process.getuid?.() !== 0)('gives what Podman has built, under localhost/', async () => {
    const places = `graphroot = "${engines}/graph"\nrunroot = "${engines}/run"`;
    writeFileSync(join(engines, 'storage.conf'), `[storage]\ndriver = "vfs"\n${places}\n`);
    writeFileSync(join(engines, 'built.tar'), await dockerArchiveOf(await noteImage('podman')));
    const copy = ['copy', '--quiet', `docker-archive:${engines}/built.tar`, 'containers-storage:localhost/shop-web'];
    execFileSync('skopeo', ['--insecure-policy', ...copy]);
    const { images } = own.sandbox;
    const { digest } = await fetchImage('shop-web', images, { sources: ['podman'] });
    expect(readFileSync(join(images.folder, (await images.unpacked(digest)).root, 'note'), 'utf8')).toBe('podman');
  });

  it('says what each source answered when none has the image', async () => {
    await fakeDockerDaemon(engines, new Map());
    await expect(
      fetchImage(registry.nameOf('none:1'), own.sandbox.images, { sources: ['docker', 'podman', 'registry'] }),
    ).rejects.toThrow(/^docker: .*does not exist.*\npodman: it is not on this machine\nregistry: .*manifest unknown/);
  });
});

describe('limits', () => {
  it.each([
    [[9 * GIB], 'layer 1 is larger than the limit of 8 GiB'],
    [[6 * GIB, 6 * GIB, 6 * GIB], 'its layers together are larger than the limit of 16 GiB'],
    [Array(257).fill(1), 'it has more layers than the limit of 256'],
  ])('refuse a manifest before fetching any of it (%#)', async (sizes: number[], message) => {
    const { manifest } = await noteImage('large');
    registry.pushManifest('app:1', {
      ...manifest,
      ...{ layers: sizes.map((size) => ({ ...manifest.layers[0], size })) },
    });
    await expect(pull('app:1')).rejects.toThrow(message);
    expect(blobRequests()).toEqual([]);
  });

  it('refuse an archive by its size, without opening it', async () => {
    const archive = join(engines, 'huge.tar');
    writeFileSync(archive, '');
    truncateSync(archive, 17 * GIB);
    await expect(own.sandbox.images.addArchive(archive)).rejects.toThrow(
      `${archive}: it is larger than the limit of 16 GiB`,
    );
  });

  it('refuse a small layer that would unpack past the limit, at its first header', async () => {
    const layer = pack();
    layer.entry({ name: 'zeros', pax: { size: String(33 * GIB) }, size: 0 }, '');
    layer.finalize();
    const chunks: Buffer[] = [];
    for await (const chunk of layer) chunks.push(Buffer.from(chunk as Uint8Array));
    const image = layeredImage([await tarOf([fileAt('a', 'a')]), Buffer.concat(chunks)]);
    registry.push('app:1', image);
    await expect(pull('app:1')).rejects.toThrow('layer 2 unpacks past the limit of 32 GiB');
    expect(own.sandbox.images.has(image.digest)).toBe(false);
  });

  it('count files across layers', async () => {
    const layer = (name: string) => tarOf([fileAt(`${name}1`, ''), fileAt(`${name}2`, '')]);
    registry.push('app:1', layeredImage([await layer('a'), await layer('b')]));
    await expect(pull('app:1', { ...IMAGE_LIMITS, files: 3 })).rejects.toThrow(
      'layer 2 unpacks past the limit of 3 files',
    );
  });

  it('stop a source that sends more than it declared, and leave nothing behind', async () => {
    const image = await noteImage('endless');
    registry.push('app:1', image);
    registry.endless.add(image.manifest.layers[0]?.digest ?? '');
    const before = readdirSync(own.sandbox.images.folder);
    await expect(pull('app:1', { ...IMAGE_LIMITS, storedBytes: 2 ** 20 })).rejects.toThrow(
      'it is larger than the limit of 1 MiB',
    );
    expect(readdirSync(own.sandbox.images.folder)).toEqual(before);
  });

  it('give up a source that falls silent, and leave nothing behind', async () => {
    const image = await noteImage('silent');
    registry.push('app:1', image);
    registry.endless.add(image.manifest.layers[0]?.digest ?? '');
    const before = readdirSync(own.sandbox.images.folder);
    await expect(pull('app:1', { ...IMAGE_LIMITS, stallSeconds: 1 })).rejects.toThrow(
      'registry: nothing arrived for 1 s',
    );
    expect(readdirSync(own.sandbox.images.folder)).toEqual(before);
  });

  it('accept a layer that ends without padding, as some tools write it', async () => {
    const image = layeredImage([(await tarOf([fileAt('note', 'short')])).subarray(0, 512 + 'short'.length)]);
    registry.push('app:1', image);
    expect((await pull('app:1')).digest).toBe(image.digest);
  });

  it('name a layer that is not an archive', async () => {
    registry.push('app:1', layeredImage([Buffer.alloc(2048, 'not a tar archive ')]));
    await expect(pull('app:1')).rejects.toThrow('layer 1 is not a readable tar archive');
  });
});
