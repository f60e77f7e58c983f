import { statfsSync } from 'node:fs';
import { InfrastructureError, orUndefined, present } from '../../domain/errors.js';
import type { Layout } from '../../domain/layout.js';
import type { Incident } from '../../domain/run.js';
import type { Deployment } from '../contract.js';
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
    hosts,
    imageMatches,
    dns,
  }: { layout: Layout; hosts: ContainerHost[]; imageMatches: Map<string, Match[]>; dns: DnsServer },
): Deployment & { supervisor: Supervisor } {
  const byName = new Map(hosts.map((one) => [one.name, one]));
  const host = (name: string): ContainerHost => present(byName.get(name), `the host ${name}`);
  const flows = new FlowLog(supervisor, layout);
  return {
    layout,
    hosts,
    host,
    supervisor,
    startServices: () => startServices(supervisor, hosts),
    findBreaches: () =>
      findBreaches(
        supervisor,
        layout,
        hosts.map(({ life }) => life.pid),
      ),
    takeFlows: () => flows.take(),
    clearFlows: () => flows.clear(),
    async takeOutsideAttempts(names) {
      dns.listener.expectAlive();
      const asked = names?.map(host) ?? hosts;
      // The counts belong to a host's network, and are read through one of its processes.
      await Promise.all(asked.map(({ life }) => life.revive()));
      const folderOf = (one: ContainerHost): string => supervisor.pathFromOutside(`/proc/${one.life.pid}/net`);
      return dns.outside.take(asked.map((one) => ({ host: one.name, folder: folderOf(one) })));
    },
    knockFrom: (from, knocks) => knock(supervisor, knocks, { from, timeoutMs: 60_000 }),
    searchHosts: (texts) => searchHosts(supervisor, hosts, texts),
    searchImages: (texts) => searchImages(supervisor, hosts, { texts, known: imageMatches }),
    incidents: async (names) => (names?.map(host) ?? hosts).flatMap((one) => incidentsOn(supervisor, one)),
    async [Symbol.asyncDispose](): Promise<void> {
      for (const one of hosts) one.life.close();
      await supervisor.stop();
      dns.outside.close();
      await dns.listener.close();
    },
  };
}

function incidentsOn(supervisor: Supervisor, { name, life, layout }: ContainerHost): Incident[] {
  const disk = orUndefined(() => statfsSync(supervisor.pathFromOutside(hostPaths(name).disk)));
  if (!disk) throw new InfrastructureError('Cannot reach the range: it has stopped.');
  const hit = supervisor.cgroup.capsHit(hostCgroup(name));
  const kinds: [Incident['kind'], boolean][] = [
    ['service-exited', layout.service ? life.lastStatus !== undefined : !!life.lastStatus],
    ['memory-cap', hit.memory],
    ['process-cap', hit.processes],
    ['disk-cap', disk.bavail === 0 || disk.ffree === 0],
  ];
  return kinds.filter(([, happened]) => happened).map(([kind]) => ({ kind, host: name }));
}
