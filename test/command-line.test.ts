import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { BIN, cli, writeFiles } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { DESK_PORT, desk, FLAG_PATH, rowTemplate, writeEnvironments } from './support/tiny-library.js';

const folder = scratchFolder();
const COMPOSE = ['compose', '--template', 'row', '--scale', 'none'];
const STORED = ['atomizations', 'atoms', 'blobs', 'candidates', 'certificates', 'trajectories'];
let printed: Record<'init' | 'atomize' | 'compose' | 'validate', { json; stderr: string }>;
let range: string;

async function succeeding(workspace: string, ...args: string[]) {
  const result = await cli(workspace, ['--json', ...args]);
  expect(result.status, result.stderr).toBe(0);
  return result;
}

function filesUnder(workspace: string, names: readonly string[]): string[] {
  return names
    .flatMap((name) =>
      readdirSync(join(workspace, name), { recursive: true }).map((path) => join(workspace, name, path)),
    )
    .filter((path) => statSync(path).isFile());
}

const contentsOf = (workspace: string) =>
  Object.fromEntries(filesUnder(workspace, STORED).map((path) => [path, readFileSync(path, 'utf8')]));

function copyOfWorkspace(): string {
  const copy = scratchFolder();
  cpSync(folder, copy, { recursive: true });
  return copy;
}

beforeAll(async () => {
  const init = await succeeding(folder, 'init', '--empty');
  rmSync(join(folder, 'templates'), { recursive: true });
  writeFiles(folder, { 'templates/row.yaml': rowTemplate(['front', 'back']) });
  writeEnvironments(folder, {
    viewer: desk({ verbs: ['read'] }),
    runner: desk(),
    demanding: desk({ verbs: ['read'], declared: { access: { requires: ['execute_command'] } } }),
  });
  const atomize = await succeeding(folder, 'atomize');
  const compose = await succeeding(folder, ...COMPOSE);
  printed = { init, atomize, compose, validate: await succeeding(folder, 'validate') };
  range = compose.json.candidates[0].id;
});

describe('with --json', () => {
  test('doctor lists its checks', async () => {
    const { json } = await succeeding(folder, 'doctor');
    expect(json.ok).toBe(true);
    expect(json.checks.length).toBeGreaterThan(0);
    for (const check of json.checks)
      expect(check).toMatchObject({ name: expect.any(String), ok: expect.any(Boolean), fix: expect.any(String) });
  });

  test('init counts environments, and brings the practice ones unless told otherwise', async () => {
    expect(printed.init.json).toMatchObject({ environments: 0 });
    const workspace = join(scratchFolder(), 'new');
    expect((await succeeding(workspace, 'init')).json.environments).toBeGreaterThanOrEqual(8);
  });

  test('atomize counts environments and atoms, and shows progress in plain lines on standard error', () => {
    expect(printed.atomize.json).toMatchObject({ environments: 3, atoms: 3 });
    expect(printed.atomize.stderr).toMatch(/\[3\/3\]/);
    expect(printed.atomize.stderr).not.toContain('\x1b');
  });

  test('template list counts slots', async () => {
    expect((await succeeding(folder, 'template', 'list')).json).toMatchObject({
      templates: [{ name: 'row', slots: 2 }],
    });
  });

  test('compose lists its candidates', () => {
    const candidate = { id: expect.any(String), template: 'row', scale: 'none', hosts: 3 };
    const atoms = [expect.stringMatching(/^runner-/), expect.stringMatching(/^(viewer|demanding)-/)];
    expect(printed.compose.json).toMatchObject({
      proposals: expect.any(Number),
      compatible: '2',
      compatibleIsLowerBound: false,
      candidates: Array(2).fill({ ...candidate, atoms }),
    });
  });

  test('validate lists the ranges under the ids of their candidates', () => {
    const { accepted, rejected } = printed.validate.json;
    expect(accepted.toSorted()).toEqual(printed.compose.json.candidates.map(({ id }) => id).sort());
    expect(rejected).toEqual([]);
  });
});

