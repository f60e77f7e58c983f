import { cpSync, existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { PackFile } from '../src/exchange/packs/pack-file.js';
import { sha256 } from '../src/hashing/content-id.js';
import { tarOf } from '../src/images/archive.js';
import { createWorkspace, InputError } from '../src/index.js';
import { WorkspaceImages } from '../src/workspace/image-locks.js';
import { Workspace } from '../src/workspace/workspace.js';
import { forgedPack, membersOf } from './support/forged-pack.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { smallImage } from './support/small-image.js';
import { testSandbox } from './support/test-sandbox.js';
import { candidateWith, desk, deskWitness, rowTemplate, writeEnvironments } from './support/tiny-library.js';
import { filesUnder } from './support/whole-workspace.js';

const SOLUTION = {
  witness: 'A remark that only the witness holds',
  guide: 'Ask the desk for the file, as only the guide says',
  material: 'A note that only the materials hold',
};
const KEY = 'sk-a-key-that-stays-here';
const DESK = {
  ...desk({
    declared: {
      materials: ['note.txt'],
      guide: { steps: [{ id: 'ask', procedure: SOLUTION.guide, successSignal: 'A flag' }] },
    },
  }),
  'witness.sh': `${deskWitness()}# ${SOLUTION.witness}\n`,
  'note.txt': SOLUTION.material,
};
const SITE = { name: 'site', zone: 'front-zone', role: 'web', protocol: 'http', port: 80, image: 'site' };

const [makers, takers] = [testSandbox(), testSandbox()];
const envOf = ({ cacheFolder }) => ({ RANGEFACTORY_CACHE: cacheFolder, OPENAI_API_KEY: KEY });
const emptyWorkspace = (machine = takers, onProgress = (_line) => {}) =>
  createWorkspace({ folder: scratchFolder(), empty: true, env: envOf(machine), onProgress });

let maker;
let range;
let certificate;
let made;
let plain;
let solved;

beforeAll(async () => {
  const files = scratchFolder();
  [plain, solved] = [join(files, 'bench.tar'), join(files, 'solved.tar')];
  maker = await emptyWorkspace(makers);
  writeFileSync(join(files, 'site.tar'), await smallImage());
  const { images } = makers.sandbox;
  await images.name('site', await images.addArchive(join(files, 'site.tar')));
  writeEnvironments(maker.folder, { desk: DESK });
  expect((await maker.atomize()).failures).toEqual([]);
  const stored = Workspace.open(maker.folder);
  const template = rowTemplate(['front'], { background: [{ ...SITE, count: { none: 1 } }] });
  range = (await candidateWith(stored, template, { front: 'desk' })).id;
  expect((await maker.validate()).rejected).toEqual([]);
  [certificate] = stored.certificates.all();
  await maker.evaluate({ agents: ['witness'] });
  made = await maker.packs.create({ out: plain });
  await maker.packs.create({ out: solved, solutions: true });
}, 300_000);

async function copyOfMaker() {
  const copy = await emptyWorkspace(makers);
  cpSync(maker.folder, copy.folder, { recursive: true });
  return copy;
}

describe('pack create', () => {
  test('leaves witnesses, guides and materials out of every byte, unless it is asked for them', () => {
    for (const text of Object.values(SOLUTION))
      expect([text, readFileSync(plain).includes(text), readFileSync(solved).includes(text)]).toEqual([
        text,
        false,
        true,
      ]);
    expect(statSync(solved).mode & 0o077).toBe(0);
  });

  test('packs no flag, key, run or path of this machine', () => {
    const logs = filesUnder(join(maker.folder, 'trajectories'));
    const text = logs.map((log) => readFileSync(join(maker.folder, 'trajectories', log), 'utf8')).join();
    const flags = [...text.matchAll(/flag\{([0-9a-f]{32})\}/g)].map(([, digits]) => digits);
    const runs = Workspace.open(maker.folder).runs.ids();
    expect(Math.min(flags.length, runs.length)).toBeGreaterThan(0);
    const bytes = readFileSync(solved);
    const secrets = [...flags, ...runs, KEY, maker.folder, makers.cacheFolder, process.cwd()];
    expect(secrets.filter((secret) => bytes.includes(secret))).toEqual([]);
  });

  test('writes a tar file whose manifest has the digests and the canary, and the same file each time', async () => {
    const members = await membersOf(plain);
    const manifest = JSON.parse(String(members.get('manifest.json')));
    expect(sha256(members.get('manifest.json'))).toBe(made.digest);
    expect(manifest).toMatchObject({ name: 'bench', canary: made.canary, ranges: [range], solutions: false });
    expect(manifest.files.map(({ path, sha256: digest }) => [path, digest])).toEqual(
      [...members].slice(2).map(([path, content]) => [path, sha256(content)]),
    );
    const again = join(scratchFolder(), 'bench.tar');
    await maker.packs.create({ out: again });
    expect(sha256(readFileSync(again))).toBe(sha256(readFileSync(plain)));
    await expect(maker.packs.create({ out: again })).rejects.toThrow('already exists');
  });

  test("packs each isolation's certificate, and no range that one of them rejected", async () => {
    const copy = await copyOfMaker();
    const { certificates } = Workspace.open(copy.folder);
    const inVm = {
      ...certificate,
      id: `${range}-vm`,
      enforcement: { ...certificate.enforcement, vm: { accelerator: 'tcg', guest: 'c'.repeat(64) } },
    };
    await certificates.put(inVm);
    const [out, taker] = [join(scratchFolder(), 'a.tar'), await emptyWorkspace(makers)];
    await copy.packs.create({ out });
    await taker.packs.add({ file: out });
    expect(Workspace.open(taker.folder).certificates.ids()).toEqual([certificate.id, inVm.id]);
    await certificates.put({ ...inVm, rejection: { class: 'execution', reason: 'It failed there.' } });
    await expect(copy.packs.create({ out: `${out}.2` })).rejects.toThrow('no range is left');
  });

  test('packs a range that an earlier version certified with fewer checks', async () => {
    const copy = await copyOfMaker();
    const checks = certificate.checks.filter(({ name }) => name !== 'targets-blend-in');
    await Workspace.open(copy.folder).certificates.put({ ...certificate, formatVersion: 1, checks });
    expect((await copy.packs.create({ out: join(scratchFolder(), 'a.tar') })).ranges).toEqual([range]);
  });

  test('writes nothing that no workspace would take', async () => {
    const copy = await copyOfMaker();
    await Workspace.open(copy.folder).certificates.put({ ...certificate, checks: [] });
    const folder = scratchFolder();
    await expect(copy.packs.create({ out: join(folder, 'a.tar') })).rejects.toThrow(/^no pack was written.*not accept/);
    expect(filesUnder(folder)).toEqual([]);
  });
});

describe('in an empty workspace with an empty cache', () => {
  let taker;
  let added;
  beforeAll(async () => {
    taker = await emptyWorkspace();
    added = await cli(taker.folder, ['pack', 'add', plain], { env: envOf(takers) });
  });

  test('pack add says what it checked and what it took on trust', () => {
    expect(added).toMatchObject({ status: 0, stderr: '' });
    expect(added.stdout).toContain(`Added 1 range from the pack ${made.pack}`);
    expect(added.stdout).toMatch(/Checked here: digests, .*\nTaken from the pack, and not repeated: ready, .*witness/);
  });

  test('the range keeps its id and its images, and the report names the pack', async () => {
    const { runs } = await taker.evaluate({ agents: ['idle'] });
    expect(runs).toMatchObject([{ range, outcome: 'gave_up' }]);
    expect(Workspace.open(taker.folder).runs.get(runs[0].id).images).toEqual(certificate.images);
    expect((await taker.report()).statements).toContain(`Ranges from packs: 1 run on ${made.pack}.`);
    expect(await cli(taker.folder, ['exec', range, '--', 'true'], { env: envOf(takers) })).toMatchObject({ status: 0 });
  });

  test('what needs a witness says why it cannot', async () => {
    const why = `${range} came from the pack ${made.pack}, which holds no witness`;
    await expect(taker.evaluate({ agents: ['witness'] })).rejects.toThrow(why);
    await expect(taker.validate({ candidates: [range] })).rejects.toThrow(why);
    expect(await taker.validate({ again: true })).toEqual({ accepted: [], rejected: [] });
    const out = join(scratchFolder(), 'a.tar');
    await expect(taker.packs.create({ out, solutions: true })).rejects.toThrow('has no solutions to include');
    expect((await taker.packs.add({ file: solved })).warnings).toEqual([
      expect.stringContaining('Reports do not name this pack'),
      expect.stringContaining('without solutions'),
    ]);
  });

  test('a workspace that merged this one passes over its range too', async () => {
    const other = await emptyWorkspace();
    await other.experiments.merge({ from: taker.folder });
    expect(await other.validate()).toEqual({ accepted: [], rejected: [] });
  });

  test("another pack that has other images under the same certificate's id is not taken for this one", async () => {
    const file = await forgedPack(plain, ({ edit }) =>
      edit('certificates', ({ images }) =>
        Object.assign(images, { site: images['rangefactory/base'], b: images.site }),
      ),
    );
    expect(await taker.packs.add({ file })).toMatchObject({ alreadyHere: [], keptOwn: [range] });
  });

  test('adding it again adds nothing, and packing it again gives the same pack', async () => {
    expect(await taker.packs.add({ file: plain })).toMatchObject({ added: [], alreadyHere: [range], warnings: [] });
    expect((await taker.packs.create({ out: join(scratchFolder(), 'bench.tar') })).digest).toBe(made.digest);
  });

  test("a pack's atom does not stand in for atomizing its environment here", async () => {
    writeEnvironments(taker.folder, { desk: DESK });
    await taker.atomize();
    const [atom] = Workspace.open(taker.folder).library();
    expect([atom.id, atom.pack, atom.withheld]).toEqual([
      Workspace.open(maker.folder).atoms.ids()[0],
      undefined,
      undefined,
    ]);
  });

  test('with solutions, validation is repeated on the images of the pack', async () => {
    const other = await emptyWorkspace();
    const { pack } = await other.packs.add({ file: solved });
    expect((await other.validate({ again: true })).accepted).toEqual([range]);
    const [renewed, ...others] = Workspace.open(other.folder).certificates.all();
    expect([renewed, others]).toMatchObject([{ images: certificate.images, pack }, []]);
    expect(renewed.createdAt > certificate.createdAt).toBe(true);
  });
});

test('one changed byte is refused by name, wherever it is', async () => {
  const bytes = readFileSync(plain);
  const file = join(scratchFolder(), 'changed.tar');
  const places = [[bytes.length - 1, 'the end of the archive']];
  let start = 0;
  for (const [path, { length }] of await membersOf(plain)) {
    const end = start + 512 + Math.ceil(length / 512) * 512;
    places.push([start + 130, path], [start + 512 + (length >> 1), path], [end - 1, path]);
    start = end;
  }
  for (const [offset, name] of places) {
    bytes[offset] ^= 1;
    writeFileSync(file, bytes);
    bytes[offset] ^= 1;
    await expect(PackFile.open(file), `at ${offset}`).rejects.toThrow(name);
  }
  const taker = await emptyWorkspace();
  expect(await cli(taker.folder, ['pack', 'add', file], { env: envOf(takers) })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/changed\.tar: .*images\/[0-9a-f]{64}/),
  });
});

