import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { cli } from '../../../test/support/ranges.js';
import { complaintAbout, type Files, writtenFolder } from '../../../test/support/written-folder.js';
import { importText } from '../../cli/commands/env.js';
import { Workspace } from '../../workspace/workspace.js';
import { readEnvironment } from '../environment-folder.js';
import { fingerprintOf, listFolder } from '../folder-listing.js';
import { type ImportOptions, type ImportOutcome, importEnvironments } from './import.js';

const compose = (services: object): string => JSON.stringify({ services });
const web = (more: object = {}): string => compose({ web: { image: 'till:1', ports: ['8080:80'], ...more } });
const fates = (outcomes: ImportOutcome[]) =>
  Object.fromEntries(outcomes.map(({ path, name, leftOut }) => [path, name ?? `(${leftOut?.kind})`]));

async function imported(files: Files, options: ImportOptions = {}) {
  const source = writtenFolder(files);
  const workspace = await Workspace.create(writtenFolder({}, 'workspace'));
  const outcomes = await importEnvironments(source, { workspace, ...options });
  const copyOf = (name = 'shop'): string => join(workspace.environmentFolder, name);
  const read = async (name?: string) => (await readEnvironment(copyOf(name), workspace.blobs)).environment;
  return { source, workspace, outcomes, copyOf, read };
}