describe('a chain that needs command execution after a read-only foothold', () => {
  const pair = [...COMPOSE, '--env', 'viewer,demanding'];

  test('is pruned before deployment', async () => {
    const copy = copyOfWorkspace();
    const before = contentsOf(copy);
    const { json } = await succeeding(copy, ...pair);
    expect(json).toMatchObject({ compatible: '0', candidates: [] });
    expect(json.pruned.capability).toBeGreaterThan(0);
    expect(contentsOf(copy)).toEqual(before);

    const explain = ['explain', 'demanding', '--template', 'row', '--slot', 'back', '--after', 'front=viewer'];
    expect((await cli(copy, explain)).stdout).toContain('execute_command');
  });

  test('is rejected by validation, with exit status 0, when a weaker strategy lets it through', async () => {
    const copy = copyOfWorkspace();
    const [{ id }] = (await succeeding(copy, ...pair, '--strategy', 'metadata', '--limit', '1')).json.candidates;
    expect((await succeeding(copy, 'validate', id)).json).toMatchObject({
      accepted: [],
      rejected: [{ id, class: 'composition', reason: expect.stringContaining('cannot run commands') }],
    });
  });
});

describe('the workspace', () => {
  test('is unchanged when every command runs again', async () => {
    const copy = copyOfWorkspace();
    const before = contentsOf(copy);
    await succeeding(copy, 'init', '--empty');
    expect((await succeeding(copy, 'atomize')).json.atoms).toBe(3);
    expect((await succeeding(copy, ...COMPOSE)).json).toEqual(printed.compose.json);
    expect((await succeeding(copy, 'validate')).json).toEqual(printed.validate.json);
    expect(contentsOf(copy)).toEqual(before);
  });

  test('gets only the missing certificate when validation runs again', async () => {
    const copy = copyOfWorkspace();
    const [lost, kept] = filesUnder(copy, ['certificates']);
    const before = { kept: readFileSync(kept, 'utf8'), logs: filesUnder(copy, ['trajectories']).length };
    rmSync(lost);
    expect((await succeeding(copy, 'validate')).json).toEqual(printed.validate.json);
    expect(filesUnder(copy, ['certificates'])).toEqual([lost, kept]);
    expect(readFileSync(kept, 'utf8')).toBe(before.kept);
    expect(filesUnder(copy, ['trajectories'])).toHaveLength(before.logs + 1);
  });

  test('keeps guides, witnesses and trajectories from other users', () => {
    for (const name of ['atoms', 'blobs', 'trajectories']) {
      const modes = filesUnder(folder, [name]).map((path) => statSync(path).mode & 0o777);
      expect(new Set(modes), name).toEqual(new Set([0o600]));
    }
    expect(statSync(join(folder, 'environments')).mode & 0o777).toBe(0o700);
  });

  test('holds a flag in trajectories alone', () => {
    const holders = filesUnder(folder, ['.']).filter((path) => /flag\{[0-9a-f]{32}\}/.test(readFileSync(path, 'utf8')));
    expect(new Set(holders.map((path) => path.slice(folder.length).split('/')[1]))).toEqual(new Set(['trajectories']));
  });
});