describe('pack add refuses, and adds nothing of,', () => {
  async function expectRefused(file, reason, taker?) {
    const workspace = taker ?? (await emptyWorkspace());
    const before = filesUnder(workspace.folder);
    const error = await workspace.packs.add({ file }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(reason);
    expect(filesUnder(workspace.folder)).toEqual(before);
  }
  const records =
    (kind, how) =>
    ({ edit }) =>
      edit(kind, how);
  const service = (how) => records('atoms', ({ environment }) => how(environment.services[0]));
  const entries = (list) => service(({ mounts }) => Object.assign(mounts[0], { entries: list }));
  const baseOf = (manifest) => manifest.images.find(({ image }) => image.form === 'tar');
  const base =
    (list) =>
    async ({ manifest, members, edit }) => {
      const archive = await tarOf(list);
      const digest = sha256(archive);
      members.set(`images/${digest}`, archive);
      Object.assign(baseOf(manifest), { files: [{ path: 'rootfs.tar', sha256: digest }] }).image.digest = digest;
      edit('certificates', ({ images }) => Object.assign(images, { 'rangefactory/base': digest }));
    };
  const without =
    (start) =>
    ({ members }) =>
      members.delete([...members.keys()].find((path) => path.startsWith(start)));
  const LINK = { kind: 'link', path: 'a', target: '/' };

  test.each([
    ['a path that leaves its folder', ({ members }) => members.set('../a', Buffer.from('a')), /no path that a pack/],
    ['a mounted file above its folder', entries([{ kind: 'folder', path: '../a' }]), /lead out of their folder/],
    ['a mounted file behind a link', entries([LINK, { kind: 'folder', path: 'a/b' }]), /lead out of their folder/],
    [
      'a mount over /proc',
      service(({ mounts }) => Object.assign(mounts[0], { target: '//proc/sys' })),
      /over \/\/proc/,
    ],
    ['a privileged service', service((one) => Object.assign(one, { privileged: true })), /privileged/],
    ['too many mounts', service((one) => Object.assign(one, { mounts: Array(129).fill(one.mounts[0]) })), /128 mounts/],
    ['a base image with a file behind a link', base([LINK, { kind: 'file', path: 'a/b', content: '' }]), /lead out/],
    ['a base image with a hard link', base([{ ...LINK, kind: 'hard link' }]), /not an archive that RangeFactory/],
    ['a base image with other settings', ({ manifest }) => baseOf(manifest).image.config.Env.push('A=b'), /settings/],
    [
      'a range under the id of another',
      records('candidates', ({ template }) => template.policy.pop()),
      /its id is not/,
    ],
    ['a record under another name', records('atoms', (atom) => Object.assign(atom, { id: 'other' })), /another id/],
    ['a range that was not accepted', records('certificates', ({ checks }) => checks.shift()), /does not accept/],
    ['a range without one of its images', records('certificates', ({ images }) => delete images.site), /"site"/],
    ['a missing file', without('blobs/'), /lacks blobs\//],
    ['a missing image', ({ manifest }) => manifest.images.pop(), /lacks the image/],
    [
      'solutions that it does not have',
      ({ manifest }) => Object.assign(manifest, { solutions: true }),
      /its id is not/,
    ],
    ['another architecture', ({ manifest }) => Object.assign(manifest, { platform: 'linux/z' }), /made for linux\/z/],
    ['a later format', ({ manifest }) => Object.assign(manifest, { formatVersion: 99 }), /Upgrade RangeFactory/],
    [
      'too many ranges',
      ({ manifest }) => Object.assign(manifest, { ranges: Array(20_001).fill('a') }),
      /limit of 20,000/,
    ],
  ])('%s', async (_, change, reason) => expectRefused(await forgedPack(plain, change), reason));

  test('a file that is too large, before reading it', async () => {
    const grow = ({ files }) => Object.assign(files[0], { size: 2 ** 30 });
    await expectRefused(await forgedPack(plain, () => {}, grow), /atoms\/.* is larger than the limit of 16 MiB/);
  });

  test('a layered image under the digest of another', async () => {
    const digest = 'a'.repeat(64);
    const file = await forgedPack(plain, ({ manifest, edit }) => {
      manifest.images.find(({ image }) => image.form === 'oci').image.digest = digest;
      edit('certificates', ({ images }) => Object.assign(images, { site: digest }));
    });
    await expectRefused(file, /aaaaaaaaaaaa does not match its digest/);
    expect(takers.sandbox.images.has(digest)).toBe(false);
  });

  test('what is no whole pack', async () => {
    const [folder, bytes] = [scratchFolder(), readFileSync(plain)];
    const cases = [
      [Buffer.alloc(0), /is not a pack/],
      [await tarOf([LINK]), /is not a pack/],
      [bytes.subarray(0, -5000), /cut short in .*images\//],
      [Buffer.concat([bytes, bytes.subarray(0, 512)]), /goes on after the end/],
    ];
    for (const [content, reason] of cases) {
      writeFileSync(join(folder, 'a'), content);
      await expectRefused(join(folder, 'a'), reason);
    }
    symlinkSync('/dev/zero', join(folder, 'device'));
    await expectRefused(join(folder, 'device'), /is a device/);
  });

  test("an atom that differs from the workspace's own", async () => {
    const file = await forgedPack(
      plain,
      service((one) => Object.assign(one, { user: 'root' })),
    );
    await expectRefused(file, /atoms\/desk-\w+\.json differs from this workspace's/, maker);
  });
});

test("a pack replaces neither a workspace's ruling nor its names for images", async () => {
  const taker = await emptyWorkspace();
  cpSync(maker.folder, taker.folder, { recursive: true });
  const stored = Workspace.open(taker.folder);
  rmSync(stored.certificates.folder, { recursive: true });
  const rejection = { class: 'execution', reason: 'It failed here.' };
  await stored.certificates.put({ ...certificate, id: `${range}-own`, rejection, createdAt: '2020-01-01T00:00:00Z' });
  await new WorkspaceImages(stored).put({ name: 'site', digest: 'b'.repeat(64) });
  const contents = () => filesUnder(taker.folder).map((path) => [path, readFileSync(join(taker.folder, path), 'utf8')]);
  const before = contents();
  const result = await taker.packs.add({ file: plain });
  expect(result).toMatchObject({ added: [], keptOwn: [range], warnings: [expect.stringContaining('its own ruling')] });
  expect(contents()).toEqual(before);
  expect(await takers.sandbox.images.find('site')).toBeUndefined();
});

test('a rejection here outranks the word of a pack, whichever executor that names', async () => {
  const file = await forgedPack(solved, ({ edit }) =>
    edit('certificates', (one) => Object.assign(one, { executor: { kind: 'model', model: 'any/model' } })),
  );
  const taker = await emptyWorkspace();
  const { pack } = await taker.packs.add({ file });
  const ruling = { rejection: { class: 'execution', reason: 'It failed here.' }, createdAt: new Date().toISOString() };
  await Workspace.open(taker.folder).certificates.put({ ...certificate, id: `${range}-own`, pack, ...ruling });
  await expect(taker.evaluate({ agents: ['idle'], ranges: [range] })).rejects.toThrow('It failed here.');
});

test("pack add warns when the pack's protocol is not this version's", async () => {
  const lines = [];
  const file = await forgedPack(plain, ({ manifest }) => Object.assign(manifest, { protocol: 'earlier' }));
  const taker = await emptyWorkspace(takers, (line) => lines.push(line));
  expect((await taker.packs.add({ file })).added).toEqual([range]);
  expect(lines).toEqual([
    expect.stringMatching(new RegExp(`protocol earlier .* has ${made.protocol}.* not comparable`)),
  ]);
});

test.each([
  ['before its records are whole', 'fs.promises', 'rename', '/whole-', 0],
  ['while its records are put in place', 'fs', 'linkSync', '/certificates/', 1],
])('killed %s, pack add leaves all or nothing', async (_, owner, call, place, count) => {
  const taker = await emptyWorkspace();
  const hook = join(scratchFolder(), 'kill.cjs');
  writeFileSync(
    hook,
    `const fs = require('node:fs');
    const real = ${owner}.${call};
    ${owner}.${call} = (from, to) => (to.includes('${place}') ? process.kill(process.pid, 'SIGKILL') : real(from, to));`,
  );
  const env = envOf(takers);
  const killed = await cli(taker.folder, ['pack', 'add', plain], {
    env: { ...env, NODE_OPTIONS: `--require ${hook}` },
  });
  expect([killed.stdout, filesUnder(join(taker.folder, '.incoming')).length > 0]).toEqual(['', true]);
  await cli(taker.folder, ['list'], { env });
  const kinds = ['blobs', 'atoms', 'candidates', 'certificates', 'packs'];
  expect(kinds.map((kind) => Number(existsSync(join(taker.folder, kind))))).toEqual(kinds.map(() => count));
  expect((await taker.packs.add({ file: plain })).added).toHaveLength(1 - count);
  expect(filesUnder(join(taker.folder, '.incoming'))).toEqual([]);
});
