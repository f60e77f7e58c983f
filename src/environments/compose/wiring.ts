import { HostAlias } from '../../domain/names.js';
import type { Mount, Service } from '../../domain/service.js';
import { findCycle, inDependencyOrder } from '../../domain/slot-graph.js';
import { suggestionFor } from '../../input/near-name.js';
import { turnsOffHealthcheck } from './commands.js';
import type { Field } from './field.js';
import type { Findings } from './findings.js';
import { asMapping } from './merge.js';
import type { ServiceMounts } from './mounts.js';

/** A service that runs, beside the definition that it was read from. */
export interface Member {
  service: Service;
  definition: Field;
  mounts: ServiceMounts;
}

interface Need {
  service: string;
  condition: Service['dependsOn'][number]['condition'];
  required: boolean;
  field: Field;
}

const CONDITIONS = {
  service_started: 'started',
  service_healthy: 'healthy',
  service_completed_successfully: 'completed',
} as const;

export function hostNameOf(field: Field, name: string = field.text()): string {
  const problem = HostAlias.safeParse(name).error?.issues[0];
  if (problem) throw field.error(`"${name}" ${problem.message}`);
  return name;
}

/** Fills in what services say about each other: dependencies, aliases and mounts, which end up parents first. */
export function wireServices(members: ReadonlyMap<string, Member>, project: Field, findings: Findings): void {
  const defined = project
    .require('services')
    .entries()
    .map(([name]) => name);
  for (const { service, definition } of members.values()) {
    for (const need of needsOf(definition, findings)) {
      if (service.dependsOn.some((earlier) => earlier.service === need.service)) continue;
      const needed = members.get(need.service);
      if (needed) service.dependsOn.push({ service: need.service, condition: conditionOf(need, needed, findings) });
      else if (!defined.includes(need.service))
        throw need.field.error(`"${need.service}" is not a service${suggestionFor(need.service, defined)}`);
      else if (need.required)
        throw need.field.error(`"${need.service}" does not run: its profile is off, or it has no replicas`);
    }
    service.dependsOn.sort((a, b) => (a.service < b.service ? -1 : 1));
    service.aliases = service.aliases.concat(ownAliases(definition, project));
    for (const link of definition.get('links')?.items() ?? []) {
      const [name = '', alias = name] = link.text().split(':');
      const linked = members.get(name);
      linked?.service.aliases.push(hostNameOf(link, alias));
    }
  }
  for (const { service } of members.values()) {
    service.aliases = [...new Set(service.aliases)].filter((alias) => alias !== service.name).sort();
  }

  const graph = [...members].map(([name, member]) => ({
    ...member,
    name,
    dependsOn: member.service.dependsOn.map(({ service }) => service),
  }));
  const cycle = findCycle(graph);
  const start = members.get(cycle?.[0] ?? '')?.definition;
  if (cycle && start)
    throw (start.get('depends_on') ?? start).error(
      `the services depend on each other in a cycle: ${cycle.join(' -> ')}`,
    );

  for (const { service, definition, mounts } of inDependencyOrder(graph)) {
    const all = [...borrowedMounts(definition, members, findings), ...mounts.volumes, ...mounts.unshared];
    const byTarget = new Map(all.map((mount) => [mount.target, mount]));
    mounts.volumes = [...byTarget.values()].filter((mount) => !mounts.unshared.includes(mount));
    service.mounts = [...byTarget.values()].sort((a, b) => (a.target < b.target ? -1 : 1));
  }
}

function conditionOf({ condition, field }: Need, needed: Member, findings: Findings): Need['condition'] {
  if (condition !== 'healthy' || needed.service.healthcheck) return condition;
  if (turnsOffHealthcheck(needed.definition.get('healthcheck'))) {
    findings.note(field, "it waits only for the start, since that service's health check is turned off");
    return 'started';
  }
  findings.note(field, "it waits for the HEALTHCHECK of that service's image, or only for the start if there is none");
  return condition;
}

export function needsOf(definition: Field, findings: Findings): Need[] {
  const dependsOn = definition.get('depends_on');
  const needs = (dependsOn ? asMapping(dependsOn).entries() : []).map(([service, field]): Need => {
    field.only(['condition', 'required', 'restart']);
    const restart = field.get('restart');
    if (restart) findings.note(restart, 'a service is not restarted along with another');
    const condition = field.get('condition')?.choice(Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[]);
    return {
      service,
      condition: CONDITIONS[condition ?? 'service_started'],
      required: field.get('required')?.flag() ?? true,
      field,
    };
  });
  for (const key of ['links', 'volumes_from']) {
    for (const field of definition.get(key)?.items() ?? []) {
      const [service = ''] = field.text().split(':');
      if (key === 'volumes_from' && service === 'container')
        findings.refuse(field, 'it takes the volumes of a container outside the range');
      else needs.push({ service, condition: 'started', required: true, field });
    }
  }
  return needs;
}

function ownAliases(definition: Field, project: Field): string[] {
  const given = (key: string): Field[] => [definition.get(key) ?? []].flat().filter((field) => field.text() !== '');
  const [hostname] = given('hostname');
  const aliases = [...given('hostname'), ...given('container_name')].map((field) => hostNameOf(field));
  for (const domain of given('domainname')) {
    aliases.push(
      hostNameOf(domain, `${hostname?.text() ?? definition.key.slice('services.'.length)}.${domain.text()}`),
    );
  }
  const known = ['default', ...(project.get('networks')?.entries() ?? []).map(([name]) => name)];
  const networks = definition.get('networks');
  for (const [name, network] of networks ? asMapping(networks).entries() : []) {
    if (name !== 'default' && !project.get('networks')?.has(name))
      throw network.error(`is not defined under the top-level key "networks"${suggestionFor(name, known)}`);
    for (const alias of network.get('aliases')?.items() ?? []) aliases.push(hostNameOf(alias));
  }
  return aliases;
}

function borrowedMounts(definition: Field, members: ReadonlyMap<string, Member>, findings: Findings): Mount[] {
  return (definition.get('volumes_from')?.items() ?? []).flatMap((field) => {
    const [name = '', mode] = field.text().split(':');
    const lender = members.get(name);
    if (!lender) return [];
    if (mode !== undefined && mode !== 'ro' && mode !== 'rw')
      throw field.error(`"${mode}" is not a mount mode; use ro or rw`);
    if (lender.mounts.volumes.length === 0)
      findings.note(
        field,
        `shares nothing: an image's own VOLUME is not shared, so list it under the volumes of ${name}`,
      );
    return lender.mounts.volumes.map((mount) => ({ ...mount, readOnly: mount.readOnly || mode === 'ro' }));
  });
}
