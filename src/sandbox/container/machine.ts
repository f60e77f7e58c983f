import { existsSync } from 'node:fs';
import type { Enforcement } from '../../domain/certificate.js';
import { UnsupportedMachineError } from '../../domain/errors.js';
import { type CgroupHome, findCgroupHome } from './cgroup-home.js';
import { chooseIdMap, type IdMap } from './id-map.js';
import { sweepAbandonedCgroups } from './range-cgroup.js';
import { chooseRuntime, type Runtime } from './runtime.js';

/** What this machine lets this user do. */
export interface Machine {
  ids: IdMap;
  cgroups: CgroupHome;
  hasIpv6: boolean;
  runtime: Runtime;
  /** It is a VM that holds one range. Its hosts have raw sockets, as under Docker. */
  isVm?: true;
}

export const NEEDS_LINUX =
  'Ranges need Linux. On macOS or Windows, run RangeFactory in a Linux VM, such as Lima or WSL 2.';

export async function prepareMachine(runtime?: Runtime): Promise<Machine> {
  if (process.platform !== 'linux') throw new UnsupportedMachineError(NEEDS_LINUX);
  const machine = {
    ids: chooseIdMap(),
    cgroups: findCgroupHome(),
    hasIpv6: existsSync('/proc/sys/net/ipv6'),
    runtime: runtime ?? (await chooseRuntime()),
  };
  sweepAbandonedCgroups(machine.cgroups);
  return machine;
}

export function enforcementOn({ ids, cgroups }: Machine): Enforcement {
  return {
    ids: ids.count > 1 ? 'range' : 'single',
    cgroups: cgroups.version,
    unenforcedCaps: [
      ...(cgroups.folders.memory ? [] : ['memory' as const]),
      ...(cgroups.folders.pids ? [] : ['processes' as const]),
    ],
  };
}
