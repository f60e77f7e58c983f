// 50 hosts with one small HTTP server each, in three zones: up, ready and down, beside Podman and Mininet.
// Every contender has its image at hand and its code loaded before the clock starts.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cacheFolder } from '../../dist/app/machine.js';
import { assembleBaseImage } from '../../dist/images/base-image.js';
import { container } from '../../dist/sandbox/container/isolation.js';
import { chooseRuntime } from '../../dist/sandbox/container/runtime.js';
import { program } from '../../dist/sandbox/programs.js';
import { medians, printTable, scratchFolder } from '../measure.js';
import { PAGE, PORT, SERVER, sourcesOf, webHosts } from '../support/web-hosts.js';

const HOSTS = 50;
const CGROUPS = '/sys/fs/cgroup';
/** Debian's packages install Mininet for this one. */
const PYTHON = '/usr/bin/python3';

const supportFile = (name) => fileURLToPath(new URL(`../support/${name}`, import.meta.url));
const PEERS = [
  {
    name: 'Podman',
    target: 10,
    packages: 'podman netavark iptables',
    version: ['sh', '-c', 'podman --version | cut -d " " -f 3'],
    turn: [process.execPath, supportFile('hosts-podman.js')],
  },
  {
    name: 'Mininet',
    target: 4,
    packages: 'mininet bridge-utils',
    version: ['sh', '-c', `brctl --version >/dev/null && ${PYTHON} -c 'import mininet.net as m; print(m.VERSION)'`],
    turn: [PYTHON, supportFile('hosts-mininet.py')],
  },
];

const layout = webHosts(HOSTS);
const sandbox = await container.open(cacheFolder());
const sources = await sourcesOf(sandbox);
const work = {
  zones: layout.zones,
  hosts: layout.hosts.map(({ name, zone, address }) => ({ name, zone, address })),
  server: SERVER,
  port: PORT,
  page: PAGE,
  archive: join(scratchFolder(), 'base.tar'),
  cgroup: `rangefactory-bench-${process.pid}`,
};
writeFileSync(work.archive, (await assembleBaseImage(sandbox.images.programs)).archive);

const withTotal = (phases) => ({ ...phases, total: phases.up + phases.ready + phases.down });

/** Our readiness probe also takes a 404 for an answer, while the peers must get the page. */
async function expectPages({ supervisor }) {
  const urls = work.hosts.map(({ address }) => `http://${address}:${PORT}${PAGE}`);
  await supervisor.must('fetch every page', [program('busybox'), 'wget', '-q', '-O', '/dev/null', ...urls]);
}

async function ours() {
  const phases = {};
  const timed = async (phase, step) => {
    const start = performance.now();
    const result = await step();
    phases[phase] = (performance.now() - start) / 1000;
    return result;
  };
  const deployment = await timed('up', () => sandbox.deploy(layout, sources));
  try {
    await timed('ready', () => deployment.startServices());
    await expectPages(deployment);
  } finally {
    await timed('down', () => deployment[Symbol.asyncDispose]());
  }
  return withTotal(phases);
}

function removeCgroup(folder) {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) removeCgroup(join(folder, entry.name));
  rmdirSync(folder);
}

/** In private namespaces, a peer touches nothing of the machine's network, and all that it starts ends with it. */
function turnOf({ name, turn }) {
  const isolate = ['--net', '--mount', '--ipc', '--pid', '--fork', '--mount-proc', '--kill-child'];
  // The shell stays as the first process, to reap what the peer orphans.
  const { status, stdout, stderr } = spawnSync('unshare', [...isolate, 'sh', '-c', '"$@"; exit', 'sh', ...turn], {
    input: JSON.stringify(work),
    encoding: 'utf8',
  });
  for (const controller of ['', ...readdirSync(CGROUPS)]) removeCgroup(join(CGROUPS, controller, work.cgroup));
  if (status !== 0) throw new Error(`${name} failed: ${stderr}`);
  return withTotal(JSON.parse(stdout.trim().split('\n').at(-1)));
}

const outputOf = ([program, ...args]) => spawnSync(program, args, { encoding: 'utf8' }).stdout?.trim();
const peers = PEERS.flatMap((peer) => {
  const version = outputOf(peer.version);
  if (!version) console.log(`${peer.name} is left out. To install it: apt-get install ${peer.packages}\n`);
  else if (process.getuid() !== 0) console.log(`${peer.name} is left out, since it needs root here.\n`);
  else return { ...peer, version };
  return [];
});

await ours();
const figures = await medians({ ours, ...Object.fromEntries(peers.map((peer) => [peer.name, () => turnOf(peer)])) });
const [runtime] = (await chooseRuntime())();
const phasesOf = ({ up, ready, down, total }) => [up, ready, down, total];
console.log(
  `${HOSTS} hosts in ${layout.zones.length} zones, with ${outputOf([runtime, '--version']).split('\n')[0]}\n`,
);
printTable(
  ['Tool', 'Up (s)', 'Ready (s)', 'Down (s)', 'In all (s)', 'Times ours', 'Target'],
  [
    ['RangeFactory', ...phasesOf(figures.ours), '', ''],
    ...peers.map(({ name, version, target }) => {
      const ratio = figures[name].total / figures.ours.total;
      return [
        `${name} ${version}`,
        ...phasesOf(figures[name]),
        ratio,
        `${target}: ${ratio >= target ? 'met' : 'missed'}`,
      ];
    }),
  ],
);
