import { isIP } from 'node:net';
import { LINUX_CAPABILITIES, RAW_SOCKETS, type Service, ULIMITS } from '../../domain/service.js';
import type { Field } from './field.js';
import type { Findings } from './findings.js';
import { bytesIn } from './limits.js';
import { hostNameOf } from './wiring.js';

export const NO_NEW_PRIVILEGES = /^no-new-privileges([:=]true)?$/;

/** How a service's host differs from a plain one. A key that asks for nothing is left out. */
export function readHostSettings(service: Field, findings: Findings): Partial<Service> {
  const texts = (key: string): string[] => (service.get(key)?.oneOrMany() ?? []).map((item) => item.text());
  const shm = service.get('shm_size');
  const settings = {
    init: service.get('init')?.flag(),
    restart: readRestart(service.get('restart')),
    ulimits: readUlimits(service.get('ulimits'), findings),
    shmBytes: shm && Math.max(bytesIn(shm), 0),
    addedGroups: texts('group_add'),
    readOnly: service.get('read_only')?.flag(),
    droppedCapabilities: droppedCapabilities(texts('cap_drop'), texts('cap_add')),
    noNewPrivileges: texts('security_opt').some((option) => NO_NEW_PRIVILEGES.test(option)),
    extraHosts: readExtraHosts(service.get('extra_hosts'), findings),
  };
  return Object.fromEntries(
    Object.entries(settings).filter(([, value]) => (Array.isArray(value) ? value.length : value)),
  );
}

function readRestart(field: Field | undefined): Service['restart'] {
  if (!field || ['', 'no', 'false'].includes(field.text())) return undefined;
  if (['always', 'unless-stopped'].includes(field.text())) return { after: 'exit' };
  const [matched, times] = /^on-failure(?::(\d{1,9}))?$/.exec(field.text()) ?? [];
  if (!matched) throw field.mismatch('no, always, unless-stopped, on-failure or on-failure:TIMES');
  return { after: 'failure', ...(Number(times) > 0 && { times: Number(times) }) };
}

function readUlimits(section: Field | undefined, findings: Findings): Service['ulimits'] {
  return (section?.only([...ULIMITS, 'core', 'rttime']).entries() ?? []).flatMap(([key, field]) => {
    const name = ULIMITS.find((known) => known === key);
    if (!name) {
      findings.note(field, key === 'core' ? 'hosts write no core dumps' : 'a range does not set this limit');
      return [];
    }
    const pair = field.tree.kind === 'map' ? field.only(['soft', 'hard']) : undefined;
    const read = (side: string): number => Math.max((pair?.require(side) ?? field).integer(), -1);
    const [soft, hard] = [read('soft'), read('hard')];
    if (hard >= 0 && (soft < 0 || soft > hard)) throw field.error('the soft limit must not be above the hard one');
    return [{ name, soft, hard }];
  });
}

/** As under Docker, a capability that is also added stays. */
function droppedCapabilities(dropped: readonly string[], added: readonly string[]): string[] {
  const names = (list: readonly string[]): string[] => list.map((name) => name.toUpperCase().replace(/^CAP_/, ''));
  const [drops, adds] = [names(dropped), names(added)];
  return [...LINUX_CAPABILITIES, RAW_SOCKETS].filter(
    (name) => (drops.includes('ALL') || drops.includes(name)) && !adds.includes(name),
  );
}

function readExtraHosts(section: Field | undefined, findings: Findings): Service['extraHosts'] {
  const written =
    section?.tree.kind === 'map'
      ? section
          .entries()
          .flatMap(([name, value]) => value.oneOrMany().map((field) => ({ field, name, text: field.text() })))
      : (section?.items() ?? []).map((field) => {
          const [, name = '', text = ''] = /^([^=:]*)[=:](.*)$/s.exec(field.text()) ?? [];
          return { field, name, text };
        });
  return written.flatMap(({ field, name, text }) => {
    if (text === 'host-gateway') {
      findings.refuse(field, 'host-gateway is the machine, which a range cannot reach');
      return [];
    }
    const address = text.replace(/^\[(.*)\]$/, '$1');
    if (!isIP(address) || address.includes('%')) throw field.mismatch('a name and an address, such as db=127.0.0.1');
    return [{ name: hostNameOf(field, name), address }];
  });
}