describe('visits', () => {
  test('exec passes on input, both outputs and the exit status', async () => {
    const script = 'hostname; tr a-z A-Z; echo grumble >&2; exit 7';
    expect(await cli(folder, ['exec', range, '--', 'sh', '-c', script], { input: 'héllo\n' })).toMatchObject({
      stdout: 'workstation\nHéLLO\n',
      stderr: 'grumble\n',
      status: 7,
    });
  });

  test('exec passes megabytes through whole, and leaves the options after -- alone', async () => {
    const input = '0123456789abcde\n'.repeat(200_000);
    const { stdout, status } = await cli(folder, ['exec', range, '--', 'sh', '-c', 'echo "$0"; cat', '--help'], {
      input,
    });
    expect([status, stdout === `--help\n${input}`]).toEqual([0, true]);
  });

  test('exec with --json reports the result as one object', async () => {
    const { json, status } = await cli(folder, ['--json', 'exec', range, '--', 'sh', '-c', 'cat; exit 3'], {
      input: 'in',
    });
    expect(json).toMatchObject({ exitCode: 3, stdout: 'in', stderr: '' });
    expect(status).toBe(3);
  });

  test('shell reads a script from a pipe, and each visit has a flag of its own', async () => {
    const input = `echo - read ${FLAG_PATH} | nc front ${DESK_PORT}\nexit 5\n`;
    const [first, second] = [
      await cli(folder, ['shell', range], { input }),
      await cli(folder, ['shell', range], { input }),
    ];
    expect(first).toMatchObject({ status: 5, stdout: expect.stringMatching(/^flag\{[0-9a-f]{32}\}\n$/) });
    expect(second.stdout).not.toBe(first.stdout);
  });

  test('on a terminal, Ctrl-C stops the command and not the shell', async () => {
    const env = { ...process.env, NODE: process.execPath, BIN, FOLDER: folder, RANGE: range };
    const line = '"$NODE" "$BIN" -C "$FOLDER" shell "$RANGE"; echo "left with $?"';
    const terminal = spawn('socat', ['-', 'SYSTEM:eval $LINE,pty,setsid,ctty,stderr'], { env: { ...env, LINE: line } });
    onTestFinished(() => void terminal.kill());
    const closed = once(terminal, 'close');
    let screen = '';
    terminal.stdout.on('data', (chunk) => {
      screen += chunk;
    });
    const type = async (keys: string, expected: RegExp) => {
      screen = '';
      terminal.stdin.write(keys);
      await vi.waitFor(() => expect(screen).toMatch(expected), { timeout: 120_000 });
    };

    await type('', /Start at 10\.77\..*root@workstation/s);
    await type("sh -c 'echo asleep-$((1 + 1)); exec sleep 600'\n", /asleep-2/);
    await type('\x03', /root@workstation/);
    await type('exit 9\n', /left with 9/);
    await closed;
  });
});

