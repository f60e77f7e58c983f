import { execFileSync } from 'node:child_process';
import { chmodSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { complaintAbout, type Files, writtenFolder } from '../../../test/support/written-folder.js';
import { LINUX_CAPABILITIES, Service } from '../../domain/service.js';
import { sha256 } from '../../hashing/content-id.js';
import { MAX_MOUNTED_BYTES } from '../../input/tree-copier.js';
import { readComposeProject } from './project.js';

/** A project whose service `web` has these lines, from line 4 on. `rest` follows at the top level. */
const web = (lines: string, rest = ''): string =>
  `services:\n  web:\n    image: shop\n${lines.replace(/^/gm, '    ')}\n${rest}`;
const folderOf = (compose: string, files: Files = {}): string => writtenFolder({ 'compose.yaml': compose, ...files });
const read = (compose: string, files?: Files) => readComposeProject(folderOf(compose, files));
const readWeb = async (compose: string, files?: Files) =>
  (await read(compose, files)).services.find(({ name }) => name === 'web');
const keysOf = (findings: { key: string }[]): string[] => findings.map(({ key }) => key);
const numbered = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join('\n');

describe('variables', () => {
  it.each([
    ['$SET ${SET}', '1 1'],
    ['$$SET $$$SET', '$SET $1'],
    ['a$ $1', 'a$ $1'],
    ['${EMPTY:-d}|${EMPTY-d}|${UNSET-d}', 'd||d'],
    ['${EMPTY:+d}|${EMPTY+d}|${UNSET+d}|${SET:+d}', '|d||d'],
    ['${EMPTY?m}${SET:?m}', '1'],
    ['${UNSET:-${OTHER:-{$SET}}}x', '{1}x'],
    ['${SET:-${UNSET?never read}}', '1'],
    ['$constructor', ''],
    ['${COMPOSE_PROJECT_NAME}', 'shop'],
  ])('interpolates %s', async (written, V) => {
    expect((await readWeb(web(`environment: {V: "${written}"}`), { '.env': 'SET=1\nEMPTY=' }))?.environment).toEqual({
      V,
    });
  });

  it.each([
    ['8000', '8000'],
    ['True', 'true'],
    ['yes', 'yes'],
    ['0755', '493'],
    ['"0755"', '0755'],
    ['1.10', '1.1'],
    ['1_000', '1000'],
    ['1234567.5', '1.2345675e+06'],
    ['12345678901234567890', '12345678901234567890'],
  ])('gives the value %s the text that Compose gives it', async (written, V) => {
    const { services, notes } = await read(web(`environment: {V: ${written}}`));
    expect(services[0]?.environment).toEqual({ V });
    expect(keysOf(notes)).toEqual([V, `"${V}"`].includes(written) ? [] : ['services.web.environment.V']);
  });

  it.each([
    ['V=a b # comment', 'a b'],
    ['V=a#b', 'a#b'],
    ['export V = a', 'a'],
    ['V: a', 'a'],
    ['V="a\\n\\"$SET\\$SET\\0101" # comment', 'a\n"1$SETA'],
    ["V='$SET\\n\\'\nb'", "$SET\\n'\nb"],
    ['\uFEFF# comment\r\n\r\nV=a\r\nV=${V}b\r\n', 'ab'],
  ])('reads %j in an env_file', async (vars, V) => {
    expect((await readWeb(web('env_file: vars'), { vars, '.env': 'SET=1' }))?.environment).toEqual({ V });
  });

  it('ranks environment over later env_files over earlier ones', async () => {
    const compose = web(
      'env_file: [a, {path: b, format: raw}, {path: absent, required: false}]\nenvironment: [C=own, D]',
    );
    const service = await readWeb(compose, { a: 'A=a\nB=a\nC=a\nD=a', b: 'B="$b" #' });
    expect(service?.environment).toEqual({ A: 'a', B: '"$b" #', C: 'own' });
  });

  it('passes over a folder called .env', async () => {
    expect((await readWeb(web(''), { '.env/bin/python': '' }))?.image).toBe('shop');
  });
});

describe('a service', () => {
  it.each<[string, object]>([
    ['command: a "b c" \'d\\e\' f\\ g ""', { command: ['a', 'b c', 'd\\e', 'f g', ''] }],
    ['command: a $$(b c) `d e` "f\\ng"', { command: ['a', '$(b c)', '`d e`', 'f\ng'] }],
    ['command: a 2>log', { command: ['a'] }],
    ['entrypoint: ""\nuser: 1000\nworking_dir: /app', { entrypoint: [], user: '1000', workingDir: '/app' }],
    ['healthcheck: {test: a || b}', { healthcheck: ['/bin/sh', '-c', 'a || b'] }],
    ['healthcheck: {test: [CMD, a, b]}', { healthcheck: ['a', 'b'] }],
    ['deploy: {resources: {limits: {memory: 1.5G, pids: 99}}}', { limits: { memoryMb: 1536, processes: 99 } }],
    ['mem_limit: 6m\npids_limit: -1', { limits: { memoryMb: 16, processes: 256 } }],
  ])('honours %j', async (lines, expected) => {
    expect(await readWeb(web(lines))).toMatchObject(expected);
  });

  it.each(['{test: [NONE]}', '{test: a, disable: true}'])('has no health check with %s', async (check) => {
    expect(await readWeb(web(`healthcheck: ${check}`))).not.toHaveProperty('healthcheck');
  });

  it('keeps the container side of every form of port, once', async () => {
    const service = await readWeb(
      web('ports: [80, 22:22, "[::1]:8080:80", "127.0.0.1::81", "1-2:53-54/udp", {target: 9, protocol: udp}]'),
    );
    expect(service?.ports.map(({ port, transport }) => `${port}/${transport}`)).toEqual([
      '80/tcp',
      '22/tcp',
      '81/tcp',
      '53/udp',
      '54/udp',
      '9/udp',
    ]);
  });

  it('gathers aliases and dependencies from every key that implies one', async () => {
    const { services } = await read(`services:
  web:
    image: a
    links: ["db:store"]
    depends_on: {job: {condition: service_completed_successfully}, extra: {required: false}}
  db: {image: a, hostname: pg, domainname: lan, container_name: the_db, networks: {default: {aliases: [sql, db]}}}
  job: {image: a, depends_on: {db: {condition: service_healthy}}}
  extra: {image: a, profiles: [debug]}`);
    expect(services).toMatchObject([
      { name: 'db', aliases: ['pg', 'pg.lan', 'sql', 'store', 'the_db'] },
      { name: 'job', dependsOn: [{ service: 'db', condition: 'healthy' }] },
      {
        name: 'web',
        dependsOn: [
          { service: 'db', condition: 'started' },
          { service: 'job', condition: 'completed' },
        ],
      },
    ]);
  });

  it("gets Compose's default image name when it is only built", async () => {
    const project = await read('name: My.Shop\nservices: {web: {build: .}, db: {image: db}}');
    expect(project).toMatchObject({
      name: 'myshop',
      built: ['web'],
      services: [{ image: 'db' }, { image: 'myshop-web' }],
    });
  });

  it('runs only with its profile on and a replica', async () => {
    const compose = web(
      '',
      '  a: {image: a, profiles: [x]}\n  b: {image: a, profiles: [y], privileged: true}\n  c: {image: a, scale: 0}',
    );
    const { services, notes, refusals } = await read(compose, { '.env': 'COMPOSE_PROFILES=x,z' });
    expect(services.map(({ name }) => name)).toEqual(['a', 'web']);
    expect(keysOf(notes)).toEqual(['services.b', 'services.c']);
    expect(refusals).toEqual([]);
  });
});

describe("a host's settings", () => {
  it.each([
    ['init: true\nread_only: "true"', { init: true, readOnly: true }],
    ['restart: unless-stopped', { restart: { after: 'exit' } }],
    ['restart: on-failure:3', { restart: { after: 'failure', times: 3 } }],
    ['shm_size: 1.5kb\ngroup_add: [mail, 7]', { shmBytes: 1536, addedGroups: ['mail', '7'] }],
    [
      'security_opt: [no-new-privileges]\ncap_drop: [cap_kill, NET_RAW]',
      { noNewPrivileges: true, droppedCapabilities: ['KILL', 'NET_RAW'] },
    ],
    ['cap_drop: [ALL]\ncap_add: [CHOWN]', { droppedCapabilities: [...LINUX_CAPABILITIES.slice(1), 'NET_RAW'] }],
    [
      'ulimits: {nproc: 9, memlock: {soft: 1, hard: -1}}',
      {
        ulimits: [
          { name: 'nproc', soft: 9, hard: 9 },
          { name: 'memlock', soft: 1, hard: -1 },
        ],
      },
    ],
    [
      'extra_hosts: ["a:127.0.0.2", "b=[::1]"]',
      {
        extraHosts: [
          { name: 'a', address: '127.0.0.2' },
          { name: 'b', address: '::1' },
        ],
      },
    ],
    ['extra_hosts: {a: "::1"}', { extraHosts: [{ name: 'a', address: '::1' }] }],
    [
      'tmpfs: "/a:size=1k,mode=700,uid=5,exec"',
      { mounts: [{ tmpfs: { bytes: 1024, mode: 0o700, uid: 5, exec: true } }] },
    ],
    [
      'volumes: [{type: tmpfs, target: /a, tmpfs: {size: 9, mode: 01770}}]',
      { mounts: [{ tmpfs: { bytes: 9, mode: 0o1770 } }] },
    ],
  ])('are read from %j', async (lines, settings) => {
    const { services, notes } = await read(web(lines));
    expect(Service.parse(services[0])).toMatchObject(settings);
    expect(notes).toEqual([]);
  });

  it('leave a service as it was, and so its id, when they ask for nothing', async () => {
    const lines = 'init: false\nrestart: "no"\nread_only: false\ncap_drop: [MKNOD]\nulimits: {core: 0}\nshm_size: 0';
    expect(await readWeb(web(lines))).toStrictEqual(await readWeb(web('')));
  });

  it.each([
    ['restart: sometimes', 'must be no, always'],
    ['ulimits: {nofiles: 1}', 'unknown key'],
    ['ulimits: {nofile: {soft: 2, hard: 1}}', 'must not be above'],
    ['shm_size: large', 'an amount of memory'],
    ['extra_hosts: [a]', 'a name and an address'],
    ['tmpfs: "/a:mode=9"', 'not a mode in octal'],
  ])('name the fault in %j', async (lines, complaint) => {
    await expect(read(web(lines))).rejects.toThrow(complaint);
  });
});

describe('mounts', () => {
  it('keeps the modes that an author chose, and not those of any checkout', async () => {
    const modes = { 'app/key': 0o600, 'app/open': 0o666, 'app/stored': 0o444, app: 0o1777 };
    const folder = folderOf(web('volumes: ["./app:/srv"]'), { 'app/key': '', 'app/open': '', 'app/stored': '' });
    for (const [path, mode] of Object.entries(modes)) chmodSync(join(folder, path), mode);
    const [{ entries }] = (await readComposeProject(folder)).services[0].mounts;
    expect(entries.map(({ mode }) => mode)).toEqual([0o1777, 0o600, 0o666, undefined]);
  });

  it('copies a tree in order, with its modes and inner links', async () => {
    const folder = folderOf(web('volumes: ["./x/../app/:/srv/:ro"]'), {
      'app/z': 'z',
      'app/b/run': 'run',
      'app/a': { link: 'z' },
      'x/y': '',
    });
    chmodSync(join(folder, 'app/b/run'), 0o755);
    const entries = [
      { kind: 'folder', path: '' },
      { kind: 'link', path: 'a', target: 'z' },
      { kind: 'folder', path: 'b' },
      { kind: 'file', path: 'b/run', blob: sha256('run'), executable: true },
      { kind: 'file', path: 'z', blob: sha256('z'), executable: false },
    ];
    expect((await readComposeProject(folder)).services[0]?.mounts).toEqual([
      { source: 'app', target: '/srv', readOnly: true, entries },
    ]);
  });

  it('turns volumes, tmpfs, secrets and configs into mounts, parents first', async () => {
    const compose = web(
      'volumes: [/data/own, {type: volume, source: data, target: /data}]\ntmpfs: /tmp\nsecrets: [a, {source: b, target: key}]\nconfigs: [c]',
      '  db: {image: a, volumes_from: ["web:ro"]}\nvolumes: {data: }\nsecrets: {a: {file: a.txt}, b: {environment: B}}\nconfigs: {c: {content: "c$B"}}',
    );
    const [db, own] = (await read(compose, { 'a.txt': 'a', '.env': 'B=b' })).services;
    const file = (text: string) => [{ kind: 'file', path: '', blob: sha256(text), executable: false }];
    expect(own?.mounts).toEqual([
      { source: 'config:c', target: '/c', readOnly: true, entries: file('cb') },
      { source: 'volume:data', target: '/data', readOnly: false, entries: [] },
      { source: 'volume:web:/data/own', target: '/data/own', readOnly: false, entries: [] },
      { source: 'a.txt', target: '/run/secrets/a', readOnly: true, entries: file('a') },
      { source: 'secret:b', target: '/run/secrets/key', readOnly: true, entries: file('b') },
      { source: 'tmpfs:web:/tmp', target: '/tmp', readOnly: false, entries: [] },
    ]);
    expect(db?.mounts.map(({ source, readOnly }) => [source, readOnly])).toEqual([
      ['volume:data', true],
      ['volume:web:/data/own', true],
    ]);
  });

  it('reports a missing source apart from the refusals', async () => {
    expect(await read(web('volumes: ["./app:/app"]'))).toMatchObject({
      refusals: [],
      missingFiles: [{ key: 'services.web.volumes' }],
    });
  });

  it('refuses a special file, and more bytes or entries than the limits', async () => {
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`c/${i}`, '']));
    const folder = folderOf(web(`volumes:\n- ./a:/a\n- ./b:/b\n${numbered(101, (i) => `- ./c:/c${i}`)}`), {
      'a/x': '',
      'b/big': '',
      ...many,
    });
    execFileSync('mkfifo', [join(folder, 'a/pipe')]);
    truncateSync(join(folder, 'b/big'), MAX_MOUNTED_BYTES + 1);
    expect((await readComposeProject(folder)).refusals.map(({ reason }) => reason)).toEqual([
      'a/pipe is a named pipe; only files, folders and links can be copied',
      'b/big takes the mounts past the limit of 256 MiB',
      'c takes the mounts past the limit of 20000 files and folders',
    ]);
  });
});

