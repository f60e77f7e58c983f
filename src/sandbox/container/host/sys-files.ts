import { cpus } from 'node:os';
import type { Limits } from '../../../domain/service.js';

/** A host has its own file here, mounted over the shared one. */
export const OWN_ADDRESS = 'class/net/eth0/address';

let lastProcessor: number | undefined;

/**
 * The files of a host's /sys, by path. The kernel's own describes the machine's hardware, firmware and modules, so a host
 * gets only what services read: the processors, which /proc shows anyway, its interfaces and its caps.
 */
export function sysFiles({ memoryMb, processes }: Limits): Record<string, string | number> {
  lastProcessor ??= Math.max(cpus().length - 1, 0);
  const processors = lastProcessor > 0 ? `0-${lastProcessor}` : '0';
  return {
    'devices/system/cpu/online': processors,
    'devices/system/cpu/possible': processors,
    'devices/system/cpu/present': processors,
    [OWN_ADDRESS]: '',
    'class/net/eth0/mtu': 1500,
    'class/net/eth0/operstate': 'up',
    'class/net/eth0/type': 1,
    'class/net/lo/address': '00:00:00:00:00:00',
    'class/net/lo/mtu': 65_536,
    'class/net/lo/operstate': 'unknown',
    'class/net/lo/type': 772,
    'fs/cgroup/cgroup.controllers': 'cpu memory pids',
    'fs/cgroup/cpu.max': 'max 100000',
    'fs/cgroup/memory.max': memoryMb * 2 ** 20,
    'fs/cgroup/pids.max': processes,
  };
}
