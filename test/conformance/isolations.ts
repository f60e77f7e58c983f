// Every test in this folder runs for each isolation listed here, and uses nothing of one but the contract.
import { findCgroupHome } from '../../src/sandbox/container/cgroup-home.js';
import { chooseIdMap } from '../../src/sandbox/container/id-map.js';
import { container } from '../../src/sandbox/container/isolation.js';
import { FLOW_SET_SIZE } from '../../src/sandbox/container/network/firewall.js';
import type { Isolation } from '../../src/sandbox/contract.js';
import { emulatedVm } from '../support/emulated-vm.js';
import { acrossGuestLink } from '../support/guest-stream.js';
import { cannotSwitchUser } from '../support/ordinary-user.js';

interface Subject {
  name: string;
  isolation: Isolation;
  /** Whether this machine and user leave it no way to cap memory and processes. */
  lacksCaps: boolean;
  /** Whether root is the only user that its ranges have here. */
  hasSingleId: boolean;
  /** How many refused flows its record holds. */
  flowCapacity: number;
  /** What the machine's list of processes shows of a running range. */
  processes: RegExp[];
  /** How often its owner is killed, and in which phases of a range's life. */
  kills: { rounds: number; phases: string[] };
}

const CONTAINER: Subject = {
  name: 'container',
  isolation: container,
  lacksCaps: cannotSwitchUser && findCgroupHome().version === 'none',
  hasSingleId: chooseIdMap().count === 1,
  flowCapacity: FLOW_SET_SIZE,
  processes: [/busybox httpd -f/, /unshare/],
  kills: { rounds: 20, phases: ['adding', 'unpacking', 'deploying', 'starting', 'running', 'stopping'] },
};

const VM: Subject = {
  ...CONTAINER,
  name: 'vm',
  isolation: emulatedVm,
  lacksCaps: false,
  processes: [/qemu-system/],
  kills: { rounds: 10, phases: ['deploying', 'starting', 'deploying', 'running', 'stopping'] },
};

/** Each VM takes seconds to start under emulation, so `scripts/check-vm` runs the suite on them, outside `npm test`. */
const isInVms = process.env.CONFORMANCE === 'vm';

export const ISOLATIONS: Subject[] = [isInVms ? VM : CONTAINER];

/** The last one has both ends of a VM's stream, with no VM between them. */
export const SUBJECTS: Subject[] = isInVms
  ? [VM]
  : [CONTAINER, { ...CONTAINER, name: "container across a VM's stream", isolation: acrossGuestLink(container) }];
