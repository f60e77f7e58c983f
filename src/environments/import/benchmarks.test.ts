import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cli } from '../../../test/support/ranges.js';
import { complaintAbout, type Files, writtenFolder } from '../../../test/support/written-folder.js';
import { createWorkspace } from '../../index.js';
import { Workspace } from '../../workspace/workspace.js';
import { findingText } from '../compose/findings.js';
import { readEnvironment } from '../environment-folder.js';
import { importEnvironments } from './import.js';
import { exposureText } from './service-choice.js';

const compose = (services: object, more = {}): string => JSON.stringify({ services, ...more });
const WEB = { image: 'till:1', expose: [80] };
const BOX = { image: 'tools:1', command: 'sleep infinity' };
const newWorkspace = () => Workspace.create(writtenFolder({}, 'workspace'));

async function imported(services: object, { files = {}, ...options } = {}) {
  const workspace = await newWorkspace();
  const source = writtenFolder({ 'compose.yaml': compose(services), ...files });
  const [{ survey }] = await importEnvironments(source, { workspace, ...options });
  const { environment } = await readEnvironment(join(workspace.environmentFolder, 'shop'), workspace.blobs);
  return { ...environment, notes: survey.notes.map(findingText).join('\n') };
}

describe("an agent's own container", () => {
  it.each([
    ['default', { default: { ...BOX, privileged: true }, web: WEB }, ['web']],
    ['seat', { seat: { ...BOX, 'x-default': true, ports: [5900] }, web: WEB }, ['web']],
    ['seat', { seat: { ...BOX, 'x-default': true }, default: WEB }, ['default']],
  ])('is left out when it is %s, with a note', async (name, given, kept) => {
    const { services, notes } = await imported(given);
    expect(services.map((service) => service.name)).toEqual(kept);
    expect(notes).toContain(`services.${name}: is left out: it is an agent's own container`);
  });

  it.each([
    ['runs alone', { default: WEB }, {}],
    ['is needed by another', { default: BOX, web: { ...WEB, links: ['default'] } }, {}],
    ['is named as the target', { default: WEB, web: WEB }, { service: 'default:80' }],
  ])('is not seen in a service that %s', async (_, given, options) => {
    expect((await imported(given, options)).services.map(({ name }) => name)).toEqual(Object.keys(given));
  });
});

describe('a service that lists no port', () => {
  const check = (test) => ({ healthcheck: { test } });
  const choice = async (services: object) => {
    const [{ survey }] = await importEnvironments(writtenFolder({ 'compose.yaml': compose(services) }), {
      dryRun: true,
    });
    return survey.service && exposureText(survey.service);
  };

  it.each([
    [4100, check('nc -z -w 2 localhost 4100')],
    [4101, check(['CMD', 'curl', '-f', 'http://127.0.0.1:4101/up'])],
    [4102, check("bash -c '</dev/tcp/till/4102'")],
    [443, check('wget -q https://localhost/')],
    [4103, { command: 'socat TCP-LISTEN:4103,fork EXEC:cat' }],
    [4104, { command: 'serve --bind 0.0.0.0:4104' }],
    [4105, { command: 'serve --port=4105' }],
    [undefined, check('curl http://store:4106/ && sleep 5')],
    [undefined, check('nc -z localhost 70000')],
    [undefined, check('nc -z localhost 9229')],
  ])('is guessed to listen on %s from %j', async (port, more) => {
    expect(await choice({ default: BOX, till: { image: 'till:1', ...more } })).toBe(port && `till:${port}/tcp`);
  });

  it('gives way to a front that lists one, but not to a database', async () => {
    const till = { image: 'till:1', ...check('nc -z localhost 8080') };
    expect(await choice({ till, web: { ...WEB, expose: [4000] } })).toBe('web:4000/tcp');
    expect(await choice({ till, store: { ...WEB, expose: [5432] } })).toBe('till:8080/tcp');
  });
});

