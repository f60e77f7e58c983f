import { InputError } from '../../domain/errors.js';
import type { HostLayout, Layout } from '../../domain/layout.js';
import { firstDuplicate, HostAlias } from '../../domain/names.js';
import { isConfined } from '../../input/mount-rules.js';

/**
 * Names and addresses end up in paths and in the input of `ip` and `nft`, and mounts are unpacked outside any host.
 * Stored records can be edited, so the sandbox does not rely on their readers for this.
 */
export function checkLayout({ zones, hosts }: Layout): void {
  const refuse = (reason: string): never => {
    throw new InputError(`the range cannot be deployed: ${reason}`);
  };
  if (hosts.length === 0) refuse('it has no host');
  for (const { name, prefix } of zones) {
    if (!/^10\.77\.\d{1,3}$/.test(prefix)) refuse(`the zone ${JSON.stringify(name)} is outside the range's network`);
  }
  for (const host of hosts) {
    const name = JSON.stringify(host.name);
    if (!HostAlias.safeParse(host.name).success) refuse(`${name} is not a host name`);
    if (!isInZone(host, zones)) refuse(`the address of ${name} is not a host address of its zone`);
    const unsafe = host.container.mounts.find(({ entries }) => !isConfined(entries));
    if (unsafe) refuse(`the files that ${name} mounts at ${unsafe.target} lead out of their folder`);
  }
  const shared = firstDuplicate(hosts.flatMap(({ name, address }) => [name, address]));
  if (shared) refuse(`two hosts are both ${shared}`);
}

function isInZone({ address, zone }: HostLayout, zones: Layout['zones']): boolean {
  const [, prefix, last] = /^(.+)\.(\d+)$/.exec(address) ?? [];
  return zones.some((one) => one.name === zone && one.prefix === prefix) && Number(last) > 1 && Number(last) < 255;
}