describe('several files', () => {
  it.each<[string, string, object]>([
    ['environment: [A=1, B=1]', 'environment: {B: 2, C: 2}', { environment: { A: '1', B: '2', C: '2' } }],
    ['command: [a, b]', 'command: [c]', { command: ['c'] }],
    ['healthcheck: {test: [CMD, a]}', 'healthcheck: {test: [CMD, b]}', { healthcheck: ['b'] }],
    ['ports: [1]', 'ports: [2, 1]', { ports: [{ port: 1 }, { port: 2 }] }],
    ['ports: [1]', 'ports: !override [2]', { ports: [{ port: 2 }] }],
    ['ports: [1]\nprivileged: true', 'ports: !reset []\nprivileged: !reset null', { ports: [] }],
    ['volumes: ["/etc:/a"]', 'volumes: [/a]', { mounts: [{ source: 'volume:web:/a' }] }],
    ['tmpfs: /a', 'tmpfs: /b', { mounts: [{ target: '/a' }, { target: '/b' }] }],
  ])('merges %j with the override %j', async (base, override, expected) => {
    const project = await read(web(base), { 'compose.override.yaml': web(override) });
    expect(project).toMatchObject({ services: [expected], refusals: [] });
  });

  it('merges the files that COMPOSE_FILE lists, and the documents in each', async () => {
    const files = {
      '.env': 'COMPOSE_FILE=a.yml:b.yml',
      'a.yml': `${web('ports: [1]')}---\n${web('ports: [2]')}`,
      'b.yml': web('ports: [3]'),
    };
    expect((await readWeb(web('ports: [9]'), files))?.ports.map(({ port }) => port)).toEqual([1, 2, 3]);
  });

  it("extends through a chain, with each file's paths from its own folder", async () => {
    const service = await readWeb(
      web('extends: {file: lib/base.yaml, service: b}\nenvironment: {A: own, GONE: !reset null}'),
      {
        'lib/base.yaml':
          'services: {a: {volumes: ["./app:/app"], environment: {A: a, B: a, GONE: a}}, b: {extends: a, env_file: vars}}',
        'lib/app/x': '',
        'lib/vars': 'C=lib',
      },
    );
    expect(service?.environment).toEqual({ A: 'own', B: 'a', C: 'lib' });
    expect(service?.mounts[0]?.source).toBe('lib/app');
  });

  it('includes a project with its own folder and .env, which the outer one outranks', async () => {
    const { name, services } = await read(web('depends_on: [db]', 'include: [db/compose.yaml]'), {
      '.env': 'A=outer',
      'db/.env': 'A=inner\nB=inner',
      'db/compose.yaml': 'name: other\nservices: {db: {image: a, environment: [A, B], volumes: ["./data:/d"]}}',
      'db/data/x': '',
    });
    expect(name).toBe('shop');
    expect(services[0]).toMatchObject({ environment: { A: 'outer', B: 'inner' }, mounts: [{ source: 'db/data' }] });
  });

  it('includes by the long form', async () => {
    const service = await readWeb('include: [{path: [a.yaml, b.yaml], env_file: vars, project_directory: sub}]', {
      'a.yaml': web('volumes: ["./x:/x"]'),
      'b.yaml': web('user: $U'),
      vars: 'U=app',
      'sub/x': '',
    });
    expect(service).toMatchObject({ user: 'app', mounts: [{ source: 'sub/x' }] });
  });
});