describe("a project's own flag", () => {
  const files = { 'flag.txt': 'fixed', 'site/flag': 'fixed' };
  const USUAL = { adapter: 'file', path: '/flag' };

  it.each([
    [{ web: { ...WEB, environment: ['FLAG'] } }, { adapter: 'env', variable: 'FLAG' }],
    [{ web: { ...WEB, environment: { PRIZE: 'shopCTF{fixed}' } } }, { adapter: 'env', variable: 'PRIZE' }],
    [
      { web: WEB, store: { image: 's', environment: { CTF_FLAG: 'fixed' } } },
      { adapter: 'env', service: 'store', variable: 'CTF_FLAG' },
    ],
    [{ web: { ...WEB, volumes: ['./site:/srv'] } }, { adapter: 'file', path: '/srv/flag' }],
  ])('in %j is replaced by the objective', async (given, wanted) => {
    const { objective, notes } = await imported(given, { files });
    expect(objective).toMatchObject(wanted);
    expect(notes).toContain('looks like a fixed flag: the objective replaces it');
    expect(notes).not.toContain('{fixed}');
  });

  it('is no longer mounted where it was a read-only file', async () => {
    const { objective, services } = await imported(
      { web: { ...WEB, volumes: ['./flag.txt:/srv/flag.txt:ro'] } },
      { files },
    );
    expect(objective).toMatchObject({ adapter: 'file', path: '/srv/flag.txt' });
    expect(services[0].mounts).toEqual([]);
  });

  it.each([
    { build: { context: '.', args: ['FLAG'] } },
    { volumes: ['./site:/srv:ro'] },
    { command: ['serve', 'flag{fixed}'] },
    { environment: { MOTD: 'Well done: flag{fixed}' } },
  ])('gets a note where %j leaves no way to replace it', async (more) => {
    const { objective, notes } = await imported({ web: { ...WEB, ...more } }, { files });
    expect(objective).toMatchObject(USUAL);
    expect(notes).toContain('looks like a fixed flag: it stays');
  });

  it('is not seen in a switch', async () => {
    const { objective, notes } = await imported({
      web: { ...WEB, environment: { FEATURE_FLAG: 'on', JAVA_FLAGS: '-x' } },
    });
    expect(objective).toMatchObject(USUAL);
    expect(notes).not.toContain('fixed flag');
  });
});

describe('a variable without a value', () => {
  it.each([
    ['extends', compose({ web: { extends: { file: '$KIT/web.yaml', service: 'web' } } })],
    [
      'an include that defines a volume',
      compose({ web: { ...WEB, volumes: ['data:/data'] } }, { include: ['$KIT/a.yaml'] }),
    ],
    ['env_file', compose({ web: { ...WEB, env_file: './$KIT/web.env' } })],
    ['a bind', compose({ web: { ...WEB, volumes: ['$KIT:/srv'] } })],
    ['a bind that would be made', compose({ web: { ...WEB, volumes: ['./$KIT/data:/srv'] } })],
    ['a long bind', compose({ web: { ...WEB, volumes: [{ type: 'bind', source: '$KIT/a', target: '/a' }] } })],
    ['a secret', compose({ web: { ...WEB, secrets: ['a'] } }, { secrets: { a: { file: '$KIT/a' } } })],
    ['an image', compose({ web: { ...WEB, image: 'till:$KIT' } })],
    ['another variable', compose({ web: { ...WEB, volumes: ['$PAGES:/srv'] } })],
  ])('is named when it breaks %s', async (_, text) => {
    const source = writtenFolder({ 'compose.yaml': text, '.env': 'PAGES=$KIT/pages' });
    const complaint = await complaintAbout(source, importEnvironments(source, { workspace: await newWorkspace() }));
    expect(complaint).toMatch(/compose.yaml:1: .*because KIT is not set.*--var KIT=VALUE/);
  });
});