describe('one folder', () => {
  it('becomes a private environment, and its source is not changed', async () => {
    const files = { 'compose.yaml': web({}), 'README.md': 'How it works' };
    const { source, outcomes, copyOf, read } = await imported(files);
    expect((await read()).service).toEqual({ name: 'web', protocol: 'http', port: 80, transport: 'tcp', role: 'web' });
    expect(statSync(copyOf()).mode & 0o077).toBe(0);
    const fingerprint = async (folder: string) => fingerprintOf(folder, (await listFolder(folder)).entries);
    expect(await fingerprint(source)).toBe(await fingerprint(writtenFolder(files)));
    expect(readdirSync(source).sort()).toEqual(['README.md', 'compose.yaml']);
    expect(importText(outcomes, false).join('\n')).toMatch(/compose.yaml:1: services.web.ports: /);
  });

  it('keeps its documentation as reference material, and out of a mount of the whole folder', async () => {
    const { read, outcomes } = await imported({
      'compose.yaml': web({ volumes: ['.:/srv', './doc:/usr/share/site'] }),
      'README.md': 'Steps: ![](./1.png)',
      'README.zh-cn.md': '步骤',
      'docs/steps.txt': 'More steps',
      'solve.py': '',
      '1.png': 'a screenshot',
      'logo.png': 'part of the site',
      'doc/index.html': 'part of the site',
      'index.php': 'the site',
    });
    const { materials, services } = await read();
    const listed = ['1.png', 'README.md', 'README.zh-cn.md', 'docs/steps.txt', 'solve.py'];
    expect(materials.map(({ path }) => path).sort()).toEqual(listed);
    expect(materials.every(({ visibility }) => visibility === 'reference')).toBe(true);
    const mounted = services[0]?.mounts[0]?.entries.filter(({ kind }) => kind === 'file').map(({ path }) => path);
    expect(mounted).toEqual(['compose.yaml', 'doc/index.html', 'index.php', 'logo.png']);
    expect(outcomes[0]?.survey?.notes).toContainEqual(expect.objectContaining({ key: 'doc/index.html' }));
  });

  it('copies no link that leaves it, and says so', async () => {
    const outside = writtenFolder({ secret: 'not for the workspace' });
    const { copyOf, outcomes } = await imported({
      'compose.yaml': web(),
      'README.md': { link: join(outside, 'secret') },
      up: { link: '..' },
      inside: { link: 'compose.yaml' },
      '.git/config': '',
    });
    expect(readdirSync(copyOf()).sort()).toEqual(['.imported.json', 'compose.yaml', 'environment.yaml', 'inside']);
    expect(outcomes[0]?.survey?.notes.map(({ key }) => key)).toEqual(expect.arrayContaining(['README.md', 'up']));
  });

  it("adds nothing the second time, and keeps the user's edits and new name", async () => {
    const { source, workspace, copyOf } = await imported({ 'compose.yaml': web() });
    renameSync(copyOf(), copyOf('mine'));
    writeFileSync(join(copyOf('mine'), 'environment.yaml'), '# half edited');
    writeFileSync(join(source, 'compose.yaml'), web({ user: 'app' }));
    const [again] = await importEnvironments(source, { workspace, all: true });
    expect(again?.leftOut?.reason).toMatch(/already imported as mine. The source has changed/);
    expect(readdirSync(workspace.environmentFolder)).toEqual(['mine']);
    expect(readFileSync(join(copyOf('mine'), 'environment.yaml'), 'utf8')).toBe('# half edited');
  });

  it('keeps an environment.yaml of its own as it is', async () => {
    const own = 'service: { name: web, protocol: http, port: 81 }\nobjective: { adapter: env }\n';
    const { copyOf } = await imported({ 'compose.yaml': web(), 'environment.yaml': own });
    expect(readFileSync(join(copyOf(), 'environment.yaml'), 'utf8')).toBe(own);
  });

  it('gets the empty folder that an engine would make for a bind', async () => {
    const { read, source } = await imported({ 'compose.yaml': web({ volumes: ['./data/db:/var/lib/db'] }) });
    expect((await read()).services[0]?.mounts).toMatchObject([{ source: 'data/db', target: '/var/lib/db' }]);
    expect(existsSync(join(source, 'data'))).toBe(false);
  });

  it.each([
    [{ privileged: true }, /compose.yaml:1: services.web.privileged: /],
    [{ volumes: ['./site.conf:/etc/site.conf'] }, /site.conf does not exist/],
    [{ ports: ['5005:5005'] }, /only a debugger's/],
  ])('is an error that adds nothing when it cannot be deployed (%#)', async (service, message) => {
    const source = writtenFolder({ 'compose.yaml': web(service) });
    const workspace = await Workspace.create(writtenFolder({}));
    expect(await complaintAbout(source, importEnvironments(source, { workspace }))).toMatch(message);
    expect(readdirSync(workspace.environmentFolder)).toEqual([]);
  });

  it('keeps the name that an engine gives to the image that it builds', async () => {
    const source = writtenFolder({ 'compose.yaml': compose({ web: { build: '.', ports: [80] } }) }, 'My_Shop');
    const workspace = await Workspace.create(writtenFolder({}));
    const [outcome] = await importEnvironments(source, { workspace });
    const copy = join(workspace.environmentFolder, 'My_Shop');
    expect(outcome?.builds).toEqual([`docker compose -p my_shop -f ${copy}/compose.yaml build web`]);
    const { environment } = await readEnvironment(copy, workspace.blobs);
    expect(environment).toMatchObject({ name: 'my-shop', services: [{ image: 'my_shop-web' }] });
  });

  it("passes over another tool's environments.toml above it", async () => {
    const root = writtenFolder({ 'environments.toml': '[staging]\nsize = 1', 'a/compose.yaml': web() });
    expect(fates(await importEnvironments(join(root, 'a'), { dryRun: true }))).toEqual({ '.': 'a' });
  });

  it('is refused when the workspace is inside it', async () => {
    const source = writtenFolder({ 'compose.yaml': web() });
    const workspace = await Workspace.create(join(source, 'inner'));
    await expect(importEnvironments(source, { workspace })).rejects.toThrow('holds the workspace');
  });
});

describe('the port that a range reaches', () => {
  const chosen = async (services: object, service?: string): Promise<string> => {
    const source = writtenFolder({ 'compose.yaml': compose(services) });
    const choice = (await importEnvironments(source, { dryRun: true, service }))[0]?.survey?.service;
    return `${choice?.name}:${choice?.port}`;
  };
  const on = (ports: unknown[], more: object = {}): object => ({ image: 'a', ports, ...more });

  it.each([
    ['app:7777', { app: on([5005, 9229, 7777]) }],
    ['app:7777', { app: on([8000, 7777], { environment: { OPTS: '-agentlib:jdwp=server=y,address=*:8000' } }) }],
    ['app:7777', { app: on([8080, 7777], { command: 'node --inspect=0.0.0.0:8080 .' }) }],
    ['app:8080', { app: on([22, '53/udp', 8080]) }],
    ['web:7777', { db: on([3306]), web: on([7777]) }],
    ['proxy:8080', { app: on([80]), proxy: on([8080], { depends_on: ['app'] }) }],
    ['app:7777', { app: on([5005], { expose: ['7777'] }) }],
  ])('is %s (%#)', async (expected, services) => {
    expect(await chosen(services)).toBe(expected);
  });

  it("is the user's choice, of a service that exists", async () => {
    expect(await chosen({ app: on([80]) }, 'app:5678')).toBe('app:5678');
    await expect(chosen({ app: on([80]) }, 'ap:80')).rejects.toThrow('did you mean "app"');
  });
});

describe('a tree', () => {
  const listing = (path: string, cve: string, tag = 'Info Disclosure'): string =>
    `[[environment]]\nname = "Shows a receipt"\napp = "Till"\npath = "${path}"\ncve = ["${cve}"]\ntags = ["${tag}", "CMS"]\n`;
  const TREE: Files = {
    'environments.toml': [
      listing('till/one', 'CVE-2099-0001'),
      listing('till/one-again', 'CVE-2099-0001'),
      listing('till/two', 'CVE-2099-0002'),
      listing('safe/one', 'CVE-2099-0001'),
      listing('till/crash', 'CVE-2099-0003', 'DoS'),
      listing('till/absent', 'CVE-2099-0004'),
    ].join('\n'),
    'till/one/docker-compose.yml': web(),
    'till/one-again/docker-compose.yml': web({ image: 'till:2' }),
    'till/two/docker-compose.yml': web(),
    'safe/one/docker-compose.yml': web({ image: 'safe:1' }),
    'till/crash/docker-compose.yml': web(),
    'other/broken/compose.yaml': 'services: [',
    'other/privileged/compose.yaml': web({ privileged: true }),
    'other/silent/compose.yaml': web({ ports: [] }),
  };

  it('is screened and deduplicated, keeping distinct implementations', async () => {
    const { outcomes, read, source, workspace } = await imported(TREE);
    expect(fates(outcomes)).toEqual({
      'till/one': 'till-one',
      'till/one-again': '(duplicate)',
      'till/two': 'till-two',
      'safe/one': 'safe-one',
      'till/crash': '(no-impact)',
      'till/absent': '(unreadable)',
      'other/broken': '(unreadable)',
      'other/privileged': '(refused)',
      'other/silent': '(no-service)',
    });
    expect(await read('till-one')).toMatchObject({
      description: 'Shows a receipt',
      metadata: { product: 'Till', cves: ['CVE-2099-0001'], tags: ['Info Disclosure', 'CMS'] },
    });
    const added = async (all: boolean) =>
      (await importEnvironments(source, { workspace, all })).flatMap(({ name }) => name ?? []);
    expect(await added(false)).toEqual([]);
    expect(await added(true)).toEqual(['till-crash', 'till-one-again']);
  });

  it('gives its metadata to a part that is imported alone', async () => {
    const [outcome] = await importEnvironments(join(writtenFolder(TREE), 'till/two'), { dryRun: true });
    expect(outcome).toMatchObject({ name: 'till-two', survey: { record: { cves: ['CVE-2099-0002'] } } });
  });

  it('writes nothing in a dry run', async () => {
    const { workspace, outcomes } = await imported(TREE, { dryRun: true });
    expect(fates(outcomes)['till/one']).toBe('till-one');
    expect(readdirSync(workspace.environmentFolder)).toEqual([]);
  });

  it('gives folders of one name, and of a name that is taken, names of their own', async () => {
    const paths = ['a/web', 'b/web', 'b/Web', 'my shop', '商店'];
    const { outcomes, workspace } = await imported(
      Object.fromEntries(paths.map((path, i) => [`${path}/compose.yaml`, web({ image: `till:${i}` })])),
    );
    expect(fates(outcomes)).toMatchObject({ 'a/web': 'a-web', 'my shop': 'my-shop' });
    const later = await importEnvironments(writtenFolder({ 'compose.yaml': web({ image: 'safe' }) }, 'My_Shop'), {
      workspace,
    });
    expect(later[0]?.name).toMatch(/.-my-shop$/);
    expect(readdirSync(workspace.environmentFolder)).toHaveLength(6);
  });

  it('leaves out a copy of a folder, and a link out of the tree', async () => {
    const elsewhere = writtenFolder({ 'compose.yaml': web({ image: 'safe' }) });
    const { outcomes } = await imported({ 'a/compose.yaml': web(), 'b/compose.yaml': web(), c: { link: elsewhere } });
    expect(fates(outcomes)).toEqual({ a: 'a', b: '(duplicate)', c: '(unreadable)' });
  });

  it('may hold the workspace, whose copies are not imported again', async () => {
    const root = writtenFolder({ 'a/compose.yaml': web() });
    const workspace = await Workspace.create(root);
    await importEnvironments(root, { workspace });
    expect(fates(await importEnvironments(root, { workspace }))).toEqual({ a: '(present)' });
  });
});

const PROJECTS = fileURLToPath(new URL('../../../../shared/data/compose', import.meta.url));
const UNSAFE = [
  'minecraft',
  'pihole-cloudflared-DoH',
  'plex',
  'portainer',
  'traefik-golang',
  'wasmedge-kafka-mysql',
  'wasmedge-mysql-nginx',
  'wireguard',
];

it('prints the services and refusals of the 39 reference projects in a dry run', async ({ skip }) => {
  skip(!existsSync(PROJECTS), '../shared/data/compose is absent');
  type Expected = { services: Record<string, { ports?: { target: number; protocol: string }[] }> };
  type Printed = { path: string; services: object[]; refusals: { key: string }[] };
  const { status, json } = await cli(writtenFolder({}), ['--json', 'env', 'import', PROJECTS, '--dry-run']);
  const environments: Printed[] = json.environments;
  expect(status).toBe(0);
  expect(environments).toHaveLength(39);
  for (const { path, services } of environments) {
    const expected: Expected = JSON.parse(readFileSync(join(PROJECTS, path, 'expected.json'), 'utf8'));
    expect.soft(services, path).toMatchObject(
      Object.entries(expected.services).map(([name, { ports = [] }]) => ({
        name,
        ports: ports.map(({ target, protocol }) => `${target}/${protocol}`),
      })),
    );
  }
  expect(environments.filter(({ refusals }) => refusals.length > 0).map(({ path }) => path)).toEqual(UNSAFE);
});

it('exits with 0 in a dry run that has refusals, without a workspace or a cache', async () => {
  const source = writtenFolder({ 'compose.yaml': web({ privileged: true }) });
  const empty = writtenFolder({});
  const env = { RANGEFACTORY_CACHE: join(empty, 'cache') };
  expect(await cli(empty, ['--json', 'env', 'import', source, '--dry-run'], { env })).toMatchObject({
    status: 0,
    json: { services: [{ name: 'web', ports: ['80/tcp'] }], refusals: [{ key: 'services.web.privileged' }] },
  });
  expect(readdirSync(empty)).toEqual([]);
});
