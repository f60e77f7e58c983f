// Runs one script in the same image under Podman and in a range, and holds docs/security.md to what differs.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { cacheFolder } from '../../src/app/machine.js';
import { readComposeProject } from '../../src/environments/compose/project.js';
import { sha256 } from '../../src/hashing/content-id.js';
import { container } from '../../src/sandbox/container/isolation.js';
import { buildBundledImage } from '../support/debian-image.js';
import { layoutOf } from '../support/layouts.js';
import { cannotSwitchUser } from '../support/ordinary-user.js';
import { writeFiles } from '../support/ranges.js';
import { scratchFolder } from '../support/scratch-folders.js';

const run = promisify(execFile);
const beside = (path: string): string => join(import.meta.dirname, path);

/** Podman's own limits are above what some machines let even root set, so every service names its own. */
const EVERY_SERVICE = {
  keys: {
    image: 'probed',
    command: 'bash /probe.sh service',
    ulimits: { nofile: { soft: 900, hard: 1000 }, nproc: 4096 },
    volumes: ['./probe.sh:/probe.sh:ro', './given:/given:ro'],
  },
  options:
    '--ulimit=nofile=900:1000 --ulimit=nproc=4096:4096 --pids-limit=256 -v ./probe.sh:/probe.sh:ro -v ./given:/given:ro',
};

/** Each service's Compose keys, and the options that say the same to Podman. */
const SERVICES = {
  plain: { keys: { networks: { default: { aliases: ['store'] } } }, options: '--network-alias=store' },
  account: {
    keys: { user: 'www-data', group_add: ['mail', '77'], working_dir: '/var', environment: ['MOTTO=a'], init: true },
    options: '--user=www-data --group-add=mail --group-add=77 --workdir=/var --env=MOTTO=a --init',
  },
  // Docker makes a tmpfs `noexec` unasked, and Podman does not.
  narrow: {
    keys: {
      read_only: true,
      cap_drop: ['CHOWN', 'KILL'],
      security_opt: ['no-new-privileges'],
      shm_size: '8m',
      tmpfs: ['/scratch:size=2m,mode=750'],
      extra_hosts: ['elsewhere:127.0.0.9'],
    },
    options: `--read-only --cap-drop=CHOWN,KILL --security-opt=no-new-privileges --shm-size=8m --tmpfs=/scratch:size=2m,mode=750,noexec --add-host=elsewhere:127.0.0.9`,
  },
  // The script fails at its first start where it finds /state.
  restarted: {
    keys: { restart: 'on-failure', volumes: [...EVERY_SERVICE.keys.volumes, '/state'] },
    options: '--restart=on-failure -v /state',
  },
};
const NAMES = Object.keys(SERVICES);

/** By `HOST ROLE PROBE`. */
type Found = Map<string, string>;

function foundIn(outputs: readonly string[]): Found {
  const found: Found = new Map();
  for (const [index, output] of outputs.entries()) {
    for (const [, key, value] of output.matchAll(/^(\w+ [\w-]+)=(.*)$/gm)) {
      const place = `${NAMES[index]} ${key}`;
      found.set(place, `${found.get(place) ?? ''} ${value}`.trim());
    }
  }
  return found;
}

function writeProject(): string {
  const folder = scratchFolder();
  const services = Object.entries(SERVICES).map(([name, { keys }]) => [name, { ...EVERY_SERVICE.keys, ...keys }]);
  writeFiles(folder, {
    'compose.yaml': { services: Object.fromEntries(services) },
    'probe.sh': readFileSync(beside('probe.sh'), 'utf8'),
    'given/secret': '',
    'given/program': '',
  });
  const modes = { 'probe.sh': 0o644, given: 0o755, 'given/secret': 0o600, 'given/program': 0o750 };
  for (const [path, mode] of Object.entries(modes)) chmodSync(join(folder, path), mode);
  return folder;
}

async function underPodman(folder: string, layout: string): Promise<Found> {
  const cgroup = `differential-${randomUUID()}`;
  const isolate = ['--net', '--mount', '--ipc', '--pid', '--fork', '--mount-proc', '--kill-child'];
  const containers = Object.entries(SERVICES).flatMap(([name, { options }]) => [
    name,
    `${EVERY_SERVICE.options} ${options}`,
  ]);
  try {
    await run('unshare', [...isolate, 'bash', beside('podman.sh'), layout, folder, cgroup, ...containers]);
  } finally {
    await run('find', ['/sys/fs/cgroup', '-depth', '-type', 'd', '-path', `*/${cgroup}*`, '-delete']).catch(() => {});
  }
  return foundIn(NAMES.map((name) => readFileSync(join(folder, name), 'utf8')));
}

async function inRange(folder: string, sandbox, digest: string): Promise<Found> {
  const contents = {};
  const put = async (bytes: Uint8Array): Promise<string> => {
    contents[sha256(bytes)] = bytes;
    return sha256(bytes);
  };
  const { services, refusals } = await readComposeProject(folder, { blobs: { put } });
  expect(refusals).toEqual([]);
  const sketches = services.map((service) => [service.name, { ...service, slot: 'shop' }]);
  const layout = layoutOf(Object.fromEntries(sketches), [{ from: 'edge', to: 'edge', ports: 'any' }]);
  layout.hosts = layout.hosts.filter(({ slot }) => slot);
  await using range = await sandbox.deploy(layout, { images: { probed: digest }, contents });
  await range.startServices();
  const outputs = [];
  for (const name of NAMES)
    outputs.push((await range.host(name).exec(['bash', '/probe.sh', 'command'], { timeoutMs: 200_000 })).stdout);
  return foundIn(outputs);
}

/** The probes that the last column of the table names. */
function listedProbes(): string[] {
  const table = readFileSync(beside('../../docs/security.md'), 'utf8').split('## How a host differs')[1];
  const cells = table.match(/[^|\n]*(?=\|$)/gm) ?? [];
  return cells.flatMap((cell) => Array.from(cell.matchAll(/`([\w-]+)`/g), ([, name]) => name));
}

describe.skipIf(cannotSwitchUser)('beside Podman, which needs root,', () => {
  let ours: Found;
  let theirs: Found;
  const differences = () =>
    [...new Set([...ours.keys(), ...theirs.keys()])]
      .filter((place) => ours.get(place) !== theirs.get(place))
      .map((place) => ({ place, probe: place.split(' ')[2], ours: ours.get(place), theirs: theirs.get(place) }));

  beforeAll(async () => {
    const digest = await buildBundledImage('daemons');
    const sandbox = await container.open(cacheFolder());
    const folder = writeProject();
    ours = await inRange(folder, sandbox, digest);
    theirs = await underPodman(folder, join(sandbox.images.folder, digest, 'layout'));
  }, 1_200_000);

  test('a host differs in nothing that the manual does not list', () => {
    expect(differences().filter(({ probe }) => !listedProbes().includes(probe))).toEqual([]);
  });

  test('the manual lists no difference that has gone', () => {
    expect(listedProbes().filter((name) => !differences().some(({ probe }) => probe === name))).toEqual([]);
  });

  test('real clients get their answers, so that the two do not agree by failing alike', () => {
    expect(Object.fromEntries(ours)).toMatchObject({
      'plain command nginx': 'reached',
      'plain service setuid': '0',
      'account service dns': 'yes',
      'account command ping': 'yes',
      'narrow service extra-host': '127.0.0.9 elsewhere',
      'narrow service root-writable': 'no',
      'restarted service starts': 'started started',
    });
  });
});