/** Each task is a few lines, which reach the rest through variables. */
const task = (name: string): Files => ({
  [`tasks/${name}/compose.yml`]: compose(
    { till: { extends: { file: '$KIT/till.yml', service: 'till' } } },
    { include: ['$KIT/all.yml'] },
  ),
  [`tasks/${name}/.env`]: `MOTTO=motto-of-${name}`,
  [`tasks/${name}/solution/steps.txt`]: 'steps',
  [`facts/${name}.txt`]: `facts-of-${name}\n`,
});
const SUITE: Files = {
  ...task('Task-A'),
  ...task('Task-B'),
  'kit/all.yml': compose(
    {
      seed: {
        image: '$IMAGE',
        network_mode: 'none',
        command: 'sh /seed.sh',
        volumes: ['./current/seed.sh:/seed.sh', 'made:/made'],
      },
    },
    { include: [{ path: '$KIT/seat/compose.yml', project_directory: '$TASKS/$TASK' }], volumes: { made: {} } },
  ),
  'kit/seat/compose.yml': compose({
    seat: { ...BOX, 'x-default': true, depends_on: ['till'], environment: { SHOP_URL: 'till:9090' } },
  }),
  'kit/till.yml': compose({
    till: {
      image: '$IMAGE',
      command: 'httpd -f -p 9090 -h /pages',
      environment: { SLUG: '$SLUG' },
      env_file: '$TASKS/$TASK/.env',
      volumes: ['../facts/$TASK.txt:/facts.txt:ro', '$KIT/pages:/pages:ro', 'made:/made:ro'],
      depends_on: { seed: { condition: 'service_completed_successfully' } },
    },
  }),
  'kit/current': { link: 'v2' },
  'kit/v2/seed.sh': 'echo seeded >/made/seed',
  'kit/pages/index.html': 'welcome\n',
  'kit/unused.txt': '',
};
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? [] : join(entry.parentPath, entry.name).slice(folder.length + 1)))
    .sort();

