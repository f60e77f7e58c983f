import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeStarterEnvironment } from '../src/environments/new-environment.js';
import { checkEnvironments } from '../src/factory/check-environments.js';
import { tarOf } from '../src/images/archive.js';
import { Workspace } from '../src/workspace/workspace.js';
import { busyboxLayer, dockerArchiveOf, fileAt, layeredImage, noteImage } from './support/layered-image.js';
import { fakeDockerDaemon, loopbackRegistry, ownEngines } from './support/loopback-registry.js';
import { cannotSwitchUser, ordinaryUser } from './support/ordinary-user.js';
import { cli, workflowParts, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { testSandbox } from './support/test-sandbox.js';
import { desk, rowTemplate, writeEnvironments } from './support/tiny-library.js';

const own = testSandbox();

/** The built program with a cache and engines of the test's own. Its workspaces have no bundled templates. */
async function machine(cache = scratchFolder()) {
  const engines = scratchFolder();
  const env = { ...ownEngines(engines), RANGEFACTORY_CACHE: cache };
  const run = (folder: string, ...args: string[]) => cli(folder, ['--json', ...args], { env });
  const workspace = async (): Promise<string> => (await Workspace.create(scratchFolder())).folder;
  return { run, workspace, engines, cache };
}

const COUNTER = `#!/bin/sh
read -r verb rest
case $verb in
  about) echo "$(id -un) $PWD $GREETING $OVERRIDDEN" $(ls /srv /srv/pages) ;;
  run) sh -c "$(echo "$rest" | base64 -d)" </dev/null ;;
esac
`;

/** It solves only if the host is what the images describe: their user, folder, variables and deleted files. */
const WITNESS = `#!/bin/sh
run() { echo "run $(printf %s "$1" | base64 | tr -d '\\n')" | send; }
case $1 in
  solve)
    about=$(echo about | send)
    [ "$about" = 'clerk /home/clerk hello compose /srv: counter pages /srv/pages: new' ] || { echo "$about"; exit; }
    run 'nc store 6000 </dev/null' ;;
  run) run "$2" ;;
esac
`;

async function shopImages() {
  const base = await busyboxLayer();
  const first = await tarOf([
    fileAt('srv/counter', '#!/bin/sh\necho replaced in the next layer', 0o755),
    fileAt('srv/draft', 'deleted in the next layer'),
    { kind: 'folder', path: 'srv/pages' },
    fileAt('srv/pages/old', 'hidden in the next layer'),
  ]);
  const second = await tarOf([
    fileAt('srv/.wh.draft', ''),
    fileAt('srv/counter', COUNTER, 0o755),
    fileAt('srv/pages/.wh..wh..opq', ''),
    fileAt('srv/pages/new', ''),
  ]);
  const listening = { Entrypoint: ['nc', '-ll', '-p'], User: 'clerk', WorkingDir: '/home/clerk' };
  return {
    front: layeredImage([base, first, second], {
      ...listening,
      Cmd: ['7000', '-e', '/srv/counter'],
      Env: ['PATH=/bin', 'GREETING=hello', 'OVERRIDDEN=image'],
    }),
    store: layeredImage([base, await tarOf([fileAt('srv/give', '#!/bin/sh\ncat /srv/flag', 0o755)])], listening),
  };
}

it('makes an atom and a validated range of two services on multi-layer images from a registry', async () => {
  const registry = await loopbackRegistry();
  const { run, workspace } = await machine(own.cacheFolder);
  const { front, store } = await shopImages();
  registry.push('shop/front:1', front);
  registry.push('shop/store:1', store);
  const [frontName, storeName] = [registry.nameOf('shop/front:1'), registry.nameOf('shop/store:1')];
  const source = join(scratchFolder(), 'shop');
  writeFiles(source, {
    'README.md': 'Ask the counter to fetch from the store.',
    'docker-compose.yml': {
      services: {
        front: {
          image: frontName,
          ports: ['5005:5005', '80:7000'],
          environment: ['OVERRIDDEN=compose'],
          depends_on: ['store'],
        },
        store: {
          image: storeName,
          command: '6000 -e /srv/give',
          healthcheck: { test: 'nc 127.0.0.1 6000 </dev/null' },
        },
      },
    },
  });
  const folder = await workspace();
  expect((await run(folder, 'env', 'import', source)).json.imported).toEqual(['shop']);

  const early = await run(folder, 'env', 'check');
  expect(early.status).toBe(1);
  expect(early.json.environments[0].checks[1].detail).toContain('rangefactory image pull');
  expect(registry.requests).toEqual([]);
  expect((await run(folder, 'image', 'pull')).json.images).toEqual([
    { name: frontName, digest: front.digest, source: 'registry' },
    { name: storeName, digest: store.digest, source: 'registry' },
  ]);
  const asked = registry.requests.length;
  expect((await run(folder, 'env', 'check')).json).toMatchObject({ ok: true });

  const starter = readFileSync(join(folder, 'environments/shop/environment.yaml'), 'utf8');
  writeFiles(folder, {
    'environments/shop/witness.sh': WITNESS,
    'environments/shop/environment.yaml': starter
      .replace('# witness:', 'witness:')
      .replace('path: /flag', 'path: /srv/flag\n  service: store'),
    'templates/row.yaml': rowTemplate(['entry', 'inner']),
  });
  await run(folder, 'env', 'new', 'front-desk');
  expect((await run(folder, 'atomize')).json).toMatchObject({ environments: 2, atoms: 2, failures: [] });
  const { candidates } = (await run(folder, 'compose', '--scale', 'none')).json;
  expect(candidates).toHaveLength(2);
  expect((await run(folder, 'validate')).json).toMatchObject({ accepted: { length: 2 }, rejected: [] });

  const stored = Workspace.open(folder);
  const atom = stored.library().find(({ environment }) => environment.name === 'shop');
  expect(atom?.grants).toContainEqual(expect.objectContaining({ capability: 'execute_command', principal: 'clerk' }));
  for (const { images } of stored.currentCertificates().values())
    expect(images).toMatchObject({ [frontName]: front.digest, [storeName]: store.digest });
  expect(registry.requests).toHaveLength(asked);
});

describe('image pull', () => {
  it("keeps a workspace's digest when the tag moves, even on another machine, until it is updated", async () => {
    const registry = await loopbackRegistry();
    const name = registry.nameOf('app:1');
    const [old, moved] = [await noteImage('old'), await noteImage('moved')];
    const [first, second] = [await machine(), await machine()];
    const [locked, other] = [await first.workspace(), await first.workspace()];
    registry.push('app:1', old);
    await first.run(locked, 'image', 'pull', name);
    registry.push('app:1', moved);

    expect((await first.run(other, 'image', 'pull', name, '--update')).json.images[0].digest).toBe(moved.digest);
    expect((await first.run(locked, 'image', 'pull')).json.images).toEqual([
      { name, digest: old.digest, source: 'cache' },
    ]);
    expect((await second.run(locked, 'image', 'list')).json.missing).toEqual([name]);
    expect((await second.run(locked, 'image', 'pull')).json.images).toEqual([
      { name, digest: old.digest, source: 'registry' },
    ]);
  });

  it('prints the command that builds an image, asks no registry for it, and takes it once it is there', async () => {
    const registry = await loopbackRegistry();
    const { run, workspace, engines } = await machine();
    const name = registry.nameOf('built:1');
    registry.push('built:1', await noteImage("somebody else's"));
    const folder = await workspace();
    writeEnvironments(folder, { shop: desk({ service: { image: name, build: '.' } }) });
    const command = `docker compose -p shop -f ${folder}/environments/shop/compose.yaml build desk`;

    const failed = await run(folder, 'image', 'pull', name);
    expect(failed.status).toBe(1);
    expect(failed.json.failures[0].reason).toContain(command);
    expect((await run(folder, 'atomize')).json.failures[0].reason).toContain(command);
    await fakeDockerDaemon(engines, new Map([[name, await dockerArchiveOf(await noteImage('ours'))]]));
    expect((await run(folder, 'image', 'pull')).json.images).toMatchObject([{ name, source: 'docker' }]);
    expect(registry.requests).toEqual([]);
  });
});

describe('image prune', () => {
  const namesOf = (images: { names: string[] }[]): string[] => images.flatMap(({ names }) => names).sort();

  it('removes what nothing needs, and takes from a workspace only when told to, naming it', async () => {
    const { run, workspace, engines } = await machine();
    const [needing, moving, outside] = [await workspace(), await workspace(), scratchFolder()];
    for (const [name, folder] of Object.entries({ needed: needing, moved: moving, loose: outside })) {
      writeFileSync(join(engines, name), await dockerArchiveOf(await noteImage(name)));
      await run(folder, 'image', 'add', join(engines, name), '--name', name);
    }
    renameSync(moving, join(outside, 'elsewhere'));

    expect(namesOf((await run(outside, 'image', 'prune', '--all', '--dry-run')).json.removed)).toHaveLength(3);
    const first = (await run(outside, 'image', 'prune')).json;
    expect(namesOf(first.removed)).toEqual(['loose']);
    expect(first.kept.map(({ reason }: { reason: string }) => reason)).toEqual([
      expect.stringContaining(`${moving}, which is gone`),
      `needed by ${needing}`,
    ]);
    expect(namesOf((await run(outside, 'image', 'prune', '--lost')).json.removed)).toEqual(['moved']);
    expect((await run(outside, 'image', 'prune', '--all')).json).toMatchObject({ kept: [], affected: [needing] });
  });

  it('keeps an image that another command has deployed, whatever the options', async () => {
    const { run, engines } = await machine(own.cacheFolder);
    const { images } = own.sandbox;
    writeFileSync(join(engines, 'busy.tar'), await dockerArchiveOf(await noteImage('busy')));
    const { digest, root } = await images.unpacked(await images.addArchive(join(engines, 'busy.tar')));
    const { kept } = (await run(engines, 'image', 'prune', '--all')).json;
    expect(kept).toContainEqual(expect.objectContaining({ digest, reason: 'a running command has deployed it' }));
    expect(existsSync(join(images.folder, root, 'note'))).toBe(true);
  });

  it.skipIf(cannotSwitchUser)("deletes, for an ordinary user, files that a range's ids own", async () => {
    const user = ordinaryUser({ subordinateIds: true });
    writeFileSync(join(user.home, 'front.tar'), await dockerArchiveOf((await shopImages()).front));
    writeFiles(user.home, { 'shop/compose.yaml': { services: { front: { image: 'front', ports: [7000] } } } });
    for (const line of ['init --empty', 'image add front.tar --name front', 'env import shop', 'env check'])
      expect(await user.cli(...line.split(' ')), line).toMatchObject({ exitCode: 0 });
    const cached = (): string[] => readdirSync(join(user.home, '.cache/rangefactory/store/images'));
    expect(cached()).toHaveLength(2);
    expect(await user.cli('image', 'prune', '--all')).toMatchObject({ exitCode: 0 });
    expect(cached()).toHaveLength(1);
  });
});

it('env check names the step at which each environment fails', async () => {
  const parts = await workflowParts();
  writeEnvironments(parts.workspace.folder, {
    'a-sound': desk(),
    'b-privileged': desk({ service: { privileged: true } }),
    'c-no-image': desk({ service: { image: 'never-added' } }),
    'd-exits': desk({ service: { command: 'false' } }),
    'e-unplanted': desk({ declared: { objective: { adapter: 'command', plant: 'true', check: 'echo nothing' } } }),
    'f-already-met': desk({ declared: { objective: { adapter: 'state', goal: 'Do nothing.', assert: 'true' } } }),
  });
  const results = await checkEnvironments([], parts);
  expect(results.map(({ checks }) => checks.find(({ status }) => status === 'fail')?.name)).toEqual([
    undefined,
    'files',
    'images',
    'ready',
    'planted',
    'planted',
  ]);
  expect(results.map(({ ok }) => ok)).toEqual([true, false, false, false, false, false]);
  expect(parts.workspace.atoms.ids()).toEqual([]);
});

it('env new overwrites nothing, and refuses a name that is not one', async () => {
  const workspace = await Workspace.create(scratchFolder());
  const folder = await writeStarterEnvironment(workspace, 'mine');
  rmSync(join(folder, 'environment.yaml'));
  await expect(writeStarterEnvironment(workspace, 'mine')).rejects.toThrow('already exists');
  await expect(writeStarterEnvironment(workspace, '../My Shop')).rejects.toThrow('use my-shop');
  expect(readdirSync(workspace.environmentFolder)).toEqual(['mine']);
  expect(existsSync(join(folder, 'environment.yaml'))).toBe(false);
});