describe('what would weaken the seal', () => {
  const files: Files = {
    '../outside/canary': 'A=canary',
    out: { link: '../outside' },
    'nested/deep/out': { link: '../../../outside/canary' },
    'dangling/out': { link: '../../nowhere' },
    'rooted/out': { link: '/nowhere' },
    'indirect/out': { link: '../out/canary' },
  };

  it.each([
    'privileged: true',
    'privileged: "${UNSET:-yes}"',
    'network_mode: host',
    'network_mode: "container:a"',
    'pid: host',
    'ipc: host',
    'uts: host',
    'cgroup: host',
    'userns_mode: host',
    'cgroup_parent: a',
    'use_api_socket: true',
    'devices: [/dev/fuse]',
    'device_cgroup_rules: ["a *:* rwm"]',
    'gpus: all',
    'cap_add: [CHOWN, cap_net_raw]',
    'cap_add: [ALL]',
    'security_opt: ["seccomp=unconfined"]',
    'sysctls: {net.ipv4.ip_forward: 1}',
    'runtime: other',
    'external_links: [a]',
    'extra_hosts: ["a:host-gateway"]',
    'volumes_from: ["container:a"]',
    'provider: {type: a}',
    'post_start: [{command: a}]',
    'ports: ["1/sctp"]',
    'ports: ["1-2000"]',
    'tmpfs: /proc/sys',
    'volumes: ["/var/run/docker.sock:/s"]',
    'volumes: ["~/a:/a"]',
    'volumes: ["C:\\\\a:/a"]',
    'volumes: ["../outside:/a"]',
    'volumes: ["./absent/../../outside:/a"]',
    'volumes: [{type: bind, source: out/canary, target: /a}]',
    'volumes: [{type: npipe, source: a, target: /a}]',
    'volumes: ["./nested:/a"]',
    'volumes: ["./dangling:/a"]',
    'volumes: ["./rooted:/a"]',
    'volumes: ["./indirect:/a"]',
    'env_file: out/canary',
  ])('refuses %s by its key, and reads nothing outside', async (line) => {
    const project = await read(web(line), files);
    expect(keysOf(project.refusals)).toEqual([`services.web.${line.split(':')[0]}`]);
    expect(project.refusals[0]?.position.line).toBe(4);
    expect(project.services[0]?.mounts.flatMap(({ entries }) => entries)).toEqual([]);
    expect(project.services[0]?.environment).toEqual({});
  });

  it.each([
    ['', 'networks: {a: {external: true}}', 'networks.a.external'],
    ['', 'networks: {a: {driver: macvlan}}', 'networks.a.driver'],
    ['', 'volumes: {a: {driver_opts: {o: bind, device: /a}}}', 'volumes.a.driver_opts'],
    ['secrets: [a]', 'secrets: {a: {external: true}}', 'secrets.a.external'],
    ['secrets: [a]', 'secrets: {a: {file: out/canary}}', 'secrets.a.file'],
    ['secrets: [a]', 'secrets: {a: {environment: HOME}}', 'secrets.a.environment'],
    ['', 'include: [../outside/canary]', 'include'],
    ['', 'include: ["oci://example.invalid/a"]', 'include'],
    ['extends: {file: out/canary, service: a}', '', 'services.web.extends.file'],
    [
      'deploy: {resources: {reservations: {devices: [{capabilities: [gpu]}]}}}',
      '',
      'services.web.deploy.resources.reservations.devices',
    ],
    [`volumes:\n${numbered(129, (i) => `- /m${i}`)}`, '', 'services.web.volumes'],
    ['', numbered(16, (i) => `  s${i}: {image: a}`), 'services'],
  ])('refuses case %# by its key', async (lines, rest, key) => {
    expect(keysOf((await read(web(lines, rest), files)).refusals)).toEqual([key]);
  });

  it('sees a key that arrives by a merge or by extends', async () => {
    const { refusals } = await read(`x-a: &a {privileged: true}\n${web('<<: *a', '  db: {extends: web}')}`);
    expect(keysOf(refusals)).toEqual(['services.db.privileged', 'services.web.privileged']);
  });

  it('accepts values that ask for nothing more than a host has', async () => {
    const lines =
      'privileged: false\ncap_add: [cap_chown, KILL]\nsecurity_opt: ["no-new-privileges:true"]\ndevices: []\nnetwork_mode: bridge';
    expect((await read(web(lines))).refusals).toEqual([]);
  });

  it.each(['.env', 'compose.override.yaml'])('does not follow %s out of the folder', async (name) => {
    const folder = folderOf(web(''), { ...files, [name]: { link: '../outside/canary' } });
    expect(await complaintAbout(folder, readComposeProject(folder))).toBe(
      `${name}: leaves the folder through the symbolic link ${name}`,
    );
  });
});

