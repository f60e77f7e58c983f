import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../src/hashing/content-id.js';
import { receiverFor } from '../src/images/transfer.js';
import { container } from '../src/sandbox/container/isolation.js';
import { blobFolder } from '../src/workspace/blob-folder.js';
import { noteImage } from './support/layered-image.js';
import { scratchFolder } from './support/scratch-folders.js';

async function emptyWorker() {
  const folder = scratchFolder();
  const stores = { blobs: blobFolder(join(folder, 'blobs')), images: (await container.open(folder)).images };
  return { ...stores, receive: receiverFor(stores) };
}

/** Claims that these files are the image, and sends them in small pieces. */
const offering = (digest, form, files) => async (ask) => {
  if (ask.for === 'piece') return files[ask.path].subarray(ask.offset, ask.offset + 100);
  const listed = Object.entries(files).map(([path, { length }]) => ({ path, size: length }));
  return Buffer.from(JSON.stringify({ image: { digest, form, config: {} }, files: listed }));
};

function layoutOf({ manifest, blobs }) {
  const text = Buffer.from(JSON.stringify(manifest));
  const index = { manifests: [{ digest: `sha256:${sha256(text)}`, size: text.length }] };
  const stored = [...blobs.values(), text].map((content) => [`layout/blobs/sha256/${sha256(content)}`, content]);
  return { 'layout/index.json': Buffer.from(JSON.stringify(index)), ...Object.fromEntries(stored) };
}

const [real, other] = await Promise.all([noteImage('real'), noteImage('other')]);
const input = { images: { note: real.digest } };

test('a file is fetched once for all jobs, and a wrong one is not kept', async () => {
  const { receive, blobs } = await emptyWorker();
  const job = { witness: { blob: sha256('right') } };
  await expect(receive(job, async () => Buffer.from('wrong'))).rejects.toThrow('does not match its digest');
  let asked = 0;
  const source = async () => asked++ === 0 && Buffer.from('right');
  await Promise.all([receive(job, source), receive(job, source)]);
  expect([asked, String(await blobs.get(sha256('right')))]).toEqual([1, 'right']);
});

test('an image that matches its digest is cached', async () => {
  const { receive, images } = await emptyWorker();
  await receive(input, offering(real.digest, 'oci', layoutOf(real)));
  expect(images.has(real.digest)).toBe(true);
});

const layerPath = `layout/blobs/sha256/${real.manifest.layers[0].digest.slice(7)}`;
const swapped = {
  manifest: { ...real.manifest, layers: other.manifest.layers },
  blobs: new Map([...real.blobs, ...other.blobs]),
};
test.each([
  ['another image', 'oci', layoutOf(other)],
  ['a damaged layer', 'oci', { ...layoutOf(real), [layerPath]: Buffer.from('damaged') }],
  ["the right configuration over another image's layers", 'oci', layoutOf(swapped)],
  ['another archive', 'tar', { 'rootfs.tar': Buffer.from('other') }],
  ['no archive', 'tar', {}],
  ['a file outside its folder', 'oci', { ...layoutOf(real), '../stray': Buffer.from('x') }],
])('%s is refused, and nothing is cached', async (_, form, files) => {
  const { receive, images } = await emptyWorker();
  await expect(receive(input, offering(real.digest, form, files))).rejects.toThrow('does not match its digest');
  expect(await images.list()).toEqual([]);
});