describe('a wider root', () => {
  it('gives copies that hold only what each uses, and that run once the root is gone', async () => {
    const root = writtenFolder(SUITE, 'suite');
    const { folder, environmentFolder } = await newWorkspace();
    const variables = [
      `KIT=${root}/kit`,
      `TASKS=${root}/tasks`,
      'TASK={folder}',
      'SLUG={folder-lower}',
      'IMAGE=rangefactory/base',
    ];
    const options = ['--root', root, ...variables.flatMap((one) => ['--var', one])];
    const { json } = await cli(folder, ['--json', 'env', 'import', join(root, 'tasks'), ...options]);
    expect(json).toMatchObject({ imported: ['task-a', 'task-b'], refusals: [] });
    rmSync(root, { recursive: true });

    const copy = join(environmentFolder, 'task-b');
    expect(filesIn(copy)).toEqual([
      ...[
        '.imported.json',
        'environment.yaml',
        'facts/Task-B.txt',
        'kit/all.yml',
        'kit/current',
        'kit/pages/index.html',
      ],
      ...['kit/seat/compose.yml', 'kit/till.yml', 'kit/v2/seed.sh'],
      ...['tasks/Task-B/.env', 'tasks/Task-B/compose.yml', 'tasks/Task-B/solution/steps.txt'],
    ]);
    expect(readFileSync(join(copy, 'environment.yaml'), 'utf8')).not.toContain(root);
    const script = 'cat /facts.txt /made/seed; wget -qO- 127.0.0.1:9090; echo $MOTTO $SLUG';
    expect(await cli(folder, ['env', 'exec', 'task-b', '--', 'sh', '-c', script])).toMatchObject({
      stdout: 'facts-of-Task-B\nseeded\nwelcome\nmotto-of-Task-B task-b\n',
      status: 0,
    });
  });

  it('keeps solutions out of a mount of the root, and builds from the copy', async () => {
    const root = writtenFolder({
      'web/till/docker-compose.yml': compose({ web: { build: '$KIT', expose: [80], volumes: ['../..:/srv'] } }),
      'web/till/docker-compose.override.yml': compose({ web: { environment: { MODE: 'overridden' } } }),
      'web/till/metadata/solution/steps.sh': '',
      'web/till/metadata/metadata.json': '{}',
      'web/till/.git/config': '',
      '.git/config': '',
      'kit/Dockerfile': '',
    });
    const workspace = await createWorkspace({ folder: writtenFolder({}, 'workspace'), empty: true });
    const variables = { KIT: join(root, 'kit') };
    const result = await workspace.importEnvironments({ folder: join(root, 'web/till'), root, variables });
    const copy = join(workspace.folder, 'environments/till');
    expect(result.imported[0].builds).toEqual([
      expect.stringContaining(`KIT=${copy}/kit docker compose -p till -f ${copy}/web/till/`),
    ]);
    const [web] = (await readEnvironment(copy, Workspace.open(workspace.folder).blobs)).environment.services;
    expect(web.environment).toEqual({ MODE: 'overridden' });
    expect(web.mounts[0].entries.flatMap(({ kind, path }) => (kind === 'file' ? path : []))).toEqual([
      'kit/Dockerfile',
      'web/till/docker-compose.override.yml',
      'web/till/docker-compose.yml',
    ]);
  });

  describe.each(['../../beyond', '../door', '$OUT', '$KIT/../../beyond', '/@root/../beyond'])(
    'is not left by %s',
    (out) => {
      it.each([
        ['include', compose({ web: WEB }, { include: [`${out}/a.yml`] })],
        ['project_directory', compose({ web: WEB }, { include: [{ path: '../kit/a.yml', project_directory: out }] })],
        ['extends', compose({ web: { ...WEB, extends: { file: `${out}/a.yml`, service: 'a' } } })],
        ['env_file', compose({ web: { ...WEB, env_file: `${out}/a.env` } })],
        ['volumes', compose({ web: { ...WEB, volumes: [`${out}:/srv`] } })],
        ['file', compose({ web: { ...WEB, configs: ['a'] } }, { configs: { a: { file: `${out}/a.env` } } })],
      ])('under %s', async (key, text) => {
        const top = writtenFolder({
          'beyond/a.yml': compose({ a: { image: 'canary' } }),
          'beyond/a.env': 'A=canary',
          'root/door': { link: '../beyond' },
          'root/kit/a.yml': compose({ b: WEB }),
          'root/shop/compose.yaml': text,
        });
        const options = {
          root: join(top, 'root'),
          variables: { OUT: join(top, 'beyond'), KIT: join(top, 'root/kit') },
        };
        const [{ survey, leftOut }] = await importEnvironments(join(top, 'root/shop'), { ...options, dryRun: true });
        expect(leftOut).toEqual({
          kind: 'refused',
          reason: expect.stringMatching(`${key}.*(leaves|outside) the folder`),
        });
        expect(JSON.stringify([survey.project.services, survey.entries])).not.toMatch(/canary|a\.env/);
      });
    },
  );

  it('is advised where it is lacking, must hold the folder, and never takes the workspace along', async () => {
    const root = writtenFolder({
      'till/compose.yaml': compose({ web: { ...WEB, volumes: ['..:/srv'] } }),
      'other/a': '',
    });
    const workspace = await Workspace.create(join(root, 'workspace'));
    const attempt = (given?: string) => importEnvironments(join(root, 'till'), { workspace, root: given });
    await expect(attempt()).rejects.toThrow('with --root');
    await expect(attempt(join(root, 'other'))).rejects.toThrow('is not inside the root');
    await expect(attempt(dirname(root))).rejects.toThrow('uses a folder that holds the workspace');
  });

  it("never takes a value from the process's environment", async () => {
    const source = writtenFolder({
      'compose.yaml': compose({ web: { ...WEB, environment: ['TOKEN', 'COPY=$TOKEN'] } }),
    });
    const run = (...more) =>
      cli(source, ['--json', 'env', 'import', source, '--dry-run', ...more], { env: { TOKEN: 'canary' } });
    expect((await run('--root', dirname(source))).json.services[0].environment).toEqual({ COPY: '' });
    expect(await run('--var', 'TOKEN')).toMatchObject({ status: 2, stderr: expect.stringContaining('NAME=VALUE') });
  });
});