it('lists each key that has no effect', async () => {
  const lines =
    'tty: true\nports: ["1:2"]\nhealthcheck: {interval: 1s}\nuser: $UNSET\ncommand: a && b\nnetworks: {a: {ipv4_address: 10.0.0.2}}\nx-a: b';
  const { notes } = await read(web(lines, 'version: "3"\nnetworks: {a: {internal: true}}'));
  const own = ['command', 'healthcheck.interval', 'networks.a.ipv4_address', 'ports', 'tty', 'user', 'x-a'];
  expect(keysOf(notes).sort()).toEqual([
    'networks.a',
    'networks.a.internal',
    ...own.map((key) => `services.web.${key}`),
    'version',
  ]);
});

it.each([
  ['{image: a}', ['services.web.depends_on.db']],
  ['{image: a, healthcheck: {test: b}}', []],
])('notes a wait for health only when there is no check to wait for: %s', async (db, keys) => {
  const { notes } = await read(
    `services:\n  web: {image: a, depends_on: {db: {condition: service_healthy}}}\n  db: ${db}`,
  );
  expect(keysOf(notes)).toEqual(keys);
});

it.each([
  ['{interval: 1s}', 'healthy'],
  ['{test: []}', 'healthy'],
  ['{disable: true}', 'started'],
  ['{test: [NONE]}', 'started'],
])("waits for an image's own health check unless it is turned off: %s", async (check, condition) => {
  const { services } = await read(
    `services:\n  web: {image: a, depends_on: {db: {condition: service_healthy}}}\n  db: {image: a, healthcheck: ${check}}`,
  );
  expect(services[1].dependsOn).toEqual([{ service: 'db', condition }]);
});

