// Every test in this folder runs for each isolation listed here, and uses nothing of one but the contract.
import { findCgroupHome } from '../../src/sandbox/container/cgroup-home.js';
import { chooseIdMap } from '../../src/sandbox/container/id-map.js';
import { container } from '../../src/sandbox/container/isolation.js';
import { FLOW_SET_SIZE } from '../../src/sandbox/container/network/firewall.js';
import type { Isolation } from '../../src/sandbox/contract.js';
import { acrossByteStream } from '../support/byte-stream.js';
import { cannotSwitchUser } from '../support/ordinary-user.js';

interface Subject {
  /** Its folder in src/sandbox, and the name that `isolation.ts` there exports. */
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
}

const CONTAINER: Subject = {
  name: 'container',
  isolation: container,
  lacksCaps: cannotSwitchUser && findCgroupHome().version === 'none',
  hasSingleId: chooseIdMap().count === 1,
  flowCapacity: FLOW_SET_SIZE,
  processes: [/busybox httpd -f/, /unshare/],
};

export const ISOLATIONS: Subject[] = [CONTAINER];

/** The last one shows that the contract asks for nothing that a byte stream cannot carry. */
export const SUBJECTS: Subject[] = [
  ...ISOLATIONS,
  { ...CONTAINER, name: 'container across a byte stream', isolation: acrossByteStream(container) },
];