describe('bad input', () => {
  const environment = (options) =>
    Object.fromEntries(Object.entries(desk(options)).map(([path, content]) => [`environments/bad/${path}`, content]));
  const withHostname = (hostname: string) => ({
    'templates/bad.yaml': rowTemplate(['front'], {
      name: 'bad',
      slots: [{ name: 'front', zone: 'front-zone', hostname }],
    }),
  });
  const cycle = [
    { name: 'front', zone: 'front-zone', dependsOn: ['back'] },
    { name: 'back', zone: 'back-zone', dependsOn: ['front'] },
  ];

  /** Expects exit status 2, a message without a stack trace, and every stored file as it was. */
  async function refusal(workspace: string, args: string[]): Promise<string> {
    const before = contentsOf(workspace);
    const { status, stdout, stderr } = await cli(workspace, args);
    expect([status, stdout], stderr).toEqual([2, '']);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(contentsOf(workspace)).toMatchObject(before);
    return stderr;
  }

  test.each([
    [
      'broken YAML',
      {
        ...environment({}),
        'environments/bad/environment.yaml': 'description: fine\nservice: [unclosed\nobjective: {}\n',
      },
      'atomize',
      /bad\/environment\.yaml:[23]: \S/,
    ],
    [
      'an unknown capability',
      environment({ declared: { claims: ['fly'] } }),
      'atomize',
      /bad\/environment\.yaml:\d+: .*unknown capability "fly"/,
    ],
    [
      'a material path that leaves its folder',
      environment({ declared: { materials: ['../runner/witness.sh'] } }),
      'atomize',
      /bad\/environment\.yaml:\d+: materials.*stays inside the environment's folder/,
    ],
    [
      'a service alias with shell syntax',
      environment({ service: { hostname: 'desk`id`' } }),
      'atomize',
      /bad\/compose\.yaml:\d+: .*must be a host name/,
    ],
    [
      'a cyclic template',
      { 'templates/bad.yaml': rowTemplate(['front', 'back'], { name: 'bad', slots: cycle }) },
      'compose',
      /bad\.yaml:\d+: .*cycle: front -> back -> front/,
    ],
    [
      'a host name with shell syntax',
      withHostname('front; id'),
      'compose',
      /bad\.yaml:\d+: .*hostname.*lowercase letters/,
    ],
    [
      'a host name with nftables syntax',
      withHostname('a } accept #'),
      'compose',
      /bad\.yaml:\d+: .*hostname.*lowercase letters/,
    ],
  ])('%s is named by file, line and cause', async (_, files, command, message) => {
    const copy = copyOfWorkspace();
    writeFiles(copy, files);
    expect(await refusal(copy, [command])).toMatch(message);
  });

  test('a service that never starts is named by file and cause, and the other environments keep their atoms', async () => {
    const copy = copyOfWorkspace();
    const before = contentsOf(copy);
    const readiness = { probe: 'port', timeoutSeconds: 0.5 };
    writeFiles(copy, environment({ service: { command: 'sleep 600' }, declared: { readiness } }));
    const { json, stderr } = await succeeding(copy, 'atomize');
    expect(json).toMatchObject({ environments: 4, atoms: 3 });
    expect(stderr).toMatch(
      /bad\/environment\.yaml: the service "desk" did not answer its readiness probe within 0.5 s/,
    );
    expect(contentsOf(copy)).toMatchObject(before);
  });

  const truncated = (text: string) => text.slice(0, text.length / 2);
  const newer = (text: string) => JSON.stringify({ ...JSON.parse(text), formatVersion: 99 });
  const emptied = () => '{"formatVersion": 1}';

  test.each([
    ['atoms', 'atomize', truncated, 'this stored record is damaged'],
    ['atoms', 'compose', newer, 'this has format version 99'],
    ['candidates', 'validate', emptied, 'this stored record is not valid: id'],
    ['certificates', 'validate', newer, 'this has format version 99'],
  ])('an unreadable file in %s stops %s', async (kind, command, spoil, cause) => {
    const copy = copyOfWorkspace();
    const [file] = filesUnder(copy, [kind]);
    writeFileSync(file, spoil(readFileSync(file, 'utf8')));
    expect(await refusal(copy, [command])).toContain(`${file}: ${cause}`);
  });

  test('a workspace from a later version is left alone, even by init', async () => {
    const copy = copyOfWorkspace();
    writeFiles(copy, { 'rangefactory.json': '{"formatVersion": 99}' });
    expect(await refusal(copy, ['init'])).toContain('rangefactory.json: this has format version 99');
  });

  test("a damaged copy of an environment's file is named, and atomize restores it", async () => {
    const copy = copyOfWorkspace();
    for (const file of filesUnder(copy, ['blobs'])) writeFileSync(file, 'spoilt');
    const visit = ['exec', range, '--', 'true'];
    expect(await refusal(copy, visit)).toMatch(/blobs\/[0-9a-f]{64}: .*damaged. Run "rangefactory -C \S+ atomize"/);
    await succeeding(copy, 'atomize');
    expect((await cli(copy, visit)).status).toBe(0);
  });

  test.each([
    [['validate', 'nowhere'], 'there is no candidate or range "nowhere"'],
    [['exec', '../rangefactory', '--', 'true'], 'there is no candidate or range "../rangefactory"'],
    [['shell', 'range-'], '"range-" is the start of 2 ids'],
    [['atomize', 'nowhere'], 'there is no environment "nowhere"'],
    [['compose', '--env', 'nowhere'], '"nowhere" has no atom'],
    [['compose', '--template', 'nowhere'], 'there is no template "nowhere"'],
    [['compose', '--scale', 'huge'], '"huge" is not one of none, low, medium, high'],
  ])('%j is refused', async (args, message) => {
    expect(await refusal(folder, args)).toContain(message);
  });

  test('a folder that is no workspace is named, as JSON too', async () => {
    const { status, json } = await cli(join(folder, 'templates'), ['--json', 'compose']);
    expect(status).toBe(2);
    expect(json.error).toContain('templates is not a workspace');
  });
});
