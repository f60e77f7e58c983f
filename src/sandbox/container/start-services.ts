import { setTimeout as sleep } from 'node:timers/promises';
import { present } from '../../domain/errors.js';
import { argvOf } from '../../domain/names.js';
import { steadyNow } from '../../input/stalls.js';
import { errorOf, type Knock } from '../contract.js';
import type { ContainerHost } from './host.js';
import { knock } from './network/knock.js';
import { hostCgroup } from './range-cgroup.js';
import type { Supervisor } from './supervisor.js';

const DEFAULT_DEADLINE_SECONDS = 30;
const QUOTED_CHARS = 4096;
const LONGEST_PAUSE_MS = 250;
const SINGLE_ID_HINT =
  'This may be because your account has no subordinate ids, without which a service cannot switch user or change the owner of a file. Run "rangefactory doctor" to see how to get them.';

function notReadyError(host: ContainerHost, what: string): Error {
  const log = host.life.log.slice(-QUOTED_CHARS).trim().split('\n').slice(-8).join('\n');
  const hint = host.isSingleId ? `\n${SINGLE_ID_HINT}` : '';
  const message = `the service "${host.layout.container.name}" ${what}${log && `. It printed:\n${log}`}${hint}`;
  return errorOf({ kind: 'not-ready', message, slot: host.layout.slot });
}

/** Starts each service once its dependencies allow, and resolves when all answer their readiness probes. */
export async function startServices(supervisor: Supervisor, hosts: readonly ContainerHost[]): Promise<void> {
  const startedAt = steadyNow();
  let isSettled = false;
  const starts = new Map<ContainerHost, Promise<void>>();
  const siblingsOf = (host: ContainerHost): ContainerHost[] =>
    hosts.filter((other) => other === host || (host.layout.slot && other.layout.slot === host.layout.slot));
  const deadlineOf = (host: ContainerHost): number =>
    siblingsOf(host).find(({ layout }) => layout.readiness)?.layout.readiness?.timeoutSeconds ??
    DEFAULT_DEADLINE_SECONDS;

  const notReady = (host: ContainerHost, what: string): Error => {
    const { memory, processes } = supervisor.cgroup.capsHit(hostCgroup(host.name));
    const { limits } = host.layout.container;
    if (memory) return notReadyError(host, `hit its cap of ${limits.memoryMb} MB of memory and ${what}`);
    return notReadyError(host, processes ? `hit its cap of ${limits.processes} processes and ${what}` : what);
  };
  const exited = (host: ContainerHost): Error =>
    notReady(host, `exited with status ${host.life.finalStatus} before it was ready`);

  const waitUntil = async (
    pending: readonly ContainerHost[],
    what: string,
    test: (hosts: readonly ContainerHost[]) => Promise<boolean[]>,
  ): Promise<void> => {
    for (let pauseMs = 4; !isSettled; pauseMs = Math.min(pauseMs * 1.5, LONGEST_PAUSE_MS)) {
      const passed = await test(pending);
      pending = pending.filter((_, index) => !passed[index]);
      if (pending.length === 0) return;
      for (const host of pending) {
        const { finalStatus, lastStatus } = host.life;
        if (finalStatus !== undefined) throw exited(host);
        const restarted =
          lastStatus === undefined ? '' : `, and was restarted after it exited with status ${lastStatus}`;
        if (steadyNow() - startedAt > deadlineOf(host) * 1000)
          throw notReady(host, `${what} within ${deadlineOf(host)} s${restarted}`);
      }
      await sleep(pauseMs);
    }
  };

  const start = (host: ContainerHost): Promise<void> => {
    const started = starts.get(host) ?? startAfterDependencies(host);
    starts.set(host, started);
    return started;
  };
  const startAfterDependencies = async (host: ContainerHost): Promise<void> => {
    for (const { service, condition } of host.layout.container.dependsOn) {
      const other = present(
        siblingsOf(host).find(({ layout }) => layout.container.name === service),
        `the service ${service}`,
      );
      await start(other);
      if (condition === 'healthy')
        await waitUntil([other], 'did not become healthy', async () => [await isHealthy(other, other.healthcheck)]);
      if (condition === 'completed')
        await waitUntil([other], 'did not finish', async () => [other.life.finalStatus === 0]);
    }
    if (isSettled) return;
    if (host.layout.kind !== 'workstation' && host.serviceArgv.length === 0)
      throw notReadyError(host, 'has no command, and its image has none');
    await host.startService();
  };

  const becomeReady = async (): Promise<void> => {
    await Promise.all(hosts.map(start));
    await waitUntil(hosts, 'did not answer its readiness probe', (pending) => probe(supervisor, pending));
  };
  // No probe, and no other service, is waited for once one has failed. A helper may finish its work and exit with 0.
  const failed = new Promise<ContainerHost>((resolve) => {
    for (const host of hosts) void host.life.ended.then((status) => (status || host.layout.service) && resolve(host));
  });
  const culprit = await Promise.race([becomeReady(), failed]).finally(() => {
    isSettled = true;
  });
  if (culprit) throw exited(culprit);
  // An exit that a restart has mended by now is no incident of the run.
  for (const { life } of hosts) life.lastStatus = life.status;
}

async function succeeds(host: ContainerHost, argv: readonly string[]): Promise<boolean> {
  return (await host.exec(argv, { timeoutMs: 10_000 })).exitCode === 0;
}

async function isHealthy(host: ContainerHost, healthcheck: readonly string[] | undefined): Promise<boolean> {
  return !healthcheck || host.life.finalStatus === 0 || succeeds(host, healthcheck);
}

function knockFor({ layout: { address, service, readiness } }: ContainerHost): Knock | undefined {
  if (service?.transport !== 'tcp' || readiness?.probe === 'command') return undefined;
  return readiness?.probe === 'http'
    ? { kind: 'http', address, port: service.port, path: readiness.path }
    : { kind: 'tcp', address, port: service.port };
}

/** Network probes go out in one batch, from the gateway, so they leave no trace in the flow record. */
async function probe(supervisor: Supervisor, hosts: readonly ContainerHost[]): Promise<boolean[]> {
  const knocks = hosts.map(knockFor);
  const batch = knocks.filter((one) => one !== undefined);
  const answers = batch.length > 0 ? await knock(supervisor, batch, { timeoutMs: 10_000 }) : [];
  return Promise.all(
    hosts.map(async (host, index) => {
      const { service, readiness } = host.layout;
      const own = knocks[index];
      if (own) return answers[batch.indexOf(own)] === true;
      if (readiness?.probe === 'command') return succeeds(host, argvOf(readiness.run));
      // An image's own check counts only where a service waits for it, since it may need the way out that a range lacks.
      if (!service) return !host.life.status && isHealthy(host, host.layout.container.healthcheck);
      const port = service.port.toString(16).toUpperCase().padStart(4, '0');
      return (await host.shell('"$0" cat /proc/net/udp /proc/net/udp6')).stdout.includes(`:${port} 0000`);
    }),
  );
}
