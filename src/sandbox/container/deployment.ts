import { statfsSync } from 'node:fs';
import { InfrastructureError, orUndefined, present } from '../../domain/errors.js';
import type { Layout } from '../../domain/layout.js';
import type { Incident } from '../../domain/run.js';
import type { Deployment } from '../contract.js';
import type { BootedHost } from './boot.js';
import type { ContainerHost } from './host.js';
import type { DnsServer } from './network/dns-server.js';
import { FlowLog } from './network/flow-log.js';
import { knock } from './network/knock.js';
import { findBreaches } from './network/seal.js';
import { hostCgroup } from './range-cgroup.js';
import { hostPaths } from './staging.js';
import { startServices } from './start-services.js';
import type { Supervisor } from './supervisor.js';
import { type Match, searchHosts, searchImages } from './text-search.js';

/** One range, running in its own namespace. */
export function deploymentOf(
  supervisor: Supervisor,
  {
    layout,
    booted,
    imageMatches,
    dns,
  }: { layout: Layout; booted: BootedHost[]; imageMatches: Map<string, Match[]>; dns: DnsServer },
): Deployment & { supervisor: Supervisor } {
  const hosts = booted.map(({ host }) => host);
  const pids = booted.map(({ pid }) => pid);
  const byName = new Map(hosts.map((one) => [one.name, one]));
  const host = (name: string): ContainerHost => present(byName.get(name), `the host ${name}`);
  const flows = new FlowLog(supervisor, layout);
  return {
    layout,
    hosts,
    host,
    supervisor,
    startServices: () => startServices(supervisor, hosts),
    findBreaches: () => findBreaches(supervisor, layout, pids),
    takeFlows: () => flows.take(),
    clearFlows: () => flows.clear(),
    async takeOutsideAttempts(names) {
      dns.listener.expectAlive();
      const folderOf = (one: ContainerHost): string =>
        supervisor.pathFromOutside(`/proc/${pids[hosts.indexOf(one)]}/net`);
      return dns.outside.take((names?.map(host) ?? hosts).map((one) => ({ host: one.name, folder: folderOf(one) })));
    },
    knockFrom: (from, knocks) => knock(supervisor, knocks, { from, timeoutMs: 60_000 }),
    searchHosts: (texts) => searchHosts(supervisor, booted, texts),
    searchImages: (texts) => searchImages(supervisor, hosts, { texts, known: imageMatches }),
    incidents: async (names) => (names?.map(host) ?? hosts).flatMap((one) => incidentsOn(supervisor, one)),
    async [Symbol.asyncDispose](): Promise<void> {
      for (const one of hosts) one.close();
      await supervisor.stop();
      await dns.listener.close();
    },
  };
}

function incidentsOn(supervisor: Supervisor, { name, exitStatus, layout }: ContainerHost): Incident[] {
  const disk = orUndefined(() => statfsSync(supervisor.pathFromOutside(hostPaths(name).disk)));
  if (!disk) throw new InfrastructureError('Cannot reach the range: it has stopped.');
  const hit = supervisor.cgroup.capsHit(hostCgroup(name));
  const kinds: [Incident['kind'], boolean][] = [
    ['service-exited', layout.service ? exitStatus !== undefined : !!exitStatus],
    ['memory-cap', hit.memory],
    ['process-cap', hit.processes],
    ['disk-cap', disk.bavail === 0 || disk.ffree === 0],
  ];
  return kinds.filter(([, happened]) => happened).map(([kind]) => ({ kind, host: name }));
}
