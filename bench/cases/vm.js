// Seven hosts in a VM under software emulation, beside the same hosts under `container`.
import { cacheFolder } from '../../dist/app/machine.js';
import { container } from '../../dist/sandbox/container/isolation.js';
import { prepareGuest, vmIsolation } from '../../dist/sandbox/vm/isolation.js';
import { median, medians, printTable } from '../measure.js';
import { sourcesOf, webHosts } from '../support/web-hosts.js';

const HOSTS = 7;
const COMMANDS = 50;
const TARGETS = { readySeconds: 15, commandMs: 100 };

const env = { RANGEFACTORY_VM_ACCEL: 'tcg' };
await prepareGuest(env, cacheFolder(), { signal: new AbortController().signal, onStart() {} });

async function turnOf(isolation) {
  const sandbox = await isolation.open(cacheFolder());
  const sources = await sourcesOf(sandbox);
  return async () => {
    const start = performance.now();
    const deployment = await sandbox.deploy(webHosts(HOSTS), sources);
    try {
      await deployment.startServices();
      const readySeconds = (performance.now() - start) / 1000;
      const timesMs = [];
      for (let count = 0; count < COMMANDS; count++) {
        const sent = performance.now();
        const { stdout } = await deployment.hosts[0].exec(['echo', 'here']);
        if (stdout !== 'here\n') throw new Error(`A command printed "${stdout}"`);
        timesMs.push(performance.now() - sent);
      }
      return { readySeconds, commandMs: median(timesMs) };
    } finally {
      await deployment[Symbol.asyncDispose]();
    }
  };
}

const turns = { container: await turnOf(container), vm: await turnOf(vmIsolation(env)) };
// The first deployment saves the guest's state and packs the image, once for each machine.
for (const turn of Object.values(turns)) await turn();
const figures = await medians(turns);
const verdict = (key) => `${TARGETS[key]}: ${figures.vm[key] <= TARGETS[key] ? 'met' : 'missed'}`;
printTable(
  ['Isolation', `${HOSTS} hosts ready (s)`, 'A command (ms)'],
  [
    ...Object.entries(figures).map(([name, { readySeconds, commandMs }]) => [name, readySeconds, commandMs]),
    ['Target for vm', verdict('readySeconds'), verdict('commandMs')],
  ],
);