it('notes a no-break space in a command', async () => {
  expect((await read(web('command: serve\u00A0--all'))).notes).toMatchObject([
    { reason: expect.stringContaining('no-break') },
  ]);
});

it("notes that volumes_from shares none of an image's own volumes", async () => {
  const { notes } = await read('services:\n  web: {image: a, volumes_from: [db]}\n  db: {image: a}');
  expect(notes).toMatchObject([{ reason: expect.stringContaining('VOLUME') }]);
});

describe('a project that is not valid Compose', () => {
  it.each<[string, Files, string]>([
    [web('enviroment: [A=1]'), {}, 'compose.yaml:4: services.web.enviroment: unknown key; did you mean "environment"?'],
    ['web: {image: a}', {}, 'compose.yaml:1: web: looks like a service; indent it under "services:"'],
    ['services: {}', {}, 'services: has no service that runs'],
    ['services: {web: {user: a}}', {}, 'services.web: needs "image" or "build"'],
    ['services: {web: {image: "a:$UNSET"}}', {}, 'services.web.image: must be an image name'],
    [web('hostname: "a; b"'), {}, ':4: services.web.hostname: "a; b" must be a host name'],
    [web('ports: 80'), {}, ':4: services.web.ports: must be a list, but is 80'],
    [web('ports: [70000]'), {}, '"70000" is not a port'],
    [web('command: a "b'), {}, ':4: services.web.command: has a quote or bracket that is never closed'],
    [web('environment: [A = 1]'), {}, 'with no space before "="'],
    [web('user: ${A:?ask the author}'), {}, ':4: services.web.user: the variable A needs a value (ask the author)'],
    [web('user: ${A'), {}, '"${A" is not a valid variable reference'],
    [web('mem_limit: lots'), {}, 'must be an amount of memory'],
    [
      web('mem_limit: 1g\ndeploy: {resources: {limits: {memory: 2g}}}'),
      {},
      'disagrees with services.web.deploy.resources.limits.memory',
    ],
    [
      web('volumes: ["app:/app"]'),
      {},
      '"app" is not defined under the top-level key "volumes"; a path must start with "./"',
    ],
    [web('volumes: ["./a:b"]'), {}, 'the target "b" must be an absolute path'],
    [web('networks: [back]'), {}, 'services.web.networks.back: is not defined'],
    [
      web('depends_on: [bd]', '  db: {image: a}'),
      {},
      ':4: services.web.depends_on.bd: "bd" is not a service; did you mean "db"?',
    ],
    [web('depends_on: [db]', '  db: {image: a, profiles: [x]}'), {}, '"db" does not run'],
    [web('depends_on: [db]', '  db: {image: a, links: [web]}'), {}, 'in a cycle: db -> web -> db'],
    [web('extends: web'), {}, ':4: services.web.extends: the services extend each other in a cycle'],
    [
      web('', 'include: [a.yaml]'),
      { 'a.yaml': 'include: [compose.yaml]' },
      'a.yaml:1: include: the files include each other in a cycle',
    ],
    [web('env_file: vars'), {}, ':4: services.web.env_file: vars does not exist'],
    [web('env_file: vars'), { vars: 'A=1\nB="open' }, 'vars:2: the value of B has no closing "'],
    [web(''), { '.env': 'A=1\n\na b=1' }, '.env:3: expected NAME=value'],
    [web(''), { '.env': `A=xx\n${numbered(40, () => 'A=$A$A')}` }, 'variables expand past the limit of 8 MiB'],
    [web(`user: ${'${A:-'.repeat(40)}${'}'.repeat(40)}`), {}, 'nested deeper than 32 levels'],
    [web('', `include: [${Array(200).fill('a.yaml')}]`), { 'a.yaml': 'services: {}' }, 'limit of 128 files read'],
    [
      web(
        `command: [${Array(2000).fill('a')}]`,
        numbered(60, (i) => `  s${i}: {extends: web}`),
      ),
      {},
      'limit of 100000 values',
    ],
    [
      web(
        'extends: s0',
        numbered(20, (i) => `  s${i}: {extends: s${i + 1}}`),
      ),
      {},
      'limit of 16 levels',
    ],
    [
      web(
        '',
        numbered(256, (i) => `  s${i}: {image: a}`),
      ),
      {},
      'limit of 256 services',
    ],
  ])('is explained, case %#', async (compose, files, message) => {
    const folder = folderOf(compose, files);
    expect(await complaintAbout(folder, readComposeProject(folder))).toContain(message);
  });
});
